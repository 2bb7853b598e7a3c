"""Stand-ins for the functions of NumPy and SciPy that an array cannot intercept, such as `np.zeros` and `softmax`.

While a user's formula is traced, the names by which its own modules know them point to these.
"""

import contextlib
import inspect
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from types import ModuleType
from typing import Any

import numpy as np

from ...formats import dtypes
from ...imports import is_installed
from . import rules
from .graph import Step, Tape
from .numpy_arrays import Traced, plain

_tapes: list[Tape] = []


def _made(make: Callable[..., Any], *args: Any, **options: Any) -> Traced:
    """What is made may be written into, or computed with in a kernel's own precision."""
    return Traced(Step(rules.CONSTANT, dtypes.widen(make(*plain(args), **options))), _tapes[-1])


def _converted(convert: Callable[..., Any], x: Any, dtype: Any = None, **options: Any) -> Any:
    if isinstance(x, list | tuple) and any(isinstance(each, Traced) for each in x):
        x = np.stack(x)
    if not isinstance(x, Traced):
        return convert(x, dtype, **options)
    if dtype is not None and np.dtype(dtype) != x.dtype:
        return x.astype(dtype)
    return x.copy() if convert is np.array else x


def _shift(x: Any, axis: Any) -> Any:
    largest = np.max(x, axis=axis, keepdims=True)
    return np.where(np.isfinite(largest), largest, 0.0)


def _softmax(x: Any, axis: Any = None) -> Any:
    terms = np.exp(x - np.max(x, axis=axis, keepdims=True))
    return terms / np.sum(terms, axis=axis, keepdims=True)


def _log_softmax(x: Any, axis: Any = None) -> Any:
    shifted = x - _shift(x, axis)
    return shifted - np.log(np.sum(np.exp(shifted), axis=axis, keepdims=True))


def _logsumexp(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    shift = _shift(a, axis)
    result = np.log(np.sum(np.exp(a - shift), axis=axis, keepdims=True)) + shift
    return result if keepdims else np.squeeze(result, axis)


class _Module:
    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._module, name)
        setattr(self, name, _stand_in(found) or found)
        return getattr(self, name)


def _stand_in(found: Any) -> Any:
    if isinstance(found, ModuleType):
        return _Module(found) if found.__name__ in ("numpy", "scipy", "scipy.special") else None
    table: list[tuple[Any, Any]] = [(np.empty, partial(_made, np.zeros))]
    table += [(each, partial(_made, each)) for each in (np.zeros, np.ones, np.full, np.arange, np.linspace)]
    table += [(each, partial(_converted, each)) for each in (np.array, np.asarray, np.asanyarray, np.ascontiguousarray)]
    if special := sys.modules.get("scipy.special"):
        table += [(special.softmax, _softmax), (special.log_softmax, _log_softmax), (special.logsumexp, _logsumexp)]
    return next((stand_in for original, stand_in in table if found is original), None)


@cache
def _names_of(function: Callable[..., Any]) -> list[tuple[dict[str, Any], str, Any]]:
    """Each global that has a stand-in, in the function's module and in those of the user's that it leads to."""
    names, seen, pending = [], set(), [function]
    while pending:
        each = pending.pop()
        space = each.__globals__ if inspect.isfunction(each) else vars(each) if inspect.ismodule(each) else {}
        if id(space) not in seen and space.get("__file__") and not is_installed(space["__file__"]):
            seen.add(id(space))
            names += [(space, name, stand_in) for name, value in space.items() if (stand_in := _stand_in(value))]
            pending += space.values()
    return names


@contextlib.contextmanager
def standing_in(function: Callable[..., Any], tape: Tape) -> Iterator[None]:
    names = _names_of(function) if inspect.isfunction(function) else []
    originals = [space[name] for space, name, _ in names]
    _tapes.append(tape)
    try:
        for space, name, stand_in in names:
            space[name] = stand_in
        yield
    finally:
        for (space, name, _), original in zip(names, originals, strict=True):
            space[name] = original
        _tapes.pop()
