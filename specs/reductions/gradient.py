"""Closed-form gradients of reductions. NaN marks an element whose gradient is a matter of convention."""

from typing import Any

import numpy as np

from optest import Array


def total(dy: Array, x: Array, *, axis: Any, keepdims: bool) -> Array:
    return np.broadcast_to(dy if keepdims or axis is None else np.expand_dims(dy, axis), x.shape)


def mean(dy: Array, x: Array, **reduced: Any) -> Array:
    return total(dy / (x.size / max(dy.size, 1)), x, **reduced)


def var(dy: Array, x: Array, *, axis: Any, correction: float, keepdims: bool) -> Array:
    centred = x - np.mean(x, axis=axis, keepdims=True)
    return (
        total(dy * (2 / np.float64(x.size / max(dy.size, 1) - correction)), x, axis=axis, keepdims=keepdims) * centred
    )


def _to_the_winner(dy: Array, wins: Array, axis: Any, keepdims: bool) -> Array:
    is_tied = np.sum(wins, axis=axis, keepdims=True) > 1
    return np.where(wins, np.where(is_tied, np.nan, total(dy, wins, axis=axis, keepdims=keepdims)), 0.0)


def maximum(dy: Array, x: Array, *, axis: Any, keepdims: bool) -> Array:
    return _to_the_winner(dy, x == np.max(x, axis=axis, keepdims=True), axis, keepdims)


def cumulative_sum(dy: Array, x: Array, *, axis: int | None, include_initial: bool) -> Array:
    sums = np.flip(np.cumsum(np.flip(dy, axis), axis), axis)
    return np.take(sums, np.arange(x.shape[axis or 0]) + include_initial, axis)


def logsumexp(dy: Array, x: Array, *, axis: Any, keepdims: bool) -> Array:
    shift = np.max(x, axis=axis, keepdims=True)
    y = np.log(np.sum(np.exp(x - shift), axis=axis, keepdims=True)) + shift
    return total(dy, x, axis=axis, keepdims=keepdims) * np.exp(x - y)


def minimum(dy: Array, x: Array, *, axis: Any, keepdims: bool) -> Array:
    return _to_the_winner(dy, x == np.min(x, axis=axis, keepdims=True), axis, keepdims)


def std(dy: Array, x: Array, *, axis: Any, correction: float, keepdims: bool) -> Array:
    y = np.sqrt(np.var(x, axis=axis, ddof=correction, keepdims=keepdims))
    return var(dy / (2 * y), x, axis=axis, correction=correction, keepdims=keepdims)


def prod(dy: Array, x: Array, *, axis: Any, keepdims: bool) -> Array:
    nonzero = np.where(x == 0, 1.0, x)
    others_are_zero = np.sum(x == 0, axis=axis, keepdims=True) > (x == 0)
    others = np.where(others_are_zero, 0.0, np.prod(nonzero, axis=axis, keepdims=True) / nonzero)
    return total(dy, x, axis=axis, keepdims=keepdims) * others


def cumulative_prod(dy: Array, x: Array, *, axis: int | None, include_initial: bool) -> Array:
    def weighted(factors: Array) -> Array:
        products = np.cumulative_prod(factors, axis=axis, include_initial=include_initial)
        return cumulative_sum(dy * products, x, axis=axis, include_initial=include_initial)

    is_first_zero = (x == 0) & (np.cumsum(x == 0, axis) == 1)
    return np.where(is_first_zero, weighted(np.where(is_first_zero, 1.0, x)), weighted(x) / np.where(x == 0, 1.0, x))


def diff(dy: Array, x: Array, *, axis: int, n: int) -> Array:
    if not dy.size:
        return np.zeros_like(x)
    dy = np.moveaxis(dy, axis, 0)
    for _ in range(n):
        padded = np.pad(dy, [(1, 1)] + [(0, 0)] * (dy.ndim - 1))
        dy = padded[:-1] - padded[1:]
    return np.moveaxis(dy, 0, axis)
