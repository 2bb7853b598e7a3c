"""Zeros, infinities, NaN, ties, poles and the ends of integer types."""

import numpy as np

from .bug import BF16, F16, F32, F64, Bug, position, where


def flush(x):
    return np.where(np.abs(x) < np.finfo(x.dtype).tiny, x * 0, x)


def last_tie_wins(base, x, *, axis=None, **named):
    return (x.size if axis is None else x.shape[axis]) - 1 - base(np.flip(x, axis), axis=axis, **named)


def tail_drops_nan(base, a, b):
    y = base(a, b)
    return np.where(position(y) >= y.size - y.size % 8, np.fmax(a, b), y)


def masked_first_block(base, x, *, axis=-1):
    """An online softmax rescales by exp(-inf - -inf) when its first block is all masked."""
    first = np.take(x, range(min(128, x.shape[axis])), axis)
    return np.where(np.isneginf(first).all(axis, keepdims=True) & (x.shape[axis] > 128), np.nan, base(x, axis=axis))


def max_from(start):
    return lambda base, x, **named: np.maximum(base(x, **named), x.dtype.type(start))


def nan_as(value):
    return lambda base, x, **named: base(np.where(np.isnan(x), x.dtype.type(value), x), **named)


def all_masked_is_nan(base, x, **named):
    y = base(x, **named)
    return np.where(np.isneginf(y), np.nan, y)


BUGS = [
    Bug("drops-nan", "relu", BF16, nan_as(0)),
    Bug("multiplies-by-mask", "relu", F32, lambda f, x: x * (x > 0)),
    Bug("zero-minus-x", "negative", F16, lambda f, x: 0 - x),
    Bug("loses-minus-zero", "sqrt", F32, lambda f, x: f(x + 0)),
    Bug("x-times-rsqrt", "sqrt", F16, where(np.isinf, lambda x: x / np.sqrt(x))),
    Bug("flushes-input", "log", F32, lambda f, x: f(flush(x))),
    Bug("flushes-result", "exp", F32, lambda f, x: flush(f(x))),
    Bug("clamps-input", "exp", F32, lambda f, x: f(np.minimum(x, np.float32(88.72283)))),
    Bug("nan-at-minus-one", "log1p", F64, where(lambda x: x == -1, lambda x: np.nan)),
    Bug("clamp-drops-nan", "tanh", F32, nan_as(-10)),
    Bug("halves-away", "round", F16, where(lambda x: abs(x) % 1 == 0.5, lambda x: x + np.copysign(0.5, x))),
    Bug("adds-half", "round", F32, where(lambda x: (x > 0) & (x < 0.5), lambda x: np.floor(x + 0.5))),
    Bug("zero-to-zero", "pow", F32, where(lambda a, b: (a == 0) & (b == 0), lambda a, b: np.nan)),
    Bug("one-to-nan", "pow", F16, where(lambda a, b: np.isnan(b), lambda a, b: np.nan)),
    Bug(
        "parity-in-int32", "pow", F64, where(lambda a, b: (a < 0) & (b > 2**31) & (b % 2 == 1), lambda a, b: (-a) ** b)
    ),
    Bug("nan-beats-inf", "hypot", F32, where(lambda a, b: np.isnan(a) | np.isnan(b), lambda a, b: np.nan)),
    Bug("equal-infinities", "logaddexp", F32, where(lambda a, b: np.isinf(a) & (a == b), lambda a, b: a - b)),
    Bug("tail-drops-nan", "maximum", F32, tail_drops_nan),
    Bug("negated-swap", "subtract", F32, lambda f, a, b: -f(b, a)),
    Bug("guards-zero-divisor", "divide", BF16, lambda f, a, b: f(a, np.where(b == 0, np.float32(1e-30), b))),
    Bug("infinite-divisor", "remainder", F32, where(lambda a, b: np.isinf(b), lambda a, b: np.nan)),
    Bug("sign-of-dividend", "remainder", "int32", lambda f, a, b: np.fmod(a, b)),
    Bug("corrects-exact-quotient", "floor_divide", "int16", lambda f, a, b: f(a, b) - ((a % b == 0) & (a * b < 0))),
    Bug("signed-compare", "maximum", "uint32", lambda f, a, b: np.where(a.view("i4") > b.view("i4"), a, b)),
    Bug("finite-at-poles", "digamma", F16, where(lambda x: (x < 0) & (x % 1 == 0), lambda x: 1e4)),
    Bug("starts-at-lowest-finite", "max", F32, max_from(np.finfo(F32).min)),
    Bug("starts-at-minus-1e4", "max", F16, max_from(-1e4)),
    Bug("starts-at-minus-max", "max", "int8", max_from(-127)),
    Bug("skips-nan", "argmax", F32, nan_as(-np.inf)),
    Bug("last-tie-wins", "argmax", "int32", last_tie_wins),
    Bug("all-masked-row", "logsumexp", F32, all_masked_is_nan),
    Bug("masked-first-block", "softmax", F32, masked_first_block),
]
