"""References for convolution and pooling."""

import math
from typing import Any

import numpy as np

from optest import Array


def windows(x: Array, size: Any, stride: Any, padding: Any, dilation: Any = 1, fill: float = 0) -> Array:
    """[batch, channels, *positions, taps]."""
    rank = x.ndim - 2
    size, stride, padding, dilation = (
        np.broadcast_to(each, rank).tolist() for each in (size, stride, padding, dilation)
    )
    padded = np.pad(x, [(0, 0), (0, 0), *zip(padding, padding, strict=True)], constant_values=fill)
    spans = [(n - 1) * step + 1 for n, step in zip(size, dilation, strict=True)]
    view = np.lib.stride_tricks.sliding_window_view(padded, spans, tuple(range(2, x.ndim)))
    view = view[(..., *(slice(None, None, step) for step in stride + dilation))]
    return view.reshape(*view.shape[: x.ndim], math.prod(size))


def columns(patches: Array, groups: int) -> Array:
    """Windows as one matrix per group: [groups, its channels * taps, batch * positions]."""
    moved = np.moveaxis(patches, (1, -1), (0, 1))
    return moved.reshape(groups, len(moved) // groups * moved.shape[1], math.prod(moved.shape[2:]))


def convolve(x: Array, weight: Array, *, groups: int, **geometry: Any) -> Array:
    patches = windows(x, weight.shape[2:], **geometry)
    result = weight.reshape(groups, len(weight) // groups, -1) @ columns(patches, groups)
    return result.reshape(len(weight), len(x), *patches.shape[2:-1]).swapaxes(0, 1)


def avg_pool2d(x: Array, *, kernel_size: Any, **geometry: Any) -> Array:
    return np.mean(windows(x, kernel_size, **geometry), axis=-1)


def max_pool2d(x: Array, *, kernel_size: Any, **geometry: Any) -> Array:
    return np.max(windows(x, kernel_size, **geometry, fill=-np.inf), axis=-1)
