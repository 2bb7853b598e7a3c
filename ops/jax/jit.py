"""The `jax-jit` backend: each op compiled as a whole by `jax.jit`."""

import functools
from collections.abc import Callable
from typing import Any

import jax

from ..library import lacks
from .table import backend_of


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list | tuple) else value


def _compiled(op: str, function: Callable[..., Any]) -> Callable[..., Any]:
    if op == "nonzero":
        return lambda x: lacks("compiled op whose shape depends on its values")

    @functools.cache
    def with_static(**attributes: Any) -> Callable[..., Any]:
        return jax.jit(functools.partial(function, **attributes))

    return lambda *inputs, **attributes: with_static(**{k: _hashable(v) for k, v in attributes.items()})(*inputs)


backend = backend_of("jax-jit", _compiled)
