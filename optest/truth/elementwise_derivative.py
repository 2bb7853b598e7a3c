"""The truth about an elementwise op's gradient, which kernels write in more ways than any one formula shows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from ..formats import dtypes
from ..formats.arrays import summed_to
from ..formats.dtypes import Array
from ..judge.compare import Comparison, Expected, compare, settle
from ..spec.signature import Output
from . import budgets, finite_differences
from .derivative import Derivative, with_cotangents
from .forward import Forward
from .model.latitude import INPUT_ROUNDINGS
from .precision import Precision
from .sampling import Sampled
from .truth import Truth

_NUDGE = 2.0**-22
_UNDERFLOWING = 1e-290  # below this, a nudge no longer changes a float64 derivative
_SAMPLED_FROM = 2048  # elements
_ROUNDINGS, _STORED_ROUNDINGS = 16, 4  # of the gradient itself, in any backward
_STEEPEST_KINK = 8  # a jump in the slope past this is a pole
_SHARPEST_BEND = 32  # caps f''/f', which has no meaning at a stationary point
_LARGEST_CANCELLING, _LARGEST_FACTOR = 32, 1e4


class _Slope(NamedTuple):
    """One input's gradient, its budget, and how fast it changes with that input."""

    gradient: Array
    budget: Array
    curvature: Array


def _least_budget(p: Precision, g: Array, weight: Array) -> Array:
    return (_ROUNDINGS * p.u + _STORED_ROUNDINGS * p.s) * np.abs(g) + p.dtype.tiny * (1 + weight)


