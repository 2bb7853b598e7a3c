"""The pytest plugin. pytest loads it in every run, so it imports the rest only for runs that use optest."""

import os
from collections.abc import Generator
from typing import Any

import pytest

ENVIRONMENT = pytest.StashKey[dict[str, str]]()
_MOST_SHOWN = 10


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("optest")
    group.addoption("--optest-out", metavar="DIR", help="write optest's report files to DIR")
    group.addoption("--optest-seed", type=int, metavar="N", help="the seed of the generated cases")
    group.addoption("--optest-effort", choices=("quick", "standard", "thorough"), help="how many cases to run")
    group.addoption("--optest-timeout", type=float, metavar="SECONDS", help="the limit for one call of a kernel")
    group.addoption("--optest-in-process", action="store_true", help="run kernels in pytest's process, for pdb")


def pytest_configure(config: pytest.Config) -> None:
    if (timeout := config.getoption("optest_timeout")) is not None and not timeout > 0:
        raise pytest.UsageError("--optest-timeout must be more than 0")
    if config.getoption("optest_out") and not hasattr(config, "workerinput") and not config.getoption("collectonly"):
        from .reporting import Reporter

        config.pluginmanager.register(Reporter(config))


def pytest_collection_finish(session: pytest.Session) -> None:
    session.config.stash[ENVIRONMENT] = dict(os.environ)


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """An item that left cases out has passed, and is still no whole pass."""
    reports = (
        report for status in ("passed", "xfailed", "failed") for report in terminalreporter.stats.get(status, ())
    )
    lines = [
        f"{report.nodeid}: {record['partial']}"
        for report in reports
        for record in getattr(report, "optest_records", ())
        if "partial" in record
    ]
    if lines:
        terminalreporter.section(f"optest: {len(lines):,} checks ran only in part", yellow=True)
        more = [f"and {len(lines) - _MOST_SHOWN:,} more, which -v lists"]
        is_cut = len(lines) > _MOST_SHOWN and terminalreporter.verbosity < 1
        terminalreporter.line("\n".join(lines[:_MOST_SHOWN] + more if is_cut else lines))


def pytest_sessionfinish(session: pytest.Session, exitstatus: int) -> None:
    """A run in which every optest item was skipped, and nothing else ran, is no pass."""
    stats = getattr(session.config.pluginmanager.get_plugin("terminalreporter"), "stats", {})
    if exitstatus == pytest.ExitCode.OK and not stats.keys() & {"passed", "xfailed", "xpassed"}:
        is_ours = any(hasattr(report, "optest_records") for report in stats.get("skipped", ()))
        session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED if is_ours else exitstatus


@pytest.fixture
def op_test(request: pytest.FixtureRequest) -> Any:
    """One check of one op, backend and dtype, as chosen by `optest.parametrize`."""
    from .item import ItemTest

    if not hasattr(request, "param"):
        raise pytest.UsageError("decorate this test with @optest.parametrize()")
    return ItemTest(request)


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> Generator[None, Any, Any]:
    __tracebackhide__ = True
    answer = yield
    if conclude := getattr(pyfuncitem.funcargs.get("op_test"), "conclude", None):
        conclude()
    return answer


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
    report = yield
    if call.when == "call" and (records := vars(item).pop("optest_records", None)):
        # JSON strings on the report reach the controller from any xdist worker, with no shared disk.
        report.optest_records = records
    return report
