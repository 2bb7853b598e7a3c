"""Finding the undeclared trade of precision under which a whole result would pass, and whose errors it has."""

import itertools
from dataclasses import replace

import numpy as np

from ..backend.subject import Subject
from ..backend.trades import CLASSES, FAST_MATH, FLUSH, HALF_ACCUMULATE, TF32
from ..cases.case import Case
from ..judge.compare import Comparison
from ..truth.outcome import Outcome
from .excuses import Excuses

Trade = frozenset[str]

# These round many terms, which makes errors that are large and scattered.
_NOISY = frozenset({TF32, HALF_ACCUMULATE})
_LEAST_NOISE = 2.0**-16  # of a result: TF32 makes errors 30 times as large, and a 16-bit sum more
_MOST_NOISE = 1 / 8  # a trade that does more harm somewhere does less elsewhere too


def _is_noisy(c: Comparison) -> bool:
    """Whether the errors are as large as a noisy trade's, and more than one factor of scale explains."""
    counts = c.judged & np.isfinite(c.got) & np.isfinite(c.expected.value)
    if not c.dtype.is_float:
        return bool(np.any(c.wrong & (c.got > c.expected.value)) and np.any(c.wrong & (c.got < c.expected.value)))
    if not (c.wrong & counts).any():
        return False
    got, want, budget, ulp = (
        np.broadcast_to(each, c.got.shape)[counts] for each in (c.got, c.expected.value, c.expected.budget, c.ulp)
    )
    if not _LEAST_NOISE <= np.sum(np.abs(got - want)) / np.sum(np.abs(want)) <= _MOST_NOISE:
        return False
    weight = want / (np.abs(want) + budget + ulp) ** 2
    factor = np.sum(weight * got) / np.sum(weight * want)
    if c.whole:  # its budgets are the whole array's
        return c.whole.kind == "rms" and np.sum((got - factor * want) ** 2) > np.sum((got - want) ** 2) / 2
    return bool(np.any(np.abs(got - factor * want) > 2 * (budget + ulp)))


class Trades:
    """Those under which every failure so far would have passed, least first."""

    def __init__(self, subject: Subject, excuses: Excuses) -> None:
        self.subject, self.excuses = subject, excuses
        formats = [subject.dtype, *subject.spec.input_formats(subject.dtype)]
        useless = set() if any(each.is_narrow for each in formats) else {HALF_ACCUMULATE}
        useless |= {TF32} if subject.dtype.name != "float32" else set()
        names = [each for each in (FLUSH, *reversed(CLASSES)) if each not in subject.classes | useless]
        sets = [frozenset(each) for n in range(len(names)) for each in itertools.combinations(names, n + 1)]
        self._open = [each for each in sets if not {FLUSH, FAST_MATH} <= each]  # fast_math includes the flush
        self._looks_noisy = False

    def rule_out_all(self) -> None:
        self._open = []

    def _passes(self, trade: Trade, case: Case, outcome: Outcome) -> bool:
        assert outcome.rejudge
        again = zip(outcome.outputs, outcome.rejudge(self.subject.classes | trade), strict=True)
        return not any(self.excuses.unexcused(case, replace(old, comparison=new)).any() for old, new in again)

    def narrow(self, case: Case, outcome: Outcome) -> None:
        """To those under which this case's wrong values would pass too."""
        if not self._open or not self._passes(frozenset().union(*self._open), case, outcome):
            self.rule_out_all()
            return
        passing: list[Trade] = []
        for trade in self._open:
            if any(smaller < trade for smaller in passing) or self._passes(trade, case, outcome):
                passing.append(trade)
        self._open = passing
        failed = (each.comparison for each in outcome.outputs if each.comparison.wrong.any())
        self._looks_noisy = self._looks_noisy or any(map(_is_noisy, failed))

    def best(self) -> list[str]:
        return sorted(next((each for each in self._open if self._looks_noisy or not each & _NOISY), ()))
