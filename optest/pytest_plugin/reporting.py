"""`--optest-out`: gathering results from test reports, on the controller."""

from dataclasses import replace
from typing import Any

import pytest

from .. import results
from ..errors import UsageError
from ..report import summary
from ..report.folder import Journal
from ..report.text import inert
from ..results import CHECKS, BackendInfo, Result, Run
from ..runner.environment import environment


def _hide_folder_from_xdist(config: pytest.Config) -> None:
    """xdist refuses to start remote workers if any argument is an existing path, but not if it is --option=path."""
    arguments = list(config.invocation_params.args)
    while "--optest-out" in arguments[:-1]:
        i = arguments.index("--optest-out")
        arguments[i : i + 2] = [f"--optest-out={arguments[i + 1]}"]
    config.invocation_params = replace(config.invocation_params, args=tuple(arguments))


class Reporter:
    def __init__(self, config: pytest.Config) -> None:
        _hide_folder_from_xdist(config)
        self.folder = config.invocation_params.dir / config.getoption("optest_out")
        self.run = Run([], environment=environment())
        self.journal: Journal | None = None

    def pytest_sessionstart(self) -> None:
        try:
            self.journal = Journal(self.folder, self.run)
        except UsageError as error:
            raise pytest.UsageError(str(error)) from None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.run.complete &= not report.failed

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        assert self.journal
        records = getattr(report, "optest_records", {})
        if "backend" in records:
            self.journal.add_backend(results.parse(BackendInfo, records["backend"], report.nodeid))
        if "result" in records:
            self.run.seed = int(records["seed"])
            self.journal.add(results.parse(Result, records["result"], report.nodeid), ["--test", records["test"]])
        elif report.failed and report.when != "teardown" and any(f"-{each}" in report.nodeid for each in CHECKS):
            # An item that died or erred before it had a result.
            self.run.complete = False

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        ended_well = exitstatus in (
            pytest.ExitCode.OK,
            pytest.ExitCode.TESTS_FAILED,
            pytest.ExitCode.NO_TESTS_COLLECTED,
        )
        self.run.complete &= ended_well and not (session.shouldstop or session.shouldfail)
        if self.journal:
            self.journal.finish()

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("optest")
        for line in [
            *summary.remarks(self.run),
            summary.headline(self.run),
            f"Report: {self.folder / 'index.html'}",
        ]:
            terminalreporter.line(inert(line))
