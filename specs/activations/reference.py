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


SELU_SCALE, SELU_ALPHA = 1.0507009873554805, 1.6732632423543772
GELU_SCALE, GELU_CUBIC = 0.7978845608028654, 0.044715


def silu(x: Array) -> Array:
    return x * sigmoid(x)


def gelu_tanh(x: Array) -> Array:
    return x * sigmoid(2 * GELU_SCALE * (x + GELU_CUBIC * x**3))


def mish(x: Array) -> Array:
    return x * np.tanh(softplus(x))


def log_sigmoid(x: Array) -> Array:
    return -softplus(-x)


def leaky_relu(x: Array, *, negative_slope: float) -> Array:
    return np.where(x > 0, x, negative_slope * x)


def elu(x: Array, *, alpha: float) -> Array:
    return np.where(x > 0, x, alpha * np.expm1(x))


def selu(x: Array) -> Array:
    return SELU_SCALE * elu(x, alpha=SELU_ALPHA)


def hardsigmoid(x: Array) -> Array:
    return np.clip(x / 6 + 0.5, 0, 1)


def hardswish(x: Array) -> Array:
    return x * hardsigmoid(x)


def hardtanh(x: Array) -> Array:
    return np.clip(x, -1, 1)


def relu6(x: Array) -> Array:
    return np.clip(x, 0, 6)


def softsign(x: Array) -> Array:
    return x / (1 + np.abs(x))


def swiglu(gate: Array, up: Array) -> Array:
    return silu(gate) * up
