"""Running one check, case by case, in this process."""

import contextlib
import itertools
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from .. import checks
from ..backend import activity, floating_point
from ..backend.problems import Fatal, NoGradient, Problem
from ..backend.staging import can_hold
from ..backend.subject import Subject
from ..cases.case import Case, Recipe
from ..cases.effort import within
from ..cases.purposes import Purpose
from ..diagnosis.failure import DEATHS, Failure
from ..diagnosis.shrink import Exhausted, Probe, shrink
from ..errors import DeviceError, SpecFault, Unsupported, UsageError
from ..results.records import DEVICE, MISSING, Key, Result
from ..spec.effort import Effort
from ..spec.functions import raised_at
from ..truth import vetting
from ..truth.forward import Forward
from ..truth.outcome import Outcome, OutsideDomain
from .excuses import Excuses
from .known import Known
from .tally import Tally

# Cases that killed an earlier worker, and are not called again: the kind of death and its story, by case id.
Deaths = Mapping[str, tuple[str, str]]

_PROBE = ", shrinking "
_MOST_FATAL_PROBES = 6
_SECOND_CHANCES = 4


def lost_gradient(key: Key, why: str) -> Result:
    advice = "Give the backend one, or take `gradient` out of the spec."
    return key.error(MISSING, f"the spec of {key.op} asks for a gradient, but {key.backend} has none: {why}. {advice}")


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
    if key.check == "gradient" and not subject.backward and not subject.has_autograd:
        why = f"no grad of {key.op} is registered for {key.dtype}"
        is_lost = subject.must_differentiate and key.op not in backend.backward
        return lost_gradient(key, why) if is_lost else key.result("unsupported", why)
    return None


def reason_the_device_gives(subject: Subject, key: Key) -> Result | None:
    """This opens the device, and `reason_not_to_run` does not."""
    try:
        subject.backend.require_device()
        if not can_hold(subject.backend, subject.dtype):
            return key.result("unsupported", f"{subject.backend.arrays} has no {key.dtype}")
    except DeviceError as error:
        return key.error(DEVICE, str(error))
    return None


@contextlib.contextmanager
def conditions(subject: Subject) -> Iterator[None]:
    # Overflow is a tested value, and a caller's -W error must not turn it into a failure.
    with (
        np.errstate(all="ignore"),
        warnings.catch_warnings(action="ignore"),
        floating_point.judging(),
        subject.backend.adapter.scope(),
        subject.backend.adapter.training() if subject.check == "gradient" else contextlib.nullcontext(),
        subject.backend.adapter.wide_types(subject.backend.x64 or subject.dtype.bits == 64),
    ):
        yield


def execute(subject: Subject, key: Key, known: Sequence[Known], deaths: Deaths | None, shrinks: bool) -> Result:
    """`deaths` is None without a supervisor. With one, a fatal error is raised for it to replace this process."""
    if result := reason_not_to_run(subject, key) or reason_the_device_gives(subject, key):
        return result
    tally = Tally(subject, key, known)
    with conditions(subject):
        try:
            activity.board.start_case("")
            vetting.vet(subject)
            _run_cases(subject, tally, deaths)
            _test_the_trades(subject, tally, deaths)
            if tally.has_only_slight_errors and (fault := vetting.reference_fault(subject)):
                return key.result("error", f"{key.op} {key.dtype}: the spec is at fault: {fault}")
            # After a fatal error with no supervisor, the kernel cannot be called again.
            can_call = deaths is not None or "crash" not in tally.evidence
            if shrinks and can_call and subject.effort is not Effort.QUICK:
                for evidence in tally.evidence.values():
                    evidence.smallest = shrink(subject, evidence.first, prober(subject, known, evidence.first, deaths))
        except (UsageError, Fatal):
            raise
        except DeviceError as error:
            return tally.finish(str(error)) if tally.evidence else key.error(DEVICE, str(error))
        except Exception as error:
            why = error if isinstance(error, SpecFault) else f"its results could not be used: {raised_at(error)}"
            case = activity.board.read().case
            if subject.shapes and isinstance(error, SpecFault) and isinstance(error.__cause__, ValueError):
                why = f"{why}. Or else the op does not take the shapes that you gave"
            return tally.finish(f"{key.op} {key.dtype}: the spec is at fault{case and f' in case {case}'}: {why}")
        result = tally.finish()
    if subject.must_differentiate and result.status == "unsupported" and subject.learnt.get("lacks a gradient"):
        return lost_gradient(key, result.message)
    return result


