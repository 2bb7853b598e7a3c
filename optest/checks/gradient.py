"""The `gradient` check: a kernel's vector-Jacobian product under a random cotangent, element by element."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ..backend.adapter import NotDifferentiable
from ..cases.case import Case, Recipe
from ..cases.layouts import BROADCAST
from ..dtypes import Array
from ..errors import Unsupported
from .derivative import Derivative
from .forward import Forward
from .invoke import Call, Slot
from .outcome import Outcome, Problem
from .subject import Subject


def recipes(subject: Subject) -> Iterable[Recipe]:
    spec = subject.spec
    return subject.plan.gradient(
        subject.layouts, spec.structure.elementwise or bool(spec.gradient and spec.gradient.formula)
    )


def with_cotangent(case: Case, slot: Slot) -> Case:
    if case.cotangent is not None:
        return case
    rng = case.rng("cotangent")
    # Never near zero, which would hide an element's error. One sign makes an accumulator drift.
    dy: Array = rng.uniform(0.25, 2.0, slot.shape)
    if case.data != "same-sign":
        dy = dy * (rng.integers(0, 2, slot.shape) * 2 - 1)
    dy = slot.dtype.cast(dy)
    if case.layouts[-1:] == (BROADCAST,) and dy.ndim:
        dy = np.broadcast_to(dy[:1], dy.shape)
    return replace(case, cotangent=dy)


def backward(call: Call) -> list[Any]:
    """One gradient for each input in the spec's `wrt`."""
    subject, dy = call.subject, call.staged["the cotangent"].array
    spec, kernel = subject.spec, subject.kernel
    assert kernel
    if not subject.backward:
        try:
            return call.guarded(lambda: subject.backend.adapter.vjp(call.bound(kernel), call.inputs, spec.wrt, dy))
        except NotDifferentiable as reason:
            raise Unsupported(f"no grad is registered, and autograd cannot differentiate the op: {reason}") from None
    keywords = subject.keywords(kernel, call.case.attributes)
    returned = call.guarded(lambda: kernel.function(dy, *spec.arguments(call.inputs), **keywords))
    gradients = list(returned) if isinstance(returned, tuple | list) else [returned]
    if len(gradients) == len(spec.inputs):
        return [gradients[i] for i in spec.wrt]
    if len(gradients) != len(spec.wrt):
        raise Problem("outputs", f"got {len(gradients)} gradients, wanted {len(spec.inputs)}, one per input")
    return gradients


def examine(subject: Subject, case: Case) -> Outcome:
    forward = Forward(subject.spec, case)
    if not forward.slots[0].dtype.is_float:
        raise Unsupported(f"an output of {forward.slots[0].dtype.name} has no gradient")
    case = with_cotangent(case, forward.slots[0])
    truth, call = Derivative(subject.spec, case, forward), Call(subject, case)
    return truth.outcome(call, call.collect(backward(call), truth.slots))
