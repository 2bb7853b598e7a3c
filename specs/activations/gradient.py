"""Closed-form gradients of activations. Each is written as kernels write it, which sets its budget."""

import numpy as np
from scipy import special

from optest import Array

from .reference import GELU_CUBIC, GELU_SCALE, SELU_ALPHA, SELU_SCALE


def relu(dy: Array, x: Array) -> Array:
    return np.where(x > 0, dy, 0.0)


def sigmoid(dy: Array, x: Array) -> Array:
    return dy * (special.expit(x) * special.expit(-x))


def softplus(dy: Array, x: Array) -> Array:
    return dy * special.expit(x)


def gelu(dy: Array, x: Array) -> Array:
    return dy * (0.5 * (1 + special.erf(x / np.sqrt(2))) + x * np.exp(-0.5 * x * x) / np.sqrt(2 * np.pi))


def silu(dy: Array, x: Array) -> Array:
    gate = special.expit(x)
    return dy * (gate * (1 + x * (1 - gate)))


def gelu_tanh(dy: Array, x: Array) -> Array:
    t = np.tanh(GELU_SCALE * (x + GELU_CUBIC * x**3))
    return dy * (0.5 * (1 + t) + 0.5 * x * (1 - t * t) * GELU_SCALE * (1 + 3 * GELU_CUBIC * x * x))


def mish(dy: Array, x: Array) -> Array:
    t = np.tanh(np.logaddexp(x, 0))
    return dy * (t + x * (1 - t * t) * special.expit(x))


def log_sigmoid(dy: Array, x: Array) -> Array:
    return dy * special.expit(-x)


def leaky_relu(dy: Array, x: Array, *, negative_slope: float) -> Array:
    return np.where(x > 0, dy, dy * negative_slope)


def elu(dy: Array, x: Array, *, alpha: float) -> Array:
    return np.where(x > 0, dy, dy * (alpha * np.exp(x)))


def selu(dy: Array, x: Array) -> Array:
    return SELU_SCALE * elu(dy, x, alpha=SELU_ALPHA)


def hardsigmoid(dy: Array, x: Array) -> Array:
    return np.where(np.abs(x) < 3, dy / 6, 0.0)


def hardswish(dy: Array, x: Array) -> Array:
    return np.where(x < -3, 0.0, np.where(x < 3, dy * (x / 3 + 0.5), dy))


def hardtanh(dy: Array, x: Array) -> Array:
    return np.where(np.abs(x) < 1, dy, 0.0)


def relu6(dy: Array, x: Array) -> Array:
    return np.where((x > 0) & (x < 6), dy, 0.0)


def softsign(dy: Array, x: Array) -> Array:
    # By the quotient rule, as autograd has it, whose terms cancel for a large x.
    size = 1 + np.abs(x)
    return dy * (1 / size - np.abs(x) / size / size)


def swiglu(dy: Array, gate: Array, up: Array) -> tuple[Array, ...]:
    return silu(dy * up, gate), dy * (gate * special.expit(gate))
