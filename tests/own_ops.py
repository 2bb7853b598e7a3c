"""Ops as users write them: a reference, a kernel arranged another way, and a hand-written backward."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special
from scipy.special import expit

C, A = 0.7978845608028654, 0.044715


def total(x):
    return np.sum(x, axis=-1, keepdims=True)


def mean(x):
    return np.mean(x, axis=-1, keepdims=True)


def columns(x):
    return x.reshape(-1, x.shape[-1]).sum(0) if x.size else np.zeros(x.shape[-1], x.dtype)


def softmax(x):
    e = np.exp(x - np.max(x, axis=-1, keepdims=True, initial=-np.inf))
    return e * (1 / total(e))


def mish(x):
    return x * np.tanh(np.log1p(np.exp(x)))


def mish_grad(dy, y, x):
    t = np.tanh(np.logaddexp(x, 0))
    return dy * (t + x * expit(x) * (1 - t * t))


def gelu_tanh(x):
    return 0.5 * x * (1 + np.tanh(C * (x + A * x**3)))


def gelu_tanh_grad(dy, y, x):
    t = np.tanh(C * (x + A * x**3))
    return dy * (0.5 * (1 + t) + 0.5 * x * (1 - t * t) * C * (1 + 3 * A * x * x))


def silu(x):
    x = np.asarray(x, dtype=np.float64)
    return x / (1 + np.exp(-x))


def silu_grad(dy, y, x):
    return dy * (y + expit(x) * (1 - y))


def swiglu(a, b):
    return a * expit(a) * b


def swiglu_grad(dy, y, a, b):
    s = expit(a)
    return dy * b * (s * (1 + a * (1 - s))), dy * (a * s)


def softsign(x):
    return x / (1 + np.abs(x))


def hardswish(x):
    return x * np.clip(x + 3, 0, 6) / 6


def logit(x):
    return np.log(x / (1 - x))


def versine(x):
    return 1 - np.cos(x)


def fma(a, b, c):
    return a * b + c


def squared_relu(x):
    return np.maximum(x.astype(np.float64), 0) ** 2


def softcap(x):
    return 30 * np.tanh(np.require(x) / 30)  # which tracing cannot follow


def l2_normalise(x):
    return x / np.maximum(np.linalg.norm(x, axis=-1, keepdims=True), 1e-12)


def l2_normalise_grad(dy, y, x):
    norm = np.sqrt(total(x * x))
    return np.where(norm > 1e-12, (dy - y * total(dy * y)) / norm, dy * 1e12)


def add_rms_norm(x, residual, weight):
    h = x + residual
    return h / np.sqrt(np.mean(h**2, axis=-1, keepdims=True) + 1e-6) * weight


def add_rms_norm_kernel(x, residual, weight):
    h = x + residual
    return h * weight * (mean(h * h) + 1e-6) ** -0.5


def add_rms_norm_grad(dy, y, x, residual, weight):
    r = (mean((x + residual) ** 2) + 1e-6) ** -0.5
    h, g = (x + residual) * r, dy * weight
    dx = r * (g - h * mean(g * h))
    return dx, dx.copy(), columns(dy * h)


def cool_softmax(x):
    return special.softmax(x / 0.7, axis=-1)


def naive_softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def cosine(a, b):
    return (a * b).sum(-1) / (np.sqrt((a * a).sum(-1) * (b * b).sum(-1)) + 1e-8)


def row_variance(x):
    return np.var(np.asarray(x), axis=-1)


def standardise(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


def standardise_grad(dy, y, x):
    return (dy - mean(dy) - y * mean(dy * y)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


def running_mean(x):
    return np.cumsum(x, axis=-1) / np.arange(1, x.shape[-1] + 1)


def counts(x):
    return np.arange(1, x.shape[-1] + 1).astype(x.dtype)


def cross_entropy(logits, target):
    return -np.sum(target * (logits - special.logsumexp(logits, axis=-1, keepdims=True)), axis=-1)


def log_softmax(x):
    d = x - np.max(x, axis=-1, keepdims=True, initial=-np.inf)
    return d - np.log(total(np.exp(d)))


def cross_entropy_grad(dy, y, logits, target):
    return dy[..., None] * (softmax(logits) * total(target) - target), -dy[..., None] * log_softmax(logits)


def mse(prediction, target):
    return np.mean((prediction - target) ** 2)


def linear_relu(x, w, b):
    return np.maximum(x @ w + b, 0)


def linear_relu_grad(dy, y, x, w, b):
    g = dy * (x @ w + b > 0)
    return g @ w.T, x.T @ g, g.sum(0)


def linear(x, w):
    return np.asarray(x) @ np.asarray(w).T


def split_k(a, b):
    half = len(b) // 2
    return a[:, :half] @ b[:half] + a[:, half:] @ b[half:]


def gated_mlp(x, w1, w2):
    gate = x @ w1
    return gate * expit(gate) * (x @ w2)


def gated_mlp_grad(dy, y, x, w1, w2):
    gate, up = swiglu_grad(dy, y, x @ w1, x @ w2)
    return gate @ w1.T + up @ w2.T, x.T @ gate, x.T @ up


def attend(q, k, v):
    return special.softmax(q @ k.T / np.sqrt(q.shape[-1]), axis=-1) @ v


def attend_kernel(q, k, v):
    return softmax((q * max(q.shape[-1], 1) ** -0.5) @ k.T) @ v


def attend_grad(dy, y, q, k, v):
    scale = max(q.shape[-1], 1) ** -0.5
    p = softmax(q @ k.T * scale)
    ds = p * (dy @ v.T - total(dy * y)) * scale
    return ds @ k, ds.T @ q, p.T @ dy


def softmax_budget(p, r, x):
    shifted = x / 0.7 - np.max(x / 0.7, axis=-1, keepdims=True, initial=-np.inf)
    each = p.u * (16 + 4 * np.abs(shifted) + 4 * np.abs(x / 0.7))
    e = np.exp(shifted)
    return r * (each + total(r * each) + p.sum_error(e, -1, keepdims=True) / total(e)) + p.tiny


@dataclass(frozen=True)
class Op:
    """`backward(dy, y, *inputs)` gets the forward's output `y` as the dtype stored it."""

    reference: Callable
    inputs: str
    kernel: Callable
    backward: Callable | None = None


