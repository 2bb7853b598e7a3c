"""Reverse rules for NumPy's primitives. They are written on traced arrays, so a gradient is a graph like any other."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...formats.arrays import summed_to
from ...formats.dtypes import Array
from . import numpy_table, rules, sums
from .graph import Step, Tape, Untraceable, leading_to
from .numpy_arrays import Traced, first_of

# From a step's cotangent, its result and its operands, one function for each operand's cotangent.
Pull = Callable[..., Sequence[Callable[[], Any]]]

_LN2, _LN10, _SQRT_PI = math.log(2), math.log(10), math.sqrt(math.pi)


def _special(name: str, *operands: Any) -> Any:
    from scipy import special

    return getattr(special, name)(*operands)


def _share(a: Any, b: Any) -> Any:
    """Of the gradient of max(a, b), that which goes to a."""
    return np.where(a > b, 1.0, np.where(a < b, 0.0, 0.5))


# The derivative of each function of one operand, from its result and that operand.
_SLOPES: dict[str, Callable[[Any, Any], Any]] = {
    "absolute": lambda y, x: np.sign(x),
    "fabs": lambda y, x: np.sign(x),
    "square": lambda y, x: 2 * x,
    "sqrt": lambda y, x: 0.5 / y,
    "cbrt": lambda y, x: y / (3 * x),
    "reciprocal": lambda y, x: -(y * y),
    "exp": lambda y, x: y,
    "exp2": lambda y, x: y * _LN2,
    "expm1": lambda y, x: np.exp(x),
    "log": lambda y, x: 1 / x,
    "log2": lambda y, x: 1 / (x * _LN2),
    "log10": lambda y, x: 1 / (x * _LN10),
    "log1p": lambda y, x: 1 / (1 + x),
    "sin": lambda y, x: np.cos(x),
    "cos": lambda y, x: -np.sin(x),
    "tan": lambda y, x: 1 + y * y,
    "sinh": lambda y, x: np.cosh(x),
    "cosh": lambda y, x: np.sinh(x),
    "tanh": lambda y, x: 1 - y * y,
    "arcsin": lambda y, x: 1 / np.sqrt(1 - x * x),
    "arccos": lambda y, x: -1 / np.sqrt(1 - x * x),
    "arctan": lambda y, x: 1 / (1 + x * x),
    "arcsinh": lambda y, x: 1 / np.sqrt(x * x + 1),
    "arccosh": lambda y, x: 1 / np.sqrt(x * x - 1),
    "arctanh": lambda y, x: 1 / (1 - x * x),
    "expit": lambda y, x: y * (1 - y),
    "log_expit": lambda y, x: _special("expit", -x),
    "logit": lambda y, x: 1 / (x * (1 - x)),
    "erf": lambda y, x: np.exp(-(x * x)) * (2 / _SQRT_PI),
    "erfc": lambda y, x: np.exp(-(x * x)) * (-2 / _SQRT_PI),
    "ndtr": lambda y, x: np.exp(-0.5 * x * x) / (math.sqrt(2) * _SQRT_PI),
    "gammaln": lambda y, x: _special("psi", x),
}
_POINTWISE: dict[str, Pull] = {
    "positive": lambda g, y, x: [lambda: g],
    "negative": lambda g, y, x: [lambda: -g],
    "add": lambda g, y, a, b: [lambda: g, lambda: g],
    "subtract": lambda g, y, a, b: [lambda: g, lambda: -g],
    "multiply": lambda g, y, a, b: [lambda: g * b, lambda: g * a],
    "divide": lambda g, y, a, b: [lambda: g / b, lambda: -g * (y / b)],
    "power": lambda g, y, a, b: [
        lambda: g * (b * a ** (b.value - 1 if b.step.is_fixed else b - 1)),
        lambda: g * (y * np.log(a)),
    ],
    "maximum": lambda g, y, a, b: [lambda: g * _share(a, b), lambda: g * _share(b, a)],
    "minimum": lambda g, y, a, b: [lambda: g * _share(b, a), lambda: g * _share(a, b)],
    "logaddexp": lambda g, y, a, b: [lambda: g * _special("expit", a - b), lambda: g * _special("expit", b - a)],
    "hypot": lambda g, y, a, b: [lambda: g * (a / y), lambda: g * (b / y)],
    "arctan2": lambda g, y, a, b: [lambda: g * b / (a * a + b * b), lambda: -g * a / (a * a + b * b)],
    "copysign": lambda g, y, a, b: [lambda: g * (np.sign(a) * np.sign(y)), lambda: None],
    "remainder": lambda g, y, a, b: [lambda: g, lambda: -g * np.floor(a / b)],
    "xlogy": lambda g, y, a, b: [lambda: g * np.log(b), lambda: g * (a / b)],
}


def _kept(g: Any, x: Any, axis: Any, keepdims: bool) -> Any:
    """A reduction's cotangent or result, with the reduced axes back at length 1."""
    return g if keepdims or axis is None or not x.ndim else np.expand_dims(g, axis)


