"""Sweeping a range of inputs, and adding up what several ranges showed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...backend import activity
from ...checks.sweep.declining import Splitter
from ...checks.sweep.screen import HostScreen, Screened, case_of
from ...errors import Unsupported
from ...formats.dtypes import Array
from ...results.sweep_totals import commonest_reasons, merged_ranges, range_gap
from ...truth.forward import Forward
from ...truth.outcome import Judged, Outcome
from ..excuses import Excuses
from ..known import Known

_JUDGED_AT_ONCE = 1 << 16
_SAMPLED = 64  # wrong inputs kept from each range, for the diagnosis
_SPARSE = 1 << 16


@dataclass
class Part:
    bits: int
    values: int = 0
    wrong: int = 0
    worst_ulp: float = 0.0
    worst_number: int = 0
    budget_used: float = 0.0
    ranges: list[list[int]] = field(default_factory=list)  # first, last, and how many between are wrong
    telling: list[int] = field(default_factory=list)  # each range's worst input, and some of its wrong ones
    known: set[int] = field(default_factory=set)
    unjudged: int = 0
    declined: Counter[str] = field(default_factory=Counter)  # inputs, by the kernel's reason
    taken: list[int] = field(default_factory=list)  # a sparse sample of the inputs that were not declined

    def note_error(self, ulps: float, number: int) -> None:
        """The lowest number wins a tie, so that the answer does not depend on the order of work."""
        if (ulps, -number) > (self.worst_ulp, -self.worst_number):
            self.worst_ulp, self.worst_number = ulps, number

    def add(self, other: "Part") -> None:
        self.values, self.wrong = self.values + other.values, self.wrong + other.wrong
        self.note_error(other.worst_ulp, other.worst_number)
        self.budget_used = max(self.budget_used, other.budget_used)
        self.ranges = merged_ranges(self.ranges + other.ranges, self.bits)
        self.telling += other.telling
        self.known |= other.known
        self.unjudged += other.unjudged
        self.declined += other.declined
        self.taken += other.taken


def _judge(screen: HostScreen, excuses: Excuses, numbers: Array, got: Array, part: Part) -> None:
    subject = screen.subject
    case = case_of(subject, f"sweep/{numbers[0]:#010x}", screen.space.inputs(numbers))
    truth = Forward(subject.spec, case)
    (comparison,) = truth.judge([got], subject.classes)
    output = Judged(truth.slots[0].name, comparison, truth.aligned(truth.slots[0]))
    failures = excuses.failures(case, Outcome([output]))
    wrong = failures[0].wrong if failures else np.zeros(got.shape, bool)
    counted = wrong | ~comparison.wrong
    ulps = np.where(counted, comparison.ulps, 0.0)
    part.note_error(float(ulps.max()), int(numbers[ulps.argmax()]))
    part.budget_used = max(part.budget_used, float(np.max(comparison.share, initial=0.0, where=counted)))
    unjudged = int(np.count_nonzero(~comparison.judged))
    part.values, part.unjudged = part.values - unjudged, part.unjudged + unjudged
    if (bad := numbers[wrong].astype(np.int64)).size:
        part.wrong += bad.size
        runs = np.split(
            bad, np.flatnonzero((np.diff(bad) > range_gap(part.bits)) | (np.diff(bad >> part.bits - 1) != 0)) + 1
        )
        part.ranges = merged_ranges(part.ranges + [[int(run[0]), int(run[-1]), run.size] for run in runs], part.bits)
        part.telling.append(int(bad[bad.size // 2]))


def _take(screen: HostScreen, excuses: Excuses, screened: Screened, part: Part) -> None:
    part.values += screened.sent
    part.note_error(screened.worst_ulp, screened.worst_number)
    for start in range(0, screened.suspects.size, _JUDGED_AT_ONCE):
        window = slice(start, start + _JUDGED_AT_ONCE)
        _judge(screen, excuses, screened.suspects[window], screened.got[window], part)


def sparse_numbers(start: int, stop: int, count: int) -> Array:
    return np.arange(start, stop, (stop - start) // count | 1).astype(np.uint32)


def sweep(screen: HostScreen, known: Sequence[Known], start: int, stop: int, floor: float) -> Part:
    part, excuses = Part(screen.space.bits), Excuses(screen.spec, known)
    splitter = Splitter(screen)
    for first in range(start, stop, screen.block):
        activity.board.start_case(str(first))
        for screened in splitter.screened(first, max(floor, part.worst_ulp)):
            _take(screen, excuses, screened, part)
    part.declined = Counter(commonest_reasons(splitter.declined))
    step = screen.space.size // _SPARSE | 1
    part.taken = [number for low, high in splitter.taken for number in range(low + -low % step, high, step)]
    part.telling = [
        *part.telling[:: len(part.telling) // _SAMPLED + 1],
        *([part.worst_number] if part.worst_ulp else []),
    ]
    part.known = excuses.used
    return part


def glance(screen: HostScreen, ranges: Sequence[tuple[int, int]]) -> float:
    """An error that some input in these ranges surely has, from a sparse sample."""
    activity.board.start_case("")
    sample = np.concatenate([sparse_numbers(*each, max(_SPARSE // len(ranges), 1)) for each in ranges])
    try:
        return screen.screen_numbers(sample, 0.0).worst_ulp
    except Unsupported:
        return 0.0
