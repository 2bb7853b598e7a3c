"""`optest lint`."""

from dataclasses import dataclass
from functools import cache

from ..backend import activity
from ..errors import UsageError
from ..lint import Report, lint
from ..runner.settings import Settings
from ..runner.workers import jobs
from ..runner.workers.worker import Death
from ..spec.catalogue import Catalogue
from .running import pool_for
from .terminal import Progress, say

_catalogue = cache(Catalogue)


@dataclass(frozen=True)
class _Listing:
    folders: tuple[str, ...]
    ops: tuple[str, ...]

    def __call__(self) -> list[str]:
        catalogue = _catalogue(self.folders)
        return [catalogue[op].op for op in self.ops or catalogue.own or catalogue]


@dataclass(frozen=True)
class _Linting:
    folders: tuple[str, ...]
    op: str

    def __call__(self) -> Report:
        activity.board.enter(activity.LOADING)
        return lint(_catalogue(self.folders)[self.op])


def lint_specs(settings: Settings) -> int:
    progress, reports = Progress(), []
    jobs.preload(())
    with pool_for(settings, progress) as pool:
        ops = jobs.call(pool, _Listing(settings.specs, settings.ops))
        pool.queue.extend(_Linting(settings.specs, op) for op in ops)
        with progress.showing(len(ops)):
            for job, answer in pool.answers():
                if isinstance(answer, UsageError):
                    raise answer
                reports.append(Report(job.op, [f"its code {answer.story}"]) if isinstance(answer, Death) else answer)
                progress.advance(bool(reports[-1].problems))
    say("The smallest scale error that each spec catches:", bold=True)
    for report in sorted(reports, key=lambda each: (bool(each.problems), each.op)):
        caught = ", ".join(
            f"{dtype} {error:.0e}" for dtype, error in report.smallest_caught.items() if " " not in dtype
        )
        say(f"{report.op:<24} {caught or ('' if report.problems else 'exact')}")
        for problem in report.problems:
            say(f"  {problem}", fg="red")
    faulty = sum(bool(each.problems) for each in reports)
    say(f"{len(reports)} specs, {faulty} with problems", fg="red" if faulty else "green", bold=True)
    return 1 if faulty else 0
