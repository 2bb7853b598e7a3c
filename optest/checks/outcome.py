"""What one case showed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ..cases.case import Case
from ..dtypes import Array
from ..errors import Unsupported
from ..judge.compare import Comparison
from ..results import Cdf


class Problem(Exception):
    """Something wrong with a whole call, as opposed to some of its values."""

    def __init__(self, kind: str, message: str, figures: dict[str, list[float]] | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.figures = figures or {}  # how far off a sample is, for a known failure to bound


class Fatal(Problem):
    """A problem after which the process cannot be trusted with another kernel."""


class NoGradient(Unsupported):
    """The kernel has no gradient, as opposed to declining a case."""


class OutsideDomain(Exception):
    """The op has no answer for this generated case, such as the maximum of nothing."""


@dataclass(frozen=True)
class Judged:
    """One output. `aligned` holds the inputs that have one element for each of its elements."""

    name: str
    comparison: Comparison
    aligned: dict[str, Array]
    remark: str = ""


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
