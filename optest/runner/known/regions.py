"""Sets of numbers, as the `where` of a known failure gives them."""

import math
from collections.abc import Iterable
from functools import reduce
from typing import Any

import numpy as np

from ...formats.dtypes import Array, Format
from ...spec.fields import interval, number

Span = tuple[float, float]
Region = tuple[Span, ...]
NAN: Span = (math.nan, math.nan)


def parse(value: Any) -> Region:
    """One number, [low, high], or a list of such ranges. NaN stands for itself."""
    is_union = isinstance(value, list) and (len(value) != 2 or any(isinstance(x, list) or x != x for x in value))
    return tuple(interval(x) if isinstance(x, list) else (number(x),) * 2 for x in (value if is_union else [value]))


def inside(values: Array, region: Region) -> Array:
    hits = [np.isnan(values) if math.isnan(low) else (low <= values) & (values <= high) for low, high in region]
    return reduce(np.logical_or, hits, np.False_)


def as_stored(region: Region, dtype: Format) -> Region:
    """With each single number also as the dtype holds it, so that one copied from a message matches."""
    points = (low for low, high in region if low == high and dtype.is_float and dtype.bits < 64)
    rounded = ((point, float(dtype.round(point))) for point in points)
    return region + tuple((near, near) for point, near in rounded if abs(near - point) < abs(point) / 2)


def joined(spans: Iterable[Span]) -> Region:
    """The same set in the fewest spans, in order."""
    spans = list(spans)
    result: list[Span] = []
    for low, high in sorted(each for each in spans if not math.isnan(each[0])):
        if result and low <= result[-1][1]:
            result[-1] = (result[-1][0], max(high, result[-1][1]))
        else:
            result.append((low, high))
    if any(math.isnan(low) for low, _ in spans):
        result.append(NAN)
    return tuple(result)


def contains(outer: Region, inner: Region) -> bool:
    outer = joined(outer)
    return all(
        any(math.isnan(start) if math.isnan(low) else start <= low and high <= end for start, end in outer)
        for low, high in inner
    )


def mirrored(region: Region) -> Region:
    return tuple((-high, -low) for low, high in region)


def name_in(key: str) -> str:
    """The `x` of `abs(x)`."""
    return key[4:-1] if key.startswith("abs(") and key.endswith(")") else key


def signed(key: str, region: Region) -> Region:
    """The region of `x` that a region of `x` or of `abs(x)` stands for."""
    if name_in(key) == key:
        return region
    sizes = tuple((max(low, 0.0), high) if low == low else NAN for low, high in region if not high < 0)
    return joined([*sizes, *mirrored(sizes)])
