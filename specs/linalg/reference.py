"""References for linear algebra, in steps that a traced budget can follow."""

from typing import Any

import numpy as np

from optest import Array, either


def outer(x1: Array, x2: Array) -> Array:
    return x1[:, None] * x2


def cross(x1: Array, x2: Array) -> Array:
    return x1[..., [1, 2, 0]] * x2[..., [2, 0, 1]] - x1[..., [2, 0, 1]] * x2[..., [1, 2, 0]]


def trace(x: Array, *, offset: int) -> Array:
    return np.sum(np.diagonal(x, offset, -2, -1), axis=-1)


def vector_norm(x: Array, *, ord: float, **reduced: Any) -> Array:
    if ord == 2:
        return np.sqrt(np.sum(x * x, **reduced))
    return np.sum(np.abs(x), **reduced) if ord == 1 else np.max(np.abs(x), **reduced)


def linear(x: Array, weight: Array, bias: Array) -> Array:
    # A kernel may add the bias to the rounded product, or start its accumulator from it.
    ones = np.ones((*x.shape[:-1], 1))
    fused = np.concatenate([x, ones], axis=-1) @ np.concatenate([weight, bias[:, None]], axis=-1).T
    return either(x @ weight.T + bias, fused)
