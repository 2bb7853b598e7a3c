"""Telling the files of a report from a user's files of the same names.

It goes by content, since a marker file would be missing from older reports and is dropped from CI artifacts.
"""

import json
import os
import re
from dataclasses import fields
from pathlib import Path

from ..errors import UsageError
from ..results import json_file
from ..results.records import Run

RESULTS = "results.json"

_HEAD_BYTES = 2048
_SIGNATURES = {
    "junit.xml": r'<testsuites><testsuite name="optest" tests="',
    "index.html": r"(?s)<!doctype html>.*<title>[^<]* · optest report</title>",
    "summary.md": r"## optest: .*\n\n\| Backend \| Score \|",
    RESULTS: r'\{"results":\[(\],"format":\d+,"complete":|\{"id":"[^"]*","op":"[^"]*","backend":"[^"]*","dtype":)',
}
# How each file begins, by which one that was cut short of its signature is still known.
_OPENINGS = {
    "junit.xml": ['<testsuites><testsuite name="optest" tests="'],
    "index.html": [
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; img-src data:; '
        "style-src 'unsafe-inline'; script-src "
    ],
    "summary.md": [
        f"## optest: {verdict}\n\n| Backend | Score |" for verdict in ("Passed", "Failed", "Incomplete", "Nothing ran")
    ],
    RESULTS: ['{"results":[{"id":"', '{"results":[],"format":1,"complete":'],
}


def _head(path: Path) -> str:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES).decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _is_signed(path: Path) -> bool:
    return path.is_file() and bool(re.match(_SIGNATURES[path.name], _head(path)))


def _has_our_opening(path: Path) -> bool:
    """True of a file that is empty or all zero bytes too, as a power cut leaves it. It holds nothing to lose."""
    head = _head(path).rstrip("\0")
    if not head:
        return not path.read_bytes().strip(b"\0")
    return any(head.startswith(each) or each.startswith(head) for each in _OPENINGS[path.name])


def _holds_a_run(path: Path) -> bool:
    """For a results.json that was reformatted, edited or damaged."""
    try:
        # Only the first value, or a user's file of one JSON record per line would look damaged.
        data, _ = json.JSONDecoder().raw_decode(path.read_bytes().decode("utf-8-sig", "replace").lstrip())
    except (ValueError, RecursionError):
        is_in_a_report = any(_is_signed(path.with_name(name)) for name in _SIGNATURES)
        return _has_our_opening(path) or (is_in_a_report and _head(path).startswith("{"))
    run_fields = {each.name for each in fields(Run)}
    if isinstance(data, dict) and len(data.keys() & run_fields) >= len(run_fields) - 2 and "format" in data:
        return True
    try:
        json_file.read(path)
    except UsageError:
        return False
    return data.keys() <= run_fields


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    return _is_signed(path) or (_holds_a_run(path) if path.name == RESULTS else _has_our_opening(path))


def foreign_files(folder: Path) -> list[str]:
    """The names that a report would take, and that something else has."""
    return [name for name in _SIGNATURES if os.path.lexists(folder / name) and not _is_ours(folder / name)]
