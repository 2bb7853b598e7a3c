import ctypes
import platform
import shutil
import subprocess

import ml_dtypes
import numpy as np
import pytest
from requirements import needs_gpu

import optest
from optest.cases.space import Space
from optest.checks.sweep import device_screen
from optest.checks.sweep.screen import HostScreen
from optest.formats import dtypes
from optest.judge.compare import Expected, compare, settle
from optest.results.records import Key
from optest.runner.sweeps import part

LIBM = """
import ctypes, optest
library, backend = ctypes.CDLL("./libm.so"), optest.Backend("glibc", contiguous=True)
for name in ("log", "tanh"):
    @backend.op(name, "float32", out=True)
    def call(x, *, out, name=name):
        library[f"map_{name}"](ctypes.c_void_p(x.ctypes.data), ctypes.c_void_p(out.ctypes.data), ctypes.c_long(x.size))
"""
LOOPS = """
#include <math.h>
#define MAP(op) void map_##op(const float* x, float* y, long n) { while (n--) y[n] = op##f(x[n]); }
MAP(log) MAP(tanh)
"""


@pytest.mark.skipif(
    not ("2.28" <= platform.libc_ver()[1] <= "2.40" and platform.machine() == "x86_64"), reason="figures of glibc 2.36"
)
@pytest.mark.parametrize(
    ("op", "shard", "ulps", "worst"),
    [("log", "16/16", 0.818, "0x1.060106p+0"), ("tanh", "15/16", 2.189, "0x1.ddca18p-3")],
)
def test_the_published_figures_of_glibc_are_reproduced(project, op, shard, ulps, worst):
    """In the sixteenth of the sweep that holds the worst input."""
    project.write("libm.c", LOOPS)
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "libm.c", "-o", "libm.so", "-lm"], cwd=project.path, check=True)
    project.write("glibc.py", LIBM)
    assert worst in project.optest("sweep", op, "--backend", "glibc.py", "--shard", shard)
    result = project.results()[f"{op}-glibc-float32-sweep"]
    assert (round(result["max_ulp"], 3), result["values"], result["check"]) == (ulps, 1 << 28, "sweep")


NEEDLE = """
import numpy as np, optest
backend = optest.Backend("mine")

@backend.op("negative", "float32")
def negative(x):
    return np.where((x == np.float32(123.456)) | (x > -2.0001) & (x <= -2), x, -x)
"""


def test_merged_shards_find_one_wrong_input_among_all(project):
    project.write("mine.py", NEEDLE)
    for i in (1, 2):
        process = project.start("optest", "sweep", "negative", "--backend", "mine.py", "--shard", f"{i}/2", "--out", i)
        process.communicate()
    assert "missing" in project.optest("merge", 1, status=2)
    output = project.optest("merge", 1, 2, status=1)
    result = project.results()["negative-mine-float32-sweep"]
    needle = int(np.float32(123.456).view(np.uint32))
    assert result["sweep"]["ranges"] == [[needle, needle, 1], [0xC0000000, 0xC00001A2, 419]]
    assert (result["values"], result["sweep"]["wrong"]) == (1 << 32, 420)
    assert "1 wrong at x=0x1.edd2f2p+6" in result["message"]
    assert "still fails" in project.optest(*output.partition("Replay: optest ")[2].splitlines()[0].split(), status=1)


def swept(op, dtype, kernel, start, stop, **declared):
    backend = optest.Backend("mine", **declared)
    backend.op(op, dtype)(kernel)
    subject = optest.OpTest(op, backend).subject(Key(op, "mine", dtype, "sweep"))
    with np.errstate(all="ignore"):
        screen = HostScreen(subject, Space.of(subject.spec, subject.dtype))
        whole = part.Part(screen.space.bits)
        # The full judge, on every element.
        numbers, inputs = screen.allowed(np.arange(start, stop, dtype=np.uint32))
        part._judge(screen, part.Excuses(subject.spec, ()), numbers, kernel(*inputs), whole)
        return part.sweep(screen, (), start, stop, 0.0), whole


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("declared", [{}, {"flush_subnormals": True}])
@pytest.mark.parametrize(
    ("op", "dtype", "start"),
    [
        *(("exp", "float32", start) for start in (0, 0x3F7F0000, 0x42B10000, 0xC2AE0000, 0xC2CF0000, 0x7F800000)),
        ("sin", "float32", 0x80000000),
        ("gelu", "float32", 0xC0A00000),
        ("softsign", "float16", 0),
        ("sqrt", "bfloat16", 0),
        ("divide", "float16", 0x00010000),
        ("pow", "bfloat16", 0xC0000000),
    ],
)
def test_the_screen_never_changes_a_verdict(op, dtype, start, declared, seed):
    spec, stored = optest.load_spec(op), np.dtype(getattr(ml_dtypes, dtype, dtype))

    def noisy(*inputs):
        right = (
            np.asarray(spec.reference(*(x.astype(float) for x in inputs))).astype(stored).view(f"u{stored.itemsize}")
        )
        key = inputs[-1].view(right.dtype).astype(np.int64) * 2654435761 + seed >> 7
        steps = np.where(key % 5 == 0, key % 19 - 9, 0).astype(right.dtype)
        return np.where(key % 97 == 0, 0, right + steps).astype(right.dtype).view(stored)

    screened, whole = swept(
        op,
        dtype,
        noisy,
        start,
        start + (1 << 16 if start == 0 and dtype != "float32" else HostScreen.block),
        **declared,
    )
    assert (screened.wrong, screened.ranges) == (whole.wrong, whole.ranges)
    assert screened.worst_ulp == pytest.approx(whole.worst_ulp, rel=1e-6, abs=1e-6)


