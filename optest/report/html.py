"""`index.html`: one offline page. What a reader sees first is plain HTML, and a cell's details are packed data."""

import base64
import gzip
import hashlib
import json
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup, escape

from ..results.records import FAILING, INPUT_EDGES, STATUSES, ULP_EDGES, Result, Run
from . import summary
from .causes import causes, replay_command
from .changes import Changes
from .text import inert

# The kind of each status, with a mark and a word so that colour is never the only difference.
_KINDS = dict.fromkeys(FAILING, "fail") | {"pass": "pass", "xpass": "pass", "xfail": "known"}
_KINDS |= {"unsupported": "unsupported", "skip": "skip"}
_MARKS = {"fail": "✕", "known": "!", "pass": "✓", "unsupported": "\N{EN DASH}", "skip": "○"}
_LABELS = {
    "fail": "failed",
    "known": "known failure",
    "pass": "passed",
    "unsupported": "unsupported",
    "skip": "skipped",
}
_SHORT_DTYPES = {"float8_e4m3fn": "e4m3", "float8_e5m2": "e5m2", "bfloat16": "bf16", "bool": "bool"}
_DTYPE_ORDER = [
    *("float64", "float32", "float16", "bfloat16"),
    *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (64, 32, 16, 8)),
    "bool",
]
_LONGEST_TEXT = 3000

Cells = dict[tuple[str, str, str], list[Result]]


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _short(dtype: str) -> str:
    return _SHORT_DTYPES.get(dtype) or dtype.replace("float", "f").replace("uint", "u").replace("int", "i")


def _details(run: Run, result: Result, folder: object) -> dict[str, Any]:
    kept = (
        "check",
        "status",
        "values",
        "unjudged",
        "cases",
        "max_ulp",
        "budget_used",
        "sensitivity",
        "precision",
        "errors",
        "cdf",
    )
    details = {name: getattr(result, name) for name in kept}
    details |= {name: [inert(each) for each in getattr(result, name)] for name in ("notes", "known", "stale")}
    details |= {"not_run": 0 if result.sweep else sum(result.not_run.values()), "variant": inert(result.variant)}
    details["findings"] = [
        {
            "message": inert(each.message)[:_LONGEST_TEXT],
            "where": each.where,
            "replay": inert(replay_command(run, result, each, folder)),
        }
        for each in result.findings
    ]
    rest = result.message
    for each in result.findings:
        rest = rest.replace(each.message, "")
    details["message"] = "" if result.status == "xfail" else inert(rest.strip())[:_LONGEST_TEXT]
    return {name: value for name, value in details.items() if value}


def _packed(run: Run, cells: Cells, folder: object) -> str:
    table = [[*map(inert, key), [_details(run, each, folder) for each in results]] for key, results in cells.items()]
    data = {"cells": table, "inputEdges": INPUT_EDGES, "ulpEdges": ULP_EDGES, "kinds": _KINDS, "marks": _MARKS}
    text = json.dumps(data, default=vars, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 4, mtime=0)).decode()


def _rows(cells: Cells, columns: list[tuple[str, str]]) -> Iterable[tuple[str, Markup]]:
    """Written here and not in the template, which is many times slower per cell."""
    numbers = {key: number for number, key in enumerate(cells)}
    for op in dict.fromkeys(op for op, _, _ in cells):
        parts = []
        for backend, dtype in columns:
            if results := cells.get((op, backend, dtype)):
                kinds = {_KINDS[each.status] for each in results}
                kind = next(each for each in _MARKS if each in kinds)
                is_partial = len(kinds) > 1 or any(each.is_partial for each in results)
                partial = " partial" if kind == "pass" and is_partial else ""
                parts.append(f'<td class="{kind}{partial}" data-cell={numbers[op, backend, dtype]}>{_MARKS[kind]}')
            else:
                parts.append("<td>")
        yield op, Markup("".join(parts))


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def render(run: Run, folder: object, changes: Changes | None) -> str:
    cells: Cells = {}
    for result in run.results:
        cells.setdefault((result.op, result.backend, result.dtype), []).append(result)
    scores = summary.scores(run)
    # A backend that could not run at all would fill the matrix with one repeated fact.
    shown = [each.backend.name for each in scores if each.results and not each.backend.unavailable]
    shown = shown or [each.backend.name for each in scores]
    cells = {key: results for key, results in cells.items() if key[1] in shown}
    columns = sorted(
        {(backend, dtype) for _, backend, dtype in cells},
        key=lambda column: (shown.index(column[0]), [*_DTYPE_ORDER, column[1]].index(column[1]), column[1]),
    )
    numbers = {key: number for number, key in enumerate(cells)}
    script = _asset("charts.js") + _asset("report.js")
    environment = Environment(
        loader=PackageLoader("optest.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else escape(inert(value)[:_LONGEST_TEXT]),
    )
    return environment.get_template("index.html").render(
        run=run,
        summary=summary,
        scores=scores,
        statuses=STATUSES,
        kinds=_KINDS,
        marks=_MARKS,
        labels=_LABELS,
        causes=causes(run),
        changes=changes,
        columns=columns,
        short=_short,
        rows=list(_rows(cells, columns)),
        cell_of=lambda result: numbers.get((result.op, result.backend, result.dtype), ""),
        replay=lambda cause: replay_command(run, cause.result, cause.finding, folder),
        style=Markup(_asset("report.css")),
        script=Markup(script),
        script_hash=_hash(script),
        data=Markup(_packed(run, cells, folder)),
    )
