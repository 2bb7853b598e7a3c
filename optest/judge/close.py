"""Comparing two arrays under a plain tolerance, block by block so that the work stays in cache.

Cheap screens clear most elements, and never a wrong one. What they leave is judged exactly, in float64.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .. import dtypes
from ..dtypes import Array, Format
from ..errors import UsageError
from .compare import Expected, compare, settle, show

_BLOCK_BYTES = 1 << 17
_DEFAULT_ULPS = 4
_NOTHING = np.empty(0, np.intp)


@dataclass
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

    @property
    def sure_steps(self) -> int:
        """How many neighbouring values apart two finite floats of this dtype may be and surely agree."""
        f = self.dtype
        if self.ulp is not None:
            return int(min(self.ulp, 1 / f.eps))
        return int(min(math.log1p(self.rtol) / math.log1p(f.eps), self.atol / (f.tiny * f.eps), 1 / f.eps))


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
    if not f.is_float or want.dtype.kind in "iub":
        return np.flatnonzero(got != want) if rule.is_same_dtype else np.arange(got.size)
    by_steps = rule.is_same_dtype and (rule.ulp is not None or f.is_narrow)
    if by_steps and _are_within_steps(got, want, f, rule.sure_steps):
        return _NOTHING
    wide = np.float64 if 8 in (got.itemsize, want.itemsize) else np.float32
    got, want = got.astype(wide, copy=False), want.astype(wide, copy=False)
    allowed, margin = np.abs(want), 1 - 2.0**-20
    if rule.ulp is None:
        allowed *= rule.rtol * margin
        allowed += rule.atol * margin
    else:  # a ULP is at least half of eps times the value, and half of that in the binade below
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


def _badness(got: Array, stored: Array, rule: _Rule) -> Array:
    """0 for each element that agrees, and more the further it is out."""
    wide, want = dtypes.widen(got), dtypes.widen(stored)
    budget = rule.allowed(want)
    if rule.dtype.is_float or want.dtype.kind == "f":
        want = want.astype(np.float64)
        error, is_equal = np.abs(wide - want), (wide == want) | (np.isnan(wide) & np.isnan(want))
    else:
        error = np.abs(wide.astype(object) - want.astype(object)).astype(np.float64)  # exact past 2^53
        is_equal = error == 0
    budget = settle(want, budget)
    if rule.ulp is None or not rule.dtype.is_float:
        wrong = ~((error <= budget) | is_equal)
    elif rule.is_same_dtype:
        wrong = ~((_steps_apart(got, stored, rule.dtype) <= rule.ulp) | is_equal)
    else:
        wrong = compare(got, Expected(want, budget), rule.dtype).wrong
    return np.where(wrong, np.fmax(np.nan_to_num(error / np.maximum(budget, 1e-300), nan=np.inf), 1.0), 0.0)


def _blocks(actual: Array, expected: Array, order: str) -> Iterator[tuple[Array, Array]]:
    size = _BLOCK_BYTES // max(actual.itemsize, expected.itemsize)
    if actual.size <= size:
        yield actual.ravel(), expected.ravel()
    else:
        yield from np.nditer([actual, expected], ["external_loop", "buffered"], order=order, buffersize=size)


def _wrong(actual: Array, expected: Array, rule: _Rule, order: str) -> Iterator[tuple[int, float, int]]:
    """For each block with wrong elements: their number, and the worst one's badness and position."""
    start = 0
    for got, want in _blocks(actual, expected, order):
        suspects = _suspects(got, want, rule)
        if suspects.size and (badness := _badness(got[suspects], want[suspects], rule)).any():
            yield np.count_nonzero(badness), badness.max(), start + suspects[badness.argmax()]
        start += got.size


def check_close(actual: Array, expected: Array, ulp: float | None, rtol: float | None, atol: float | None) -> None:
    """Raise AssertionError unless the NumPy arrays agree."""
    __tracebackhide__ = True
    if ulp is not None and (rtol is not None or atol is not None):
        raise UsageError("give either ulp, or rtol and atol, not both")
    if not ((ulp or 0) >= 0 and (rtol or 0) >= 0 and (atol or 0) >= 0):
        raise UsageError("a tolerance must be 0 or more")
    if actual.shape != expected.shape:
        raise AssertionError(f"got shape {actual.shape}, wanted {expected.shape}")
    dtype = dtypes.of(actual)
    if expected.dtype.kind not in "fiub":
        dtypes.of(expected)  # refuses complex numbers, text and objects
    if ulp is None and rtol is None and atol is None:
        ulp = 1 if dtype.is_narrow else _DEFAULT_ULPS
    rule = _Rule(dtype, actual.dtype == expected.dtype, ulp, rtol or 0.0, atol or 0.0)
    with np.errstate(all="ignore"):
        # Memory order is the quick one. Only a failure needs positions in row-major order.
        if actual.size == 0 or next(_wrong(actual, expected, rule, "K"), None) is None:
            return
        found = list(_wrong(actual, expected, rule, "C"))
        index = tuple(int(i) for i in np.unravel_index(max(found, key=lambda each: each[1])[2], actual.shape))
        got, want = (dtypes.widen(np.asarray(each[index])) for each in (actual, expected))
        error = abs(got.item() - want.item())
        in_ulps = f" ({error / dtype.ulp(want):.3g} ULP)" if dtype.is_float else ""
        raise AssertionError(
            f"{sum(each[0] for each in found)} of {actual.size} {dtype.name} values differ in shape {actual.shape}. "
            f"Worst at {list(index)}: got {show(got, dtype)}, wanted {show(want)}, off by {error:.3g}{in_ulps}, "
            f"allowed error {rule.allowed(want):.3g}"
        )