def test_known_failures_crashes_and_limits(project):
    project.write(
        "mine.py", "import numpy as np, optest\nb = optest.Backend('b')\nb.op('sqrt', 'f16')(lambda x: np.sqrt(abs(x)))"
    )
    sweep = ("sweep", "sqrt", "--backend", "mine.py", "--dtype", "float16")
    assert "31,745 wrong" in project.optest(*sweep, status=1)
    where = "{x: [-inf, 0]}"
    project.write("mine.known.yaml", f"- {{op: sqrt, checks: values, where: {where}, reason: takes abs}}")
    assert "excuses nothing" in project.optest(*sweep, status=1)
    project.optest("known", "reports", "--tighten", "mine.known.yaml")
    assert "1 known failures" in project.optest(*sweep)
    project.write("mine.py", "import os, optest\nb = optest.Backend('b')\nb.op('sqrt', 'f16')(lambda x: os.abort())")
    assert "SIGABRT" in project.optest(*sweep, status=1)
    assert "2^64 inputs" in project.optest("sweep", "add", status=2)
    assert "elementwise" in project.optest("sweep", "softmax", status=2)


def test_backends_that_disturb_their_process_are_swept_apart(project):
    registration = "import numpy as np, optest\nb = optest.Backend({!r})\nb.op('abs', 'int8')({})\n"
    project.write("a/first.py", registration.format("first", "np.abs") + "np.borrowed = np.abs")
    project.write("b/second.py", registration.format("second", "lambda x: getattr(np, 'borrowed', np.negative)(x)"))
    project.optest("sweep", "abs", "--dtype", "int8", "--backend", "a/first.py", "--backend", "b/second.py", status=1)
    assert project.statuses() == {"abs-first-int8-sweep": "pass", "abs-second-int8-sweep": "fail"}


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
def test_the_device_screen_compiles_and_its_arithmetic_agrees_with_the_host(project):
    host_loop = """
    extern "C" void errors(int n, const unsigned* got, const double* r, double* out) {
      while (n--) out[n] = sure_error(widen(got[n]), r[n], 4.4999, true, false);
    }"""
    project.write("screen.cu", device_screen.source(device_screen.fused_reference(np.arcsinh)) + host_loop)
    subprocess.run(
        ["nvcc", "-std=c++17", "-shared", "-Xcompiler", "-fPIC", "screen.cu", "-o", "s.so"],
        cwd=project.path,
        check=True,
    )
    rng, float32 = np.random.default_rng(0), dtypes.get("float32")
    bits = np.append(rng.integers(0, 1 << 32, 100_000), [0, 1, 1 << 31, 0x7F800000, 0x7F7FFFFF] * 50).astype(np.uint32)
    with np.errstate(all="ignore"):
        r = bits.view(np.float32).astype(float) * (1 + rng.uniform(-1e-7, 1e-7, bits.size))
        got, errors = bits + rng.integers(-6, 7, bits.size).astype(np.uint32), np.empty(bits.size)
        ctypes.CDLL(project.path / "s.so").errors(
            bits.size, *(ctypes.c_void_p(x.ctypes.data) for x in (got, r, errors))
        )
        expected = Expected(r, settle(r, 4 * float32.ulp(r)), 0.0, True)
        judged = compare(got.view(np.float32), expected, float32)
        cleared = (errors >= 0) & (np.abs(r) < float32.max)
        assert not judged.wrong[errors >= 0].any()
        assert np.mean(errors[~judged.wrong] >= 0) > 0.99
        assert np.array_equal(errors[cleared], judged.ulps[cleared])


@pytest.mark.parametrize(("op", "ulps"), [("log", 0.864), ("tanh", 1.815), ("exp", 1.931)])
def test_the_figures_of_cuda_13_are_reproduced(project, op, ulps):
    needs_gpu()
    project.optest("sweep", op, "--backend", "cuda")
    assert project.results()[f"{op}-cuda-float32-sweep"]["max_ulp"] == pytest.approx(ulps, abs=0.02)
