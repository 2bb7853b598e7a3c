"""Holding outputs that are within their worst-case bounds to the error that their steps really compose to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ..cases.case import Case
from ..formats.dtypes import Array
from ..judge.compare import Comparison, Expected, compare
from ..judge.spread import Spread
from .model.evaluation import Model

T = TypeVar("T")
_SMALLEST_SCALE, _LARGEST_SCALE, _BISECTIONS = 2.0**-54, 1.0, 9


@dataclass(frozen=True)
class Sampled:
    """A model of the outputs at `positions`, whose `judged` elements it may tighten the budgets of."""

    model: Model
    positions: Sequence[int]
    judged: Sequence[Array]
    case: Case
    floor: float = 0.0

    @property
    def is_useful(self) -> bool:
        # Magnified errors pass through a root near zero otherwise than real ones, and float64's bounds are low enough.
        is_misleading = self.model.p.dtype.bits == 64 and not self.case.is_ordinary and not self.model.has_jumps
        return self.model.is_composed and not is_misleading

    def part_of(self, of_each_output: Sequence[T]) -> list[T]:
        return [of_each_output[k] for k in self.positions]

    def _spreads(self) -> Iterator[list[Spread]]:
        return self.model.spreads(self.case.is_ordinary, self.case.rng("samples"), self.floor)

    def final_spreads(self) -> list[Spread]:
        return list(self._spreads())[-1]

    def _tightened(
        self, spreads: Sequence[Spread], comparisons: Sequence[Comparison], judged: Sequence[Array]
    ) -> list[Comparison]:
        whole, flushes = self.case.is_ordinary, self.model.p.flushes
        return [
            each.tightened(c, mask, whole, flushes) for each, c, mask in zip(spreads, comparisons, judged, strict=True)
        ]

    def sharpened(self, comparisons: Sequence[Comparison], base: Sequence[Expected]) -> list[Comparison]:
        """Elements that passed as another right answer than `base` stay as they are."""
        judged = [
            mask & (c.expected.value == e.value) for mask, c, e in zip(self.judged, comparisons, base, strict=True)
        ]
        is_bounded = [not np.any(mask & ~c.judged) for mask, c in zip(judged, comparisons, strict=True)]
        for spreads in self._spreads():
            if not spreads[0].count and all(is_bounded) and all(map(Spread.is_negligible, spreads, comparisons)):
                return list(comparisons)
            tight = self._tightened(spreads, comparisons, judged)
            if not spreads[0].is_final and not any(each.wrong.any() for each in tight):
                triples = zip(comparisons, tight, is_bounded, strict=True)
                return [c if has_bound else replace(each, is_screened=True) for c, each, has_bound in triples]
        return tight

    def sensitivity(self, comparisons: Sequence[Comparison], base: Sequence[Expected]) -> float:
        """The smallest error of scale that fails these outputs, in either direction."""
        spreads = self.final_spreads()

        def is_caught(factor: float) -> bool:
            scaled = [
                compare(c.dtype.cast(c.got * factor), e, c.dtype, self.model.p.flushes)
                for c, e in zip(comparisons, base, strict=True)
            ]
            return any(each.wrong.any() for each in self._tightened(spreads, scaled, self.judged))

        low, high = _SMALLEST_SCALE, _LARGEST_SCALE
        for _ in range(_BISECTIONS):
            middle = (low * high) ** 0.5
            low, high = (low, middle) if is_caught(1 + middle) and is_caught(1 - middle) else (middle, high)
        return high
