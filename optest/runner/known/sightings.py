"""What a check saw of each failure, kept in its result for `optest known`."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from ...backend.problems import Problem
from ...cases.case import Case
from ...diagnosis.failure import DEATHS, VALUE
from ...formats.dtypes import Array
from ...results.records import Limits, Sighting
from ...spec.model import Spec
from ...truth.outcome import Judged
from . import regions
from .manners import Bounds, Manner, Wrong
from .scope import GAP, GOT
from .spread import outward

# What varies from case to case in a message: numbers that stand alone, quoted text, and places in files.
_VARYING = re.compile(r" \([^()]*, line \d+\)| at \".*|(?<![\w.])-?(\d[\w.+-]*|nan\b|inf\b)")
_LONGEST_STEM = 120
# A sample of 10,000 draws strays by about 0.01. Smaller gaps than the second come and go with the seed.
_GAP_ROOM, _SLIGHT_GAP = 0.02, 0.05


class Owner(NamedTuple):
    """The entry in whose place a failure lay, if any, and what it made of it."""

    entry: str = ""
    is_excused: bool = False
    is_unbounded: bool = False


def stem(problem: Problem) -> str:
    """The words that a problem's message has in any case."""
    line = str(problem).partition("\n")[0].removeprefix("the kernel ")
    parts = [each.strip(" ,:([") for each in _VARYING.sub("\n", line).split("\n")]
    return (parts[0] if problem.kind in ("raised", *DEATHS) else max(parts, key=len))[:_LONGEST_STEM]


def stored(bounds: Bounds) -> Limits:
    where = {name: [[repr(float(end)) for end in span] for span in region] for name, region in bounds.where.items()}
    return Limits(bounds.cases, where, bounds.ceilings, bounds.message)


def loaded(limits: Limits) -> Bounds:
    where = {name: tuple((float(low), float(high)) for low, high in spans) for name, spans in limits.where.items()}
    return Bounds(list(limits.cases), where, dict(limits.ceilings), limits.message)


class _Problems:
    """Problems of one kind and wording, or for a sample, of one case."""

    def __init__(self, problem: Problem) -> None:
        self.count, self._is_sample = 0, GAP in problem.figures
        self._seen = Bounds(message="" if self._is_sample else stem(problem))

    def add(self, case: Case, problem: Problem) -> None:
        self.count += 1
        name = case.id if problem.kind in DEATHS or self._is_sample else case.group
        if name not in self._seen.cases:
            self._seen.cases.append(name)
        for figure, values in problem.figures.items():
            self._seen.where[figure] = regions.joined([*self._seen.where.get(figure, ()), *((x, x) for x in values)])

    def seen(self) -> Bounds:
        return self._seen

    def allowed(self, check: str, groups: Sequence[str]) -> Bounds:
        if not self._is_sample:
            return self._seen
        gaps = [gap for gap, _ in self._seen.where[GAP]]
        spans = [(round(gap - _GAP_ROOM, 3), round(gap + _GAP_ROOM, 3)) for gap in gaps if gap > _SLIGHT_GAP]
        if min(gaps) <= _SLIGHT_GAP:
            spans.append((0.0, round(max(gap for gap in gaps if gap <= _SLIGHT_GAP) + _GAP_ROOM, 3)))
        draws = [end for span in self._seen.where[GOT] for end in span]
        finite = [each for each in draws if math.isfinite(each)] or [0.0]
        room = max(finite) - min(finite) or abs(finite[0])
        reach = outward(max(min(finite) - room, -1e308), False), outward(min(max(finite) + room, 1e308), True)
        got = regions.joined([reach, *((each, each) for each in draws if not math.isfinite(each))])
        return Bounds(self._seen.cases, {GAP: regions.joined(spans), GOT: got})


class Sightings:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self._found: dict[tuple[Owner, str, str], Manner | _Problems] = {}

    def add_values(self, owner: Owner, case: Case, output: Judged, mask: Array) -> None:
        wrong, dtype = Wrong.of(self.spec, output, mask), output.comparison.dtype
        has_inputs = len(wrong.values) > 2
        for name, some in wrong.by_manner(dtype):
            key = (owner, VALUE, f"{name} in {dtype.name}{'' if has_inputs else ', by case'}")
            manner = self._found.setdefault(key, Manner(self.spec, name, dtype, has_inputs))
            assert isinstance(manner, Manner)
            manner.add(case, some)

    def add_problem(self, owner: Owner, case: Case, problem: Problem) -> None:
        name = case.id if GAP in problem.figures else stem(problem)
        problems = self._found.setdefault((owner, problem.kind, name), _Problems(problem))
        assert isinstance(problems, _Problems)
        problems.add(case, problem)

    def records(self, check: str, groups: Sequence[str]) -> list[Sighting]:
        return [
            Sighting(kind, name, each.count, stored(each.seen()), stored(each.allowed(check, groups)), *owner)
            for (owner, kind, name), each in self._found.items()
        ]
