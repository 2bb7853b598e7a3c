"""Reductions and scans."""

from typing import Any

from optest import Array

from .library import Library
from .table import EVERYTHING, FLOATS, NUMBERS, OPS, SIGNED, Op, grad, native, op


def spread(xp: Library, dy: Array, x: Array, *, axis: Any = None, keepdims: bool = False) -> Array:
    """The gradient of a sum."""
    return xp.broadcast_to(dy if keepdims or axis is None else xp.expand_dims(dy, axis), x.shape)


def _count(x: Array, result: Array) -> float:
    return x.size / max(result.size, 1)


def _position(extreme: str) -> Op:
    def forward(xp: Library, x: Array, **reduced: Any) -> Array:
        position = getattr(xp, extreme)(x, **reduced)
        if x.dtype.kind != "f":
            return position
        # Of several NaNs the first must win, and CuPy picks any.
        is_nan = xp.isnan(x)
        return xp.where(xp.any(is_nan, **reduced), xp.argmax(is_nan, **reduced), position)

    return Op(forward, None, NUMBERS)


OPS |= {
    "sum": Op(native("sum"), spread, NUMBERS),
    "max": Op(native("max"), None, NUMBERS),
    "argmax": _position("argmax"),
}


@op("mean")
def mean(xp: Library, x: Array, **reduced: Any) -> Array:
    total = xp.sum(x, **reduced)
    return total / _count(x, total)


@grad("mean")
def mean_grad(xp: Library, dy: Array, x: Array, **reduced: Any) -> Array:
    return spread(xp, dy, x, **reduced) / _count(x, dy)


@op("var")
def var(xp: Library, x: Array, *, axis: Any = None, correction: float = 0, keepdims: bool = False) -> Array:
    squares = xp.sum((x - mean(xp, x, axis=axis, keepdims=True)) ** 2, axis=axis, keepdims=keepdims)
    divisor = _count(x, squares) - correction
    return squares / (divisor if divisor > 0 else xp.nan)


@grad("var")
def var_grad(xp: Library, dy: Array, x: Array, *, correction: float = 0, **reduced: Any) -> Array:
    centred = x - mean(xp, x, axis=reduced.get("axis"), keepdims=True)
    return 2 * spread(xp, dy, x, **reduced) * centred / (_count(x, dy) - correction)


@grad("max")
def max_grad(xp: Library, dy: Array, x: Array, **reduced: Any) -> Array:
    wins = (x == xp.max(x, axis=reduced.get("axis"), keepdims=True)).astype(x.dtype)
    return spread(xp, dy, x, **reduced) * wins / xp.sum(wins, axis=reduced.get("axis"), keepdims=True)


def _with_initial(xp: Library, scan: Array, axis: int | None, is_included: bool, initial: int) -> Array:
    shape = [1 if i == (axis or 0) % scan.ndim else length for i, length in enumerate(scan.shape)]
    return xp.concatenate([xp.full(shape, initial, scan.dtype), scan], axis or 0) if is_included else scan


@op("cumulative_sum", NUMBERS)
def cumulative_sum(xp: Library, x: Array, *, axis: int | None = None, include_initial: bool = False) -> Array:
    return _with_initial(xp, xp.cumsum(x, axis), axis, include_initial, 0)


@grad("cumulative_sum")
def cumulative_sum_grad(
    xp: Library, dy: Array, x: Array, *, axis: int | None = None, include_initial: bool = False
) -> Array:
    sums = xp.flip(xp.cumsum(xp.flip(dy, axis), axis), axis)
    return sums[(slice(None),) * ((axis or 0) % x.ndim) + (slice(int(include_initial), None),)]


@op("logsumexp")
def logsumexp(xp: Library, x: Array, *, axis: Any = None, keepdims: bool = False) -> Array:
    shift = xp.max(x, axis=axis, keepdims=True)
    shift = xp.where(xp.isfinite(shift), shift, 0)
    result = xp.log(xp.sum(xp.exp(x - shift), axis=axis, keepdims=True)) + shift
    return result if keepdims else xp.squeeze(result, axis)


@grad("logsumexp")
def logsumexp_grad(xp: Library, dy: Array, x: Array, **reduced: Any) -> Array:
    return spread(xp, dy, x, **reduced) * xp.exp(x - logsumexp(xp, x, axis=reduced.get("axis"), keepdims=True))


OPS |= {
    "min": Op(native("min"), lambda xp, dy, x, **reduced: max_grad(xp, dy, -x, **reduced), NUMBERS),
    "argmin": _position("argmin"),
    "prod": Op(native("prod"), None, NUMBERS),
    "all": Op(native("all"), None, EVERYTHING),
    "any": Op(native("any"), None, EVERYTHING),
    "count_nonzero": Op(lambda xp, x, **reduced: xp.sum(x != 0, dtype=xp.int64, **reduced), None, EVERYTHING),
    "std": Op(
        lambda xp, x, **named: xp.sqrt(var(xp, x, **named)),
        lambda xp, dy, x, **named: var_grad(xp, dy / (2 * xp.sqrt(var(xp, x, **named))), x, **named),
    ),
    "diff": Op(lambda xp, x, axis=-1, n=1: xp.diff(x, n, axis), None, FLOATS + SIGNED),
}


@grad("prod")
def prod_grad(xp: Library, dy: Array, x: Array, **reduced: Any) -> Array:
    kept, factors = {"axis": reduced.get("axis"), "keepdims": True}, xp.where(x == 0, 1, x)
    return spread(xp, dy, x, **reduced) * (xp.prod(factors, **kept) / factors) * (xp.sum(x == 0, **kept) == (x == 0))


@op("cumulative_prod", NUMBERS)
def cumulative_prod(xp: Library, x: Array, *, axis: int | None = None, include_initial: bool = False) -> Array:
    return _with_initial(xp, xp.cumprod(x, axis), axis, include_initial, 1)


@grad("cumulative_prod")
def cumulative_prod_grad(xp: Library, dy: Array, x: Array, **named: Any) -> Array:
    is_first_zero = (x == 0) & (xp.cumsum(x == 0, named.get("axis")) == 1)
    plain, without_it = (
        cumulative_sum_grad(xp, dy * cumulative_prod(xp, factors, **named), x, **named)
        for factors in (x, xp.where(is_first_zero, 1, x))
    )
    return xp.where(is_first_zero, without_it, plain / xp.where(x == 0, 1, x))


@grad("diff")
def diff_grad(xp: Library, dy: Array, x: Array, *, axis: int = -1, n: int = 1) -> Array:
    widths = [(n, n) if i == axis % x.ndim else (0, 0) for i in range(x.ndim)]
    return (-1) ** n * xp.diff(xp.pad(dy, widths), n, axis) if dy.size else xp.zeros_like(x)
