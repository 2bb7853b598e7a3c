"""A fused residual RMS norm. Squaring before widening overflows float16 once an activation passes 256."""

import numpy as np

import optest
from optest import Array


def backend_of(name: str, square_in: type) -> optest.Backend:
    backend = optest.Backend(name)

    @backend.op("residual_rms_norm", dtypes=["float16"])
    def residual_rms_norm(x: Array, residual: Array, weight: Array, *, eps: float = 1e-6) -> Array:
        h = x.astype(np.float32) + residual
        squares = np.square(h.astype(square_in)).astype(np.float32)
        return (h / np.sqrt(squares.mean(axis=-1, keepdims=True) + eps) * weight).astype(x.dtype)

    return backend


buggy, fixed = backend_of("buggy", np.float16), backend_of("fixed", np.float32)
