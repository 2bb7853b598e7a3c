"""Closed-form gradients of losses, by the prediction."""

import numpy as np
from scipy import special

from optest import Array, either

from ..reductions.reference import logsumexp


def _spread(dy: Array, x: Array, reduction: str) -> Array:
    return dy / max(x.size, 1) if reduction == "mean" else dy


def _per_row(dy: Array, counts: Array, reduction: str) -> Array:
    return np.where(counts, _spread(dy, counts[counts], reduction), 0.0)[:, None]


def nll_loss(dy: Array, x: Array, target: Array, *, reduction: str, ignore_index: int) -> Array:
    return np.where(np.arange(x.shape[1]) == target[:, None], -_per_row(dy, target != ignore_index, reduction), 0.0)


def cross_entropy(
    dy: Array, x: Array, target: Array, *, reduction: str, label_smoothing: float, ignore_index: int
) -> Array:
    wanted = (1 - label_smoothing) * (np.arange(x.shape[1]) == target[:, None]) + label_smoothing / x.shape[1]
    weight = _per_row(dy, target != ignore_index, reduction)
    return weight * np.exp(x - logsumexp(x, axis=-1, keepdims=True)) - weight * wanted


def mse_loss(dy: Array, x: Array, target: Array, *, reduction: str) -> Array:
    return 2 * _spread(dy, x, reduction) * (x - target)


def l1_loss(dy: Array, x: Array, target: Array, *, reduction: str) -> Array:
    return _spread(dy, x, reduction) * np.where(x == target, np.nan, np.where(x > target, 1.0, -1.0))


def huber_loss(dy: Array, x: Array, target: Array, *, reduction: str, delta: float) -> Array:
    return _spread(dy, x, reduction) * np.clip(x - target, -delta, delta)


def binary_cross_entropy_with_logits(dy: Array, x: Array, target: Array, *, reduction: str) -> Array:
    return _spread(dy, x, reduction) * either(special.expit(x) - target, (1 - target) - special.expit(-x))


def kl_div(dy: Array, x: Array, target: Array, *, reduction: str) -> Array:
    return -_spread(dy, x, reduction) * target
