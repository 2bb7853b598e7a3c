"""A forked process that runs jobs, and the handle through which its supervisor watches and ends it."""

import contextlib
import ctypes
import faulthandler
import fcntl
import gc
import io
import os
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.connection import Connection, Pipe
from typing import IO, Any, NoReturn

import psutil

from ...backend import activity
from ...backend.problems import Fatal
from ...errors import UsageError
from .compiling import CompilerWatch

Job = Callable[[], Any]
# Sets up what a worker's jobs run inside of, and then calls its argument, which serves them.
Host = Callable[[Callable[[], NoReturn]], None]

_LAST_OUTPUT = 1500  # bytes
_MOST_OUTPUT = 1 << 24
# Imports and references may be slow without being stuck, however short the kernel's timeout is.
_LEAST_PATIENCE = {activity.LOADING: 120.0, activity.PREPARING: 15.0, activity.JUDGING: 15.0}

_LEAST_COMPILING, _COMPILING_TIMEOUTS = 600.0, 10  # the most that a call may spend in a compiler


@dataclass(frozen=True)
class Limits:
    timeout: float  # seconds for one call of a kernel
    memory: float  # bytes for one worker


@dataclass(frozen=True)
class Death:
    """How a worker ended in the middle of a job. `kind` is crash or timeout."""

    kind: str
    cause: str
    phase: str
    case: str
    output: str
    has_called: bool  # whether this job had called its kernel

    @property
    def story(self) -> str:
        return self.cause + (f"\nits last output:\n{self.output}" if self.output else "")


@dataclass(frozen=True)
class _Broken:
    """A worker's own word that it must be replaced."""

    cause: str


def die_with_writer(lifeline: int) -> None:
    """Have the kernel kill this process group when the pipe's other end closes, whatever we are doing then."""
    if hasattr(fcntl, "F_SETSIG"):
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _capture_output(log: IO[bytes]) -> None:
    """To a file, since a full pipe would block, and unbuffered, since a crash flushes nothing."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(log.fileno(), 1)
    os.dup2(log.fileno(), 2)
    raw = io.FileIO(1, "w", closefd=False)
    sys.stdout = sys.stderr = io.TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True)
    libc = ctypes.CDLL(None)
    libc.setbuf(ctypes.c_void_p.in_dll(libc, "__stdoutp" if sys.platform == "darwin" else "stdout"), None)


def _keep_freed_memory() -> None:
    """glibc hands each large array back to the kernel, and the next one then pays a page fault per page."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        trim_threshold, mmap_threshold = -1, -3
        mallopt(trim_threshold, 1 << 28)
        mallopt(mmap_threshold, 1 << 25)


def _serve(connection: Connection, stack: IO[bytes]) -> NoReturn:
    faulthandler.enable(stack, all_threads=False)
    gc.freeze()  # or each full collection walks, and so copies, every object of the supervisor's
    while True:
        job = connection.recv()
        try:
            answer = job()
        except UsageError as error:
            answer = error
        except Fatal as fatal:
            answer = _Broken(str(fatal).removeprefix("the kernel "))
        connection.send(answer)


