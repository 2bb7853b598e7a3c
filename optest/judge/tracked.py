"""Running error analysis: evaluate a NumPy formula and bound what a kernel may lose at each step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ..dtypes import Array
from .precision import Precision


class Untraceable(TypeError):
    """The formula used something whose error is unknown."""


@dataclass
class Trace:
    """What the tracked arrays of one evaluation share."""

    precision: Precision
    steps: int = 0
    # For elementwise formulas: the largest intermediate at each position. None leaves it unrecorded.
    peak: Array = None
    # Likewise the smallest, zeros aside.
    least: Array = None


class Tracked(NDArrayOperatorsMixin):
    """A float64 `value`, and a `bound` on a correct kernel's error in it (None where it is exact)."""

    __slots__ = ("bound", "trace", "value")

    def __init__(self, value: Array, bound: Array, trace: Trace) -> None:
        self.value = np.asarray(value)
        self.bound = bound
        self.trace = trace

    @property
    def error(self) -> Array:
        bound = 0.0 if self.bound is None else self.bound
        return bound if np.shape(bound) == self.shape else np.broadcast_to(bound, self.shape)

    shape = property(lambda self: self.value.shape)
    ndim = property(lambda self: self.value.ndim)
    size = property(lambda self: self.value.size)
    dtype = property(lambda self: self.value.dtype)
    T = property(lambda self: np.transpose(self))
    mT = property(lambda self: np.swapaxes(self, -1, -2))

    def moved(self, move: Callable[[Array], Array]) -> "Tracked":
        """The result of a function that only rearranges elements."""
        return Tracked(move(self.value), None if self.bound is None else move(self.error), self.trace)

    def computed(self, value: Array, error: Array) -> "Tracked":
        """The result of one arithmetic step, which a 16-bit kernel may also round to its dtype."""
        trace = self.trace
        trace.steps += 1
        if trace.peak is not None:
            trace.peak = np.fmax(trace.peak, np.abs(value))
        if trace.least is not None:
            trace.least = np.fmin(trace.least, np.where(value == 0, np.inf, np.abs(value)))
        error = error + trace.precision.narrowing(value)
        if not np.isfinite(np.sum(error) + np.sum(value)):
            # An infinity or a NaN is exact, and a bound that broke down promises nothing.
            error = np.where(np.isfinite(value), np.where(np.isnan(error), np.inf, error), 0.0)
        return Tracked(value, error, trace)

    def lift(self, other: Any) -> "Tracked":
        """Another operand as a tracked array. A constant that the dtype cannot hold is rounded."""
        if isinstance(other, Tracked):
            return other
        value, p = np.asarray(other, np.float64), self.trace.precision
        inexact = (p.dtype.round(value) != value) & np.isfinite(value)
        if not inexact.any():
            return Tracked(value, None, self.trace)
        return Tracked(value, np.where(inexact, p.u * np.abs(value) + p.narrowing(value), 0.0), self.trace)

    def __array__(self, *args: Any, **kwargs: Any) -> Array:
        raise Untraceable(
            "converting to a plain array would lose the error bound. A traced formula cannot use np.asarray, "
            "or SciPy functions such as softmax that call it: write it in NumPy steps, or leave out the budget"
        )

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        from .tracked_ufuncs import apply

        return apply(self, ufunc, method, operands, options)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        from .tracked_functions import RULES

        if function not in RULES:
            raise Untraceable(f"no error rule for numpy.{function.__name__}")
        return RULES[function](self, function, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name not in _METHODS:
            raise AttributeError(f"no error rule for the array attribute {name!r}")
        return lambda *args, **kwargs: getattr(np, name)(self, *args, **kwargs)

    def reshape(self, *shape: Any) -> "Tracked":
        return self.moved(lambda array: array.reshape(*shape))

    def transpose(self, *axes: Any) -> "Tracked":
        return self.moved(lambda array: array.transpose(*axes))

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        return self.copy() if np.dtype(dtype).kind == "f" else self.value.astype(dtype)

    def __getitem__(self, index: Any) -> "Tracked":
        return self.moved(lambda array: array[index])

    def __setitem__(self, index: Any, new: Any) -> None:
        new = self.lift(new)
        value, bound = self.value.copy(), np.array(self.error)
        value[index], bound[index] = new.value, new.error
        self.value, self.bound = value, bound

    def __len__(self) -> int:
        return len(self.value)

    def __iter__(self) -> Iterator["Tracked"]:
        return (self[i] for i in range(len(self)))

    def __bool__(self) -> bool:
        return bool(self.value)


_METHODS = {
    *("sum", "mean", "var", "std", "prod", "cumsum", "cumprod", "max", "min", "argmax", "argmin"),
    *("swapaxes", "squeeze", "ravel", "copy", "take", "repeat", "diagonal", "trace", "clip", "dot"),
}


def trace_formula(
    formula: Callable[..., Any], inputs: tuple[Array, ...], trace: Trace, input_error: float = 0.0
) -> list[Any]:
    """Each output of `formula`, tracked where it depends on a float input. `input_error` is relative."""
    tracked = [
        Tracked(x, input_error * np.where(np.isfinite(x), np.abs(x), 0.0) if input_error else None, trace)
        if x.dtype.kind == "f"
        else x
        for x in inputs
    ]
    outputs = formula(*tracked)
    return list(outputs) if isinstance(outputs, tuple | list) else [outputs]


def error_of(output: Any) -> Array:
    return output.error if isinstance(output, Tracked) else 0.0


def either(first: Array, *others: Array) -> Array:
    """One value that kernels reach in several ways: the first way's result, with the largest of their bounds."""
    ways = [each for each in (first, *others) if isinstance(each, Tracked)]
    if not ways:
        return first
    bounds = [np.where(np.isfinite(each.value), each.error, 0.0) for each in ways]
    return Tracked(ways[0].lift(first).value, reduce(np.maximum, bounds), ways[0].trace)
