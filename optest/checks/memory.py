"""The `memory` check: strided and misaligned inputs, and state carried from one call to the next."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..cases.case import Case, Recipe
from ..cases.shapes import Form
from . import samples, values
from .forward import Forward
from .invoke import Call
from .outcome import Outcome, Problem
from .subject import Subject

# Repeats cost about the same at any size: this many input elements in all, within these counts.
_REPEATED_ELEMENTS, _FEWEST_REPEATS, _MOST_REPEATS = 1 << 18, 48, 512


def recipes(subject: Subject) -> Iterable[Recipe]:
    return subject.plan.memory(subject.layouts)


def examine(subject: Subject, case: Case) -> Outcome:
    if case.group == "repeat":
        return values.examine(subject, case) if subject.spec.is_random else _repeat(subject, case)
    if case.group == "reuse":
        return samples.examine_reuse(subject, case) if subject.spec.is_random else _reuse(subject, case)
    return values.examine(subject, case)


def in_context(outcome: Outcome, context: str) -> Outcome:
    outcome.outputs = [replace(each, remark=f"{each.remark} {context}".strip()) for each in outcome.outputs]
    return outcome


def _repeat(subject: Subject, case: Case) -> Outcome:
    """Races and stale scratch memory show on some calls only. Calls need not agree bit for bit."""
    truth, call = Forward(subject.spec, case), Call(subject, case)
    first = truth.collect(call, call.forward(truth.slots))
    outcome = values.judge(truth, call, first)
    size = max(sum(x.size for x in case.inputs), 1)
    count = min(max(_REPEATED_ELEMENTS // size, _FEWEST_REPEATS), _MOST_REPEATS)
    for number in range(2, 2 + (0 if outcome.is_wrong else count)):
        outputs = truth.collect(call, call.forward(truth.slots))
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
        for changed in (one_changed, rng.permuted(one_changed.ravel()).reshape(x.shape), case.inputs[i]):
            yield subject.builder.prepared(replace(case, inputs=(*other.inputs[:i], changed, *other.inputs[i + 1 :])))


def _reuse(subject: Subject, case: Case) -> Outcome:
    """A later call must not change an earlier output, nor be answered from memory of it."""
    truth, call = Forward(subject.spec, case), Call(subject, case)
    held = call.forward(truth.slots)
    first = truth.collect(call, held)
    outcome = values.judge(truth, call, first)
    successors = [] if outcome.is_wrong else list(_successors(subject, case))
    for successor in successors:
        later = values.examine(subject, successor)
        if later.is_wrong:
            return in_context(later, "A call with other values of the same shape came before it, and was right.")
        if any(a.tobytes() != b.tobytes() for a, b in zip(first, truth.collect(call, held), strict=True)):
            raise Problem("output reused", "a later call changed the output of an earlier one")
    for successor in successors if subject.backend.adapter.has_views else ():
        for staged, x in zip(call.staged.values(), successor.inputs, strict=True):
            staged.overwrite(x)
        truth = Forward(subject.spec, successor)
        later = values.judge(truth, call, truth.collect(call, call.forward(truth.slots)))
        if later.is_wrong:
            return in_context(later, "The same arrays held other values in the call before, which was right.")
    form = Form(case.group, tuple(x.shape for x in case.inputs), case.attributes)
    # In a spec that lists its calls, attributes and shapes go together.
    for other in subject.plan.forms.variations(form) if successors and not subject.spec.calls else ():
        if not subject.not_taken(other.attributes):
            later = values.examine(subject, subject.builder.prepared(replace(case, attributes=other.attributes)))
            if later.is_wrong:
                return in_context(later, "Calls of this shape with other attributes came before it, and were right.")
    return outcome
