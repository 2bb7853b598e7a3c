"""What one case showed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ..backend.problems import Problem
from ..cases.case import Case
from ..formats.dtypes import Array
from ..judge.compare import Comparison
from ..results.records import Cdf


class OutsideDomain(Exception):
    """The op has no answer for this generated case, such as the maximum of nothing."""


@dataclass(frozen=True)
class Judged:
    """One output. `aligned` holds the inputs that have one element for each of its elements."""

    name: str
    comparison: Comparison
    aligned: dict[str, Array]
    remark: str = ""
    follows_a_call: bool = False  # an earlier call in the case was right
    is_under_autograd: bool = False  # it is a forward result, in the gradient check


@dataclass
class Outcome:
    outputs: list[Judged] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    # Judges the same outputs again under other precision classes.
    rejudge: Callable[[frozenset[str]], list[Comparison]] | None = None
    # The case as it was run, where that differs from the one asked for.
    case: Case | None = None
    cdf: Cdf | None = None
    more_values: int = 0  # judged without a comparison of their own: draws, and repeats
    more_unjudged: int = 0
    notes: list[str] = field(default_factory=list)
    # The smallest error of scale that this case would catch: by its worst-case budgets, or else by samples too.
    gauge: Callable[[bool], float] | None = None

    @property
    def is_wrong(self) -> bool:
        return bool(self.problems) or any(each.comparison.wrong.any() for each in self.outputs)

    def joined(self, other: "Outcome") -> "Outcome":
        """With what another part of the same call showed."""
        first, second = self.rejudge, other.rejudge
        if not (first and second):
            return self
        known = set(map(str, self.problems))
        return replace(
            self,
            outputs=self.outputs + other.outputs,
            problems=self.problems + [each for each in other.problems if str(each) not in known],
            rejudge=lambda classes: first(classes) + second(classes),
        )
