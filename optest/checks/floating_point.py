"""Keeping a kernel's floating-point mode away from the judge.

Loading a library built with -ffast-math turns on flush-to-zero for the whole thread. The judge would then share
the kernel's flaw, so it runs in the default mode, and the kernel gets its own back for each call.
"""

import contextlib
import ctypes
import sys
from collections.abc import Iterator

_LIBC = ctypes.CDLL(None)
_PROBES = [5e-324, 1.0, 2.0**-54]  # in a list, so that nothing is folded at compile time
_kernel_mode: ctypes.Array[ctypes.c_char] | None = None


def _is_default() -> bool:
    subnormal, one, quarter_ulp = _PROBES
    return subnormal * one > 0 and one + quarter_ulp == one and one + 3 * quarter_ulp > one


def to_judge() -> None:
    global _kernel_mode
    if not _is_default():
        _kernel_mode = ctypes.create_string_buffer(128)
        _LIBC.fegetenv(_kernel_mode)
        is_mac = sys.platform == "darwin"
        _LIBC.fesetenv(ctypes.byref(ctypes.c_char.in_dll(_LIBC, "_FE_DFL_ENV")) if is_mac else ctypes.c_void_p(-1))


def to_kernel() -> None:
    global _kernel_mode
    if _kernel_mode is not None:
        _LIBC.fesetenv(_kernel_mode)
        _kernel_mode = None


@contextlib.contextmanager
def judging() -> Iterator[None]:
    to_judge()
    try:
        yield
    finally:
        to_kernel()
