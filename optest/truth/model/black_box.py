"""A formula that cannot be traced, as a graph of one step. Its inputs err as much as any sum inside it could."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from ...formats.arrays import row_rms
from ...formats.dtypes import Array
from .graph import Step
from .latitude import INPUT_ROUNDINGS
from .rules import INFINITY, UNKNOWN, Input, Noise, Rounding, Rule

if TYPE_CHECKING:
    from ..precision import Precision

Function = Callable[..., Sequence[Array]]

# A kernel may store a few values on the way: early ones act as moved inputs, and late ones as a moved result.
_STORED_EARLY, _STORED_LATE = 2, 2
_HALF_SUMS_EARLY, _HALF_SUMS_LATE = 0.6, 0.3
_TF32_ROUNDING = 2.0**-10
_LEAST_ACCURATE_ULPS = 16
# float64 cannot resolve a step of one of its own ULPs.
_RESOLVED = 2.0**-44


@dataclass(frozen=True, eq=False)
class _Result(Rule):
    noise_of_its_own: Noise
    rounds = True

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        return INFINITY

    def noise(self, step: Step, p: "Precision") -> Noise:
        return self.noise_of_its_own


def _is_float(x: Array) -> bool:
    return x.dtype.kind == "f"


def _same(x: Array) -> Array:
    return x


def outputs_of(function: Function, inputs: Sequence[Step], values: Sequence[Array], p: "Precision") -> list[Step]:
    longest = max((n for each in inputs for n in each.value.shape), default=1)
    unit = (INPUT_ROUNDINGS + 2 * math.sqrt(longest)) * p.u + p.uses_tf32 * _TF32_ROUNDING
    # A 16-bit running sum errs so much that a generous allowance for it would hide a lost term.
    half_sums = math.sqrt(longest) * p.s * p.accumulates_in_half
    lean = longest * p.u / 8 + p.uses_tf32 * _TF32_ROUNDING / 4
    floats = [each.value for each in inputs if _is_float(each.value)]
    if p.accumulates_in_half and (
        p.correlated or any(x.size and np.abs(x.sum()) > np.abs(x).sum() / 2 for x in floats)
    ):
        lean += longest * p.s / 8
    moved = []
    for each in inputs:
        if _is_float(each.value):
            is_stored = isinstance(each.rule, Input) and not each.rule.is_wide
            error = (unit + _HALF_SUMS_EARLY * half_sums + _STORED_EARLY * p.s * is_stored) * np.abs(each.value)
            each = Step(Rounding(np.nan_to_num(error, posinf=0.0)), each.value, _same, [each])
        moved.append(each)
    # The outputs lie end to end, so that a sample calls the function once.
    ends = np.cumsum([0, *(value.size for value in values)])

    def joined(*arrays: Array) -> Array:
        return np.concatenate([np.ravel(each).astype(float) for each in function(*arrays)])

    whole = Step(UNKNOWN, np.concatenate([np.ravel(each).astype(float) for each in values]), joined, moved)
    outputs = []
    for k, value in enumerate(values):
        part = Step(UNKNOWN, whole.value[ends[k] : ends[k + 1]], itemgetter(slice(ends[k], ends[k + 1])), [whole])
        step = Step(UNKNOWN, value, lambda flat, shape=value.shape: flat.reshape(shape), [part])
        if _is_float(value):
            size = np.abs(value) + row_rms(value)
            spread = (unit + _HALF_SUMS_LATE * half_sums + _STORED_LATE * p.s / 2) * size + p.narrowing(0.0) + p.tiny
            step = Step(_Result(Noise(spread, lean * value)), value, _same, [step])
        outputs.append(step)
    return outputs


def pointwise_bounds(
    function: Function, inputs: Sequence[Array], values: Sequence[Array], typical: float, p: "Precision"
) -> list[Array]:
    """For an elementwise formula. `typical`, the size of an ordinary result, sets what may cancel."""
    error = INPUT_ROUNDINGS * p.u + p.s
    stride, changes = max(error, _RESOLVED), [np.zeros(value.shape) for value in values]
    for i, x in enumerate(inputs):
        if _is_float(x):
            sides = [function(*inputs[:i], x * (1 + side), *inputs[i + 1 :]) for side in (stride, -stride)]
            for k, value in enumerate(values):
                up, down = (np.abs(np.asarray(each[k], float) - value) for each in sides)
                changes[k] += np.fmax(np.fmax(up, down), 0.0)
    bounds = []
    for change, value in zip(changes, values, strict=True):
        own = error * typical + _LEAST_ACCURATE_ULPS * p.ulp(value) + 2 * p.narrowing(value) + p.tiny
        bounds.append(change * (error / stride) + own if _is_float(value) else change)
    return bounds
