"""The output folder: a journal that takes results as they finish, and the files made from it."""

import contextlib
import fcntl
import hashlib
import os
import shlex
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ..errors import UsageError
from ..paths import relative
from ..results import json_file
from ..results.records import BackendInfo, Result, Run, order
from . import journal_file
from .changes import Changes, compare
from .ownership import RESULTS, foreign_files


@contextlib.contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"cannot write to {relative(str(folder))}: {error.strerror}.") from None


def check_free(folder: Path) -> None:
    """Refuse a folder in which a report would replace a file that optest did not write."""
    with _explained(folder):
        names = foreign_files(folder)
    if names:
        raise UsageError(
            f"{relative(str(folder))} holds {', '.join(names)}, which optest did not write and will not overwrite. "
            f"Name another folder, or move {'them' if len(names) > 1 else 'it'}."
        )


@contextlib.contextmanager
def _writing(folder: Path) -> Iterator[None]:
    """Holds the folder's lock, so that its files all come from one run."""
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            with contextlib.suppress(OSError):  # some network file systems cannot lock a folder
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            check_free(folder)
            yield
        finally:
            os.close(descriptor)


def _replace_files(contents: Mapping[Path, bytes]) -> None:
    """None is replaced until all are on the disk, which may fill up."""
    drafts = {path: path.with_name(f".optest-{uuid.uuid4().hex}.tmp") for path in contents}
    try:
        for path, draft in drafts.items():
            draft.write_bytes(contents[path])
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def replace_file(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, never a part."""
    _replace_files({path: content})


def _reported(folder: Path) -> Run | None:
    try:
        return json_file.read(folder / RESULTS)
    except UsageError:
        return None


def _digest(folder: Path) -> str:
    return hashlib.sha256((folder / RESULTS).read_bytes()).hexdigest() if (folder / RESULTS).is_file() else ""


def _changes(run: Run, earlier: Run | None) -> Changes | None:
    if earlier is None or earlier.environment == run.environment:
        return None
    # The folder's last run may have had a wider selection, which is no loss.
    ids = {each.id for each in run.results}
    shared = [each for each in earlier.results if each.id in ids]
    return compare(replace(earlier, results=shared), run) if shared else None


def is_worth_a_report(run: Run) -> bool:
    """A shard that was dealt no work must still answer to `merge`."""
    return bool(run.results or (run.shard and run.complete))


def write(run: Run, folder: Path, baseline: Run | None = None) -> bool:
    """Changes are shown against `baseline`, or else against the run that this one replaces.

    False, with nothing written, for a run that has no results.
    """
    from . import html, junit, markdown

    if not is_worth_a_report(run):
        return False
    folder = folder.absolute()
    check_free(folder)
    earlier, typed = _reported(folder), relative(str(folder))
    changes = compare(baseline, run) if baseline else _changes(run, earlier)
    files = {
        "junit.xml": junit.render(run, typed),
        "index.html": html.render(run, typed, changes),
        "summary.md": markdown.render(run, typed, changes),
        RESULTS: json_file.dumps(run),  # last, so that after a kill here the journal is still the latest
    }
    with _writing(folder):
        _replace_files({folder / name: text.encode(errors="backslashreplace") for name, text in files.items()})
        if run != earlier:  # drawing the same report again does not make it later than a killed run
            journal_file.retire_abandoned(folder, delete=False)
    return True


class Journal:
    """One line per result, so a killed run leaves all that it finished."""

    def __init__(self, folder: Path, run: Run) -> None:
        self.folder, self.run = folder.absolute(), run  # a kernel may change the working directory
        self._settings, self._is_whole = (run.seed, run.effort), True
        self._new_folders = [each for each in (self.folder, *self.folder.parents) if not os.path.lexists(each)]
        with _writing(self.folder):
            number = max((each.place.number for each in journal_file.entries(self.folder)), default=0) + 1
            place = journal_file.Place(number, _digest(self.folder))
            self._writer = journal_file.Writer(self.folder)
            try:
                self._writer.append(run=self._header(complete=False), place=place)
            except OSError:
                self._leave_no_trace()
                raise

    def _header(self, complete: bool) -> Run:
        return replace(self.run, results=[], replay_options={}, complete=complete)

    def _append(self, **records: object) -> None:
        """A full disk does not end the run: there may be room by the time of the report."""
        try:
            self._writer.append(**records)
        except OSError:
            self._is_whole = False

    def _leave_no_trace(self) -> None:
        self._writer.remove()
        for each in self._new_folders:
            with contextlib.suppress(OSError):  # something else has been put there
                each.rmdir()

    def add(self, result: Result, replay_options: list[str]) -> None:
        if (self.run.seed, self.run.effort) != self._settings:  # under pytest, these come with the results
            self._settings = self.run.seed, self.run.effort
            self._append(run=self._header(complete=False))
        self.run.results.append(result)
        if result.findings or result.sightings:
            self.run.replay_options[result.id] = replay_options
            self._append(replay={result.id: replay_options}, result=result)
        else:
            self._append(result=result)

    def add_backend(self, backend: BackendInfo) -> None:
        if all(each.name != backend.name for each in self.run.backends):
            self.run.backends.append(backend)
            self._append(backend=backend)

    def finish(self, baseline: Run | None = None) -> bool:
        """Write the report, or raise UsageError. False, with the folder as it was, if the run has no results."""
        if not is_worth_a_report(self.run):
            self._leave_no_trace()
            return False
        self.run.results.sort(key=order)
        try:
            write(self.run, self.folder, baseline)
        except UsageError as error:
            if self.run.complete and self._is_whole:
                self._append(run=self._header(complete=True))
            self._writer.close()
            raise UsageError(f"{error} {self._what_is_left()}") from None
        self._writer.remove()
        if self.run.complete:
            journal_file.retire_abandoned(self.folder, delete=True)
        return True

    def _what_is_left(self) -> str:
        if not os.path.exists(self._writer.path):
            return "No report was written."
        command = shlex.join(["optest", "report", relative(str(self.folder))])
        kept = "this run's results" if self._is_whole else "those of this run's results that could be saved"
        return f"No file was replaced, and `{command} --out DIR` reports {kept}."


def _read_folder(folder: Path) -> Run:
    if not (journals := journal_file.entries(folder)):
        return json_file.read(folder / RESULTS)
    if reported := _reported(folder):
        digest, started = _digest(folder), reported.environment.get("started", "")
        journals = [each for each in journals if each.place.follows == digest or each.started > started]
        if not journals:
            return reported
    # A run that was killed before its first result does not hide one that got further.
    return journal_file.read(([each for each in journals if each.has_results] or journals)[-1].path)


def read(source: Path) -> Run:
    """A results file, a journal, or a folder's latest run, even if that was killed."""
    try:
        if source.is_dir():
            return _read_folder(source)
        return journal_file.read(source) if journal_file.is_journal(source) else json_file.read(source)
    except OSError as error:
        raise UsageError(f"cannot read {error.filename or source}: {error.strerror}") from None
