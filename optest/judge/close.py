"""Comparing two arrays under a plain tolerance, block by block so that the work stays in cache.

Cheap screens clear most elements, and never a wrong one. What they leave is judged in float64, and in fractions where
float64 cannot hold the numbers.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..errors import UsageError
from ..formats import dtypes
from ..formats.dtypes import FLOAT64, Array, Format
from .compare import settle, show

Tolerance = tuple[float | None, float | None, float | None]  # ulp, rtol and atol

_BLOCK_BYTES = 1 << 17
_DEFAULT_ULPS = 4
_NOTHING = np.empty(0, np.intp)
_EXACT_INTEGERS = 2.0**52  # float64 holds integers below this, and their differences
_LARGEST_SCREENED_RTOL = 1e30  # float32 holds it
_PYTHON_INTEGER = Format("int", "int", 64, -math.inf, math.inf)


def _checked(name: str, value: Any) -> float | None:
    try:
        number = value if value is None or type(value) is int else value.__float__()
    except (AttributeError, TypeError, ValueError, RuntimeError):
        number = math.nan
    if number is not None and not 0 <= number <= FLOAT64.max:
        raise UsageError(f"{name} must be one finite number, 0 or more, not {value!r:.60}")
    return number


def tolerance_of(ulp: Any, rtol: Any, atol: Any) -> Tolerance:
    if ulp is None:
        return None, _checked("rtol", rtol), _checked("atol", atol)
    if rtol is not None or atol is not None:
        raise UsageError("give either ulp, or rtol and atol, not both")
    return _checked("ulp", ulp), None, None


@dataclass(frozen=True)
class _Rule:
    dtype: Format
    is_same_dtype: bool
    ulp: float | None
    rtol: float
    atol: float

    def allowed(self, want: Array) -> Array:
        if self.ulp is None:
            return self.atol + self.rtol * np.abs(want.astype(np.float64))
        return self.ulp * self.dtype.ulp(want) if self.dtype.is_float else np.zeros(want.shape)

    @cached_property
    def sure_steps(self) -> int:
        """How many neighbouring values apart two finite floats of this dtype may be and surely agree."""
        f = self.dtype
        if self.ulp is not None:
            return int(min(self.ulp, 1 / f.eps))
        return int(min(math.log1p(self.rtol) / math.log1p(f.eps), self.atol / (f.tiny * f.eps), 1 / f.eps))


def _format_of(dtype: np.dtype) -> Format:
    if dtype.name not in dtypes.FORMATS:
        advice = " Compare the real and imaginary parts." if dtype.kind == "c" else ""
        raise UsageError(f"cannot compare values of dtype {dtype}.{advice}")
    return dtypes.FORMATS[dtype.name]


@lru_cache(256)
def _rule(actual: np.dtype, expected: np.dtype, tolerance: Tolerance) -> _Rule:
    dtype = _PYTHON_INTEGER if actual.kind == "O" else _format_of(actual)
    if expected.kind not in "fiubO":
        _format_of(expected)
    ulp, rtol, atol = tolerance
    if tolerance == (None, None, None):
        ulp = 1 if dtype.is_narrow else _DEFAULT_ULPS
    return _Rule(dtype, actual == expected, None if ulp is None else float(ulp), rtol or 0.0, atol or 0.0)


def _are_within_steps(got: Array, want: Array, dtype: Format, steps: int) -> bool:
    """By their bit patterns, which needs no conversion."""
    a, b = got.view(dtype.unsigned), want.view(dtype.unsigned)
    gap = a - b
    gap += steps
    if gap.max() > 2 * steps:
        return False
    # Patterns next to an infinity or a NaN are no neighbours in value.
    sign, largest = 1 << dtype.bits - 1, dtype.max_bits
    return all(each.max() <= sign | largest and each.view(f"i{each.itemsize}").max() <= largest for each in (a, b))


def _suspects(got: Array, want: Array, rule: _Rule) -> Array:
    f = rule.dtype
    if not f.is_float and want.dtype.kind in "iubO":
        return np.flatnonzero(got != want)
    if not f.is_float or want.dtype.kind in "iubO" or want.itemsize > 8:
        return np.arange(got.size)  # converting either side may round it
    by_steps = rule.is_same_dtype and (rule.ulp is not None or f.is_narrow)
    if by_steps and _are_within_steps(got, want, f, rule.sure_steps):
        return _NOTHING
    wide = np.float64 if 8 in (got.itemsize, want.itemsize) else np.float32
    got, want = got.astype(wide, copy=False), want.astype(wide, copy=False)
    allowed, margin = np.abs(want), 1 - 2.0**-20
    if rule.ulp is None:
        allowed *= (rule.rtol if rule.rtol < _LARGEST_SCREENED_RTOL else _LARGEST_SCREENED_RTOL) * margin
        allowed += rule.atol * margin
    else:  # a ULP is at least half of eps times the value, and half of that in the binade below
        if not rule.is_same_dtype:
            np.minimum(allowed, f.max, out=allowed)  # ULPs stop growing there
        allowed *= min(rule.ulp, 1 / f.eps) * f.eps / (4 if rule.is_same_dtype else 2) * margin
    error = got - want
    np.abs(error, out=error)
    is_clear = error < allowed
    if not is_clear.all():
        is_clear |= got == want
    return _NOTHING if is_clear.all() else np.flatnonzero(~is_clear)


def _steps_apart(got: Array, want: Array, dtype: Format) -> Array:
    sign = dtype.unsigned.type(1 << dtype.bits - 1)
    a, b = got.view(dtype.unsigned), want.view(dtype.unsigned)
    size_a, size_b = a & ~sign, b & ~sign
    gap = np.where((a ^ b) & sign, size_a + size_b, np.maximum(size_a, size_b) - np.minimum(size_a, size_b))
    return np.where((size_a <= dtype.max_bits) & (size_b <= dtype.max_bits), gap, np.inf)


def _is_between(got: Array, low: Array, high: Array, dtype: Format) -> Array:
    """With both ends rounded, except one that would become NaN: that is how a format with no infinity overflows."""
    low, high = (np.where(np.isnan(dtype.round(end)), end, dtype.round(end)) for end in (low, high))
    return (low <= got) & (got <= high)


def _fraction(number: Any) -> Fraction:
    return Fraction(*number.as_integer_ratio())


def _ulp_at(value: Fraction, dtype: Format) -> Fraction:
    return Fraction(float(dtype.ulp(float(min(abs(value), Fraction(FLOAT64.max))))))


def _nearest(value: Fraction, dtype: Format) -> float:
    """Rounded once to the format's precision, where going through float64 would round twice."""
    step = _ulp_at(value, dtype)
    nearest = round(value / step) * step
    return float(nearest) if abs(nearest) <= FLOAT64.max else math.inf if nearest > 0 else -math.inf


