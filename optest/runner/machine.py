"""What this machine offers, and how workers share it. Nothing here imports NumPy."""

import contextlib
import math
import os
import subprocess
from functools import cache
from pathlib import Path

_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR")
_WORKER_MEMORY = 8 << 30
_WORKER_GPU_MEMORY = 2 << 30  # a CUDA context, library workspaces and the largest generated case


def single_threaded() -> dict[str, str]:
    """One BLAS thread per worker whatever their number, so the order of a sum does not depend on it."""
    names = [*(f"{each}_NUM_THREADS" for each in _THREAD_VARIABLES), "VECLIB_MAXIMUM_THREADS"]
    return {name: os.environ.get(name, "1") for name in names}


def _cgroup(name: str) -> list[float]:
    """A container's limit, which the usual calls do not see."""
    with contextlib.suppress(OSError, ValueError):
        return [float(each) for each in Path("/sys/fs/cgroup", name).read_text().split()]
    return []


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _cgroup("cpu.max")
    return min(cores, math.ceil(quota[0] / quota[1])) if quota else cores


def memory_per_worker(workers: int, gibibytes: float | None) -> float:
    """Low enough that a runaway kernel meets this limit before the machine meets its own."""
    if gibibytes:
        return gibibytes * 2**30
    total = min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *_cgroup("memory.max")])
    return min(max(0.75 * total / workers, min(3 << 30, 0.75 * total)), _WORKER_MEMORY)


@cache
def gpus() -> dict[str, float]:
    """The free bytes of each visible NVIDIA GPU. Asking CUDA would start it, after which forking is unsafe."""
    query = ["nvidia-smi", "--query-gpu=index,uuid,memory.free", "--format=csv,noheader,nounits"]
    try:
        lines = subprocess.run(query, capture_output=True, text=True, check=True, timeout=30).stdout.splitlines()
        rows = [(index, uuid, float(free) * 2**20) for index, uuid, free in (line.split(", ") for line in lines)]
    except (OSError, ValueError, subprocess.SubprocessError):
        return {}
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is None:
        return {uuid: free for _, uuid, free in rows}
    return {
        name: free
        for name in visible.split(",")
        for index, uuid, free in rows
        if name and (name == index or uuid.startswith(name))
    }


def gpu_workers(wanted: int) -> int:
    """As many workers as fit. They are dealt evenly, so the fullest GPU sets the number."""
    free = gpus().values()
    return max(1, min(wanted, len(free) * int(min(free) // _WORKER_GPU_MEMORY))) if free else wanted


def worker_environment(slot: int) -> dict[str, str]:
    """Each worker sees the GPUs in another order, so "device 0" is spread over them all."""
    # JAX would otherwise take three quarters of a GPU for the first worker.
    environment = {"XLA_PYTHON_CLIENT_PREALLOCATE": os.environ.get("XLA_PYTHON_CLIENT_PREALLOCATE", "false")}
    if slot and len(names := list(gpus())) > 1:
        turn = slot % len(names)
        environment["CUDA_VISIBLE_DEVICES"] = ",".join(names[turn:] + names[:turn])
    return environment
