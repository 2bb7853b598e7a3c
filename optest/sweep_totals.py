"""The totals of a sweep: its ranges of wrong inputs, their words, and joining those of two shards."""

from dataclasses import replace

from .results import Result

_RANGES_SHOWN = 8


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


def figures(result: Result) -> str:
    sweep = result.sweep
    assert sweep
    worst = (
        f"worst {'finite ' * bool(sweep.wrong)}error {result.max_ulp:.4g} ULP at {sweep.worst_input}"
        if sweep.worst_input
        else "no error"
    )
    lines = [f"{result.values:,} inputs judged, {sweep.wrong:,} wrong; {worst}"]
    for first, last, wrong in sorted(sorted(sweep.ranges, key=lambda each: -each[2])[:_RANGES_SHOWN]):
        ends = [sweep.ends.get(str(each), "") for each in dict.fromkeys([first, last])]
        span = " to ".join(ends[::-1] if first >> sweep.bits - 1 else ends)  # negative floats count downward
        lines.append(f"  {wrong:,} wrong at {span}")
    more = len(sweep.ranges) - _RANGES_SHOWN
    return "\n".join([*lines, *([f"  and {more:,} more ranges, in results.json"] if more > 0 else [])])


def message(result: Result) -> str:
    assert result.sweep
    return "\n".join(filter(None, [figures(result), result.sweep.verdict]))


def joined(first: Result, second: Result) -> Result:
    """Two shards of one sweep. The graver one gives the status and the finding."""
    graver, other = sorted(
        [first, second], key=lambda r: (not r.failed, r.status != "xfail", bool(r.sweep) == r.failed)
    )
    if not (first.sweep and second.sweep and graver.sweep):
        return graver
    worst, sweep = max((first, first.sweep), (second, second.sweep), key=lambda r: (r[0].max_ulp, -r[1].worst_number))
    whole = replace(
        graver,
        values=first.values + second.values,
        cases=first.cases + second.cases,
        max_ulp=worst.max_ulp,
        budget_used=max(first.budget_used, second.budget_used),
        stale=[each for each in graver.stale if each in other.stale],
        passes_with=graver.passes_with if not other.failed or other.passes_with == graver.passes_with else [],
    )
    whole.sweep = replace(
        sweep,
        wrong=first.sweep.wrong + second.sweep.wrong,
        ranges=merged_ranges(first.sweep.ranges + second.sweep.ranges, sweep.bits),
        ends=first.sweep.ends | second.sweep.ends,
        verdict=graver.sweep.verdict,
    )
    whole.message = message(whole)
    return whole
