"""The range of the values that one run saw, and the range that another seed's values will lie in."""

import decimal
import math

import numpy as np

from ...formats.dtypes import FLOAT64, Array
from . import regions
from .regions import Region, Span

ENOUGH = 16  # distinct values, from which their own spacing can be trusted
# An end moves out by this many times its distance from the last of the ENOUGH outermost values.
_REACH = 2.5
# The least that an end moves, in octaves: with enough values, and with too few.
_LEAST_ROOM, _ROOM_OF_FEW = 0.02, 2.0
_STEPS_PER_OCTAVE = 1024  # values closer than this are neighbours, made from one draw
_POINTS = (-math.inf, 0.0, math.inf, math.nan)


def outward(value: float, is_up: bool, digits: int = 2) -> float:
    if math.isinf(value):
        return value
    rounding = decimal.ROUND_CEILING if is_up else decimal.ROUND_FLOOR
    rounded = float(decimal.Context(prec=digits, rounding=rounding).create_decimal(repr(value)))
    return math.copysign(FLOAT64.max, value) if math.isinf(rounded) else rounded


class _Sizes:
    """The outermost of some positive numbers."""

    def __init__(self) -> None:
        self.count, self.least, self.most = 0, math.inf, 0.0
        self._octaves = np.empty(0)

    def add(self, sizes: Array) -> None:
        if sizes.size:
            self.count += sizes.size
            self.least, self.most = min(self.least, float(sizes.min())), max(self.most, float(sizes.max()))
            octaves = np.union1d(self._octaves, np.rint(np.log2(sizes) * _STEPS_PER_OCTAVE) / _STEPS_PER_OCTAVE)
            self._octaves = np.union1d(octaves[:ENOUGH], octaves[-ENOUGH:])

    @property
    def are_few(self) -> bool:
        is_one_narrow_band = self.count >= 4 * ENOUGH and self.least < self.most
        return self._octaves.size < ENOUGH and not is_one_narrow_band

    def widened(self, is_fixed: bool) -> Span:
        least_room = _ROOM_OF_FEW if self.are_few and not is_fixed else _LEAST_ROOM
        outermost = (self._octaves[:ENOUGH], self._octaves[-ENOUGH:])
        below, above = (max(_REACH * np.ptp(each), least_room) for each in outermost)
        with np.errstate(all="ignore"):
            low, high = np.clip([self.least * np.exp2(-below), self.most * np.exp2(above)], 5e-324, FLOAT64.max)
        digits = 3 if high < 2 * low else 2
        return max(outward(float(low), False, digits), 5e-324), outward(float(high), True, digits)


class Spread:
    """Values gathered over a check's cases. Each sign has a range, and zero, the infinities and NaN stand alone."""

    def __init__(self) -> None:
        self._positive, self._negative = _Sizes(), _Sizes()
        self._points: set[int] = set()

    def add(self, values: Array) -> None:
        values = np.asarray(values, np.float64)
        self._points |= {i for i, point in enumerate(_POINTS) if regions.inside(values, ((point, point),)).any()}
        finite = values[np.isfinite(values)]
        self._positive.add(finite[finite > 0])
        self._negative.add(-finite[finite < 0])

    @property
    def seen(self) -> Region:
        positive, negative = (((each.least, each.most),) * bool(each.count) for each in self._signs)
        return self._region(positive, negative)

    def widened(self, may_be_fixed: bool = False) -> Region:
        """With `may_be_fixed`, one value that came many times is taken to be the only one."""
        spans: list[tuple[Region, bool]] = []
        for sizes in self._signs:
            is_fixed = may_be_fixed and sizes.least == sizes.most and sizes.count >= ENOUGH
            spans.append(((sizes.widened(is_fixed),) if sizes.count else (), sizes.are_few and not is_fixed))
        (positive, are_few_positive), (negative, are_few_negative) = spans
        # A sign that is rare, or absent among few values, may reach as far as the other.
        if are_few_positive and are_few_negative:
            return self._region(positive + negative, positive + negative)
        if positive and are_few_positive:
            positive += negative
        if negative and are_few_negative:
            negative += positive
        return self._region(positive, negative)

    @property
    def _signs(self) -> tuple[_Sizes, _Sizes]:
        return self._positive, self._negative

    def _region(self, positive: Region, negative: Region) -> Region:
        points = [(_POINTS[i], _POINTS[i]) for i in self._points]
        return regions.joined([*points, *positive, *regions.mirrored(negative)])
