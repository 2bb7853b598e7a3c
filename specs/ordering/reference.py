"""References for sorting and searching, and checkers for the answers that ties leave open."""

from typing import Any

import numpy as np

from optest import Array


def order(x: Array, axis: int, descending: bool) -> Array:
    """Equal elements keep their order in both directions."""
    if not descending:
        return np.argsort(x, axis=axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis=axis, kind="stable"), axis)


def is_tied(ordered: Array, axis: int) -> Array:
    """Which elements of a sorted array equal a neighbour."""
    ordered = np.moveaxis(ordered, axis, 0)
    tied = np.zeros(ordered.shape, bool)
    tied[1:] |= ordered[1:] == ordered[:-1]
    tied[:-1] |= ordered[1:] == ordered[:-1]
    return np.moveaxis(tied, 0, axis)


def sort(x: Array, *, axis: int, descending: bool, stable: bool = True) -> Array:
    return np.flip(np.sort(x, axis), axis) if descending else np.sort(x, axis)


def argsort(x: Array, *, axis: int, descending: bool, stable: bool) -> Array:
    """Where any order of equal elements is right, the checker judges them."""
    indices = order(x, axis, descending)
    return indices if stable else np.ma.masked_where(is_tied(np.take_along_axis(x, indices, axis), axis), indices)


def _picks(indices: Array, values: Array, x: Array, axis: int) -> None:
    assert np.all((indices >= 0) & (indices < x.shape[axis])), "an index is out of range"
    assert not is_tied(np.sort(indices, axis), axis).any(), "an index is repeated"
    assert np.array_equal(np.take_along_axis(x, indices, axis), values), "an index points at another value"


def is_a_sorting_order(got: Array, x: Array, *, axis: int, descending: bool, stable: bool) -> None:
    if not stable:
        x = x if x.dtype.kind in "iu" else x.astype(np.float64)
        _picks(got, sort(x, axis=axis, descending=descending), x, axis)


def unsigned_zeros(x: Array, **attributes: Any) -> Array:
    """The standard leaves open whether -0 sorts before 0."""
    return x + 0


def topk(x: Array, *, k: int, axis: int, largest: bool) -> tuple[Array, ...]:
    indices = order(x, axis, largest)
    values = np.take_along_axis(x, indices, axis)
    values, indices, tied = (np.take(each, np.arange(k), axis) for each in (values, indices, is_tied(values, axis)))
    return values, np.ma.masked_where(tied, indices)


def points_at_its_values(got: tuple[Array, Array], x: Array, *, k: int, axis: int, largest: bool) -> None:
    _picks(got[1], got[0], x, axis)


def topk_calls() -> list[dict[str, Any]]:
    rows = [
        ((1,), 1),
        ((5,), 0),
        ((0, 4), 2),
        ((3, 8), 8),
        ((9, 33), 1),
        ((9, 67), 5),
        ((3, 1025), 65),
        ((2, 70001), 9),
    ]
    calls: list[dict[str, Any]] = [{"x": x, "k": k, "largest": side} for x, k in rows for side in (True, False)]
    return [*calls, {"x": (33, 5), "k": 4, "axis": 0}, {"x": (2, 17, 3), "k": 3, "axis": -2, "largest": False}]


def sorted_with_hits(x1: Array, x2: Array, *, side: str) -> tuple[Array, ...]:
    """`side` matters only for a value that the sorted array holds."""
    x2 = np.array(x2, order="C")
    if x1.size:
        hits = x2.reshape(-1)[::3]
        hits[:] = np.resize(x1, hits.size)
    return np.sort(x1 + 0), x2 + 0
