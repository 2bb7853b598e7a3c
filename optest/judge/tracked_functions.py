"""How errors pass through NumPy's reductions, contractions and rearrangements."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..dtypes import Array
from .tracked import Tracked, Untraceable

RULES: dict[Any, Callable[..., Any]] = {}


def _rule(*functions: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def register(rule: Callable[..., Any]) -> Callable[..., Any]:
        RULES.update(dict.fromkeys(functions, rule))
        return rule

    return register


def _is_whole(x: Tracked) -> bool:
    return x.bound is None and bool(np.all(np.rint(x.value) == x.value))


def _accumulated(x: Tracked, value: Array, error: Array, whole_magnitude: Array = None) -> Tracked:
    """A sum's result. Whole numbers add up exactly, in any order, while the compute type holds them."""
    result, p = x.computed(value, error), x.trace.precision
    if whole_magnitude is not None and not p.classes & {"half_accumulate", "tf32"}:
        stored = np.nan_to_num(np.abs(p.dtype.round(value) - value), nan=0.0, posinf=0.0)
        result.bound = np.where(whole_magnitude <= 1 / p.u, stored, result.bound)
    return result


def _linear(x: Tracked, add_up: Callable[[Array], Array], count: Array = None) -> Tracked:
    error = x.trace.precision.linear_error(add_up, x.value, count)
    if x.bound is not None:
        error = error + add_up(x.error)
    return _accumulated(x, add_up(x.value), error, add_up(np.abs(x.value)) if _is_whole(x) else None)


def _count(x: Tracked, axis: Any) -> int:
    return x.size if axis is None else int(np.prod([x.shape[each] for each in np.atleast_1d(axis)]))


@_rule(np.sum)
def _sum(like: Tracked, function: Any, x: Tracked, axis: Any = None, *, keepdims: bool = False) -> Tracked:
    return _linear(x, partial(np.sum, axis=axis, keepdims=keepdims), _count(x, axis))


@_rule(np.cumsum, np.cumulative_sum, np.trace)
def _other_sum(like: Tracked, function: Any, x: Tracked, *args: Any, **options: Any) -> Tracked:
    return _linear(x, lambda terms: function(terms, *args, **options))


def scatter_sum(target: Tracked, index: Any, terms: Any) -> None:
    """`np.add.at`, in place."""
    if not isinstance(target, Tracked):
        raise Untraceable("np.add.at needs a target made from a tracked array, as np.zeros_like(x) is")
    shape = target.value[index].shape
    both = np.concatenate([np.ravel(target), np.ravel(np.broadcast_to(target.lift(terms), shape))])

    def add_up(flat: Array) -> Array:
        total = flat[: target.size].reshape(target.shape).copy()
        np.add.at(total, index, flat[target.size :].reshape(shape))
        return total

    result = _linear(both, add_up)
    target.value, target.bound = result.value, result.bound


@_rule(np.mean)
def _mean(like: Tracked, function: Any, x: Tracked, axis: Any = None, *, keepdims: bool = False) -> Tracked:
    # Not exact on whole numbers, since a running mean divides at each step.
    p, count = x.trace.precision, np.float64(_count(x, axis))
    add_up = partial(np.sum, axis=axis, keepdims=keepdims)
    value = add_up(x.value) / count
    error = (p.linear_error(add_up, x.value, count) + add_up(x.error)) / count
    return x.computed(value, error + (3 * p.u + p.s) * np.abs(value) + p.tiny)


@_rule(np.var, np.std)
def _variance(
    like: Tracked, function: Any, x: Tracked, axis: Any = None, *, ddof: float = 0, keepdims: bool = False
) -> Tracked:
    p, count = x.trace.precision, _count(x, axis)
    add_up = partial(np.sum, axis=axis, keepdims=True)
    mean = _mean(like, np.mean, x, axis, keepdims=True)
    centred = x.value - mean.value
    squares = add_up(centred**2)
    # The mean's error enters squared. The last term is what Welford's updates lose on a large mean.
    error = (
        p.linear_error(add_up, centred**2, count)
        + (6 * p.u + 3 * p.s) * squares
        + add_up(x.error * (2 * np.abs(centred) + x.error))
        + count * (mean.error**2 + p.tiny + p.narrowing(0.0))
        + 4 * p.u * np.abs(mean.value) * np.sqrt(count * squares)
    )
    divisor = np.float64(max(count - ddof, 0))
    result = x.computed(squares / divisor, error / divisor)
    if not keepdims:
        result = np.squeeze(result, axis)
    return np.sqrt(result) if function is np.std else result


@_rule(np.prod, np.cumprod, np.cumulative_prod)
def _product(like: Tracked, function: Any, x: Tracked, *args: Any, **options: Any) -> Tracked:
    p = x.trace.precision
    u = p.s if "half_accumulate" in p.classes and p.s else p.u
    size = np.abs(x.value)
    value, grown = (function(t, *args, **options) for t in (x.value, (size + x.error) * (1 + max(u, 2.0**-51))))
    # In some order, a partial product may leave the normal range though the whole does not.
    high, low = (function(np.where(side & (size > 0), size, 1.0), *args, **options) for side in (size > 1, size < 1))
    limits = p.dtype if u == p.s else p.dtype.compute
    leaves_range = (high > limits.max) | (low < limits.tiny)
    return x.computed(value, np.where(leaves_range, np.inf, grown - np.abs(value)))


