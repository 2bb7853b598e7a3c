"""A project's settings are used, or refused, and never missed."""

import pytest

WRONG = "import numpy as np, optest\nbackend = optest.Backend('mine')\nbackend.op('abs', 'int8')(np.negative)"
KEYS = 'backends = ["mine.py"]\nchecks = ["memory"]\n'
TEST = "import optest\n@optest.parametrize(ops='abs', dtypes='int8')\ndef test(op_test):\n    op_test.verify()"
RUN = ("run", "-j1", "--op", "abs", "--dtype", "int8")
OTHERS = """
[project]
name = "x"
[project.entry-points.optest]
backends = "x:y"
[project.entry-points."optest.backends"]
ops = "x:y"
[project.optional-dependencies]
optest = ["optest"]
[dependency-groups]
optest = ["optest"]
[tool.pytest]
timeout = 5
[tool.poetry.group.dev.dependencies.optest]
version = "*"
[tool.poetry.plugins.optest]
specs = "x:y"
[tool.uv.sources]
optest = { path = "../optest" }
[tool.hatch.envs.optest]
timeout = 5
[tool.pytest-optest-extras]
seed = 1
"""


def test_a_nearer_pyproject_without_the_table_is_passed_over(project):
    project.write("mine.py", WRONG)
    project.write("pyproject.toml", f"[tool.optest]\n{KEYS}")
    project.write("sub/pyproject.toml", OTHERS.replace("[tool.pytest]\ntimeout = 5\n", ""))
    project.write("sub/test_it.py", TEST)
    inner = type(project)(project.path / "sub")
    assert "--backend ../mine.py" in inner.optest(*RUN, status=1)
    assert "abs-mine-int8-memory" in inner.pytest(status=1)

    project.write("sub/pyproject.toml", f"{OTHERS}[tool.optest]")
    inner.optest(*RUN, "--check", "memory")
    assert "abs-cpu-int8-memory" in inner.results()


STRAY = {
    **{
        header: ("pyproject.toml", f"[project]\nname = 'x'\n\n{header}\n{KEYS}", 4)
        for header in (
            *("[tools.optest]", "[optest]", "[tool.optests]", "[tool.op-test]", "[Tool.OpTest]", "[tool.otpest]"),
            *('["tool.optest"]', "[tool.pytest.optest]", "[project.optest]", "[tools.optest.run]", "[[tool.optest]]"),
        )
    },
    "dotted keys": ("pyproject.toml", "[project]\nname = 'x'\ntool.optest.backends = [\n'mine.py',\n]", 3),
    "no header": ("pyproject.toml", f"[project]\nname = 'x'\n{KEYS}", 3),
    "beside the real table": ("pyproject.toml", "[tool.optest]\nseed = 1\n[tool.optst]\ntimeout = 1", 3),
    "no backends": ("pyproject.toml", "[tool.optest]\nseed = 1\nbackends = []", 3),
    "a file of its own": ("optest.toml", f"# ours\n{KEYS}", 2),
    "setup.cfg": ("setup.cfg", "[flake8]\njobs = 1\n[tool:optest]\n\nbackends = mine.py", 3),
}


@pytest.mark.parametrize(("name", "text", "line"), STRAY.values(), ids=list(STRAY))
def test_settings_in_the_wrong_place_are_refused(project, name, text, line):
    project.write(name, text)
    assert f"{name}:{line}: " in project.optest(*RUN, status=2)


def test_every_front_refuses_a_misspelt_table(project):
    project.write("pyproject.toml", f"[tools.optest]\n{KEYS}")
    project.write("test_it.py", TEST)
    for command in ("sweep abs --dtype int8", "list", "lint --op abs", "replay reports x", "init"):
        assert "pyproject.toml:1: [tools.optest]" in project.optest(*command.split(), status=2)
    assert "pyproject.toml:1: [tools.optest]" in project.pytest(status=2)
