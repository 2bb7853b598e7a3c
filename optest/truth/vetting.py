"""Faults in a user's spec that a check would otherwise blame on the kernel, or pass over."""

import itertools
from collections.abc import Callable

import numpy as np

from ..backend.subject import Subject
from ..errors import SpecFault
from ..formats import dtypes
from ..formats.dtypes import Array
from ..imports import is_shipped
from ..spec.model import Spec
from . import agreement, budgets
from . import without_a_kernel as truths
from .examples import check_example
from .precision import Precision

# Steps over which a smooth function is straight to float64, but across which float32 moves.
_STEP = 1.37 * 2.0**-23
_NOISE = 1e-10
_PROBED_CASES, _PROBED_FOR_WRITES = 3, 200


def _once(spec: Spec, find: Callable[[Spec], str]) -> str:
    found = vars(spec).setdefault("vetted", {})
    if find not in found:
        found[find] = "" if spec.path and is_shipped(spec.path) else find(spec)
    return found[find]


def _wrong_example(spec: Spec) -> str:
    try:
        for entry in spec.examples:
            check_example(spec, entry)
    except SpecFault as fault:
        return str(fault)
    return ""


def _unwritten(spec: Spec) -> str:
    """With a reference that leaves its inputs alone, a kernel's update would be the failure."""
    left = set(spec.written)
    for truth in itertools.islice(truths.forwards(spec, dtypes.get(spec.dtypes[0])), _PROBED_FOR_WRITES * bool(left)):
        updates = [(slot.written, value) for slot, value in zip(truth.slots, truth.values, strict=True)]
        left -= {
            i for i, value in updates if i is not None and not np.array_equal(value, truth.inputs[i], equal_nan=True)
        }
        if not left:
            break
    name = list(spec.inputs)[min(left, default=0)]
    advice = f"Update it in place there too, as in {name}[...] = new"
    return f"`mutates` names '{name}', but {spec.reference} never changes it. {advice}" if left else ""


def _wrong_formula(spec: Spec) -> str:
    return agreement.wrong_formula(spec) if spec.gradient and spec.gradient.formula else ""


def _is_rough(answers: Array) -> bool:
    """Differences of answers at even steps die away with their order where a function is smooth, however steep."""
    answers = answers[:, np.isfinite(answers).all(axis=0)]
    if not answers.size:
        return False
    second, fourth = (np.abs(np.diff(answers, order, axis=0)).max(axis=0) for order in (2, 4))
    # A tail that cancels, as in 1 + erf(x), is rough in float64 too, but only next to its own tiny values.
    sizes = np.abs(answers[0])
    noise = _NOISE * np.maximum(sizes, np.quantile(sizes, 0.75))
    return bool(np.mean((fourth > noise) & (fourth > second / 4)) > 0.1)


def _narrow_reference(spec: Spec) -> str:
    """A reference that computes in float32 is rough where one in float64 is smooth."""
    is_exact = budgets.is_exact(spec, Precision(dtypes.FLOAT64))
    if spec.typed or spec.is_random or is_exact or set(spec.returns[:1]) - {"same", "float", "accumulator"}:
        return ""
    ordinary = (each for each in truths.forwards(spec, dtypes.FLOAT64) if each.case.is_dense)
    for _, truth in zip(range(_PROBED_CASES), ordinary, strict=False):
        if not truth.slots[0].dtype.is_float or truth.values[0].size < 8:
            continue
        answers = []
        for steps in range(-2, 3):
            inputs = [x * (1 + steps * _STEP) if x.dtype.kind == "f" else x.copy() for x in truth.inputs]
            answers.append(np.ma.getdata(spec.evaluate(inputs, truth.case.attributes)[0]))
        if answers[0].dtype.name in ("float32", "float16", "bfloat16") or _is_rough(np.array(answers, np.float64)):
            return f"{spec.reference} gets float64, but computes in a narrower type. Remove its casts"
    return ""


def vet(subject: Subject) -> None:
    """Before any case. Only a float64 kernel or a gradient is sure to show up a float32 reference."""
    spec, finders = subject.spec, [_wrong_example, _unwritten]
    if subject.dtype.name == "float64" and subject.check != "errors":
        finders.append(_narrow_reference)
    if subject.check == "gradient":
        finders.append(_wrong_formula if spec.gradient and spec.gradient.formula else _narrow_reference)
    for find in finders:
        if fault := _once(spec, find):
            raise SpecFault(fault)


def reference_fault(subject: Subject) -> str:
    """After a float32 kernel has failed by errors of the size of float32's own."""
    return _once(subject.spec, _narrow_reference) if subject.dtype.name == "float32" else ""
