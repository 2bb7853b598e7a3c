"""Closed-form gradients of layers. optest sums a parameter's gradient over the batch."""

from typing import Any

import numpy as np

from optest import Array, either

from . import reference


def _through_softmax(dy: Array, y: Array, axis: int) -> Array:
    return y * (dy - np.sum(dy * y, axis=axis, keepdims=True))


def softmax(dy: Array, x: Array, *, axis: int) -> Array:
    return _through_softmax(dy, reference.softmax(x, axis=axis), axis)


def log_softmax(dy: Array, x: Array, *, axis: int) -> Array:
    return dy - np.exp(reference.log_softmax(x, axis=axis)) * np.sum(dy, axis=axis, keepdims=True)


def _row_mean(x: Array) -> Array:
    return np.mean(x, axis=-1, keepdims=True)


def layer_norm(dy: Array, x: Array, weight: Array, bias: Array, *, eps: float) -> tuple[Array, ...]:
    scale = 1 / np.sqrt(np.var(x, axis=-1, keepdims=True) + eps)
    h, dh = (x - _row_mean(x)) * scale, dy * weight
    return scale * (dh - _row_mean(dh) - h * _row_mean(dh * h)), dy * h, dy


def rms_norm(dy: Array, x: Array, weight: Array, *, eps: float) -> tuple[Array, ...]:
    scale = 1 / np.sqrt(_row_mean(x * x) + eps)
    h, dh = x * scale, dy * weight
    return scale * (dh - h * _row_mean(dh * h)), dy * h


def masked_attention(dy: Array, q: Array, k: Array, v: Array, mask: Array, *, scale: float | None) -> tuple[Array, ...]:
    weights = reference.attention_weights(q, k, mask, scale)
    dweights = dy @ v.mT
    # FlashAttention takes this sum from its stored output.
    shared = either(*(np.sum(each, axis=-1, keepdims=True) for each in (dweights * weights, dy * (weights @ v))))
    scores = weights * (dweights - shared) * reference.attention_scale(q, scale)
    return scores @ k, scores.mT @ q, weights.mT @ dy


def attention(dy: Array, q: Array, k: Array, v: Array, *, causal: bool, scale: float | None) -> tuple[Array, ...]:
    return masked_attention(dy, q, k, v, reference.visible_keys(q, k, causal), scale=scale)


def grouped_attention(dy: Array, q: Array, k: Array, v: Array, **attributes: Any) -> tuple[Array, ...]:
    dq, *shared = attention(dy, q, reference.per_query_head(q, k), reference.per_query_head(q, v), **attributes)
    split = (*k.shape[:-2], q.shape[-3] // k.shape[-3], *k.shape[-2:])
    return dq, *(np.sum(each.reshape(split), axis=-3) for each in shared)


def group_norm(dy: Array, x: Array, weight: Array, bias: Array, *, groups: int, eps: float) -> tuple[Array, ...]:
    weights = np.broadcast_to(reference.per_channel(weight, x), x.shape)
    dx, dweight, _ = layer_norm(*(reference.in_groups(each, groups) for each in (dy, x, weights, x)), eps=eps)
    # optest sums these over the leading axes.
    return dx.reshape(x.shape), np.moveaxis(dweight.reshape(x.shape), 1, -1), np.moveaxis(dy, 1, -1)


def batch_norm(dy: Array, x: Array, weight: Array, bias: Array, *, eps: float) -> tuple[Array, ...]:
    dx, *others = group_norm(dy.swapaxes(0, 1)[None], x.swapaxes(0, 1)[None], weight, bias, groups=len(weight), eps=eps)
    return dx[0].swapaxes(0, 1), *others


def rotary_embedding(dy: Array, x: Array, cos: Array, sin: Array, *, interleaved: bool) -> Array:
    return reference.rotary_embedding(dy, cos, -sin, interleaved=interleaved)
