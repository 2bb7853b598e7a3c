"""`optest run`."""

import contextlib
import itertools
import signal
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..backend.loading import DEFAULT, load_backends, origin
from ..paths import relative
from ..report.folder import Journal, check_free, read
from ..results.records import Key, Result, Run, Shard
from ..runner.environment import environment
from ..runner.settings import Settings, load_settings
from ..runner.suite import Suite, device_of, optional_specs
from ..runner.workers import jobs, machine, shards
from ..runner.workers.pool import Pool
from ..runner.workers.worker import Limits
from .options import output_folder
from .terminal import Progress, conclude, say

INTERRUPTED = 130
_ONLY_BUILT_IN = (
    "No backend was named, so this run tested only optest's own. "
    "To test yours, pass --backend, or set `backends` under [tool.optest] in pyproject.toml."
)


class Planned(NamedTuple):
    keys: dict[Key, Result | None]  # with the results that are known without running
    run: Run
    sources: dict[str, str]  # where each backend came from
    is_idle_shard: bool  # the work all went to other shards, which is no fault of this one
    names_a_device: bool


def plan(suite: Suite, shard: tuple[int, int] | None) -> Planned:
    loaded = suite.load()
    keys, run = list(loaded.tests), Run([], backends=loaded.backends)
    for info, backend in zip(run.backends, loaded.found, strict=True):
        info.device = device_of(backend)
    is_idle = False
    if shard:
        has_kernel = {key: test.subject(key).kernel is not None for key, test in loaded.tests.items()}
        keys = shards.select(has_kernel, *shard)
        is_idle = any(has_kernel.values()) and not any(has_kernel[key] for key in keys)
        run.shard = Shard(*shard, loaded.fingerprint())
    sources = {each.name: source for source in suite.backends or DEFAULT for each in load_backends([source])}
    return Planned(loaded.to_run(keys), run, sources, is_idle, any(each.names_a_device for each in loaded.found))


def tenants(suite: Suite, sources: dict[str, str]) -> dict[str, tuple[str, Suite]]:
    """For each backend, a name for the backends that may share its workers, and the suite of those alone."""
    origins = {name: origin(source) or "optest" for name, source in sources.items()}
    if len(set(origins.values())) == 1:
        return dict.fromkeys(sources, ("", suite))
    own = {each: dict.fromkeys(sources[name] for name in sources if origins[name] == each) for each in origins.values()}
    return {name: (each, replace(suite, backends=tuple(own[each]))) for name, each in origins.items()}


def _checks(suite: Suite, planned: Planned, settings: Settings, is_preloaded: bool) -> Iterator[jobs.Check]:
    by_tenant: dict[tuple[str, Suite], list[Key]] = {}
    homes = tenants(suite, planned.sources)
    for key, settled in planned.keys.items():
        if settled is None:
            by_tenant.setdefault(homes[key.backend], []).append(key)
    for (tenant, own), keys in by_tenant.items():
        for check in jobs.scheduled(own, keys, settings.seed, is_preloaded):
            yield replace(check, tenant=tenant, effort=settings.effort)


def replay_options(settings: Settings, source: str) -> list[str]:
    return ["--backend", relative(source), *(word for each in settings.specs for word in ("--specs", relative(each)))]


def _limits(settings: Settings, size: int) -> Limits:
    return Limits(settings.timeout, machine.memory_per_worker(size, settings.memory_limit))


def pool_for(settings: Settings, progress: Progress) -> Pool:
    size = settings.jobs or machine.usable_cores()
    return Pool(size, _limits(settings, size), progress.draw)


def share_gpus(pool: Pool, settings: Settings, planned: Planned, workers_that_fit: Callable[[int], int]) -> None:
    if any(each.device not in ("", "cpu") for each in planned.run.backends):
        pool.size = workers_that_fit(pool.size)
        pool.limits, pool.rotates_gpus = _limits(settings, pool.size), not planned.names_a_device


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
    optional = optional_specs(load_settings(Path.cwd()), settings.backends)
    suite = Suite(settings.backends, settings.specs, settings.ops, settings.dtypes, settings.checks, optional)
    folder, progress = output_folder(settings), Progress()
    check_free(folder)
    planning = partial(plan, suite, shards.parse(shard) if shard is not None else None)
    with pool_for(settings, progress) as pool:
        # A short run gains more from importing beside its other work than from importing only once.
        if is_preloaded := not (len(settings.ops) == 1 and pool.size > 1):
            jobs.preload(settings.dtypes)
        planned = planning() if in_process else jobs.call(pool, planning)
        run = planned.run
        run.seed, run.effort, run.environment = settings.seed, settings.effort, environment()
        share_gpus(pool, settings, planned, machine.gpu_workers)
        checks = list(_checks(suite, planned, settings, is_preloaded))
        with recording(run, folder, earlier) as journal, progress.showing(len(planned.keys)):
            found = (each.run_here() for each in checks) if in_process else jobs.results(pool, checks)
            for result in itertools.chain(filter(None, planned.keys.values()), found):
                journal.add(result, replay_options(settings, planned.sources[result.backend]))
                progress.advance(result.failed)
    if not settings.backends:
        say(_ONLY_BUILT_IN, fg="yellow")
    status = conclude(run, folder)
    return INTERRUPTED if not run.complete else 0 if planned.is_idle_shard and status == 5 else status
