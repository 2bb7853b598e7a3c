"""The totals of a sweep: its ranges of wrong inputs, their words, and joining those of its shards."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..errors import UsageError
from .records import NOT_RUN, Result

NO_INPUTS = "this shard has no inputs"  # stored results are known by these words

_RANGES_SHOWN = 8
_REASONS_KEPT = 8
_OTHER_REASONS = "other reasons"
_BY_GRAVITY = ("crash", "timeout", "fail", "error", "xfail", "xpass", "pass", "unsupported", "skip")


def range_gap(bits: int) -> int:
    """Wrong inputs this close, among 2^bits, are one range."""
    return 1 << bits // 2 if bits > 16 else 16


def merged_ranges(ranges: list[list[int]], bits: int) -> list[list[int]]:
    """Ranges of [first, last, wrong], in order, with near neighbours of one sign joined."""
    merged: list[list[int]] = []
    for first, last, wrong in sorted(ranges):
        if merged and first - merged[-1][1] <= range_gap(bits) and first >> bits - 1 == merged[-1][1] >> bits - 1:
            merged[-1] = [merged[-1][0], last, merged[-1][2] + wrong]
        else:
            merged.append([first, last, wrong])
    return merged


def commonest_reasons(declined: Mapping[str, int]) -> dict[str, int]:
    """With the same total. A kernel that names the input in its reason has thousands of them."""
    ranked = sorted(declined.keys() - {_OTHER_REASONS}, key=lambda reason: (-declined[reason], reason))
    kept = {reason: declined[reason] for reason in ranked[:_REASONS_KEPT]}
    rest = sum(declined.values()) - sum(kept.values())
    return kept | {_OTHER_REASONS: rest} if rest else kept


def had_no_inputs(result: Result) -> bool:
    """For a shard that was dealt none, or none in the op's domain."""
    if result.sweep:
        return result.status == "skip" and not (result.values or result.unjudged or result.sweep.declined)
    return result.message == NO_INPUTS


def figures(result: Result) -> str:
    sweep = result.sweep
    assert sweep
    worst = (
        f"worst {'finite ' * bool(sweep.wrong)}error {result.max_ulp:.4g} ULP at {sweep.worst_input}"
        if sweep.worst_input
        else "no error"
    )
    lines = [f"{result.values:,} inputs judged, {sweep.wrong:,} wrong; {worst}"]
    if result.unjudged:
        lines[0] += f"; {result.unjudged:,} unjudged"
    if sweep.declined:
        lines[0] += f"; {sweep.declined:,} declined"
        lines += [f"  {count:,} declined: {reason}" for reason, count in result.not_run.items()]
    for first, last, wrong in sorted(sorted(sweep.ranges, key=lambda each: -each[2])[:_RANGES_SHOWN]):
        ends = [sweep.ends.get(str(each), "") for each in dict.fromkeys([first, last])]
        span = " to ".join(ends[::-1] if first >> sweep.bits - 1 else ends)  # negative floats count downward
        lines.append(f"  {wrong:,} wrong at {span}")
    more = len(sweep.ranges) - _RANGES_SHOWN
    return "\n".join([*lines, *([f"  and {more:,} more ranges, in results.json"] if more > 0 else [])])


def message(result: Result) -> str:
    assert result.sweep
    verdict = "" if result.sweep.verdict in result.not_run else result.sweep.verdict
    return "\n".join(filter(None, [figures(result), verdict]))


def _gravest(parts: Sequence[Result]) -> Result:
    return min(parts, key=lambda each: _BY_GRAVITY.index(each.status))


def _added(parts: Sequence[Result]) -> Result:
    """Shards that all have totals. The gravest gives the status and the finding."""
    gravest, sweeps = _gravest(parts), [each.sweep for each in parts if each.sweep]
    worst, worst_sweep = max(zip(parts, sweeps, strict=True), key=lambda r: (r[0].max_ulp, -r[1].worst_number))
    ran, failed = [each for each in parts if each.status not in NOT_RUN], [each for each in parts if each.failed]
    assert gravest.sweep
    whole = replace(
        gravest,
        values=sum(each.values for each in parts),
        unjudged=sum(each.unjudged for each in parts),
        cases=sum(each.cases for each in parts),
        not_run=commonest_reasons(sum((Counter(each.not_run) for each in parts), Counter())),
        max_ulp=worst.max_ulp,
        budget_used=max(each.budget_used for each in parts),
        notes=list(dict.fromkeys(note for each in parts for note in each.notes)),
        known=list(dict.fromkeys(reason for each in parts for reason in each.known)),
        sightings=[sighting for each in parts for sighting in each.sightings],
        stale=[reason for reason in gravest.stale if all(reason in each.stale for each in ran)],
        passes_with=gravest.passes_with if all(each.passes_with == gravest.passes_with for each in failed) else [],
    )
    whole.sweep = replace(
        worst_sweep,
        wrong=sum(each.wrong for each in sweeps),
        declined=sum(each.declined for each in sweeps),
        ranges=merged_ranges([span for each in sweeps for span in each.ranges], worst_sweep.bits),
        ends={number: text for each in sweeps for number, text in each.ends.items()},
        verdict=gravest.sweep.verdict,
    )
    whole.message = message(whole)
    return whole


def joined(shards: Mapping[str, Result], missing: Sequence[str]) -> Result:
    """One sweep from its shards, by folder. The `missing` ones ended before they had a result."""
    parts = list(shards.values())
    swept = [each for each in parts if each.sweep]
    if stopped := [each for each in parts if each.failed and not each.sweep]:
        return _gravest(stopped)
    if not swept:
        return _gravest(parts)
    for name, part in shards.items():
        # optest 0.1.0 gave up a shard at the first block that the kernel declined.
        if not (part.sweep or had_no_inputs(part)):
            raise UsageError(
                f"{name} holds no figures for its part of {part.id}, so the sweep is not whole: {part.message}. "
                "Run that shard again."
            )
    # Chunks are dealt in turn, and a GPU's are larger than the host's.
    if max(each.cases for each in parts) - min(each.cases for each in parts) > 1:
        raise UsageError(
            f"mismatched shards: they divided the inputs of {parts[0].id} in different ways, so some were missed. "
            "Either every machine must have CuPy, or none."
        )
    whole = _added(swept)
    if missing and whole.sweep:
        warning = f"This is only part of the sweep: it did not finish in {', '.join(missing)}."
        whole.sweep.verdict = "\n".join(filter(None, [warning, whole.sweep.verdict]))
        whole.status, whole.message = whole.status if whole.failed else "skip", message(whole)
    return whole