OPS = {
    op.reference.__name__: op
    for op in [
        Op(mish, "[x]", lambda x: x * np.tanh(np.logaddexp(x, 0)), mish_grad),
        Op(gelu_tanh, "[x]", lambda x: x * expit(2 * C * x * (1 + A * x * x)), gelu_tanh_grad),
        Op(silu, "[x]", lambda x: x * (0.5 + 0.5 * np.tanh(x / 2)), silu_grad),
        Op(swiglu, "[a, b]", lambda a, b: a / (1 + np.exp(-a)) * b, swiglu_grad),
        Op(softsign, "[x]", lambda x: x * (1 / (1 + abs(x))), lambda dy, y, x: dy * (1 - abs(y)) ** 2),
        Op(
            hardswish,
            "[x]",
            lambda x: x * np.clip(x / 6 + 0.5, 0, 1),
            lambda dy, y, x: dy * np.where(x < -3, 0, np.where(x > 3, 1, x / 3 + 0.5)),
        ),
        Op(logit, "{x: {range: [0, 1]}}", lambda x: np.log(x) - np.log1p(-x), lambda dy, y, x: dy / (x * (1 - x))),
        Op(versine, "[x]", lambda x: 2 * np.sin(x / 2) ** 2, lambda dy, y, x: dy * np.sin(x)),
        Op(fma, "[a, b, c]", lambda a, b, c: c + b * a, lambda dy, y, a, b, c: (dy * b, dy * a, dy.copy())),
        Op(squared_relu, "[x]", lambda x: np.where(x < 0, 0, x * x), lambda dy, y, x: 2 * dy * np.maximum(x, 0)),
        Op(softcap, "[x]", lambda x: np.tanh(x * (1 / 30)) * 30, lambda dy, y, x: dy * (1 - (y / 30) ** 2)),
        Op(l2_normalise, "[x]", lambda x: x * (1 / np.maximum(np.sqrt(total(x * x)), 1e-12)), l2_normalise_grad),
        Op(add_rms_norm, "[x, residual, weight]", add_rms_norm_kernel, add_rms_norm_grad),
        Op(cool_softmax, "[x]", lambda x: softmax(x * (1 / 0.7)), lambda dy, y, x: y * (dy - total(dy * y)) / 0.7),
        Op(naive_softmax, "[x]", softmax, lambda dy, y, x: y * (dy - total(dy * y))),
        Op(
            cosine,
            "[a, b]",
            lambda a, b: (total(a * b) / (np.sqrt(total(a * a)) * np.sqrt(total(b * b)) + 1e-8))[..., 0],
        ),
        Op(
            row_variance,
            "[x]",
            lambda x: mean((x - mean(x)) ** 2)[..., 0],
            lambda dy, y, x: dy[..., None] * 2 * (x - mean(x)) / x.shape[-1],
        ),
        Op(standardise, "[x]", lambda x: (x - mean(x)) * (mean((x - mean(x)) ** 2) + 1e-5) ** -0.5, standardise_grad),
        Op(
            running_mean,
            "[x]",
            lambda x: np.cumsum(x, -1) * (1 / counts(x)),
            lambda dy, y, x: np.cumsum((dy / counts(x))[..., ::-1], -1)[..., ::-1],
        ),
        Op(
            cross_entropy,
            "{logits: {}, target: {range: [0, 1]}}",
            lambda logits, target: -total(target * log_softmax(logits))[..., 0],
            cross_entropy_grad,
        ),
        Op(
            mse,
            "[prediction, target]",
            lambda a, b: np.sum((a - b) ** 2) / a.dtype.type(a.size),
            lambda dy, y, a, b: (2 * dy * (a - b) / a.size, 2 * dy * (b - a) / a.size),
        ),
        Op(linear_relu, "[x, w, b]", lambda x, w, b: np.maximum(split_k(x, w) + b, 0), linear_relu_grad),
        Op(linear, "[x, w]", lambda x, w: split_k(x, w.T), lambda dy, y, x, w: (dy @ w, dy.T @ x)),
        Op(gated_mlp, "[x, w1, w2]", lambda x, w1, w2: swiglu(split_k(x, w1), split_k(x, w2)), gated_mlp_grad),
        Op(attend, "[q, k, v]", attend_kernel, attend_grad),
    ]
}


