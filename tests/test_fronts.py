"""The command line and the pytest plugin, as real processes in a user's folder."""

import os
import pty
from xml.etree import ElementTree

import pytest

import optest

BACKEND = """
import numpy as np
import optest

backend = optest.Backend("mine")

@backend.op("mish")
def mish(x):
    wide = x.astype(np.float64 if x.itemsize == 8 else np.float32)
    return (wide * np.tanh(np.logaddexp(wide, 0)) * {scale}).astype(x.dtype)
"""
TEST = """
import optest
from backend import backend

@optest.parametrize(backends=[backend], specs="specs")
def test_conformance(op_test):
    op_test.verify()
"""
needs_no_gpu = pytest.mark.skipif(not optest.Backend("probe", arrays="cupy").unavailable, reason="a GPU is present")


@pytest.mark.parametrize(("scale", "status", "verdict"), [(1, 0, "pass"), (1.01, 1, "fail")])
def test_an_own_op_gets_the_same_results_from_both_fronts(project, scale, status, verdict):
    project.write("specs/mish.yaml", "op: mish\nreference: ref.py:mish\ninputs:\n  x: {}\n")
    project.write("specs/ref.py", "import numpy as np\ndef mish(x):\n    return x * np.tanh(np.log1p(np.exp(x)))")
    project.write("backend.py", BACKEND.format(scale=scale))
    project.write("test_mine.py", TEST)
    project.optest("run", "--backend", "backend.py", "--specs", "specs", status=status)
    project.pytest("-n", "2", "--optest-out", "from-pytest", status=status)
    assert project.results() == project.results("from-pytest")
    assert len(project.results()) == 12
    assert {each["status"] for each in project.results().values() if each["check"] == "values"} == {verdict}
    for folder in ("reports", "from-pytest"):
        suite = ElementTree.parse(project.path / folder / "junit.xml").find("testsuite")
        assert (suite.get("tests"), suite.get("failures") != "0") == ("12", bool(status))
        assert "mish" in (project.path / folder / "index.html").read_text()


def test_init_makes_a_project_that_passes(project):
    project.write("pyproject.toml", "[project]\nname = 'kept'\n")
    project.optest("init")
    assert "Passed" in project.optest("run")
    assert "passed" in project.pytest("-k", "my_softsign-mine-bfloat16-gradient")
    assert "'kept'" in (project.path / "pyproject.toml").read_text()
    project.write("my_backend.py", "# my work")
    assert "overwritten" in project.optest("init", status=2)
    assert (project.path / "my_backend.py").read_text() == "# my work"


def test_list_shows_signatures(project):
    assert "softmax(x, *, axis=-1)" in project.optest("list")
    assert "digamma" in project.optest("list", "--backend", "cpu")


@needs_no_gpu
def test_cuda_is_skipped_by_default_and_an_error_by_name(project):
    assert "cuda was skipped" in project.optest("run", "--op", "exp", "--dtype", "float32", "--check", "shapes")
    assert project.statuses() == {"exp-cpu-float32-shapes": "pass", "exp-cuda-float32-shapes": "skip"}
    assert "unavailable" in project.optest("run", "--backend", "cuda", status=2)
    project.write("test_gpu.py", "import optest\n@optest.parametrize(['cuda'])\ndef test(op_test): op_test.verify()")
    assert "unavailable" in project.pytest(status=2)


def test_a_run_of_nothing_exits_5(project):
    project.optest("run", "--backend", "cpu", "--op", "digamma", "--dtype", "int8", status=5)
    project.optest("init")
    project.pytest("-k", "exp and gradient", "-n", "2", status=5)
    project.optest("run", "--op", "exp", "--check", "values", "--shard", "2/2")


def test_a_backend_comes_from_an_entry_point(project):
    project.write("vendor.py", "import numpy, optest\nb = optest.Backend('npu')\nb.op('exp', 'float32')(numpy.exp)")
    project.write("vendor-1.dist-info/METADATA", "Name: vendor\nVersion: 1\n")
    project.write("vendor-1.dist-info/entry_points.txt", "[optest.backends]\nnpu = vendor:b\n")
    project.optest("run", "--backend", "npu", "--dtype", "float32")
    assert project.statuses()["exp-npu-float32-values"] == "pass"


def test_a_terminal_gets_a_progress_bar(project):
    ours, theirs = pty.openpty()
    project.optest("run", "--backend", "cpu", "--op", "log", "--dtype", "f32", stderr=theirs, env={"TERM": "xterm"})
    assert b"/4" in os.read(ours, 1 << 16)


def test_the_plugin_leaves_other_runs_alone(project):
    project.write(
        "test_plain.py",
        """
        import sys

        def test_nothing_heavy_was_imported():
            assert not {"numpy", "pydantic", "optest.runner"} & set(sys.modules)
        """,
    )
    assert "optest" not in project.pytest()
    assert [each.name for each in project.path.iterdir() if each.name != "__pycache__"] == ["test_plain.py"]
