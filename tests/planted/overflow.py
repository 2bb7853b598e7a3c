"""An intermediate leaves its type's range though the result does not."""

import numpy as np

from .bug import BF16, F16, F32, F64, Bug, finite, through, where


def overflowing(x, dtype):
    """`x` with the range of a narrower type, but its own precision."""
    narrow = through(x, dtype)
    return np.where(np.isinf(narrow), narrow, x)


def squares_in_half(base, x, weight, *, eps=1e-6):
    return np.where(np.isinf(overflowing(x * x, F16)).any(-1, keepdims=True), 0 * x, base(x, weight, eps=eps))


def sum_in_half(base, x, **named):
    total = np.asarray(np.sum(x, **named))
    return np.where(np.isinf(overflowing(total, F16)), total * np.inf, base(x, **named))


def shifted_by(shift):
    def softmax(base, x, *, axis=-1):
        terms = np.exp(x - shift(x, axis))
        total = terms.sum(axis, keepdims=True)
        return np.where((total == 0) | np.isinf(total), terms / total, base(x, axis=axis))

    return softmax


def unshifted(base, x, **named):
    plain = np.log(np.exp(x).sum(**named))
    return np.where(np.isinf(plain), plain, base(x, **named))


def finite_mask(base, q, k, v, *, causal=False, scale=None):
    scores = q @ k.mT * (scale or q.shape[-1] ** -0.5)
    scores -= np.float32(1e4) * (causal & ~np.tri(*scores.shape[-2:], dtype=bool))
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True) @ v


def scores_in_half(base, q, k, v, **named):
    overflows = np.isinf(overflowing(q @ k.mT, F16)).any(-1, keepdims=True)
    return np.where(overflows, np.nan, base(q, k, v, **named))


BUGS = [
    Bug(
        "squares", "hypot", F32, where(lambda a, b: np.isfinite(a) & (abs(a) > 1), lambda a, b: np.sqrt(a * a + b * b))
    ),
    Bug("squares-underflow", "hypot", F64, where(lambda a, b: a * a + b * b == 0, lambda a, b: 0)),
    Bug("halves-after-exp", "cosh", F32, where(lambda x: abs(x) > 20, lambda x: np.exp(abs(x)) / 2)),
    Bug("halves-after-exp", "cosh", F64, where(lambda x: abs(x) > 40, lambda x: np.exp(abs(x)) / 2)),
    Bug("ratio-of-exps", "tanh", BF16, where(lambda x: x > 1, lambda x: (np.exp(2 * x) - 1) / (np.exp(2 * x) + 1))),
    Bug("exp-over-one-plus", "sigmoid", F32, finite(lambda x: np.exp(x) / (1 + np.exp(x)))),
    Bug("no-threshold", "softplus", F16, finite(lambda x: np.log1p(np.exp(x)))),
    Bug("halves-last", "gelu", F32, lambda f, x: f(x) * 2 / 2),
    Bug("unshifted", "logaddexp", BF16, where(lambda a, b: a > 10, lambda a, b: np.log(np.exp(a) + np.exp(b)))),
    Bug("scale-overflows", "exp", F32, where(lambda x: np.rint(x * 1.442695) == 128, lambda x: np.inf)),
    Bug("reciprocal-overflows", "divide", BF16, where(lambda a, b: np.isinf(1 / b), lambda a, b: a * (1 / b))),
    Bug("through-int32", "round", F32, lambda f, x: np.where(np.isfinite(x), np.clip(f(x), -(2**31), 2**31), x)),
    Bug("saturates", "add", "int8", lambda f, a, b: np.clip(a.astype("i2") + b, -128, 127).astype("i1")),
    Bug("compares-by-difference", "maximum", "int32", lambda f, a, b: np.where(a - b > 0, a, b)),
    Bug("int32-accumulator", "sum", "int32", lambda f, x, **named: f(x, **named).astype("i4").astype("i8")),
    Bug("int16-accumulator", "cumulative_sum", "int8", lambda f, x, **named: f(x, **named).astype("i2").astype("i8")),
    Bug("squares-in-half", "rms_norm", F16, squares_in_half),
    Bug("sum-in-half", "mean", F16, sum_in_half),
    Bug("max-starts-at-zero", "softmax", F32, shifted_by(lambda x, axis: x.max(axis, keepdims=True, initial=0))),
    Bug("shifts-by-global-max", "softmax", BF16, shifted_by(lambda x, axis: np.max(x, where=x < np.inf, initial=-9))),
    Bug("unshifted", "logsumexp", F64, unshifted),
    Bug("mask-of-minus-1e4", "attention", F32, finite_mask),
    Bug("scores-in-half", "attention", F16, scores_in_half),
]
