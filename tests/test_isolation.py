"""Kernels that crash, hang or run away, in real processes and through both fronts."""

import os
import signal
import subprocess
import time
from functools import partial

import psutil
import pytest

BROKEN = """
import ctypes, os, signal, sys, time
from pathlib import Path
import numpy as np
import optest

backend = optest.Backend("broken")
library = ctypes.CDLL(str(Path(__file__).with_name("faults.so")))

def runaway():
    hoard = []
    while True:
        hoard.append(np.ones(1 << 22))

def chatter():
    while True:
        print("x" * 10000)

def register(op, function, fault):
    @backend.op(op, "float32")
    def kernel(x):
        if x.size == 33:
            print("about to fail in", op)
            fault()
        return function(x)

register("exp", np.exp, library.segfault)
register("log", np.log, lambda: library.divide(0))
register("sin", np.sin, os.abort)
register("sqrt", np.sqrt, lambda: os._exit(0))
register("tanh", np.tanh, ctypes.PyDLL(library._name).spin)  # holds the GIL
register("cosh", np.cosh, runaway)
register("expm1", np.expm1, sys.exit)
register("log1p", np.log1p, chatter)
register("round", np.round, lambda: np.ones(1 << 50))
register("negative", np.negative, lambda: sys.stdout.write("y" * 200000))
"""
FAULTS_C = """
#include <stdio.h>
void segfault(void) { printf("from C"); *(volatile int*)0 = 1; }
int divide(int by) { volatile int x = 7; return x / by; }
void spin(void) { for (;;) {} }
"""
EXPECTED = {
    "exp": ("crash", "SIGSEGV"),
    "log": ("crash", "SIGFPE"),
    "sin": ("crash", "SIGABRT"),
    "sqrt": ("crash", "exit status 0"),
    "tanh": ("timeout", "within 2 s"),
    "cosh": ("crash", "GiB of memory"),
    "expm1": ("crash", "SystemExit"),
    "log1p": ("timeout", "within 2 s"),
    "round": ("crash", "MemoryError"),
    "negative": ("pass", ""),
}
TEST = """
@optest.parametrize([backend])
def test_conformance(op_test):
    op_test.verify()
"""
FRONTS = {
    "command-line": ("optest", "run", "--backend", "test_kernels.py"),
    "pytest": ("pytest", "--optest-out", "reports"),
    "xdist": ("pytest", "--optest-out", "reports", "-n", "2"),
}
both_fronts = pytest.mark.parametrize("front", FRONTS.values(), ids=list(FRONTS))


def compile_c(project, source, name, *flags):
    project.write(f"{name}.c", source)
    subprocess.run(["cc", "-shared", "-fPIC", *flags, f"{name}.c", "-o", f"{name}.so"], cwd=project.path, check=True)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@both_fronts
def test_each_fault_is_blamed_on_its_case_and_the_rest_runs(project, front):
    compile_c(project, FAULTS_C, "faults")
    project.write("test_kernels.py", BROKEN + TEST)
    settings = 'timeout = 2\nmemory_limit = 0.3\nchecks = ["shapes"]\ndtypes = ["float32"]'
    project.write("pyproject.toml", f"[tool.optest]\n{settings}")
    project.run(*front, status=1)
    results = {each["op"]: each for each in project.results().values()}
    assert project.report()["complete"]
    for op, (status, words) in EXPECTED.items():
        if op == "log" and os.uname().machine != "x86_64":
            continue  # only x86 traps on a division by zero
        assert (results[op]["status"], words in results[op]["message"]) == (status, True), results[op]
        if status != "pass":
            assert "shape (33,)" in results[op]["message"]
            assert len(results[op]["message"]) < 4000
    assert "about to fail in exp\n  from C" in results["exp"]["message"]


@pytest.mark.parametrize(("front", "count"), [("command-line", 50), ("xdist", 10)])
def test_many_crashes_lose_nothing_and_workers_are_reused(project, front, count):
    """Each backend has five results, and four backends in five crash."""
    kernels = f"""
import os, numpy as np, optest
def make(i):
    def kernel(x):
        if i % 5:
            os.kill(os.getpid(), 11)
        open(f"pid-{{os.getpid()}}", "w").close()
        return -x if i % 10 else x.copy()
    backend = optest.Backend(f"b{{i}}")
    backend.op("negative", "all")(kernel)
    return backend
backend = [make(i) for i in range({count})]
"""
    project.write("test_kernels.py", kernels + TEST.replace("[backend]", "backend"))
    names = ["float64", "float32", "float16", "int64", "int32"]
    project.write("pyproject.toml", f'[tool.optest]\nchecks = ["memory"]\ndtypes = {names}')
    project.run(*FRONTS[front], status=1)
    statuses = {i: "crash" if i % 5 else "pass" if i % 10 else "fail" for i in range(count)}
    wanted = {f"negative-b{i}-{name}-memory": status for i, status in statuses.items() for name in names}
    assert project.statuses() == wanted
    assert len(list(project.path.glob("pid-*"))) <= count


HANGS = """
import ctypes, os, subprocess, numpy as np, optest
backend = optest.Backend("slow")
backend.op("exp", "float32")(np.exp)

@backend.op("tanh", "float32")
def tanh(x):
    child = subprocess.Popen(["sleep", "600"])
    open(f"hung-{os.getpid()}-{child.pid}", "w").close()
    ctypes.PyDLL(None).sleep(600)
"""


