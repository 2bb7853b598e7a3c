"""What the backends of whole libraries share."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import optest

Table = Mapping[str, Callable[..., Any]]


def lacks(what: str) -> Any:
    raise optest.Unsupported(f"the library has no {what}")


def all_axes(x: Any, axis: Any) -> tuple[int, ...]:
    return tuple(range(x.ndim)) if axis is None else axis if isinstance(axis, tuple) else (axis,)


def offered(function: Callable[..., Any], missing: str) -> Callable[..., Any]:
    """An error that matches `missing` is the library saying that it lacks something."""

    def call(*inputs: Any, **attributes: Any) -> Any:
        try:
            return function(*inputs, **attributes)
        except Exception as error:
            if found := re.search(missing, str(error)):
                raise optest.Unsupported(found.group()) from error
            raise

    return call


def register(
    backend: optest.Backend,
    table: Table,
    missing: str,
    precision: Mapping[str, str] = {},
    grad_precision: Mapping[str, str] = {},
) -> optest.Backend:
    """Offer each op in every dtype. An error that matches `missing` is the library saying that it lacks one."""
    for name, function in table.items():
        as_op = backend.op(name, "all", precision=precision.get(name), grad_precision=grad_precision.get(name))
        as_op(offered(function, missing))
    return backend