def replay(subject: Subject, case: Case) -> list[Failure]:
    """What is wrong with one case, run alone in this process."""
    with conditions(subject):
        return Excuses(subject.spec, ()).failures(case, examine(subject, case, case.id, None))


def examine(subject: Subject, case: Case, name: str, deaths: Deaths | None) -> Outcome:
    """`name` is what the supervisor will call this attempt if it never returns."""
    activity.board.start_case(name)
    if deaths and name in deaths:
        if _PROBE not in name and not subject.spec.is_random and subject.check != "errors":
            # If the spec's own code was the killer, it kills this worker too.
            truth = Forward(subject.spec, case)
            truth.expected(subject.classes)
        return Outcome(problems=[Problem(*deaths[name])])
    try:
        with subject.backend.adapter.wide_types(subject.needs_wide_types(case)):
            return checks.BY_NAME[subject.check].examine(subject, case)
    except Fatal as fatal:
        if deaths is not None:
            raise
        return Outcome(problems=[Problem("crash", str(fatal))])
    except Problem as problem:
        return Outcome(problems=[problem])


def _run_cases(subject: Subject, tally: Tally, deaths: Deaths | None) -> None:
    recipes = within(subject.effort, subject.check, checks.BY_NAME[subject.check].recipes(subject))
    # Cases that killed a worker go first: unless they are known failures, they end the check.
    _run(subject, tally, sorted(recipes, key=lambda each: each.id not in (deaths or ())), deaths)
    if tally.is_blind and not subject.spec.structure.elementwise:
        # Sums may have cancelled by chance, and with one sign they cannot.
        plain = sorted((each for each in recipes if each.is_dense and each.size), key=lambda each: each.size)
        again = plain[:: max(len(plain) // _SECOND_CHANCES, 1)][:_SECOND_CHANCES]
        _run(subject, tally, [replace(each, data="same-sign") for each in again], deaths)


def _run(subject: Subject, tally: Tally, recipes: Sequence[Recipe], deaths: Deaths | None) -> None:
    for recipe in recipes:
        if names := subject.not_taken(recipe.attributes):
            tally.not_run[f"the kernel has no parameter '{names[0]}'"] += 1
            continue
        activity.board.start_case(recipe.id)
        try:
            case = subject.builder.build(recipe)
        except SpecFault:
            if recipe.purpose is Purpose.DEGENERATE:
                continue
            raise
        try:
            tally.add(case, examine(subject, case, recipe.id, deaths))
        except OutsideDomain:
            continue
        except Unsupported as reason:
            if isinstance(reason, NoGradient):
                subject.learnt["lacks a gradient"] = True
            tally.not_run[str(reason) or "the kernel raised Unsupported"] += 1
        if tally.evidence.keys() & DEATHS:
            return


def _test_the_trades(subject: Subject, tally: Tally, deaths: Deaths | None) -> None:
    """Where one term drowns the others, a trade can hide their loss. It must hold where all of them matter too."""
    if not tally.evidence or subject.check not in ("shapes", "memory") or subject.effort is Effort.QUICK:
        return
    for recipe in subject.plan.balanced():
        if tally.trades.best() and not subject.not_taken(recipe.attributes):
            case = subject.builder.build(recipe)
            with contextlib.suppress(Unsupported):
                outcome = examine(subject, case, f"{case.id}{_PROBE}trades 0", deaths)
                if outcome.rejudge and outcome.is_wrong:
                    tally.trades.narrow(case, outcome)


def prober(subject: Subject, known: Sequence[Known], failure: Failure, deaths: Deaths | None) -> Probe:
    """Probes are numbered, and the search is the same each time. So a new worker picks up where one died."""
    excuses, numbers = Excuses(subject.spec, known), itertools.count()
    fatal = {name: death for name, death in (deaths or {}).items() if _PROBE in name}
    # Each death costs a new worker, and a hang or a runaway allocation costs seconds more.
    is_costly = any(kind == "timeout" or "GiB of memory" in story for kind, story in (deaths or {}).values())
    is_last_worker = is_costly or len(fatal) >= _MOST_FATAL_PROBES
    last = max((int(name.rpartition(" ")[2]) for name in fatal if f"{_PROBE}{failure.kind} " in name), default=-1)

    def probe(case: Case) -> Failure | None:
        number = next(numbers)
        if is_last_worker and number > last:
            raise Exhausted
        try:
            outcome = examine(subject, case, f"{case.id}{_PROBE}{failure.kind} {number}", deaths)
        except (OutsideDomain, Unsupported):
            return None
        return next((each for each in excuses.failures(case, outcome) if each.manner == failure.manner), None)

    return probe
