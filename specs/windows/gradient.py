"""Closed-form gradients of convolution and pooling."""

import math
from typing import Any

import numpy as np

from optest import Array

from ..reductions.gradient import maximum
from .reference import columns, windows


def _folded(patches: Array, x: Array, size: Any, **geometry: Any) -> Array:
    """Add each tap back to the element that it came from. Label 0 takes the padding."""
    labels = windows(np.arange(1, x.size + 1).reshape(x.shape), size, **geometry)
    total = np.pad(np.zeros_like(x).ravel(), (1, 0))
    np.add.at(total, labels, patches)
    return total[1:].reshape(x.shape)


def convolve(dy: Array, x: Array, weight: Array, *, groups: int, **geometry: Any) -> tuple[Array, ...]:
    size, positions = weight.shape[2:], (len(dy), *dy.shape[2:])
    rows = dy.swapaxes(0, 1).reshape(groups, len(weight) // groups, math.prod(positions))
    dweight = rows @ columns(windows(x, size, **geometry), groups).mT
    dcolumns = weight.reshape(groups, len(weight) // groups, -1).mT @ rows
    dpatches = np.moveaxis(dcolumns.reshape(x.shape[1], math.prod(size), *positions), (0, 1), (1, -1))
    return _folded(dpatches, x, size, **geometry), dweight.reshape(weight.shape)


def avg_pool2d(dy: Array, x: Array, *, kernel_size: Any, **geometry: Any) -> Array:
    return _folded(dy[..., None] / np.prod(np.broadcast_to(kernel_size, 2)), x, kernel_size, **geometry)


def max_pool2d(dy: Array, x: Array, *, kernel_size: Any, **geometry: Any) -> Array:
    patches = windows(x, kernel_size, **geometry, fill=-np.inf)
    return _folded(maximum(dy, patches, axis=-1, keepdims=False), x, kernel_size, **geometry)
