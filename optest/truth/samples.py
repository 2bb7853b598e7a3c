"""Drawing from a random op, and what holds of any sample however small. Also a spec's own checker."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..backend.call import Call
from ..backend.problems import Problem
from ..backend.subject import Subject
from ..cases.case import Case
from ..errors import SpecFault
from ..formats import dtypes
from ..formats.arrays import bare
from ..formats.dtypes import Array
from ..judge import statistics
from ..spec.effort import Effort
from ..spec.model import Spec
from ..spec.signature import Output
from .outcome import Outcome

_STUCK_SEEDS = 24
_RARE = 0.17  # a value this likely comes up on all those seeds with probability below 1e-18


def ask_checker(spec: Spec, case: Case, outputs: Sequence[Array]) -> list[Problem]:
    """A checker objects by a failed assert, or by returning False or a sentence."""
    if spec.checker is None:
        return []
    got = bare([each.copy() for each in outputs])
    try:
        answer = spec.checker(got, *spec.arguments([x.copy() for x in case.inputs]), **case.attributes)
    except SpecFault as fault:
        if not isinstance(fault.__cause__, AssertionError):
            raise
        answer = str(fault.__cause__) or str(fault)
    if answer is None or (not isinstance(answer, str) and np.all(answer)):
        return []
    return [Problem("checker", f"{spec.checker}: {answer if isinstance(answer, str) else 'returned False'}")]


def law_of(spec: Spec, case: Case, index: Any = ...) -> Any:
    """The distribution of the draws for some of the case's parameters."""
    law = spec.evaluate([dtypes.widen(np.asarray(x[index])) for x in case.inputs], case.attributes)[0]
    if not all(hasattr(law, name) for name in ("cdf", "ppf", "support")):
        raise SpecFault(
            f"{spec.reference} must return a distribution with cdf, ppf and support, as scipy.stats.norm does"
        )
    return law


def slot_of(spec: Spec, case: Case) -> Output:
    shape = case.inputs[0].shape
    if spec.distribution.joint:
        row = replace(case, inputs=tuple(np.ones(shape[-1:], x.dtype) for x in case.inputs))
        shape = shape[:-1] + np.shape(law_of(spec, row).cdf(0.5))
    return Output(
        "the sample",
        spec.output_format(0, case.dtype, case.attributes, "f" if case.dtype.is_float else "i"),
        shape,
    )


def seed_of(case: Case) -> int:
    return int(case.rng("seed").integers(1, 1 << 30))


def draw(call: Call, slot: Output, seed: int) -> Array:
    return call.collect(call.forward([slot], seed=seed), [slot])[0]


def _undrawn(call: Call, slot: Output, sample: Array) -> list[Problem]:
    """An element that no seed changes, or that always copies its neighbour. A large sample would hide a few."""
    spec, case = call.subject.spec, call.case
    law, same = law_of(spec, case), np.ones(sample.shape, bool)
    if hasattr(law, "pmf") or not slot.dtype.is_float or call.subject.effort is Effort.QUICK:
        return []
    twins = sample.ravel()[1:] == sample.ravel()[:-1]
    for step in range(1, _STUCK_SEEDS + 1):
        # Far apart, so that a kernel which merely wastes a seed's low bits is left to the seed test.
        again = draw(call, slot, seed_of(case) + step * 1_000_003)
        same &= again == sample
        twins &= again.ravel()[1:] == again.ravel()[:-1]
        if twins.any():
            twins &= statistics.mass_at(again.astype(np.float64), law, slot.dtype).ravel()[1:] < _RARE
        if not (same.any() or twins.any()):
            return []
    wide = sample.astype(np.float64)
    same &= statistics.mass_at(wide, law, slot.dtype) < _RARE
    if not same.any():
        # The components of one joint draw may be tied to each other.
        if spec.distribution.joint or not twins.any():
            return []
        first = int(twins.argmax())
        return [Problem("dependence", f"draws {first} and {first + 1} are equal for all of {step + 1} seeds")]
    index = np.argwhere(same)[0].tolist()
    return [Problem("distribution", f"the draw at {index} is {wide[tuple(index)]} for all of {step + 1} seeds")]


def examine(subject: Subject, case: Case) -> Outcome:
    call, slot = Call(subject, case), slot_of(subject.spec, case)
    sample = draw(call, slot, seed_of(case))
    problems = call.problems()
    if sample.size:
        wide = sample.astype(np.float64)
        low, high = law_of(subject.spec, case).support()
        if (outside := ~((low <= wide) & (wide <= high) & np.isfinite(wide))).any():
            index = np.argwhere(outside)[0].tolist()
            raise Problem("support", f"the draw at {index} is {wide[tuple(index)]}, which is outside the support")
        problems += ask_checker(subject.spec, case, [sample]) + _undrawn(call, slot, sample)
    return Outcome(problems=problems, more_values=sample.size)


def examine_reuse(subject: Subject, case: Case) -> Outcome:
    call, slot = Call(subject, case), slot_of(subject.spec, case)
    held = call.forward([slot], seed=seed_of(case))
    first = call.collect(held, [slot])[0]
    draw(call, slot, seed_of(case) + 1)
    if first.tobytes() != call.collect(held, [slot])[0].tobytes():
        raise Problem("output reused", "a later call changed the output of an earlier one")
    return Outcome(problems=call.problems(), more_values=first.size)
