"""The output folder: a journal that takes results as they finish, and the files made from it."""

import contextlib
import fcntl
import os
import uuid
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from .. import results
from ..errors import UsageError
from ..paths import relative
from ..results import BackendInfo, Result, Run
from .changes import Changes, compare

RESULTS = "results.json"
_JOURNALS = ".optest-journal-*.jsonl"


@contextlib.contextmanager
def _writing(folder: Path) -> Iterator[None]:
    """Holds the folder's lock, so that its files all come from one run."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            with contextlib.suppress(OSError):  # some network file systems cannot lock a folder
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)
    except OSError as error:
        raise UsageError(f"cannot write to {folder}: {error.strerror}") from None


def replace_file(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, never a part."""
    draft = path.with_name(f".optest-{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _changes(run: Run, folder: Path, baseline: Run | None) -> Changes | None:
    if baseline:
        return compare(baseline, run)
    try:
        earlier = results.read(folder / RESULTS)
    except UsageError:
        return None
    # The folder's last run may have had a wider selection, which is no loss.
    keys = {each.key for each in run.results}
    earlier.results = [each for each in earlier.results if each.key in keys]
    return compare(earlier, run) if earlier.results and earlier.environment != run.environment else None


def write(run: Run, folder: Path, baseline: Run | None = None) -> None:
    """Changes are shown against `baseline`, or else against the run that this one replaces."""
    from . import html, junit, markdown

    changes, typed = _changes(run, folder, baseline), relative(str(folder))
    files = {
        RESULTS: results.dumps(run),
        "junit.xml": junit.render(run, typed),
        "index.html": html.render(run, typed, changes),
        "summary.md": markdown.render(run, typed, changes),
    }
    with _writing(folder):
        for name, text in files.items():
            replace_file(folder / name, text.encode())


class Journal:
    """One line per result, so a killed run leaves all that it finished."""

    def __init__(self, folder: Path, run: Run) -> None:
        self.folder, self.run = folder, run
        self._path = folder / _JOURNALS.replace("*", uuid.uuid4().hex)
        with _writing(folder):
            self._file = self._path.open("xb", buffering=0)
        self._append("run", replace(run, complete=False))

    def _append(self, kind: str, record: object) -> None:
        self._file.write(f"{kind} {results.dumps(record)}\n".encode())

    def add(self, result: Result, replay_options: list[str]) -> None:
        if result.findings:
            self.run.replay_options[result.id] = replay_options
            self._append("replay", {result.id: replay_options})
        self.run.results.append(result)
        self._append("result", result)

    def add_backend(self, backend: BackendInfo) -> None:
        if all(each.name != backend.name for each in self.run.backends):
            self.run.backends.append(backend)
            self._append("backend", backend)

    def finish(self, baseline: Run | None = None) -> None:
        self.run.results.sort(key=results.order)
        write(self.run, self.folder, baseline)
        self._file.close()
        self._path.unlink(missing_ok=True)


def _from_journal(path: Path) -> Run:
    # What follows the last newline is a line that the kill cut short.
    lines = [line.partition(b" ") for line in path.read_bytes().split(b"\n")[:-1]]
    run = results.parse(Run, lines[0][2], path) if lines else Run([], complete=False)
    run.results += [results.parse(Result, text, path) for kind, _, text in lines if kind == b"result"]
    run.backends += [results.parse(BackendInfo, text, path) for kind, _, text in lines if kind == b"backend"]
    for text in (text for kind, _, text in lines if kind == b"replay"):
        run.replay_options |= results.parse(dict[str, list[str]], text, path)
    run.results.sort(key=results.order)
    return run


def read(source: Path) -> Run:
    """A results file, or a folder's latest run, even if that was killed."""
    if not source.is_dir():
        return results.read(source)
    candidates = [*source.glob(RESULTS), *source.glob(_JOURNALS)]
    latest = max(candidates, key=lambda path: path.stat().st_mtime_ns, default=source / RESULTS)
    return results.read(latest) if latest.name == RESULTS else _from_journal(latest)
