"""One thing that went wrong in one case."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..cases.case import Case
from ..formats.dtypes import Array
from ..truth.outcome import Judged

VALUE = "value"
DEATHS = ("crash", "timeout")


@dataclass(frozen=True)
class Failure:
    """Either wrong values, with `output` and the mask `wrong`, or a problem with the whole call, told in `text`."""

    kind: str
    case: Case
    text: str = ""
    output: Judged | None = None
    wrong: Array = None
    later: Case | None = None  # in a sequence of calls that starts with `case`, the one that failed

    @cached_property
    def index(self) -> tuple[int, ...]:
        """Where the most telling wrong element is."""
        return self.output.comparison.worst(self.wrong, self.output.aligned.values()) if self.output else ()

    @property
    def wants_a_number(self) -> bool:
        assert self.output
        c = self.output.comparison
        return bool(abs(float(np.broadcast_to(c.expected.value, c.got.shape)[self.index])) <= c.dtype.max)

    @property
    def plainness(self) -> tuple[bool, bool, bool]:
        """Numbers in and a number out say more than infinities do, and one wrong element more than a whole array."""
        assert self.output
        has_numbers = all(np.isfinite(float(x[self.index])) for x in self.output.aligned.values())
        return self.wants_a_number, has_numbers, self.output.comparison.whole is None

    @property
    def manner(self) -> tuple[object, ...]:
        """Equal for two failures that fail the same way."""
        if self.output is None:
            # A signal's or an exception's name, but none of the numbers that vary with the input.
            return self.kind, re.sub(r"[\d\W]+", " ", self.text.partition("\n")[0].partition(": ")[0]).split()[:5]
        return (
            self.kind,
            self.output.name,
            bool(np.isfinite(self.output.comparison.got[self.index])),
            self.wants_a_number,
            self.output.comparison.whole is None,
        )
