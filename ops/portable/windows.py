"""Convolution and pooling."""

import itertools
import math
from typing import Any

from optest import Array

from .library import Library
from .reductions import max_grad, mean, mean_grad
from .table import OPS, Op, native


class _Taps:
    """The padded input, and for each offset in the window the slice of it that the outputs read."""

    def __init__(
        self, xp: Library, x: Array, size: Any, stride: Any = 1, padding: Any = 0, dilation: Any = 1, fill: float = 0
    ) -> None:
        size, stride, padding, dilation = (
            each if isinstance(each, tuple) else (each,) * (x.ndim - 2) for each in (size, stride, padding, dilation)
        )
        self.inside = (..., *(slice(p, p + n) for p, n in zip(padding, x.shape[2:], strict=True)))
        lengths = [n + 2 * p for p, n in zip(padding, x.shape[2:], strict=True)]
        self.padded = xp.full((*x.shape[:2], *lengths), fill, x.dtype)
        self.padded[self.inside] = x
        per_axis = [
            [slice(i * d, n - (k - 1 - i) * d, s) for i in range(k)]
            for n, k, s, d in zip(lengths, size, stride, dilation, strict=True)
        ]
        self.slices = [(..., *each) for each in itertools.product(*per_axis)]
        self.xp, self.stacked = xp, xp.stack([self.padded[each] for each in self.slices], axis=2)

    def fold(self, gradient: Array) -> Array:
        """A gradient of `stacked`, added back to the input."""
        total = self.xp.zeros_like(self.padded)
        for tap, where in enumerate(self.slices):
            total[where] += gradient[:, :, tap]
        return total[self.inside]


def _matrices(taps: _Taps, weight: Array, groups: int) -> tuple[Array, ...]:
    batch, channels, count, *positions = taps.stacked.shape
    columns = taps.stacked.reshape(batch, groups, channels // groups * count, math.prod(positions))
    return weight.reshape(groups, len(weight) // groups, -1), columns


def _convolve(xp: Library, x: Array, weight: Array, *, groups: int = 1, **geometry: Any) -> Array:
    taps = _Taps(xp, x, weight.shape[2:], **geometry)
    filters, columns = _matrices(taps, weight, groups)
    return (filters @ columns).reshape(len(x), len(weight), *taps.stacked.shape[3:])


def _convolve_grad(
    xp: Library, dy: Array, x: Array, weight: Array, *, groups: int = 1, **geometry: Any
) -> tuple[Array, ...]:
    taps = _Taps(xp, x, weight.shape[2:], **geometry)
    filters, columns = _matrices(taps, weight, groups)
    dy = dy.reshape(len(x), *filters.shape[:2], columns.shape[-1])
    dx = taps.fold((filters.swapaxes(-1, -2) @ dy).reshape(taps.stacked.shape))
    return dx, (dy @ columns.swapaxes(-1, -2)).sum(axis=0).reshape(weight.shape)


def _pooling(reduce: Any, reduce_grad: Any, fill: float) -> Op:
    def forward(xp: Library, x: Array, *, kernel_size: Any, **geometry: Any) -> Array:
        return reduce(xp, _Taps(xp, x, kernel_size, **geometry, fill=fill).stacked, axis=2)

    def backward(xp: Library, dy: Array, x: Array, *, kernel_size: Any, **geometry: Any) -> Array:
        taps = _Taps(xp, x, kernel_size, **geometry, fill=fill)
        return taps.fold(reduce_grad(xp, dy, taps.stacked, axis=2))

    return Op(forward, backward)


OPS |= {
    **dict.fromkeys(["conv1d", "conv2d"], Op(_convolve, _convolve_grad)),
    "avg_pool2d": _pooling(mean, mean_grad, 0),
    "max_pool2d": _pooling(native("max"), max_grad, -math.inf),
}
