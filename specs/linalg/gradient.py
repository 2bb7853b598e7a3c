"""Closed-form gradients of linear algebra."""

from optest import Array


def matmul(dy: Array, x1: Array, x2: Array) -> tuple[Array, Array]:
    # A vector is a matrix of one column on the right, and of one row on the left.
    right, dy = (x2[:, None], dy[..., None]) if x2.ndim == 1 else (x2, dy)
    left, dy = (x1[None], dy[..., None, :]) if x1.ndim == 1 else (x1, dy)
    d1, d2 = dy @ right.mT, left.mT @ dy
    return d1, d2[..., 0] if x2.ndim == 1 else d2
