"""Drafting known-failure entries from a run, each as narrow as what the run saw."""

import decimal
import io
import math
from typing import Any

from ruamel.yaml import YAML

from ..diagnosis.failure import DEATHS, VALUE
from ..results import Finding, Result, Run

_HIGHEST_CEILING = 1e6  # past this many ULPs, a value is just wrong


def _outward(text: str, rounding: str) -> float:
    """An end of a range, to two digits, which leaves room for another seed's inputs."""
    return float(decimal.Context(prec=2, rounding=rounding).create_decimal(text))


def _scope(finding: Finding) -> dict[str, Any]:
    if finding.kind != VALUE:
        is_death = finding.kind in DEATHS
        return {"kind": finding.kind, "cases": [finding.case] if is_death else finding.groups}
    scope: dict[str, Any] = {"cases": finding.groups}
    if finding.region:
        scope["where"] = {
            name: [
                math.nan
                if low == "nan"
                else [_outward(low, decimal.ROUND_FLOOR), _outward(high, decimal.ROUND_CEILING)]
                for low, high in spans
            ]
            for name, spans in finding.region.items()
        }
    if finding.max_ulp and finding.max_ulp < _HIGHEST_CEILING:
        scope["max_ulp"] = _outward(repr(finding.max_ulp * 1.5), decimal.ROUND_CEILING)
    return scope


def _entry(result: Result, finding: Finding, version: str) -> dict[str, Any]:
    seen = " ".join(line.strip() for line in finding.message.splitlines()[:2]).partition(": ")[2]
    return {
        "op": result.op,
        "backend": result.backend,
        "dtypes": [result.dtype],
        "checks": [result.check],
        **_scope(finding),
        **({"version": version} if version else {}),
        "reason": f"Drafted, not yet explained: {seen[:240]}",
    }


def draft(run: Run, backend: str | None = None) -> str:
    versions = {each.name: each.library for each in run.backends}
    entries = [
        _entry(result, finding, versions.get(result.backend, ""))
        for result in run.results
        if backend in (None, result.backend)
        for finding in result.findings
        if finding.case
    ]
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.width, yaml.sort_base_mapping_type_on_output = 400, False  # type: ignore[assignment]
    yaml.representer.ignore_aliases = lambda data: True
    yaml.indent(sequence=4, offset=2)
    yaml.dump({"format": 1, "failures": entries}, text)
    return text.getvalue()
