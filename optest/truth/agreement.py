"""Holding a spec's reference against its examples and oracle, and its gradient against finite differences."""

import itertools
from collections.abc import Iterator

import numpy as np

from ..errors import SpecFault
from ..formats import dtypes
from ..formats.dtypes import Array
from ..spec.model import Spec
from . import oracle
from . import without_a_kernel as truths
from .derivative import Derivative
from .examples import check_example
from .forward import Forward

_ORACLE_SAMPLE, _ORACLE_CASES = 96, 24
# The reference judges float32 kernels alone, so its own error must be a small part of their budget.
_SHARE_OF_BUDGET = 1 / 16
_GRADIENT_RTOL = 1e-6


def problems(spec: Spec) -> Iterator[str]:
    for entry in spec.examples:
        try:
            check_example(spec, entry)
        except SpecFault as fault:
            yield str(fault)
    floats = [name for name in ("float32", *dtypes.GROUPS["floats"]) if name in spec.dtypes]
    if spec.oracle and floats:
        cases = itertools.islice(truths.forwards(spec, dtypes.get(floats[0])), _ORACLE_CASES)
        yield from itertools.islice(filter(None, map(_against_oracle, cases)), 1)
    if spec.gradient and spec.gradient.formula:
        yield from _against_differences(spec)


def _at(truth: Forward | Derivative, index: int) -> str:
    if not truth.elementwise:
        return f"element {index} in case {truth.case.id}"
    return ", ".join(f"{name}={x[index].item()!r}" for name, x in zip(truth.spec.inputs, truth.inputs, strict=True))


def _against_oracle(truth: Forward) -> str | None:
    spec, p = truth.spec, truth.precision(frozenset())
    expected = truth.expected(p.classes)[0]
    value, budget = (np.broadcast_to(each, truth.slots[0].shape).ravel() for each in (expected.value, expected.budget))
    inputs, chosen = truth.inputs, np.arange(value.size)
    if truth.elementwise:
        askable = np.flatnonzero(truth.askable)
        chosen = askable[:: max(1, askable.size // _ORACLE_SAMPLE)]
        inputs = tuple(x[chosen] for x in inputs)
    answer = oracle.ask(spec, inputs, truth.case.attributes)[0][0].ravel()
    value, budget = value[chosen], budget[chosen]
    agree = (np.abs(value - answer) <= _SHARE_OF_BUDGET * (budget + p.ulp(answer))) | (budget == np.inf)
    differs = ~(agree | np.isnan(answer) | (p.dtype.round(value) == p.dtype.round(answer)))
    if not differs.any():
        return None
    i = differs.argmax()
    return f"at {_at(truth, chosen[i])}, {spec.reference} gives {value[i]}, but the oracle {spec.oracle} {answer[i]}"


def _beside_differences(spec: Spec) -> Iterator[tuple[Derivative, str, Array, Array, Array]]:
    """Per input of some cases: its gradient by the formula and by differences, and the error of the second.

    That is infinite where the two cannot be compared.
    """
    seen = set()
    for truth in truths.derivatives(spec, dtypes.FLOAT64, most=5000 if spec.structure.elementwise else 400):
        # One case for each kind of data and each setting of the attributes.
        if (kind := (truth.case.group, repr(truth.case.attributes))) in seen:
            continue
        seen.add(kind)
        for slot, formula, (g, error, *_) in zip(truth.slots, truth.exact_values, truth.differences, strict=True):
            # Next to a jump the differences' own error estimate is no bound, but it is large.
            usable = np.isfinite(formula) & np.isfinite(g) & (error <= 1e-4 * (np.abs(g) + 1e-3))
            yield truth, slot.name, formula, g, np.where(usable, error, np.inf)


def _disagreement(truth: Derivative, name: str, formula: Array, g: Array, error: Array) -> str:
    differs = np.abs(formula - g) > 16 * error + _GRADIENT_RTOL * (np.abs(g) + 1e-3)
    if not differs.any():
        return ""
    i = differs.argmax()
    return (
        f"at {_at(truth, i)}, {truth.formula} gives {formula.flat[i]} for {name}, "
        f"but finite differences of the reference give {g.flat[i]}"
    )


def _against_differences(spec: Spec) -> Iterator[str]:
    compared = 0
    for each in _beside_differences(spec):
        if text := _disagreement(*each):
            yield text
            return
        compared += np.count_nonzero(np.isfinite(each[-1]))
    if not compared:
        yield "no element of the gradient could be held against finite differences"


def wrong_formula(spec: Spec) -> str:
    """Where the formula contradicts the reference. A straight-through estimate for a step function stands."""
    pairs = list(_beside_differences(spec))
    is_a_step = {name for _, name, *_ in pairs}
    is_a_step -= {name for _, name, _, g, error in pairs if np.any(np.abs(g) > 16 * error + _GRADIENT_RTOL)}
    return next(filter(None, (_disagreement(*each) for each in pairs if each[1] not in is_a_step)), "")
