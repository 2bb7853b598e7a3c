"""The rule for each of NumPy's and SciPy's primitives, and NumPy's other functions in terms of those."""

import math
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ...formats.dtypes import Array
from . import rules, sums
from .graph import Step, Untraceable
from .numpy_arrays import Traced, plain

FUNCTIONS: dict[Any, Callable[..., Any]] = {}

# A kernel's error does not make these come out otherwise, or else no formula that uses them could be followed.
_FROZEN = {np.equal, np.not_equal, np.isnan, np.isinf, np.isfinite, np.signbit}
_LOGICAL = {np.logical_and, np.logical_or, np.logical_xor, np.logical_not}
_REDUCTIONS: dict[np.ufunc, Callable[..., Any]] = {np.add: np.sum, np.maximum: np.max, np.minimum: np.min}


def _for(*functions: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def register(rule: Callable[..., Any]) -> Callable[..., Any]:
        FUNCTIONS.update(dict.fromkeys(functions, rule))
        return rule

    return register


def _traced(like: Traced, operand: Any) -> Traced:
    return operand if isinstance(operand, Traced) else Traced(like.lift(operand), like.tape)


def _lifted(like: Traced, operands: Sequence[Any]) -> list[Step]:
    """With Python's numbers in the type that NumPy would give them."""
    dtype = like.dtype
    if not like.is_float:
        dtype = np.result_type(
            *(each if isinstance(each, int | float) else _traced(like, each).dtype for each in operands)
        )
    steps = [like.lift(each, dtype) for each in operands]
    if dtype.kind == "f":
        for i, each in enumerate(operands):
            if not isinstance(each, Traced) and steps[i].value.dtype.kind != "f":
                steps[i] = like.lift(steps[i].value.astype(float))
    return steps


def apply_ufunc(like: Traced, ufunc: np.ufunc, method: str, operands: tuple[Any, ...], options: dict[str, Any]) -> Any:
    if method == "at" and ufunc is np.add:
        return _add_at(*operands)
    if method == "reduce" and ufunc in _REDUCTIONS:
        return _REDUCTIONS[ufunc](*operands, **{"axis": 0, **options})
    if method == "outer":
        first, second = (_traced(like, each) for each in operands)
        return ufunc(first.reshape(first.shape + (1,) * second.ndim), second, **options)
    (out,) = options.pop("out", None) or (None,)
    if ufunc is np.vecdot:
        a, b = (np.moveaxis(_traced(like, each), options.get("axis", -1), -1) for each in operands)
        return (a[..., None, :] @ b[..., None])[..., 0, 0]
    if method != "__call__" or options or ufunc.nout != 1:
        raise Untraceable(f"no error rule for this use of {ufunc.__name__}")
    steps = _lifted(like, operands)
    if ufunc in _FROZEN and any(each.value.dtype.kind == "f" for each in steps):
        return ufunc(*(each.value for each in steps))
    result = like.record(_rule_of(ufunc, steps), ufunc, *steps)
    if isinstance(out, Traced):
        out.become(result)
    return out if isinstance(out, Traced) else result


def _rule_of(ufunc: np.ufunc, operands: Sequence[Step]) -> rules.Rule:
    if ufunc is np.matmul:
        return sums.Contraction(operands[0].value.shape[-1])
    if ufunc in _FROZEN or ufunc in _LOGICAL:
        return rules.BITS
    return rules.POINTWISE.get(ufunc.__name__) or rules.Smooth()


def added_at(index: Any, target: Array, terms: Array) -> Array:
    total = np.array(target)
    np.add.at(total, index, terms)
    return total


@dataclass(frozen=True, eq=False)
class Scatter(sums.Sum):
    """Adds its second operand's elements to those of its first at `index`."""

    index: Any = None


def _add_at(target: Any, index: Any, terms: Any) -> None:
    if not isinstance(target, Traced):
        raise Untraceable("np.add.at needs a target made from a traced array, as np.zeros_like(x) is")
    terms = np.broadcast_to(_traced(target, terms), target[index].shape)
    target.become(target.indexed(added_at, index, terms, rule=Scatter(index=index)))


def _count(x: Traced, axis: Any) -> int:
    return sums.reduced_count(x.shape, None if axis is None else normalize_axis_tuple(axis, max(x.ndim, 1)))


def _as_asked(x: Traced, dtype: Any) -> Traced:
    """A float dtype for a sum is a least precision, which float64 has."""
    return x if dtype is None else x.astype(float if np.dtype(dtype).kind == "f" else dtype)


@_for(np.sum)
def _sum(like: Traced, function: Any, x: Traced, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Any:
    return x.record(sums.Sum(_count(x, axis)), partial(np.sum, axis=axis, keepdims=keepdims), _as_asked(x, dtype))


def mean(x: Array, axis: Any, keepdims: bool, count: int) -> Array:
    return np.sum(x, axis=axis, keepdims=keepdims) / np.float64(count)


@_for(np.mean)
def _mean(
    like: Traced, function: Any, x: Traced, axis: Any = None, dtype: Any = None, *, keepdims: bool = False
) -> Any:
    count = _count(x, axis)
    return x.record(sums.Mean(count), partial(mean, axis=axis, keepdims=keepdims, count=count), x.astype(float))


def variance(x: Array, axis: Any, count: int, divisor: float) -> Array:
    centred = x - mean(x, axis, True, count)
    return np.sum(centred * centred, axis=axis, keepdims=True) / divisor


@_for(np.var, np.std)
def _variance(
    like: Traced, function: Any, x: Traced, axis: Any = None, *, ddof: float = 0, keepdims: bool = False
) -> Any:
    count = _count(x, axis)
    divisor = np.float64(max(count - ddof, 0))
    rule = sums.Variance(partial(np.sum, axis=axis, keepdims=True), count, divisor)
    result = x.record(rule, partial(variance, axis=axis, count=count, divisor=divisor), x)
    if not keepdims:
        result = np.squeeze(result, axis)
    return np.sqrt(result) if function is np.std else result


@_for(np.cumsum, np.cumulative_sum, np.cumprod, np.cumulative_prod)
def _scan(like: Traced, function: Any, x: Traced, axis: Any = None, *, include_initial: bool = False) -> Any:
    is_sum = function in (np.cumsum, np.cumulative_sum)
    if axis is None:
        x, axis = x.reshape(-1), 0
    result = x.record(
        sums.Sum() if is_sum else sums.PRODUCT, partial(np.cumsum if is_sum else np.cumprod, axis=axis), x
    )
    if not include_initial:
        return result
    widths = [(int(each == axis % x.ndim), 0) for each in range(x.ndim)]
    return np.pad(result, widths, constant_values=int(not is_sum))


@_for(np.prod)
def _product(like: Traced, function: Any, x: Traced, axis: Any = None, *, keepdims: bool = False) -> Any:
    return x.record(sums.PRODUCT, partial(np.prod, axis=axis, keepdims=keepdims), x)


@_for(np.trace)
def _trace(like: Traced, function: Any, x: Traced, *args: Any, **options: Any) -> Any:
    return np.sum(np.diagonal(x, *args, **options), axis=-1)


@_for(np.diff)
def _diff(like: Traced, function: Any, x: Traced, n: int = 1, axis: int = -1) -> Any:
    x = np.moveaxis(x, axis, 0)
    for _ in range(n):
        x = x[1:] - x[:-1]
    return np.moveaxis(x, 0, axis)


@_for(np.tensordot)
def _tensordot(like: Traced, function: Any, a: Any, b: Any, axes: Any = 2) -> Any:
    a, b = _traced(like, a), _traced(like, b)
    left, right = (range(a.ndim - axes, a.ndim), range(axes)) if isinstance(axes, int) else axes
    left, right = normalize_axis_tuple(left, a.ndim), normalize_axis_tuple(right, b.ndim)
    a, b = np.moveaxis(a, left, range(a.ndim - len(left), a.ndim)), np.moveaxis(b, right, range(len(right)))
    rows, columns, count = a.shape[: a.ndim - len(left)], b.shape[len(right) :], math.prod(b.shape[: len(right)])
    return (a.reshape(math.prod(rows), count) @ b.reshape(count, math.prod(columns))).reshape(rows + columns)


@_for(np.dot, np.inner)
def _dot(like: Traced, function: Any, a: Any, b: Any) -> Any:
    if not (np.ndim(a) and np.ndim(b)):
        return a * b
    return np.tensordot(a, b, (-1, -2 if function is np.dot and np.ndim(b) > 1 else -1))


@_for(np.outer)
def _outer(like: Traced, function: Any, a: Any, b: Any) -> Any:
    return np.ravel(a)[:, None] * np.ravel(b)


@_for(np.convolve, np.correlate)
def _convolve(like: Traced, function: Any, a: Any, b: Any, mode: str | None = None) -> Any:
    return like.record(sums.Contraction(), partial(function, mode=mode) if mode else function, a, b)


def einsum(*operands: Array, terms: Sequence[str], result: str) -> Array:
    return np.asarray(np.einsum(f"{','.join(terms)}->{result}", *operands, optimize=operands[0].size > 1000))


def _spelt_out(subscripts: str, ranks: Sequence[int]) -> tuple[list[str], str]:
    """Each operand's letters and the result's, with letters in place of `...`."""
    given, arrow, result = subscripts.replace(" ", "").partition("->")
    terms = given.split(",")
    counts = [rank - len(term) + 3 if "..." in term else 0 for term, rank in zip(terms, ranks, strict=True)]
    spare = "".join(each for each in string.ascii_letters if each not in subscripts)[: max(counts)]
    if not arrow:
        result = "..." + "".join(sorted(each for each in given if each.isalpha() and given.count(each) == 1))
    spelt = [term.replace("...", spare[len(spare) - n :]) for term, n in zip(terms, counts, strict=True)]
    return spelt, result.replace("...", spare)


@_for(np.einsum)
def _einsum(like: Traced, function: Any, subscripts: str, *operands: Any, optimize: Any = False) -> Any:
    terms, result = _spelt_out(subscripts, [np.ndim(each) for each in operands])
    if len(operands) == 1:
        rule = sums.Sum() if set(terms[0]) - set(result) else rules.MOVE
        return like.record(rule, partial(einsum, terms=terms, result=result), *operands)
    total, letters = operands[0], terms[0]
    for i in range(1, len(operands)):
        both, later = letters + terms[i], "".join(terms[i + 1 :])
        kept = "".join(each for each in dict.fromkeys(both) if each in later + result) if later else result
        pair = partial(einsum, terms=(letters, terms[i]), result=kept)
        total, letters = like.record(sums.Contraction(), pair, total, operands[i]), kept
    return total


@_for(np.linalg.norm)
def _norm(like: Traced, function: Any, x: Traced, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    is_of_vectors = isinstance(axis, int) or x.ndim == 1
    if ord is None or ord == (2 if is_of_vectors else "fro"):
        return np.sqrt(np.sum(x * x, axis=axis, keepdims=keepdims))
    if is_of_vectors and ord in (1, np.inf):
        return (np.sum if ord == 1 else np.max)(np.abs(x), axis=axis, keepdims=keepdims)
    raise Untraceable("no error rule for this norm")


@_for(np.max, np.min, np.amax, np.amin)
def _extreme(like: Traced, function: Any, x: Traced, axis: Any = None, *, keepdims: bool = False, **more: Any) -> Any:
    extreme = np.max if function in (np.max, np.amax) else np.min
    return x.moved(partial(extreme, axis=axis, keepdims=keepdims, **more), rules.SELECT)


@_for(np.sort)
def _sort(like: Traced, function: Any, x: Traced, axis: int = -1, kind: Any = None, **options: Any) -> Any:
    return x.moved(partial(np.sort, axis=axis), rules.SELECT)


@_for(np.argsort)
def _argsort(like: Traced, function: Any, x: Traced, axis: int = -1, kind: Any = None, *, stable: Any = None) -> Any:
    is_stable = bool(stable) or kind in ("stable", "mergesort")
    rule = rules.Order(axis, has_free_ties=x.is_float and not is_stable)
    return x.moved(partial(np.argsort, axis=axis, kind=kind, stable=stable), rule)


@_for(np.argmax, np.argmin)
def _argmax(like: Traced, function: Any, x: Traced, axis: Any = None, *, keepdims: bool = False) -> Any:
    if axis is None:
        return function(x.reshape(-1), 0).reshape((1,) * x.ndim * keepdims)
    found = x.moved(partial(function, axis=axis, keepdims=True), rules.Order(axis))
    return found if keepdims else np.squeeze(found, axis)


@_for(np.any, np.all)
def _any(like: Traced, function: Any, x: Traced, *args: Any, **options: Any) -> Any:
    return x.moved(lambda array: np.asarray(function(array, *args, **options)), rules.UNKNOWN)


@_for(np.where)
def _where(like: Traced, function: Any, condition: Any, *branches: Any) -> Any:
    if not branches:
        return np.where(_traced(like, condition).value)
    chooser = next((each for each in branches if isinstance(each, Traced)), Traced(like.lift(branches[0]), like.tape))
    return like.record(rules.WHERE, np.where, condition, *_lifted(chooser, branches))


@_for(np.clip)
def _clip(like: Traced, function: Any, x: Any, a_min: Any = None, a_max: Any = None, **named: Any) -> Any:
    low, high, out = named.pop("min", a_min), named.pop("max", a_max), named.pop("out", None)
    x = x if low is None else np.maximum(x, low)
    return np.positive(x, out=out, **named) if high is None else np.minimum(x, high, out=out, **named)


@_for(np.round, np.around)
def _round(like: Traced, function: Any, x: Traced, decimals: int = 0) -> Any:
    return x.moved(partial(np.round, decimals=decimals), rules.Jump(rounds=bool(decimals)))


@_for(np.concatenate, np.stack, np.hstack, np.vstack)
def _join(like: Traced, function: Any, arrays: Any, *args: Any, **options: Any) -> Any:
    return like.record(rules.MOVE, lambda *parts: function(parts, *args, **options), *arrays)


@_for(np.split, np.array_split, np.unstack)
def _split(like: Traced, function: Any, x: Traced, *args: Any, **options: Any) -> Any:
    count = len(function(x.value, *args, **options))
    return [x.moved(lambda array, i=i: function(array, *args, **options)[i]) for i in range(count)]  # type: ignore[misc]


@_for(np.pad)
def _pad(like: Traced, function: Any, x: Traced, pad_width: Any, mode: str = "constant", **options: Any) -> Any:
    if mode not in ("constant", "edge", "reflect", "symmetric", "wrap"):
        raise Untraceable(f"no error rule for padding by {mode}")
    return x.moved(partial(np.pad, pad_width=pad_width, mode=mode, **options), rules.Move(fills=bool(options)))


@_for(np.take, np.take_along_axis)
def _take(like: Traced, function: Any, x: Any, indices: Any, *args: Any, **options: Any) -> Any:
    return _traced(like, x).indexed(lambda index, array: function(array, index, *args, **options), indices)


@_for(np.put_along_axis)
def _put_along_axis(like: Traced, function: Any, x: Any, indices: Any, values: Any, axis: int) -> None:
    if not isinstance(x, Traced):
        raise Untraceable("np.put_along_axis needs a target made from a traced array, as np.zeros_like(x) is")
    grid = list(np.indices(np.shape(indices), sparse=True))
    grid[axis] = indices
    x[tuple(grid)] = values


@_for(np.copyto)
def _copyto(like: Traced, function: Any, target: Any, source: Any) -> None:
    target[...] = source


@_for(
    *(np.reshape, np.ravel, np.copy, np.transpose, np.swapaxes, np.moveaxis, np.matrix_transpose),
    *(np.expand_dims, np.squeeze, np.broadcast_to, np.repeat, np.tile, np.atleast_1d, np.atleast_2d),
    *(np.flip, np.roll, np.tril, np.triu, np.diag, np.diagonal, np.lib.stride_tricks.sliding_window_view),
)
def _rearrange(like: Traced, function: Any, x: Any, *args: Any, **options: Any) -> Any:
    args = plain(args)
    return _traced(like, x).moved(lambda array: function(array, *args, **options))


@_for(np.zeros_like, np.ones_like, np.full_like, np.empty_like)
def _constant(like: Traced, function: Any, x: Traced, *args: Any, **options: Any) -> Any:
    make = np.zeros_like if function is np.empty_like else function
    return _traced(like, make(x.value, *plain(args), **options))


@_for(np.shape, np.ndim, np.size, np.isneginf, np.isposinf)
def _inspect(like: Traced, function: Any, x: Traced, *args: Any, **options: Any) -> Any:
    return function(x._step.value if function in (np.shape, np.ndim, np.size) else x.value, *args, **options)
