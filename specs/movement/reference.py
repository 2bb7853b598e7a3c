"""References, valid indices and calls for ops that move elements."""

from typing import Any

import numpy as np

from optest import Array


def tile(x: Array, *, repetitions: tuple[int, ...]) -> Array:
    return np.tile(x, repetitions)


def embedding(weight: Array, indices: Array) -> Array:
    return weight[indices]


def _below(length: int, indices: Array) -> Array:
    """Into a long axis, one index is the last, which no narrow integer holds."""
    indices = np.array(indices % length)
    if length > 256 and indices.size:
        indices.flat[-1] = length - 1
    return indices


def rows_of_weight(weight: Array, indices: Array) -> tuple[Array, ...]:
    return weight, _below(len(weight), indices)


def from_the_start(x: Array, indices: Array, *updates: Array, axis: int) -> tuple[Array, ...]:
    return x, _below(x.shape[axis], indices), *updates


def from_either_end(x: Array, indices: Array, *, axis: int | None) -> tuple[Array, ...]:
    length = x.shape[axis or 0]
    return x, np.where(indices < 0, indices, indices % (2 * length) - length)


def _positions(indices: Array, axis: int) -> tuple[Array, ...]:
    grid = list(np.indices(indices.shape, sparse=True))
    grid[axis] = indices
    return tuple(grid)


def scatter_add(x: Array, indices: Array, updates: Array, *, axis: int) -> Array:
    result = x.copy()
    np.add.at(result, _positions(indices, axis), updates)
    return result


def scatter_add_gradient(dy: Array, x: Array, indices: Array, updates: Array, *, axis: int) -> tuple[Array, ...]:
    return dy, dy[_positions(indices, axis)]


def along_axis_calls() -> list[dict[str, Any]]:
    """Few indices into a long axis, and many into a short one, where they collide."""
    rows = [((5,), 0, 0), ((1,), 3, 0), ((33,), 70, -1), ((4, 4), 4, 0), ((0, 3), 2, 1), ((9, 67), 5, -1)]
    rows += [((7, 5, 33), 9, -2), ((2, 3), 4099, 1), ((2, 70001), 257, 1), ((67, 129), 33, 0)]
    return [
        {"x": x, "indices": tuple(count if i == axis % len(x) else n for i, n in enumerate(x)), "axis": axis}
        for x, count, axis in rows
    ]


def scatter_calls() -> list[dict[str, Any]]:
    return [call | {"updates": call["indices"]} for call in along_axis_calls()]