class ElementwiseDerivative(Derivative):
    @cached_property
    def weight(self) -> Array:
        return reduce(np.add, map(np.abs, self.dy))

    def _in_shape(self, gradients: list[Any], inputs: Sequence[Any]) -> list[Any]:
        shape = self.y[0].shape
        return [g if g.shape == shape else np.broadcast_to(g, shape) for g in gradients]

    def sampled(self, classes: frozenset[str]) -> list[Sampled]:
        return []

    def least_expected(self, classes: frozenset[str]) -> list[Expected] | None:
        return None

    def judge(self, outputs: Sequence[Array], classes: frozenset[str]) -> list[Comparison]:
        """A full budget costs six evaluations of the formula. Most elements pass on its first term alone."""
        is_plain = all(x.shape == self.shape for x in self.case.inputs)
        if not (is_plain and self.analysis):
            return self._judge_closely(outputs, classes)
        screened, is_close_call = [], np.zeros(self.weight.size, bool)
        if self.weight.size >= _SAMPLED_FROM:  # so that the figures and counts show the full budget too
            is_close_call[::32] = True
        for k, (got, g, slot) in enumerate(zip(outputs, self.exact_values, self.slots, strict=True)):
            least = _least_budget(p := self.precision(classes, k), g, self.weight)
            screened.append(compare(got.ravel(), Expected(g, settle(g, least, ~np.isfinite(g))), slot.dtype, p.flushes))
            is_close_call |= screened[-1].wrong | (screened[-1].error > least / 4) | self._are_tied
        chosen = np.flatnonzero(is_close_call)
        if not chosen.size:
            return [replace(each.reshaped(self.shape), is_screened=True) for each in screened]
        if chosen.size > self.weight.size / 2 or self.weight.size < _SAMPLED_FROM:
            return self._judge_closely(outputs, classes)
        inputs, dy = (tuple(x.ravel()[chosen] for x in each) for each in (self.case.inputs, self.case.cotangents))
        part = ElementwiseDerivative(self.spec, replace(self.case, inputs=inputs, cotangents=dy))
        closely = part._judge_closely([got.ravel()[chosen] for got in outputs], classes)
        return [whole.updated(chosen, some, self.shape) for whole, some in zip(screened, closely, strict=True)]

    @cached_property
    def _are_tied(self) -> Array:
        return self.inputs[self.spec.wrt[0]] == self.inputs[self.spec.wrt[1]] if len(self.slots) == 2 else np.False_

    def _judge_closely(self, outputs: Sequence[Array], classes: frozenset[str]) -> list[Comparison]:
        comparisons = Truth.judge(self, outputs, classes)
        if self.analysis and self._are_tied.any() and all(slot.shape == self.shape for slot in self.slots):
            return self._with_shares_adding_up(comparisons, self.precision(classes))
        return comparisons

    def _with_shares_adding_up(self, comparisons: list[Comparison], p: Precision) -> list[Comparison]:
        """Where two inputs tie in a selection, each gets a share of what the winner would."""
        (first_wins, first_loses), (second_wins, second_loses) = (self._beside(k)[:2] for k in (0, 1))
        total, jump = first_wins + second_loses, np.abs(first_wins - first_loses)
        is_kink = (np.abs(total) / 64 < jump) & (jump <= 2 * np.abs(total)) & (jump <= _STEEPEST_KINK * self.weight)
        is_shared = self._are_tied & is_kink & (np.abs(total - (first_loses + second_wins)) <= jump / 2**16)
        got = np.clip(
            comparisons[0].got.ravel(), np.minimum(first_wins, first_loses), np.maximum(first_wins, first_loses)
        )
        share = np.where(np.isnan(got), first_wins, got)
        budget = _least_budget(p, np.abs(total) + jump, self.weight) + np.abs(total - (first_loses + second_wins))
        return [
            compare(
                c.got,
                c.expected.patched(
                    is_shared.reshape(self.shape), Expected(value.reshape(self.shape), budget.reshape(self.shape))
                ),
                c.dtype,
                p.flushes,
            )
            for c, value in zip(comparisons, (share, total - share), strict=True)
        ]

    def _forward_error(self, classes: frozenset[str], k: int) -> Array:
        position = self.forward.differentiable[k]
        budget = np.broadcast_to(self.forward.expected(classes)[position].budget, self.shape).ravel()
        return budget + self.forward.slots[position].dtype.ulp(self.y[k]) / 2

    @cached_property
    def differences(self) -> list[finite_differences.Slopes]:
        in_float64 = replace(self.case, dtype=dtypes.FLOAT64, inputs=tuple(x.reshape(self.shape) for x in self.inputs))
        exact = Forward(self.spec, in_float64)
        found = []
        for i in self.spec.wrt:
            gradient = error = np.zeros(self.weight.shape)
            for k, (y, dy) in enumerate(zip(self.y, self.dy, strict=True)):
                budget = exact.expected(frozenset())[self.forward.differentiable[k]].budget
                noise = np.broadcast_to(budget, self.shape).ravel() + dtypes.FLOAT64.ulp(y) / 2
                slope, its_error = finite_differences.elementwise(self.reference(k), self.inputs, i, y, noise)
                gradient, error = gradient + dy * slope, error + np.abs(dy) * its_error
            found.append(finite_differences.Slopes(gradient, error))
        return found

    def _beside(self, k: int) -> tuple[Array, Array, Array]:
        """The kth gradient just above its input and just below, and how far that is."""
        i = self.spec.wrt[k]
        h = np.maximum(np.abs(self.inputs[i]) * _NUDGE, 2.0**-400)
        moved = ([*self.inputs[:i], self.inputs[i] + step, *self.inputs[i + 1 :]] for step in (h, -h))
        up, down = (np.asarray(self.gradients.values(*self.dy, *each)[k], float) for each in moved)
        return up, down, h

    def _unknown_form(self, p: Precision, i: int) -> Array:
        """How the kernel writes the derivative is unknown, so terms of order 1 or x may cancel in it."""
        terms = min(budgets.typical_result(self.spec), 1.0) * self.weight
        roundings = _ROUNDINGS * p.u * (2 + np.minimum(np.abs(self.inputs[i]), _LARGEST_CANCELLING)) + 2 * p.s
        # By the product rule, what is left of them is multiplied by the other inputs.
        others = sum(np.abs(x) for j, x in enumerate(self.inputs) if j != i and x.dtype.kind == "f")
        return roundings * terms * (1 + np.minimum(others, _LARGEST_FACTOR))

    def _from_formula(self, p: Precision, k: int) -> _Slope:
        assert self.analysis
        typical = 0.0 if self.spec.has_own_budget(p.dtype) else 1.0
        g, allowed = self.exact_values[k], budgets.pointwise_bounds(self.analysis, p, self.latitude(p), typical)[k]
        if not self.formula:
            # The reference's own steps are one way to it, whose roundings are already counted.
            allowed = np.fmax(allowed - _least_budget(p, g, 0.0), self._unknown_form(p, self.spec.wrt[k]))
        up, down, h = self._beside(k)
        spread = np.maximum(np.abs(up - g), np.abs(down - g))
        is_smooth = spread <= np.maximum(np.abs(g) / 64, self.weight * np.minimum(h * 1024, 2.0**-10) + 1e-60)
        # At a kink, any slope between those of its two sides is right, but NaN is not.
        low, high = np.minimum(np.minimum(up, down), g), np.maximum(np.maximum(up, down), g)
        is_kink = np.abs(g) + spread <= _STEEPEST_KINK * self.weight
        at_kink = np.where(is_kink, (high - low) / 2 + allowed + _least_budget(p, high - low, 0.0), np.inf)
        middle = np.where(is_smooth | ~is_kink, g, (high + low) / 2)
        return _Slope(middle, np.where(is_smooth, allowed, at_kink), np.where(is_smooth, spread / h, 0.0))

    def _from_slopes(self, p: Precision, k: int) -> _Slope:
        i, (g, error, *_) = self.spec.wrt[k], self.differences[k]
        x = self.inputs[i]
        h, curvature = np.maximum(np.abs(x), 2.0**-4) * 2.0**-10, np.zeros(x.shape)
        for n, (y, dy) in enumerate(zip(self.y, self.dy, strict=True)):
            up, down = (self.reference(n)(finite_differences.replaced(self.inputs, i, x + step)) for step in (h, -h))
            curvature += np.nan_to_num(np.abs(dy) * np.abs(up - 2 * y + down) / h**2)
        is_smooth = error <= (np.abs(g) + min(budgets.typical_result(self.spec), 1.0) * self.weight) / 64
        moved_input = (INPUT_ROUNDINGS * p.u + 2 * p.s) * np.abs(x) * curvature
        budget = error + self._unknown_form(p, i) + moved_input
        # Far into a flat tail, second differences are noise; the ratio f''/f' there is of order 1.
        return _Slope(g, np.where(is_smooth, budget, np.inf), np.maximum(curvature, error))

    def _with_reuse(self, p: Precision, slope: _Slope) -> Array:
        """A backward may work from its rounded output y, through df'/dy = f''/f'."""
        g, budget, curvature = slope
        sizes = [np.abs(y) for y in self.y]
        forward_error = reduce(np.add, [self._forward_error(p.classes, k) for k in range(len(self.y))])
        steepest = _SHARPEST_BEND * self.weight + 2 * np.abs(g) / reduce(np.minimum, sizes)
        reuse = np.fmin(self.weight * curvature / np.abs(g), steepest)
        saturated = (
            0.0 if budgets.is_exact(self.spec, p) else 2 * self.weight * np.minimum(forward_error, 8 * p.dtype.eps)
        )
        is_flat = np.abs(g) < _UNDERFLOWING
        budget = budget + np.where(is_flat, saturated, np.where(curvature > 0, reuse * forward_error, 0.0))
        budget = budget + _least_budget(p, g, self.weight)
        if p.flushes:
            budget = budget + p.dtype.tiny * np.where(is_flat, 0.0, reuse)
        # A backward holds y, f' and its factors in the dtype. They may overflow though the product does not.
        fits = (reduce(np.maximum, sizes) <= p.dtype.max) & (np.abs(g) <= p.dtype.max / 16 * self.weight)
        return np.where(fits & np.isfinite(forward_error), budget, np.inf)

    def _summed(self, p: Precision, g: Array, budget: Array, slot: Output) -> Expected:
        """Over the axes along which the input was broadcast."""
        g, budget = g.reshape(self.shape), np.where(np.isfinite(g), budget, np.inf).reshape(self.shape)
        if g.shape != slot.shape:
            adding = replace(p, correlated=True).linear_error(lambda terms: summed_to(terms, slot.shape), g)
            g, budget = summed_to(g, slot.shape), summed_to(budget + p.s * np.abs(g), slot.shape) + adding
        return Expected(g, settle(g, budget, ~np.isfinite(g)))

    def derive(self, classes: frozenset[str]) -> list[Expected]:
        expected = []
        for k, slot in enumerate(self.slots):
            p = self.precision(classes, k)
            slope = self._from_formula(p, k) if self.analysis else self._from_slopes(p, k)
            expected.append(self._summed(p, slope.gradient, self._with_reuse(p, slope), slot))
        return expected


def derivative_of(forward: Forward) -> Derivative:
    kind = ElementwiseDerivative if forward.elementwise else Derivative
    return kind(forward.spec, with_cotangents(forward), forward)
