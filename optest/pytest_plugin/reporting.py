"""`--optest-out`: gathering results from test reports, on the controller."""

from dataclasses import replace
from typing import Any

import pytest

from ..errors import UsageError
from ..report import summary
from ..report.folder import Journal
from ..report.text import inert
from ..results import json_file
from ..results.records import CHECKS, BackendInfo, Key, Result, Run
from ..runner.environment import environment
from .rerun import OPTIONS_MARK


def _hide_folder_from_xdist(config: pytest.Config) -> None:
    """xdist refuses to start remote workers if any argument is an existing path, but not if it is --option=path."""
    arguments = list(config.invocation_params.args)
    while "--optest-out" in arguments[:-1]:
        i = arguments.index("--optest-out")
        arguments[i : i + 2] = [f"--optest-out={arguments[i + 1]}"]
    config.invocation_params = replace(config.invocation_params, args=tuple(arguments))


def _variants(key: Key, members: list[tuple[Result, str]]) -> list[str]:
    items = (address.partition(OPTIONS_MARK)[0] for _, address in members)
    addresses = [each.replace(f"{key.id}-", "").replace(f"-{key.id}", "") for each in items]
    names = [each.partition("::")[2] for each in addresses]
    names = names if len(set(names)) == len(set(addresses)) else addresses
    # A plugin may run one item several times.
    repeats = (names[:i].count(name) for i, name in enumerate(names))
    return [f"{name} ({count + 1})" if count else name for name, count in zip(names, repeats, strict=True)]


class Reporter:
    def __init__(self, config: pytest.Config) -> None:
        _hide_folder_from_xdist(config)
        self.folder = config.invocation_params.dir / config.getoption("optest_out")
        self.run = Run([], environment=environment())
        self.journal: Journal | None = None
        self._closing: list[str] = []
        own_junit = config.getoption("xmlpath", None)
        if own_junit and (config.invocation_params.dir / own_junit).resolve() == (self.folder / "junit.xml").resolve():
            raise pytest.UsageError("--optest-out writes a junit.xml of its own there. Give --junitxml another path.")
        self._by_key: dict[Key, list[tuple[Result, str]]] = {}

    def pytest_sessionstart(self) -> None:
        try:
            self.journal = Journal(self.folder, self.run)
        except UsageError as error:
            raise pytest.UsageError(str(error)) from None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.run.complete &= not report.failed

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        assert self.journal
        for record in (records := getattr(report, "optest_records", ())):
            if "backend" in record:
                self._add_backend(json_file.parse(BackendInfo, record["backend"], report.nodeid))
            self.run.seed, self.run.effort = int(record["seed"]), record["effort"]
            result = json_file.parse(Result, record["result"], report.nodeid)
            self._by_key.setdefault(result.key, []).append((result, record["test"]))
            self.journal.add(result, ["--test", record["test"]])
        if not records and report.failed and report.when != "teardown":
            # An item that died or erred before it had a result.
            self.run.complete &= not any(f"-{each}" in report.nodeid for each in CHECKS)

    def _add_backend(self, backend: BackendInfo) -> None:
        """Its device is known only once a kernel has run."""
        assert self.journal
        self.journal.add_backend(backend)
        for each in self.run.backends:
            if each.name == backend.name:
                each.device = each.device or backend.device

    def _tell_variants_apart(self) -> None:
        """Items that share a key would hide each other, so each result's id gains the name of its test."""
        for key, members in self._by_key.items():
            if len(members) > 1:
                self.run.replay_options.pop(key.id, None)
                for (result, address), variant in zip(members, _variants(key, members), strict=True):
                    result.variant, result.id = variant, f"{key.id}[{variant}]"
                    self.run.replay_options[result.id] = ["--test", address]

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        ended_well = exitstatus in (
            pytest.ExitCode.OK,
            pytest.ExitCode.TESTS_FAILED,
            pytest.ExitCode.NO_TESTS_COLLECTED,
        )
        self.run.complete &= ended_well and not (session.shouldstop or session.shouldfail)
        self._tell_variants_apart()
        try:
            if self.journal and self.journal.finish():
                self._closing = [*summary.remarks(self.run), summary.headline(self.run)]
                self._closing.append(f"Report: {self.folder / 'index.html'}")
        except UsageError as error:
            self._closing, session.exitstatus = [str(error)], exitstatus or pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._closing:
            terminalreporter.section("optest")
            terminalreporter.line(inert("\n".join(self._closing)))
