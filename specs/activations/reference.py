"""References for activations."""

from typing import Any

import numpy as np
from scipy import special

from optest import Array


def relu(x: Array) -> Array:
    return np.maximum(x, 0)


def sigmoid(x: Array) -> Array:
    small = np.exp(-np.abs(x))
    return np.where(x < 0, small, 1) / (1 + small)


def softplus(x: Array) -> Array:
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def gelu(x: Array) -> Array:
    return x * special.ndtr(x)


def gelu_oracle(x: Any) -> Any:
    import mpmath

    return x * mpmath.ncdf(x)
