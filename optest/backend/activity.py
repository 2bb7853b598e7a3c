"""What this process is doing, kept where a supervisor can read it after a crash or during a hang."""

import mmap
import struct
import time
from typing import NamedTuple

_PHASES = LOADING, PREPARING, KERNEL, JUDGING = "loading", "preparing", "kernel", "judging"
_CASE = struct.Struct("H1024s")
_CASE_OFFSET = 24


class Activity(NamedTuple):
    phase: str
    since: float
    case: str
    has_called: bool


class Board:
    """A page of memory that survives the forked process that writes to it."""

    def __init__(self) -> None:
        self._page = mmap.mmap(-1, mmap.PAGESIZE)
        # Whole words, which a reader cannot catch half written: the time, the phase, and whether a kernel ran.
        self._words = memoryview(self._page).cast("d")

    def enter(self, phase: str) -> None:
        self._words[0] = time.monotonic()
        self._words[1] = _PHASES.index(phase)
        if phase in (LOADING, KERNEL):
            self._words[2] = phase == KERNEL

    def start_case(self, case: str) -> None:
        text = case.encode()
        _CASE.pack_into(self._page, _CASE_OFFSET, min(len(text), 1024), text)
        self.enter(PREPARING)

    def read(self) -> Activity:
        phase = int(self._words[1])  # first, so that a new phase never comes with an old time
        since = self._words[0]
        length, text = _CASE.unpack_from(self._page, _CASE_OFFSET)
        return Activity(_PHASES[phase], since, text[:length].decode(errors="replace"), bool(self._words[2]))


# A worker replaces this with the board that its supervisor reads.
board = Board()