def _agrees_exactly(got: Any, want: Any, rule: _Rule) -> bool:
    """For a finite `want`."""
    want = _fraction(want)
    if rule.ulp is not None and rule.dtype.is_float:
        budget = Fraction(rule.ulp) * _ulp_at(want, rule.dtype)
        low, high = (np.array(_nearest(end, rule.dtype)) for end in (want - budget, want + budget))
        return bool(_is_between(got, low, high, rule.dtype))
    budget = Fraction(rule.atol) + Fraction(rule.rtol) * abs(want)
    return math.isfinite(got) and abs(_fraction(got) - want) <= budget


def _is_rounded(stored: Array, wide: Array) -> Array:
    """Where float64 may not hold the value."""
    if stored.dtype.kind in "iuO":
        return np.isfinite(wide) & (np.abs(wide) >= _EXACT_INTEGERS)
    return np.isfinite(stored) & (stored != wide) if stored.itemsize > 8 else np.False_


def _exact_values(array: Array) -> list[Any]:
    return (array if array.dtype.kind in "iubO" or array.itemsize > 8 else dtypes.widen(array)).tolist()


def _badness(got: Array, stored: Array, rule: _Rule) -> Array:
    """0 for each element that agrees, and more the further it is out."""
    wide, want = got.astype(np.float64), stored.astype(np.float64)
    error, budget = np.abs(wide - want), settle(want, rule.allowed(want))
    is_equal = (wide == want) | (np.isnan(wide) & np.isnan(want))
    is_rounded = _is_rounded(got, wide) | _is_rounded(stored, want)
    doubt = 2 * FLOAT64.ulp(np.fmax(np.fmax(np.abs(wide), np.abs(want)), budget))
    if rule.ulp is None or not rule.dtype.is_float:
        agrees = (error <= budget) & np.isfinite(error)
        is_rounded |= np.isinf(error) & np.isfinite(wide) & np.isfinite(want)
    elif rule.is_same_dtype:
        agrees = _steps_apart(got, stored, rule.dtype) <= rule.ulp
    else:
        agrees = _is_between(wide, want - budget, want + budget, rule.dtype)
        doubt += rule.dtype.ulp(want)
    agrees |= is_equal
    is_decided = np.isfinite(error) & (np.abs(error - budget) > doubt)
    if (close_calls := np.flatnonzero(is_rounded & ~is_decided)).size:
        pairs = zip(_exact_values(got[close_calls]), _exact_values(stored[close_calls]), strict=True)
        agrees[close_calls] = [abs(b) < math.inf and _agrees_exactly(a, b, rule) for a, b in pairs]
    return np.where(agrees, 0.0, np.fmax(np.nan_to_num(error / np.maximum(budget, 1e-300), nan=np.inf), 1.0))


