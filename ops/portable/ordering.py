"""Sorting and searching."""

from typing import Any

from optest import Array

from .library import Library
from .movement import scatter_add
from .table import EVERYTHING, FLOATS, NUMBERS, OPS, SIGNED, Op, grad, native, op


@op("argsort", NUMBERS)
def argsort(xp: Library, x: Array, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    keys = x if not descending else -x if x.dtype.kind == "f" else ~x
    return xp.argsort(keys, axis=axis, kind="stable")


@op("sort", NUMBERS)
def sort(xp: Library, x: Array, *, axis: int = -1, **order: Any) -> Array:
    return xp.take_along_axis(x, argsort(xp, x, axis=axis, **order), axis)


@grad("sort")
def sort_grad(xp: Library, dy: Array, x: Array, *, axis: int = -1, **order: Any) -> Array:
    return xp.take_along_axis(dy, xp.argsort(argsort(xp, x, axis=axis, **order), axis=axis), axis)


@op("topk", FLOATS + SIGNED)
def topk(xp: Library, x: Array, *, k: int, axis: int = -1, largest: bool = True) -> tuple[Array, ...]:
    if not 0 <= k <= x.shape[axis]:
        raise ValueError(f"k={k} is out of range for a length of {x.shape[axis]}")
    indices = xp.take(argsort(xp, x, axis=axis, descending=largest), xp.arange(k), axis)
    return xp.take_along_axis(x, indices, axis), indices


@grad("topk")
def topk_grad(xp: Library, dy: Array, x: Array, *, axis: int = -1, **chosen: Any) -> Array:
    return scatter_add(xp, xp.zeros_like(x), topk(xp, x, axis=axis, **chosen)[1], dy, axis=axis)


OPS |= {
    "searchsorted": Op(native("searchsorted"), None, NUMBERS),
    "nonzero": Op(native("nonzero"), None, EVERYTHING),
}
