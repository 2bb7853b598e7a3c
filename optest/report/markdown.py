"""`summary.md`, for a CI job's page."""

import re
import textwrap

from ..results.records import Run
from . import summary
from .changes import Changes
from .text import inert

_MOST_CHANGES = 10


def _text(text: str) -> str:
    """Markdown reads any punctuation as itself after a backslash."""
    return re.sub(r"[\\`*_\[\]<>&|~#!@:$]", r"\\\g<0>", " ".join(inert(text).split()))


def render(run: Run, folder: object, changes: Changes | None) -> str:
    lines = [f"## optest: {summary.verdict(run)}", "", "| Backend | Score | Results |", "|---|---|---|"]
    lines += [f"| {_text(s.backend.name)} | {s.percent} | {summary.counts(s.results)} |" for s in summary.scores(run)]
    for block in summary.failures(run, folder):
        title, _, rest = block.partition("\n")
        # An indented block has no closing mark for its text to imitate.
        lines += ["", f"**{_text(title)}**", "", textwrap.indent(inert(rest)[:2000], "    ", lambda line: True)]
    sections = {"Not run": summary.not_run(run), "Stale known failures": summary.stale(run)}
    for title, found in changes.sections().items() if changes else ():
        sections[f"{title} since the earlier run"] = [f"{name}: {text}" for name, text in found]
    for title, items in sections.items():
        if items:
            more = [f"- and {len(items) - _MOST_CHANGES} more"] if len(items) > _MOST_CHANGES else []
            lines += ["", f"### {title}", "", *(f"- {_text(each[:300])}" for each in items[:_MOST_CHANGES]), *more]
    return "\n".join(lines) + "\n"
