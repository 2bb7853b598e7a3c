"""The error that a spec allows in an op's outputs."""

from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np

from ..errors import SpecFault
from ..formats.arrays import as_outputs, bare, row_rms
from ..formats.dtypes import FLOAT64, Array, Format
from ..imports import is_shipped
from ..judge.spread import NEGLIGIBLE_ROUNDINGS
from ..spec.model import Entry, Spec
from ..spec.sections import Tolerance
from ..spec.structure import probe_inputs
from .formula import Analysis, Formula
from .model import black_box
from .model.evaluation import Model
from .model.latitude import INPUT_ROUNDINGS, Latitude
from .model.numpy_arrays import Traced
from .precision import Precision
from .truth import numbers

_EXACT = Tolerance.model_construct(ulp=0, strict=True)


def typical_result(spec: Spec) -> float:
    """The size of an elementwise op's result on ordinary inputs."""
    if "typical_result" not in vars(spec):
        inputs = probe_inputs(spec, [(512,)] * len(spec.inputs), dense=True)
        sizes = np.abs(numbers(spec.evaluate(inputs, spec.defaults)[0], spec.reference).astype(float))
        sizes = sizes[np.isfinite(sizes)]
        # The RMS, unless a pole or an exponential makes it no size that the op often has.
        typical = min(np.sqrt(np.mean(sizes**2)), 8 * max(np.median(sizes), 1.0)) if sizes.size else 1.0
        vars(spec)["typical_result"] = float(typical)
    return vars(spec)["typical_result"]


def tolerance_of(spec: Spec, p: Precision) -> Tolerance | None:
    return spec.tolerance_for(p.dtype) or (_EXACT if spec.kind == "movement" and not spec.budget else None)


def is_exact(spec: Spec, p: Precision) -> bool:
    tolerance = tolerance_of(spec, p)
    return tolerance is not None and tolerance.is_exact and not spec.is_traced


def is_modelled(spec: Spec, p: Precision) -> bool:
    """Whether the error model alone sets the budget."""
    return tolerance_of(spec, p) is None and (spec.is_traced or spec.budget is None)


def _tolerated(spec: Spec, tolerance: Tolerance, p: Precision, r: Array) -> Array:
    ulps = tolerance.ulp or 0
    if p.fast_math:
        ulps = tolerance.fast_math if tolerance.fast_math is not None else ulps and ulps + 2
    allowed: Array = tolerance.atol or 0.0
    if tolerance.rtol:
        allowed = allowed + tolerance.rtol * np.abs(r)
    if p.dtype.name in spec.tolerance:  # stated for this very dtype, so in its own ULPs
        return allowed + ulps * p.dtype.ulp(r)
    if ulps:
        allowed = allowed + ulps * p.ulp(r)
    if tolerance.strict or tolerance.ulp is None or spec.is_traced:
        return allowed
    # Good 16-bit kernels use fast float32 instructions inside. Truncation must still fail the exact ops.
    return allowed + p.narrowing(r) / (8 if tolerance.is_exact else 1)


def least_ulps(spec: Spec, p: Precision) -> float:
    """ULPs of the output that every element's budget reaches, whatever its input."""
    tolerance = tolerance_of(spec, p)
    if tolerance is None:
        return 0.0
    # Only the part counted in ULPs, at a subnormal and at a normal value.
    probes, in_ulps = np.array([0.0, 1.0]), tolerance.model_copy(update={"rtol": None, "atol": None})
    return float(np.min(_tolerated(spec, in_ulps, p, probes) / p.dtype.ulp(probes)))


def largest_input(inputs: Sequence[Array]) -> Array:
    return reduce(np.fmax, [np.abs(x) for x in inputs if x.dtype.kind == "f"], 0.0)


def pointwise_bounds(analysis: Analysis, p: Precision, latitude: Latitude, typical: float) -> list[Array]:
    """For any stable way to compute an elementwise formula, in which terms of `typical` size may cancel."""
    if analysis.outputs is None:
        return black_box.pointwise_bounds(analysis.formula.values, analysis.inputs, analysis.values, typical, p)
    model = analysis.model(range(len(analysis.outputs)), p, latitude)
    if len(model.arithmetic) <= 1 or not typical:  # one library function has no terms that could cancel
        return model.bounds
    floor = INPUT_ROUNDINGS * p.u * np.fmin(largest_input(analysis.inputs), typical)
    return [bound + floor for bound in model.bounds]


def with_room_to_cancel(bound: Array, value: Array, p: Precision) -> Array:
    """Another algorithm may reach an element as the difference of terms as large as its neighbours."""
    return bound + INPUT_ROUNDINGS * p.u * row_rms(value) if value.dtype.kind == "f" else bound


