"""What activations may lose beyond their tolerance."""

import numpy as np
from scipy import special

from optest import Array, Precision


def sigmoid(p: Precision, r: Array, x: Array) -> Array:
    """1 / (1 + exp(-x)) is 0 once the exp overflows, a little before the true value underflows."""
    return np.where(r < p.tiny, p.tiny, 0.0) + p.fast_exp(x) * r * (1 - r)


def softplus(p: Precision, r: Array, x: Array) -> Array:
    return p.fast_exp(x) * np.exp(-np.abs(x))


def gelu(p: Precision, r: Array, x: Array) -> Array:
    """1 + erf(x) cancels below zero."""
    return 8 * p.u * np.abs(x)


def silu(p: Precision, r: Array, x: Array) -> Array:
    return np.abs(x) * sigmoid(p, special.expit(x), x)
