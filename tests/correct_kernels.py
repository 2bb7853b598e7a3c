"""Correct kernels that reach the same answer by different routes. None of them may ever fail."""

import math

import numpy as np
from scipy import special

KERNELS = []


def kernel(op, name, function, grad=None):
    """Register a float32 or float64 algorithm, with 16-bit input widened and the result rounded once."""

    def rounded(inner):
        def call(*arrays, **attributes):
            wide = [x.astype(np.float32) if x.itemsize == 2 else x for x in arrays]
            result = inner(*wide, **attributes)
            if isinstance(result, tuple):
                return tuple(np.asarray(each).astype(arrays[0].dtype) for each in result)
            return np.asarray(result).astype(arrays[0].dtype)

        return call

    KERNELS.append((op, name, rounded(function), grad and rounded(grad)))


def along_last(reduce):
    """Extend a reduction of the last axis to any axes."""

    def call(x, *, axis=None, keepdims=False, **more):
        axes = range(x.ndim) if axis is None else np.lib.array_utils.normalize_axis_tuple(axis, x.ndim)
        kept = [n for i, n in enumerate(x.shape) if i not in axes]
        moved = np.moveaxis(x, list(axes), range(x.ndim - len(axes), x.ndim))
        result = np.asarray(reduce(moved.reshape(*kept, math.prod(x.shape[i] for i in axes)), **more))
        return result.reshape([1 if i in axes else n for i, n in enumerate(x.shape)]) if keepdims else result

    return call


def blocks(x, size, fill=0):
    """The last axis as (blocks, size), padded."""
    count = max(1, -(-x.shape[-1] // size))
    padded = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, count * size - x.shape[-1])], constant_values=fill)
    return padded.reshape(*x.shape[:-1], count, size)


def sequential(x):
    return np.cumsum(x, axis=-1)[..., -1] if x.shape[-1] else x.sum(axis=-1)


def pairwise(x):
    while x.shape[-1] != 1:
        x = blocks(x, 2)
        x = x[..., 0] + x[..., 1]
    return x[..., 0]


def lanes(x):
    return pairwise(sequential(blocks(x, 32).swapaxes(-1, -2)))


SUMS = {"sequential": sequential, "reversed": lambda x: sequential(x[..., ::-1]), "pairwise": pairwise, "lanes": lanes}
for name, add in SUMS.items():
    kernel("sum", name, along_last(add))
kernel("mean", "sequential", along_last(lambda x: sequential(x) / x.dtype.type(x.shape[-1])))
kernel("mean", "by-reciprocal", along_last(lambda x: lanes(x) * (1 / x.dtype.type(x.shape[-1]))))


def scan_by_doubling(x, *, axis=None, include_initial=False):
    x, step = np.moveaxis(x, axis or 0, -1).copy(), 1
    while step < x.shape[-1]:
        x[..., step:] = x[..., step:] + x[..., :-step]
        step *= 2
    return np.moveaxis(np.pad(x, [(0, 0)] * (x.ndim - 1) + [(int(include_initial), 0)]), -1, axis or 0)


kernel("cumulative_sum", "doubling", scan_by_doubling)


def two_pass(x, add=sequential):
    mean = add(x) / x.dtype.type(x.shape[-1])
    return mean, add((x - mean[..., None]) ** 2)


def welford(x):
    """Welford's updates in each lane, then Chan's merge of the lanes."""
    width = 1 if x.shape[-1] < 200 else 32 if x.shape[-1] < 5000 else 512
    values, present = blocks(x, width), blocks(np.ones(x.shape[-1], bool), width)
    mean, squares, count = (np.zeros((*x.shape[:-1], width), x.dtype) for _ in range(3))
    for i in range(values.shape[-2]):
        count = count + present[i]
        delta = np.where(present[i], values[..., i, :] - mean, 0)
        mean = mean + delta / np.maximum(count, 1)
        squares = squares + delta * np.where(present[i], values[..., i, :] - mean, 0)
    while mean.shape[-1] > 1:
        (ma, mb), (sa, sb), (na, nb) = ((each[..., ::2], each[..., 1::2]) for each in (mean, squares, count))
        count, delta = na + nb, mb - ma
        mean, squares = ma + delta * (nb / count), sa + sb + delta * delta * (na * nb / count)
    return mean[..., 0], squares[..., 0]


