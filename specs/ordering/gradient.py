"""Closed-form gradients of sorting. Among equal elements, the gradient is a matter of convention."""

import numpy as np

from optest import Array

from .reference import is_tied, order


def sort(dy: Array, x: Array, *, axis: int, descending: bool, stable: bool) -> Array:
    indices = order(x, axis, descending)
    routed = np.where(is_tied(np.take_along_axis(x, indices, axis), axis), np.nan, dy)
    return np.take_along_axis(routed, np.argsort(indices, axis), axis)


def topk(dy: Array, x: Array, *, k: int, axis: int, largest: bool) -> Array:
    widths = [(0, length - kept) for length, kept in zip(x.shape, dy.shape, strict=True)]
    return sort(np.pad(dy, widths), x, axis=axis, descending=largest, stable=True)
