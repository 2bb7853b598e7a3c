"""What this process is doing, kept where a supervisor can read it after a crash or during a hang."""

import mmap
import struct
import time
from typing import NamedTuple

_PHASES = LOADING, PREPARING, KERNEL, JUDGING = "loading", "preparing", "kernel", "judging"
_HEADER = struct.Struct("dB")
_CASE = struct.Struct("H1024s")


class Activity(NamedTuple):
    phase: str
    since: float
    case: str


class Board:
    """A page of memory that survives the forked process that writes to it."""

    def __init__(self) -> None:
        self._page = mmap.mmap(-1, mmap.PAGESIZE)

    def enter(self, phase: str) -> None:
        _HEADER.pack_into(self._page, 0, time.monotonic(), _PHASES.index(phase))

    def start_case(self, case: str) -> None:
        text = case.encode()
        _CASE.pack_into(self._page, _HEADER.size, min(len(text), 1024), text)
        self.enter(PREPARING)

    def read(self) -> Activity:
        since, phase = _HEADER.unpack_from(self._page, 0)
        length, text = _CASE.unpack_from(self._page, _HEADER.size)
        return Activity(_PHASES[phase], since, text[:length].decode(errors="replace"))


# A worker replaces this with the board that its supervisor reads.
board = Board()
