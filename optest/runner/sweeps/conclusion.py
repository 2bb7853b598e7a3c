"""From a sweep's totals to its result. The telling inputs run once more as an ordinary case, on the host."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...backend.subject import Subject
from ...checks.sweep.declining import Asker
from ...checks.sweep.screen import HostScreen, case_of
from ...diagnosis.shrink import shrink
from ...errors import Unsupported
from ...formats.dtypes import Array
from ...results import sweep_totals
from ...results.records import NOT_RUN, Finding, Key, Result, Status, Sweep
from ..execute import examine, prober
from ..known import Known
from ..tally import Tally
from .part import Part, sparse_numbers

_CONTEXT = 1 << 16  # ordinary inputs, against which hints and pictures set the wrong ones


def _sample_cases(screen: HostScreen, part: Part, ranges: Sequence[tuple[int, int]]) -> Iterator[Array]:
    """The telling inputs in their context. Then ever less, for a kernel that declines that case."""
    asker = Asker(screen)
    special = screen.allowed(screen.space.numbers(screen.subject.builder.pool("few-special")))[0]
    special = special[np.any([(start <= special) & (special < stop) for start, stop in ranges], axis=0)]
    ends = [end for first, last, _ in part.ranges[:512] for end in (first, last)]
    telling = np.unique(np.array(part.telling + ends, np.uint32))
    if part.declined:
        special = special[np.array([not asker.refusal(number) for number in special], bool)]
        context = [np.array(part.taken, np.uint32)]
    else:
        context = [sparse_numbers(*each, max(_CONTEXT // len(ranges), 1)) for each in ranges]
    together = np.unique(np.concatenate([telling, special, *context]))
    yield together
    for numbers in (together, np.union1d(telling, special), telling):
        if (admitted := screen.allowed(numbers)[0]).size:
            yield np.resize(admitted, admitted.size + -admitted.size % asker.width)
    yield from (np.full(asker.width, number, np.uint32) for number in ends[:1])


def _worst_cases(screen: HostScreen, part: Part) -> Iterator[Array]:
    """The worst input alone, which the oracle is sure to see."""
    if part.worst_ulp:
        yield np.array([part.worst_number], np.uint32)
        yield np.full(Asker(screen).width, part.worst_number, np.uint32)


def _confirm(screen: HostScreen, tally: Tally, name: str, candidates: Iterator[Array]) -> None:
    """Run the first of the cases that the kernel takes."""
    for numbers in candidates:
        if (inputs := screen.allowed(numbers)[1])[0].size:
            case = case_of(screen.subject, name, inputs)
            try:
                outcome = examine(screen.subject, case, name, None)
            except Unsupported:
                continue
            tally.add(case, outcome)
            return


def _verdict_without_a_failure(result: Result, part: Part) -> tuple[Status, str]:
    """Whether anything ran is for the sweep to say, and not for its few confirming cases."""
    if part.values:
        return ("pass", "") if result.status in NOT_RUN else (result.status, result.message)
    if part.declined:
        return "unsupported", next(iter(result.not_run))
    return "skip", "no input had anything to judge"


def conclude(
    screen: HostScreen, key: Key, known: Sequence[Known], part: Part, ranges: Sequence[tuple[int, int]]
) -> Result:
    subject: Subject = screen.subject
    names, tally = list(subject.spec.inputs), Tally(subject, key, known)
    tally.excuses.used |= part.known
    if part.values:
        _confirm(screen, tally, "sweep/sample", _sample_cases(screen, part, ranges))
        _confirm(screen, tally, "sweep/worst", _worst_cases(screen, part))
    for evidence in tally.evidence.values():
        evidence.smallest = shrink(subject, evidence.first, prober(subject, known, evidence.first, None))
    result = tally.finish()
    result.values, result.unjudged, result.cases = part.values, part.unjudged, len(ranges)
    result.not_run = sweep_totals.commonest_reasons(part.declined)
    if part.wrong and not result.failed:
        text = f"{key.op} {key.dtype} on {key.backend}: inputs that were wrong in the sweep did not fail when run again"
        result.status, result.message, result.findings = "fail", text, [Finding("value", "sweep", text)]
    elif not result.failed:
        result.status, result.message = _verdict_without_a_failure(result, part)
    result.max_ulp = (
        max(result.max_ulp, float(f"{part.worst_ulp:.7g}")) if result.failed else float(f"{part.worst_ulp:.7g}")
    )
    result.budget_used = max(result.budget_used, float(f"{part.budget_used:.4g}"))
    ends = {str(end): screen.space.show(names, end) for first, last, _ in part.ranges for end in (first, last)}
    worst = screen.space.show(names, part.worst_number) if part.worst_ulp else ""
    result.sweep = Sweep(
        screen.space.bits,
        worst,
        part.worst_number,
        part.wrong,
        part.ranges,
        ends,
        result.message,
        part.declined.total(),
    )
    result.message = sweep_totals.message(result)
    return result
