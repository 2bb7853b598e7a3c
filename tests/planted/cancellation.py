"""Formulas that are right in exact arithmetic and lose their digits in floating point."""

import numpy as np
from scipy import special

from .bug import BF16, F16, F32, F64, Bug, finite, where


def between(low, high, formula):
    return where(lambda x: (low < abs(x)) & (abs(x) < high), formula)


def one_pass_variance(base, x, *, axis=None, correction=0, keepdims=False):
    count = x.size / np.sum(x, axis).size
    spread = np.mean(x * x, axis, keepdims=keepdims) - np.mean(x, axis, keepdims=keepdims) ** 2
    return np.maximum(spread, 0) * count / (count - correction)


def one_pass_layer_norm(base, x, weight, bias, *, eps=1e-5):
    mean = x.mean(-1, keepdims=True)
    variance = np.maximum((x * x).mean(-1, keepdims=True) - mean * mean, 0)
    return (x - mean) / np.sqrt(variance + eps) * weight + bias


def log_of_softmax(base, x, *, axis=-1):
    y = base(x, axis=axis)
    return np.where(y < -80, np.log(np.exp(y)), y)


def subtracts_logsumexp(base, x, *, axis=-1):
    y = base(x, axis=axis)
    return np.where(np.isfinite(y), x - special.logsumexp(x, axis, keepdims=True), y)


def reduced_in_float32(x):
    return np.sin(x - np.rint(x / np.float32(2 * np.pi)) * np.float32(2 * np.pi))


def reflected(x):
    return special.psi(1 - x.astype(F64)) - np.pi / np.tan(np.float32(np.pi) * x)


BUGS = [
    Bug("series-ends-early", "expm1", F32, between(1e-2, 0.1, lambda x: np.exp(x) - 1)),
    Bug("exp-minus-one", "expm1", BF16, finite(lambda x: np.exp(x) - 1)),
    Bug("log-of-sum", "log1p", F64, between(1e-4, 1e-2, lambda x: np.log(1 + x))),
    Bug("log-of-sum", "log1p", BF16, finite(lambda x: np.log(1 + x))),
    Bug("through-sigmoid", "tanh", F32, between(1e-3, 0.05, lambda x: 2 / (1 + np.exp(-2 * x)) - 1)),
    Bug("through-tanh", "sigmoid", F32, finite(lambda x: 0.5 + 0.5 * np.tanh(x / 2))),
    Bug("one-minus-mirror", "sigmoid", BF16, where(lambda x: x < 0, lambda x: 1 - special.expit(-x))),
    Bug("log-of-sum", "softplus", F32, where(lambda x: x < 0, lambda x: np.log(1 + np.exp(x)))),
    Bug("one-minus-erfc", "erf", F32, between(0, 0.5, lambda x: 1 - special.erfc(x))),
    Bug("splits-exponent", "log", F32, between(1, 1.01, lambda x: np.log(x / 2) + np.float32(np.log(2)))),
    Bug("short-pi", "sin", F32, between(100, 1e4, reduced_in_float32)),
    Bug("unreduced-reflection", "digamma", F32, where(lambda x: (x < -8) & (x % 1 > 0), reflected)),
    Bug(
        "from-quotient",
        "remainder",
        F32,
        where(lambda a, b: (abs(a / b) < 99) & (abs(b) < 99), lambda a, b: a - b * (a // b)),
    ),
    Bug("log-of-sum", "logaddexp", F64, where(lambda a, b: (a == 0) & (b < 0), lambda a, b: np.log(1 + np.exp(b)))),
    Bug("one-pass", "var", F32, one_pass_variance),
    Bug("one-pass", "var", F16, one_pass_variance),
    Bug("one-pass", "layer_norm", F32, one_pass_layer_norm),
    Bug("log-of-softmax", "log_softmax", F32, log_of_softmax),
    Bug("subtracts-logsumexp", "log_softmax", F32, subtracts_logsumexp),
]
