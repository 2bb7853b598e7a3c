"""Closed-form gradients of linear algebra."""

import math
from typing import Any

import numpy as np

from optest import Array

from ..reductions.gradient import maximum, total
from . import reference


def matmul(dy: Array, x1: Array, x2: Array) -> tuple[Array, Array]:
    # A vector is a matrix of one column on the right, and of one row on the left.
    right, dy = (x2[:, None], dy[..., None]) if x2.ndim == 1 else (x2, dy)
    left, dy = (x1[None], dy[..., None, :]) if x1.ndim == 1 else (x1, dy)
    d1, d2 = dy @ right.mT, left.mT @ dy
    return d1, d2[..., 0] if x2.ndim == 1 else d2


def tensordot(dy: Array, x1: Array, x2: Array, *, axes: Any) -> tuple[Array, ...]:
    summed1, summed2 = (range(x1.ndim - axes, x1.ndim), range(axes)) if isinstance(axes, int) else axes
    free1, free2 = ([i for i in range(x.ndim) if i not in summed] for x, summed in ((x1, summed1), (x2, summed2)))
    a, b = np.transpose(x1, [*free1, *summed1]), np.transpose(x2, [*summed2, *free2])
    own1, own2 = list(range(len(free1))), list(range(len(free1), dy.ndim))
    da = np.tensordot(dy, b, (own2, list(range(len(summed2), b.ndim))))
    db = np.tensordot(a, dy, (own1, own1))
    return np.transpose(da, np.argsort([*free1, *summed1])), np.transpose(db, np.argsort([*summed2, *free2]))


def vecdot(dy: Array, x1: Array, x2: Array, *, axis: int) -> tuple[Array, ...]:
    return np.expand_dims(dy, axis) * x2, np.expand_dims(dy, axis) * x1


def outer(dy: Array, x1: Array, x2: Array) -> tuple[Array, ...]:
    return np.sum(dy * x2, axis=1), np.sum(dy * x1[:, None], axis=0)


def cross(dy: Array, x1: Array, x2: Array) -> tuple[Array, ...]:
    return reference.cross(x2, dy), reference.cross(dy, x1)


def trace(dy: Array, x: Array, *, offset: int) -> Array:
    return np.where(np.eye(*x.shape[-2:], offset, bool), dy[..., None, None], 0.0)


def vector_norm(dy: Array, x: Array, *, ord: float, **reduced: Any) -> Array:
    if ord == 2:
        return total(dy / reference.vector_norm(x, ord=2, **reduced), x, **reduced) * x
    signs = np.where(x == 0, np.nan, np.where(x > 0, 1.0, -1.0))
    return (total if ord == 1 else maximum)(dy, np.abs(x), **reduced) * signs


def linear(dy: Array, x: Array, weight: Array, bias: Array) -> tuple[Array, ...]:
    rows = math.prod(x.shape[:-1])
    return dy @ weight, dy.reshape(rows, len(weight)).T @ x.reshape(rows, x.shape[-1]), dy
