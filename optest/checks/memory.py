"""The `memory` check: strided and misaligned inputs, and state carried from one call to the next."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..backend.call import Call
from ..backend.problems import Problem
from ..backend.subject import Subject
from ..cases.case import Case, Recipe
from ..cases.effort import QUICK_REPEATS, QUICK_SUCCESSORS
from ..cases.purposes import Purpose
from ..cases.shapes import Form
from ..spec.effort import Effort
from ..truth import samples
from ..truth.forward import Forward
from ..truth.outcome import Outcome
from . import values

# Repeats cost about the same at any size: this many input elements in all, within these counts.
_REPEATED_ELEMENTS, _FEWEST_REPEATS, _MOST_REPEATS = 1 << 18, 48, 512


def recipes(subject: Subject) -> Iterable[Recipe]:
    return subject.plan.memory(subject.layouts)


def examine(subject: Subject, case: Case) -> Outcome:
    if case.purpose is Purpose.REPEAT:
        return values.examine(subject, case) if subject.spec.is_random else _repeat(subject, case)
    if case.purpose is Purpose.REUSE:
        return samples.examine_reuse(subject, case) if subject.spec.is_random else _reuse(subject, case)
    return values.examine(subject, case)


def in_context(outcome: Outcome, context: str) -> Outcome:
    outcome.outputs = [
        replace(each, remark=f"{each.remark} {context}".strip(), follows_a_call=True) for each in outcome.outputs
    ]
    return outcome


def _repeat(subject: Subject, case: Case) -> Outcome:
    """Races and stale scratch memory show on some calls only. Calls need not agree bit for bit."""
    truth, call = Forward(subject.spec, case), Call(subject, case)
    first = truth.collect(call, call.forward(truth.slots))
    outcome = values.judge(truth, call, first)
    size = max(sum(x.size for x in case.inputs), 1)
    count = min(max(_REPEATED_ELEMENTS // size, _FEWEST_REPEATS), _MOST_REPEATS)
    if subject.effort is Effort.QUICK:
        count = QUICK_REPEATS
    if outcome.is_wrong:
        return outcome
    number = 1
    while number <= count:
        made, returned = call.first_to_differ(truth.slots, first, count + 1 - number)
        number, outputs = number + made, truth.collect(call, returned)
        if any(a.tobytes() != b.tobytes() for a, b in zip(first, outputs, strict=True)):
            again = values.judge(truth, call, outputs)
            if again.is_wrong:
                return in_context(again, f"This was call {number} with the same input, and the first was right.")
    outcome.problems += [] if outcome.problems else call.problems()
    return outcome


def _successors(subject: Subject, case: Case) -> Iterator[Case]:
    """Cases of the same shapes that a cache could mistake for this one."""
    rng = case.rng("successors")
    other = subject.builder.build(
        Recipe(f"{case.id}/next", "dense", tuple(x.shape for x in case.inputs), case.attributes)
    )
    yield replace(case, inputs=other.inputs)
    for i, x in enumerate(other.inputs):
        one_changed = x.copy()
        spot = np.unravel_index(x.size // 2 + x.size // 7 if x.size > 7 else 0, x.shape)
        one_changed[spot] = case.inputs[i][spot]
        # The second has the same sum and extremes, and the third differs in this input alone.
        changes = [one_changed, rng.permuted(one_changed.ravel()).reshape(x.shape), case.inputs[i]]
        has_generator = list(subject.spec.inputs.values())[i].generator  # whose values may depend on each other
        for changed in changes[-1:] if has_generator else changes:
            yield subject.builder.prepared(replace(case, inputs=(*other.inputs[:i], changed, *other.inputs[i + 1 :])))


def _reuse(subject: Subject, case: Case) -> Outcome:
    """A later call must not change an earlier output, nor be answered from memory of it."""
    truth, call = Forward(subject.spec, case), Call(subject, case)
    held = call.forward(truth.slots)
    first = truth.collect(call, held)
    outcome = values.judge(truth, call, first)
    if outcome.is_wrong:
        return outcome
    is_quick = subject.effort is Effort.QUICK
    successors = list(_successors(subject, case))[: QUICK_SUCCESSORS if is_quick else None]
    for successor in successors:
        later = values.examine(subject, successor)
        if later.is_wrong:
            return in_context(later, "A call with other values of the same shape came before it, and was right.")
        if any(a.tobytes() != b.tobytes() for a, b in zip(first, truth.collect(call, held), strict=True)):
            raise Problem("output reused", "a later call changed the output of an earlier one")
    in_the_same_arrays = successors if subject.backend.adapter.has_views else []
    for successor in in_the_same_arrays:
        for staged, x in zip(call.staged.values(), successor.inputs, strict=True):
            staged.overwrite(x)
        truth = Forward(subject.spec, successor)
        later = values.judge(truth, call, truth.collect(call, call.forward(truth.slots)))
        if later.is_wrong:
            return in_context(later, "The same arrays held other values in the call before, which was right.")
    # In a spec that lists its calls, attributes and shapes go together.
    if is_quick or subject.spec.calls:
        return outcome
    for other in subject.plan.forms.variations(Form(case.group, tuple(x.shape for x in case.inputs), case.attributes)):
        if not subject.not_taken(other.attributes):
            later = values.examine(subject, subject.builder.prepared(replace(case, attributes=other.attributes)))
            if later.is_wrong:
                return in_context(later, "Calls of this shape with other attributes came before it, and were right.")
    return outcome
