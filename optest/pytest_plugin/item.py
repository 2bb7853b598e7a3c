"""The `op_test` that a test function gets: an `OpTest` for one result, run in a worker."""

import tempfile
import warnings
import zlib
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from .. import results
from ..errors import CheckFailed
from ..paths import relative
from ..report.causes import replay_command
from ..report.folder import replace_file
from ..report.text import inert
from ..results import NOT_RUN, Key, Result, Run
from ..runner.jobs import Check
from ..runner.op_test import OpTest
from ..runner.suite import device_of
from .isolation import ItemSource, supervisor_for
from .marks import Selected
from .rerun import RERUN, names_of

_ANNOUNCED = pytest.StashKey[set[tuple[str, bool]]]()


def _device(test: OpTest) -> str:
    return device_of(test.backend)


class ItemTest(OpTest):
    def __init__(self, request: pytest.FixtureRequest) -> None:
        self._selected: Selected = request.param
        self._item, self._config = request.node, request.config
        self._earlier: list[Result] = []
        self._calls = 0
        self.key = self._selected.key
        seed = self._config.getoption("optest_seed")
        test = self._selected.test
        super().__init__(test.spec, test.backend, seed=self._selected.settings.seed if seed is None else seed)
        self.expects_gradient = test.expects_gradient

    def keys(self) -> list[Key]:
        return [self.key]

    def _results(self, keys: Iterable[Key]) -> list[Result]:
        return [self._result(key) for key in keys]

    def _result(self, key: Key) -> Result:
        settled = self._selected.settled or self.reason_not_to_run(key)
        if RERUN in self._config.stash:
            return settled or self._config.stash[RERUN].reached(self, key)
        if settled:
            return self._record(replace(settled), has_run=False)
        self._earlier.append(self.execute(key) if self._is_in_process else self._execute_in_a_worker(key))
        return self._record(self._earlier[-1], has_run=True)

    @property
    def _is_in_process(self) -> bool:
        option = self._config.getoption
        return option("optest_in_process") or option("usepdb", False) or option("trace", False)

    def _source(self, earlier: list[Result]) -> ItemSource:
        return ItemSource(self._item.path, names_of(self._item), tuple(earlier))

    def _in_a_worker(self, job: Any) -> Any:
        settings, supervisor = self._selected.settings, supervisor_for(self._item, not self.backend.names_a_device)
        return supervisor.run(job, self._config.getoption("optest_timeout") or settings.timeout, settings.memory_limit)

    def _execute_in_a_worker(self, key: Key) -> Result:
        result = self._in_a_worker(Check(self._source(self._earlier), key, self.seed))
        return result or key.result("crash", "the process that supervised this kernel was killed")

    def _device(self) -> str:
        """Asking opens the device, which pytest's own process must not do."""
        if self._is_in_process or self.backend.arrays == "numpy":
            return _device(self)
        return self._in_a_worker(partial(self._source([]).within_test, self.key, _device)) or ""

    @property
    def _address(self) -> str:
        """Its parameters are left out where the result's id tells them."""
        *classes, name = names_of(self._item)
        if len(self._item.callspec.params) == 1:
            name = self._item.originalname
        call = f"#{len(self._earlier)}" if len(self._earlier) > 1 else ""
        return "::".join([relative(str(self._item.path)), *classes, name]) + call

    def _replay_commands(self, result: Result) -> list[str]:
        """Without --optest-out, the failure is saved in pytest's cache."""
        run = Run([result], seed=self.seed, replay_options={result.id: ["--test", self._address]})
        source = self._config.getoption("optest_out")
        if source is None and result.findings and RERUN not in self._config.stash:
            cache = getattr(self._config, "cache", None)
            folder = cache.mkdir("optest") if cache else Path(tempfile.mkdtemp(prefix="optest-"))
            path = folder / f"{zlib.crc32(f'{self._item.nodeid}{len(self._earlier)}'.encode()):08x}.json"
            replace_file(path, results.dumps(run).encode())
            source = relative(str(path))
        commands = (replay_command(run, result, each, source) for each in result.findings)
        return [f"Replay: {inert(each)}" for each in commands if each]

    def _record(self, result: Result, has_run: bool) -> Result:
        record = {"result": results.dumps(result), "seed": str(self.seed), "test": self._address}
        if result.is_partial:
            record["partial"] = inert("; ".join(result.left_out))
            self._item.user_properties.append(("optest_not_run", record["partial"]))
        has_device = has_run and result.status not in ("crash", "timeout", "error")
        announced = self._config.stash.setdefault(_ANNOUNCED, set())
        if (result.backend, has_device) not in announced and self._config.getoption("optest_out"):
            announced.add((result.backend, has_device))
            device = self._device() if has_device else ""
            record["backend"] = results.dumps(replace(self._selected.backend, device=device))
        vars(self._item).setdefault("optest_records", []).append(record)
        return result

    def _require(self, results: list[Result]) -> list[Result]:
        __tracebackhide__ = True
        if not results:
            pytest.skip(f"this item is the {self.key.check} check")
        (result,) = results
        message = inert(result.message)
        if result.failed:
            raise CheckFailed("\n".join([f"[{result.status}] {message}", *self._replay_commands(result)]), results)
        if result.status in NOT_RUN:
            pytest.skip(f"{result.status}: {message}")
        for reason in result.stale:
            warnings.warn(f"stale known failure in {result.id}: {inert(reason)}", stacklevel=3)
        if result.status == "xfail":
            pytest.xfail(message)
        return results