@_rule(np.dot, np.inner, np.outer, np.tensordot, np.convolve, np.correlate)
def contraction(like: Tracked, function: Any, a: Any, b: Any, *args: Any, **options: Any) -> Tracked:
    """Any function that is linear in each of two arrays."""
    a, b = like.lift(a), like.lift(b)
    contract: Any = function if function is np.matmul else lambda x, y: function(x, y, *args, **options)
    error = like.trace.precision.dot_error(a.value, b.value, contract)
    if a.bound is not None:
        error = error + contract(a.error, np.abs(b.value) + b.error)
    if b.bound is not None:
        error = error + contract(np.abs(a.value), b.error)
    whole = contract(np.abs(a.value), np.abs(b.value)) if _is_whole(a) and _is_whole(b) else None
    return _accumulated(like, contract(a.value, b.value), error, whole)


@_rule(np.einsum)
def _einsum(like: Tracked, function: Any, subscripts: str, *operands: Any, **options: Any) -> Tracked:
    contract = partial(np.einsum, subscripts, **options)
    if len(operands) > 2:
        raise Untraceable("no error rule for an einsum of more than two arrays")
    return _linear(operands[0], contract) if len(operands) == 1 else contraction(like, contract, *operands)


@_rule(np.linalg.norm)
def _norm(like: Tracked, function: Any, x: Tracked, *, axis: Any = None, keepdims: bool = False) -> Tracked:
    return np.sqrt(np.sum(x * x, axis=axis, keepdims=keepdims))


@_rule(np.max, np.min, np.amax, np.amin)
def _extreme(like: Tracked, function: Any, x: Tracked, *args: Any, **options: Any) -> Tracked:
    value = function(x.value, *args, **options)
    if x.bound is None:
        return Tracked(value, None, x.trace)
    up, down = (np.abs(function(x.value + e, *args, **options) - value) for e in (x.bound, -x.bound))
    return Tracked(value, np.fmax(np.fmax(up, down), 0.0), x.trace)


@_rule(np.where)
def _where(like: Tracked, function: Any, condition: Array, a: Any, b: Any) -> Tracked:
    a, b = like.lift(a), like.lift(b)
    exact = a.bound is None and b.bound is None
    value = np.where(condition, a.value, b.value)
    return Tracked(value, None if exact else np.where(condition, a.error, b.error), like.trace)


@_rule(np.clip)
def _clip(like: Tracked, function: Any, x: Tracked, low: Any = None, high: Any = None) -> Tracked:
    x = x if low is None else np.maximum(x, low)
    return x if high is None else np.minimum(x, high)


@_rule(np.concatenate, np.stack)
def _join(like: Tracked, function: Any, arrays: Any, *args: Any, **options: Any) -> Tracked:
    parts = [like.lift(each) for each in arrays]
    value = function([each.value for each in parts], *args, **options)
    exact = all(each.bound is None for each in parts)
    return Tracked(value, None if exact else function([x.error for x in parts], *args, **options), like.trace)


@_rule(np.split, np.array_split, np.unstack)
def _split(like: Tracked, function: Any, x: Tracked, *args: Any, **options: Any) -> list[Tracked]:
    values, errors = (function(each, *args, **options) for each in (x.value, x.error))
    return [Tracked(v, None if x.bound is None else e, x.trace) for v, e in zip(values, errors, strict=True)]


@_rule(np.pad)
def _pad(like: Tracked, function: Any, x: Tracked, width: Any, mode: Any = "constant", **options: Any) -> Tracked:
    bound = None if x.bound is None else np.pad(x.error, width, mode)
    return Tracked(np.pad(x.value, width, mode, **options), bound, x.trace)


@_rule(
    *(np.reshape, np.ravel, np.copy, np.transpose, np.swapaxes, np.moveaxis, np.matrix_transpose),
    *(np.expand_dims, np.squeeze, np.broadcast_to, np.take, np.take_along_axis, np.repeat, np.tile),
    *(np.flip, np.roll, np.tril, np.triu, np.diagonal, np.lib.stride_tricks.sliding_window_view),
)
def _rearrange(like: Tracked, function: Any, x: Tracked, *args: Any, **options: Any) -> Tracked:
    return x.moved(lambda array: function(array, *args, **options))


@_rule(np.zeros_like, np.ones_like, np.full_like, np.empty_like)
def _constant(like: Tracked, function: Any, x: Tracked, *args: Any, **options: Any) -> Any:
    value = function(x.value, *args, **options)
    return Tracked(value, None, x.trace) if value.dtype.kind == "f" else value


@_rule(np.shape, np.ndim, np.size, np.argmax, np.argmin, np.argsort, np.isneginf, np.isposinf)
def _inspect(like: Tracked, function: Any, x: Tracked, *args: Any, **options: Any) -> Any:
    return function(x.value, *args, **options)
