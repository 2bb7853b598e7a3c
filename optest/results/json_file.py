"""Records as JSON, and `results.json` from this release or an earlier one."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import UsageError
from .records import FORMAT, Limits, Result, Run, Sighting

# 0.1.0 wrote lone surrogates. Escaped backslashes and whole pairs are matched only to be passed over.
_ESCAPES = re.compile(rb"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(?P<lone>\\ud[89a-f][0-9a-f]{2})")
_SURROGATE, _BEYOND_ASCII = re.compile("[\ud800-\udfff]"), re.compile("[^\0-\x7f]+")


def dumps(record: Any) -> str:
    """A record as strict JSON on one line."""
    text = json.dumps(record, default=vars, allow_nan=False, ensure_ascii=False, separators=(",", ":"))
    # Python keeps a file name that is not UTF-8 as lone surrogates, which JSON readers refuse.
    readable = _SURROGATE.sub(lambda match: f"\\\\u{ord(match.group()):04x}", text)
    return _BEYOND_ASCII.sub(lambda match: json.dumps(match.group())[1:-1], readable)


def _without_lone_surrogate(escape: re.Match[bytes]) -> bytes:
    return b"\\" + escape[0] if escape["lone"] else escape[0]


def parse(kind: Any, text: str | bytes, source: object) -> Any:
    """A record of the given class from JSON, or an error that says where `source` is damaged."""
    from pydantic import ValidationError

    data = text.encode() if isinstance(text, str) else text
    try:
        return _adapter(kind).validate_json(_ESCAPES.sub(_without_lone_surrogate, data) if b"\\ud" in data else data)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise UsageError(
            f"{source} is damaged{where and f' at {where}'}: {first['msg']}. Run optest again to rewrite it."
        ) from None


_ADAPTERS: dict[Any, Any] = {}


def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    if kind not in _ADAPTERS:
        _ADAPTERS[kind] = TypeAdapter(kind)
    return _ADAPTERS[kind]


@dataclass
class _Header:
    format: int


def read(path: Path) -> Run:
    try:
        text = path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    if (found := parse(_Header, text, path).format) != FORMAT:
        raise UsageError(f"{path} has format {found}, but this optest reads format {FORMAT}. Upgrade optest.")
    run = parse(Run, text, path)
    for result in run.results:
        _fill_in(result)
    return run


def _fill_in(result: Result) -> None:
    """Give a result from 0.1.0 the fields that it lacks, from those that it has."""
    if not result.not_run:
        matches = (re.fullmatch(r"(\d+) cases were not run: (.*)", note, re.DOTALL) for note in result.notes)
        result.not_run = {match[2]: int(match[1]) for match in matches if match}
    if not result.sightings:
        for finding in (each for each in result.findings if each.case):
            cases = [finding.case] if finding.kind in ("crash", "timeout") else finding.groups
            limits = Limits(cases, finding.region, {"max_ulp": 2 * finding.max_ulp} if finding.max_ulp else {})
            result.sightings.append(Sighting(finding.kind, "", finding.cases, limits, limits))
