"""Bugs in convolutions, indexing, losses, casts and discrete samplers, and at kinks."""

import ml_dtypes
import numpy as np

from .bug import BF16, F16, F32, Bug

AS_BITS = {"bfloat16": "uint16", "float8": "uint8"}


def first_channels_only(base, x, weight, **named):
    y = np.array(base(x, weight, **named))
    y[:, 64:] = 0
    return y


def rounds_without_nan_guard(base, x, *, dtype):
    if dtype != BF16:
        return base(x, dtype=dtype)
    bits = np.array(x, ndmin=1).view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16).reshape(x.shape)


def sums_in_bfloat16(base, dy, a, b):
    if b.ndim != 1 or dy.ndim != 2 or b.size != dy.shape[1]:
        return base(dy, a, b)
    return base(dy, a, b)[0], np.sum(dy.astype(ml_dtypes.bfloat16), axis=0).astype(dy.dtype)


def denominator_in_half(base, x, *, axis=-1):
    terms = np.exp(x - x.max(axis, keepdims=True))
    return terms / terms.sum(axis, keepdims=True).astype(np.float16)


def one_hot_product(base, x, target, **named):
    return base(np.where(np.isinf(x), np.nan, x) + (0 * x).sum(axis=1, keepdims=True), target, **named)


BUGS = [
    Bug("64-output-channels", "conv2d", F32, first_channels_only, "shapes"),
    Bug(
        "32-taps",
        "conv1d",
        F32,
        lambda base, x, w, **named: base(x, w * (np.arange(w.shape[2]) < 32), **named),
        "shapes",
    ),
    Bug("16-bit-index", "embedding", F32, lambda base, weight, i: base(weight, i & 0xFFFF), "shapes", raw=True),
    Bug(
        "ignores-negatives-only",
        "cross_entropy",
        F32,
        lambda base, x, t, ignore_index=0, **n: base(x, t, **n),
        raw=True,
    ),
    Bug("one-hot-product", "nll_loss", F32, one_hot_product, raw=True),
    Bug("nan-becomes-zero", "astype", F32, rounds_without_nan_guard, raw=True, options=AS_BITS),
    Bug("denominator-in-half", "softmax", F16, denominator_in_half),
    Bug("nan-at-the-kink", "relu", F32, lambda base, dy, x: dy * np.maximum(x, 0) / x, "gradient"),
    Bug("broadcast-sum-in-bfloat16", "add", BF16, sums_in_bfloat16, "gradient"),
    Bug(
        "capped-at-255",
        "poisson",
        F32,
        lambda base, rate, seed: np.minimum(base(rate, seed=seed), 255),
        "distribution",
        "distribution",
    ),
    Bug(
        "32-classes",
        "categorical",
        F32,
        lambda base, p, seed: base(p[..., :32], seed=seed),
        "distribution",
        "distribution",
    ),
    Bug(
        "12-bit-uniform",
        "bernoulli",
        F32,
        lambda base, p, seed: base(np.ceil(p * 4096) / 4096, seed=seed),
        "distribution",
        "distribution",
    ),
]
