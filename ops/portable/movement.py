"""Ops that move elements: reshaping, joining and indexing."""

import itertools
from typing import Any

from optest import Array

from .library import Library
from .table import EVERYTHING, FLOATS, OPS, Op, grad, native, op


def _moving(move: Any, dtypes: tuple[str, ...] = EVERYTHING, indices: tuple[int, ...] = ()) -> Op:
    """An op that only moves its first input's elements. Moving their labels shows where each gradient goes."""

    def backward(xp: Library, dy: Array, first: Any, *others: Array, **attributes: Any) -> tuple[Array, ...]:
        arrays = first if isinstance(first, tuple) else (first,)
        starts = list(itertools.accumulate([1, *(x.size for x in arrays)]))  # label 0 is for filled-in zeros
        labels = tuple(
            xp.arange(start, start + x.size).reshape(x.shape) for start, x in zip(starts, arrays, strict=False)
        )
        total = xp.zeros(starts[-1], dy.dtype)
        xp.add.at(total, move(xp, labels if isinstance(first, tuple) else labels[0], *others, **attributes), dy)
        gradients = (total[start : start + x.size].reshape(x.shape) for start, x in zip(starts, arrays, strict=False))
        return *gradients, *(None for _ in others)

    return Op(move, backward, dtypes, indices=indices)


def _along_axis(xp: Library, x: Array, indices: Array, *, axis: int = -1) -> Array:
    return xp.take_along_axis(x, indices, axis)


def _concat(xp: Library, arrays: tuple[Array, ...], *, axis: int | None = 0) -> Array:
    return xp.concatenate([x.ravel() for x in arrays] if axis is None else arrays, axis or 0)


_NATIVE = ("broadcast_to", "expand_dims", "squeeze", "flip", "moveaxis", "repeat", "roll", "stack", "tril", "triu")
OPS |= {
    **{name: _moving(native(name)) for name in _NATIVE},
    "concat": _moving(_concat),
    "permute_dims": _moving(native("transpose")),
    "reshape": _moving(lambda xp, x, shape: x.reshape(shape)),
    "tile": _moving(lambda xp, x, repetitions: xp.tile(x, repetitions)),
    "matrix_transpose": _moving(lambda xp, x: x.swapaxes(-1, -2)),
    "diagonal": _moving(lambda xp, x, offset=0: x.diagonal(offset, -2, -1)),
    "take": _moving(native("take"), indices=(1,)),
    "take_along_axis": _moving(_along_axis, indices=(1,)),
    "gather": _moving(_along_axis, indices=(1,)),
    "embedding": _moving(lambda xp, weight, indices: weight[indices], FLOATS, indices=(1,)),
    "broadcast_arrays": Op(lambda xp, a, b: tuple(xp.broadcast_arrays(a, b)), None, EVERYTHING),
    "unstack": Op(lambda xp, x, axis=0: tuple(xp.moveaxis(x, axis, 0)), None, EVERYTHING),
}


@op("scatter_add", (*FLOATS, "int64", "int32"), indices=(1,))
def scatter_add(xp: Library, x: Array, indices: Array, updates: Array, *, axis: int = -1) -> Array:
    result = x.flatten()
    xp.add.at(result, _along_axis(xp, xp.arange(x.size).reshape(x.shape), indices, axis=axis), updates)
    return result.reshape(x.shape)


@grad("scatter_add")
def scatter_add_grad(
    xp: Library, dy: Array, x: Array, indices: Array, updates: Array, *, axis: int = -1
) -> tuple[Array, ...]:
    return dy, None, _along_axis(xp, dy, indices, axis=axis)
