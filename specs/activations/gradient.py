"""Closed-form gradients of activations. Each is written as kernels write it, which sets its budget."""

import numpy as np
from scipy import special

from optest import Array


def relu(dy: Array, x: Array) -> Array:
    return np.where(x > 0, dy, 0.0)


def sigmoid(dy: Array, x: Array) -> Array:
    return dy * (special.expit(x) * special.expit(-x))


def softplus(dy: Array, x: Array) -> Array:
    return dy * special.expit(x)


def gelu(dy: Array, x: Array) -> Array:
    return dy * (0.5 * (1 + special.erf(x / np.sqrt(2))) + x * np.exp(-0.5 * x * x) / np.sqrt(2 * np.pi))
