"""The `op_test` that a test function gets: an `OpTest` for one result, run in a worker."""

import shlex
import tempfile
import warnings
import zlib
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from ..errors import CheckFailed
from ..paths import relative
from ..report.causes import replay_command
from ..report.folder import replace_file
from ..report.text import inert
from ..results import json_file
from ..results.records import NOT_RUN, Key, Result, Run, left_out
from ..runner.op_test import OpTest
from ..runner.suite import device_of
from ..runner.workers.jobs import Check
from .isolation import ItemSource, supervisor_for
from .marks import Selected
from .rerun import OPTIONS_MARK, RERUN, names_of, parameters_of

_ANNOUNCED = pytest.StashKey[set[tuple[str, bool]]]()


def _device(test: OpTest) -> str:
    return device_of(test.backend)


class ItemTest(OpTest):
    def __init__(self, request: pytest.FixtureRequest) -> None:
        self._selected: Selected = request.param
        self._item, self._config = request.node, request.config
        self._parameters = parameters_of(self._item)  # before the body can change them
        self._earlier: list[Result] = []
        self._is_called = False
        self._has_result = False
        self._known_failure = ""
        self.key = self._selected.key
        seed = self._config.getoption("optest_seed")
        test = self._selected.test
        settings = self._selected.settings
        effort = self._config.getoption("optest_effort") or settings.effort
        super().__init__(test.spec, test.backend, seed=settings.seed if seed is None else seed, effort=effort)
        self.expects_gradient = test.expects_gradient

    def keys(self) -> list[Key]:
        return [self.key]

    def _results(self, keys: Iterable[Key]) -> list[Result]:
        found = [self._result(key) for key in keys]
        self._is_called, self._has_result = True, self._has_result or bool(found)
        return found

    def conclude(self) -> None:
        """After the test's body, which a skip or a known failure would have cut short of its other calls."""
        __tracebackhide__ = True
        if not self._is_called:
            pytest.fail("this test checked nothing. Call op_test.verify()", pytrace=False)
        if not self._has_result:
            pytest.skip(f"this item is the {self.key.check} check")
        if self._known_failure:
            pytest.xfail(self._known_failure)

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
        return ItemSource(self._item.path, names_of(self._item), self._parameters, tuple(earlier))

    def _in_a_worker(self, job: Any) -> Any:
        settings, supervisor = self._selected.settings, supervisor_for(self._item, not self.backend.names_a_device)
        return supervisor.run(job, self._config.getoption("optest_timeout") or settings.timeout, settings.memory_limit)

    def _execute_in_a_worker(self, key: Key) -> Result:
        result = self._in_a_worker(Check(self._source(self._earlier), key, self.seed, effort=self.effort))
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
        return "::".join([relative(str(self._item.path)), *classes, name]) + call + self._own_options

    @property
    def _own_options(self) -> str:
        """Those that the run was given of the options that its conftests added."""
        added = {name: option for option in self._config._parser._anonymous.options for name in option.names()}
        words, chosen = list(map(str, self._config.invocation_params.args)), []
        for i, word in enumerate(words):
            if option := added.get(word.partition("=")[0]):
                has_value = "=" not in word and option.attrs().get("action", "store") in ("store", "append")
                chosen += words[i : i + 1 + has_value]
        return OPTIONS_MARK + shlex.join(chosen) if chosen else ""

    def _replay_commands(self, result: Result) -> list[str]:
        """Without --optest-out, the failure is saved in pytest's cache."""
        run = Run([result], seed=self.seed, replay_options={result.id: ["--test", self._address]})
        source = self._config.getoption("optest_out")
        if source is None and result.findings and RERUN not in self._config.stash:
            cache = getattr(self._config, "cache", None)
            folder = cache.mkdir("optest") if cache else Path(tempfile.mkdtemp(prefix="optest-"))
            path = folder / f"{zlib.crc32(f'{self._item.nodeid}{len(self._earlier)}'.encode()):08x}.json"
            try:
                replace_file(path, json_file.dumps(run).encode())
            except OSError:  # the failure itself must still be shown
                return []
            source = relative(str(path))
        commands = (replay_command(run, result, each, source) for each in result.findings)
        return [f"Replay: {inert(each)}" for each in commands if each]

    def _record(self, result: Result, has_run: bool) -> Result:
        record = {
            "result": json_file.dumps(result),
            "seed": str(self.seed),
            "effort": self.effort,
            "test": self._address,
        }
        if result.is_partial:
            record["partial"] = inert(left_out([result]))
            self._item.user_properties.append(("optest_not_run", record["partial"]))
        has_device = has_run and result.status not in ("crash", "timeout", "error")
        announced = self._config.stash.setdefault(_ANNOUNCED, set())
        if (result.backend, has_device) not in announced and self._config.getoption("optest_out"):
            announced.add((result.backend, has_device))
            device = self._device() if has_device else ""
            record["backend"] = json_file.dumps(replace(self._selected.backend, device=device))
        vars(self._item).setdefault("optest_records", []).append(record)
        return result

    def _require(self, results: list[Result]) -> list[Result]:
        __tracebackhide__ = True
        if not results:
            return results
        (result,) = results
        message = inert(result.message)
        if result.failed:
            raise CheckFailed("\n".join([f"[{result.status}] {message}", *self._replay_commands(result)]), results)
        if result.status in NOT_RUN:
            pytest.skip(f"{result.status}: {message}")
        for reason in result.stale:
            warnings.warn(f"stale known failure in {result.id}: {inert(reason)}", stacklevel=3)
        if result.status == "xfail":
            self._known_failure = message
        return results
