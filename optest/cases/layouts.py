"""Where an array's elements lie in a buffer, between guard bands."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..formats.dtypes import Array, Format, Shape

CONTIGUOUS = "contiguous"
MISALIGNED = "misaligned"
REVERSED = "reversed"
BROADCAST = "broadcast"
# Two axes that trade places in memory: a batch of transposed matrices, and attention's heads inside its positions.
SWAPS = {"swapped": (-1, -2), "interleaved": (-2, -3)}
STRIDED = ("transposed", "stepped", "padded", BROADCAST, REVERSED, *SWAPS)

ALIGNMENT = 256  # bytes, as GPU allocators give
_GUARD = 2048  # elements on each side: two of the largest usual blocks


@dataclass(frozen=True)
class Placement:
    """Strides, offset and the buffer's length, all in elements."""

    shape: Shape
    strides: Shape
    offset: int
    length: int

    def view(self, buffer: Array) -> Array:
        size = buffer.itemsize
        return np.ndarray(self.shape, buffer.dtype, buffer, self.offset * size, [n * size for n in self.strides])

    @property
    def guards(self) -> Array:
        """Which elements of the buffer are no part of the array."""
        mask = np.ones(self.length, bool)
        self.view(mask)[...] = False
        return mask


def _row_major(shape: Shape, step: int = 1, padding: int = 0) -> list[int]:
    strides = []
    for length in reversed(shape):
        strides.append(step)
        step, padding = step * max(length, 1) + padding, 0
    return strides[::-1]


@lru_cache(maxsize=1024)
def place(shape: Shape, layout: str = CONTIGUOUS, guard: int = _GUARD, step: int = 1) -> Placement:
    """The first element lies a multiple of `step` elements into the buffer."""
    strides = _row_major(shape, step=2 if layout == "stepped" else 1, padding=3 if layout == "padded" else 0)
    if layout == "transposed":
        strides = _row_major(shape[::-1])[::-1]
    elif layout in SWAPS and len(shape) > 2:
        order, (a, b) = list(range(len(shape))), SWAPS[layout]
        order[a], order[b] = order[b], order[a]
        stored = _row_major(tuple(shape[i] for i in order))
        strides = [stored[i] for i in order]
    elif layout == BROADCAST and shape:
        strides[0] = 0
    span = sum(stride * max(length - 1, 0) for stride, length in zip(strides, shape, strict=True)) + 1
    offset = guard + step * (layout == MISALIGNED)
    # A kernel that ignores the strides reads this many elements, and must find guards there.
    length = offset + max(span, math.prod(shape)) + guard
    if layout == REVERSED and shape and shape[-1]:
        last = -(-(shape[-1] - 1) // step) * step
        offset, strides[-1], length = offset + last, -1, length + last + 1
    return Placement(shape, tuple(strides), offset, length)


def aligned_empty(length: int, dtype: np.dtype) -> Array:
    raw = np.empty(length * dtype.itemsize + ALIGNMENT, np.uint8)
    start = -raw.__array_interface__["data"][0] % ALIGNMENT
    return raw[start : start + length * dtype.itemsize].view(dtype)


def aligned_copy(array: Array) -> Array:
    copy = aligned_empty(array.size, array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


@lru_cache(maxsize=1024)
def filler(dtype: Format, variant: int) -> int:
    """The bits that guards and unwritten outputs hold.

    Mostly a NaN that no arithmetic makes. Sometimes a huge number, since max and comparisons can drop a NaN.
    """
    ones = (1 << dtype.bits) - 1
    if dtype.kind == "bool":
        return variant % 2
    if not dtype.is_float:
        return (0x7A5A5A5A5A5A5A5A if variant % 2 else 0xA5A5A5A5A5A5A5A5) >> (64 - dtype.bits)
    if variant % 3 == 2:
        return int(dtype.cast(dtype.max * 0.7).view(dtype.unsigned))
    return ones if dtype.bits == 8 else ones - 0x25
