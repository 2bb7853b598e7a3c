"""Linear algebra."""

from optest import Array

from .library import Library
from .table import FLOATS, OPS, SIGNED, Op, grad, native

OPS |= {"matmul": Op(native("matmul"), None, FLOATS + SIGNED)}


@grad("matmul")
def matmul_grad(xp: Library, dy: Array, a: Array, b: Array) -> tuple[Array, Array]:
    left, right = a[None] if a.ndim == 1 else a, b[:, None] if b.ndim == 1 else b
    dy = dy.reshape(*xp.broadcast_shapes(left.shape[:-2], right.shape[:-2]), left.shape[-2], right.shape[-1])
    da, db = dy @ right.swapaxes(-1, -2), left.swapaxes(-1, -2) @ dy
    return da, xp.sum_to(db, right.shape).reshape(b.shape)
