"""A run in a few lines of plain text."""

from collections import Counter
from dataclasses import dataclass

from ..results.records import NOT_RUN, STATUSES, BackendInfo, Result, Run, left_out
from .causes import causes, replay_command

WORDS = {"pass": "passed", "fail": "failed", "crash": "crashed", "timeout": "timed out", "error": "errors"}
WORDS |= {"xfail": "known failures", "xpass": "no longer failing", "unsupported": "unsupported", "skip": "skipped"}
_MOST_SHOWN = 8


@dataclass
class Score:
    """One backend's standing. A known failure is not a pass, and what did not run counts for nothing."""

    backend: BackendInfo
    results: list[Result]

    @property
    def ran(self) -> int:
        return sum(each.status not in NOT_RUN for each in self.results)

    @property
    def passed(self) -> int:
        return sum(each.status in ("pass", "xpass") for each in self.results)

    @property
    def percent(self) -> str:
        """Rounded down, so that 100% means all."""
        return f"{self.passed * 1000 // self.ran / 10:g}%" if self.ran else "not run"

    @property
    def counts(self) -> Counter[str]:
        return Counter(each.status for each in self.results)


def scores(run: Run) -> list[Score]:
    found = {each.name: Score(each, []) for each in run.backends}
    for result in run.results:
        found.setdefault(result.backend, Score(BackendInfo(result.backend), [])).results.append(result)
    return list(found.values())


def verdict(run: Run) -> str:
    if not run.complete:
        return "Incomplete"
    return {0: "Passed", 1: "Failed", 5: "Nothing ran"}[run.exit_status]


def counts(results: list[Result]) -> str:
    """Failures that a declared trade would excuse are counted apart from plainly wrong results."""
    by_status = Counter(each.status for each in results)
    parts = {status: f"{by_status[status]:,} {WORDS[status]}" for status in STATUSES if by_status[status]}
    # An op that is plainly wrong elsewhere has a bug, which a wider budget merely hides.
    wrong = {
        (each.op, each.backend, each.check == "gradient") for each in results if each.failed and not each.passes_with
    }
    excused = [each for each in results if each.passes_with and each.status == "fail"]
    if trades := sum((each.op, each.backend, each.check == "gradient") not in wrong for each in excused):
        parts["fail"] += f" ({by_status['fail'] - trades:,} wrong, {trades:,} for undeclared precision)"
    if partial := sum(each.status == "pass" and each.is_partial for each in results):
        parts["pass"] += f" ({partial:,} of them on only some cases)"
    return ", ".join(parts.values()) or "no results"


def failures(run: Run, folder: object) -> list[str]:
    """Each cause once, under its title."""
    found, blocks = causes(run), []
    for cause in found[:_MOST_SHOWN]:
        command = replay_command(run, cause.result, cause.finding, folder)
        lines = [f"{cause.result.status.upper()} {cause.title}", cause.text, cause.also and f"Also in: {cause.also}"]
        blocks.append("\n".join(filter(None, [*lines, command and f"Replay: {command}"])))
    if more := found[_MOST_SHOWN:]:
        names = list(dict.fromkeys(f"{each.result.op} on {each.result.backend}" for each in more))
        blocks.append(f"{len(more)} more in the report\n{', '.join(names[:40])}{', ...' if len(names) > 40 else ''}")
    return blocks


def partly_run(backend: str, results: list[Result]) -> list[str]:
    """For each op of which cases were left out, how many and why, with the least covered first."""
    by_op: dict[str, list[Result]] = {}
    for result in (each for each in results if each.status not in NOT_RUN):
        by_op.setdefault(result.op, []).append(result)

    def share_left_out(op: str) -> float:
        return sum(sum(each.not_run.values()) for each in by_op[op]) / sum(each.planned for each in by_op[op])

    ops = sorted((op for op in by_op if any(each.not_run for each in by_op[op])), key=share_left_out, reverse=True)
    lines = [left_out(by_op[op], op) for op in ops[:_MOST_SHOWN]]
    if rest := ops[_MOST_SHOWN:]:
        lines.append(left_out([each for op in rest for each in by_op[op]], few(rest)))
    return [f"{backend}: {line}" for line in lines]


def few(names: list[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _skipped(backend: BackendInfo) -> str:
    return f"{backend.name} was skipped: {backend.unavailable}"


def not_run(run: Run) -> list[str]:
    """Everything that a reader might wrongly take as tested."""
    lines = [] if run.complete else ["The run ended early, so some checks have no result."]
    if run.shard:
        lines.append(f"This is shard {run.shard.index} of {run.shard.count}.")
    for score in scores(run):
        name = score.backend.name
        if score.backend.unavailable:
            lines.append(_skipped(score.backend))
            continue
        if missing := score.backend.missing_ops:
            lines.append(f"{name} does not implement {len(missing)} ops: {few(missing)}")
        for status in ("unsupported", "skip"):
            omitted = [each for each in score.results if each.status == status and each.op not in missing]
            if omitted:
                ops = list(dict.fromkeys(each.op for each in omitted))
                lines.append(
                    f"{name}: {len(omitted):,} checks {WORDS[status]}, in {few(ops)}. First: {omitted[0].message}"
                )
        lines += partly_run(name, score.results)
    return lines


def stale(run: Run) -> list[str]:
    ids: dict[str, list[str]] = {}
    for result in run.results:
        for reason in result.stale:
            ids.setdefault(reason, []).append(result.id)
    return [f"Stale known failure in {few(names)}: {reason}" for reason, names in ids.items()]


def remarks(run: Run) -> list[str]:
    """What the terminal adds to the counts."""
    lines = [_skipped(each) for each in run.backends if each.unavailable]
    lines += [line for score in scores(run) for line in partly_run(score.backend.name, score.results)]
    surprises = {
        each.message: each for each in run.results if each.status == "unsupported" and "autograd" in each.message
    }
    return lines + [f"{each.id} did not run: {why}" for why, each in list(surprises.items())[:3]] + stale(run)


def values(run: Run) -> str:
    unjudged = sum(each.unjudged for each in run.results)
    return f"{sum(each.values for each in run.results):,} values judged" + (f", {unjudged:,} not" if unjudged else "")


def headline(run: Run) -> str:
    return f"{verdict(run)}: {counts(run.results)}; {values(run)}"
