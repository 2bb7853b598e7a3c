"""References for arithmetic, where NumPy's own needs a mask or has a rival convention."""

import numpy as np

from optest import Array, Precision


def _is_integer(x: Array) -> bool:
    return x.dtype.kind in "iu"


def times_flushed_reciprocal(p: Precision, x1: Array, x2: Array) -> list[Array]:
    """A fast divide multiplies by a reciprocal, which for a huge divisor is flushed."""
    return [x1 / np.where(np.abs(x2) > 1 / p.tiny, x2 * np.inf, x2)] if p.fast_math else []


def nonzero_divisors(x1: Array, x2: Array) -> tuple[Array, Array]:
    """Integer division by zero has no answer, and may raise."""
    return x1, np.where(x2 == 0, 1, x2) if _is_integer(x2) else x2


def _unless_overflow(result: Array, x1: Array, x2: Array) -> Array:
    """The lowest integer over -1 does not fit. Any value will do, though a crash will not."""
    if result.dtype.kind != "i":
        return result
    return np.ma.masked_where((x1 == np.iinfo(result.dtype).min) & (x2 == -1), result)


def floor_divide(x1: Array, x2: Array) -> Array:
    return _unless_overflow(np.floor_divide(x1, x2), x1, x2)


def floor_of_quotient(p: Precision, x1: Array, x2: Array) -> list[Array]:
    """Python floors the true quotient, and the array API standard the rounded one."""
    if _is_integer(x1):
        return []
    formats = (p.dtype.compute, p.dtype)
    quotients = [each.round(x1 / x2) for each in formats]
    if p.flushes:  # a negative quotient that is flushed floors to -0, and not to -1
        quotients += [np.where(np.abs(x1 / x2) < each.tiny, x1 / x2 * 0, quotients[0]) for each in formats]
    return [np.floor(each) for each in quotients]


def remainder(x1: Array, x2: Array) -> Array:
    return _unless_overflow(np.remainder(x1, x2), x1, x2)


def remainder_with_other_zero(p: Precision, x1: Array, x2: Array) -> list[Array]:
    """The standard fixes the sign of a zero result only where x1 is zero."""
    result = np.remainder(x1, x2)
    return [np.where((result == 0) & (x1 != 0), -result, result)]


def whole_exponents(x1: Array, x2: Array) -> tuple[Array, Array]:
    """An integer has no negative power, and none past the 63rd that fits."""
    return x1, x2 % 64 if _is_integer(x2) else x2


def power(x1: Array, x2: Array) -> Array:
    result = np.power(x1, x2)
    if not _is_integer(result):
        return result
    return np.ma.masked_where(np.abs(x1.astype(float)) ** x2 >= np.iinfo(result.dtype).max, result)


def clip(x: Array, *, min: int | None, max: int | None) -> Array:
    x = x if min is None else np.maximum(x, min)
    return x if max is None else np.minimum(x, max)
