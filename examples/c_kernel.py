"""A C kernel through ctypes. Its values are all right; the guard band after `out` shows the bug."""

import ctypes
import subprocess
import tempfile
from pathlib import Path

import optest
from optest import Array

with tempfile.TemporaryDirectory() as folder:
    source, binary = Path(__file__).with_suffix(".c"), f"{folder}/kernel.so"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", binary, "-lm"], check=True)
    library = ctypes.CDLL(binary)


def backend_of(name: str) -> optest.Backend:
    backend = optest.Backend(name, contiguous=True)

    @backend.op("exp", dtypes=["float32"], out=True)
    def exp(x: Array, *, out: Array) -> None:
        library[f"exp_{name}"](ctypes.c_void_p(x.ctypes.data), ctypes.c_void_p(out.ctypes.data), ctypes.c_long(x.size))

    return backend


buggy, fixed = backend_of("buggy"), backend_of("fixed")
