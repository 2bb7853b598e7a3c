"""The `gradient` check: a kernel's vector-Jacobian product under a random cotangent, element by element."""

import contextlib
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..backend.adapter import NotDifferentiable, Recorded
from ..backend.call import Call
from ..backend.problems import Fatal, NoGradient, Problem
from ..backend.subject import Subject
from ..cases.case import Case, Recipe
from ..cases.effort import within
from ..cases.purposes import Purpose
from ..errors import SpecFault, Unsupported
from ..formats import dtypes
from ..formats.arrays import as_outputs, bare
from ..formats.dtypes import Array
from ..spec.model import Spec
from ..truth.derivative import Derivative, picked
from ..truth.elementwise_derivative import derivative_of
from ..truth.forward import Forward
from ..truth.outcome import Outcome, OutsideDomain
from . import values
from .memory import in_context


def _is_traceable(subject: Subject) -> bool:
    """Whether the reference's own steps give its gradient, which then costs a few calls at any size."""
    if "traceable" not in subject.learnt:
        form = subject.plan.typical()
        truth = truth_of(subject.spec, subject.builder.build(Recipe("probe", "dense", form.shapes, form.attributes)))
        subject.learnt["traceable"] = truth.analysis is not None
    return subject.learnt["traceable"]


def recipes(subject: Subject) -> Iterable[Recipe]:
    spec = subject.spec
    is_cheap = spec.structure.elementwise or spec.kind == "movement" or bool(spec.gradient and spec.gradient.formula)
    with contextlib.suppress(Unsupported, OutsideDomain):
        is_cheap = is_cheap or _is_traceable(subject)
    return subject.plan.gradient(subject.layouts, is_cheap)


def truth_of(spec: Spec, case: Case) -> Derivative:
    return derivative_of(Forward(spec, case))


def _recorded(call: Call, truth: Derivative) -> Recorded:
    subject, adapter = call.subject, call.subject.backend.adapter
    assert subject.forward
    kernel, spec, forward = call.bound(subject.forward), subject.spec, truth.forward

    def function(*leaves: Array) -> Any:
        inputs = [adapter.copy(x) if i in spec.written else x for i, x in enumerate(leaves)]
        return call.with_updates(kernel(*inputs), inputs, len(forward.slots) > len(spec.written))

    return call.guarded(lambda: adapter.record(function, call.inputs, spec.wrt, forward.differentiable))


def _differentiates_any(subject: Subject) -> bool:
    for recipe in within(subject.effort, "gradient", recipes(subject)):
        is_plain = not recipe.layouts and all(map(math.prod, recipe.shapes or ()))
        if is_plain and not subject.not_taken(recipe.attributes):
            with contextlib.suppress(NotDifferentiable, Unsupported, SpecFault, OutsideDomain):
                truth = truth_of(subject.spec, subject.builder.build(recipe))
                _recorded(Call(subject, truth.case), truth)
                return True
    return False


def _no_gradient(subject: Subject, truth: Derivative, reason: NotDifferentiable) -> Exception:
    """A kernel may have no gradient. One that has, but not for some inputs, fails its users there unseen."""
    expected = truth.expected(subject.classes)
    if any(np.any(np.abs(each.value) > each.budget) for each in expected):
        if "differentiates" not in subject.learnt:
            subject.learnt["differentiates"] = _differentiates_any(subject)
        if subject.learnt["differentiates"]:
            return Problem("no gradient", f"autograd differentiates the kernel on other input, but not here: {reason}")
    return NoGradient(f"no grad is registered, and autograd cannot differentiate the op: {reason}")


def _in_training(call: Call, truth: Forward, returned: Any) -> Outcome:
    """What is wrong with the outputs under autograd. Errors that a plain call makes too are for the other checks."""
    plain_call = Call(call.subject, call.case)
    try:
        plain = truth.collect(plain_call, plain_call.forward(truth.slots))
    except Fatal:
        raise
    except (Problem, Unsupported):
        return Outcome()
    outputs = truth.collect(call, returned)
    call.forget(plain_call.problems())
    if all(a.tobytes() == b.tobytes() for a, b in zip(outputs, plain, strict=True)):
        return Outcome()
    outcome = values.judge(truth, call, outputs)
    if not outcome.is_wrong or (_agree(outcome, plain) and values.judge(truth, plain_call, plain).is_wrong):
        return Outcome()
    outcome.outputs = [
        replace(each, name=f"{each.name} under autograd", is_under_autograd=True) for each in outcome.outputs
    ]
    return outcome


