"""Backward kernels that are wrong in a tail, under broadcasting, for one attribute or for some cotangents."""

from functools import partial

import numpy as np
from scipy import special

from .bug import BF16, F16, F32, F64, Bug, through, where

Grad = partial(Bug, check="gradient")


def alters(which, wrong):
    """Gradient `which` becomes `wrong(right, dy, *inputs)`."""

    def change(base, dy, *inputs, **named):
        gradients = list(base(dy, *inputs, **named))
        gradients[which] = wrong(gradients[which], dy, *inputs)
        return tuple(gradients)

    return change


def cotangent(wrong):
    return lambda base, dy, *inputs, **named: base(np.asarray(wrong(dy), dy.dtype), *inputs, **named)


def ignores(attribute):
    return lambda base, *inputs, **named: base(*inputs, **{k: v for k, v in named.items() if k != attribute})


def first_rows_only(base, dy, x, *rest, **named):
    dx = base(dy, x, *rest, **named)[0]
    if x.ndim == 2:
        dy, x = dy[:256], x[:256]
    return dx, *base(dy, x, *rest, **named)[1:]


def accumulates(state, base, dy, *inputs, **named):
    """The weight's gradient is added to a buffer that is cleared only when the input changes."""
    dx, dweight = base(dy, *inputs, **named)
    key = dy.tobytes(), inputs[0].ctypes.data
    state.update(total=dweight + (state["total"] if state.get("key") == key else 0), key=key, held=inputs[0])
    return dx, state["total"]


def saved_by_address(state, base, dy, x):
    if state.get("key") != (x.shape, x.ctypes.data):
        state.update(key=(x.shape, x.ctypes.data), saved=x.copy(), held=x)
    return base(dy, state["saved"])


def one_buffer_per_shape(state, base, dy, x):
    [dx] = base(dy, x)
    buffer = state.setdefault(dx.shape, dx)
    buffer[...] = dx
    return buffer


def overwrites_cotangent(base, dy, x):
    gradients = base(dy, x)
    if dy.flags.c_contiguous:
        dy[...] = gradients[0]
    return gradients


def tanh_gelu(dy, x):
    t = np.tanh(0.7978845608 * (x + 0.044715 * x**3))
    return dy * (0.5 * (1 + t) + 0.5 * x * (1 - t * t) * 0.7978845608 * (1 + 0.134145 * x * x))


BUGS = [
    Grad("tanh-form", "gelu", F32, where(lambda dy, x: abs(x) < 9, tanh_gelu)),
    Grad("cuts-tail", "gelu", F16, where(lambda dy, x: x < -3.5, lambda dy, x: 0)),
    Grad("cuts-tail", "sigmoid", F32, where(lambda dy, x: x < -17, lambda dy, x: 0)),
    Grad("cuts-tail", "erf", F64, where(lambda dy, x: abs(x) > 4, lambda dy, x: 0)),
    Grad("backward-threshold-of-10", "softplus", F32, where(lambda dy, x: x > 10, lambda dy, x: dy)),
    Grad("overflows", "softplus", BF16, where(lambda dy, x: x > 20, lambda dy, x: dy * np.exp(x) / (1 + np.exp(x)))),
    Grad("eps-in-divisor", "log", F32, lambda f, dy, x: f(dy, x + np.float32(1e-8))),
    Grad("eps-in-divisor", "sqrt", F32, lambda f, dy, x: dy / (2 * np.sqrt(x) + 1e-6)),
    Grad("backward-clamps-input", "exp", F32, lambda f, dy, x: f(dy, np.minimum(x, 80))),
    Grad("cosine-loses-sign", "sin", F16, where(lambda dy, x: abs(x) > 100, lambda dy, x: dy * abs(np.cos(x)))),
    Grad("dead-zone", "relu", F32, where(lambda dy, x: x < 1e-5, lambda dy, x: 0)),
    Grad("no-reflection", "digamma", F32, where(lambda dy, x: x < -10, lambda dy, x: dy * special.zeta(2, 1 - x))),
    Grad("saves-output-in-half", "tanh", F32, lambda f, dy, x: dy * (1 - through(np.tanh(x), F16) ** 2)),
    Grad("clips-cotangent", "expm1", F32, cotangent(lambda dy: np.clip(dy, -100, 100))),
    Grad("skips-small-cotangent", "log1p", F32, cotangent(lambda dy: np.where(abs(dy) < 1e-4, 0, dy))),
    Grad("divides-by-cotangent", "cosh", F32, cotangent(lambda dy: np.where(dy == 0, np.nan, dy))),
    Grad("cotangent-in-half-range", "softmax", BF16, cotangent(lambda dy: through(dy, F16))),
    Grad("averages-broadcast", "add", F32, alters(1, lambda g, dy, a, b: g * b.size / max(dy.size, 1))),
    Grad("sign-for-scalar", "subtract", F16, alters(1, lambda g, dy, a, b: -g if b.ndim == 0 < a.ndim else g)),
    Grad("not-summed", "add", F16, alters(0, lambda g, dy, a, b: dy), finding="shape"),
    Grad("square-in-half", "divide", F16, alters(1, lambda g, dy, a, b: np.where(abs(b) > 256, 0, g))),
    Grad("nan-for-negative-base", "pow", F32, alters(0, lambda g, dy, a, b: g + 0 * np.log(np.where(a, a, 1)))),
    Grad(
        "eps-in-log",
        "pow",
        F32,
        alters(1, lambda g, dy, a, b: g + dy * a**b * np.log1p(1e-6 / a) if a.shape == b.shape else g),
    ),
    Grad(
        "truncated-quotient",
        "remainder",
        F32,
        alters(1, lambda g, dy, a, b: -dy * np.trunc(a / b) if a.shape == b.shape else g),
    ),
    Grad("unshifted", "logaddexp", F32, alters(0, lambda g, dy, a, b: np.where(a > 89, np.nan, g))),
    Grad("ignores-correction", "var", F32, ignores("correction")),
    Grad("ignores-eps", "layer_norm", F32, ignores("eps")),
    Grad("ignores-scale", "attention", F32, ignores("scale")),
    Grad("count-off-by-one", "mean", F32, alters(0, lambda g, dy, x: g * x.size / (x.size + (x.size > 1024)))),
    Grad("prunes-small", "logsumexp", F32, alters(0, lambda g, dy, x: np.where(abs(g) < 1e-6, 0, g))),
    Grad("first-rows-only", "layer_norm", F16, first_rows_only),
    Grad("square-not-transposed", "matmul", F32, lambda f, dy, a, b: f(dy, a, b.mT if b.shape[-2:] == (64, 64) else b)),
    Grad("overwrites-cotangent", "negative", F32, overwrites_cotangent, finding="input changed", raw=True),
    Grad("accumulates", "rms_norm", F32, accumulates, raw=True, stateful=True),
    Grad("saved-by-address", "sin", F32, saved_by_address, raw=True, stateful=True),
    Grad("one-buffer-per-shape", "tanh", F32, one_buffer_per_shape, finding="output reused", raw=True, stateful=True),
]
