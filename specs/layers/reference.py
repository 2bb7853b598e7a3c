"""References for neural-network layers."""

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


def attention_weights(q: Array, k: Array, causal: bool, scale: float | None) -> Array:
    # Scaling q first rounds each of its elements, so this order has the larger bound.
    scores = (q * attention_scale(q, scale)) @ k.mT
    return softmax(np.where(np.tri(*scores.shape[-2:], dtype=bool), scores, -np.inf) if causal else scores)


def attention(q: Array, k: Array, v: Array, *, causal: bool, scale: float | None) -> Array:
    return attention_weights(q, k, causal, scale) @ v
