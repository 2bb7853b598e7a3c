"""What holds of arrays in any library."""

from typing import Any

import numpy as np

from .dtypes import Array, Shape


def as_outputs(answer: Any) -> list[Any]:
    """What a function returned, as a list: a tuple or a list holds several outputs, and anything else is one."""
    return list(answer) if isinstance(answer, tuple | list) else [answer]


def bare(outputs: Any) -> Any:
    """Outputs as users' functions take them: one alone, or a tuple of several."""
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


def broadcasts_to(shape: Shape, full: Shape) -> bool:
    lead = len(full) - len(shape)
    return lead >= 0 and all(n in (1, m) for n, m in zip(shape, full[lead:], strict=True))


def summed_to(x: Array, shape: Shape) -> Array:
    """Summed over the axes along which an array of this shape was broadcast."""
    if x.shape == shape:
        return x
    lead = x.ndim - len(shape)
    return x.sum((*range(lead), *(lead + i for i, n in enumerate(shape) if n == 1))).reshape(shape)


def row_rms(value: Array) -> Array:
    """The root mean square of each row's finite elements."""
    if value.ndim == 0 or value.size == 0:
        return np.where(np.isfinite(value), np.abs(value), 0.0)
    squares = np.einsum("...i,...i", value, value)
    if not np.isfinite(squares.sum()):
        finite = np.where(np.isfinite(value), value, 0.0)
        squares = np.einsum("...i,...i", finite, finite)
    return np.sqrt(squares / value.shape[-1])[..., None]
