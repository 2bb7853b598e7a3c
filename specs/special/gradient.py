"""Closed-form gradients of special functions."""

import numpy as np
from scipy import special

from optest import Array


def digamma(dy: Array, x: Array) -> Array:
    # Below zero, zeta takes time in proportion to abs(x).
    series = special.zeta(2, np.where(x < 0, 1 - x, x))
    return dy * np.where(x < 0, (np.pi / np.sin(np.pi * (x - np.rint(x)))) ** 2 - series, series)


def erf(dy: Array, x: Array) -> Array:
    return dy * (2 / np.sqrt(np.pi) * np.exp(-x * x))
