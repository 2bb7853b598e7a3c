"""The `values` check: every kind of value, in shapes that hold many."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from .. import dtypes
from ..cases.build import PERIOD
from ..cases.case import Case, Recipe
from ..dtypes import Array
from ..errors import SpecFault
from ..spec.consistency import literal
from ..spec.fields import listed
from ..spec.model import Entry, Spec
from . import samples
from .forward import Forward
from .invoke import Call
from .outcome import Outcome
from .subject import Subject

# Examples are typed with about seven digits.
_EXAMPLE_RTOL, _EXAMPLE_ATOL = 2e-6, 1e-7


def recipes(subject: Subject) -> Iterable[Recipe]:
    return subject.plan.values()


def check_example(spec: Spec, entry: Entry) -> None:
    """The reference gives the literal answer. The kernel is then held to the reference on the same input."""
    dtype = dtypes.FLOAT64 if "float64" in spec.dtypes else dtypes.get(spec.dtypes[0])
    formats = [dtypes.FLOAT64 if each.is_float else each for each in spec.input_formats(dtype)]
    inputs = tuple(each.cast(literal(entry[name])) for name, each in zip(spec.inputs, formats, strict=True))
    truth = Forward(spec, Case("example", "example", dtype, inputs, spec.attributes_in(entry), 0))
    stated = listed(entry["gives"]) if len(truth.values) > 1 else [entry["gives"]]
    for value, slot, gives in zip(truth.values, truth.slots, map(literal, stated), strict=False):
        value = value.reshape(slot.shape)
        if value.shape != gives.shape or not np.allclose(value, gives, _EXAMPLE_RTOL, _EXAMPLE_ATOL, equal_nan=True):
            given = ", ".join(f"{name}={entry[name]}" for name in entry if name != "gives")
            raise SpecFault(f"for the example {given}, {spec.reference} gives {value.tolist()}, not {gives.tolist()}")


def examine(subject: Subject, case: Case) -> Outcome:
    if subject.spec.is_random:
        return samples.examine(subject, case)
    if case.group == "large" and subject.spec.structure.elementwise and _repeat(case.inputs):
        return _examine_repeating(subject, case)
    truth, call = subject.builder.derived(case, "forward", lambda: Forward(subject.spec, case)), Call(subject, case)
    return judge(truth, call, truth.collect(call, call.forward(truth.slots)))


def _repeat(arrays: Sequence[Array]) -> bool:
    bits = [x.view(dtypes.of(x).unsigned).ravel() for x in arrays]
    is_long = all(x.shape == arrays[0].shape and x.size > 2 * PERIOD for x in arrays)
    return is_long and all(np.array_equal(x[PERIOD:], x[:-PERIOD]) for x in bits)


def _examine_repeating(subject: Subject, case: Case) -> Outcome:
    """Where the outputs repeat as the inputs do, the first period answers for all."""
    first = Forward(subject.spec, replace(case, inputs=tuple(x.ravel()[:PERIOD] for x in case.inputs)))
    call, slots = Call(subject, case), [slot._replace(shape=case.inputs[0].shape) for slot in first.slots]
    outputs = call.collect(call.forward(slots), slots)
    if _repeat(outputs):
        outcome = judge(first, call, [x.ravel()[:PERIOD] for x in outputs])
        if not outcome.is_wrong:
            later = outputs[0].size - PERIOD
            judged = sum(each.comparison.count for each in outcome.outputs) * later // PERIOD
            return replace(outcome, more_values=judged, more_unjudged=later * len(outputs) - judged)
    return judge(Forward(subject.spec, case), call, outputs)


def judge(truth: Forward, call: Call, outputs: Sequence[Array]) -> Outcome:
    outcome = truth.outcome(call, outputs)
    outcome.problems += truth.objections(outputs, call.subject.classes)
    return outcome
