"""Closed-form gradients of elementary functions."""

import numpy as np

from optest import Array, either


def exp(dy: Array, x: Array) -> Array:
    return dy * np.exp(x)


def expm1(dy: Array, x: Array) -> Array:
    return either(exp(dy, x), dy * np.expm1(x) + dy)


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


def cos(dy: Array, x: Array) -> Array:
    return -dy * np.sin(x)


def tan(dy: Array, x: Array) -> Array:
    return dy * (1 + np.tan(x) ** 2)


def sinh(dy: Array, x: Array) -> Array:
    return dy * np.cosh(x)


def asin(dy: Array, x: Array) -> Array:
    return dy / np.sqrt(1 - x * x)


def acos(dy: Array, x: Array) -> Array:
    return -asin(dy, x)


def atan(dy: Array, x: Array) -> Array:
    return dy / (1 + x * x)


def acosh(dy: Array, x: Array) -> Array:
    return dy / np.sqrt(x * x - 1)


def asinh(dy: Array, x: Array) -> Array:
    return dy / np.sqrt(x * x + 1)


def atanh(dy: Array, x: Array) -> Array:
    return dy / (1 - x * x)


def log2(dy: Array, x: Array) -> Array:
    return dy / (x * np.log(2))


def log10(dy: Array, x: Array) -> Array:
    return dy / (x * np.log(10))


def exp2(dy: Array, x: Array) -> Array:
    return dy * np.exp2(x) * np.log(2)


def atan2(dy: Array, x1: Array, x2: Array) -> tuple[Array, ...]:
    # At the branch cut, the result jumps by 2 pi.
    scale = dy / (x1 * x1 + x2 * x2) * np.where((x1 == 0) & (x2 < 0), np.nan, 1.0)
    return scale * x2, -scale * x1


def rsqrt(dy: Array, x: Array) -> Array:
    return -0.5 * dy * (1 / np.sqrt(x)) ** 3
