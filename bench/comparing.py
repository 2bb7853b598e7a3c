"""`assert_close` beside the faster of PyTorch's and NumPy's."""

import tracemalloc
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

import optest

from .timing import Row, best

_TOLERANCES = {"float32": (1.3e-6, 1e-5), "float16": (1e-3, 1e-5), "bfloat16": (1.6e-2, 1e-5), "float64": (1e-7, 1e-7)}


def _pair(shape: tuple[int, ...], dtype: str) -> tuple[Any, Any]:
    """A third of the elements are one ULP out, so no shortcut for equal arrays applies."""
    expected = torch.randn(shape, generator=torch.Generator().manual_seed(0)).to(getattr(torch, dtype))
    bits = expected.view(getattr(torch, f"int{8 * expected.itemsize}")).clone()
    bits.view(-1)[::3] += 1
    return bits.view(expected.dtype), expected


def _row(work: str, actual: Any, expected: Any, target: float, ulp: int | None = None) -> Row:
    rtol, atol = _TOLERANCES[str(expected.dtype).removeprefix("torch.")]
    repeats = 5 if expected.numel() > 10**5 else 2000
    peers = [lambda: torch.testing.assert_close(actual, expected, rtol=rtol, atol=atol)]
    pair = actual, expected
    if expected.dtype != torch.bfloat16:
        pair = actual.numpy(), expected.numpy()
        peers.append(lambda: np.testing.assert_allclose(*pair, rtol=rtol, atol=atol))
    tolerance = {"rtol": rtol, "atol": atol} if ulp is None else {"ulp": ulp}
    ours = best(lambda: optest.assert_close(*pair, **tolerance), repeats)
    tracemalloc.start()
    optest.assert_close(*pair, **tolerance)
    extra = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    return Row(
        f"`assert_close`, {work}, {extra:.1f} MiB extra", ours, min(best(peer, repeats) for peer in peers), target
    )


def rows() -> Iterator[Row]:
    for dtype in ("float32", "float16", "bfloat16"):
        pair = _pair((1 << 24,), dtype)
        yield _row(f"2^24 {dtype}", *pair, 4)
        yield _row(f"2^24 {dtype}, `ulp=`", *pair, 2, ulp=2)
    yield _row("100 float32", *_pair((100,), "float32"), 1)
    yield _row("30,011 float64", *_pair((30_011,), "float64"), 2)
    actual, expected = _pair((3000, 3001), "float32")
    yield _row("3,000 x 3,001 float32, transposed", actual.T, expected.T, 2)
    yield _row("3,000 x 1,501 float32, stepped", actual[:, ::2], expected[:, ::2], 2)
