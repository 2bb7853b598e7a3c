"""The `values` check: every kind of value, in shapes that hold many."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..backend.call import Call
from ..backend.subject import Subject
from ..cases.build import PERIOD
from ..cases.case import Case, Recipe
from ..cases.purposes import Purpose
from ..formats import dtypes
from ..formats.dtypes import Array
from ..truth import samples
from ..truth.forward import Forward
from ..truth.outcome import Outcome


def recipes(subject: Subject) -> Iterable[Recipe]:
    return subject.plan.values()


def examine(subject: Subject, case: Case) -> Outcome:
    if subject.spec.is_random:
        return samples.examine(subject, case)
    if case.purpose is Purpose.LARGE and subject.spec.structure.elementwise and _repeat(case.inputs):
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
