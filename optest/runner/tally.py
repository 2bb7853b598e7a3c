"""Adding up the outcomes of a check's cases into one result."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..cases.case import Case
from ..checks.outcome import Outcome
from ..checks.subject import Subject
from ..diagnosis import messages
from ..diagnosis.case_hints import Seen
from ..diagnosis.evidence import Evidence
from ..diagnosis.failure import DEATHS, VALUE, Failure
from ..diagnosis.pictures import Profiler
from ..results import Key, Result, Status
from . import trades
from .excuses import Excuses
from .known import Known

_MOST_FINDINGS_SHOWN = 3


class Tally:
    def __init__(self, subject: Subject, key: Key, known: Sequence[Known]) -> None:
        self.subject, self.excuses = subject, Excuses(subject.spec, known)
        self.result = replace(key.result("pass"), precision=sorted(subject.classes))
        self.evidence: dict[str, Evidence] = {}
        self.not_run: Counter[str] = Counter()
        self._seen: list[Seen] = []
        self._profiler = Profiler()
        # The trades under which every failure so far would have passed.
        self._trades = trades.candidates(subject)

    def add(self, case: Case, outcome: Outcome) -> None:
        result, failures = self.result, self.excuses.failures(case, outcome)
        result.cases += 1
        result.values += outcome.more_values
        result.notes += [note for note in outcome.notes if note not in result.notes]
        if outcome.cdf and (result.cdf is None or (failures and not self.evidence)):
            result.cdf = outcome.cdf
        self._measure(outcome, failures)
        for failure in failures:
            if failure.kind not in self.evidence:
                self.evidence[failure.kind] = Evidence(self.subject, failure)
            self.evidence[failure.kind].add(failure, len(self._seen))
        self._seen.append(Seen.of(case))
        if any(each.kind != VALUE for each in failures):
            self._trades = []
        elif failures:
            self._trades = trades.narrowed(self._trades, self.subject, self.excuses, case, outcome)

    def _measure(self, outcome: Outcome, failures: list[Failure]) -> None:
        result, spec = self.result, self.subject.spec
        for output in outcome.outputs:
            comparison = output.comparison
            result.values += comparison.count
            unexcused = next((each.wrong for each in failures if each.output is output), False)
            ulps, used = comparison.figures(unexcused | ~comparison.wrong if comparison.wrong.any() else True)
            result.max_ulp, result.budget_used = max(result.max_ulp, ulps), max(result.budget_used, used)
        if outcome.outputs and (result.check in ("values", "sweep") or any(each.output for each in failures)):
            first, output = next(iter(spec.inputs)), next((f.output for f in failures if f.output), outcome.outputs[0])
            is_unary = spec.structure.elementwise and len(spec.inputs) == 1 and first in output.aligned
            self._profiler.add(output, first if is_unary else None)

    def finish(self, spec_fault: str = "") -> Result:
        result, known = self.result, self.excuses.known
        if self.evidence and self._trades and not spec_fault:
            result.passes_with = sorted(self._trades[0])
        ordered = sorted(self.evidence.items(), key=lambda item: item[0] not in DEATHS)
        result.findings = [evidence.finding(self._seen, result.passes_with) for _, evidence in ordered]
        result.max_ulp, result.budget_used = (float(f"{x:.4g}") for x in (result.max_ulp, result.budget_used))
        result.errors = self._profiler.profile() if result.max_ulp or result.findings else None
        result.notes += [f"{count} cases were not run: {reason}" for reason, count in self.not_run.items()]
        result.known = list(dict.fromkeys(known[i].reason for i in sorted(self.excuses.used)))
        result.status, result.message = self._verdict(spec_fault)
        if result.status in ("fail", "xfail", "xpass"):
            result.stale = [each.reason for i, each in enumerate(known) if i not in self.excuses.used]
        return result

    def _verdict(self, spec_fault: str) -> tuple[Status, str]:
        result, known = self.result, self.excuses.known
        if result.findings:
            lines = [each.message for each in result.findings[:_MOST_FINDINGS_SHOWN]]
            lines += [messages.trade(result.passes_with), spec_fault]
            statuses: dict[str, Status] = {"crash": "crash", "timeout": "timeout"}
            return statuses.get(result.findings[0].kind, "fail"), "\n".join(filter(None, lines))
        if spec_fault:
            return "error", spec_fault
        if result.known:
            return "xfail", "; ".join(result.known)
        # Empty cases alone show nothing of a kernel that refused all the others.
        if self.not_run and not (result.cases if result.check == "errors" else result.values):
            return "unsupported", self.not_run.most_common(1)[0][0]
        if not result.cases or (not result.values and result.check not in ("errors", "shapes")):
            return "skip", "no case had anything to judge"
        return ("xpass", f"listed as a known failure, but passed: {known[0].reason}") if known else ("pass", "")
