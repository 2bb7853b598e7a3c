"""References, written quickly and with no thought of optest."""

import numpy as np
from scipy import special
from scipy.special import softmax


def mlp(x, w_gate, w_up, w_down):
    gate = x @ w_gate
    return (gate / (1 + np.exp(-gate)) * (x @ w_up)) @ w_down


def standardised(h):
    return (h - h.mean(-1, keepdims=True)) / np.sqrt(h.var(-1, keepdims=True) + 1e-5)


def block(x, w, skip):
    return standardised(x @ w + skip)


def hidden_block(x, w, skip):
    """Tracing cannot follow it."""
    return standardised(np.frombuffer((x @ w + skip).tobytes()).reshape(skip.shape))


def network(x, *weights):
    for w in weights:
        x = np.maximum(standardised(x @ w), 0)
    return x


def geglu(a, b):
    return special.ndtr(a) * a * b


def inverse_rms(h):
    return (np.mean(np.square(h), axis=-1, keepdims=True) + 1e-6) ** -0.5


def norm(x, weight):
    return x * inverse_rms(x) * weight


def norm_and_statistic(x, weight):
    return norm(x, weight), inverse_rms(x)


def add_norm(x, skip, weight):
    return norm(x + skip, weight), x + skip


def add_norm_in_place(x, skip, weight):
    skip += x
    return norm(skip, weight)


def store(cache, rows, new):
    cache[rows.max()] = new[0]


def row_scale(x, top):
    return np.clip(np.max(np.abs(x), axis=-1, keepdims=True), 1e-3, None) / top


def to_fp8(x):
    return np.clip(x / row_scale(x, 448), -448, 448), row_scale(x, 448)


def to_int8(x):
    return np.round(x / row_scale(x, 127)).astype(np.int8), row_scale(x, 127)


def fake_int8(x):
    return np.round(x / row_scale(x, 127)) * row_scale(x, 127)


def to_int4(x):
    codes = (np.clip(np.rint(x / row_scale(x, 7)), -8, 7) + 8).astype(np.uint8)
    return codes[:, ::2] + 16 * codes[:, 1::2], row_scale(x, 7)


def top_two(logits):
    chances = softmax(logits, axis=-1)
    chosen = np.argsort(-chances, axis=-1)[..., :2]
    return np.take_along_axis(chances, chosen, -1), chosen


def int4_matmul(x, packed):
    weights = np.stack([packed & 15, packed >> 4], axis=1).reshape(-1, packed.shape[1]) - 8.0
    return x @ weights


def rope(x, positions):
    half = x.shape[-1] // 2
    angles = positions[:, None] * 10000.0 ** (-np.arange(half) / half)
    a, b = x[:, :half], x[:, half:]
    return np.concatenate([a * np.cos(angles) - b * np.sin(angles), a * np.sin(angles) + b * np.cos(angles)], -1)


def attention(q, k, v):
    return softmax(q @ k.T / np.sqrt(q.shape[-1]), axis=-1) @ v


def scan(a, b):
    h, out = np.zeros(len(a)), np.empty(a.shape)
    for t in range(a.shape[1]):
        h = a[:, t] * h + b[:, t]
        out[:, t] = h
    return out


def clip_rows(x):
    return x / np.maximum(np.linalg.norm(x, axis=-1, keepdims=True) / 25, 1)


def adamw(p, g, m, v):
    m[...] = 0.9 * m + 0.1 * g
    v[...] = 0.99 * v + 0.01 * g**2
    p -= 0.01 * (m / (np.sqrt(v) + 1e-8) + 0.1 * p)


def linear_loss(x, w, target):
    logits = x @ w
    return np.mean(special.logsumexp(logits, axis=-1) - logits[np.arange(len(x)), target])


def row_max(x):
    return x.max(axis=-1)


def larger(a, b):
    return np.maximum(a, b)
