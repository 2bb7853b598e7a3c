"""The fused op in plain NumPy. optest follows its steps to derive the error budget."""

import numpy as np

from optest import Array


def residual_rms_norm(x: Array, residual: Array, weight: Array, *, eps: float) -> Array:
    h = x + residual
    return h / np.sqrt(np.mean(h * h, axis=-1, keepdims=True) + eps) * weight
