"""A Triton softmax. Padding its row with 0 is harmless until every real element is far below zero."""

import os

import torch

import optest
from optest import Array

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
if DEVICE == "cpu":
    os.environ.setdefault("TRITON_INTERPRET", "1")

import triton  # noqa: E402
import triton.language as tl  # noqa: E402

# A row is read in blocks, since the time to compile a kernel grows with its block.
BLOCK = 1024


# Triton evaluates these annotations as it compiles, so they must be its own types.
@triton.jit
def softmax_row(x: tl.tensor, y: tl.tensor, length: tl.tensor, PADDING: tl.constexpr, BLOCK: tl.constexpr) -> None:
    x, y = x + tl.program_id(0) * length, y + tl.program_id(0) * length
    lanes = tl.arange(0, BLOCK)

    maxima = tl.full([BLOCK], -float("inf"), tl.float32)
    for start in range(0, length, BLOCK):
        block = tl.load(x + start + lanes, mask=start + lanes < length, other=PADDING)
        maxima = tl.maximum(maxima, block.to(tl.float32))
    maximum = tl.max(maxima, axis=0)

    totals = tl.zeros([BLOCK], tl.float32)
    for start in range(0, length, BLOCK):
        block = tl.load(x + start + lanes, mask=start + lanes < length, other=-float("inf"))
        totals += tl.exp(block.to(tl.float32) - maximum)
    total = tl.sum(totals, axis=0)

    for start in range(0, length, BLOCK):
        inside = start + lanes < length
        block = tl.load(x + start + lanes, mask=inside)
        tl.store(y + start + lanes, tl.exp(block.to(tl.float32) - maximum) / total, mask=inside)


def backend_of(name: str, padding: float) -> optest.Backend:
    # Triton's float32 exp and divide are approximate.
    backend = optest.Backend(name, arrays="torch", device=DEVICE, contiguous=True, precision="fast_math")

    @backend.op("softmax", dtypes=["float32", "float16"], out=True)
    def softmax(x: Array, *, out: Array) -> None:
        if x.numel():
            length = x.shape[-1]
            softmax_row[(x.numel() // length,)](x, out, length, padding, BLOCK)

    return backend


buggy, fixed = backend_of("buggy", 0.0), backend_of("fixed", -float("inf"))
