"""Gathering one kind of failure over a check's cases, and writing it up as a finding."""

import math
from collections.abc import Sequence

from ..backend.subject import Subject
from ..cases.layouts import MISALIGNED
from ..cases.purposes import Purpose
from ..results.records import Finding
from . import messages, pictures, saved
from .case_hints import NEEDS_ALIGNMENT, Hint, Seen, case_hints
from .element_hints import Elements
from .failure import DEATHS, Failure

_STATE_HINTS = {
    Purpose.REUSE: "only after an earlier call with other values",
    Purpose.REPEAT: "only on some calls with the same input",
}
_TRADE_HINTS = {
    "tf32": "the errors are of the size that TF32 makes",
    "half_accumulate": "the errors are of the size that a 16-bit accumulator makes",
    "fast_math": "the errors are of the size that fast-math instructions make",
}


class Evidence:
    def __init__(self, subject: Subject, first: Failure) -> None:
        self.subject, self.first, self.smallest = subject, first, first
        self._elements = Elements(list(subject.spec.inputs) if subject.spec.structure.elementwise else [])
        self._max_ulp = 0.0
        self._failing: dict[int, float] = {}  # the share of elements that are wrong, by case
        self._groups: dict[str, Purpose] = {}
        self._mapped: Failure | None = None

    def add(self, failure: Failure, number: int) -> None:
        """`number` counts the check's cases."""
        self._failing[number] = float(failure.wrong.mean()) if failure.output else 1.0
        self._groups[failure.case.group] = failure.case.purpose
        if failure.output:
            if not all(self.first.plainness) and failure.plainness > self.first.plainness:
                self.first = self.smallest = failure
            self._elements.add(failure)
            ulps = failure.output.comparison.ulps[failure.wrong]
            self._max_ulp = max(self._max_ulp, float(ulps.max()) if ulps.all() else math.inf)
            if self._mapped is None or _map_rank(failure) > _map_rank(self._mapped):
                self._mapped = failure

    def _hints(self, seen: Sequence[Seen], trade: Sequence[str]) -> list[Hint]:
        if self.first.kind == "crash" and MISALIGNED in self.smallest.case.layouts:  # shrinking tried without
            return [NEEDS_ALIGNMENT]
        if self.first.kind in DEATHS or self.subject.spec.is_random or self.subject.check == "errors":
            return []
        if all(each.is_stateful for each in self._groups.values()):
            first = self.first
            is_later_call = first.output and first.output.follows_a_call
            # With other attributes, the later call may simply be wrong in itself.
            is_alike = first.later is not None and first.later.attributes == first.case.attributes
            return [("state", _STATE_HINTS[first.case.purpose])] if is_later_call and is_alike else []
        failing = [seen[number] for number in self._failing]
        passing = [each for number, each in enumerate(seen) if number not in self._failing]
        by_case = list(case_hints(self.subject.spec, failing, passing, Seen.of(self.smallest.case)))
        by_element = list(self._elements.hints())
        # Where the values tell which elements fail, the shapes that happened to hold them say nothing.
        if any(words.startswith("only") for _, words in by_element):
            by_case = [hint for hint in by_case if hint[0] not in ("long", "tail")]
        hints = [*by_case, *by_element]
        if all(tag == "long" for tag, _ in hints):
            hints += [(name, words) for name, words in _TRADE_HINTS.items() if name in trade and self._fits(name, seen)]
        return hints

    def _fits(self, trade: str, seen: Sequence[Seen]) -> bool:
        """A class may excuse a bug by luck. The real trade shows on ordinary data, and an accumulator's grows."""
        is_ordinary = any(seen[number].is_ordinary for number in self._failing)
        if self.subject.check not in ("values", "sweep") or not is_ordinary or self._elements.wrong_share < 0.02:
            return False
        if trade != "half_accumulate":
            return True
        long, short = (
            [self._failing.get(n, 0.0) for n, each in enumerate(seen) if each.is_dense and fits(each.size)]
            for fits in (lambda size: size > 2000, lambda size: size < 200)
        )
        return max(long, default=0.0) > 1.5 * max(short, default=0.0)

    def finding(self, seen: Sequence[Seen], trade: Sequence[str]) -> Finding:
        hints, first, smallest = self._hints(seen, trade), self.first, self.smallest
        count, groups = len(self._failing), list(self._groups)
        shapes = ", ".join(dict.fromkeys(str(x.shape) for x in first.case.inputs))
        origin = f"case {first.case.id}" if smallest is first else f"shrunk from case {first.case.id}, shape {shapes}"
        lines = [
            *messages.describe(self.subject, smallest).splitlines(),
            *(f"hint: {words}" for _, words in hints),
            origin + (f"; {count} cases fail, in: {', '.join(groups)}" if count > 1 else ""),
        ]
        finding = Finding(first.kind, first.case.id, "\n  ".join(lines), count, groups, saved=saved.save(smallest.case))
        finding.hints, finding.tags = [words for _, words in hints], [tag for tag, _ in hints]
        finding.is_under_autograd = bool(smallest.output and smallest.output.is_under_autograd)
        if self._mapped:
            finding.where = pictures.wrong_map(self._mapped.wrong)
            finding.max_ulp = self._max_ulp if self._max_ulp < math.inf else None
        return finding


def _map_rank(failure: Failure) -> tuple[bool, bool, int]:
    """The most telling map has right elements too, two dimensions, and about one element a cell."""
    wrong = failure.wrong
    return not wrong.all(), wrong.ndim > 1 and 1 < wrong.shape[-1] < wrong.size, -abs(wrong.size - 500)
