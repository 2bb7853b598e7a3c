"""The table of portable ops. Each function takes a `Library` first, and floats of 32 bits or more."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

FLOATS = ("float64", "float32", "float16", "bfloat16")
SIGNED = ("int64", "int32", "int16", "int8")
INTEGERS = (*SIGNED, "uint64", "uint32", "uint16", "uint8")
NUMBERS = FLOATS + INTEGERS
EVERYTHING = (*NUMBERS, "bool")


@dataclass
class Op:
    """`wide` computes floats in float64. The inputs at `indices` are indices or masks, and pass as they are.

    `signed_nan` is for an op that reads the sign of a NaN, which a GPU drops when it widens one.
    """

    forward: Callable[..., Any]
    backward: Callable[..., Any] | None = None
    dtypes: tuple[str, ...] = FLOATS
    wide: bool = False
    indices: tuple[int, ...] = ()
    signed_nan: bool = False


OPS: dict[str, Op] = {}


def op(name: str, dtypes: tuple[str, ...] = FLOATS, **options: Any) -> Callable[[F], F]:
    def add(forward: F) -> F:
        OPS[name] = Op(forward, None, dtypes, **options)
        return forward

    return add


def grad(name: str) -> Callable[[F], F]:
    """Gradients may keep broadcast axes: they are summed to their input's shape."""

    def add(backward: F) -> F:
        OPS[name].backward = backward
        return backward

    return add


def native(name: str) -> Callable[..., Any]:
    """The array library's own function of this name."""
    return lambda xp, *inputs, **attributes: getattr(xp, name)(*inputs, **attributes)
