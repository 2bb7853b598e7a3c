"""Running one check, case by case, in this process."""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np

from .. import checks
from ..backend.staging import can_hold
from ..checks import activity, floating_point
from ..checks.outcome import Fatal, Outcome, OutsideDomain, Problem
from ..checks.subject import Subject
from ..errors import SpecFault, Unsupported, UsageError
from ..results import Key, Result
from ..spec.functions import raised_at
from .known import Known
from .tally import Tally

# Cases that killed an earlier worker, and are not called again: the kind of death and its story, by case id.
Deaths = Mapping[str, tuple[str, str]]


def reason_not_to_run(subject: Subject, key: Key) -> Result | None:
    spec, backend = subject.spec, subject.backend
    if backend.unavailable:
        return key.result("skip", backend.unavailable)
    is_rejection = key.check == "errors" and key.dtype in spec.rejects
    if key.dtype not in spec.dtypes and not is_rejection:
        return key.result("skip", f"the spec of {key.op} does not cover {key.dtype}")
    if key.check == "errors" and not backend.validates:
        return key.result("skip", "the backend does not declare validates=True")
    if key.check == "gradient" and not spec.is_differentiable:
        return key.result("skip", f"the spec of {key.op} has no gradient")
    if not (subject.kernel or (is_rejection and key.op in backend.forward)):
        return key.result("unsupported", f"{key.op} is not registered for {key.dtype}")
    if not can_hold(backend, subject.dtype):
        return key.result("unsupported", f"{backend.arrays} has no {key.dtype}")
    if key.check == "gradient" and not subject.backward and not subject.has_autograd:
        return key.result("unsupported", f"no grad of {key.op} is registered for {key.dtype}")
    return None


def execute(subject: Subject, key: Key, known: Sequence[Known], deaths: Deaths | None) -> Result:
    """`deaths` is None without a supervisor. With one, a fatal error is raised for it to replace this process."""
    if result := reason_not_to_run(subject, key):
        return result
    tally = Tally(subject, key, known)
    # Overflow is a tested value, and a caller's -W error must not turn it into a failure.
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"), floating_point.judging():
        try:
            with subject.backend.adapter.scope():
                _run_cases(subject, tally, deaths)
        except (UsageError, Fatal):
            raise
        except Exception as error:
            why = error if isinstance(error, SpecFault) else f"its results could not be used: {raised_at(error)}"
            case = activity.board.read().case
            return tally.finish(f"{key.op} {key.dtype}: the spec is at fault{case and f' in case {case}'}: {why}")
    return tally.finish()


def _run_cases(subject: Subject, tally: Tally, deaths: Deaths | None) -> None:
    check = checks.BY_NAME[subject.check]
    activity.board.start_case("")
    recipes = {recipe.id: recipe for recipe in check.recipes(subject)}
    for case_id, (kind, story) in (deaths or {}).items():
        tally.add(subject.builder.build(recipes.pop(case_id)), Outcome(problems=[Problem(kind, story)]))
    for recipe in () if tally.findings else recipes.values():
        if names := subject.not_taken(recipe.attributes):
            tally.not_run[f"the kernel has no parameter '{names[0]}'"] += 1
            continue
        activity.board.start_case(recipe.id)
        try:
            case = subject.builder.build(recipe)
        except SpecFault:
            if recipe.group in ("zero-size", "0-d"):
                continue
            raise
        try:
            tally.add(case, check.examine(subject, case))
        except OutsideDomain:
            continue
        except Unsupported as reason:
            tally.not_run[str(reason) or "the kernel raised Unsupported"] += 1
        except Fatal as fatal:
            if deaths is not None:
                raise
            tally.add(case, Outcome(problems=[Problem("crash", str(fatal))]))
            return
        except Problem as problem:
            tally.add(case, Outcome(problems=[problem]))
