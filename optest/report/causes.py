"""Grouping a run's failures so that one bug reads as one finding."""

import shlex
from dataclasses import dataclass, field

from ..results.records import DEVICE, MISSING, Finding, Result, Run

_PREFERRED_DTYPES = ("float32", "float16", "bfloat16", "float64")


@dataclass
class Cause:
    """Failures of one op and backend that look alike. The first member is the one shown."""

    members: list[tuple[Result, Finding]] = field(default_factory=list)

    @property
    def result(self) -> Result:
        return self.members[0][0]

    @property
    def finding(self) -> Finding:
        return self.members[0][1]

    @property
    def tags(self) -> set[str]:
        return {tag for _, finding in self.members for tag in finding.tags}

    @property
    def is_trade(self) -> bool:
        return all(result.passes_with for result, _ in self.members)

    @property
    def title(self) -> str:
        words = {"value": "wrong values", "error": "the spec is at fault", "raised": "raises", "dtype": "wrong dtype"}
        words |= {"shape": "wrong shape", "overrun": "writes out of bounds", "accepted": "accepts invalid input"}
        words |= {"distribution": "wrong distribution", "dependence": "dependent draws", "seed": "misuses its seed"}
        words |= {
            DEVICE: "the device cannot be used",
            MISSING: "nothing to test",
            "mode changed": "changes the FPU's mode",
        }
        what = "undeclared precision" if self.is_trade else words.get(self.finding.kind, self.finding.kind)
        return (
            f"{self.result.op}{' gradient' if self.result.check == 'gradient' else ''} on {self.result.backend}: {what}"
        )

    @property
    def text(self) -> str:
        """The finding, and what its result's message says after all its findings."""
        last = self.result.message.rpartition("\n")[2]
        return self.finding.message + (
            f"\n{last}" if self.result.passes_with and last not in self.finding.message else ""
        )

    @property
    def also(self) -> str:
        checks: dict[str, list[str]] = {}
        for result, _ in self.members[1:]:
            checks.setdefault(result.dtype, []).append(result.check)
        return "; ".join(f"{dtype} {', '.join(names)}" for dtype, names in checks.items())


def _rank(member: tuple[Result, Finding]) -> tuple[object, ...]:
    result, finding = member
    dtype = (*_PREFERRED_DTYPES, result.dtype).index(result.dtype)
    is_a_sequence = set(finding.groups) <= {"reuse", "repeat"}
    return is_a_sequence, bool(result.passes_with), not finding.hints, dtype, result.check != "values"


def causes(run: Run) -> list[Cause]:
    """Findings join if they share a hint. One without any joins the first of its kind."""
    families: dict[tuple[object, ...], list[tuple[Result, Finding]]] = {}
    for result in run.results:
        for finding in (result.findings or [Finding(result.status, "", result.message)]) if result.failed else ():
            family = (result.op, result.backend, result.check == "gradient", finding.kind)
            families.setdefault(family, []).append((result, finding))
    found: list[Cause] = []
    for members in families.values():
        groups: list[Cause] = []
        for member in sorted(members, key=_rank):
            tags = set(member[1].tags)
            alike = [each for each in groups if each.tags & tags] if tags else groups[:1]
            if not alike:
                groups.append(Cause())
            (alike or groups[-1:])[0].members.append(member)
        found += groups
    return sorted(found, key=lambda cause: cause.is_trade)


def replay_command(run: Run, result: Result, finding: Finding, folder: object) -> str:
    """Empty where nothing was saved."""
    if finding.saved is None:
        return ""
    number = next(i for i, each in enumerate(result.findings, 1) if each is finding)
    options = [*(["--finding", str(number)] if number > 1 else []), *run.replay_options.get(result.id, ())]
    operands = [str(folder), result.id]
    if any(each.startswith("-") for each in operands):
        return shlex.join(["optest", "replay", *options, "--", *operands])
    return shlex.join(["optest", "replay", *operands, *options])