def _sum(g: Any, y: Any, x: Any, axis: Any, keepdims: bool, count: int | None = None) -> Any:
    return np.broadcast_to(_kept(g / max(count, 1) if count is not None else g, x, axis, keepdims), x.shape)


def _variance(g: Any, y: Any, x: Any, axis: Any, count: int, divisor: float) -> Any:
    return g * (2 / divisor) * (x - np.mean(x, axis=axis, keepdims=True))


def _cumsum(g: Any, y: Any, x: Any, axis: int) -> Any:
    return np.flip(np.cumsum(np.flip(g, axis), axis), axis)


def winners(x: Array, extreme: Callable[[Array], Array], axis: Any) -> Array:
    wins = x == extreme(x)
    return wins / np.sum(wins, axis=axis, keepdims=True)


def _extreme(function: Any, g: Any, y: Any, x: Any, axis: Any, keepdims: bool, **more: Any) -> Any:
    extreme = partial(function, axis=axis, keepdims=True, initial=-np.inf if function is np.max else np.inf)
    rule = rules.Winners(extreme=extreme, is_largest=function is np.max)
    return _kept(g, x, axis, keepdims) * x.moved(partial(winners, extreme=extreme, axis=axis), rule)


_OF_ONE_ARRAY: dict[Any, Callable[..., Any]] = {
    np.sum: _sum,
    numpy_table.mean: _sum,
    numpy_table.variance: _variance,
    np.cumsum: _cumsum,
    np.prod: lambda g, y, x, axis, keepdims: _kept(g * y, x, axis, keepdims) / x,
    np.cumprod: lambda g, y, x, axis: _cumsum(g * y, y, x, axis) / x,
    np.max: partial(_extreme, np.max),
    np.min: partial(_extreme, np.min),
    np.sort: lambda g, y, x, axis: np.take_along_axis(g, np.argsort(np.argsort(x, axis, "stable"), axis), axis),
}


def _matmul(g: Any, y: Any, a: Any, b: Any) -> Sequence[Callable[[], Any]]:
    # A vector is a matrix of one column on the right, and of one row on the left.
    right, g = (b[:, None], g[..., None]) if b.ndim == 1 else (b, g)
    left, g = (a[None], g[..., None, :]) if a.ndim == 1 else (a, g)
    if right.ndim == 2:  # a weight's gradient is one long product
        rows = math.prod(left.shape[:-1])
        flat_left, flat_g = left.reshape(rows, left.shape[-1]), g.reshape(rows, g.shape[-1])
        return [lambda: g @ right.mT, lambda: (flat_left.mT @ flat_g).reshape(b.shape)]
    return [lambda: g @ right.mT, lambda: left.mT @ g]


def _einsum(g: Any, y: Any, *operands: Any, terms: Sequence[str], result: str) -> Sequence[Callable[[], Any]]:
    def pull(i: int) -> Any:
        if len(set(terms[i])) < len(terms[i]):
            raise Untraceable("no reverse rule for an einsum with a repeated letter")
        others = [k for k in range(len(terms)) if k != i]
        given = [result, *(terms[k] for k in others)]
        reached = "".join(each for each in terms[i] if each in "".join(given))
        found = np.einsum(f"{','.join(given)}->{reached}", g, *(operands[k] for k in others))
        found = found[tuple(slice(None) if each in reached else None for each in terms[i])]
        return np.broadcast_to(found, np.broadcast_shapes(found.shape, operands[i].shape))

    return [partial(pull, i) for i in range(len(terms))]


