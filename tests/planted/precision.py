"""Narrow accumulators and intermediates, short constants and cheap approximations."""

import numpy as np
from scipy import special

from .bug import BF16, F16, F32, F64, Bug, cut, position, through, where


def inputs_through(dtype):
    """Only where the narrower type has the range, so that precision alone is lost."""

    def narrow(x):
        return np.where((abs(x) > 1e-4) & (abs(x) < 6e4), through(x, dtype), x)

    return lambda base, *inputs, **named: base(*map(narrow, inputs), **named)


def off_by(share, low, high):
    """One piece of a piecewise approximation has a mistyped coefficient."""
    return lambda base, x: np.where((low < x) & (x < high), base(x) * (1 + share), base(x))


def blocks_in(dtype, block):
    def total(base, x, *, axis=None, keepdims=False):
        if axis not in (-1, x.ndim - 1) or x.shape[-1] <= block:
            return base(x, axis=axis, keepdims=keepdims)
        partial = np.add.reduceat(x, np.arange(0, x.shape[-1], block), -1)
        return base(through(partial, dtype), axis=axis, keepdims=keepdims)

    return total


def split_k(base, a, b):
    if b.ndim < 2 or a.shape[-1] < 1024:
        return base(a, b)
    half = a.shape[-1] // 2
    return through(base(a[..., :half], b[..., :half, :]), F16) + base(a[..., half:], b[..., half:, :])


def one_lane_is_approximate(base, x):
    y = base(x)
    return np.where((position(y) % 32 == 31) & np.isfinite(y), cut(y, 3), y)


def when_all_lanes(lanes, condition, formula):
    """A fast path that a vector takes only if every one of its lanes may."""

    def change(base, *inputs):
        y = base(*inputs)
        if y.ndim == 1 and all(x.shape == y.shape for x in inputs):
            whole = y.size - y.size % lanes
            taken = np.repeat(condition(*inputs)[:whole].reshape(-1, lanes).all(1), lanes)
            y[:whole] = np.where(taken, formula(*inputs)[:whole], y[:whole])
        return y

    return change


def tanh_gelu(x):
    return 0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x**3)))


def eps_outside_root(base, x, weight, *, eps=1e-6):
    return x / (np.sqrt((x * x).mean(-1, keepdims=True)) + eps) * weight


def in_float64(function):
    return lambda base, *inputs, **named: function(*(x.astype(F64) for x in inputs), **named).astype(inputs[0].dtype)


BUGS = [
    Bug("uniform-fast-path", "sin", F32, when_all_lanes(64, lambda x: abs(x) < 0.2, lambda x: x - x**3 / 6)),
    Bug("uniform-saturation", "tanh", F64, when_all_lanes(128, lambda x: x > 15, np.sign)),
    Bug("uniform-fast-path", "logaddexp", F32, when_all_lanes(32, lambda a, b: a - b > 8, lambda a, b: a)),
    Bug("truncates", "add", BF16, lambda f, a, b: cut(f(a, b), 16)),
    Bug(
        "times-reciprocal",
        "divide",
        F32,
        where(lambda a, b: (abs(b) > 1e-9) & (abs(b) < 1e9), lambda a, b: a * (1 / b)),
    ),
    Bug("through-exp2", "exp", F32, where(lambda x: abs(x) < 80, lambda x: np.exp2(x * np.float32(1.442695041)))),
    Bug("float-constant", "log", F64, lambda f, x: np.log2(x) * float(np.float32(np.log(2)))),
    Bug(
        "exp-of-log",
        "pow",
        F32,
        where(lambda a, b: (a > 0.1) & (a < 99) & (abs(b) < 16), lambda a, b: np.exp(b * np.log(a))),
    ),
    Bug("one-lane", "sqrt", F32, one_lane_is_approximate),
    Bug("tanh-form", "gelu", F16, where(lambda x: abs(x) < 9, tanh_gelu)),
    Bug("saturates-early", "tanh", F32, where(lambda x: abs(x) > 7, np.sign)),
    Bug("saturates-early", "erf", F64, where(lambda x: abs(x) > 5, np.sign)),
    Bug("threshold-of-10", "softplus", F32, where(lambda x: x > 10, lambda x: x)),
    Bug("float32-threshold", "softplus", F64, where(lambda x: x > 20, lambda x: x)),
    Bug("bad-piece", "erf", F32, off_by(5e-6, 0.921, 0.927)),
    Bug("bad-table-entry", "log", F32, off_by(2e-6, 181.0, 182.0)),
    Bug("bad-piece", "sin", F64, off_by(1e-14, 0.785, 0.7862)),
    Bug("bad-piece", "exp", F32, off_by(2e-6, -41.3, -41.2)),
    Bug("short-series", "digamma", F32, where(lambda x: x > 6, lambda x: np.log(x) - 0.5 / x - 1 / (12 * x * x))),
    Bug("float-inside", "sigmoid", F64, where(lambda x: abs(x) < 1, lambda x: special.expit(x.astype(F32)))),
    Bug("through-double", "floor_divide", "int64", in_float64(np.floor_divide)),
    Bug("through-double", "max", "int64", in_float64(np.max)),
    Bug(
        "through-double",
        "pow",
        "int64",
        where(lambda a, b: abs(a * 1.0) ** b < 9e18, lambda a, b: ((a * 1.0) ** b).astype("i8")),
    ),
    Bug("compares-in-float32", "argmax", F64, inputs_through(F32)),
    Bug("compares-in-float32", "argmax", "int32", lambda f, x, **named: np.argmax(x.astype(F32), **named)),
    Bug("partials-in-half", "sum", F16, blocks_in(F16, 1024)),
    Bug("partials-in-bfloat16", "sum", BF16, blocks_in(BF16, 256)),
    Bug("partials-in-float32", "sum", F64, blocks_in(F32, 4096)),
    Bug("tf32", "matmul", F32, lambda f, a, b: f(cut(a, 13), cut(b, 13))),
    Bug("split-k-in-half", "matmul", F16, split_k),
    Bug("loads-as-float32", "cumulative_sum", F64, inputs_through(F32)),
    Bug("weight-in-bfloat16", "layer_norm", F16, lambda f, x, w, b, **named: f(x, through(w, BF16), b, **named)),
    Bug("default-eps", "layer_norm", BF16, lambda f, x, w, b, eps=1e-5: f(x, w, b, eps=1e-6 if eps == 1e-5 else eps)),
    Bug("eps-outside-root", "rms_norm", F32, eps_outside_root),
    Bug("eps-in-denominator", "softmax", F32, lambda f, x, **named: f(x, **named) / (1 + 1e-5)),
    Bug(
        "values-in-half",
        "attention",
        F32,
        lambda f, q, k, v, **named: inputs_through(F16)(lambda v: f(q, k, v, **named), v),
    ),
]
