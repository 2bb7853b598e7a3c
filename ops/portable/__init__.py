"""Ops written once, at array level, for both NumPy and CuPy. Each module holds one family."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any

import numpy as np

from optest import Array, Backend

from .library import Library
from .table import OPS, Op

for _family in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_family.name}")


def _load(op: Op, xp: Library, x: Any) -> Any:
    if isinstance(x, tuple):
        return tuple(_load(op, xp, each) for each in x)
    loaded = xp.load(x, op.dtypes, op.wide)
    return xp.copysign(loaded, xp.sign_of_bits(x, loaded.dtype)) if op.signed_nan else loaded


def _loaded(op: Op, xp: Library, inputs: tuple[Any, ...]) -> list[Any]:
    return [x if i in op.indices else _load(op, xp, x) for i, x in enumerate(inputs)]


def _forward(op: Op, xp: Library) -> Callable[..., Any]:
    @np.errstate(all="ignore")
    def forward(*inputs: Any, **attributes: Any) -> Any:
        result = op.forward(xp, *_loaded(op, xp, inputs), **attributes)
        if isinstance(result, tuple):
            return tuple(map(xp.store, result))
        return xp.store(result, attributes.get("dtype"))

    return forward


def _backward(op: Op, xp: Library) -> Callable[..., Any]:
    @np.errstate(all="ignore")
    def backward(dy: Array, *inputs: Any, **attributes: Any) -> Any:
        assert op.backward
        gradients = op.backward(xp, xp.load(dy, op.dtypes, op.wide), *_loaded(op, xp, inputs), **attributes)
        arrays = inputs[0] if isinstance(inputs[0], tuple) else inputs
        pairs = zip(gradients if isinstance(gradients, tuple) else (gradients,), arrays, strict=True)
        return tuple(None if g is None else xp.store(xp.sum_to(g, x.shape)) for g, x in pairs)

    return backward


def register(backend: Backend, arrays: str, special: str) -> None:
    """Give the backend every op and dtype for which it has no kernel of its own."""
    libraries: dict[str, Library] = {}
    for name, op in OPS.items():
        for dtype in op.dtypes:
            xp = libraries.setdefault(dtype, Library(arrays, special, dtype))
            if dtype not in backend.forward.get(name, ()):
                backend.op(name, [dtype])(_forward(op, xp))
            if op.backward and "float" in dtype:
                backend.grad(name, [dtype])(_backward(op, xp))
