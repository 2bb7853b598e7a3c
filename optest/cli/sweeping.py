"""`optest sweep`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from ..backend import activity
from ..backend.problems import Fatal, Problem
from ..backend.subject import Subject
from ..cases.space import CHUNK, Space
from ..checks.sweep.device_screen import screen_for
from ..checks.sweep.screen import HostScreen
from ..errors import DeviceError, SpecFault, Unsupported, UsageError
from ..formats import dtypes
from ..report.folder import check_free
from ..results import sweep_totals
from ..results.records import DEVICE, Key, Result, Run, Shard
from ..runner import known
from ..runner.environment import environment
from ..runner.execute import conditions, reason_not_to_run, reason_the_device_gives
from ..runner.settings import Settings
from ..runner.suite import Suite
from ..runner.sweeps import conclusion, part
from ..runner.workers import jobs, machine, shards
from ..runner.workers.pool import Pool
from ..runner.workers.worker import Death
from ..truth import vetting
from .options import output_folder
from .running import INTERRUPTED, plan, pool_for, recording, replay_options, share_gpus, tenants
from .terminal import Progress, conclude, say

Range = tuple[int, int]


@dataclass(frozen=True)
class _Target:
    """One backend's sweep, in terms that any worker can follow."""

    suite: Suite
    key: Key

    def subject(self) -> Subject:
        return self.suite.test_for(self.key._replace(check="values")).subject(self.key)

    def known(self) -> list[known.Known]:
        """An entry for the values check holds here too, if it names inputs or errors and not cases."""
        values = self.key._replace(check="values")
        entries = known.load(self.subject().backend)
        return [each for each in entries if each.applies_to(self.key) or (each.applies_to(values) and not each.cases)]

    def do(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """The work's answer, or the result that ends the sweep."""
        if result := reason_not_to_run(self.subject(), self.key) or reason_the_device_gives(self.subject(), self.key):
            return result
        with conditions(self.subject()):
            try:
                return work(self, _screen(self), *arguments)
            except Fatal:
                raise
            except Problem as problem:
                return self.stopped("fail", str(problem), activity.board.read().case)
            except Unsupported as reason:
                return self.key.result("unsupported", str(reason))
            except DeviceError as error:
                return self.key.error(DEVICE, str(error))
            except SpecFault as fault:
                return self.stopped("error", f"the spec is at fault: {fault}", activity.board.read().case)

    def stopped(self, status: Any, story: str, case: str) -> Result:
        where = f", in the block from bit pattern {int(case):#010x}" if case.isdigit() else ""
        return self.key.result(status, f"{self.key.op} {self.key.dtype} on {self.key.backend}{where}: {story}")


@cache
def _screen(target: _Target) -> HostScreen:
    subject = target.subject()
    return screen_for(subject, Space.of(subject.spec, subject.dtype))


def _prepare(target: _Target, screen: HostScreen, shard: tuple[int, int]) -> tuple[list[Range], float, part.Part]:
    """Chunks are dealt to shards in turn, since their cost varies with the size of the input."""
    vetting.vet(screen.subject)
    size, step = screen.space.size, max(CHUNK, screen.block)
    ranges = [(start, min(start + step, size)) for start in range(0, size, step)][shard[0] - 1 :: shard[1]]
    return ranges, part.glance(screen, ranges) if ranges else 0.0, part.Part(screen.space.bits)


def _sweep(target: _Target, screen: HostScreen, chunk: Range, floor: float) -> part.Part:
    return part.sweep(screen, target.known(), *chunk, floor)


def _conclude(target: _Target, screen: HostScreen, total: part.Part, ranges: list[Range]) -> Result:
    return conclusion.conclude(screen, target.key, target.known(), total, ranges)


def _answers(pool: Pool, target: _Target, calls: list[tuple[Any, ...]]) -> Iterator[Any]:
    """After an answer that ends the sweep, the queued calls are dropped."""
    pool.queue.extend(partial(target.do, *each) for each in calls)
    for _, answer in pool.answers():
        if isinstance(answer, UsageError):
            raise answer
        if isinstance(answer, Death):
            answer = target.stopped(answer.kind, f"the kernel {answer.story}", answer.case)
        if isinstance(answer, Result):
            pool.queue.clear()
        yield answer


def _result(pool: Pool, target: _Target, shard: tuple[int, int], progress: Progress) -> Result:
    (prepared,) = _answers(pool, target, [(_prepare, shard)])
    if isinstance(prepared, Result):
        return prepared
    (ranges, floor, total), stops = prepared, []
    if not ranges:
        return target.key.result("skip", sweep_totals.NO_INPUTS)
    with progress.showing(len(ranges)):
        for answer in _answers(pool, target, [(_sweep, each, floor) for each in ranges]):
            if isinstance(answer, Result):
                stops.append(answer)
            else:
                total.add(answer)
                progress.advance(bool(answer.wrong))
    if stops:
        return min(stops, key=lambda each: each.message)
    (result,) = _answers(pool, target, [(_conclude, total, ranges)])
    return result


def _one_per_gpu(workers: int) -> int:
    """One worker keeps a GPU busy."""
    return min(workers, len(machine.gpus()) or workers)


def sweep_op(settings: Settings, op: str, dtype: str, shard: str | None) -> int:
    suite = Suite(settings.backends or ("cpu",), settings.specs, (op,), (dtypes.get(dtype).name,), ("values",))
    folder, progress, share = output_folder(settings), Progress(), shards.parse("1/1" if shard is None else shard)
    check_free(folder)
    with pool_for(settings, progress) as pool:
        planned = jobs.call(pool, partial(plan, suite, (1, 1)))
        if not planned.keys:
            raise UsageError(f"the spec of {op} has no values to sweep in {suite.dtypes[0]}")
        assert planned.run.shard
        run = Run([], seed=settings.seed, backends=planned.run.backends, environment=environment())
        run.shard = Shard(*share, f"sweep-{planned.run.shard.selection}") if shard else None
        share_gpus(pool, settings, planned, _one_per_gpu)
        homes = tenants(suite, planned.sources)
        with recording(run, folder) as journal:
            for key in planned.keys:
                tenant, own_suite = homes[key.backend]
                if tenant:
                    pool.drop_jobs()  # for new workers, which have loaded no other backend
                result = _result(pool, _Target(own_suite, key._replace(check="sweep")), share, progress)
                journal.add(result, replay_options(settings, planned.sources[key.backend]))
    for result in run.results:
        if result.sweep or not result.failed:
            name = f"{result.id}, shard {share[0]}/{share[1]}" if shard else result.id
            say(f"{name}: {sweep_totals.figures(result) if result.sweep else result.message}\n")
    status = conclude(run, folder)
    if not run.complete:
        return INTERRUPTED
    # That the inputs all went to other shards is no fault of this one.
    return 0 if status == 5 and shard and any(map(sweep_totals.had_no_inputs, run.results)) else status
