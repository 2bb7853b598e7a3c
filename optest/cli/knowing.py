"""`optest known`."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..backend import loading
from ..errors import UsageError, unknown
from ..report import folder
from ..results.records import NOT_RUN, Key, Result, Run
from ..runner.known import drafting
from ..runner.settings import Settings
from ..runner.suite import Suite
from ..runner.workers import jobs
from ..runner.workers.pool import Pool
from .running import pool_for
from .terminal import Progress, say

# Only these come and go with the inputs drawn.
_SEEDED_KINDS = ("value", "checker", "distribution", "support")


def _families(run: Run, source: Path) -> Iterator[tuple[Suite, list[Result]]]:
    """Per op and backend, the results that another seed could add to, and where the run found their kernel."""
    families: dict[tuple[str, str], list[Result]] = {}
    for result in run.results:
        if result.status not in (*NOT_RUN, "timeout") and result.check not in ("errors", "sweep"):
            families.setdefault((result.op, result.backend), []).append(result)
    for (op, _), members in families.items():
        failing = [each for each in members if any(seen.kind in _SEEDED_KINDS for seen in each.sightings)]
        options = run.replay_options.get(failing[0].id, []) if failing else []
        paths = options[1::2]
        # A folder of results may come from anywhere, so no code in it is run.
        files = [each for each in paths if loading.origin(each)]
        is_foreign = source.resolve() != Path.cwd() and any(Path(each).is_relative_to(source) for each in files)
        if options[:1] == ["--backend"] and not is_foreign:
            wanted = {(each.dtype, each.check == "gradient") for each in failing}
            related = [each for each in members if (each.dtype, each.check == "gradient") in wanted]
            yield Suite((paths[0],), tuple(paths[1:]), (op,)), related


def _manners(results: Sequence[Result]) -> set[tuple[Key, str, str]]:
    return {(result.key, each.kind, each.manner) for result in results for each in result.sightings}


def _again(
    pool: Pool, suite: Suite, members: Sequence[Result], seeds: Sequence[int], effort: str
) -> list[tuple[int, Result]]:
    checks = [
        jobs.Check(suite, each.key, seed, shrinks=False, tenant=suite.backends[0], effort=effort)
        for seed in seeds
        for each in members
    ]
    return [(check.seed, result) for check, result in jobs.answered(pool, checks)]


def _more_seeds(settings: Settings, run: Run, source: Path, seeds: Sequence[int]) -> tuple[list[Run], Counter[str]]:
    """Runs of the failing checks on other seeds, and how many ops could not be run again, by reason."""
    runs, left_out, progress = {seed: replace(run, results=[], seed=seed) for seed in seeds}, Counter[str](), Progress()
    families = list(_families(run, source))
    with pool_for(settings, progress) as pool, progress.showing(len(families)):
        for suite, members in families:
            try:
                if _manners([each for _, each in _again(pool, suite, members, [run.seed], run.effort)]) != _manners(
                    members
                ):
                    raise UsageError("the kernel no longer fails as it did in the run")
                for seed, result in _again(pool, suite, members, seeds, run.effort):
                    runs[seed].results.append(result)
            except UsageError as error:
                pool.drop_jobs()
                left_out[" ".join(str(error).split())] += 1
            progress.advance(False)
    for each in runs.values():
        each.results.sort(key=lambda result: result.id)
    return [each for each in runs.values() if each.results], left_out


def known(
    settings: Settings, sources: list[Path], backend: str | None, file: Path | None, redraws: bool, more_seeds: int
) -> None:
    if redraws and file is None:
        raise UsageError("--redraw goes with --tighten FILE")
    runs = [folder.read(each) for each in sources]
    if backend is not None and backend not in (names := {each.backend for run in runs for each in run.results}):
        raise unknown("backend", backend, sorted(names))
    for run in runs:
        run.results = [each for each in run.results if backend in (None, each.backend)]
    remarks, first_new = [], max(run.seed for run in runs) + 1
    if more_seeds:
        more, left_out = _more_seeds(settings, runs[0], sources[0], range(first_new, first_new + more_seeds))
        runs += more
        remarks = [f"{count} ops were not run on more seeds: {why}" for why, count in left_out.items()]
    remarks.insert(0, f"Seeds used: {', '.join(map(str, sorted({run.seed for run in runs})))}")
    if file is None:
        sys.stdout.buffer.write(drafting.draft(runs, remarks).encode())
        return
    text, tightened, added = drafting.tighten(file, runs, redraws)
    try:
        folder.replace_file(file.resolve(), text.encode())
    except OSError as error:
        raise UsageError(f"cannot write {file}: {error.strerror}") from None
    say("\n".join([*remarks, f"{file}: {tightened} entries tightened, and {added} drafted for new failures"]))
