"""References for special functions, where SciPy's own is missing or fails at the extremes."""

import math

import numpy as np
from scipy import special

from optest import Array


def lgamma(x: Array) -> Array:
    # SciPy takes 1 / x on the way, which overflows for a subnormal.
    return np.where(np.isinf(x), np.inf, np.where(np.abs(x) < 1e-300, -np.log(np.abs(x)), special.gammaln(x)))


def polygamma(x: Array, *, n: int) -> Array:
    return np.where(x == np.inf, 0.0, (-1) ** (n + 1) * math.factorial(n) * special.zeta(n + 1, x))


def _times_exp(scaled: Array, x: Array) -> Array:
    """In two halves, since the result is still finite a little after exp(x) overflows."""
    half = np.exp(np.abs(x) / 2)
    return scaled * half * half


def i0(x: Array) -> Array:
    return _times_exp(special.i0e(x), x)


def i1(x: Array) -> Array:
    return _times_exp(special.i1e(x), x)


def xlogy(x1: Array, x2: Array) -> Array:
    return np.where((x1 == 0) & ~np.isnan(x2), 0.0, x1 * np.log(x2))


def xlog1py(x1: Array, x2: Array) -> Array:
    return np.where((x1 == 0) & ~np.isnan(x2), 0.0, x1 * np.log1p(x2))


def sinc(x: Array) -> Array:
    whole = np.rint(x)
    return np.where(np.abs(x) < 1e-100, 1.0, (1 - 2 * (whole % 2)) * np.sin(np.pi * (x - whole)) / np.pi / x)
