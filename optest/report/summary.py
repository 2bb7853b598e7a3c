"""A run in a few lines of plain text."""

from collections import Counter

from ..results import STATUSES, Result, Run

_WORDS = {
    "pass": "passed",
    "fail": "failed",
    "crash": "crashed",
    "timeout": "timed out",
    "error": "spec errors",
}
_WORDS |= {"xfail": "known failures", "xpass": "no longer failing", "skip": "skipped"}
_MOST_SHOWN = 8


def verdict(run: Run) -> str:
    if not run.complete:
        return "Incomplete"
    return {0: "Passed", 1: "Failed", 5: "Nothing ran"}[run.exit_status]


def counts(results: list[Result]) -> str:
    """Failures that a declared trade would excuse are counted apart from plainly wrong results."""
    by_status = Counter(each.status for each in results)
    parts = {status: f"{by_status[status]:,} {_WORDS.get(status, status)}" for status in STATUSES if by_status[status]}
    if trades := sum(bool(each.passes_with) for each in results):
        parts["fail"] += f" ({by_status['fail'] - trades:,} wrong, {trades:,} for undeclared precision)"
    return ", ".join(parts.values()) or "no results"


def failures(run: Run) -> list[str]:
    """One failure in full for each op and backend, and the ids of its others."""
    groups: dict[tuple[str, str], list[Result]] = {}
    for result in sorted(run.results, key=lambda each: (bool(each.passes_with), each.dtype != "float32")):
        if result.failed:
            groups.setdefault((result.op, result.backend), []).append(result)
    blocks = []
    for first, *rest in list(groups.values())[:_MOST_SHOWN]:
        also = ", ".join(f"{each.dtype} {each.check}" for each in rest[:12]) + (", ..." if len(rest) > 12 else "")
        blocks.append(
            f"{first.status.upper()} {first.id}\n{first.message}" + (f"\nAlso failed: {also}" if rest else "")
        )
    if len(groups) > _MOST_SHOWN:
        blocks.append(
            "More failures, in the report: " + ", ".join(f"{op} on {b}" for op, b in list(groups)[_MOST_SHOWN:])
        )
    return blocks


def remarks(run: Run) -> list[str]:
    lines = [f"{each.name} was skipped: {each.unavailable}" for each in run.backends if each.unavailable]
    stale: dict[str, list[str]] = {}
    partly: dict[str, None] = {}
    for result in run.results:
        for reason in result.stale:
            stale.setdefault(reason, []).append(result.id)
        if result.status != "unsupported":
            unrun = [note.partition(": ")[2] for note in result.notes if "cases were not run" in note]
            partly |= dict.fromkeys(
                f"Some cases of {result.op} on {result.backend} were not run: {why}" for why in unrun
            )
    lines += [f"Stale known failure in {', '.join(ids)}: {reason}" for reason, ids in stale.items()]
    return lines + list(partly)[:_MOST_SHOWN]


def headline(run: Run) -> str:
    return f"{verdict(run)}: {counts(run.results)}; {sum(each.values for each in run.results):,} values judged"
