"""What is left of a case's outcome once known failures are taken out."""

from collections.abc import Sequence

from ..cases.case import Case
from ..checks.outcome import Judged, Outcome
from ..diagnosis.failure import STATEFUL, VALUE, Failure
from ..dtypes import Array
from ..spec.model import Spec
from .known import Known


class Excuses:
    def __init__(self, spec: Spec, known: Sequence[Known]) -> None:
        self.spec, self.known = spec, known
        self.used: set[int] = set()

    def unexcused(self, case: Case, output: Judged) -> Array:
        wrong = remaining = output.comparison.wrong
        for i, entry in enumerate(self.known if wrong.any() else ()):
            if (covered := wrong & entry.covered(self.spec, case, output)).any():
                self.used.add(i)
                remaining = remaining & ~covered
        return remaining

    def failures(self, case: Case, outcome: Outcome) -> list[Failure]:
        # The case as it was run holds its cotangent. A sequence of calls is known by its first.
        case, later = (case, outcome.case) if case.group in STATEFUL else (outcome.case or case, None)
        found = []
        for problem in outcome.problems:
            covering = {
                i for i, each in enumerate(self.known) if each.covers(self.spec, case, problem.kind, str(problem))
            }
            self.used |= covering
            found += [] if covering else [Failure(problem.kind, case, str(problem))]
        for output in outcome.outputs:
            if (wrong := self.unexcused(case, output)).any():
                found.append(Failure(VALUE, case, output=output, wrong=wrong, later=later))
        return found
