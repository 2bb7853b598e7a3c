"""Finding the undeclared trade of precision under which a whole result would pass."""

import itertools
from dataclasses import replace

from ..cases.case import Case
from ..checks.outcome import Outcome
from ..checks.subject import Subject
from ..judge.precision import CLASSES, FLUSH
from .excuses import Excuses

Trade = frozenset[str]


def candidates(subject: Subject) -> list[Trade]:
    """The sets of undeclared trades that could matter in this dtype, least first."""
    useless = {"half_accumulate"} if not subject.dtype.is_narrow else set()
    useless |= {"tf32"} if subject.dtype.name != "float32" else set()
    names = [each for each in (FLUSH, *reversed(CLASSES)) if each not in subject.classes | useless]
    sets = [frozenset(each) for n in range(len(names)) for each in itertools.combinations(names, n + 1)]
    return [each for each in sets if not {FLUSH, "fast_math"} <= each]  # fast_math includes the flush


def narrowed(trades: list[Trade], subject: Subject, excuses: Excuses, case: Case, outcome: Outcome) -> list[Trade]:
    """Those under which this case's wrong values would pass too."""

    def passes(trade: Trade) -> bool:
        assert outcome.rejudge
        again = zip(outcome.outputs, outcome.rejudge(subject.classes | trade), strict=True)
        return not any(excuses.unexcused(case, replace(old, comparison=new)).any() for old, new in again)

    passing: list[Trade] = []
    for trade in trades if trades and passes(frozenset().union(*trades)) else ():
        if any(smaller < trade for smaller in passing) or passes(trade):
            passing.append(trade)
    return passing
