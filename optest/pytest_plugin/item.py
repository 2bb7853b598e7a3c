"""The `op_test` that a test function gets: an `OpTest` for one result, run in a worker."""

import tempfile
import warnings
import zlib
from collections.abc import Iterable
from pathlib import Path

import pytest

from .. import results
from ..paths import relative
from ..report.causes import replay_command
from ..report.folder import replace_file
from ..report.text import inert
from ..results import NOT_RUN, Key, Result, Run
from ..runner.jobs import Check
from ..runner.op_test import OpTest
from .isolation import ItemSource, supervisor_for
from .marks import Selected

_SOURCES = pytest.StashKey[dict[tuple[str, str], ItemSource]]()
_ANNOUNCED = pytest.StashKey[set[str]]()


class ItemTest(OpTest):
    def __init__(self, request: pytest.FixtureRequest) -> None:
        self._selected: Selected = request.param
        self._item, self._config = request.node, request.config
        self.key = self._selected.key
        seed = self._config.getoption("optest_seed")
        test = self._selected.test
        super().__init__(test.spec, test.backend, seed=self._selected.settings.seed if seed is None else seed)

    def keys(self) -> list[Key]:
        return [self.key]

    def _results(self, keys: Iterable[Key]) -> list[Result]:
        return [self._record(self._execute(key)) for key in keys]

    def _execute(self, key: Key) -> Result:
        option = self._config.getoption
        if result := self.reason_not_to_run(key):
            return result
        if option("optest_in_process") or option("usepdb", False) or option("trace", False):
            return self.execute(key)
        settings = self._selected.settings
        check = Check(self._source, key, self.seed)
        return supervisor_for(self._config).run(
            check, option("optest_timeout") or settings.timeout, settings.memory_limit
        )

    @property
    def _source(self) -> ItemSource:
        sources = self._config.stash.setdefault(_SOURCES, {})
        name = (self._item.parent.nodeid, self._item.originalname)
        if name not in sources:
            sources[name] = ItemSource.of(self._item)
        return sources[name]

    @property
    def _address(self) -> str:
        return "::".join([relative(str(self._item.path)), *self._source.names])

    def _replay_commands(self, result: Result) -> list[str]:
        """Without --optest-out, the failure is saved in pytest's cache."""
        run = Run([result], seed=self.seed, replay_options={result.id: ["--test", self._address]})
        source = self._config.getoption("optest_out")
        if source is None and result.findings:
            cache = getattr(self._config, "cache", None)
            folder = cache.mkdir("optest") if cache else Path(tempfile.mkdtemp(prefix="optest-"))
            path = folder / f"{zlib.crc32(self._item.nodeid.encode()):08x}.json"
            replace_file(path, results.dumps(run).encode())
            source = relative(str(path))
        commands = (replay_command(run, result, each, source) for each in result.findings)
        return [f"Replay: {inert(each)}" for each in commands if each]

    def _record(self, result: Result) -> Result:
        records = {
            "result": results.dumps(result),
            "seed": str(self.seed),
            "test": self._address if result.findings else "",
        }
        announced = self._config.stash.setdefault(_ANNOUNCED, set())
        if result.backend not in announced:
            announced.add(result.backend)
            records["backend"] = results.dumps(self._selected.backend)
        vars(self._item).setdefault("optest_records", {}).update(records)
        return result

    def _require(self, results: list[Result]) -> list[Result]:
        __tracebackhide__ = True
        if not results:
            pytest.skip(f"this item is the {self.key.check} check")
        (result,) = results
        message = inert(result.message)
        if result.failed:
            raise AssertionError("\n".join([f"[{result.status}] {message}", *self._replay_commands(result)]))
        if result.status in NOT_RUN:
            pytest.skip(f"{result.status}: {message}")
        for reason in result.stale:
            warnings.warn(f"stale known failure in {result.id}: {inert(reason)}", stacklevel=3)
        if result.status == "xfail":
            pytest.xfail(message)
        return results
