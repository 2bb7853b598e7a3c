"""Running an item's kernel outside pytest's process.

pytest may have started threads or CUDA, so it cannot fork. It starts one clean supervisor, which forks the
workers. A worker imports the test module again, since closures and ctypes functions cannot be pickled.
"""

import importlib.util
import os
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from ..errors import UsageError
from ..results import Key, Result
from ..runner import jobs, machine
from ..runner.lookup import tests_marked_on
from ..runner.op_test import OpTest
from ..runner.pool import Pool
from ..runner.worker import Limits, die_with_writer
from ..spec.functions import import_file, raised_at

_SUPERVISOR = pytest.StashKey["Supervisor"]()


@dataclass(frozen=True)
class ItemSource:
    """Where a test function is, in terms that another process can follow."""

    file: Path
    module: str
    names: tuple[str, ...]
    conftests: tuple[tuple[Path, str], ...]
    sys_path: tuple[str, ...]

    @classmethod
    def of(cls, item: Any) -> "ItemSource":
        classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
        modules = [each for each in item.config.pluginmanager.get_plugins() if isinstance(each, ModuleType)]
        files = {Path(each.__file__ or ""): each.__name__ for each in modules}
        above = [folder / "conftest.py" for folder in reversed(item.path.parents)]
        conftests = tuple((path, files[path]) for path in above if path in files)
        return cls(item.path, item.module.__name__, (*classes, item.originalname), conftests, tuple(sys.path))

    def test_for(self, key: Key) -> OpTest:
        if key not in (tests := _tests(self)):
            raise UsageError(
                f"{self.file} did not define {key.id} when it was imported again. "
                "Make the module define the same tests each time, or pass --optest-in-process."
            )
        return tests[key]


def _import(path: Path, name: str) -> ModuleType:
    """By name where that finds this file, so that modules which import it share it."""
    try:
        found = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        found = None
    return importlib.import_module(name) if found and found.origin == str(path) else import_file(path)


@cache
def _tests(source: ItemSource) -> dict[Key, OpTest]:
    sys.path[:] = source.sys_path
    try:
        for conftest in source.conftests:
            _import(*conftest)
        return tests_marked_on(_import(source.file, source.module), source.names)
    except Exception as error:
        raise UsageError(f"cannot import {source.file} in a worker: {raised_at(error)}") from None


class Supervisor:
    """pytest's handle on the supervising process."""

    def __init__(self, config: pytest.Config) -> None:
        self.connection, theirs = Pipe()
        lifeline, self._lifeline = os.pipe()
        xdist = getattr(config, "workerinput", {})
        self._workers = xdist.get("workercount", 1)
        slot = int("".join(filter(str.isdigit, xdist.get("workerid", ""))) or 0)
        environment = machine.single_threaded() | machine.worker_environment(slot)
        self.process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-c",
                f"from {__name__} import serve; serve({theirs.fileno()}, {lifeline})",
            ],
            stdin=subprocess.DEVNULL,
            cwd=config.invocation_params.dir,
            env=os.environ | environment | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            pass_fds=(theirs.fileno(), lifeline),
            start_new_session=True,
        )
        theirs.close()
        os.close(lifeline)

    def run(self, check: jobs.Check, timeout: float, gibibytes: float | None) -> Result:
        try:
            self.connection.send((check, Limits(timeout, machine.memory_per_worker(self._workers, gibibytes))))
            answer = self.connection.recv()
        except (EOFError, OSError):
            self.close()
            return check.key.result("crash", "the process that supervised this kernel was killed")
        except BaseException:
            self.close()  # its late answer would be taken for the next item's
            raise
        if isinstance(answer, UsageError):
            raise answer
        return answer

    def close(self) -> None:
        if not self.connection.closed:
            self.connection.close()
            os.close(self._lifeline)
            self.process.kill()
            self.process.wait()


def supervisor_for(config: pytest.Config) -> Supervisor:
    if _SUPERVISOR not in config.stash or config.stash[_SUPERVISOR].connection.closed:
        config.stash[_SUPERVISOR] = Supervisor(config)
        config.add_cleanup(config.stash[_SUPERVISOR].close)
    return config.stash[_SUPERVISOR]


def serve(descriptor: int, lifeline: int) -> None:
    die_with_writer(lifeline)
    connection = Connection(descriptor)
    os.register_at_fork(after_in_child=connection.close)
    with Pool(1, Limits(0, 0)) as pool:
        while True:
            try:
                check, pool.limits = connection.recv()
            except EOFError:
                return
            jobs.preload([check.key.dtype])
            try:
                (answer,) = jobs.results(pool, [check])
                connection.send(answer)
            except UsageError as error:
                connection.send(error)