def _agree(outcome: Outcome, plain: list[Array]) -> bool:
    """Whether each wrong element is off by about as much in the plain call."""
    for output, other in zip(outcome.outputs, map(dtypes.widen, plain), strict=True):
        c = output.comparison
        is_alike = (c.got == other) | ((c.got != c.got) & (other != other))
        if c.dtype.is_float:
            is_alike |= np.abs(c.got - other) <= c.error / 2
        if (c.wrong & ~is_alike).any():
            return False
    return not outcome.problems


def backward(call: Call, truth: Derivative) -> list[Any]:
    """One gradient for each input in the spec's `wrt`."""
    subject, dy = call.subject, call.cotangents
    spec, kernel = subject.spec, subject.kernel
    assert kernel
    if not subject.backward:
        pull_back = _recorded(call, truth).pull_back
        return call.guarded(lambda: pull_back(dy))
    keywords = subject.keywords(kernel, call.case.attributes)
    call.restore()
    returned = as_outputs(call.guarded(lambda: kernel.function(bare(dy), *spec.arguments(call.inputs), **keywords)))
    if (gradients := picked(spec, returned)) is None:
        raise Problem("outputs", f"got {len(returned)} gradients, wanted {len(spec.inputs)}, one per input")
    return gradients


def examine(subject: Subject, case: Case) -> Outcome:
    truth = subject.builder.derived(case, "derivative", partial(truth_of, subject.spec, case))
    try:
        return _examine(subject, replace(case, cotangents=truth.case.cotangents), truth)
    except NotDifferentiable as reason:
        raise _no_gradient(subject, truth, reason) from None


def _first_call(call: Call, truth: Derivative) -> Outcome:
    if call.subject.backward:
        return truth.outcome(call, call.collect(backward(call, truth), truth.slots))
    recorded, dy = _recorded(call, truth), call.cotangents
    forward = _in_training(call, truth.forward, recorded.outputs)
    gradients = call.collect(call.guarded(lambda: recorded.pull_back(dy)), truth.slots)
    return truth.outcome(call, gradients).joined(forward)


def _examine(subject: Subject, case: Case, truth: Derivative) -> Outcome:
    call = Call(subject, case)
    outcome = _first_call(call, truth)
    if case.purpose is not Purpose.REUSE or outcome.is_wrong:
        return outcome
    for later_truth, context in _later_calls(call, truth):
        later = later_truth.outcome(call, call.collect(backward(call, later_truth), later_truth.slots))
        if later.is_wrong:
            return in_context(later, context)
    # A gradient may be the cotangent itself, so this call gets arrays of its own.
    other = Call(subject, case)
    held = backward(other, truth)
    first = other.collect(held, truth.slots)
    backward(call, truth)
    if any(a.tobytes() != b.tobytes() for a, b in zip(first, other.collect(held, truth.slots), strict=True)):
        raise Problem("output reused", "a later call changed the gradient from an earlier one")
    return outcome


def _later_calls(call: Call, truth: Derivative) -> Iterator[tuple[Derivative, str]]:
    """Set `call` up to run again, as a training loop does: first as it is, then with new values in its arrays."""
    yield truth, "This was the second call with the same input, and the first was right."
    subject, case = call.subject, call.case
    if subject.backend.adapter.has_views:
        shapes = tuple(x.shape for x in case.inputs)
        other = subject.builder.build(Recipe(f"{case.id}/next", "dense", shapes, case.attributes))
        later = truth_of(subject.spec, other)
        other = later.case
        if [dy.shape for dy in other.cotangents] == [dy.shape for dy in case.cotangents]:
            for staged, x in zip(call.staged.values(), (*other.inputs, *other.cotangents), strict=True):
                staged.overwrite(x)
            context = "The same arrays held other values in the call before, which was right."
            yield later, context