class Worker:
    def __init__(
        self, siblings: Iterable["Worker"], environment: dict[str, str], tenant: str, host: Host | None
    ) -> None:
        self.tenant = tenant
        self.connection, theirs = Pipe()
        lifeline, self._lifeline = os.pipe()
        self._log, self._stack = tempfile.TemporaryFile("a+b"), tempfile.TemporaryFile("a+b")  # noqa: SIM115
        fcntl.fcntl(self._log, fcntl.F_SETFL, os.O_APPEND)  # or writes after a truncation would leave a hole
        self._board, self._compilers = activity.Board(), CompilerWatch()
        self._looked = self._compiled = 0.0  # when it was last looked at for a compiler, and last seen in one
        self.job: Job | None = None
        self.pid = os.fork()
        if self.pid == 0:
            try:
                os.setpgid(0, 0)  # Ctrl-C is the supervisor's to handle, and a kernel's children die with us
                die_with_writer(lifeline)
                for each in [*siblings, self]:
                    each._close_pipes()
                for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                    signal.signal(number, signal.SIG_DFL)
                os.environ.update(environment)
                _capture_output(self._log)
                self._compilers.install()
                activity.board = self._board
                _keep_freed_memory()
                serve = partial(_serve, theirs, self._stack)
                if host:
                    host(serve)
                else:
                    serve()
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(1)
        theirs.close()
        os.close(lifeline)
        self._process = psutil.Process(self.pid)

    def _close_pipes(self) -> None:
        self.connection.close()
        os.close(self._lifeline)

    def start(self, job: Job) -> None:
        self.job = job
        self._log.truncate(0)
        self._board.start_case("")
        self._board.enter(activity.LOADING)
        with contextlib.suppress(OSError):  # if it has died, `poll` will say how
            self.connection.send(job)

    def receive(self) -> Any:
        """The job's answer, or a `Death`."""
        try:
            answer = self.connection.recv()
        except (EOFError, OSError):
            return self._death("crash")
        if isinstance(answer, _Broken):
            return replace(self._death("crash", answer.cause), phase=activity.KERNEL)
        return answer

    def poll(self, limits: Limits) -> Death | None:
        """End the worker if it has died, hung or outgrown its memory."""
        if self._process.status() == psutil.STATUS_ZOMBIE:
            return self._death("crash")
        now = self._board.read()
        patience = (
            limits.timeout if now.phase == activity.KERNEL else max(5 * limits.timeout, _LEAST_PATIENCE[now.phase])
        )
        if self._time_spent(now, patience) > patience:
            return self._death("timeout", f"did not return within {patience:g} s")
        if self.memory() > limits.memory:
            return self._death("crash", f"was killed for using more than {limits.memory / 2**30:.3g} GiB of memory")
        if os.fstat(self._log.fileno()).st_size > _MOST_OUTPUT:
            last = self._last_output()
            self._log.truncate(0)
            os.write(self._log.fileno(), last)
        return None

    def _time_spent(self, now: activity.Activity, patience: float) -> float:
        """In the present phase. A kernel's clock starts again each time that it is seen compiling."""
        time_now = time.monotonic()
        spent = time_now - now.since
        if now.phase != activity.KERNEL or spent > max(_LEAST_COMPILING, _COMPILING_TIMEOUTS * patience):
            return spent
        if spent > patience / 4 and time_now - self._looked > min(patience / 8, 1.0):
            if self._looked < now.since:
                self._compilers.forget()
            self._looked = time_now
            if self._compilers.is_compiling(self._process):
                self._compiled = time_now
        return time_now - max(now.since, self._compiled)

    def memory(self) -> int:
        """Its own, without the pages of the libraries that it has mapped."""
        try:
            usage = self._process.memory_info()
        except psutil.NoSuchProcess:
            return 0
        return usage.rss - getattr(usage, "shared", 0)

    def _last_output(self) -> bytes:
        size = os.fstat(self._log.fileno()).st_size
        return os.pread(self._log.fileno(), _LAST_OUTPUT, max(size - _LAST_OUTPUT, 0))

    def _death(self, kind: str, cause: str = "") -> Death:
        code = self._kill()
        if not cause:
            names = {each.value: each.name for each in signal.Signals}
            cause = (
                f"ended the process with exit status {code}"
                if code >= 0
                else f"died of {names.get(-code, f'signal {-code}')}"
            )
        frames = [
            line.strip() for line in os.pread(self._stack.fileno(), 1 << 14, 0).decode(errors="replace").splitlines()
        ]
        if place := next((each for each in frames if each.startswith("File") and "/ctypes/" not in each), ""):
            cause += f" at {place.removeprefix('File ')}"
        now = self._board.read()
        return Death(
            kind, cause, now.phase, now.case, self._last_output().decode(errors="replace").strip(), now.has_called
        )

    def _kill(self) -> int:
        for kill in (os.killpg, os.kill):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                kill(self.pid, signal.SIGKILL)
        code, self.pid = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1]), 0
        return code

    def close(self) -> None:
        if self.pid:
            self._kill()
        self._close_pipes()
        self._log.close()
        self._stack.close()
        self._compilers.close()
