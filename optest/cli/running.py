"""`optest run`."""

import contextlib
import signal
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..report.folder import Journal
from ..results import BackendInfo, Key, Run
from ..runner import jobs, machine
from ..runner.environment import environment
from ..runner.pool import Pool
from ..runner.settings import Settings
from ..runner.suite import Suite
from ..runner.worker import Limits
from .terminal import Progress, conclude

INTERRUPTED = 130


def _plan(suite: Suite) -> tuple[list[Key], list[BackendInfo]]:
    loaded = suite.load()
    return list(loaded.tests), loaded.backends


def pool_for(settings: Settings, progress: Progress) -> Pool:
    size = settings.jobs or machine.usable_cores()
    return Pool(size, Limits(settings.timeout, machine.memory_per_worker(size, settings.memory_limit)), progress.draw)


@contextlib.contextmanager
def recording(run: Run, folder: Path) -> Iterator[Journal]:
    """However the block ends, the report is written, and is marked incomplete unless the block finished."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # how CI systems cancel a job
    journal, run.complete = Journal(folder, run), False
    try:
        with contextlib.suppress(KeyboardInterrupt):
            yield journal
            run.complete = True
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        journal.finish()


def run_suite(settings: Settings, in_process: bool) -> int:
    suite = Suite(settings.backends, settings.specs, settings.ops, settings.dtypes, settings.checks)
    folder, progress = Path(settings.out or "reports"), Progress()
    jobs.preload(settings.dtypes)
    with pool_for(settings, progress) as pool:
        keys, backends = _plan(suite) if in_process else jobs.call(pool, partial(_plan, suite))
        run = Run([], seed=settings.seed, backends=backends, environment=environment())
        checks = [jobs.Check(suite, key, settings.seed) for key in keys]
        with recording(run, folder) as journal, progress.showing(len(keys)):
            for result in (each.run_here() for each in checks) if in_process else jobs.results(pool, checks):
                journal.add(result)
                progress.done, progress.failed = progress.done + 1, progress.failed + result.failed
                progress.draw()
    status = conclude(run, folder)
    return status if run.complete else INTERRUPTED
