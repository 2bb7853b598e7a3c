"""Evaluating a graph's error: in the worst case, and in samples that disturb each step as a kernel would."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...formats.dtypes import FLOAT64, Array
from ...judge.spread import Spread
from .graph import Step
from .latitude import Latitude, as_a_kernel_runs
from .rules import INFINITY, Order, Rounding, or_zero
from .sums import Variance

if TYPE_CHECKING:
    from ..precision import Precision

# Real roundings are a little less even than sampled ones.
_MARGIN = 1.2
# On hard data, algorithms differ by more than their roundings.
_HARD_DATA_MARGIN = 4.0
# float64 samples cannot hold errors of the size of float64's own, which are magnified and then scaled back.
_MAGNIFICATION = 2.0**12
# In one sample of so many, equal values err unequally, as they do in different tiles of a kernel.
_UNEQUAL_EVERY = 4
_STAGES = (4, 8, 16, Spread.COUNT)


class _Disturbance(NamedTuple):
    """`digits` is each value's significand, from which its error is drawn, so that equal values err equally."""

    spread: Array
    lean: Array
    digits: Array


def _settled(step: Step, error: Array, p: "Precision") -> Array:
    """An infinity or a NaN is exact, and a bound that broke down promises nothing."""
    xp, error = p.xp, p.xp.as_float(error)
    if xp.isfinite(error.sum() + step.value.sum()):
        return error
    return xp.where(xp.isfinite(step.value), xp.where(error != error, INFINITY, error), 0.0)


def _storage_error(step: Step, error: Array, p: "Precision") -> Array:
    assert step.stored
    rounding = p.xp.ulp(step.stored, step.value) / 2
    if step.rule.adds_up and (is_exact := p.xp.as_float(error) == 0).any():
        lost = abs(p.xp.round(step.stored, step.value) - step.value)
        return p.xp.where(is_exact, p.xp.where(p.xp.isfinite(lost), lost, 0.0), rounding)
    return rounding


class Model:
    """The error that a correct kernel may have in some outputs of a formula."""

    def __init__(self, outputs: Sequence[Step], p: "Precision", latitude: Latitude) -> None:
        self.p, self.latitude = p, latitude
        self.steps, new = as_a_kernel_runs(outputs, p, latitude)
        self.outputs = [new[each] for each in outputs]

    @cached_property
    def arithmetic(self) -> list[Step]:
        return [each for each in self.steps if each.rule.rounds and not isinstance(each.rule, Rounding)]

    @property
    def is_composed(self) -> bool:
        """Whether samples can say more than the bound, which is sharp for one step."""
        return len(self.arithmetic) > 1 or self.has_jumps or any(isinstance(each.rule, Variance) for each in self.steps)

    @cached_property
    def has_jumps(self) -> bool:
        return any(each.rule.jumps and not each.is_exact for each in self.steps)

    @cached_property
    def bounds(self) -> list[Array]:
        """For each output, on the host."""
        p = self.p
        errors: dict[Step, Array] = {}
        for step in self.steps:
            if step.is_exact:
                continue
            error = INFINITY
            if all(each not in errors or not errors[each].any() for each in step.indices):
                error = step.rule.bound(step, [errors.get(each) for each in step.operands], p)
            if error is not None:
                error = error + _storage_error(step, error, p) if step.stored else error
                errors[step] = _settled(step, error, p) if step.rule.rounds or step.rule.jumps else p.xp.as_float(error)
        found = [p.xp.download(errors[each]) if each in errors else 0.0 for each in self.outputs]
        pairs = zip(found, self.outputs, strict=True)
        return [e if np.shape(e) == each.value.shape else np.broadcast_to(e, each.value.shape) for e, each in pairs]

    def _disturbance(self, step: Step, gain: float) -> _Disturbance:
        p, xp = self.p, self.p.xp
        spread, lean = step.rule.noise(step, p)
        if step.stored:
            spread = spread + xp.ulp(step.stored, step.value) / 2
        is_finite = xp.isfinite(step.value)
        value = xp.where(is_finite, step.value, 0.0)
        lean = None if lean is None else xp.where(is_finite, lean, 0.0) * gain
        digits = value / xp.ulp(FLOAT64, value) * FLOAT64.eps
        return _Disturbance(xp.where(is_finite, spread, 0.0) * (2 * _MARGIN * gain), lean, digits)

    def _sample(
        self, disturbances: dict[Step, _Disturbance], rng: np.random.Generator, errs_equally: bool
    ) -> list[Array]:
        p, xp = self.p, self.p.xp
        values: dict[Step, Array] = {}
        lean_of_sums = rng.standard_normal()  # whatever makes one sum fall short does so to all
        for step in self.steps:
            if step.is_exact:
                continue
            sources = [values.get(each, each.value) for each in step.sources]
            if isinstance(step.rule, Order) and xp.is_float(sources[0]):
                sources[0] = self._untied(sources[0], rng)
            is_moved = step.rule.has_free_ties or any(each in values for each in step.sources)
            value = step.rule.sample(step, sources, p) if is_moved else step.value
            if step in disturbances:
                spread, lean, digits = disturbances[step]
                if errs_equally:
                    turns = digits * rng.uniform(2.0**29, 2.0**30) + rng.random()
                else:
                    turns = xp.upload(rng.random(tuple(step.value.shape)))
                value = value + (turns - xp.rint(turns)) * spread
                if lean is not None:
                    value = value + lean * (lean_of_sums if step.rule.adds_up else rng.standard_normal())
            values[step] = value
        return [xp.as_float(values.get(each, each.value)) - xp.as_float(each.value) for each in self.outputs]

    def _untied(self, keys: Array, rng: np.random.Generator) -> Array:
        """Equal values err equally, but a kernel may take them in any order."""
        jitter = self.p.xp.upload(rng.uniform(-1, 1, tuple(keys.shape)))
        return keys * (1 + jitter * 2.0**-46) + jitter * 2.0**-900

    def spreads(self, is_ordinary: bool, rng: np.random.Generator, floor: float = 0.0) -> Iterator[list[Spread]]:
        """Each output's spread from no samples, and then from more and more."""
        p, xp = self.p, self.p.xp
        spreads = [Spread(xp.download(each.value), p.u, p.s, floor + p.tiny) for each in self.outputs]
        yield spreads
        magnification = _MAGNIFICATION if p.dtype.bits == 64 else 1.0
        gain = magnification * (1.0 if is_ordinary else _HARD_DATA_MARGIN)
        disturbances = {step: self._disturbance(step, gain) for step in self.steps if step.rule.rounds}
        # A flip is as large under any magnification.
        scale = 1.0 if self.has_jumps else magnification
        for count in _STAGES:
            while spreads[0].count < count:
                errors = self._sample(disturbances, rng, errs_equally=spreads[0].count % _UNEQUAL_EVERY > 0)
                for spread, error in zip(spreads, errors, strict=True):
                    spread.add(xp.download(or_zero(error)) / scale)
            yield spreads
