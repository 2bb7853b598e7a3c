"""Running an item's kernel outside pytest's process.

pytest may have started threads or CUDA, so it cannot fork. It starts a clean supervisor, which forks the workers.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, TypeVar

import pytest

from ..errors import UsageError
from ..results.records import Key, Result
from ..runner.op_test import OpTest
from ..runner.workers import jobs, machine
from ..runner.workers.pool import Pool
from ..runner.workers.worker import Job, Limits, die_with_writer
from . import ENVIRONMENT, rerun

T = TypeVar("T")
_SUPERVISOR = pytest.StashKey["Supervisor"]()
_TEARDOWN_SECONDS = 30


@dataclass(frozen=True)
class ItemSource:
    """One call on `op_test`, in terms that another process can follow."""

    file: Path
    names: tuple[str, ...]
    parameters: str
    earlier: tuple[Result, ...]  # what the item's calls before this one gave

    def within_test(self, key: Key, work: Callable[[OpTest], T]) -> T:
        session = rerun.hosting()
        return session.within(session.find(self.file, self.names, self.parameters), self.earlier, work)


def _tear_down() -> None:
    rerun.hosting().finish()


class Supervisor:
    """pytest's handle on the supervising process, which serves the test files of one folder."""

    def __init__(self, item: pytest.Item, rotates: bool) -> None:
        config, self.purpose = item.config, (item.path.parent, rotates)
        self.connection, theirs = Pipe()
        lifeline, self._lifeline = os.pipe()
        self._scratch = tempfile.TemporaryDirectory(prefix="optest-", ignore_cleanup_errors=True)
        xdist = getattr(config, "workerinput", {})
        self._workers = xdist.get("workercount", 1)
        slot = int("".join(filter(str.isdigit, xdist.get("workerid", ""))) or 0)
        # As it was before any test had changed it.
        environment = config.stash[ENVIRONMENT] | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self.process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                *["-O"] * sys.flags.optimize,
                "-c",
                f"from {__name__} import serve; serve({theirs.fileno()}, {lifeline}, {slot if rotates else 0})",
            ],
            stdin=subprocess.DEVNULL,
            cwd=config.invocation_params.dir,
            env=machine.single_threaded() | environment,
            pass_fds=(theirs.fileno(), lifeline),
            start_new_session=True,
        )
        theirs.close()
        os.close(lifeline)
        neighbours = (each.path for each in item.session.items if each.path.parent == item.path.parent)
        files = list(dict.fromkeys([*neighbours, item.path]))
        arguments = [*map(str, config.invocation_params.args)]
        if config.pluginmanager.hasplugin("_cov"):  # it would erase the data of the run that it is part of
            arguments.insert(0, "--no-cov")
        self.connection.send(partial(rerun.host, arguments, files, self._scratch.name))

    def run(self, job: Job, timeout: float, gibibytes: float | None) -> Any:
        """The job's answer, or None if the supervisor was killed."""
        try:
            self.connection.send((job, Limits(timeout, machine.memory_per_worker(self._workers, gibibytes))))
            answer = self.connection.recv()
        except (EOFError, OSError):
            self._kill()
            return None
        except BaseException:
            self._kill()  # its late answer would be taken for the next item's
            raise
        if isinstance(answer, UsageError):
            raise answer
        return answer

    def close(self) -> None:
        """The worker's fixtures are torn down first."""
        if not self.connection.closed:
            with contextlib.suppress(OSError):
                self.connection.send((None, Limits(_TEARDOWN_SECONDS, float("inf"))))
                self.connection.poll(_TEARDOWN_SECONDS)
            self._kill()

    def _kill(self) -> None:
        self.connection.close()
        os.close(self._lifeline)
        self.process.kill()
        self.process.wait()
        self._scratch.cleanup()


def supervisor_for(item: pytest.Item, rotates: bool) -> Supervisor:
    """Each folder has its own, since the tests of two may import different modules by one name."""
    stash = item.config.stash
    if _SUPERVISOR in stash and stash[_SUPERVISOR].purpose != (item.path.parent, rotates):
        stash[_SUPERVISOR].close()
    if _SUPERVISOR not in stash or stash[_SUPERVISOR].connection.closed:
        stash[_SUPERVISOR] = Supervisor(item, rotates)
        item.config.add_cleanup(stash[_SUPERVISOR].close)
    return stash[_SUPERVISOR]


def _answer(pool: Pool, job: Job) -> Any:
    try:
        if not isinstance(job, jobs.Check):
            return jobs.call(pool, job)
        jobs.preload([job.key.dtype])
        (result,) = jobs.results(pool, [job])
    except UsageError as error:
        return error
    return result


def serve(descriptor: int, lifeline: int, slot: int) -> None:
    die_with_writer(lifeline)
    os.environ.update(machine.worker_environment(slot))
    connection = Connection(descriptor)
    os.register_at_fork(after_in_child=connection.close)
    with Pool(1, Limits(0, 0), host=connection.recv()) as pool, contextlib.suppress(EOFError):
        while True:
            job, pool.limits = connection.recv()
            if job is None:
                if pool.has_workers:
                    _answer(pool, _tear_down)
                return
            connection.send(_answer(pool, job))
