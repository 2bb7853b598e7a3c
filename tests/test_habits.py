"""What a kernel does to its process reaches neither the judge, the report nor the next kernel."""

import os

import numpy as np
import pytest
from test_isolation import FRONTS, TEST, compile_c

import optest

HEAD = "import ctypes, multiprocessing, os, sys, warnings, numpy as np, optest\nbackend = optest.Backend('mine')\n"
SETTINGS = '[tool.optest]\ndtypes = ["float32"]\nchecks = ["memory"]\njobs = 1'
each_front = pytest.mark.parametrize("front", ["command-line", "pytest"])
on_x86 = pytest.mark.skipif(os.uname().machine != "x86_64", reason="uses x86's constants")

HABITS = """
from concurrent.futures import ProcessPoolExecutor
from functools import cache

@backend.op("abs", "f32")
def moves(x):
    os.chdir(os.path.join(os.path.dirname(__file__), "build"))
    return np.abs(x)

@backend.op("exp", "f32")
def gets_strict(x):
    y = np.exp(x.astype(float)).astype(x.dtype)
    np.seterr(all="raise")
    warnings.simplefilter("error")
    return y

@backend.op("floor", "f32")
def forks(x):
    if (child := os.fork()) == 0:
        sys.exit(0)
    os.waitpid(child, 0)
    return np.floor(x)

@cache
def pool():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))

def negated(x):
    return -x

backend.op("negative", "f32")(lambda x: pool().submit(negated, x).result())
backend.op("log", "f32")(lambda x: np.log(x.astype(float)).astype(x.dtype))
"""


@each_front
def test_harmless_habits_pass(project, front):
    project.write("pyproject.toml", SETTINGS)
    project.write("build/keep", "")
    project.write("test_kernels.py", HEAD + HABITS + TEST)
    project.run(*FRONTS[front])
    assert list(project.statuses().values()) == ["pass"] * 5
    assert os.listdir(project.path / "build") == ["keep"]


def test_a_file_keeps_the_directory_that_it_chose_and_sees_no_options(project):
    project.write("pyproject.toml", SETTINGS)
    project.write("build/table", "")
    kernel = "backend.op('abs', 'f32')(lambda x: open('table').close() or np.abs(x))"
    project.write(
        "mine.py", f"{HEAD}import argparse\nargparse.ArgumentParser().parse_args()\nos.chdir('build')\n{kernel}"
    )
    project.optest("run", "--backend", "mine.py", "--in-process")
    assert project.statuses() == {"abs-mine-float32-memory": "pass"}


def test_check_leaves_its_caller_as_it_was(tmp_path):
    def exp(x):
        y = np.exp(x.astype(float)).astype(x.dtype)
        os.chdir(tmp_path)
        np.seterr(all="raise")
        return y

    before = os.getcwd(), np.geterr()
    optest.check(exp, "exp", dtypes=["float32"], checks=["values"])
    assert (os.getcwd(), np.geterr()) == before


@on_x86
@each_front
def test_a_changed_rounding_mode_fails_the_kernel_that_changed_it(project, front):
    project.write("pyproject.toml", SETTINGS)
    leaks = "backend.op('abs', 'f32')(lambda x: (ctypes.CDLL('libm.so.6').fesetround(0xC00), np.abs(x))[1])\n"
    project.write("test_kernels.py", HEAD + leaks + "backend.op('add', 'f32')(np.add)\n" + TEST)
    assert "left the rounding mode changed" in project.run(*FRONTS[front], status=1)
    assert project.statuses() == {"abs-mine-float32-memory": "fail", "add-mine-float32-memory": "pass"}


@on_x86
def test_a_library_that_one_backend_loads_does_not_fail_another(project):
    source = "#include <xmmintrin.h>\n__attribute__((constructor)) void f(void) { _mm_setcsr(_mm_getcsr() | 0x8040); }"
    compile_c(project, source, "fast")
    for name, line in (("fast", "ctypes.CDLL('./fast.so')"), ("plain", "")):
        backend = f"backend = optest.Backend('{name}', flush_subnormals={bool(line)})"
        project.write(f"{name}_one.py", f"{HEAD}{line}\n{backend}\nbackend.op('add', 'f32')(np.add)")
    backends = ("--backend", "fast_one.py", "--backend", "plain_one.py", "--backend", "cpu")
    project.optest("run", *backends, "--op", "add", "--dtype", "f32", "--check", "values", "-j", "1")
    assert list(project.statuses().values()) == ["pass"] * 3


@pytest.mark.parametrize("dtype", ["float64", "float16", "int8"])
@pytest.mark.parametrize("align", [16, 64])
def test_align_holds_of_every_array_and_keeps_the_strides(align, dtype):
    offsets, strides = set(), set()

    def negative(x, *, out):
        offsets.update(each.ctypes.data % (2 * align) for each in (x, out) if each.size)
        strides.update(np.sign(x.strides))
        np.negative(x, out=out)

    optest.check(negative, "negative", dtypes=[dtype], out=True, align=align)
    assert (offsets, strides) == ({0, align}, {-1, 0, 1})


def test_without_align_the_failure_names_it(project):
    kernel = "backend.op('negative', 'f32')(lambda x: -x * (x.ctypes.data % 16 == 0))"
    project.write("mine.py", HEAD + kernel)
    assert "align=16" in project.optest("run", "--backend", "mine.py", "--dtype", "f32", "--check", "memory", status=1)
    with pytest.raises(optest.UsageError, match="power of two"):
        optest.Backend("mine", align=24)


def test_a_script_aligns_its_arrays_too(project):
    kernel = "backend.op('negative', 'f32')(lambda x: x.copy() if x.ctypes.data % 256 == 0 else os.abort())"
    project.write("mine.py", HEAD.replace("'mine'", "'mine', align=256") + kernel)
    project.optest("run", "--backend", "mine.py", "--dtype", "f32", "--check", "memory", status=1)
    project.optest("replay", "reports", "negative-mine-float32-memory", "--backend", "mine.py", "--script", "bug.py")
    assert "AssertionError: got [1.]" in project.run("bug", status=1)
