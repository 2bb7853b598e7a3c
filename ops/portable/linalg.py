"""Linear algebra."""

from typing import Any

from optest import Array

from .library import Library
from .reductions import max_grad, spread
from .table import FLOATS, OPS, SIGNED, Op, grad, native, op

OPS |= {"matmul": Op(native("matmul"), None, FLOATS + SIGNED)}


@grad("matmul")
def matmul_grad(xp: Library, dy: Array, a: Array, b: Array) -> tuple[Array, Array]:
    left, right = a[None] if a.ndim == 1 else a, b[:, None] if b.ndim == 1 else b
    dy = dy.reshape(*xp.broadcast_shapes(left.shape[:-2], right.shape[:-2]), left.shape[-2], right.shape[-1])
    da, db = dy @ right.swapaxes(-1, -2), left.swapaxes(-1, -2) @ dy
    return da, xp.sum_to(db, right.shape).reshape(b.shape)


@op("tensordot", FLOATS + SIGNED)
def tensordot(xp: Library, a: Array, b: Array, *, axes: Any = 2) -> Array:
    return xp.tensordot(a, b, axes)


@grad("tensordot")
def tensordot_grad(xp: Library, dy: Array, a: Array, b: Array, *, axes: Any = 2) -> tuple[Array, ...]:
    pairs = (
        zip(range(a.ndim - axes, a.ndim), range(axes), strict=True)
        if isinstance(axes, int)
        else zip(*axes, strict=True)
    )
    left, right = list("abcdefgh"[: a.ndim]), list("stuvwxyz"[: b.ndim])
    for i, j in pairs:
        right[j] = left[i]
    x1, x2, y = "".join(left), "".join(right), "".join(c for c in left + right if (c in left) != (c in right))
    return xp.einsum(f"{y},{x2}->{x1}", dy, b), xp.einsum(f"{y},{x1}->{x2}", dy, a)


@op("vecdot", FLOATS + SIGNED)
def vecdot(xp: Library, a: Array, b: Array, *, axis: int = -1) -> Array:
    if a.shape[axis] != b.shape[axis]:
        raise ValueError(f"lengths {a.shape[axis]} and {b.shape[axis]} differ")
    return xp.sum(a * b, axis=axis, dtype=a.dtype)


@grad("vecdot")
def vecdot_grad(xp: Library, dy: Array, a: Array, b: Array, *, axis: int = -1) -> tuple[Array, ...]:
    return xp.expand_dims(dy, axis) * b, xp.expand_dims(dy, axis) * a


@op("vector_norm")
def vector_norm(xp: Library, x: Array, *, ord: float = 2, **reduced: Any) -> Array:
    return xp.max(xp.abs(x), **reduced) if ord == xp.inf else xp.sum(xp.abs(x) ** ord, **reduced) ** (1 / ord)


@grad("vector_norm")
def vector_norm_grad(xp: Library, dy: Array, x: Array, *, ord: float = 2, **reduced: Any) -> Array:
    if ord == 2:
        return spread(xp, dy / vector_norm(xp, x, **reduced), x, **reduced) * x
    return (spread if ord == 1 else max_grad)(xp, dy, xp.abs(x), **reduced) * xp.sign(x)


@op("linear")
def linear(xp: Library, x: Array, weight: Array, bias: Array) -> Array:
    return x @ weight.T + bias


@grad("linear")
def linear_grad(xp: Library, dy: Array, x: Array, weight: Array, bias: Array) -> tuple[Array, ...]:
    return dy @ weight, dy.swapaxes(-1, -2) @ x, dy


OPS |= {
    "outer": Op(native("outer"), lambda xp, dy, a, b: (dy @ b, a @ dy), FLOATS + SIGNED),
    "cross": Op(native("cross"), lambda xp, dy, a, b: (xp.cross(b, dy), xp.cross(dy, a)), FLOATS + SIGNED),
    "trace": Op(
        lambda xp, x, offset=0: x.diagonal(offset, -2, -1).sum(axis=-1),
        lambda xp, dy, x, offset=0: dy[..., None, None] * xp.eye(*x.shape[-2:], offset, dy.dtype),
        FLOATS + SIGNED,
    ),
}
