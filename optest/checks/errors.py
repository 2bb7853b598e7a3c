"""The `errors` check: a backend that validates must raise on rejected dtypes and incompatible shapes."""

from collections.abc import Iterable

import numpy as np

from ..backend.call import Call
from ..backend.problems import Fatal, Problem
from ..backend.subject import Subject
from ..cases.case import Case, Recipe
from ..cases.purposes import Purpose
from ..errors import SpecFault, Unsupported
from ..formats import dtypes
from ..spec.signature import Output
from ..truth.outcome import Outcome, OutsideDomain


def recipes(subject: Subject) -> Iterable[Recipe]:
    return subject.plan.errors()


def _is_invalid(subject: Subject, case: Case) -> bool:
    if case.purpose is not Purpose.MAYBE_INVALID:
        return True
    _ = subject.spec.reference.target  # one that cannot be imported has refused nothing
    try:
        if subject.spec.structure.elementwise:
            np.broadcast_shapes(*(x.shape for x in case.inputs))
        else:
            subject.spec.evaluate([dtypes.widen(x) for x in case.inputs], case.attributes)
    except (SpecFault, ValueError):
        return True
    return False


def examine(subject: Subject, case: Case) -> Outcome:
    if not _is_invalid(subject, case):
        raise OutsideDomain
    spec = subject.spec
    registered = subject.backend.forward[spec.op].values()
    # Nothing is registered for a rejected dtype, so each of the op's functions must refuse it.
    for kernel in [subject.forward] if subject.forward else dict.fromkeys(registered):
        call = Call(subject, case)
        slots = [Output(str(k), case.dtype, case.inputs[0].shape) for k in range(max(len(spec.returns), 1))]
        try:
            call.forward(slots, kernel, **({"seed": 0} if spec.is_random else {}))
        except Fatal:
            raise
        except (Problem, Unsupported):
            continue
        what = f"{case.dtype.name} input" if case.purpose is Purpose.REJECTED_DTYPE else "these shapes and attributes"
        raise Problem("accepted", f"the kernel accepted {what}, and should have raised")
    return Outcome()
