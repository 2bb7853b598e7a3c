"""The truth about a vector-Jacobian product: the reference's derivative in float64, and its budget."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from .. import dtypes
from ..cases.case import Case
from ..dtypes import Array, Shape
from ..errors import SpecFault
from ..judge import default_budget
from ..judge.compare import Comparison, Expected, compare, settle
from ..judge.precision import Precision
from ..spec.model import Spec
from . import budgets, finite_differences
from .forward import Forward
from .invoke import Slot
from .truth import Truth, as_outputs, numbers

_NUDGE = 2.0**-22
_UNDERFLOWING = 1e-290  # below this, a nudge no longer changes a float64 derivative
_SCREENED_FROM = 2048  # elements
# Caps f''/f', which has no meaning at a stationary point.
_SHARPEST_BEND = 1024.0
# Below this, f''/f' is the noise of differencing a straight line.
_SLIGHTEST_BEND = 2.0**-10


def _routed(spec: Spec, dy: Array, *arguments: Any, **attributes: Any) -> tuple[Array, ...]:
    """The gradients of an op that only moves elements: moving their labels shows where each part of dy goes."""
    inputs, start, parts = list(arguments[0] if spec.packed else arguments), 1, []  # label 0 is for filled-in zeros
    for i in spec.wrt:
        parts.append((slice(start, start + inputs[i].size), inputs[i].shape))
        inputs[i], start = np.arange(start, start + inputs[i].size).reshape(inputs[i].shape), start + inputs[i].size
    total = np.pad(np.ravel(dy)[:0], (start, 0))  # zeros, which are tracked if dy is
    np.add.at(total, np.asarray(as_outputs(spec.evaluate(inputs, attributes))[0], np.int64), dy)
    return tuple(total[where].reshape(shape) for where, shape in parts)


def _least_budget(p: Precision, g: Array, weight: Array) -> Array:
    return (16 * p.u + 4 * p.s) * np.abs(g) + p.dtype.tiny * (1 + weight)


class Derivative(Truth):
    """At a pole no gradient is the right one, so such elements are not judged."""

    def __init__(self, spec: Spec, case: Case, forward: Forward | None = None) -> None:
        super().__init__(spec, case)
        self.forward = forward or Forward(spec, case)
        self.y = self.forward.values[0]
        self.dy = dtypes.widen(case.cotangent).reshape(self.y.shape)
        self.formula: Any = spec.gradient and spec.gradient.formula
        if not self.formula and spec.kind == "movement":
            self.formula = partial(_routed, spec)
        names = list(spec.inputs)
        self.slots = [
            Slot(f"the gradient of {names[i]}", dtypes.of(case.inputs[i]), case.inputs[i].shape) for i in spec.wrt
        ]

    def reference(self, inputs: Sequence[Array]) -> Array:
        return numbers(as_outputs(self.spec.evaluate(inputs, self.case.attributes))[0], self.spec.reference)

    def closed_form(self, dy: Array, *inputs: Array) -> list[Any]:
        """The spec's gradients, one for each input in `wrt`."""
        assert self.formula
        copies = [x.copy() for x in inputs]
        gradients = as_outputs(self.formula(dy.copy(), *self.spec.arguments(copies), **self.case.attributes))
        if len(gradients) == len(inputs):
            return [gradients[i] for i in self.spec.wrt]
        if len(gradients) != len(self.spec.wrt):
            raise SpecFault(f"{self.formula} returned {len(gradients)} gradients for {len(inputs)} inputs")
        return gradients

    def _closed_values(self, inputs: Sequence[Array]) -> list[Array]:
        values = [numbers(each, self.formula).astype(float) for each in self.closed_form(self.dy, *inputs)]
        return [np.broadcast_to(each, self.y.shape) for each in values] if self.elementwise else values

    @cached_property
    def closed_values(self) -> list[Array]:
        return self._closed_values(self.inputs)

    def judge(self, outputs: Sequence[Array], classes: frozenset[str]) -> list[Comparison]:
        """A full budget costs six evaluations of the formula. Most elements pass on its first term alone."""
        is_plain = self.elementwise and self.formula and all(x.shape == self.shape for x in self.case.inputs)
        if not is_plain or self.y.size < _SCREENED_FROM:
            return super().judge(outputs, classes)
        p, screened, is_close_call = self.precision(classes), [], np.zeros(self.y.size, bool)
        for got, g, slot in zip(outputs, self.closed_values, self.slots, strict=True):
            least = _least_budget(p, g, np.abs(self.dy))
            expected = Expected(g, settle(g, least, ~np.isfinite(g)))
            screened.append(compare(got.ravel(), expected, slot.dtype, p.flushes))
            is_close_call |= screened[-1].wrong | (screened[-1].error > least / 4)
        chosen = np.flatnonzero(is_close_call | (np.arange(self.y.size) % 32 == 0))
        if chosen.size > self.y.size / 2:
            return super().judge(outputs, classes)
        inputs = tuple(x.ravel()[chosen] for x in self.case.inputs)
        part = Derivative(self.spec, replace(self.case, inputs=inputs, cotangent=self.case.cotangent.ravel()[chosen]))
        closely = Truth.judge(part, [got.ravel()[chosen] for got in outputs], classes)
        return [whole.updated(chosen, some, self.shape) for whole, some in zip(screened, closely, strict=True)]

    def derive(self, p: Precision) -> list[Expected]:
        if self.elementwise:
            pairs = self._elementwise(p)
        elif self.formula:
            allowed = default_budget.general(p, self.closed_form, (self.dy, *self.inputs), self.closed_values)
            # A float16 backward may round a factor to a subnormal before the cotangent scales it.
            underflow = 2 * p.narrowing(0.0) * (1 + np.max(np.abs(self.dy), initial=0.0))
            pairs = [(g, budget + underflow) for g, budget in zip(self.closed_values, allowed, strict=True)]
        else:
            found = zip(self.spec.wrt, self.differences, strict=True)
            pairs = [(g, error + self._allowed_without_formula(p, i, *sizes)) for i, (g, error, *sizes) in found]
        return [self._summed(p, g, budget, slot) for (g, budget), slot in zip(pairs, self.slots, strict=True)]

    @cached_property
    def differences(self) -> list[tuple[Array, ...]]:
        """Per input: the gradient by finite differences, its error, and if not elementwise its size and curvature."""
        if not self.elementwise:
            return [finite_differences.general(self.reference, self.inputs, i, self.y, self.dy) for i in self.spec.wrt]
        noise = self._forward_error(Precision(dtypes.FLOAT64))
        found = [finite_differences.elementwise(self.reference, self.inputs, i, self.y, noise) for i in self.spec.wrt]
        return [(self.dy * slope, np.abs(self.dy) * error) for slope, error in found]

    def _allowed_without_formula(self, p: Precision, i: int, magnitude: Array, curvature: Array) -> Array:
        ordinary = default_budget.row_rms(magnitude)
        summed = default_budget.sum_unit(p, self.inputs) * (magnitude + ordinary)
        stored = p.s * (3 * magnitude + ordinary) + p.narrowing(0.0)
        # Where an op saturates, its gradient is the small difference of terms of this size.
        cancelled = np.max(np.nan_to_num(np.abs(self.dy) * np.minimum(np.abs(self.y), 1.0)), initial=0.0)
        # A backward that works from its rounded output magnifies that rounding by f''/f'.
        bend = np.where(magnitude > 0, np.clip(curvature / magnitude, 1.0, _SHARPEST_BEND), 1.0)
        # An intermediate as large as the input, such as a row's mean, is rounded too.
        shifted = (8 * p.u + p.s) * np.where(curvature > 0, np.abs(self.inputs[i]) * curvature, 0.0)
        # By the product rule, what is left of the cancelled terms is then multiplied by the other inputs.
        others = [x for j, x in enumerate(self.inputs) if j != i and x.dtype.kind == "f"]
        factor = max((np.max(np.abs(x), where=np.isfinite(x), initial=0.0) for x in others), default=0.0)
        is_curved = curvature > magnitude * _SLIGHTEST_BEND
        leverage = 32 * p.u * np.fmax(bend, factor) + 2 * p.s * np.fmax(bend, is_curved * factor / 2)
        return summed + stored + shifted + leverage * cancelled + p.tiny

    def _forward_error(self, p: Precision) -> Array:
        return np.broadcast_to(self.forward.expected(p)[0].budget, self.shape).ravel() + p.dtype.ulp(self.y) / 2

    def _elementwise(self, p: Precision) -> list[tuple[Array, Array]]:
        ey, weight = self._forward_error(p), np.abs(self.dy)
        terms = self._from_formula(p) if self.formula else self._from_differences(p)
        pairs = []
        for g, budget, curvature in terms:
            # A backward may work from its rounded output y, through df'/dy = f''/f'. That quotient has
            # no meaning at a stationary point, hence the cap.
            reuse = np.fmin(weight * curvature / np.abs(g), 32 * weight + 2 * np.abs(g / self.y))
            saturated = 0.0 if budgets.is_exact(self.spec, p) else 2 * weight * np.minimum(ey, 8 * p.dtype.eps)
            is_flat = np.abs(g) < _UNDERFLOWING
            budget = budget + np.where(is_flat, saturated, np.where(curvature > 0, reuse * ey, 0.0))
            budget = budget + _least_budget(p, g, weight)
            if p.flushes:
                budget = budget + p.dtype.tiny * np.where(is_flat, 0.0, reuse)
            # A backward holds y, f' and its factors in the dtype. They may overflow though the product does not.
            fits = (np.abs(self.y) <= p.dtype.max) & (np.abs(g) <= p.dtype.max / 16 * weight) & np.isfinite(ey)
            pairs.append((g.reshape(self.shape), np.where(fits, budget, np.inf).reshape(self.shape)))
        return pairs

    def _from_formula(self, p: Precision) -> list[tuple[Array, Array, Array]]:
        floor = 0.0 if self.spec.has_own_budget(p.dtype) else 1.0
        allowed = default_budget.elementwise(p, self.closed_form, (self.dy, *self.inputs), self.closed_values, floor)
        terms = []
        for k, (i, g) in enumerate(zip(self.spec.wrt, self.closed_values, strict=True)):
            x = self.inputs[i]
            h = np.maximum(np.abs(x) * _NUDGE, 2.0**-400)
            up, down = (self._closed_values([*self.inputs[:i], x + step, *self.inputs[i + 1 :]])[k] for step in (h, -h))
            spread = np.maximum(np.abs(up - g), np.abs(down - g))
            is_smooth = spread <= np.maximum(np.abs(g) / 64, np.abs(self.dy) * np.minimum(h * 1024, 2.0**-10) + 1e-60)
            # At a jump between moderate slopes, any slope between them is right, but NaN is not.
            at_jump = np.where(np.abs(g) + spread <= 8 * np.abs(self.dy), spread + allowed[k], np.inf)
            terms.append((g, np.where(is_smooth, allowed[k], at_jump), np.where(is_smooth, spread / h, 0.0)))
        return terms

    def _from_differences(self, p: Precision) -> list[tuple[Array, Array, Array]]:
        terms, weight = [], np.abs(self.dy)
        for i, (g, error) in zip(self.spec.wrt, self.differences, strict=True):
            x = self.inputs[i]
            h = np.maximum(np.abs(x), 2.0**-4) * 2.0**-10
            up, down = (
                self.reference([x + s if j == i else v.copy() for j, v in enumerate(self.inputs)]) for s in (h, -h)
            )
            curvature = np.nan_to_num(weight * np.abs(up - 2 * self.y + down) / h**2)
            # How the kernel writes the derivative is unknown, so terms of order 1 or x may cancel in it.
            scale = min(budgets.typical_result(self.spec), 1.0) * weight
            others = sum(np.abs(v) for j, v in enumerate(self.inputs) if j != i and v.dtype.kind == "f")
            cancelled = (16 * p.u * (2 + np.minimum(np.abs(x), 32)) + 2 * p.s) * scale * (1 + np.minimum(others, 1e4))
            is_smooth = error <= (np.abs(g) + scale) / 64
            budget = error + cancelled + (8 * p.u + 2 * p.s) * np.abs(x) * curvature
            # Far into a flat tail, second differences are noise; the ratio f''/f' there is of order 1.
            terms.append((g, np.where(is_smooth, budget, np.inf), np.maximum(curvature, error)))
        return terms

    def _summed(self, p: Precision, g: Array, budget: Array, slot: Slot) -> Expected:
        """Sum a gradient over the axes along which its input was broadcast."""
        budget = np.where(np.isfinite(g), budget, np.inf)
        if g.shape != slot.shape:
            axes = _broadcast_axes(g.shape, slot.shape, self.formula)
            budget = np.sum(budget + p.s * np.abs(g), axes) + replace(p, correlated=True).sum_error(g, axes)
            g, budget = np.sum(g, axes).reshape(slot.shape), budget.reshape(slot.shape)
        return Expected(g, settle(g, budget, ~np.isfinite(g)))


def _broadcast_axes(full: Shape, shape: Shape, source: object) -> tuple[int, ...]:
    lead = len(full) - len(shape)
    if lead < 0 or any(n not in (1, m) for n, m in zip(shape, full[lead:], strict=True)):
        raise SpecFault(f"{source} returned a gradient of shape {full} for an input of shape {shape}")
    return (*range(lead), *(lead + i for i, n in enumerate(shape) if n == 1))
