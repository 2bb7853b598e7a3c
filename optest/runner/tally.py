"""Adding up the outcomes of a check's cases into one result."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..cases.case import Case
from ..checks.outcome import Judged, Outcome, Problem
from ..checks.subject import Subject
from ..dtypes import Array
from ..judge.precision import CLASSES, FLUSH
from ..results import Finding, Key, Result, Status
from . import messages
from .extent import Extent
from .known import VALUE, Known

_MOST_FINDINGS_SHOWN = 3


def _trades(subject: Subject) -> list[frozenset[str]]:
    """The sets of undeclared trades that could matter in this dtype, least first."""
    useless = {"half_accumulate"} if not subject.dtype.is_narrow else set()
    useless |= {"tf32"} if subject.dtype.name != "float32" else set()
    names = [each for each in (FLUSH, *reversed(CLASSES)) if each not in subject.classes | useless]
    sets = [frozenset(each) for n in range(len(names)) for each in itertools.combinations(names, n + 1)]
    return [each for each in sets if not {FLUSH, "fast_math"} <= each]  # fast_math includes the flush


class Tally:
    def __init__(self, subject: Subject, key: Key, known: Sequence[Known]) -> None:
        self.subject, self.known = subject, known
        self.result = replace(key.result("pass"), precision=sorted(subject.classes))
        self.findings: dict[str, Finding] = {}
        self.not_run: Counter[str] = Counter()
        self.extent = Extent()
        self.used: set[int] = set()
        # The trades under which every failure so far would have passed.
        self.trades = _trades(subject)

    def excuses(self, case: Case, problem: Problem) -> bool:
        covering = {
            i for i, each in enumerate(self.known) if each.covers(self.subject.spec, case, problem.kind, str(problem))
        }
        self.used |= covering
        return bool(covering)

    def _unexcused(self, case: Case, output: Judged) -> Array:
        wrong = remaining = output.comparison.wrong
        for i, entry in enumerate(self.known if wrong.any() else ()):
            if (covered := wrong & entry.covered(self.subject.spec, case, output)).any():
                self.used.add(i)
                remaining = remaining & ~covered
        return remaining

    def _note(self, case: Case, kind: str, describe: Callable[[], str]) -> None:
        if kind in self.findings:
            self.findings[kind].cases += 1
        else:
            body = "\n  ".join(f"{describe()}\ncase {case.id}".splitlines())
            self.findings[kind] = Finding(kind, case.id, f"{messages.heading(self.subject, case)}: {body}")
        if case.group not in self.findings[kind].groups:
            self.findings[kind].groups.append(case.group)

    def add(self, case: Case, outcome: Outcome) -> None:
        result, subject = self.result, self.subject
        result.cases += 1
        result.values += outcome.draws
        result.notes += [note for note in outcome.notes if note not in result.notes]
        for problem in outcome.problems:
            if not self.excuses(case, problem):
                self._note(case, problem.kind, partial(messages.problem, subject, case, problem))
                self.trades = []
        failing = []
        for output in outcome.outputs:
            comparison, wrong = output.comparison, self._unexcused(case, output)
            result.values += int(np.count_nonzero(comparison.judged))
            counted = wrong | ~comparison.wrong
            result.max_ulp = max(result.max_ulp, float(np.max(comparison.ulps, initial=0.0, where=counted)))
            result.budget_used = max(result.budget_used, float(np.max(comparison.share, initial=0.0, where=counted)))
            failing += [(output, wrong)] if wrong.any() else []
        for output, wrong in failing:
            self.extent.add(output, wrong, list(subject.spec.inputs) if subject.spec.structure.elementwise else [])
        if failing:
            self._note(case, VALUE, lambda: messages.wrong_values(subject, case, *failing[0]))
            self._narrow_trades(case, outcome)

    def _narrow_trades(self, case: Case, outcome: Outcome) -> None:
        def passes(trade: frozenset[str]) -> bool:
            assert outcome.rejudge
            again = zip(outcome.outputs, outcome.rejudge(self.subject.classes | trade), strict=True)
            return not any(self._unexcused(case, replace(old, comparison=new)).any() for old, new in again)

        if self.trades and not passes(frozenset().union(*self.trades)):
            self.trades = []
        passing: list[frozenset[str]] = []
        for trade in self.trades:
            if any(smaller < trade for smaller in passing) or passes(trade):
                passing.append(trade)
        self.trades = passing

    def finish(self, spec_fault: str = "") -> Result:
        result = self.result
        if finding := self.findings.get(VALUE):
            finding.region = self.extent.regions()
            finding.max_ulp = self.extent.max_ulp if self.extent.max_ulp < np.inf else None
        result.findings = sorted(self.findings.values(), key=lambda each: each.kind not in ("crash", "timeout"))
        result.max_ulp, result.budget_used = (float(f"{x:.4g}") for x in (result.max_ulp, result.budget_used))
        result.notes += [f"{count} cases were not run: {reason}" for reason, count in self.not_run.items()]
        result.known = list(dict.fromkeys(self.known[i].reason for i in sorted(self.used)))
        result.status, result.message = self._verdict(spec_fault)
        if result.status in ("fail", "xfail", "xpass"):
            result.stale = [each.reason for i, each in enumerate(self.known) if i not in self.used]
        return result

    def _verdict(self, spec_fault: str) -> tuple[Status, str]:
        result = self.result
        if result.findings:
            lines = [
                each.message + (f", and {each.cases - 1} more in: {', '.join(each.groups)}" if each.cases > 1 else "")
                for each in result.findings[:_MOST_FINDINGS_SHOWN]
            ]
            if self.trades and not spec_fault:
                result.passes_with = sorted(self.trades[0])
                keywords = messages.declaration(self.trades[0])
                lines.append(f"This passes with {keywords}. If that trade is intended, declare it on the backend.")
            statuses: dict[str, Status] = {"crash": "crash", "timeout": "timeout"}
            return statuses.get(result.findings[0].kind, "fail"), "\n".join([*lines, *filter(None, [spec_fault])])
        if spec_fault:
            return "error", spec_fault
        if result.known:
            return "xfail", "; ".join(result.known)
        if not result.cases and self.not_run:
            return "unsupported", self.not_run.most_common(1)[0][0]
        if not result.cases or (not result.values and result.check not in ("errors", "shapes")):
            return "skip", "no case had anything to judge"
        return (
            ("xpass", f"listed as a known failure, but passed: {self.known[0].reason}") if self.known else ("pass", "")
        )
