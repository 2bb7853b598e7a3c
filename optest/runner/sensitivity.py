"""The smallest relative error of scale that a check's cases would have caught."""

import math
from collections.abc import Callable

import numpy as np

from ..cases.case import Case
from ..truth.outcome import Outcome

# A result that would miss an error of this size is no pass.
BLIND = 0.25
# Later and larger cases seldom do better, and are measured only while none has done well.
_CASES_MEASURED, _LARGEST_MEASURED, _LARGEST_RETRIED = 6, 5000, 200_000
_SAMPLED_SIZE = 2000  # elements: enough for the whole array to tell, and cheap to sample
# Samples cannot do much better than this many of the output's epsilons, in 16 bits and in more.
_SHARP_NARROW, _SHARP_WIDE = 3, 128


class Sensitivity:
    def __init__(self) -> None:
        self._least, self._measured, self._sharp = math.nan, 0, 0.0
        self._best: dict[str, tuple[float, Callable[[bool], float]]] = {}  # a case of each kind of ordinary data

    def add(self, case: Case, outcome: Outcome) -> None:
        is_good = self._least <= BLIND / 4
        if outcome.gauge is None or (is_good and self._least <= self._sharp and self._measured >= _CASES_MEASURED):
            return
        comparisons = [each.comparison for each in outcome.outputs if each.comparison.dtype.is_float]
        size = sum(each.got.size for each in comparisons)
        if not size:
            return
        is_wanted = not is_good and (size <= _LARGEST_RETRIED or not self._measured)
        if is_wanted or (self._measured < _CASES_MEASURED and size <= _LARGEST_MEASURED):
            self._measured += 1
            self._least = float(np.fmin(self._least, outcome.gauge(False)))
            dtype = comparisons[0].dtype
            self._sharp = dtype.eps * (_SHARP_NARROW if dtype.is_narrow else _SHARP_WIDE)
        if case.is_ordinary and not outcome.is_wrong:
            sizes = (size, max(sum(x.size for x in case.inputs) / 4, 1))
            distance = sum(abs(math.log(each / _SAMPLED_SIZE)) for each in sizes)
            if distance < self._best.get(case.data, (math.inf,))[0]:
                self._best[case.data] = distance, outcome.gauge

    def measured(self) -> float | None:
        """None where no judged value has a scale, as with integers and zeros. 1 stands for any larger figure."""
        if math.isnan(self._least):
            return None
        while self._best and self._least > self._sharp:
            _, gauge = self._best.pop(next(iter(self._best)))
            self._least = float(np.fmin(self._least, gauge(True)))
        least = min(self._least, 1.0)
        digit = 10.0 ** (math.floor(math.log10(least)) - 1)
        return float(f"{math.ceil(least / digit) * digit:.2g}")
