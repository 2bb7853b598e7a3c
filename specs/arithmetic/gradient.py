"""Closed-form gradients of arithmetic. optest sums them over broadcast axes."""

import numpy as np

from optest import Array


def add(dy: Array, x1: Array, x2: Array) -> tuple[Array, Array]:
    return dy, dy


def subtract(dy: Array, x1: Array, x2: Array) -> tuple[Array, Array]:
    return dy, -dy


def divide(dy: Array, x1: Array, x2: Array) -> tuple[Array, Array]:
    return dy / x2, -dy * (x1 / x2) / x2


def power(dy: Array, x1: Array, x2: Array) -> tuple[Array, Array]:
    return dy * (x2 * x1 ** (x2 - 1)), dy * (x1**x2 * np.log(x1))


def negative(dy: Array, x: Array) -> Array:
    return -dy


def maximum(dy: Array, x1: Array, x2: Array) -> tuple[Array, Array]:
    return np.where(x1 > x2, dy, 0.0), np.where(x2 > x1, dy, 0.0)


def remainder(dy: Array, x1: Array, x2: Array) -> tuple[Array, Array]:
    jumps = np.where(np.remainder(x1, x2) == 0, np.nan, 1.0)
    return dy * jumps, -dy * np.floor(x1 / x2) * jumps


def absolute(dy: Array, x: Array) -> Array:
    return dy * np.sign(x)


def positive(dy: Array, x: Array) -> Array:
    return dy


def multiply(dy: Array, x1: Array, x2: Array) -> tuple[Array, ...]:
    return dy * x2, dy * x1


def square(dy: Array, x: Array) -> Array:
    return dy * (2 * x)


def reciprocal(dy: Array, x: Array) -> Array:
    return -dy * (1 / x) ** 2


def minimum(dy: Array, x1: Array, x2: Array) -> tuple[Array, ...]:
    return maximum(dy, x2, x1)


def copysign(dy: Array, x1: Array, x2: Array) -> tuple[Array, ...]:
    return dy * np.sign(x1) * np.copysign(1.0, x2), dy * np.where(x2 == 0, np.nan, 0.0)


def clip(dy: Array, x: Array, *, min: int | None, max: int | None) -> Array:
    return np.where((x > (-np.inf if min is None else min)) & (x < (np.inf if max is None else max)), dy, 0.0)
