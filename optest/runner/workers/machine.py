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
    """The free bytes of each visible NVIDIA GPU, by UUID. Asking CUDA would start it, after which forking is unsafe."""
    query = ["nvidia-smi", "--query-gpu=index,uuid,memory.free,name", "--format=csv,noheader,nounits"]
    try:
        lines = subprocess.run(query, capture_output=True, text=True, check=True, timeout=30).stdout.splitlines()
        rows = [(index, uuid, _bytes(free), rest) for index, uuid, free, *rest in (line.split(", ") for line in lines)]
    except (OSError, ValueError, subprocess.SubprocessError):
        return {}
    free_by_uuid = {uuid: free for _, uuid, free, _ in rows}
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is None:
        return free_by_uuid
    # nvidia-smi counts along the bus. CUDA counts from the fastest, unless it is told not to or all are alike.
    is_one_order = os.environ.get("CUDA_DEVICE_ORDER") == "PCI_BUS_ID" or len({repr(row[3]) for row in rows}) == 1
    found = {}
    for name in filter(None, map(str.strip, visible.split(","))):
        matches = [free for index, uuid, free, _ in rows if name == index or uuid.startswith(name)]
        if name.startswith("MIG-"):
            found[name] = 0.0
        elif not matches:
            break  # as CUDA does
        else:
            found[name] = matches[0] if is_one_order or not name.isdigit() else min(free_by_uuid.values())
    return found


def _bytes(mebibytes: str) -> float:
    """Memory that nvidia-smi cannot tell, as under MIG, counts as none, which allows one worker a GPU."""
    return float(mebibytes) * 2**20 if mebibytes.strip().isdigit() else 0.0


def gpu_workers(wanted: int) -> int:
    """As many workers as fit. They are dealt evenly, so the fullest GPU sets the number."""
    free = gpus().values()
    return max(1, min(wanted, len(free) * int(min(free) // _WORKER_GPU_MEMORY))) if free else wanted


def worker_environment(slot: int) -> dict[str, str]:
    """Each worker but the first sees the GPUs in another order, so "device 0" is spread over them all."""
    # JAX would otherwise take three quarters of a GPU for the first worker.
    environment = {"XLA_PYTHON_CLIENT_PREALLOCATE": os.environ.get("XLA_PYTHON_CLIENT_PREALLOCATE", "false")}
    if slot and len(names := list(gpus())) > 1:
        turn = slot % len(names)
        environment["CUDA_VISIBLE_DEVICES"] = ",".join(names[turn:] + names[:turn])
    return environment
