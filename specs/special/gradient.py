"""Closed-form gradients of special functions."""

import math

import numpy as np
from scipy import special

from optest import Array, either


def digamma(dy: Array, x: Array) -> Array:
    # Below zero, zeta takes time in proportion to abs(x).
    series = special.zeta(2, np.where(x < 0, 1 - x, x))
    return dy * np.where(x < 0, (np.pi / np.sin(np.pi * (x - np.rint(x)))) ** 2 - series, series)


def erf(dy: Array, x: Array) -> Array:
    return dy * (2 / np.sqrt(np.pi) * np.exp(-x * x))


def lgamma(dy: Array, x: Array) -> Array:
    # Kernels reach digamma as a log less a recurrence, and those cancel at its roots.
    value, log = special.psi(x), np.log(np.abs(x) + 10)
    return dy * either(value, log - (log - value))


def polygamma(dy: Array, x: Array, *, n: int) -> Array:
    return dy * ((-1) ** n * math.factorial(n + 1) * special.zeta(n + 2, x))


def erfc(dy: Array, x: Array) -> Array:
    return -erf(dy, x)


def ndtr(dy: Array, x: Array) -> Array:
    return dy * np.exp(-0.5 * x * x) / np.sqrt(2 * np.pi)


def erfinv(dy: Array, x: Array) -> Array:
    return dy * (np.sqrt(np.pi) / 2 * np.exp(special.erfinv(x) ** 2))


def i0(dy: Array, x: Array) -> Array:
    return dy * special.i1(x)


def i1(dy: Array, x: Array) -> Array:
    return dy * np.where(x == 0, 0.5, special.i0(x) - special.i1(x) / x)


def logit(dy: Array, x: Array) -> Array:
    return dy / (x * (1 - x))


def xlogy(dy: Array, x1: Array, x2: Array) -> tuple[Array, ...]:
    return dy * np.log(x2), dy * (x1 / x2)


def xlog1py(dy: Array, x1: Array, x2: Array) -> tuple[Array, ...]:
    return dy * np.log1p(x2), dy * (x1 / (1 + x2))


def sinc(dy: Array, x: Array) -> Array:
    angle = np.pi * x
    return dy * np.where(x == 0, 0.0, (np.cos(angle) - np.sin(angle) / angle) / x)
