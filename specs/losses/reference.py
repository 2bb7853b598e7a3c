"""References for losses."""

from typing import Any

import numpy as np

from optest import Array, either

from ..reductions.reference import logsumexp


def _reduced(losses: Array, reduction: str) -> Array:
    return losses if reduction == "none" else np.sum(losses) if reduction == "sum" else np.mean(losses)


def classes_or_ignored(x: Array, target: Array, *, ignore_index: int, **others: Any) -> tuple[Array, ...]:
    """Valid targets, and no special values among the logits but -inf for masked classes."""
    classes = np.where((target % 7 == 5) | (target == ignore_index), ignore_index, target % x.shape[1])
    if x.shape[1] > 256:
        classes[-1:] = x.shape[1] - 1  # which no narrow integer holds
    classes[:1][classes[:1] == ignore_index] = 0  # libraries differ on the mean of nothing
    if len(classes) != len(x):  # an invalid call, on purpose
        return x, classes
    # Forms that are equal on numbers differ on an ignored row of infinities, or on smoothing over one.
    may_be_masked = (np.arange(x.shape[1]) != classes[:, None]) & (classes != ignore_index)[:, None]
    is_kept = np.isfinite(x) | (may_be_masked & (x == -np.inf) & (not others.get("label_smoothing")))
    return np.where(is_kept, x, 0.5), classes


def _over_targets(losses: Array, counts: Array, reduction: str) -> Array:
    return np.where(counts, losses, 0.0) if reduction == "none" else _reduced(losses[counts], reduction)


def _picked(x: Array, target: Array) -> Array:
    return x[np.arange(len(x)), np.clip(target, 0, x.shape[1] - 1)]


def nll_loss(x: Array, target: Array, *, reduction: str, ignore_index: int) -> Array:
    return _over_targets(-_picked(x, target), target != ignore_index, reduction)


def cross_entropy(x: Array, target: Array, *, reduction: str, label_smoothing: float, ignore_index: int) -> Array:
    # As logsumexp less a logit, which is how fused kernels have it and has the larger bound.
    total, picked = logsumexp(x, axis=-1, keepdims=False), _picked(x, target)
    if label_smoothing:
        picked = (1 - label_smoothing) * picked + label_smoothing * np.mean(x, axis=-1)
    return _over_targets(total - picked, target != ignore_index, reduction)


def mse_loss(x: Array, target: Array, *, reduction: str) -> Array:
    return _reduced((x - target) ** 2, reduction)


def l1_loss(x: Array, target: Array, *, reduction: str) -> Array:
    return _reduced(np.abs(x - target), reduction)


def huber_loss(x: Array, target: Array, *, reduction: str, delta: float) -> Array:
    gap = np.abs(x - target)
    return _reduced(np.where(gap < delta, 0.5 * gap * gap, delta * (gap - 0.5 * delta)), reduction)


def binary_cross_entropy_with_logits(x: Array, target: Array, *, reduction: str) -> Array:
    tail = np.log1p(np.exp(-np.abs(x)))
    from_above, from_below = tail + np.maximum(x, 0) - x * target, (1 - target) * x + (tail - np.minimum(x, 0))
    return _reduced(either(from_above, from_below), reduction)


def kl_div(x: Array, target: Array, *, reduction: str) -> Array:
    return _reduced(target * np.log(np.where(target > 0, target, 1.0)) - target * x, reduction)
