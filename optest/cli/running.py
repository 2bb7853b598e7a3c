"""`optest run`."""

import contextlib
import signal
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..report.folder import Journal
from ..results import Key, Run, Shard
from ..runner import jobs, machine, shards
from ..runner.environment import environment
from ..runner.pool import Pool
from ..runner.settings import Settings
from ..runner.suite import Suite
from ..runner.worker import Limits
from .terminal import Progress, conclude

INTERRUPTED = 130


def _plan(suite: Suite, shard: tuple[int, int] | None) -> tuple[list[Key], Run]:
    loaded = suite.load()
    if shard is None:
        return list(loaded.tests), Run([], backends=loaded.backends)
    has_kernel = {key: test.subject(key).kernel is not None for key, test in loaded.tests.items()}
    return shards.select(has_kernel, *shard), Run(
        [], backends=loaded.backends, shard=Shard(*shard, loaded.fingerprint())
    )


def pool_for(settings: Settings, progress: Progress) -> Pool:
    size = settings.jobs or machine.usable_cores()
    return Pool(size, Limits(settings.timeout, machine.memory_per_worker(size, settings.memory_limit)), progress.draw)


def share_gpus(pool: Pool, run: Run) -> None:
    if any(each.device not in ("", "cpu") for each in run.backends):
        pool.size = machine.gpu_workers(pool.size)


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


def run_suite(settings: Settings, in_process: bool, shard: str | None) -> int:
    suite = Suite(settings.backends, settings.specs, settings.ops, settings.dtypes, settings.checks)
    folder, progress = Path(settings.out or "reports"), Progress()
    plan = partial(_plan, suite, shards.parse(shard) if shard is not None else None)
    jobs.preload(settings.dtypes)
    with pool_for(settings, progress) as pool:
        keys, run = plan() if in_process else jobs.call(pool, plan)
        run.seed, run.environment = settings.seed, environment()
        share_gpus(pool, run)
        checks = [jobs.Check(suite, key, settings.seed) for key in keys]
        with recording(run, folder) as journal, progress.showing(len(keys)):
            for result in (each.run_here() for each in checks) if in_process else jobs.results(pool, checks):
                journal.add(result)
                progress.advance(result.failed)
    status = conclude(run, folder)
    return status if run.complete else INTERRUPTED
