"""The progress bar and the closing summary."""

import contextlib
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from ..paths import relative
from ..report import summary
from ..report.folder import is_worth_a_report
from ..report.text import inert
from ..results.records import Run


def say(text: str, **style: Any) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    typer.secho(inert(text).encode(encoding, "backslashreplace").decode(encoding), **style)


class Progress:
    """Drawn only on a terminal, and without a thread, since this process forks."""

    def __init__(self) -> None:
        self.done = self.failed = 0
        self._bar: Any = None
        self._drawn = 0.0

    @contextlib.contextmanager
    def showing(self, total: int) -> Iterator[None]:
        self.done = self.failed = 0
        if not sys.stderr.isatty():
            yield
            return
        from rich import console, progress

        columns: list[Any] = [
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            "{task.description}",
        ]
        with progress.Progress(
            *columns,
            console=console.Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        ) as self._bar:
            self._task = self._bar.add_task("", total=total)
            yield
        self._bar = None

    def advance(self, failed: bool) -> None:
        self.done, self.failed = self.done + 1, self.failed + failed
        self.draw()

    def draw(self) -> None:
        if self._bar and time.monotonic() - self._drawn > 0.1:
            self._drawn = time.monotonic()
            description = f"[red]{self.failed} failed" if self.failed else ""
            self._bar.update(self._task, completed=self.done, description=description, refresh=True)


def conclude(run: Run, folder: Path) -> int:
    folder = Path(relative(str(folder)))
    for block in summary.failures(run, folder):
        first, _, rest = block.partition("\n")
        say(first, fg="red", bold=True)
        say(f"{rest}\n")
    for line in summary.remarks(run):
        say(line, fg="yellow")
    say(summary.headline(run), fg="red" if run.exit_status else "green", bold=True)
    if is_worth_a_report(run):
        say(f"Report: {folder / 'index.html'}")
    return run.exit_status
