"""Softmax, normalisation and attention."""

from optest import Array

from .library import Library
from .table import grad, op


@op("softmax")
def softmax(xp: Library, x: Array, *, axis: int = -1) -> Array:
    terms = xp.exp(x - x.max(axis=axis, keepdims=True))
    return terms / terms.sum(axis=axis, keepdims=True)


def _through_softmax(dy: Array, y: Array, axis: int) -> Array:
    return y * (dy - (dy * y).sum(axis=axis, keepdims=True))


@grad("softmax")
def softmax_grad(xp: Library, dy: Array, x: Array, *, axis: int = -1) -> Array:
    return _through_softmax(dy, softmax(xp, x, axis=axis), axis)


@op("log_softmax")
def log_softmax(xp: Library, x: Array, *, axis: int = -1) -> Array:
    shifted = x - x.max(axis=axis, keepdims=True)
    return shifted - xp.log(xp.exp(shifted).sum(axis=axis, keepdims=True))


@grad("log_softmax")
def log_softmax_grad(xp: Library, dy: Array, x: Array, *, axis: int = -1) -> Array:
    return dy - softmax(xp, x, axis=axis) * dy.sum(axis=axis, keepdims=True)


def _row_mean(x: Array) -> Array:
    return x.sum(axis=-1, keepdims=True) / x.shape[-1]


def _inverse_rms(xp: Library, x: Array, eps: float) -> Array:
    return 1 / xp.sqrt(_row_mean(x * x) + eps)


@op("rms_norm")
def rms_norm(xp: Library, x: Array, weight: Array, *, eps: float = 1e-6) -> Array:
    return x * _inverse_rms(xp, x, eps) * weight


@grad("rms_norm")
def rms_norm_grad(xp: Library, dy: Array, x: Array, weight: Array, *, eps: float = 1e-6) -> tuple[Array, ...]:
    scale = _inverse_rms(xp, x, eps)
    h, dh = x * scale, dy * weight
    return scale * (dh - h * _row_mean(dh * h)), dy * h


@op("layer_norm")
def layer_norm(xp: Library, x: Array, weight: Array, bias: Array, *, eps: float = 1e-5) -> Array:
    return rms_norm(xp, x - _row_mean(x), weight, eps=eps) + bias


@grad("layer_norm")
def layer_norm_grad(
    xp: Library, dy: Array, x: Array, weight: Array, bias: Array, *, eps: float = 1e-5
) -> tuple[Array, ...]:
    dx, dweight = rms_norm_grad(xp, dy, x - _row_mean(x), weight, eps=eps)
    return dx - _row_mean(dx), dweight, dy


def _scale(q: Array, scale: float | None) -> float:
    return q.shape[-1] ** -0.5 if scale is None else scale


def _weights(xp: Library, q: Array, k: Array, causal: bool, scale: float | None) -> Array:
    scores = q @ k.swapaxes(-1, -2) * _scale(q, scale)
    return softmax(xp, xp.where(xp.tri(*scores.shape[-2:], dtype=bool), scores, -xp.inf) if causal else scores)


@op("attention")
def attention(xp: Library, q: Array, k: Array, v: Array, *, causal: bool = False, scale: float | None = None) -> Array:
    return _weights(xp, q, k, causal, scale) @ v


@grad("attention")
def attention_grad(
    xp: Library, dy: Array, q: Array, k: Array, v: Array, *, causal: bool = False, scale: float | None = None
) -> tuple[Array, ...]:
    weights = _weights(xp, q, k, causal, scale)
    scores = _through_softmax(dy @ v.swapaxes(-1, -2), weights, -1) * _scale(q, scale)
    return scores @ k, scores.swapaxes(-1, -2) @ q, weights.swapaxes(-1, -2) @ dy
