"""A device that is absent, busy, full or one of several, through stand-ins for CuPy and nvidia-smi."""

import os

import pytest
from requirements import needs_program

from optest.runner.workers import machine

# Arrays are NumPy's. Each process that opens the device leaves a file.
CUPY = """
import os, numpy as np
from optest.backend import numpy_arrays
import sys, types

class Arrays(numpy_arrays.Arrays):
    def absence(self):
        return "there is no GPU" if os.environ.get("GPU") == "absent" else ""

    def describe_device(self):
        return "a stand-in"

    def upload(self, host):
        open(f"opened-{os.getpid()}-{os.environ.get('CUDA_VISIBLE_DEVICES', '')}", "w").close()
        if os.environ.get("GPU") == "busy":
            raise RuntimeError("cudaErrorDevicesUnavailable")
        if host.nbytes > {"full": 4, "filling": 1e5}.get(os.environ.get("GPU"), 1e12):
            raise MemoryError("Out of memory allocating")
        return host

sys.modules["optest.backend.cupy_arrays"] = types.SimpleNamespace(Arrays=Arrays)
"""
BACKEND = """
import os, numpy as np, optest, stand_in
backend = optest.Backend("gpu", "cupy", os.environ.get("DEVICE"))
for op in ("abs", "negative", "floor", "ceil"):
    backend.op(op, "float64")(getattr(np, op))

@optest.parametrize(backend)
def test(op_test):
    print("pytest is", os.getpid())
    op_test.verify()
"""
FRONTS = {"command": ("optest", "run", "--backend", "test_gpu.py"), "pytest": ("pytest", "--optest-out", "reports")}


@pytest.fixture
def gpu(project):
    project.write("stand_in.py", CUPY)
    project.write("test_gpu.py", BACKEND)
    project.write("pyproject.toml", '[tool.optest]\ndtypes = ["float64"]\nchecks = ["shapes"]')
    return project


def nvidia_smi(project, *rows):
    project.write("bin/nvidia-smi", "#!/bin/sh\n" + "".join(f"echo '{row}'\n" for row in rows)).chmod(0o755)
    return f"{project.path / 'bin'}:{os.environ['PATH']}"


@pytest.mark.parametrize("front", FRONTS)
@pytest.mark.parametrize("state", ["full", "filling"])
def test_a_full_device_is_an_error_of_the_device(gpu, front, state):
    gpu.run(*FRONTS[front], env={"GPU": state}, status=1)
    assert {(each["status"], each["findings"][0]["kind"]) for each in gpu.results().values()} == {("error", "device")}


def test_a_busy_device_is_not_skipped_and_an_absent_one_is_one_item(gpu):
    gpu.write("sitecustomize.py", "import stand_in")
    gpu.write(
        "test_gpu.py", "import optest\n@optest.parametrize(ops=['abs', 'floor'])\ndef test(op_test): op_test.verify()"
    )
    path = {"PYTHONPATH": str(gpu.path)}
    assert "cudaErrorDevicesUnavailable" in gpu.optest("run", "--op", "abs", env=path | {"GPU": "busy"}, status=2)
    assert "2 failed, 2 passed" in gpu.pytest(env=path | {"GPU": "busy"}, status=1)
    assert "2 passed, 1 skipped" in gpu.pytest(env=path | {"GPU": "absent"})
    assert "2 passed, 1 skipped" in gpu.optest("run", "--op", "abs,floor", env=path | {"GPU": "absent"})


def test_pytest_s_own_process_never_opens_the_device(gpu):
    process = gpu.start(*FRONTS["pytest"])
    process.communicate()
    (opened,) = gpu.path.glob("opened-*")
    assert str(process.pid) != opened.name.split("-")[1]
    assert gpu.report()["backends"][0]["device"] == "a stand-in"


@pytest.mark.parametrize(("device", "orders"), [("cuda", {"0,1", "1,0"}), ("cuda:1", {"0,1"})])
def test_gpus_are_rotated_unless_a_backend_names_one(gpu, device, orders):
    path = nvidia_smi(gpu, "0, GPU-a, 9000, H100", "1, GPU-b, 9000, H100")
    gpu.run(*FRONTS["command"], "-j", "2", env={"PATH": path, "CUDA_VISIBLE_DEVICES": "0,1", "DEVICE": device})
    assert {each.name.split("-")[2] for each in gpu.path.glob("opened-*")} == orders


@pytest.mark.parametrize(
    ("rows", "visible", "workers"),
    [
        (["0, GPU-a, 9000, H100", "1, GPU-b, 5000, H100", "2, GPU-c, 100, H100"], "0,1", 4),
        (["0, GPU-a, [N/A], GB10"], None, 1),
        (["0, GPU-a, 80000, H100"], "MIG-4f2a", 1),
        (["0, GPU-a, 80000, H100", "1, GPU-b, 5000, T4"], "0", 2),  # CUDA's 0 may be either
        (["0, GPU-a, 80000, H100", "1, GPU-b, 5000, T4"], "GPU-a", 16),
    ],
)
def test_gpus_are_shared_by_their_free_memory(project, monkeypatch, rows, visible, workers):
    monkeypatch.setenv("PATH", nvidia_smi(project, *rows))
    for name in ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"):
        monkeypatch.delenv(name, raising=False)
    if visible:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    monkeypatch.setattr(machine, "gpus", machine.gpus.__wrapped__)
    assert machine.gpu_workers(16) == workers


def test_mapped_files_do_not_count_toward_the_memory_limit(project):
    project.write("library.bin", bytes(400 << 20))
    mapped = "LIBRARY = np.memmap('library.bin', np.uint8, 'r')\nLIBRARY[::4096].sum()"
    project.write("b.py", f"import numpy as np, optest\n{mapped}\nb = optest.Backend('b')\nb.op('abs', 'f32')(np.abs)")
    project.optest("run", "--backend", "b.py", "--dtype", "f32", "--memory-limit", "0.35")
    (project.path / "library.bin").unlink()


SLOW_START = """
import functools, subprocess, sys, time, numpy as np, optest
from triton_like.triton.compiler.compiler import spin
backend = optest.Backend("slow")
built, lowered = functools.cache(lambda: subprocess.run(["./ptxas", "4"])), functools.cache(lambda: spin(4))
backend.op("abs", "f32")(lambda x: (built(), np.abs(x))[1])
backend.op("floor", "f32")(lambda x: (lowered(), np.floor(x))[1])
backend.op("ceil", "f32")(lambda x: (built(), time.sleep(600)))
"""


def test_time_in_a_compiler_is_no_timeout(project):
    (project.path / "ptxas").symlink_to(needs_program("sleep"))
    spin = "import time\ndef spin(seconds):\n    end = time.time() + seconds\n    while time.time() < end: pass"
    project.write("triton_like/triton/compiler/compiler.py", spin)
    project.write("b.py", SLOW_START)
    project.optest("run", "--backend", "b.py", "--dtype", "f32", "--check", "memory", "--timeout", "2", status=1)
    assert {each["op"]: each["status"] for each in project.results().values()} == {
        "abs": "pass",
        "floor": "pass",
        "ceil": "timeout",
    }