def _pulls(step: Step, g: Traced, y: Traced, operands: Sequence[Traced]) -> Sequence[Callable[[], Any]]:
    function, keywords = getattr(step.function, "func", step.function), getattr(step.function, "keywords", {})
    name = function.__name__ if isinstance(function, np.ufunc) else ""
    if name in _SLOPES:
        return [lambda: g * _SLOPES[name](y, operands[0])]
    if name in _POINTWISE:
        return _POINTWISE[name](g, y, *operands)
    if function in _OF_ONE_ARRAY:
        return [lambda: _OF_ONE_ARRAY[function](g, y, operands[0], **keywords)]
    if function is np.matmul:
        return _matmul(g, y, *operands)
    if function is numpy_table.einsum:
        return _einsum(g, y, *operands, **keywords)
    if function is np.where:
        return [lambda: None, lambda: np.where(operands[0], g, 0.0), lambda: np.where(operands[0], 0.0, g)]
    if function is first_of or isinstance(step.rule, rules.Cast):
        return [lambda: g, *[lambda: None] * (len(operands) - 1)]
    if step.rule.jumps and not step.rule.rounds:
        return [lambda: None] * len(operands)
    if isinstance(step.rule, numpy_table.Scatter):
        index = step.rule.index
        return [lambda: g, lambda: g[index]]
    raise Untraceable(f"no reverse rule for {getattr(function, '__name__', function)}")


def _scattered(size: int, count: int, *arrays: Array) -> Array:
    """`count` arrays of terms, and then the label of each term. Label 0 is dropped."""
    terms, labels = (np.concatenate([np.ravel(each) for each in part]) for part in (arrays[:count], arrays[count:]))
    return np.bincount(labels, terms, size + 1).astype(float)[1:]


class _Cotangents:
    """What each step has been sent. Parts of an array wait as labelled terms, to be added in one step."""

    def __init__(self, tape: Tape) -> None:
        self._tape = tape
        self._whole: dict[Step, Traced] = {}
        self._parts: dict[Step, list[tuple[Traced, Step]]] = defaultdict(list)
        self._labels: dict[int, Array] = {}

    def add(self, step: Step, g: Traced) -> None:
        self._whole[step] = self._whole[step] + g if step in self._whole else g

    def _gathered(self, parts: Sequence[tuple[Traced, Step]], size: int) -> Traced:
        terms, labels = zip(*parts, strict=True)
        every = np.concatenate([np.ravel(each.value) for each in labels])
        is_one_each = np.bincount(every, minlength=1)[1:].max(initial=0) <= 1
        function = partial(_scattered, size, len(parts))
        return terms[0].record(rules.MOVE if is_one_each else sums.Sum(), function, *terms, indices=labels)

    def take(self, step: Step) -> Traced | None:
        if step in self._parts:
            self.add(step, self._gathered(self._parts.pop(step), step.value.size).reshape(step.value.shape))
        return self._whole.pop(step, None)

    def route(self, step: Step, g: Traced) -> None:
        """Moving labels in place of elements shows where each part of a move's cotangent goes."""
        ends = np.cumsum([0, *(each.value.size for each in step.operands)]).tolist()
        if ends[-1] not in self._labels:
            self._labels[ends[-1]] = np.arange(1, ends[-1] + 1)
        spans = [(each, slice(ends[i], ends[i + 1])) for i, each in enumerate(step.operands)]
        given = [self._labels[ends[-1]][span].reshape(each.value.shape) for each, span in spans]

        def labelled(*indices: Array) -> Array:
            if not getattr(step.rule, "fills", False):
                return np.asarray(step.function(*given, *indices), np.intp)
            found, filled = (step.function(*(x * k for x in given), *indices) for k in (1.0, 0.0))
            return np.where(filled == 0, found, 0).astype(np.intp)

        labels = self._tape.record(rules.UNKNOWN, labelled, step.indices)
        if len(spans) == 1:
            self._parts[step.operands[0]].append((g, labels))
            return
        flat = self._gathered([(g, labels)], ends[-1])
        for each, span in spans:
            if not each.is_fixed:
                self.add(each, flat[span].reshape(each.value.shape))


def pull_back(outputs: Sequence[Step], cotangents: Sequence[Traced], inputs: Sequence[Step]) -> list[Traced]:
    """The gradient of each input."""
    tape, steps = cotangents[0].tape, leading_to(outputs)
    active = set(inputs)
    for step in steps:
        if step.value.dtype.kind == "f" and any(each in active for each in step.operands):
            active.add(step)
    sent = _Cotangents(tape)
    for step, dy in zip(outputs, cotangents, strict=True):
        sent.add(step, dy)
    for step in reversed(steps):
        if step not in active or not step.operands or (g := sent.take(step)) is None:
            continue
        if isinstance(step.rule, rules.Move):
            sent.route(step, g)
            continue
        pulls = _pulls(step, g, Traced(step, tape), [Traced(each, tape) for each in step.operands])
        for operand, pull in zip(step.operands, pulls, strict=True):
            if operand in active and (part := pull()) is not None:
                sent.add(operand, summed_to(part, operand.value.shape))
    found = [sent.take(each) for each in inputs]
    return [np.zeros_like(Traced(x, tape)) if g is None else g for g, x in zip(found, inputs, strict=True)]
