"""Derivatives of a float64 function from its values, each with an estimate of its own error."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..formats.arrays import row_rms
from ..formats.dtypes import Array
from .model.latitude import INPUT_ROUNDINGS
from .precision import Precision

Function = Callable[[Sequence[Array]], Array]

_EPS = float(np.finfo(np.float64).eps)
_MOST_COLUMNS = 384
# Caps f''/f', which has no meaning at a stationary point.
_SHARPEST_BEND = 1024.0
# Below this, f''/f' is the noise of differencing a straight line.
_SLIGHTEST_BEND = 2.0**-10


class Slopes(NamedTuple):
    """A vector-Jacobian product and its error, with the summed sizes of its terms and of their own slopes."""

    gradient: Array
    error: Array
    magnitude: Array = 0.0
    curvature: Array = 0.0


def _stencil(changes: Sequence[Array], h: Array) -> tuple[Array, Array]:
    """The slope, from the changes at -2h, -h, h and 2h. The estimate is large at or near a kink."""
    far_down, down, up, far_up = changes
    near, far = (up - down) / (2 * h), (far_up - far_down) / (4 * h)
    # On a smooth curve the second difference grows fourfold with the step, and at a kink twofold.
    kink = np.abs(4 * (up + down) - (far_up + far_down)) / h
    return near + (near - far) / 3, np.abs(near - far) + kink


def replaced(inputs: Sequence[Array], i: int, x: Array) -> list[Array]:
    return [x if j == i else each.copy() for j, each in enumerate(inputs)]


def _power_of_two(x: Array) -> Array:
    """Steps of this kind add to an input without rounding."""
    return np.ldexp(1.0, np.frexp(x)[1])


def elementwise(f: Function, inputs: Sequence[Array], i: int, y: Array, noise: Array) -> tuple[Array, Array]:
    """Every element's derivative by input `i`, in sixteen calls. `noise` bounds the error of `y = f(inputs)`."""
    x = inputs[i]
    size = _power_of_two(np.where(x == 0, 2.0**-8, x))
    slope, error = np.full(x.shape, np.nan), np.full(x.shape, np.inf)
    small, is_rough = np.minimum(size, 1.0), np.zeros(x.shape, bool)

    def differences(h: Array) -> tuple[Array, Array]:
        return _stencil([f(replaced(inputs, i, x + k * h)) - y for k in (-2, -1, 1, 2)], h)

    # The scale of a curve may follow x, as log's does, or not, as sin's. The smallest step goes first,
    # and a longer one, which could jump a feature, must agree with it.
    for number, h in enumerate([small * 2.0**-20, small * 2.0**-12, np.maximum(size, 1.0) * 2.0**-12]):
        new, estimate = differences(h)
        if number == 0:  # one step alone may match the period of a sawtooth, and see it as flat
            other, its_estimate = differences(h * 1.37109375)
            estimate = estimate + its_estimate + np.abs(other - new)
        rounding = 4 * (noise + _EPS * np.abs(y)) / h
        is_better = (estimate + rounding < error) & ~(np.abs(new - slope) > error + estimate + rounding) & ~is_rough
        is_rough |= estimate > 64 * rounding + np.abs(new) / 1024
        estimate = estimate + rounding
        slope, error = np.where(is_better, new, slope), np.where(is_better, estimate, error)
    return slope, error


def _independent_rows(f: Function, inputs: Sequence[Array], i: int, y: Array) -> int:
    """How many leading slices of input `i` each touch only their own slice of the output."""
    x = inputs[i]
    for rank in range(min(x.ndim, y.ndim), 0, -1):
        rows = int(np.prod(x.shape[:rank]))
        if x.shape[:rank] != y.shape[:rank] or rows < 2:
            continue
        shift = np.random.default_rng(0).uniform(0.5, 1.5, x.shape) * 2.0**-6
        bits = [(np.arange(rows) >> bit) % 2 == side for bit in range((rows - 1).bit_length()) for side in (0, 1)]
        for moved in bits:
            change = f(replaced(inputs, i, x + shift * moved.reshape(x.shape[:rank] + (1,) * (x.ndim - rank)))) - y
            if np.any(np.abs(change.reshape(rows, -1)[~moved]) > 0):
                break
        else:
            # Which slices of an op like max interact depends on the values, so a step must not be trusted alone.
            if x.ndim > rank:
                return rows
    return 1