def variance(moments):
    def reduce(x, correction=0):
        return moments(x)[1] / x.dtype.type(x.shape[-1] - correction if x.shape[-1] > correction else np.nan)

    return along_last(reduce)


def layer_norm(moments, folded):
    def call(x, weight, bias, *, eps=1e-5):
        mean, squares = (each[..., None] for each in moments(x))
        scale = 1 / np.sqrt(squares / x.shape[-1] + eps)
        return (x * scale - mean * scale if folded else (x - mean) * scale) * weight + bias

    return call


def layer_norm_grad(dy, x, weight, bias, *, eps=1e-5):
    n = x.shape[-1]
    mean, squares = (each[..., None] for each in welford(x))
    scale, dh = 1 / np.sqrt(squares / n + eps), dy * weight
    h = (x - mean) * scale
    dx = (dh - (h * lanes(dh * h)[..., None] + lanes(dh)[..., None]) / n) * scale
    return dx, *(sequential(each.reshape(-1, n).T) for each in (dy * h, dy))


kernel("var", "two-pass", variance(two_pass))
kernel("var", "welford", variance(welford))
kernel("layer_norm", "two-pass", layer_norm(two_pass, folded=False))
kernel("layer_norm", "welford-folded", layer_norm(welford, folded=True), layer_norm_grad)
kernel(
    "rms_norm", "weight-first", lambda x, w, *, eps=1e-6: x * w * (lanes(x * x)[..., None] / x.shape[-1] + eps) ** -0.5
)


def online(x, size=64):
    """The running maximum, and the sum of exponentials rescaled block by block."""
    top, total = np.full(x.shape[:-1], -np.inf, x.dtype), np.zeros(x.shape[:-1], x.dtype)
    for block in np.moveaxis(blocks(x, size if x.shape[-1] < 5000 else 1024, -np.inf), -2, 0):
        new = np.maximum(top, block.max(axis=-1))
        shift = np.where(np.isinf(new), 0, new)
        top, total = new, total * np.exp(top - shift) + sequential(np.exp(block - shift[..., None]))
    return top[..., None], total[..., None]


def on_axis(function):
    return lambda *arrays, axis=-1: np.moveaxis(function(*(np.moveaxis(x, axis, -1) for x in arrays)), -1, axis)


def online_softmax(x):
    top, total = online(x, 4 if x.shape[-1] < 100 else 64)
    return np.exp(x - top) * (1 / total)


def base_two_softmax(x):
    terms = np.exp2((x - x.max(axis=-1, keepdims=True)) * x.dtype.type(math.log2(math.e)))
    return terms / sequential(terms)[..., None]


def softmax_grad(dy, x):
    y = online_softmax(x)
    return y * dy - y * sequential(y * dy)[..., None]


kernel("softmax", "online", on_axis(online_softmax), on_axis(softmax_grad))
kernel("softmax", "base-two", on_axis(base_two_softmax))
kernel("log_softmax", "online", on_axis(lambda x: x - online(x)[0] - np.log(online(x)[1])))
kernel("logsumexp", "online", along_last(lambda x: (online(x)[0] + np.log(online(x)[1]))[..., 0]))


def split_k(a, b):
    k = a.shape[-1]
    np.matmul(a[..., :0, :] if a.ndim > 1 else a, b)
    parts = [a[..., s] @ (b[..., s, :] if b.ndim > 1 else b[s]) for s in np.array_split(np.arange(k), 7)]
    return pairwise(np.stack(parts, axis=-1))


def rank_one_updates(a, b):
    if min(a.ndim, b.ndim) < 2:
        return a @ b
    return sequential(a[..., :, None, :] * b.swapaxes(-1, -2)[..., None, :, :])


kernel("matmul", "split-k", split_k)
kernel("matmul", "sequential", rank_one_updates)


