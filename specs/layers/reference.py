"""References for neural-network layers."""

import math
from typing import Any

import numpy as np

from optest import Array, Precision


def softmax(x: Array, *, axis: int = -1) -> Array:
    terms = np.exp(x - np.max(x, axis=axis, keepdims=True))
    return terms / np.sum(terms, axis=axis, keepdims=True)


def log_softmax(x: Array, *, axis: int = -1) -> Array:
    shifted = x - np.max(x, axis=axis, keepdims=True)
    return shifted - np.log(np.sum(np.exp(shifted), axis=axis, keepdims=True))


def _rows_of_infinities(result: Array, x: Array, axis: int, nothing: float) -> list[Array]:
    """A row whose maximum is infinite gives NaN, or else gives `nothing` to all but its +inf."""
    return [np.where(np.isinf(np.max(x, axis=axis, keepdims=True)) & (x != np.inf), nothing, result)]


def softmax_of_infinities(p: Precision, x: Array, *, axis: int) -> list[Array]:
    return _rows_of_infinities(softmax(x, axis=axis), x, axis, 0.0)


def log_softmax_of_infinities(p: Precision, x: Array, *, axis: int) -> list[Array]:
    return _rows_of_infinities(log_softmax(x, axis=axis), x, axis, -np.inf)


def layer_norm(x: Array, weight: Array, bias: Array, *, eps: float) -> Array:
    centred = x - np.mean(x, axis=-1, keepdims=True)
    return centred / np.sqrt(np.var(x, axis=-1, keepdims=True) + eps) * weight + bias


def rms_norm(x: Array, weight: Array, *, eps: float) -> Array:
    return x / np.sqrt(np.mean(x * x, axis=-1, keepdims=True) + eps) * weight


def attention_scale(q: Array, scale: float | None) -> float:
    return q.shape[-1] ** -0.5 if scale is None else scale


def visible_keys(q: Array, k: Array, causal: bool) -> Array:
    return np.tri(q.shape[-2], k.shape[-2], dtype=bool) if causal else None


def attention_weights(q: Array, k: Array, mask: Array, scale: float | None) -> Array:
    # Scaling q first rounds each of its elements, so this order has the larger bound.
    scores = (q * attention_scale(q, scale)) @ k.mT
    return softmax(scores if mask is None else np.where(mask, scores, -np.inf))


def masked_attention(q: Array, k: Array, v: Array, mask: Array, *, scale: float | None) -> Array:
    return attention_weights(q, k, mask, scale) @ v


def attention(q: Array, k: Array, v: Array, *, causal: bool, scale: float | None) -> Array:
    return masked_attention(q, k, v, visible_keys(q, k, causal), scale=scale)


def some_key_visible(q: Array, k: Array, v: Array, mask: Array, *, scale: float | None) -> tuple[Array, ...]:
    """Libraries differ on a query that sees nothing. Every third one sees nothing in its first blocks."""
    mask = mask.copy()
    mask[..., 1::3, : mask.shape[-1] * 4 // 5] = False
    mask[..., -1] |= ~mask.any(axis=-1)
    return q, k, v, mask


def per_query_head(q: Array, shared: Array) -> Array:
    return np.repeat(shared, q.shape[-3] // shared.shape[-3], axis=-3)


def grouped_attention(q: Array, k: Array, v: Array, **attributes: Any) -> Array:
    return attention(q, per_query_head(q, k), per_query_head(q, v), **attributes)


def per_channel(parameter: Array, x: Array) -> Array:
    return parameter.reshape(-1, *[1] * (x.ndim - 2))


def in_groups(x: Array, groups: int) -> Array:
    return x.reshape(len(x), groups, math.prod(x.shape[1:]) // groups)


def group_norm(x: Array, weight: Array, bias: Array, *, groups: int, eps: float) -> Array:
    return layer_norm(in_groups(x, groups), 1, 0, eps=eps).reshape(x.shape) * per_channel(weight, x) + per_channel(
        bias, x
    )


def batch_norm(x: Array, weight: Array, bias: Array, *, eps: float) -> Array:
    """A batch norm is a group norm of one sample, with the batch inside each channel."""
    return group_norm(x.swapaxes(0, 1)[None], weight, bias, groups=len(weight), eps=eps)[0].swapaxes(0, 1)


def rotary_embedding(x: Array, cos: Array, sin: Array, *, interleaved: bool) -> Array:
    a, b = (x[..., ::2], x[..., 1::2]) if interleaved else np.split(x, 2, axis=-1)
    return np.stack([a * cos - b * sin, a * sin + b * cos], axis=-1 if interleaved else -2).reshape(x.shape)