def start_and_hang(project, front):
    project.write("test_kernels.py", HANGS + TEST)
    # A shell's background jobs ignore Ctrl-C, and pass that on.
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = project.start(*front, start_new_session=True, preexec_fn=hear_ctrl_c)

    def journalled():
        return any(b'"status":"pass"' in each.read_bytes() for each in project.path.glob("reports/.optest-journal*"))

    wait_for(lambda: any(project.path.glob("hung-*")) and journalled())
    return process


def assert_no_survivor(project):
    def is_alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    pids = [int(pid) for each in project.path.glob("hung-*") for pid in each.name.split("-")[1:]]
    wait_for(lambda: not any(map(is_alive, pids)))


@both_fronts
def test_ctrl_c_leaves_an_incomplete_report(project, front):
    process = start_and_hang(project, front)
    os.killpg(process.pid, signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode not in (0, -signal.SIGINT)
    assert not project.report()["complete"]
    assert "pass" in project.statuses().values()
    assert "Incomplete" in (project.path / "reports/index.html").read_text()
    assert_no_survivor(project)


@both_fronts
def test_sigkill_leaves_no_worker_and_finished_results_can_be_reported(project, front):
    project.optest("run", "--backend", "cpu", "--op", "relu", "--dtype", "int8")
    project.write("reports/notes.tmp", "mine")
    good = project.report()
    process = start_and_hang(project, front)
    process.kill()
    process.wait()
    assert_no_survivor(project)
    process.stdout.close()
    assert project.report() == good
    assert "Incomplete" in project.optest("report", "reports", status=1)
    assert {each["op"] for each in project.results().values()} <= {"exp", "tanh"}
    assert "pass" in project.statuses().values()
    assert (project.path / "reports/notes.tmp").read_text() == "mine"


def test_two_runs_into_one_folder_leave_one_whole_report(project):
    runs = [project.start("optest", "run", "--backend", "cpu", "--op", op, "--dtype", "f32") for op in ("exp", "log")]
    assert [(each.communicate(), each.returncode)[1] for each in runs] == [0, 0]
    (op,) = {each["op"] for each in project.results().values()}
    assert f"{op}-cpu-float32-values" in (project.path / "reports/junit.xml").read_text()
    assert not list(project.path.glob("reports/.*"))


def test_a_backend_that_crashes_on_import_is_named(project):
    project.write("bad.py", "import os\nprint('loading driver')\nos.abort()")
    output = project.optest("run", "--backend", "bad.py", status=2)
    assert "SIGABRT" in output
    assert "loading driver" in output


def test_a_crashing_reference_is_the_spec_s_error(project):
    project.write("specs/f.yaml", "op: f\nkind: elementwise\nreference: r.py:f\ninputs: [x]\ndtypes: [float32]")
    project.write("specs/r.py", "import os\ndef f(x):\n    x.size < 300 or os.abort()\n    return abs(x)")
    project.write("b.py", "import optest\nb = optest.Backend('b')\nb.op('f', 'float32')(abs)")
    project.optest("run", "--backend", "b.py", "--specs", "specs", status=1)
    assert set(project.statuses().values()) == {"error"}


@pytest.mark.parametrize(
    "front",
    [("optest", "run", "--backend", "test_kernels.py", "--in-process"), ("pytest", "--optest-in-process", "-s")],
)
def test_an_option_runs_kernels_in_process(project, front):
    kernel = "backend.op('negative', 'float32')(lambda x: print('pid', os.getpid()) or -x)"
    project.write("test_kernels.py", f"import os, optest\nbackend = optest.Backend('b')\n{kernel}\n{TEST}")
    process = project.start(*front)
    assert f"pid {process.pid}\n" in process.communicate()[0]


def test_kernels_in_classes_and_conftests_reach_the_worker(project):
    project.write("tests/conftest.py", "import os\nos.environ['SCALE'] = '1'")
    project.write(
        "tests/test_kernels.py",
        """
        import os, optest

        def make(sign):
            backend = optest.Backend("same-name")
            backend.op("negative", "float32")(lambda x: sign * int(os.environ["SCALE"]) * x)
            return optest.parametrize([backend], dtypes="f32", checks="shapes")

        class TestBoth:
            @make(-1)
            def test_right(self, op_test):
                op_test.verify()

            @make(1)
            def test_wrong(self, op_test):
                op_test.verify()
        """,
    )
    output = project.pytest("--import-mode=importlib", status=1)
    assert "1 failed, 1 passed" in output
    assert "FAILED tests/test_kernels.py::TestBoth::test_wrong" in output


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="sets an x86 register")
def test_a_library_that_turns_on_flush_to_zero_does_not_blind_the_judge(project):
    source = "#include <xmmintrin.h>\n__attribute__((constructor)) void f(void) { _mm_setcsr(_mm_getcsr() | 0x8040); }"
    compile_c(project, source, "fast")
    project.write(
        "fast.py",
        """
        import ctypes, numpy as np, optest
        ctypes.CDLL("./fast.so")
        plain, declared = optest.Backend("plain"), optest.Backend("declared", flush_subnormals=True)
        for each in (plain, declared):
            each.op("add", ["float32", "float64"])(np.add)
        """,
    )
    project.optest("run", "--backend", "fast.py", "--check", "values", status=1)
    for dtype in ("float32", "float64"):
        assert project.results()[f"add-plain-{dtype}-values"]["passes_with"] == ["flush_subnormals"]
        assert project.statuses()[f"add-declared-{dtype}-values"] == "pass"
