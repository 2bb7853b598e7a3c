"""Closed-form gradients of elementary functions."""

import numpy as np

from optest import Array


def exp(dy: Array, x: Array) -> Array:
    return dy * np.exp(x)


expm1 = exp


def log(dy: Array, x: Array) -> Array:
    return dy / x


def log1p(dy: Array, x: Array) -> Array:
    return dy / (1 + x)


def sin(dy: Array, x: Array) -> Array:
    return dy * np.cos(x)


def cosh(dy: Array, x: Array) -> Array:
    return dy * np.sinh(x)


def tanh(dy: Array, x: Array) -> Array:
    return dy / np.cosh(x) ** 2


def sqrt(dy: Array, x: Array) -> Array:
    return dy / (2 * np.sqrt(x))


def hypot(dy: Array, x1: Array, x2: Array) -> tuple[Array, Array]:
    y = np.hypot(x1, x2)
    return dy * (x1 / y), dy * (x2 / y)


def logaddexp(dy: Array, x1: Array, x2: Array) -> tuple[Array, Array]:
    y = np.logaddexp(x1, x2)
    return dy * np.exp(x1 - y), dy * np.exp(x2 - y)
