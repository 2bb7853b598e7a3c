"""Softmax and normalisation."""

import math

from optest import Array

from .library import Library
from .table import grad, op


@op("softmax")
def softmax(xp: Library, x: Array, *, axis: int = -1) -> Array:
    terms = xp.exp(x - x.max(axis=axis, keepdims=True))
    return terms / terms.sum(axis=axis, keepdims=True)


def through_softmax(dy: Array, y: Array, axis: int) -> Array:
    return y * (dy - (dy * y).sum(axis=axis, keepdims=True))


@grad("softmax")
def softmax_grad(xp: Library, dy: Array, x: Array, *, axis: int = -1) -> Array:
    return through_softmax(dy, softmax(xp, x, axis=axis), axis)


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


def _in_groups(x: Array, groups: int) -> Array:
    if x.shape[1] % groups:
        raise ValueError(f"{x.shape[1]} channels do not split into {groups} groups")
    return x.reshape(len(x), groups, math.prod(x.shape[1:]) // groups)


def _per_channel(parameter: Array, x: Array) -> Array:
    return parameter.reshape(-1, *[1] * (x.ndim - 2))


@op("group_norm")
def group_norm(xp: Library, x: Array, weight: Array, bias: Array, *, groups: int, eps: float = 1e-5) -> Array:
    normalised = layer_norm(xp, _in_groups(x, groups), 1, 0, eps=eps).reshape(x.shape)
    return normalised * _per_channel(weight, x) + _per_channel(bias, x)


@grad("group_norm")
def group_norm_grad(
    xp: Library, dy: Array, x: Array, weight: Array, bias: Array, *, groups: int, eps: float = 1e-5
) -> tuple[Array, ...]:
    weights, others = xp.broadcast_to(_per_channel(weight, x), x.shape), (0, *range(2, x.ndim))
    grouped_dy, grouped_x, weights = (_in_groups(each, groups) for each in (dy, x, weights))
    dx, dweight, _ = layer_norm_grad(xp, grouped_dy, grouped_x, weights, None, eps=eps)
    return dx.reshape(x.shape), dweight.reshape(x.shape).sum(axis=others), dy.sum(axis=others)


@op("batch_norm")
def batch_norm(xp: Library, x: Array, weight: Array, bias: Array, *, eps: float = 1e-5) -> Array:
    return group_norm(xp, x.swapaxes(0, 1)[None], weight, bias, groups=len(weight), eps=eps)[0].swapaxes(0, 1)


@grad("batch_norm")
def batch_norm_grad(
    xp: Library, dy: Array, x: Array, weight: Array, bias: Array, *, eps: float = 1e-5
) -> tuple[Array, ...]:
    dy, x = dy.swapaxes(0, 1)[None], x.swapaxes(0, 1)[None]
    dx, dweight, dbias = group_norm_grad(xp, dy, x, weight, bias, groups=len(weight), eps=eps)
    return dx[0].swapaxes(0, 1), dweight, dbias
