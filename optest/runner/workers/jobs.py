"""Running checks in a pool, and turning a worker's death into a result."""

import importlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

from ...backend import activity
from ...errors import UsageError
from ...results.records import Finding, Key, Result
from ...spec.effort import DEFAULT_EFFORT
from ..execute import Deaths
from ..op_test import OpTest
from .pool import Pool
from .worker import Death, Job

T = TypeVar("T")


class Source(Protocol):
    """A picklable way to find a test again inside a worker."""

    def within_test(self, key: Key, work: Callable[[OpTest], T]) -> T: ...


@dataclass(frozen=True)
class Check:
    source: Source
    key: Key
    seed: int
    deaths: Deaths = field(default_factory=dict)
    lane: object = None
    shares_work: bool = False
    shrinks: bool = True
    tenant: str = ""
    effort: str = DEFAULT_EFFORT

    def _execute(self, deaths: Deaths | None) -> Result:
        def work(test: OpTest) -> Result:
            test.seed, test.shares_work, test.shrinks = self.seed, self.shares_work, self.shrinks
            test.effort = self.effort
            return test.execute(self.key, deaths)

        return self.source.within_test(self.key, work)

    def __call__(self) -> Result:
        return self._execute(self.deaths)

    def run_here(self) -> Result:
        return self._execute(None)


def _needs_ml_dtypes(dtype: str) -> bool:
    return dtype.startswith(("bfloat", "float8"))


def scheduled(source: Source, keys: Sequence[Key], seed: int, is_preloaded: bool) -> list[Check]:
    """The checks in lanes.

    One check on several backends shares its cases. Without a preload, one worker alone imports ml_dtypes.
    """
    groups: dict[object, list[Key]] = {}
    for key in keys:
        groups.setdefault(key._replace(backend=""), []).append(key)
    checks = [Check(source, key, seed, {}, name, len(group) > 1) for name, group in groups.items() for key in group]
    if is_preloaded:
        return checks
    slow = [replace(each, lane="ml_dtypes") for each in checks if _needs_ml_dtypes(each.key.dtype)]
    return slow + [each for each in checks if not _needs_ml_dtypes(each.key.dtype)]


def preload(dtypes: Sequence[str]) -> None:
    """Import the slow libraries before forking, so that no worker or replacement pays for them again."""
    importlib.import_module("scipy.special")
    if not dtypes or any(map(_needs_ml_dtypes, dtypes)):
        importlib.import_module("ml_dtypes")


def _is_tainting(answer: Any) -> bool:
    """After a stray write, the next op could be blamed for this one's harm."""
    return isinstance(answer, Result) and any(each.kind == "overrun" for each in answer.findings)


def _without_a_case(key: Key, death: Death) -> Result:
    if death.phase == activity.LOADING:
        result = key.result("timeout" if death.kind == "timeout" else "crash", f"loading the backend {death.story}")
        result.findings.append(Finding(death.kind, "", result.message))
        return result
    where = f" in case {death.case}" if death.case else ""
    return key.result("error", f"{key.op} {key.dtype}: the spec is at fault{where}: its code {death.story}")


def answered(pool: Pool, checks: Iterable[Check]) -> Iterator[tuple[Check, Result]]:
    """Results as they finish. A case that kills its worker goes back to another, to be described but not called."""
    pool.queue.extend(checks)
    for check, answer in pool.answers(_is_tainting):
        if isinstance(answer, UsageError):
            raise answer
        if not isinstance(answer, Death):
            yield check, answer
            continue
        preload([check.key.dtype])
        if answer.phase == activity.KERNEL and answer.case not in check.deaths:
            deaths = {**check.deaths, answer.case: (answer.kind, f"the kernel {answer.story}")}
            pool.queue.appendleft(replace(check, deaths=deaths))
        elif answer.has_called and answer.kind == "crash" and answer.case not in check.deaths:
            story = f"the kernel may have corrupted memory, in this case or an earlier one: the process {answer.story}"
            pool.queue.appendleft(replace(check, deaths={**check.deaths, answer.case: ("crash", story)}))
        else:
            yield check, _without_a_case(check.key, answer)


def results(pool: Pool, checks: Iterable[Check]) -> Iterator[Result]:
    return (result for _, result in answered(pool, checks))


def call(pool: Pool, job: Job) -> Any:
    """One job's answer. Importing a backend can crash too, so even that happens in a worker."""
    pool.queue.append(job)
    ((_, answer),) = pool.answers()
    if isinstance(answer, Death):
        raise UsageError(f"loading the backends and specs {answer.story}")
    if isinstance(answer, UsageError):
        raise answer
    return answer
