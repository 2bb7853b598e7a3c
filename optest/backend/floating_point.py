"""Keeping a kernel's floating-point mode away from the judge, and from the next kernel.

Loading a library built with -ffast-math turns on flush-to-zero for the whole thread. The judge would then share
the kernel's flaw, so it runs in the default mode, and each call of the kernel gets the mode that the check began in.
"""

import contextlib
import ctypes
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

_LIBC = ctypes.CDLL(None)
_PROBES = [5e-324, 1.0, 2.0**-54]  # in a list, so that nothing is folded at compile time


class Mode(NamedTuple):
    flushes: bool
    rounding: tuple[bool, ...]


def _mode() -> Mode:
    subnormal, one, quarter_ulp = _PROBES
    sums = (one + quarter_ulp > one, one + 3 * quarter_ulp > one, -one - 3 * quarter_ulp < -one)
    return Mode(not subnormal * one > 0, sums)


_DEFAULT = Mode(flushes=False, rounding=(False, True, True))
_starts: list[tuple[Mode, Any]] = []  # for each check under way, its first mode and the C library's record of it


def _set_default() -> None:
    is_mac = sys.platform == "darwin"
    _LIBC.fesetenv(ctypes.byref(ctypes.c_char.in_dll(_LIBC, "_FE_DFL_ENV")) if is_mac else ctypes.c_void_p(-1))


def to_kernel() -> None:
    if _starts and _mode() != _starts[-1][0]:
        _LIBC.fesetenv(_starts[-1][1])


def to_judge(may_flush: bool = True) -> str:
    """What the kernel changed and did not restore, if anything."""
    left, given = _mode(), _starts[-1][0] if _starts else _DEFAULT
    if left != _DEFAULT:
        _set_default()
    if left.rounding != given.rounding:
        return "left the rounding mode changed, which spoils its caller's arithmetic"
    if left.flushes and not (given.flushes or may_flush):
        return "left flush-to-zero turned on. If it loads a library that does so, declare flush_subnormals=True"
    return ""


@contextlib.contextmanager
def judging() -> Iterator[None]:
    record = ctypes.create_string_buffer(128)
    _LIBC.fegetenv(record)
    _starts.append((_mode(), record))
    to_judge()
    try:
        yield
    finally:
        to_kernel()
        _starts.pop()
