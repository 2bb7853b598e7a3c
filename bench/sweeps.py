"""`optest sweep` beside a chunked loop over a peer's comparison."""

import importlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

import optest

from .timing import Row, best, process

_BACKEND = "import {0}, optest\nb = optest.Backend('b', '{0}', flush_subnormals={2})\nb.op('{1}', 'float32')({0}.{1})"


def _numpy_loop() -> None:
    chunk = 1 << 16  # stays in cache
    offsets = np.arange(chunk, dtype=np.uint32)
    with np.errstate(all="ignore"):
        for start in range(0, 1 << 32, chunk):
            x = (offsets + np.uint32(start)).view(np.float32)
            if not np.isnan(x[-1]):
                np.testing.assert_array_max_ulp(np.tanh(x), np.tanh(x.astype(np.float64)).astype(np.float32), 8)


def _torch_loop() -> None:
    for start in range(-(1 << 31), 1 << 31, 1 << 28):
        x = (torch.arange(1 << 28, dtype=torch.int32, device="cuda") + start).view(torch.float32)
        torch.testing.assert_close(torch.exp(x), torch.exp(x.double()).float(), equal_nan=True)


def _warm_device_sweep(folder: str) -> float:
    """In this process, as the peer's loop is, so that neither pays for starting CUDA."""
    from optest.cases import space
    from optest.checks.sweep import device_screen
    from optest.results.records import Key
    from optest.runner.sweeps import part

    test = optest.OpTest("exp", str(Path(folder, "gpu.py")))
    subject = test.subject(Key("exp", "b", "float32", "sweep"))
    screen = device_screen.screen_for(subject, space.Space.of(subject.spec, subject.dtype))
    with np.errstate(all="ignore"):
        return best(lambda: part.sweep(screen, (), 0, 1 << 32, 0.0), 3)


def _gpu_rows(folder: str) -> Iterator[Row]:
    if optest.Backend("probe", "cupy").unavailable or not importlib.import_module("torch.cuda").is_available():
        yield Row("Sweep of float32 `exp`, GPU, warm", None, target=3)
        yield Row("`optest run --backend cuda`, cold", None)
        return
    Path(folder, "gpu.py").write_text(_BACKEND.format("cupy", "exp", True))
    yield Row("Sweep of float32 `exp`, GPU, warm", _warm_device_sweep(folder), best(_torch_loop, 3), 3)
    os.environ["CUPY_CACHE_DIR"] = str(Path(folder, "empty-cache"))
    yield Row("`optest run --backend cuda`, cold", process(folder, "optest", "run", "--backend", "cuda", repeats=1))


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "host.py").write_text(_BACKEND.format("numpy", "tanh", False))
        ours = process(folder, "optest", "sweep", "tanh", "--backend", "host.py", repeats=2)
        yield Row("Sweep of float32 `tanh`, CPU", ours, best(_numpy_loop, 1), 3)
        yield Row("Sweep of float32 `log` on `cpu`", process(folder, "optest", "sweep", "log", repeats=1))
        pairs = process(folder, "optest", "sweep", "add", "--dtype", "bfloat16", repeats=1)
        yield Row("Sweep of all bfloat16 pairs of `add` on `cpu`", pairs)
        yield from _gpu_rows(folder)
