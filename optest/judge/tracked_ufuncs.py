"""How errors pass through NumPy's and SciPy's ufuncs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..dtypes import Array
from .tracked import Tracked, Untraceable
from .tracked_functions import contraction, scatter_sum

# What good math libraries reach, in ULPs of the compute type. Any other function gets the last figure.
_ULPS = {"sqrt": 1, "square": 1, "reciprocal": 2, "tanh": 5, "expit": 6}
_ULPS |= dict.fromkeys(["exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sin", "cos"], 4)
_OTHER_ULPS = 16
_BUILT_ON_EXP = {"exp", "exp2", "expm1", "expit", "sinh", "cosh"}
_STEPWISE = {np.floor, np.ceil, np.trunc, np.rint, np.sign, np.floor_divide, np.remainder, np.fmod}
_PREDICATES = {
    *(np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal),
    *(np.isnan, np.isinf, np.isfinite, np.signbit),
}
_REDUCTIONS: dict[np.ufunc, Callable[..., Any]] = {np.add: np.sum, np.maximum: np.max, np.minimum: np.min}


def apply(like: Tracked, ufunc: np.ufunc, method: str, operands: tuple[Any, ...], options: dict[str, Any]) -> Any:
    if method == "at" and ufunc is np.add:
        return scatter_sum(*operands)
    if method == "reduce" and ufunc in _REDUCTIONS:
        return _REDUCTIONS[ufunc](*operands, **{"axis": 0, **options})
    (out,) = options.pop("out", None) or (None,)
    if ufunc is np.vecdot:
        return contraction(like, ufunc, *operands, **options)
    if method != "__call__" or options or ufunc.nout != 1:
        raise Untraceable(f"no error rule for this use of {ufunc.__name__}")
    if ufunc in _PREDICATES:
        return ufunc(*(each.value if isinstance(each, Tracked) else each for each in operands))
    lifted = [like.lift(each) for each in operands]
    result = _RULES.get(ufunc, _smooth)(like, ufunc, *lifted)
    if isinstance(out, Tracked):
        out.value, out.bound = result.value, result.bound
    return result


def _bound(x: Tracked) -> Array:
    return 0.0 if x.bound is None else x.bound


def _rounded(like: Tracked, value: Array, carried: Array, roundings: float) -> Tracked:
    p = like.trace.precision
    return like.computed(value, carried + roundings * p.u * np.abs(value) + p.tiny)


# Each step is allowed twice its own rounding, which covers formulas that reach the value another way.
def _add(like: Tracked, ufunc: np.ufunc, a: Tracked, b: Tracked) -> Tracked:
    return _rounded(like, ufunc(a.value, b.value), _bound(a) + _bound(b), 2)


def _multiply(like: Tracked, ufunc: np.ufunc, a: Tracked, b: Tracked) -> Tracked:
    carried = 0.0 if a.bound is None else a.bound * (np.abs(b.value) + _bound(b))
    if b.bound is not None:
        carried = carried + b.bound * np.abs(a.value)
    return _rounded(like, a.value * b.value, carried, 2)


def _divide(like: Tracked, ufunc: np.ufunc, a: Tracked, b: Tracked) -> Tracked:
    value, size = a.value / b.value, np.abs(b.value)
    carried = (_bound(a) + np.abs(value) * _bound(b)) / np.maximum(size - _bound(b), size / 4)
    return _rounded(like, value, carried, 8 if like.trace.precision.fast_math else 4)


def _signed(like: Tracked, ufunc: np.ufunc, a: Tracked, *others: Tracked) -> Tracked:
    return Tracked(ufunc(a.value, *(each.value for each in others)), a.bound, like.trace)


def _select(like: Tracked, ufunc: np.ufunc, a: Tracked, b: Tracked) -> Tracked:
    value = ufunc(a.value, b.value)
    if a.bound is None and b.bound is None:
        return Tracked(value, None, like.trace)
    # The loser's error counts only as far as it reaches past the winner.
    reach = [_bound(x) - np.abs(x.value - value) for x in (a, b)]
    return Tracked(value, np.fmax(np.fmax(*reach), 0.0), like.trace)


def _smooth(like: Tracked, ufunc: np.ufunc, *operands: Tracked) -> Tracked:
    p, values = like.trace.precision, [each.value for each in operands]
    value = ufunc(*values)
    error = _own_ulps(ufunc, values) * p.ulp(value) + p.tiny
    if p.fast_math:
        error = error + (p.fast_exp(values[0]) if ufunc.__name__ in _BUILT_ON_EXP else 4 * p.u) * np.abs(value)
    if ufunc in (np.logaddexp, np.logaddexp2):
        # The larger operand and a logarithm are added, and may cancel.
        logarithm = value - np.maximum(*values)
        error = error + np.where(logarithm > 0, 8 * p.u * logarithm * (1 + np.abs(values[0] - values[1])), 0.0)
    for i, x in enumerate(operands):
        if x.bound is not None:
            # The function's own error falls on the moved value too.
            error = error + _carried(ufunc, values, i, x.bound, value) * (1 + 2 * _OTHER_ULPS * p.u)
    return like.computed(value, error)


def _carried(ufunc: np.ufunc, values: list[Array], i: int, bound: Array, value: Array) -> Array:
    """How far `value` may move when operand `i` is off by `bound`."""

    def change(moved: Array) -> Array:
        return np.abs(ufunc(*values[:i], moved, *values[i + 1 :]) - value)

    x = values[i]
    # float64 cannot resolve a step of one of its own ULPs: take a longer one and scale back.
    step = bound if ufunc in _STEPWISE else np.fmax(bound, 2.0**-44 * np.abs(x))
    down = change(x - step)
    if (outside := np.isnan(down) & (x > 0) & (x < step)).any():  # roots and logarithms end at 0
        down = np.where(outside, change(np.zeros_like(x)), down)
    carried = np.fmax(change(x + step), down) * np.fmin(bound / step, 1.0)
    if ufunc is np.power and i == 1:  # a negative base has only whole powers, and those exponents are exact
        carried = np.where(values[0] < 0, 0.0, carried)
    if ufunc in (np.sin, np.cos):  # the ends of a long interval say nothing of the wave between them
        carried = np.where(step > 0.5, np.fmin(bound, 2.0), carried)
    return np.where(bound > 0, carried, 0.0)


def _own_ulps(ufunc: np.ufunc, values: list[Array]) -> float:
    if ufunc is np.power and values[1].ndim == 0 and values[1] in (0.5, 2, 3):
        return 2
    return 1 if ufunc in _STEPWISE else _ULPS.get(ufunc.__name__, _OTHER_ULPS)


_RULES: dict[np.ufunc, Any] = {
    np.add: _add,
    np.subtract: _add,
    np.multiply: _multiply,
    np.divide: _divide,
    np.matmul: contraction,
    **dict.fromkeys([np.negative, np.positive, np.absolute, np.fabs, np.copysign], _signed),
    **dict.fromkeys([np.maximum, np.minimum, np.fmax, np.fmin], _select),
}
