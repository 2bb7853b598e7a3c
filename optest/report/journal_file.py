"""A journal on disk: one record per line, and enough to tell whether it is later than the report beside it."""

import contextlib
import fcntl
import uuid
from dataclasses import dataclass, replace
from pathlib import Path

from ..results import json_file
from ..results.records import BackendInfo, Result, Run, order

_PREFIX = ".optest-journal-"
_CURRENT, _SUPERSEDED = ".jsonl", ".superseded"


@dataclass(frozen=True)
class Place:
    """Where a run comes among those of its folder. File times cannot say: copies and CI artifacts lose them."""

    number: int = 0  # above that of every journal that was there when the run began
    follows: str = ""  # the digest of the results.json that was there


@dataclass(frozen=True)
class Entry:
    """What a journal's first lines say."""

    path: Path
    place: Place
    started: str
    has_results: bool


class Writer:
    """It holds a lock on its file, by which other runs know that this one is alive."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / f"{_PREFIX}{uuid.uuid4().hex}{_CURRENT}"
        self._file = self.path.open("xb", buffering=0)
        with contextlib.suppress(OSError):  # some network file systems have no locks
            fcntl.flock(self._file, fcntl.LOCK_EX)

    def append(self, **records: object) -> None:
        """All of the records or none, so that a full disk leaves no half line for the next to join."""
        rest = "".join(f"{kind} {json_file.dumps(record)}\n" for kind, record in records.items()).encode()
        start = self._file.tell()
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError:
            self._file.seek(start)
            self._file.truncate()
            raise

    def close(self) -> None:
        with contextlib.suppress(OSError):  # a network file system reports a failed write again here
            self._file.close()

    def remove(self) -> None:
        self.close()
        with contextlib.suppress(OSError):
            self.path.unlink()


def is_journal(path: Path) -> bool:
    return path.name.startswith(_PREFIX)


def _records(path: Path) -> dict[bytes, list[bytes]]:
    records: dict[bytes, list[bytes]] = {}
    # What follows the last newline is a line that the kill cut short.
    for line in path.read_bytes().split(b"\n")[:-1]:
        kind, _, text = line.partition(b" ")
        records.setdefault(kind, []).append(text)
    return records


def entries(folder: Path) -> list[Entry]:
    """The folder's journals, oldest first. One that optest 0.1.0 wrote has no place, and goes by its start."""
    found = []
    for path in folder.glob(f"{_PREFIX}*{_CURRENT}"):
        try:
            records = _records(path)
            run = json_file.parse(Run, records[b"run"][0], path) if b"run" in records else Run([])
            place = json_file.parse(Place, records[b"place"][0], path) if b"place" in records else Place()
        except FileNotFoundError:  # its run has just finished
            continue
        except (OSError, ValueError):  # a damaged journal must not stop the run that would replace it
            records, run, place = {}, Run([]), Place()
        found.append(Entry(path, place, run.environment.get("started", ""), b"result" in records))
    return sorted(found, key=lambda each: (each.place.number, each.started, each.path.name))


def read(path: Path) -> Run:
    records = _records(path)
    run = json_file.parse(Run, records[b"run"][-1], path) if b"run" in records else Run([], complete=False)
    run.results += [json_file.parse(Result, text, path) for text in records.get(b"result", ())]
    backends = [*run.backends, *(json_file.parse(BackendInfo, text, path) for text in records.get(b"backend", ()))]
    for text in records.get(b"replay", ()):
        run.replay_options |= json_file.parse(dict[str, list[str]], text, path)
    run.results.sort(key=order)
    return replace(run, backends=list({each.name: each for each in backends}.values()))


def retire_abandoned(folder: Path, *, delete: bool) -> None:
    """Set aside, or delete, the journals of runs that have died. One that is left is merely out of date."""
    for path in list(folder.glob(f"{_PREFIX}*")):
        with contextlib.suppress(OSError), path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)  # fails while its run is alive
            if delete:
                path.unlink()
            else:
                path.rename(path.with_suffix(_SUPERSEDED))
