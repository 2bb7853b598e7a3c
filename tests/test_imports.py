"""Each user's file runs with its own neighbours, as it would as a script."""

import sys

import pytest

import optest

RIGHT = "import numpy as np\ndef exp(x): return np.exp(x)"
WRONG = "import numpy as np\ndef exp(x): return np.zeros_like(x)"
ONE = ("--dtype", "float32", "--check", "memory", "-j", "1")
# Where the kernels lie beside the backend's file, and how it reaches them.
WAYS = {
    "module": ("kernels.py", "import kernels\nexp = kernels.exp"),
    "package": ("kernels/fast.py", "from kernels.fast import exp"),
    "in the call": ("kernels.py", "def exp(x):\n    import kernels\n    return kernels.exp(x)"),
    "by importlib": ("kernels.py", "import importlib\nexp = lambda x: importlib.import_module('kernels').exp(x)"),
    "own path": (
        "src/kernels.py",
        "import os, sys\nsys.path.append(os.path.dirname(__file__) + '/src')\nfrom kernels import exp",
    ),
    "installed name": ("mdurl.py", "from mdurl import exp"),
    "standard name": ("tabnanny.py", "from tabnanny import exp"),
}


def write_backends(project, way):
    file, code = WAYS[way]
    for name, kernels in (("old", RIGHT), ("new", WRONG)):
        project.write(f"{name}/{file}", kernels)
        project.write(
            f"{name}/backend.py", f"{code}\nimport optest\nb = optest.Backend('{name}')\nb.op('exp', 'f32')(exp)"
        )


@pytest.mark.parametrize("way", WAYS)
def test_two_backends_in_one_process_keep_their_own_neighbours(project, way):
    write_backends(project, way)
    path = list(sys.path)
    tests = [
        optest.OpTest("exp", project.path / name / "backend.py", dtypes="f32", checks="memory")
        for name in ("old", "new")
    ]
    assert [test.run()[0].status for test in tests * 2] == ["pass", "fail"] * 2
    assert sys.path == path
    assert "kernels" not in sys.modules


def test_so_they_do_through_both_fronts(project):
    write_backends(project, "module")
    wanted = {"exp-old-float32-memory": "pass", "exp-new-float32-memory": "fail"}
    project.optest("run", "--backend", "old/backend.py", "--backend", "new/backend.py", *ONE, status=1)
    assert project.statuses() == wanted
    project.write("kernels.py", "the_tests_own = True")
    project.write(
        "test_both.py",
        """
        import kernels, optest

        @optest.parametrize(["old/backend.py", "new/backend.py"], dtypes="f32", checks="memory")
        def test(op_test):
            import kernels
            assert kernels.the_tests_own
            op_test.verify()
        """,
    )
    project.pytest("--optest-out", "from-pytest", status=1)
    assert project.statuses("from-pytest") == wanted


def test_a_spec_s_neighbour_is_not_the_backend_s(project):
    project.write("specs/twice.yaml", "op: twice\nreference: reference.py:twice\ninputs: [x]")
    project.write("specs/reference.py", "def twice(x):\n    import impl\n    return impl.twice(x)")
    project.write("specs/impl.py", "def twice(x): return x * 2")
    project.write("k/impl.py", "def twice(x): return x * 3")
    project.write("k/b.py", "import impl, optest\nb = optest.Backend('b')\nb.op('twice', 'f32')(impl.twice)")
    assert "got 3.0, wanted 2.0" in project.optest("run", "--backend", "k/b.py", "--specs", "specs", *ONE, status=1)


@pytest.mark.parametrize("kernel", ["import kern\nexp = kern.exp", "exp = lambda x: __import__('kern').exp(x)"])
def test_a_working_copy_is_judged_though_the_installed_one_was_loaded_first(project, kernel):
    project.write("site/kern/__init__.py", RIGHT)
    project.write("src/kern/__init__.py", WRONG)
    project.write("specs/exp.yaml", "op: exp\nreference: kern.exp\ninputs: [x]")
    head = "import sys, optest\nsys.path.insert(0, 'src')"
    project.write("b/mine.py", f"{head}\n{kernel}\nb = optest.Backend('b')\nb.op('exp', 'f32')(exp)")
    run = ("run", "--backend", "b/mine.py", "--specs", "specs", *ONE)
    assert "got 0.0" in project.optest(*run, env={"PYTHONPATH": str(project.path / "site")}, status=1)
    project.write("b/mine.py", (project.path / "b/mine.py").read_text().replace("insert(0, ", "append("))
    project.optest(*run, env={"PYTHONPATH": str(project.path / "site")})


def test_a_backend_in_a_list_is_found(project):
    project.write("b.py", "import optest\na, more = optest.Backend('a'), [optest.Backend('b')]\nmore[0].op('exp')(abs)")
    project.optest("run", "--backend", "b.py", *ONE, status=1)


def test_a_file_that_two_folders_import_runs_once(project):
    project.write("common/registry.py", "import builtins\nbuiltins.RUNS = getattr(builtins, 'RUNS', 0) + 1")
    for name in "ab":
        project.write(
            f"{name}/backend.py",
            f"""
            import sys, numpy, optest
            sys.path.insert(0, {str(project.path / "common")!r})
            import registry
            assert RUNS == 1
            backend = optest.Backend({name!r})
            backend.op("exp", "f32")(numpy.exp)
            """,
        )
    project.optest("run", "--backend", "a/backend.py", "--backend", "b/backend.py", *ONE)


def test_a_neighbour_does_not_replace_a_library_s_own_import(project):
    project.write("b/colorsys.py", "raise SystemExit('the neighbour')")
    project.write(
        "b/numpy.py", "import numpy, optest, rich.color\nb = optest.Backend('b')\nb.op('exp', 'f32')(numpy.exp)"
    )
    project.optest("run", "--backend", "b/numpy.py", *ONE)


CHECKERS = {
    "file": "checks.py:small",
    "neighbour": "checks.py:asks_its_neighbour",
    "name": "limits.small",
}


@pytest.mark.parametrize("checker", CHECKERS.values(), ids=list(CHECKERS))
def test_python_dash_O_turns_off_no_checker(project, checker):
    small = "def small(got, x):\n    assert not (got > 1).any(), 'too big'\n"
    project.write("limits.py", small)
    project.write("checks.py", f"import limits\n{small}\ndef asks_its_neighbour(got, x): limits.small(got, x)")
    project.write("f.yaml", f"op: f\nreference: numpy.abs\ninputs: [x]\nchecker: {checker}")
    project.write(
        "go.py", "import limits, numpy, optest\noptest.check(numpy.abs, 'f.yaml', dtypes='f32', checks='memory')"
    )
    assert "too big" in project.run("go", env={"PYTHONOPTIMIZE": "1"}, status=1)


@pytest.mark.parametrize(
    "front", [("optest", "run", "--backend", "test_it.py"), ("pytest",)], ids=["command", "pytest"]
)
def test_nor_those_of_the_catalogue(project, front):
    project.write("pyproject.toml", '[tool.optest]\ndtypes = ["float32"]\nchecks = ["values"]')
    project.write(
        "test_it.py",
        """
        import numpy as np, optest
        backend = optest.Backend("mine")

        @backend.op("topk", "float32")
        def topk(x, *, k):
            values = np.sort(x)[..., ::-1][..., :k]
            return values.copy(), (x[..., None, :] == values[..., None]).argmax(-1)

        @optest.parametrize(backend)
        def test(op_test):
            op_test.verify()
        """,
    )
    assert "an index is repeated" in project.run(*front, env={"PYTHONOPTIMIZE": "1"}, status=1)