def flash_attention(q, k, v, *, causal=False, scale=None):
    """Blocks of keys with an online softmax, and the weights rounded to the input dtype as tensor cores need."""
    dtype, (q, k, v) = q.dtype, (x.astype(np.float32) if x.itemsize == 2 else x for x in (q, k, v))
    top = np.full((*q.shape[:-1], 1), -np.inf, q.dtype)
    total, out = np.zeros_like(top), np.zeros_like(q)
    for start in range(0, k.shape[-2], 64):
        scores = q @ k[..., start : start + 64, :].mT * (q.shape[-1] ** -0.5 if scale is None else scale)
        if causal:
            scores = np.where(np.tri(*scores.shape[-2:], -start, bool), scores, -np.inf)
        new = np.maximum(top, scores.max(axis=-1, keepdims=True))
        weights, decay = np.exp(scores - new), np.exp(top - new)
        top, total = new, total * decay + weights.sum(axis=-1, keepdims=True)
        out = out * decay + weights.astype(dtype).astype(q.dtype) @ v[..., start : start + 64, :]
    return (out / total).astype(dtype)


def flash_attention_grad(dy, q, k, v, *, causal=False, scale=None):
    """The sum over keys comes from the stored output, as in FlashAttention-2."""
    dtype, y = q.dtype, flash_attention(q, k, v, causal=causal, scale=scale)
    dy, y, q, k, v = (x.astype(np.float32) if x.itemsize == 2 else x for x in (dy, y, q, k, v))
    scale = q.shape[-1] ** -0.5 if scale is None else scale
    scores = np.where(np.tri(q.shape[-2], k.shape[-2], dtype=bool) | (not causal), q @ k.mT * scale, -np.inf)
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    dscores = weights * (dy @ v.mT - (dy * y).sum(axis=-1, keepdims=True)) * scale
    return tuple(each.astype(dtype) for each in (dscores @ k, dscores.mT @ q, weights.mT @ dy))


KERNELS.append(("attention", "flash", flash_attention, flash_attention_grad))


def from_rounded_output(op, forward, slope):
    """A backward that has only the forward's stored output, and rounds each of its own steps."""

    def call(x):
        return np.asarray(forward(x.astype(np.float32) if x.itemsize == 2 else x)).astype(x.dtype)

    KERNELS.append((op, "from-output", call, lambda dy, x: np.asarray(slope(dy, call(x))).astype(x.dtype)))


from_rounded_output("tanh", np.tanh, lambda dy, y: dy * (1 - y * y))
from_rounded_output("sigmoid", special.expit, lambda dy, y: dy * (1 - y) * y)
from_rounded_output("expm1", np.expm1, lambda dy, y: dy * (y + 1))
from_rounded_output("sqrt", np.sqrt, lambda dy, y: dy / (y + y))
from_rounded_output("softplus", lambda x: np.logaddexp(x, 0), lambda dy, y: -dy * np.expm1(-y))
from_rounded_output(
    "selu",
    lambda x: 1.0507009873554805 * np.where(x > 0, x, 1.6732632423543772 * np.expm1(x)),
    lambda dy, y: dy * np.where(y > 0, 1.0507009873554805, y.astype(float) + 1.7580993408473766),
)
kernel("gelu", "erf", lambda x: 0.5 * x * (1 + special.erf(x * math.sqrt(0.5))))
kernel("floor_divide", "of-quotient", lambda a, b: np.floor(a / b))
kernel("digamma", "scipy", special.psi)


def sampler(op, name, draw):
    kernel(op, name, lambda *parameters, seed: draw(np.random.default_rng(seed), *parameters))


def box_muller(rng, mean, std):
    radius, angle = np.sqrt(-2 * np.log1p(-rng.random(-(-mean.size // 2)))), 2 * np.pi * rng.random(-(-mean.size // 2))
    z = np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=-1).ravel()[: mean.size]
    return mean + std * z.reshape(mean.shape).astype(mean.dtype)


sampler("normal", "box-muller", box_muller)
sampler("gamma", "clamped", lambda rng, a: np.maximum(rng.standard_gamma(a, a.shape), np.finfo(a.dtype).tiny))
