"""Running an item again in another process, as far as its call on `op_test`, so that the kernel has what it set up.

Closures, ctypes functions and monkeypatched modules cannot be sent to a process. So that process runs pytest itself,
on the item's own file, with its conftests, fixtures and body.
"""

import contextlib
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import pytest

from ..errors import UsageError
from ..results.records import Key, Result
from ..runner.op_test import OpTest

T = TypeVar("T")
RERUN = pytest.StashKey["Rerun"]()

# This session only runs the items that it is asked for, and writes nothing.
_OPTIONS_OFF: dict[str, Any] = {
    **dict.fromkeys(["optest_out", "xmlpath", "maxfail", "deselect", "report_log", "htmlpath"]),
    **dict.fromkeys(["lf", "failedfirst", "stepwise", "cacheclear", "usepdb", "trace", "distload"], False),
    **{"numprocesses": 0, "dist": "no", "tx": [], "keyword": "", "markexpr": "", "log_file": os.devnull},
}
OPTIONS_MARK = " -- "  # in an address, before options for pytest
_ADVICE = "Make it run the same way each time, or pass --optest-in-process."


def names_of(item: pytest.Item) -> tuple[str, ...]:
    """Its classes, then its own name with its parameters."""
    return (*(node.name for node in item.listchain() if isinstance(node, pytest.Class)), item.name)


def key_of(item: pytest.Item) -> Key | None:
    return getattr(getattr(getattr(item, "callspec", None), "params", {}).get("op_test"), "key", None)


def parameters_of(item: Any) -> str:
    """Its other parameters, as text that is the same in another process."""
    others = {name: value for name, value in item.callspec.params.items() if name != "op_test"}
    return re.sub(r"0x[0-9a-f]{6,}|id='\d+'", "", repr(others))


class _Reached(pytest.skip.Exception):  # type: ignore[name-defined]
    """Ends a test's body once the work is done."""


@dataclass
class _Visit:
    """The work, and what the body's calls before it answer. A call whose answer is None is run."""

    work: Callable[[OpTest], Any]
    earlier: list[Result | None]
    is_done: bool = False
    answer: Any = None
    error: BaseException | None = None


