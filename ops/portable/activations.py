"""Activations."""

import math

from optest import Array

from .library import Library
from .table import FLOATS, OPS, SIGNED, Op


def sigmoid(xp: Library, x: Array) -> Array:
    return 1 / (1 + xp.exp(-x))


def softplus(xp: Library, x: Array) -> Array:
    return xp.maximum(x, 0) + xp.log1p(xp.exp(-xp.abs(x)))


def _normal_cdf(xp: Library, x: Array) -> Array:
    return 0.5 * xp.special.erfc(-x / math.sqrt(2))


OPS |= {
    "relu": Op(lambda xp, x: xp.maximum(x, 0), lambda xp, dy, x: dy * (x > 0), FLOATS + SIGNED),
    "sigmoid": Op(sigmoid, lambda xp, dy, x: dy * sigmoid(xp, x) * sigmoid(xp, -x)),
    "softplus": Op(softplus, lambda xp, dy, x: dy * sigmoid(xp, x)),
    "gelu": Op(
        lambda xp, x: x * _normal_cdf(xp, x),
        lambda xp, dy, x: dy * (_normal_cdf(xp, x) + x * xp.exp(-x * x / 2) / math.sqrt(2 * math.pi)),
    ),
}
