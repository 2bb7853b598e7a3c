"""`optest run`."""

import contextlib
import signal
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..backend.loading import DEFAULT, load_backends
from ..paths import relative
from ..report.folder import Journal, read
from ..results import Key, Run, Shard
from ..runner import jobs, machine, shards
from ..runner.environment import environment
from ..runner.pool import Pool
from ..runner.settings import Settings
from ..runner.suite import Suite
from ..runner.worker import Limits
from .terminal import Progress, conclude

INTERRUPTED = 130


class Planned(NamedTuple):
    keys: list[Key]
    run: Run
    sources: dict[str, str]  # where each backend came from
    is_idle_shard: bool  # the work all went to other shards, which is no fault of this one


def plan(suite: Suite, shard: tuple[int, int] | None) -> Planned:
    loaded = suite.load()
    keys, run = list(loaded.tests), Run([], backends=loaded.backends)
    is_idle = False
    if shard:
        has_kernel = {key: test.subject(key).kernel is not None for key, test in loaded.tests.items()}
        keys = shards.select(has_kernel, *shard)
        is_idle = any(has_kernel.values()) and not any(has_kernel[key] for key in keys)
        run.shard = Shard(*shard, loaded.fingerprint())
    sources = {each.name: source for source in suite.backends or DEFAULT for each in load_backends([source])}
    return Planned(keys, run, sources, is_idle)


def replay_options(settings: Settings, source: str) -> list[str]:
    return ["--backend", relative(source), *(word for each in settings.specs for word in ("--specs", relative(each)))]


def pool_for(settings: Settings, progress: Progress) -> Pool:
    size = settings.jobs or machine.usable_cores()
    return Pool(size, Limits(settings.timeout, machine.memory_per_worker(size, settings.memory_limit)), progress.draw)


def share_gpus(pool: Pool, run: Run) -> None:
    if any(each.device not in ("", "cpu") for each in run.backends):
        pool.size = machine.gpu_workers(pool.size)


def _on_stop_signals(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # the second is how CI systems cancel a job
        signal.signal(number, handler)


def _interrupt(number: int, frame: object) -> None:
    _on_stop_signals(signal.SIG_IGN)  # a signal often comes twice, and must not stop the report
    raise KeyboardInterrupt


@contextlib.contextmanager
def recording(run: Run, folder: Path, baseline: Run | None = None) -> Iterator[Journal]:
    """However the block ends, the report is written, and is marked incomplete unless the block finished."""
    _on_stop_signals(_interrupt)
    journal, run.complete = Journal(folder, run), False
    try:
        with contextlib.suppress(KeyboardInterrupt):
            yield journal
            run.complete = True
    finally:
        _on_stop_signals(signal.SIG_IGN)
        journal.finish(baseline)


def run_suite(settings: Settings, in_process: bool, shard: str | None, baseline: Path | None) -> int:
    earlier = read(baseline) if baseline else None
    suite = Suite(settings.backends, settings.specs, settings.ops, settings.dtypes, settings.checks)
    folder, progress = Path(settings.out or "reports"), Progress()
    planning = partial(plan, suite, shards.parse(shard) if shard is not None else None)
    with pool_for(settings, progress) as pool:
        # A short run gains more from importing beside its other work than from importing only once.
        if is_preloaded := not (len(settings.ops) == 1 and pool.size > 1):
            jobs.preload(settings.dtypes)
        keys, run, sources, is_idle_shard = planning() if in_process else jobs.call(pool, planning)
        run.seed, run.environment = settings.seed, environment()
        share_gpus(pool, run)
        available = {each.name for each in run.backends if not each.unavailable}
        checks = jobs.scheduled(suite, keys, settings.seed, available, is_preloaded)
        with recording(run, folder, earlier) as journal, progress.showing(len(keys)):
            for result in (each.run_here() for each in checks) if in_process else jobs.results(pool, checks):
                journal.add(result, replay_options(settings, sources[result.backend]))
                progress.advance(result.failed)
    status = conclude(run, folder)
    return INTERRUPTED if not run.complete else 0 if is_idle_shard and status == 5 else status