def general(f: Function, inputs: Sequence[Array], i: int, y: Array, dy: Array) -> Slopes:
    """For input `i`.

    Independent rows move together, so the calls grow with a row's length alone. Of a longer row, the
    ends and an even sample are done, and the rest is NaN.
    """
    x = inputs[i]
    slope, error, magnitude, curvature = (np.full(x.shape, np.nan) for _ in range(4))
    if not (x.size and y.size):
        return Slopes(*[np.zeros(x.shape)] * 4)
    rows = _independent_rows(f, inputs, i, y)
    table, weights = x.reshape(rows, -1), dy.reshape(rows, -1)
    finite = np.where(np.isfinite(table), table, 0.0)
    scale = np.sqrt(np.mean(finite**2, axis=1))
    steps = _power_of_two(np.clip(np.abs(finite), np.where(scale > 0, scale, 1.0)[:, None] / 8, 4.0)) * 2.0**-14
    width = table.shape[1]
    columns = np.arange(width)
    if width > _MOST_COLUMNS:
        columns = np.unique([*columns[:32], *columns[-64:], *columns[:: width // (_MOST_COLUMNS - 96) | 1]])
    rounding = (
        8 * _EPS * (np.abs(y) + np.sqrt(np.mean(np.square(y[np.isfinite(y)])))).reshape(rows, -1) * np.abs(weights)
    )
    # A change below an output's last bit leaves no trace in it.
    unseen = np.max(rounding, axis=1)
    for column in columns:
        h, changes = steps[:, column], []
        for k in (-2, -1, 1, 2):
            moved = table.copy()
            moved[:, column] += k * h
            changes.append(weights * (f(replaced(inputs, i, moved.reshape(x.shape))) - y).reshape(rows, -1))
        found, estimate = _stencil([each.sum(axis=1) for each in changes], h)
        slope.reshape(rows, -1)[:, column] = found
        error.reshape(rows, -1)[:, column] = estimate + (np.sum(rounding * (changes[3] != 0), axis=1) + unseen) / h
        magnitude.reshape(rows, -1)[:, column] = np.abs(changes[2] - changes[1]).sum(axis=1) / (2 * h)
        curvature.reshape(rows, -1)[:, column] = np.abs(changes[2] + changes[1]).sum(axis=1) / h**2
    return Slopes(slope, error, magnitude, curvature)


def _largest(arrays: Sequence[Array]) -> float:
    return max((np.max(np.abs(x), where=np.isfinite(x), initial=0.0) for x in arrays), default=0.0)


def allowed(
    p: Precision, slopes: Slopes, inputs: Sequence[Array], i: int, y: Sequence[Array], dy: Sequence[Array]
) -> Array:
    """What a correct backward may lose in the gradient of input `i`, where its steps are unknown."""
    _, _, magnitude, curvature = slopes
    neighbours = row_rms(magnitude)
    longest = max((n for x in inputs for n in x.shape), default=1)
    additions = 8 * (max(np.sqrt(longest), longest / 8) + 2)
    summed = (additions * p.sum_rounding + p.uses_tf32 * 2.0**-7) * (magnitude + neighbours)
    stored = p.s * (3 * magnitude + neighbours) + p.narrowing(0.0)
    # An intermediate as large as the input, such as a row's mean, is rounded too.
    shifted = (INPUT_ROUNDINGS * p.u + p.s) * np.where(curvature > 0, np.abs(inputs[i]) * curvature, 0.0)
    # Where an op saturates, its gradient is the small difference of terms of this size.
    cancelled = _largest([weight * np.minimum(np.abs(each), 1.0) for each, weight in zip(y, dy, strict=True)])
    # A backward that works from its rounded output magnifies that rounding by f''/f'.
    bend = np.where(magnitude > 0, np.clip(curvature / magnitude, 1.0, _SHARPEST_BEND), 1.0)
    # By the product rule, what is left of the cancelled terms is then multiplied by the other inputs.
    factor = _largest([x for j, x in enumerate(inputs) if j != i and x.dtype.kind == "f"])
    is_curved = curvature > magnitude * _SLIGHTEST_BEND
    leverage = 32 * p.u * np.fmax(bend, factor) + 2 * p.s * np.fmax(bend, is_curved * factor / 2)
    return summed + stored + shifted + leverage * cancelled + p.tiny
