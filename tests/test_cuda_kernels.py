"""What can be shown of the CUDA kernels without a GPU: they compile, and their code is right on the host."""

import ctypes
import shutil
import subprocess

import numpy as np
import pytest
from optest.ops.cuda import backend as cuda

import optest
from optest.checks.sweep import device_screen

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")

HOST_LOOPS = f"""
#define KERNEL(name, Op, Stored, Compute) \\
  extern "C" void name(const Layout* layout, const Stored* x1, const Stored* x2, Stored* out) {{ \\
    for (long long i = 0; i < layout->size; ++i) element<Op, Stored, Compute>(*layout, x1, x2, out, i); \\
  }}
#include "{cuda.SOURCE}"
"""


def test_the_kernels_compile_for_a_gpu(tmp_path):
    ptx = tmp_path / "kernels.ptx"
    subprocess.run(["nvcc", "-std=c++17", "-Werror", "all-warnings", "-ptx", cuda.SOURCE, "-o", ptx], check=True)
    for op in cuda.KERNELS:
        for dtype in cuda.STORAGE:
            assert f".entry {op}_{dtype}(" in ptx.read_text()


def test_the_kernels_code_passes_on_the_host(tmp_path):
    (tmp_path / "host.cu").write_text(HOST_LOOPS)
    command = ["nvcc", "-std=c++17", "-shared", "-Xcompiler", "-fPIC", "host.cu", "-o", "host.so"]
    subprocess.run(command, cwd=tmp_path, check=True)
    library = ctypes.CDLL(tmp_path / "host.so")

    def kernel(name, storage):
        def launch(*inputs, out):
            arrays = (cuda.layout_of(inputs, out, storage), inputs[0], inputs[-1], out)
            library[name](*(ctypes.c_void_p(np.asarray(each).ctypes.data) for each in arrays))

        return launch

    for op in cuda.KERNELS:
        for dtype, storage in cuda.STORAGE.items():
            launch = kernel(f"{op}_{dtype}", storage)
            optest.check(launch, op, dtypes=[dtype], out=True, bfloat16="uint16", validates=True)


def test_the_device_screen_takes_a_declared_flush_for_no_error(tmp_path):
    exported = """
    extern "C" double error(double got, double r, int flushes) { return sure_error(got, r, 5.5, true, flushes); }"""
    (tmp_path / "screen.cu").write_text(device_screen.source("exp(x)") + exported)
    command = ["nvcc", "-std=c++17", "-shared", "-Xcompiler", "-fPIC", "screen.cu", "-o", "screen.so"]
    subprocess.run(command, cwd=tmp_path, check=True)
    error = ctypes.CDLL(tmp_path / "screen.so").error
    error.argtypes, error.restype = [ctypes.c_double, ctypes.c_double, ctypes.c_int], ctypes.c_double
    ulp, tiny, suspect = 2.0**-149, 2.0**-126, -1
    assert [error(0, r, True) for r in (5 * ulp, tiny - ulp, tiny)] == [0, 0, suspect]
    assert [error(0, r, False) for r in (5 * ulp, tiny - ulp)] == [5, suspect]
    assert error(2 * ulp, 5 * ulp, True) == 3
