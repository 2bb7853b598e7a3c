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
