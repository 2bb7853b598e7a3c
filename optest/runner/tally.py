"""Adding up the outcomes of a check's cases into one result."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..backend.subject import Subject
from ..cases.case import Case
from ..diagnosis import messages
from ..diagnosis.case_hints import Seen
from ..diagnosis.evidence import Evidence
from ..diagnosis.failure import DEATHS, VALUE, Failure
from ..diagnosis.pictures import Profiler
from ..paths import relative
from ..results.records import Key, Result, Status
from ..spec.effort import Effort
from ..truth.outcome import Outcome
from .excuses import Excuses
from .known import Known, path_for
from .known.sightings import Sightings
from .sensitivity import BLIND, Sensitivity
from .trades import Trades

_MOST_FINDINGS_SHOWN = 3
_SLIGHT_BUDGETS = 1000
_LEAST_SHARE_JUDGED = 0.01  # of the results for ordinary data


class Tally:
    def __init__(self, subject: Subject, key: Key, known: Sequence[Known]) -> None:
        self.subject, self._sightings = subject, Sightings(subject.spec)
        self.excuses = Excuses(subject.spec, known, self._sightings)
        self.result = replace(key.result("pass"), precision=sorted(subject.classes))
        self.evidence: dict[str, Evidence] = {}
        self.not_run: Counter[str] = Counter()
        self._seen: list[Seen] = []
        self._groups: dict[str, None] = {}
        self._ordinary = Counter[str]()  # the elements of cases of ordinary data, judged and unjudged
        self._profiler = Profiler()
        self.trades, self._sensitivity = Trades(subject, self.excuses), Sensitivity()

    def add(self, case: Case, outcome: Outcome) -> None:
        result, failures = self.result, self.excuses.failures(case, outcome)
        result.cases += 1
        result.values += outcome.more_values
        result.unjudged += outcome.more_unjudged
        result.notes += [note for note in outcome.notes if note not in result.notes]
        if outcome.cdf and (result.cdf is None or (failures and not self.evidence)):
            result.cdf = outcome.cdf
        self._groups[case.group] = None
        self._measure(case, outcome, failures)
        self._sensitivity.add(case, outcome)
        for failure in failures:
            if failure.kind not in self.evidence:
                self.evidence[failure.kind] = Evidence(self.subject, failure)
            self.evidence[failure.kind].add(failure, len(self._seen))
        self._seen.append(Seen.of(case))
        if any(each.kind != VALUE for each in failures):
            self.trades.rule_out_all()
        elif failures:
            self.trades.narrow(case, outcome)

    def _measure(self, case: Case, outcome: Outcome, failures: list[Failure]) -> None:
        result, spec = self.result, self.subject.spec
        for output in outcome.outputs:
            comparison = output.comparison
            judged, unjudged = comparison.count, comparison.got.size - comparison.count
            result.values, result.unjudged = result.values + judged, result.unjudged + unjudged
            if case.is_dense:
                self._ordinary["judged"] += judged
                self._ordinary["unjudged"] += unjudged
            unexcused = next((each.wrong for each in failures if each.output is output), False)
            ulps, used = comparison.figures(unexcused | ~comparison.wrong if comparison.wrong.any() else True)
            result.max_ulp, result.budget_used = max(result.max_ulp, ulps), max(result.budget_used, used)
        if outcome.outputs and (result.check in ("values", "sweep") or any(each.output for each in failures)):
            first, output = next(iter(spec.inputs)), next((f.output for f in failures if f.output), outcome.outputs[0])
            is_unary = spec.structure.elementwise and len(spec.inputs) == 1 and first in output.aligned
            self._profiler.add(output, first if is_unary else None)

    @property
    def is_blind(self) -> bool:
        """Whether nothing has failed so far, but a gross error would not have either."""
        return not self.evidence and (self._sensitivity.measured() or 0.0) > BLIND

    @property
    def has_only_slight_errors(self) -> bool:
        return list(self.evidence) == [VALUE] and self.result.budget_used < _SLIGHT_BUDGETS

    def finish(self, fault: str = "") -> Result:
        """`fault` is what ended the check early, through no fault of the kernel."""
        result, known = self.result, self.excuses.known
        if self.evidence and not fault:
            result.passes_with = self.trades.best()
        if not (self.evidence or fault):
            result.sensitivity = self._sensitivity.measured()
        ordered = sorted(self.evidence.items(), key=lambda item: item[0] not in DEATHS)
        result.findings = [evidence.finding(self._seen, result.passes_with) for _, evidence in ordered]
        for finding in result.findings:
            finding.message += "".join(f"\n  {line}" for line in self._about_known_failures(finding.kind))
        result.sightings = self._sightings.records(result.check, list(self._groups))
        result.max_ulp, result.budget_used = (float(f"{x:.4g}") for x in (result.max_ulp, result.budget_used))
        result.errors = self._profiler.profile() if result.max_ulp or result.findings else None
        result.not_run = dict(self.not_run)
        result.notes += [f"{count} cases were not run: {reason}" for reason, count in self.not_run.items()]
        result.known = list(dict.fromkeys(known[i].reason for i in sorted(self.excuses.used)))
        result.status, result.message = self._verdict(fault or self._unjudgeable())
        if result.status in ("fail", "xfail", "xpass"):
            result.stale = self._unmet()
        return result

    def _unmet(self) -> list[str]:
        """The reasons of the entries that say their failure occurs in this check, where it did not."""
        if self.subject.effort is Effort.QUICK:  # it may not send the case
            return []
        met = self.excuses.used | self.excuses.passed_over.keys()
        entries = (each for i, each in enumerate(self.excuses.known) if i not in met)
        return [each.reason for each in entries if self.result.check not in each.also_in]

    def _about_known_failures(self, kind: str) -> list[str]:
        lines = []
        for number, is_bounded in self.excuses.passed_over.items():
            entry = self.excuses.known[number]
            if entry.kind == kind:
                file = relative(str(path_for(self.subject.backend)))
                lines.append(messages.passed_over(entry.reason, kind, is_bounded, file))
        return list(dict.fromkeys(lines))[:_MOST_FINDINGS_SHOWN]

    def _unjudgeable(self) -> str:
        """A reference that has no answer for ordinary data is wrong, and would let any kernel pass."""
        result, ordinary = self.result, self._ordinary
        # Finite differences judge only a sample of a long row.
        is_thin = result.check != "gradient" and ordinary["judged"] < _LEAST_SHARE_JUDGED * ordinary.total()
        if is_thin or (result.unjudged and not result.values):
            return messages.nothing_judged(self.subject, result.unjudged, result.values + result.unjudged)
        if result.sensitivity is not None and result.sensitivity > BLIND and not self.excuses.used:
            return messages.too_blunt(self.subject, BLIND)
        return ""

    def _verdict(self, fault: str) -> tuple[Status, str]:
        result = self.result
        if result.findings:
            lines = [each.message for each in result.findings[:_MOST_FINDINGS_SHOWN]]
            lines += [messages.trade(result.passes_with), fault]
            statuses: dict[str, Status] = {"crash": "crash", "timeout": "timeout"}
            return statuses.get(result.findings[0].kind, "fail"), "\n".join(filter(None, lines))
        if fault:
            return "error", fault
        if result.known:
            return "xfail", "; ".join(result.known)
        # Empty cases alone show nothing of a kernel.
        if not (result.cases if result.check == "errors" else result.values):
            if self.not_run:
                return "unsupported", self.not_run.most_common(1)[0][0]
            return "skip", "no case had anything to judge"
        if unmet := self._unmet():
            return "xpass", f"listed as a known failure, but passed: {unmet[0]}"
        return "pass", ""
