"""A Triton softmax. Padding its row with 0 is harmless until every real element is far below zero."""

import os

import torch

import optest
from optest import Array

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
if DEVICE == "cpu":
    os.environ["TRITON_INTERPRET"] = "1"

import triton  # noqa: E402
import triton.language as tl  # noqa: E402


@triton.jit
def softmax_row(x: Array, y: Array, length: int, PADDING: tl.constexpr, BLOCK: tl.constexpr) -> None:
    columns = tl.arange(0, BLOCK)
    offsets, inside = tl.program_id(0) * length + columns, columns < length
    row = tl.load(x + offsets, mask=inside, other=PADDING).to(tl.float32)
    terms = tl.where(inside, tl.exp(row - tl.max(row, axis=0)), 0)
    tl.store(y + offsets, terms / tl.sum(terms, axis=0), mask=inside)


def backend_of(name: str, padding: float) -> optest.Backend:
    # Triton's float32 exp and divide are approximate.
    backend = optest.Backend(name, arrays="torch", device=DEVICE, contiguous=True, precision="fast_math")

    @backend.op("softmax", dtypes=["float32", "float16"], out=True)
    def softmax(x: Array, *, out: Array) -> None:
        if x.numel():
            length = x.shape[-1]
            softmax_row[(x.numel() // length,)](x, out, length, padding, triton.next_power_of_2(length))

    return backend


buggy, fixed = backend_of("buggy", 0.0), backend_of("fixed", -float("inf"))
