"""Attention and rotary embedding."""

from typing import Any

from optest import Array

from .layers import softmax, through_softmax
from .library import Library
from .table import grad, op


def _scale(q: Array, scale: float | None) -> float:
    return q.shape[-1] ** -0.5 if scale is None else scale


def _weights(xp: Library, q: Array, k: Array, mask: Array, scale: float | None) -> Array:
    return softmax(xp, xp.where(mask, q @ k.swapaxes(-1, -2) * _scale(q, scale), -xp.inf))


def _visible(xp: Library, q: Array, k: Array, causal: bool) -> Array:
    return xp.tri(q.shape[-2], k.shape[-2], 0 if causal else k.shape[-2], dtype=bool)


@op("masked_attention", indices=(3,))
def masked_attention(xp: Library, q: Array, k: Array, v: Array, mask: Array, *, scale: float | None = None) -> Array:
    return _weights(xp, q, k, mask, scale) @ v


@grad("masked_attention")
def masked_attention_grad(
    xp: Library, dy: Array, q: Array, k: Array, v: Array, mask: Array, *, scale: float | None = None
) -> tuple[Array, ...]:
    weights = _weights(xp, q, k, mask, scale)
    scores = through_softmax(dy @ v.swapaxes(-1, -2), weights, -1) * _scale(q, scale)
    return scores @ k, scores.swapaxes(-1, -2) @ q, weights.swapaxes(-1, -2) @ dy, None


@op("attention")
def attention(xp: Library, q: Array, k: Array, v: Array, *, causal: bool = False, scale: float | None = None) -> Array:
    return masked_attention(xp, q, k, v, _visible(xp, q, k, causal), scale=scale)


@grad("attention")
def attention_grad(
    xp: Library, dy: Array, q: Array, k: Array, v: Array, *, causal: bool = False, scale: float | None = None
) -> tuple[Array, ...]:
    return masked_attention_grad(xp, dy, q, k, v, _visible(xp, q, k, causal), scale=scale)[:3]


def _by_key_head(k: Array, *arrays: Array) -> list[Array]:
    """The head axis split in two, so that a key head broadcasts over its query heads."""
    return [x.reshape(*k.shape[:-2], x.shape[-3] // k.shape[-3], *x.shape[-2:]) for x in arrays]


@op("grouped_attention")
def grouped_attention(xp: Library, q: Array, k: Array, v: Array, **attributes: Any) -> Array:
    return attention(xp, *_by_key_head(k, q, k, v), **attributes).reshape(q.shape)


@grad("grouped_attention")
def grouped_attention_grad(
    xp: Library, dy: Array, q: Array, k: Array, v: Array, **attributes: Any
) -> tuple[Array, ...]:
    dq, dk, dv = attention_grad(xp, *_by_key_head(k, dy, q, k, v), **attributes)
    return dq.reshape(q.shape), dk.sum(axis=-3), dv.sum(axis=-3)


@op("rotary_embedding")
def rotary_embedding(xp: Library, x: Array, cos: Array, sin: Array, *, interleaved: bool = False) -> Array:
    half, y = cos.shape[-1], xp.empty_like(x)
    a, b = (slice(0, None, 2), slice(1, None, 2)) if interleaved else (slice(half), slice(half, None))
    y[..., a], y[..., b] = x[..., a] * cos - x[..., b] * sin, x[..., b] * cos + x[..., a] * sin
    return y


@grad("rotary_embedding")
def rotary_embedding_grad(xp: Library, dy: Array, x: Array, cos: Array, sin: Array, **layout: Any) -> tuple[Array, ...]:
    return rotary_embedding(xp, dy, cos, -sin, **layout), None, None
