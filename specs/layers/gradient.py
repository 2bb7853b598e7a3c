"""Closed-form gradients of layers. optest sums a parameter's gradient over the batch."""

import numpy as np

from optest import Array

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


def attention(dy: Array, q: Array, k: Array, v: Array, *, causal: bool, scale: float | None) -> tuple[Array, ...]:
    weights = reference.attention_weights(q, k, causal, scale)
    scores = _through_softmax(dy @ v.mT, weights, -1) * reference.attention_scale(q, scale)
    return scores @ k, scores.mT @ q, weights.mT @ dy
