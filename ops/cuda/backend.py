"""The `cuda` backend: CUDA kernels for a few ops, as a model to follow, and the portable ops on CuPy."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import optest
from optest import Array

from .. import portable

SOURCE = Path(__file__).with_name("elementwise.cu")
KERNELS = ("digamma", "divide", "exp", "log")
STORAGE = {"float64": "float64", "float32": "float32", "float16": "float16", "bfloat16": "uint16"}
_MAX_RANK = 16
_LAYOUT = np.dtype([("size", "i8"), ("rank", "i8"), ("shape", "i8", _MAX_RANK), ("strides", "i8", (2, _MAX_RANK))])
_THREADS, _MOST_BLOCKS = 256, 4096

# CuPy compiles every kernel with flush-to-zero.
backend = optest.Backend(
    "cuda", arrays="cupy", bfloat16="uint16", float8="uint8", flush_subnormals=True, validates=True
)


def layout_of(inputs: tuple[Array, ...], out: Array, storage: str) -> Array:
    """The kernels' `Layout` argument. A broadcast axis has stride 0."""
    if any(x.dtype != storage for x in inputs):
        raise TypeError(f"expected {storage} input, not {[str(x.dtype) for x in inputs]}")
    if np.broadcast_shapes(*(x.shape for x in inputs)) != out.shape:
        raise ValueError(f"the inputs do not broadcast to {out.shape}")
    layout = np.zeros(1, _LAYOUT)
    layout["size"], layout["rank"], layout["shape"][0, : out.ndim] = out.size, out.ndim, out.shape
    for i, x in enumerate(inputs):
        strides = [0 if length == 1 else step // x.itemsize for length, step in zip(x.shape, x.strides, strict=True)]
        layout["strides"][0, i, out.ndim - x.ndim : out.ndim] = strides
    return layout


@cache
def _module() -> Any:
    import cupy

    return cupy.RawModule(code=SOURCE.read_text(encoding="utf-8"), options=("--std=c++17",))


def _register(op: str, dtype: str) -> None:
    @backend.op(op, dtypes=[dtype], out=True)
    def launch(*inputs: Array, out: Array) -> None:
        layout = layout_of(inputs, out, STORAGE[dtype])
        if out.size:
            blocks = min(-(-out.size // _THREADS), _MOST_BLOCKS)
            _module().get_function(f"{op}_{dtype}")((blocks,), (_THREADS,), (layout, inputs[0], inputs[-1], out))


for _op in KERNELS:
    for _dtype in STORAGE:
        _register(_op, _dtype)
portable.register(backend, "cupy", "cupyx.scipy.special")
