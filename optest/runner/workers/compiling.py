"""Telling, from outside, that a slow call is in a compiler and not in its kernel."""

import contextlib
import faulthandler
import os
import re
import signal
import tempfile

import psutil

_SIGNAL = signal.SIGUSR2
_PROGRAMS = {"ptxas", "nvcc", "cicc", "cc1", "cc1plus", "clang", "clang++", "hipcc", "ninja", "ld", "rustc"}
_MODULES = re.compile(
    rb"triton/(compiler|backends)/|triton/runtime/(build|autotuner)|cupy/cuda/compiler|numba/core/compiler"
    rb"|torch/_dynamo/convert_frame|torch/_inductor/compile_fx|jax/_src/compiler"
)


class CompilerWatch:
    """Made before a worker is forked. The worker writes its stack when asked, even while it holds the GIL."""

    def __init__(self) -> None:
        self._stack = tempfile.TemporaryFile("a+b")  # noqa: SIM115

    def install(self) -> None:
        faulthandler.register(_SIGNAL, self._stack, all_threads=True)

    def forget(self) -> None:
        self._stack.truncate(0)
        self._stack.seek(0)

    def is_compiling(self, process: psutil.Process) -> bool:
        """The stack that it goes by is the one asked for by the last look."""
        was_in_a_compiler = bool(_MODULES.search(os.pread(self._stack.fileno(), 1 << 18, 0)))
        self.forget()
        with contextlib.suppress(psutil.Error):
            if any(each.name() in _PROGRAMS for each in process.children(recursive=True)):
                return True
            # A signal would cut short a kernel's own sleep, and a compiler does not sleep.
            if process.status() == psutil.STATUS_RUNNING:
                process.send_signal(_SIGNAL)
        return was_in_a_compiler

    def close(self) -> None:
        self._stack.close()
