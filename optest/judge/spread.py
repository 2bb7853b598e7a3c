"""Budgets from sampled errors, for each element and for the array as a whole.

Every limit only grows as samples are added. So a result that passes on a few passes on all, and the rest are drawn
only before anything is failed. For normal errors of the sampled size, which is more than real kernels have, a false
alarm has a probability of 2e-12 for an element, and under 1e-8 for each test of a whole array.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..formats.arrays import row_rms
from ..formats.dtypes import FLOAT64, Array, Format
from .compare import Comparison, WholeError

_ELEMENT_DEVIATIONS = 11.0
_SCALE_DEVIATIONS = 9.0
# The RMS of an array's errors, in deviations, may be this much, plus a multiple of how it varies between samples.
_RMS_LIMIT, _RMS_VARIATIONS = 1.5, 12.0
# No deviation is taken to be less than this many roundings of a result and of its row.
_LEAST_ROUNDINGS = 3.0
NEGLIGIBLE_ROUNDINGS = _RMS_LIMIT * _LEAST_ROUNDINGS
# Constants that a kernel rounds, and its formula does not have, scale a whole result by this many roundings.
_COMPUTE_SCALE, _STORAGE_SCALE = 32.0, 1.0
_MOST_KEPT = 1 << 15  # elements of each sample


@dataclass(frozen=True)
class _Limit:
    kind: Literal["rms", "scale"]
    found: float
    allowed: float
    budget: Array  # for the elements that show it


class Spread:
    """The sampled errors of one output. `u` and `s` are one rounding in the compute type and in storage.

    `floor` is an absolute error that any element may have.
    """

    COUNT = 32

    def __init__(self, value: Array, u: float, s: float, floor: float = 0.0) -> None:
        self.count, self._is_float = 0, value.dtype.kind == "f"
        finite = np.where(np.isfinite(value), value, 0.0)
        # Errors are counted in this unit, so that their squares stay in range.
        self._unit = np.abs(finite) + row_rms(finite) + FLOAT64.tiny if self._is_float else np.ones(value.shape)
        self._shape = finite / self._unit
        self._least = _LEAST_ROUNDINGS * u + floor / self._unit if self._is_float else 0.0
        self._least_scale = _COMPUTE_SCALE * u + _STORAGE_SCALE * s
        self._squares: Array = 0.0
        self._kept: list[Array] = []
        self._stride = -(-value.size // _MOST_KEPT) | 1

    @property
    def is_final(self) -> bool:
        return self.count == self.COUNT

    def add(self, error: Array) -> None:
        error = error / self._unit
        self._squares = self._squares + np.where(error == error, error * error, np.inf)
        self._kept.append(error.ravel()[:: self._stride])
        self.count += 1

    def _part(self, array: Array) -> Array:
        """The elements by which the whole array is judged."""
        return np.broadcast_to(array, self._unit.shape).ravel()[:: self._stride]

    @property
    def _deviation(self) -> Array:
        return np.maximum(np.sqrt(self._squares / self.COUNT), self._least)

    @property
    def budget(self) -> Array:
        return _ELEMENT_DEVIATIONS * self._deviation * self._unit

    def deviation(self, dtype: Format) -> Array:
        """With the output's own rounding."""
        return np.hypot(self._deviation * self._unit, dtype.ulp(self._shape * self._unit) / 3)

    def is_negligible(self, c: Comparison) -> bool:
        """Whether every error is of the size of a last rounding, and so no test of the whole array applies."""
        if not c.dtype.is_float:
            return c.is_equal
        return bool(np.all(c.error <= c.ulp / 2 + _RMS_LIMIT * self._least * self._unit))

    @staticmethod
    def counted(value: Array, dtype: Format, judged: Array) -> Array:
        """The elements that count towards the whole: not those that lose digits at an end of the dtype."""
        return judged & (np.abs(value) >= dtype.tiny) & (np.abs(value) <= dtype.max)

    def weights_of_scale(self, counted: Array) -> Array:
        """The product of these with the counted elements' errors is the error of scale that fits them best."""
        shape = self._shape[counted]
        return shape / self._unit[counted] / (shape @ shape)

    def limits(self, dtype: Format, judged: Array) -> tuple[float, float]:
        """The most that an array may show of the RMS of its errors, in deviations, and of an error of scale."""
        least_scale = self._least_scale + dtype.eps / 2
        if not self.count:
            return _RMS_LIMIT, least_scale
        counted = self._part(judged & np.isfinite(self._squares))
        errors, shape = np.array(self._kept)[:, counted], self._part(self._shape)[counted]
        scales = errors @ shape / max(shape @ shape, FLOAT64.tiny)
        scale_limit = max(least_scale, _SCALE_DEVIATIONS * float(np.sqrt(scales @ scales / self.COUNT)))
        if not (self.is_final and counted.any()):
            return _RMS_LIMIT, scale_limit
        # Where elements share one error, their RMS varies as much as a single element does.
        in_deviations = errors / self._part(self.deviation(dtype) / self._unit)[counted]
        variation = np.std(np.sqrt(np.mean(in_deviations**2, axis=1)))
        return _RMS_LIMIT + _RMS_VARIATIONS * float(variation), scale_limit

    def _exceeded(self, c: Comparison, judged: Array) -> _Limit | None:
        counted = self._part(judged & np.isfinite(self._squares))
        if not counted.any():
            return None
        rms_limit, scale_limit = self.limits(c.dtype, judged)
        error, deviation = c.got - c.expected.value, self.deviation(c.dtype)
        shape = self._part(self._shape)[counted]
        scale = float(self._part(error / self._unit)[counted] @ shape / max(shape @ shape, FLOAT64.tiny))
        if abs(scale) > scale_limit:
            leans_that_way = error * c.expected.value * scale > 0
            budget = np.where(leans_that_way, scale_limit * np.abs(c.expected.value), np.inf)
            return _Limit("scale", scale, scale_limit, budget)
        rms = float(np.sqrt(np.mean(self._part(error / deviation)[counted] ** 2)))
        return _Limit("rms", rms, rms_limit, rms_limit * deviation) if rms > rms_limit else None

    def tightened(self, c: Comparison, judged: Array, as_a_whole: bool, flushes: bool) -> Comparison:
        """The comparison under these budgets, for the `judged` elements, where they are below its own."""
        budget = np.where(judged, np.fmin(c.expected.budget, self.budget), c.expected.budget)
        c = c.with_budget(budget, flushes)
        if c.wrong.any() or not (as_a_whole and c.dtype.is_float) or self.is_negligible(c):
            return c
        if not (limit := self._exceeded(c, self.counted(c.expected.value, c.dtype, judged) & np.isfinite(c.got))):
            return c
        beyond_rounding = np.maximum(limit.budget - c.ulp / 2, 0.0)
        whole = c.with_budget(np.where(judged, np.fmin(budget, beyond_rounding), budget), flushes)
        return replace(whole, whole=WholeError(limit.kind, limit.found, limit.allowed)) if whole.wrong.any() else c
