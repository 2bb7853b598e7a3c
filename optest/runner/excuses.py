"""What is left of a case's outcome once known failures are taken out."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..backend.problems import Problem
from ..cases.case import Case
from ..diagnosis.failure import VALUE, Failure
from ..formats.dtypes import Array
from ..spec.model import Spec
from ..truth.outcome import Judged, Outcome
from .known import Known, scope
from .known.sightings import Owner, Sightings


class _Match(NamedTuple):
    """What of a failure lies in one entry's place, and what of that it excuses: a mask, or a bool for a problem."""

    number: int
    placed: Array
    excused: Array
    is_bounded: bool


class Excuses:
    def __init__(self, spec: Spec, known: Sequence[Known], sightings: Sightings | None = None) -> None:
        self.spec, self.known, self.sightings = spec, known, sightings
        self.used: set[int] = set()
        # Entries in whose place a failure lay that they did not excuse, and whether they have a bound.
        self.passed_over: dict[int, bool] = {}

    def _value_matches(self, case: Case, output: Judged) -> Iterator[_Match]:
        wrong, dtype = output.comparison.wrong, output.comparison.dtype
        for number, entry in enumerate(self.known):
            if entry.kind == VALUE and (placed := wrong & entry.elements(self.spec, case, output)).any():
                alternatives = entry.alternatives(self.spec.op, case.dtype.name)
                bounded = [each[-1] for each in alternatives if scope.bounds_values(each, dtype)]
                masks = (placed if way is entry else way.elements(self.spec, case, output) for way in bounded)
                yield _Match(number, placed, placed & reduce(np.logical_or, masks, np.False_), bool(bounded))

    def _problem_matches(self, case: Case, problem: Problem) -> Iterator[_Match]:
        for number, entry in enumerate(self.known):
            if entry.kind == problem.kind and entry.has_problem(self.spec, case, problem):
                alternatives = entry.alternatives(self.spec.op, case.dtype.name)
                bounded = [each[-1] for each in alternatives if scope.bounds_problem(each, problem)]
                is_excused = any(way.has_problem(self.spec, case, problem) for way in bounded)
                yield _Match(number, np.True_, np.bool_(is_excused), bool(bounded))

    def unexcused(self, case: Case, output: Judged) -> Array:
        wrong = output.comparison.wrong
        for match in self._value_matches(case, output) if wrong.any() else ():
            wrong = wrong & ~match.excused
        return wrong

    def _share_out(self, whole: Array, matches: list[_Match]) -> tuple[Array, list[tuple[Owner, Array]]]:
        """What no entry excuses, and each part of the failure with the entry in whose place it lies."""
        left = reduce(lambda rest, match: rest & ~match.excused, matches, whole)
        parts, stray = [], left
        for match in matches:
            digest, missed = self.known[match.number].digest, left & match.placed
            if match.excused.any():
                self.used.add(match.number)
                parts.append((Owner(digest, is_excused=True), match.excused))
            if missed.any():
                self.passed_over[match.number] = match.is_bounded
                parts.append((Owner(digest, is_unbounded=not match.is_bounded), missed))
            stray = stray & ~missed
        return left, [*parts, (Owner(), stray)] if stray.any() else parts

    def failures(self, case: Case, outcome: Outcome) -> list[Failure]:
        # The case as it was run holds its cotangent. A sequence of calls is known by its first.
        case, later = (case, outcome.case) if case.purpose.is_stateful else (outcome.case or case, None)
        found = []
        for problem in outcome.problems:
            is_left, parts = self._share_out(np.True_, list(self._problem_matches(case, problem)))
            if is_left:
                found.append(Failure(problem.kind, case, str(problem)))
            if self.sightings:
                for owner, _ in parts:
                    self.sightings.add_problem(owner, case, problem)
        for output in (each for each in outcome.outputs if each.comparison.wrong.any()):
            wrong, parts = self._share_out(output.comparison.wrong, list(self._value_matches(case, output)))
            if wrong.any():
                found.append(Failure(VALUE, case, output=output, wrong=np.asarray(wrong), later=later))
            if self.sightings:
                for owner, mask in parts:
                    self.sightings.add_values(owner, case, output, np.asarray(mask))
        return found