class Rerun:
    """A pytest plugin that collects `files`, and then hands itself to `then` in place of running them."""

    def __init__(self, files: Sequence[Path], then: Callable[["Rerun"], None]) -> None:
        self._files, self._then, self._output = files, then, sys.stdout
        self.items: dict[tuple[Path, tuple[str, ...]], pytest.Item] = {}
        self._parameters: dict[pytest.Item, str] = {}
        self._visit: _Visit | None = None
        self._trouble = ""

    def run(self, arguments: Sequence[str], scratch: str) -> None:
        split = arguments.index("--") if "--" in arguments else len(arguments)
        own = ["--capture=no", f"--basetemp={scratch}"]
        with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
            pytest.main([*arguments[:split], *own, *arguments[split:]], plugins=[self])

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, Any]:
        vars(config.option).update({name: off for name, off in _OPTIONS_OFF.items() if name in config.option})
        config.stash[RERUN] = self
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionstart(self, session: pytest.Session) -> Generator[None, Any, Any]:
        """As in xdist, this attribute tells a conftest not to repeat what it does once a run, such as clearing up."""
        vars(session.config)["workerinput"] = {"workerid": "optest", "workercount": 1}
        try:
            return (yield)
        finally:
            del vars(session.config)["workerinput"]

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, Any, Any]:
        session.config.args, session.config.option.pyargs = list(map(str, self._files)), False
        with contextlib.redirect_stdout(self._output):
            return (yield)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if key_of(item):
            self.items[item.path, names_of(item)], self._parameters[item] = item, parameters_of(item)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._note(report)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._note(report)

    def _note(self, report: pytest.CollectReport | pytest.TestReport) -> None:
        if not report.passed and not self._trouble:
            self._trouble = report.longreprtext[-1500:]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self) -> bool:
        with contextlib.redirect_stdout(self._output):
            self._then(self)
        return True

    def missing(self, file: object, name: str) -> UsageError:
        return UsageError(f"{file} did not define the same {name} when it was run again. {_ADVICE}\n{self._trouble}")

    def find(self, file: Path, names: tuple[str, ...], parameters: str) -> pytest.Item:
        """Parameters that come from a set have another order here, and so their numbered ids may name others."""
        if named := self.items.get((file, names)):
            if self._parameters[named] == parameters:
                return named
            function = (named.parent, named.name.partition("[")[0], key_of(named))
            for item, its_parameters in self._parameters.items():
                if (
                    its_parameters == parameters
                    and (item.parent, item.name.partition("[")[0], key_of(item)) == function
                ):
                    return item
            if sorted(self._parameters[named]) == sorted(parameters):  # a set within one
                return named
        raise self.missing(file, names[-1])

    def within(self, item: pytest.Item, earlier: Sequence[Result | None], work: Callable[[OpTest], T]) -> T:
        """Run the item, and do the work in place of the call on `op_test` that follows the `earlier` ones."""
        self._visit, self._trouble = (visit := _Visit(work, list(earlier))), ""
        # The next item is not known yet. Wider fixtures stay, as if it were a neighbour, until one is not.
        item.session._setupstate.teardown_exact(item)
        neighbour = next((each for each in self.items.values() if each.parent is item.parent and each != item), None)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=neighbour)
        if visit.error:
            raise visit.error
        if not visit.is_done:
            raise UsageError(
                f"{item.nodeid} did not reach op_test when it was run again for its kernel's process. "
                f"{_ADVICE}\n{self._trouble}"
            )
        return visit.answer

    def reached(self, test: OpTest, key: Key) -> Result:
        """What a call on `op_test` does in this session."""
        visit = self._visit
        assert visit
        if visit.earlier:
            return visit.earlier.pop(0) or test.execute(key)
        if not visit.is_done:
            visit.is_done = True
            try:
                visit.answer = visit.work(test)
            except BaseException as error:
                visit.error = error
        raise _Reached("its kernel has run")

    def finish(self) -> None:
        for item in list(self.items.values())[:1]:
            item.session._setupstate.teardown_exact(None)


_hosting: Rerun | None = None


def hosting() -> Rerun:
    """The session that this worker serves from."""
    assert _hosting
    return _hosting


def host(arguments: Sequence[str], files: Sequence[Path], scratch: str, serve: Callable[[], NoReturn]) -> None:
    def then(rerun: Rerun) -> None:
        global _hosting
        _hosting = rerun
        serve()

    Rerun(files, then).run(arguments, os.path.join(scratch, str(os.getpid())))


def run_once(address: str, key: Key, work: Callable[[OpTest], T]) -> T:
    """In this process. An address may leave out the item's parameters, and may add # and the number of a call."""
    address, _, options = address.partition(OPTIONS_MARK)
    file, _, rest = address.partition("::")
    name, _, call = rest.rpartition("#") if rest.rpartition("#")[2].isdigit() else (rest, "", "1")
    answers: list[T] = []
    errors: list[BaseException] = [UsageError(f"pytest cannot collect {file}")]

    def then(rerun: Rerun) -> None:
        items = {"::".join(names): item for (_, names), item in rerun.items.items() if key_of(item) == key}
        names = next((each for each in items if name in (each, each.partition("[")[0])), None)
        try:
            if names is None:
                raise rerun.missing(file, f"{name} for {key.id}")
            answers.append(rerun.within(items[names], [None] * (int(call) - 1), work))
        except BaseException as error:
            errors.append(error)

    sys.path.append(str(Path.cwd()))
    with tempfile.TemporaryDirectory(prefix="optest-") as scratch:
        Rerun([Path(file).absolute()], then).run([file, *shlex.split(options)], scratch)
    if not answers:
        raise errors[-1]
    return answers[0]
