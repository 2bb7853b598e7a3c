"""A worker runs the kernel as its test set it up."""

import shlex

import pytest

KERNELS = """
import os, numpy as np, optest
CONFIG = {"block": 128}
backend = optest.Backend("mine")

@backend.op("abs", "float32")
def kernel(x):
    if CONFIG["block"] == 0:
        os.abort()
    return np.abs(x) * np.float32(CONFIG["block"] != 64 and os.environ.get("FAST") != "1")

one = optest.parametrize(backend, dtypes="float32", checks="memory")
"""
VARIANTS = """
import pytest
from kernels import CONFIG, one

@pytest.mark.parametrize("fast", ["1", "0"])
@one
def test_environment(op_test, fast, monkeypatch):
    monkeypatch.setenv("FAST", fast)
    op_test.verify()

@pytest.fixture(params=[64, 0, 128])
def block(request):
    CONFIG["block"] = request.param
    yield
    CONFIG["block"] = 128

@one
def test_fixture(op_test, block):
    op_test.verify()

@one
def test_body(op_test):
    op_test.verify()
    CONFIG["block"] = 64
    try:
        op_test.verify()
    finally:
        CONFIG["block"] = 128
"""
WANTED = {
    "test_environment[1]": "fail",
    "test_environment[0]": "pass",
    "test_fixture[64]": "fail",
    "test_fixture[0]": "crash",
    "test_fixture[128]": "pass",
    "test_body": "pass",
    "test_body#2": "fail",
}


@pytest.fixture
def kernels(project):
    project.write("kernels.py", KERNELS)
    return project


@pytest.mark.parametrize("options", [(), ("-n", "2")], ids=["plain", "xdist"])
def test_each_variant_gets_its_own_verdict_and_id(kernels, options):
    kernels.write("test_variants.py", VARIANTS)
    kernels.pytest("--optest-out", "reports", *options, status=1)
    assert kernels.statuses() == {f"abs-mine-float32-memory[{name}]": status for name, status in WANTED.items()}


def test_replay_and_scripts_set_the_variant_up(kernels):
    kernels.write("test_variants.py", VARIANTS)
    output = kernels.pytest("--optest-out", "reports", "--tb=short", "-k", "environment or body", status=1)
    commands = {
        line.partition("Replay: optest ")[2]
        for line in output.splitlines()
        if line.startswith("E") and "Replay:" in line
    }
    assert len(commands) == 2
    for number, command in enumerate(commands):
        assert "still fails" in kernels.optest(*shlex.split(command), status=1)
        kernels.optest(*shlex.split(command), "--script", f"bug{number}.py")
        assert "AssertionError: got [0.]" in kernels.run(f"bug{number}", status=1)


def test_conftest_options_reach_the_kernel_and_wide_fixtures_run_once(kernels):
    kernels.write(
        "conftest.py",
        """
        import os, pytest, kernels

        def pytest_addoption(parser):
            parser.addoption("--block", type=int)

        def pytest_configure(config):
            kernels.CONFIG["block"] = config.getoption("block")

        @pytest.fixture(scope="session", autouse=True)
        def resource():
            print("up", file=open(f"log-{os.getpid()}", "a"), flush=True)
            yield
            print("down", file=open(f"log-{os.getpid()}", "a"), flush=True)
        """,
    )
    for name in "ab":
        tests = "".join(f"@one\ndef test_{i}(op_test): op_test.verify()\n" for i in range(2))
        kernels.write(f"test_{name}.py", f"from kernels import one\n{tests}")
    assert "4 failed" in kernels.pytest("--block", "64", "--junitxml", "own.xml", status=1)
    assert [each.read_text() for each in kernels.path.glob("log-*")] == ["up\ndown\n"] * 2
    assert 'failures="4"' in (kernels.path / "own.xml").read_text()


def test_a_test_that_cannot_run_again_is_refused(kernels):
    body = "def test(op_test):\n    open('lock', 'x').close()\n    op_test.verify()"
    kernels.write("test_once.py", f"from kernels import one\n@one\n{body}")
    output = kernels.pytest(status=1)
    assert "FileExistsError" in output
    assert "--optest-in-process" in output


def test_two_tests_with_one_key_do_not_hide_each_other(project):
    project.write(
        "test_two.py",
        """
        import os, numpy as np, optest

        def mark(kernel):
            backend = optest.Backend("mine")
            backend.op("abs", "float32")(kernel)
            return optest.parametrize(backend, dtypes="float32", checks="memory")

        @mark(np.zeros_like if os.environ.get("BROKEN") else np.abs)
        def test_tiled(op_test): op_test.verify()

        @mark(np.abs)
        def test_plain(op_test): op_test.verify()
        """,
    )
    project.pytest("--optest-out", "old")
    project.pytest("--optest-out", "new", env={"BROKEN": "1"}, status=1)
    assert "abs-mine-float32-memory[test_tiled]: pass -> fail" in project.optest("diff", "old", "new", status=1)


@pytest.mark.parametrize(("options", "status"), [(("-k", "flaot32"), 5), (("--fixtures",), 0), (("missing.py",), 4)])
def test_a_run_of_nothing_leaves_the_last_report(kernels, options, status):
    kernels.write("test_it.py", "from kernels import one\n@one\ndef test(op_test): op_test.verify()")
    kernels.pytest("--optest-out", "reports")
    before = {each.name: each.read_bytes() for each in (kernels.path / "reports").iterdir()}
    assert "Report:" not in kernels.pytest("--optest-out", "reports", *options, status=status)
    assert {each.name: each.read_bytes() for each in (kernels.path / "reports").iterdir()} == before
