"""References for reductions."""

import math
from typing import Any

import numpy as np

from optest import Array


def var(x: Array, *, axis: Any, correction: float, keepdims: bool) -> Array:
    result = np.var(x, axis=axis, ddof=correction, keepdims=keepdims)
    return result * np.nan if x.size <= correction * result.size else result


def logsumexp(x: Array, *, axis: Any, keepdims: bool) -> Array:
    shift = np.max(x, axis=axis, keepdims=True)
    shift = np.where(np.isfinite(shift), shift, 0.0)
    result = np.log(np.sum(np.exp(x - shift), axis=axis, keepdims=True)) + shift
    return result if keepdims else np.squeeze(result, axis)


def std(x: Array, **attributes: Any) -> Array:
    return np.sqrt(var(x, **attributes))


def diff(x: Array, *, axis: int, n: int) -> Array:
    x = np.moveaxis(x, axis, 0)
    for _ in range(n):
        x = x[1:] - x[:-1]
    return np.moveaxis(x, 0, axis)


def _row_length(x: Array, axis: Any) -> int:
    return max(1, x.size if axis is None or not x.size else math.prod(x.shape[each] for each in np.atleast_1d(axis)))


def near_one(x: Array, *, axis: Any, **others: Any) -> Array:
    """Factors whose product stays in range in any order, with their signs, zeros and special values kept."""
    if x.dtype.kind != "f":
        return x
    size = np.exp2(np.sin(3 * np.abs(x)) * min(1, 24 / _row_length(x, axis)))
    return np.where(np.isfinite(x) & (x != 0), np.copysign(size, x), x)


def _stands_out(x: Array, axis: Any) -> Array:
    """The largest magnitudes, of which some rows get one and others none."""
    size = np.nan_to_num(np.abs(x.astype(np.float64)), nan=np.inf)
    return size >= np.quantile(size, 1 - 0.6 / _row_length(x, axis), method="higher") if x.size else size > 0


def few_zeros(x: Array, *, axis: Any, keepdims: bool) -> Array:
    return x if x.dtype == bool else np.where(_stands_out(x, axis) & (x == x), 0, x)


def few_nonzeros(x: Array, *, axis: Any, keepdims: bool) -> Array:
    return x if x.dtype == bool else np.where(_stands_out(x, axis), x, 0)


def half_zeros(x: Array, **attributes: Any) -> Array:
    return x if x.dtype == bool else np.where(np.sin(1000 * x.astype(np.float64)) > 0.1, x * 0, x)
