"""Reductions and scans."""

from typing import Any

from optest import Array

from .library import Library
from .table import NUMBERS, OPS, Op, grad, native, op


def spread(xp: Library, dy: Array, x: Array, *, axis: Any = None, keepdims: bool = False) -> Array:
    """The gradient of a sum."""
    return xp.broadcast_to(dy if keepdims or axis is None else xp.expand_dims(dy, axis), x.shape)


def _count(x: Array, result: Array) -> float:
    return x.size / max(result.size, 1)


OPS |= {
    "sum": Op(native("sum"), spread, NUMBERS),
    "max": Op(native("max"), None, NUMBERS),
    "argmax": Op(native("argmax"), None, NUMBERS),
}


@op("mean")
def mean(xp: Library, x: Array, **reduced: Any) -> Array:
    total = xp.sum(x, **reduced)
    return total / _count(x, total)


@grad("mean")
def mean_grad(xp: Library, dy: Array, x: Array, **reduced: Any) -> Array:
    return spread(xp, dy, x, **reduced) / _count(x, dy)


@op("var")
def var(xp: Library, x: Array, *, axis: Any = None, correction: float = 0, keepdims: bool = False) -> Array:
    squares = xp.sum((x - mean(xp, x, axis=axis, keepdims=True)) ** 2, axis=axis, keepdims=keepdims)
    divisor = _count(x, squares) - correction
    return squares / (divisor if divisor > 0 else xp.nan)


@grad("var")
def var_grad(xp: Library, dy: Array, x: Array, *, correction: float = 0, **reduced: Any) -> Array:
    centred = x - mean(xp, x, axis=reduced.get("axis"), keepdims=True)
    return 2 * spread(xp, dy, x, **reduced) * centred / (_count(x, dy) - correction)


@grad("max")
def max_grad(xp: Library, dy: Array, x: Array, **reduced: Any) -> Array:
    wins = (x == xp.max(x, axis=reduced.get("axis"), keepdims=True)).astype(x.dtype)
    return spread(xp, dy, x, **reduced) * wins / xp.sum(wins, axis=reduced.get("axis"), keepdims=True)


@op("cumulative_sum", NUMBERS)
def cumulative_sum(xp: Library, x: Array, *, axis: int | None = None, include_initial: bool = False) -> Array:
    sums = xp.cumsum(x, axis)
    return xp.pad(sums, [(int(include_initial and i == (axis or 0) % x.ndim), 0) for i in range(x.ndim)])


@grad("cumulative_sum")
def cumulative_sum_grad(
    xp: Library, dy: Array, x: Array, *, axis: int | None = None, include_initial: bool = False
) -> Array:
    sums = xp.flip(xp.cumsum(xp.flip(dy, axis), axis), axis)
    return sums[(slice(None),) * ((axis or 0) % x.ndim) + (slice(int(include_initial), None),)]


@op("logsumexp")
def logsumexp(xp: Library, x: Array, *, axis: Any = None, keepdims: bool = False) -> Array:
    shift = xp.max(x, axis=axis, keepdims=True)
    shift = xp.where(xp.isfinite(shift), shift, 0)
    result = xp.log(xp.sum(xp.exp(x - shift), axis=axis, keepdims=True)) + shift
    return result if keepdims else xp.squeeze(result, axis)


@grad("logsumexp")
def logsumexp_grad(xp: Library, dy: Array, x: Array, **reduced: Any) -> Array:
    return spread(xp, dy, x, **reduced) * xp.exp(x - logsumexp(xp, x, axis=reduced.get("axis"), keepdims=True))