def widened(inputs, wide=None):
    return [np.asarray(x).astype(wide or (np.float64 if x.dtype == np.float64 else np.float32)) for x in inputs]


def as_kernel(formula, wide=None):
    """Computes in float32, or in `wide`, and rounds once."""

    def kernel(*inputs):
        with np.errstate(all="ignore"):
            return np.asarray(formula(*widened(inputs, wide))).astype(inputs[0].dtype)

    return kernel


def unbroadcast(gradient, shape):
    gradient = np.sum(gradient, tuple(range(np.ndim(gradient) - len(shape))))
    return np.sum(gradient, tuple(i for i, n in enumerate(shape) if n == 1), keepdims=True)


def as_backward(op, scale=1.0, backward=None):
    def kernel(dy, *inputs):
        with np.errstate(all="ignore"):
            y = as_kernel(op.reference, np.float64)(*inputs)
            gradients = (backward or op.backward)(*widened([dy, y, *inputs]))
            pairs = zip(gradients if isinstance(gradients, tuple) else [gradients], inputs, strict=True)
            return tuple(np.asarray(unbroadcast(g * scale, x.shape)).astype(x.dtype) for g, x in pairs)

    return kernel


def write_spec(folder, name, more=""):
    path = folder / f"{name}.yaml"
    path.write_text(f"op: {name}\nreference: own_ops.{name}\ninputs: {OPS[name].inputs}\n{more}")
    return path
