"""The `gradient` check: a kernel's vector-Jacobian product under a random cotangent, element by element."""

import contextlib
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .. import dtypes
from ..backend.adapter import NotDifferentiable, Recorded
from ..cases.case import Case, Recipe
from ..cases.layouts import BROADCAST
from ..cases.plans import COTANGENT_SCALES, ZERO_COTANGENTS
from ..dtypes import Array
from ..errors import SpecFault, Unsupported
from ..spec.model import Spec
from . import values
from .derivative import Derivative
from .forward import Forward
from .invoke import Call, Slot
from .memory import in_context
from .outcome import NoGradient, Outcome, Problem
from .subject import Subject

UNDER_AUTOGRAD = "under autograd"


def recipes(subject: Subject) -> Iterable[Recipe]:
    spec = subject.spec
    return subject.plan.gradient(
        subject.layouts,
        spec.structure.elementwise or spec.kind == "movement" or bool(spec.gradient and spec.gradient.formula),
    )


def with_cotangent(case: Case, slot: Slot) -> Case:
    if case.cotangent is not None:
        return case
    rng = case.rng("cotangent")
    # Never near zero, which would hide an element's error. One sign makes an accumulator drift.
    dy: Array = rng.uniform(0.25, 2.0, slot.shape)
    if "same-sign" not in (case.data, case.group):
        dy = dy * (rng.integers(0, 2, slot.shape) * 2 - 1)
    if case.group == ZERO_COTANGENTS:  # as a mask or a relu downstream leaves
        dy = np.where(rng.random(slot.shape) < 0.25, 0.0, dy)
    dy = slot.dtype.cast(dy * COTANGENT_SCALES.get(case.group, 1.0))
    if case.layouts[-1:] == (BROADCAST,) and dy.ndim:
        dy = np.broadcast_to(dy[:1], dy.shape)
    return replace(case, cotangent=dy)


def _recorded(call: Call) -> Recorded:
    subject = call.subject
    assert subject.forward
    function, inputs = call.bound(subject.forward), call.inputs
    return call.guarded(lambda: subject.backend.adapter.record(function, inputs, subject.spec.wrt))


def _differentiates_any(subject: Subject) -> bool:
    for recipe in recipes(subject):
        if not subject.not_taken(recipe.attributes) and all(map(math.prod, recipe.shapes or ())):
            with contextlib.suppress(NotDifferentiable, Unsupported, SpecFault):
                _recorded(Call(subject, subject.builder.build(recipe)))
                return True
    return False


def _no_gradient(subject: Subject, truth: Derivative, reason: NotDifferentiable) -> Exception:
    """A kernel may have no gradient. One that has, but not for some inputs, fails its users there unseen."""
    expected = truth.expected(truth.precision(subject.classes))
    if any(np.any(np.abs(each.value) > each.budget) for each in expected):
        if "differentiates" not in subject.learnt:
            subject.learnt["differentiates"] = _differentiates_any(subject)
        if subject.learnt["differentiates"]:
            return Problem("no gradient", f"autograd differentiates the kernel on other input, but not here: {reason}")
    return NoGradient(f"no grad is registered, and autograd cannot differentiate the op: {reason}")


def _in_training(call: Call, truth: Forward, returned: Any) -> Outcome:
    """What is wrong with the outputs under autograd. Errors that a plain call makes too are for the other checks."""
    outputs = call.collect(returned, truth.slots)
    plain_call = Call(call.subject, call.case)
    plain = plain_call.collect(plain_call.forward(truth.slots), truth.slots)
    call.forget(plain_call.problems())
    if all(a.tobytes() == b.tobytes() for a, b in zip(outputs, plain, strict=True)):
        return Outcome()
    outcome = values.judge(truth, call, outputs)
    if not outcome.is_wrong or (_agree(outcome, plain) and values.judge(truth, plain_call, plain).is_wrong):
        return Outcome()
    outcome.outputs = [replace(each, name=f"{each.name} {UNDER_AUTOGRAD}") for each in outcome.outputs]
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


def backward(call: Call) -> list[Any]:
    """One gradient for each input in the spec's `wrt`."""
    subject, dy = call.subject, call.staged["the cotangent"].array
    spec, kernel = subject.spec, subject.kernel
    assert kernel
    if not subject.backward:
        pull_back = _recorded(call).pull_back
        return call.guarded(lambda: pull_back(dy))
    keywords = subject.keywords(kernel, call.case.attributes)
    returned = call.guarded(lambda: kernel.function(dy, *spec.arguments(call.inputs), **keywords))
    gradients = list(returned) if isinstance(returned, tuple | list) else [returned]
    if len(gradients) == len(spec.inputs):
        return [gradients[i] for i in spec.wrt]
    if len(gradients) != len(spec.wrt):
        raise Problem("outputs", f"got {len(gradients)} gradients, wanted {len(spec.inputs)}, one per input")
    return gradients


def derivative_of(spec: Spec, case: Case) -> Derivative:
    forward = Forward(spec, case)
    if not forward.slots[0].dtype.is_float:
        raise Unsupported(f"an output of {forward.slots[0].dtype.name} has no gradient")
    return Derivative(spec, with_cotangent(case, forward.slots[0]), forward)


def examine(subject: Subject, case: Case) -> Outcome:
    truth = subject.builder.derived(case, "derivative", partial(derivative_of, subject.spec, case))
    try:
        return _examine(subject, truth)
    except NotDifferentiable as reason:
        raise _no_gradient(subject, truth, reason) from None


def _first_call(call: Call, truth: Derivative) -> Outcome:
    if call.subject.backward:
        return truth.outcome(call, call.collect(backward(call), truth.slots))
    recorded, dy = _recorded(call), call.staged["the cotangent"].array
    forward = _in_training(call, truth.forward, recorded.outputs)
    gradients = call.collect(call.guarded(lambda: recorded.pull_back(dy)), truth.slots)
    return truth.outcome(call, gradients).joined(forward)


def _examine(subject: Subject, truth: Derivative) -> Outcome:
    case = truth.case
    call = Call(subject, case)
    outcome = _first_call(call, truth)
    if case.group != "reuse" or outcome.is_wrong:
        return outcome
    for later_truth, context in _later_calls(call, truth):
        later = later_truth.outcome(call, call.collect(backward(call), later_truth.slots))
        if later.is_wrong:
            return in_context(later, context)
    # A gradient may be the cotangent itself, so this call gets arrays of its own.
    other = Call(subject, case)
    held = backward(other)
    first = other.collect(held, truth.slots)
    backward(call)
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
        later = derivative_of(subject.spec, other)
        other = later.case
        if other.cotangent.shape == case.cotangent.shape:
            for staged, x in zip(call.staged.values(), (*other.inputs, other.cotangent), strict=True):
                staged.overwrite(x)
            context = "The same arrays held other values in the call before, which was right."
            yield later, context