def _blocks(actual: Array, expected: Array, order: str) -> Iterator[tuple[Array, Array]]:
    size = _BLOCK_BYTES // max(actual.itemsize, expected.itemsize)
    if actual.size <= size:
        yield actual.ravel(), expected.ravel()
    else:
        flags = ["external_loop", "buffered", "refs_ok"]
        yield from np.nditer([actual, expected], flags, order=order, buffersize=size)


def _wrong(actual: Array, expected: Array, rule: _Rule, order: str) -> Iterator[tuple[int, float, int]]:
    """For each block with wrong elements: their number, and the worst one's badness and position."""
    start = 0
    for got, want in _blocks(actual, expected, order):
        suspects = _suspects(got, want, rule)
        if suspects.size and (badness := _badness(got[suspects], want[suspects], rule)).any():
            yield np.count_nonzero(badness), badness.max(), start + suspects[badness.argmax()]
        start += got.size


def _story(actual: Array, expected: Array, rule: _Rule) -> str:
    found, dtype = list(_wrong(actual, expected, rule, "C")), rule.dtype
    index = tuple(int(i) for i in np.unravel_index(max(found, key=lambda each: each[1])[2], actual.shape))
    got, want = (_exact_values(each[(*index, None)])[0] for each in (actual, expected))
    error, wide = abs(float(got) - float(want)), np.float64(want)
    if error < FLOAT64.max / 2:
        error = float(abs(_fraction(got) - _fraction(want)))
    in_ulps = f" ({error / dtype.ulp(wide):.3g} ULP)" if dtype.is_float else ""
    return (
        f"{sum(each[0] for each in found)} of {actual.size} {dtype.name} values differ in shape {actual.shape}. "
        f"Worst at {list(index)}: got {show(got, dtype)}, wanted {want!s}, off by {error:.3g}{in_ulps}, "
        f"allowed error {rule.allowed(wide):.3g}"
    )


def check_close(actual: Array, expected: Array, tolerance: Tolerance) -> None:
    """Raise AssertionError unless the plain NumPy arrays agree.

    An array of objects holds Python's integers, and as `expected` perhaps its floats too.
    """
    __tracebackhide__ = True
    if not (actual.dtype.isnative and expected.dtype.isnative):  # the screens read bit patterns
        actual, expected = (each.astype(each.dtype.newbyteorder("="), copy=False) for each in (actual, expected))
    rule = _rule(actual.dtype, expected.dtype, tolerance)
    if actual.shape != expected.shape:
        raise AssertionError(f"got shape {actual.shape}, wanted {expected.shape}")
    with np.errstate(all="ignore"):
        # Memory order is the quick one. Only a failure needs positions in row-major order.
        if actual.size and next(_wrong(actual, expected, rule, "K"), None):
            raise AssertionError(_story(actual, expected, rule))