def least_room(value: Array, p: Precision) -> Array:
    """A part of that room which is within any sampled budget too."""
    return np.broadcast_to(NEGLIGIBLE_ROUNDINGS * p.u * row_rms(value), value.shape)


def formula_of(spec: Spec, attributes: Entry) -> Formula:
    is_own = spec.path is None or not is_shipped(spec.path)
    return Formula(
        lambda *arrays: spec.call(arrays, attributes), spec.reference_device, spec.reference if is_own else None
    )


class Budgets:
    """For float64 inputs, and the outputs that the reference gives for them, which have these formats."""

    def __init__(
        self, spec: Spec, inputs: Sequence[Array], attributes: Entry, values: Sequence[Array], formats: Sequence[Format]
    ) -> None:
        self.spec, self.inputs, self.attributes, self._values, self._formats = spec, inputs, attributes, values, formats

    @cached_property
    def analysis(self) -> Analysis:
        are_wide = [each.is_wide for each in self.spec.signature(FLOAT64)]
        return Analysis(formula_of(self.spec, self.attributes), self.inputs, are_wide, self._values)

    @cached_property
    def latitude(self) -> Latitude:
        pairs = zip(self.analysis.outputs or (), self._formats, strict=False)
        stored = {step: dtype for step, dtype in pairs if dtype.is_narrow and dtype.bits == 16}
        return Latitude(any_algorithm=not self.spec.is_traced, stored=stored)

    def model(self, positions: Sequence[int], p: Precision) -> Model:
        if self.spec.is_traced and self.analysis.outputs is None and not self.analysis.is_too_long:
            raise SpecFault(f"{self.spec.reference} cannot be traced: {self.analysis.why_untraced}")
        return self.analysis.model(positions, p, self.latitude)

    def _from_function(self, p: Precision, values: Sequence[Array]) -> list[Array]:
        spec, inputs = self.spec, self.inputs
        assert spec.budget
        answers = as_outputs(spec.budget(p, bare(values), *spec.arguments(inputs), **self.attributes))
        budgets = []
        for answer, value in zip(answers * len(values) if len(answers) == 1 else answers, values, strict=False):
            is_tracked = isinstance(answer, Traced)
            budget = Model([answer.step], p, Latitude()).bounds[0] if is_tracked else numbers(answer, spec.budget)
            try:
                budget = np.broadcast_to(budget.astype(float), value.shape)
            except ValueError:
                raise SpecFault(
                    f"{spec.budget} returned shape {budget.shape} for a result of shape {value.shape}"
                ) from None
            # NaN leaves an element unjudged, which is fair where an infinite input made it.
            judges_nothing = value.size > 8 and np.isnan(budget).all()
            if np.any(budget < 0) or (judges_nothing and all(np.isfinite(x).all() for x in (value, *inputs))):
                raise SpecFault(f"{spec.budget} returned a negative or NaN budget")
            needs_room = not is_tracked and spec.tolerance_for(p.dtype) is None
            budgets.append(budget + p.narrowing(value) if needs_room else budget)
        return budgets

    def _derived(self, positions: Sequence[int], p: Precision, values: Sequence[Array]) -> list[Array]:
        spec = self.spec
        if spec.is_traced:
            return self.model(positions, p).bounds
        if spec.budget:
            budgets = self._from_function(p, values)
            return [budgets[k] for k in positions]
        if tolerance_of(spec, p):
            return [0.0] * len(positions)
        if spec.structure.elementwise:
            are_floats = all(self._formats[k].is_float for k in positions)
            bounds = pointwise_bounds(self.analysis, p, self.latitude, typical_result(spec) * are_floats)
            return [bounds[k] for k in positions]
        bounds = self.model(positions, p).bounds
        return [with_room_to_cancel(bound, values[k], p) for bound, k in zip(bounds, positions, strict=True)]

    def allowed(self, positions: Sequence[int], p: Precision, values: Sequence[Array]) -> list[Array]:
        """The worst-case budgets of some outputs of one kind and precision, whose right results are `values`."""
        if not self._formats[positions[0]].is_float:
            may_jump = is_modelled(self.spec, p) and any(x.dtype.kind == "f" for x in self.inputs)
            return self._derived(positions, p, values) if may_jump else [0.0] * len(positions)
        budgets = self._derived(positions, p, values)
        if tolerance := tolerance_of(self.spec, p):
            return [
                each + _tolerated(self.spec, tolerance, p, values[k])
                for each, k in zip(budgets, positions, strict=True)
            ]
        return budgets
