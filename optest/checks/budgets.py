"""The error that a spec allows in an op's outputs."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from ..dtypes import Array
from ..errors import SpecFault
from ..judge import default_budget
from ..judge.precision import Precision
from ..judge.tracked import Trace, Tracked, error_of, trace_formula
from ..spec.model import Entry, Spec
from ..spec.sections import Tolerance
from ..spec.structure import dense_range, probe_inputs
from .infinities import events
from .truth import as_outputs, numbers

_EXACT = Tolerance.model_construct(ulp=0, strict=True)


def typical_result(spec: Spec) -> float:
    """The size of an elementwise op's result on ordinary inputs."""
    if "typical_result" not in vars(spec):
        inputs = probe_inputs(spec, [(512,)] * len(spec.inputs), dense=True)
        sizes = np.abs(numbers(as_outputs(spec.evaluate(inputs, spec.defaults))[0], spec.reference).astype(float))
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


def _from_function(
    spec: Spec, p: Precision, inputs: Sequence[Array], attributes: Entry, values: Sequence[Array]
) -> list[Array]:
    assert spec.budget
    if spec.is_traced:
        outputs = trace_formula(lambda *x: spec.evaluate(x, attributes), tuple(inputs), Trace(p))
        return [error_of(each) for each in outputs]
    answers = as_outputs(
        spec.budget(p, values[0] if len(values) == 1 else tuple(values), *spec.arguments(inputs), **attributes)
    )
    budgets = []
    for answer, value in zip(answers * len(values) if len(answers) == 1 else answers, values, strict=False):
        budget = answer.error if isinstance(answer, Tracked) else numbers(answer, spec.budget).astype(float)
        try:
            budget = np.broadcast_to(budget, value.shape)
        except ValueError:
            raise SpecFault(
                f"{spec.budget} returned shape {budget.shape} for a result of shape {value.shape}"
            ) from None
        # NaN leaves an element unjudged, which is fair where an infinite input made it.
        judges_nothing = value.size > 8 and np.isnan(budget).all()
        if np.any(budget < 0) or (judges_nothing and all(np.isfinite(x).all() for x in (value, *inputs))):
            raise SpecFault(f"{spec.budget} returned a negative or NaN budget")
        needs_room = not isinstance(answer, Tracked) and spec.tolerance_for(p.dtype) is None
        budgets.append(budget + p.narrowing(value) if needs_room else budget)
    return budgets


def allowed_error(
    spec: Spec, p: Precision, inputs: Sequence[Array], attributes: Entry, values: Sequence[Array]
) -> list[Array]:
    """One budget per output, for float64 inputs and true `values`."""
    tolerance = tolerance_of(spec, p)
    if spec.budget:
        budgets = _from_function(spec, p, inputs, attributes, values)
    elif tolerance:
        budgets = [0.0] * len(values)
    elif spec.structure.elementwise:
        budgets = default_budget.elementwise(p, _formula(spec, attributes), tuple(inputs), values, typical_result(spec))
    else:
        budgets = default_budget.general(p, _formula(spec, attributes), tuple(inputs), values)
    if tolerance:
        budgets = [b + _tolerated(spec, tolerance, p, r) for b, r in zip(budgets, values, strict=True)]
    return budgets


def _formula(spec: Spec, attributes: Entry) -> Any:
    return lambda *inputs: spec.evaluate([x.copy() for x in inputs], attributes)


def beyond_the_reference(spec: Spec, p: Precision, inputs: Sequence[Array], attributes: Entry, value: Array) -> Array:
    """Where a quickly written reference is no authority. A spec with an oracle or a budget vouches for its own."""
    vouched = spec.oracle or spec.budget or is_exact(spec, p) or isinstance(spec.reference.target, np.ufunc)
    if vouched or value.dtype.kind != "f":
        return False
    if not spec.structure.elementwise:
        broken = ~np.isfinite(value) if all(np.isfinite(x).all() for x in inputs) else np.False_
        # A quotient whose divisor overflowed is 0, whatever its true value.
        zero = value == 0
        return broken | zero if zero.any() and "overflow" in events(spec, inputs, attributes) else broken
    ranges = map(dense_range, spec.inputs.values())
    dense = reduce(np.logical_and, [(low <= x) & (x <= high) for x, (low, high) in zip(inputs, ranges, strict=True)])
    formula = _formula(spec, attributes)
    doubtful = default_budget.doubtful(p, formula, tuple(inputs), value, dense)
    # The default budget allows for an intermediate that underflows. A count of ULPs cannot.
    return doubtful | default_budget.underflows(p, formula, tuple(inputs)) if tolerance_of(spec, p) else doubtful
