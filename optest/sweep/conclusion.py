"""From a sweep's totals to its result. The telling inputs run once more as an ordinary case, on the host."""

from collections.abc import Sequence

import numpy as np

from .. import sweep_totals
from ..checks.subject import Subject
from ..diagnosis.shrink import shrink
from ..results import Finding, Key, Result, Sweep
from ..runner.execute import examine, prober
from ..runner.known import Known
from ..runner.tally import Tally
from .part import Part, sparse_numbers
from .screen import HostScreen, case_of

_CONTEXT = 1 << 16  # ordinary inputs, against which hints and pictures set the wrong ones


def _confirming(screen: HostScreen, part: Part, ranges: Sequence[tuple[int, int]]) -> list[np.ndarray]:
    """The worst input alone, which the oracle is sure to see. Then the other telling ones, in their context."""
    special = screen.space.numbers(screen.subject.builder.pool("few-special"))
    special = special[np.any([(start <= special) & (special < stop) for start, stop in ranges], axis=0)]
    ends = [end for first, last, _ in part.ranges[:512] for end in (first, last)]
    context = [sparse_numbers(*each, max(_CONTEXT // len(ranges), 1)) for each in ranges]
    together = np.unique(np.concatenate([np.array(part.telling + ends, np.uint32), special, *context]))
    return [np.array([part.worst_number], np.uint32), together][not part.worst_ulp :]


def conclude(
    screen: HostScreen, key: Key, known: Sequence[Known], part: Part, ranges: Sequence[tuple[int, int]]
) -> Result:
    subject: Subject = screen.subject
    names, tally = list(subject.spec.inputs), Tally(subject, key, known)
    tally.excuses.used |= part.known
    for name, numbers in zip(
        ("sweep/sample", "sweep/worst"), reversed(_confirming(screen, part, ranges)), strict=False
    ):
        if (inputs := screen.allowed(numbers)[1])[0].size:
            case = case_of(subject, name, inputs)
            tally.add(case, examine(subject, case, name, None))
    for evidence in tally.evidence.values():
        evidence.smallest = shrink(subject, evidence.first, prober(subject, known, evidence.first, None))
    result = tally.finish()
    if part.wrong and not result.failed:
        text = f"{key.op} {key.dtype} on {key.backend}: inputs that were wrong in the sweep were right when run again"
        result.status, result.message, result.findings = "fail", text, [Finding("value", "sweep", text)]
    result.values, result.cases = part.values, len(ranges)
    result.max_ulp = (
        max(result.max_ulp, float(f"{part.worst_ulp:.7g}")) if result.failed else float(f"{part.worst_ulp:.7g}")
    )
    result.budget_used = max(result.budget_used, float(f"{part.budget_used:.4g}"))
    ends = {str(end): screen.space.show(names, end) for first, last, _ in part.ranges for end in (first, last)}
    worst = screen.space.show(names, part.worst_number) if part.worst_ulp else ""
    result.sweep = Sweep(screen.space.bits, worst, part.worst_number, part.wrong, part.ranges, ends, result.message)
    result.message = sweep_totals.message(result)
    return result
