"""An array that records each NumPy operation on it as a step."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ...formats import dtypes
from ...formats.dtypes import Array
from . import rules
from .graph import Step, Tape, Untraceable
from .rules import Rule

_METHODS = {
    *("sum", "mean", "var", "std", "prod", "cumsum", "cumprod", "max", "min", "argmax", "argmin", "argsort"),
    *("swapaxes", "squeeze", "ravel", "take", "repeat", "diagonal", "trace", "clip", "dot", "round", "any", "all"),
}


class Traced(NDArrayOperatorsMixin):
    __slots__ = ("_step", "_writes", "tape")

    def __init__(self, step: Step, tape: Tape) -> None:
        self._step, self.tape = step, tape
        self._writes: list[tuple[Any, Step]] = []

    @property
    def step(self) -> Step:
        """Writes wait for a read, so that a loop which fills an array copies it once."""
        if self._writes:
            places, written = zip(*self._writes, strict=True)
            self._writes = []
            self._step = self._indexed(_with_writes, [self._step, *written], places).step
        return self._step

    def become(self, other: "Traced") -> None:
        self._step, self._writes = other.step, []

    value = property(lambda self: self.step.value)
    shape = property(lambda self: self._step.value.shape)
    ndim = property(lambda self: self._step.value.ndim)
    size = property(lambda self: self._step.value.size)
    dtype = property(lambda self: self._step.value.dtype)
    is_float = property(lambda self: self.dtype.kind == "f")
    T = property(lambda self: np.transpose(self))
    mT = property(lambda self: np.swapaxes(self, -1, -2))

    def lift(self, other: Any, dtype: Any = None) -> Step:
        """Any operand as a step. A Python number takes this dtype, as it would in NumPy."""
        if isinstance(other, Traced):
            return other.step
        value = np.asarray(other, dtype if isinstance(other, int | float) else None)
        return Step(rules.CONSTANT, dtypes.widen(value) if value.dtype != np.float64 else value)

    def record(self, rule: Rule, function: Callable[..., Array], *operands: Any, indices: Sequence[Step] = ()) -> Any:
        steps = [each if isinstance(each, Step) else self.lift(each) for each in operands]
        step = self.tape.record(rule, function, steps, indices)
        if rule.rounds and step.value.dtype.kind != "f":  # integers are exact
            step = Step(rules.UNKNOWN if rule.adds_up else rules.BITS, step.value, function, steps, indices)
        return Traced(step, self.tape)

    def frozen(self, answer: Any) -> Any:
        """What a function that has no rule made of exact or whole numbers."""
        if isinstance(answer, tuple):
            return tuple(map(self.frozen, answer))
        if not isinstance(answer, np.ndarray):
            return answer
        return Traced(Step(rules.Input(is_wide=True), dtypes.widen(answer)), self.tape)

    def moved(self, move: Callable[[Array], Array], rule: Rule = rules.MOVE) -> "Traced":
        return self.record(rule, move, self)

    def _indexed(self, function: Any, operands: Sequence[Step], index: Any, rule: Rule = rules.MOVE) -> "Traced":
        """`function(index, *operands)`. Parts of the index that a kernel may get otherwise are kept as steps."""
        uncertain: list[Step] = []

        def with_gaps(part: Any) -> Any:
            if isinstance(part, tuple):
                return tuple(map(with_gaps, part))
            if isinstance(part, Traced) and not part.step.is_exact and part.dtype != bool:
                uncertain.append(part.step)
                return _Gap(len(uncertain) - 1)
            return part.value if isinstance(part, Traced) else part

        template, count = with_gaps(index), len(operands)

        def call(*arrays: Array) -> Array:
            return np.asarray(function(_filled(template, arrays[count:]) if uncertain else template, *arrays[:count]))

        return self.record(rule, call, *operands, indices=uncertain)

    def indexed(self, function: Any, index: Any, *others: Any, rule: Rule = rules.MOVE) -> "Traced":
        return self._indexed(function, [self.step, *(self.lift(each, self.dtype) for each in others)], index, rule)

    def __getitem__(self, index: Any) -> "Traced":
        return self.indexed(_read, index)

    def __setitem__(self, index: Any, new: Any) -> None:
        if isinstance(index, Traced) and index.dtype == bool and index.shape == self.shape and not np.ndim(new):
            self.become(np.where(index, new, self).astype(self.dtype))
            return
        if isinstance(new, Traced) and new.is_float != self.is_float:
            new = new.astype(self.dtype)
        self._writes.append((index, self.lift(new, self.dtype)))

    def _plain(self) -> Array:
        if self.is_float and not (self.step.is_fixed and self.step.is_exact):
            raise Untraceable("a plain array or a number would lose the error. Write the formula in NumPy's own steps")
        return self.value

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self._plain(), dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        from .numpy_table import apply_ufunc

        return apply_ufunc(self, ufunc, method, operands, options)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        from .numpy_table import FUNCTIONS

        if function in FUNCTIONS:
            return FUNCTIONS[function](self, function, *args, **kwargs)
        try:
            return self.frozen(function(*plain(args), **{name: plain(each) for name, each in kwargs.items()}))
        except Untraceable:
            raise Untraceable(f"no error rule for numpy.{function.__name__}") from None

    def __getattr__(self, name: str) -> Any:
        if name in _METHODS:
            return partial(getattr(np, name), self)
        if name.startswith("_") or self.is_float:
            raise AttributeError(f"no error rule for the array attribute {name!r}")
        found = getattr(self.value, name)
        return (lambda *args, **kwargs: self.frozen(found(*args, **kwargs))) if callable(found) else found

    def reshape(self, *shape: Any) -> "Traced":
        shape = plain(shape)
        return self.moved(lambda array: array.reshape(*shape))

    def transpose(self, *axes: Any) -> "Traced":
        return self.moved(lambda array: array.transpose(*axes))

    def flatten(self) -> "Traced":
        return self.reshape(-1)

    def copy(self) -> "Traced":
        return Traced(self.step, self.tape)

    def astype(self, dtype: Any, copy: bool = True) -> "Traced":
        target = dtypes.get(np.dtype(dtype).name)
        if not target.is_float:
            if (
                not self.is_float
                and target.kind == "int"
                and target.max >= self.value.max(initial=0) >= -self.value.min(initial=0)
            ):
                return self.moved(lambda x: target.cast(x) if x.dtype.kind != "f" else x)  # errors stay floats
            return self.moved(target.cast, rules.JUMP if self.is_float else rules.BITS)
        wide = self.copy() if self.is_float else self.moved(dtypes.FLOAT64.cast)
        if target.bits == 64:
            return wide
        return wide.moved(target.round, rules.Cast(target) if target.bits >= 16 else rules.JUMP)

    def __len__(self) -> int:
        return len(self._step.value)

    def __iter__(self) -> Iterator["Traced"]:
        return (self[i] for i in range(len(self)))

    def __bool__(self) -> bool:
        return bool(self.value)

    def __index__(self) -> int:
        return self.value.__index__()

    def __int__(self) -> int:
        return int(self.value)

    def __float__(self) -> float:
        return float(self._plain())


class _Gap(int):
    """Where the nth uncertain part of an index goes."""


def _filled(template: Any, parts: Sequence[Array]) -> Any:
    if isinstance(template, tuple):
        return tuple(_filled(each, parts) for each in template)
    return parts[template] if isinstance(template, _Gap) else template


def _read(index: Any, array: Array) -> Array:
    return array[index]


def _with_writes(places: Sequence[Any], array: Array, *written: Array) -> Array:
    array = np.array(array)
    for place, new in zip(places, written, strict=True):
        array[place] = new
    return array


def plain(value: Any) -> Any:
    """With each traced array as its value, where that loses no error."""
    if isinstance(value, tuple | list):
        return type(value)(map(plain, value))
    return value._plain() if isinstance(value, Traced) else value


def either(first: Array, *others: Array) -> Array:
    """One value that kernels reach in several ways: the first way's result, with the largest of their errors."""
    like = next((each for each in (first, *others) if isinstance(each, Traced)), None)
    return first if like is None else like.record(rules.EITHER, first_of, first, *others)


def first_of(*ways: Array) -> Array:
    return ways[0]
