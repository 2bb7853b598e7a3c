"""The gradient check beside `torch.autograd.gradcheck`, on the same PyTorch kernel in float64."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch

import optest

from .timing import Row, best

_KERNELS: dict[str, Any] = {"tanh": lambda x: torch.tanh(x), "softmax": lambda x, axis=-1: torch.softmax(x, axis)}


def _check(op: str, shape: tuple[int, int]) -> Any:
    return optest.check(_KERNELS[op], op, arrays="torch", dtypes=["float64"], shapes=[shape], checks=["gradient"])


def rows() -> Iterator[Row]:
    for op, kernel in _KERNELS.items():
        x = torch.randn(64, 64, dtype=torch.float64, requires_grad=True)
        peer = best(partial(torch.autograd.gradcheck, kernel, x), 2)
        cases, whole = _check(op, (64, 64))[0].cases, best(partial(_check, op, (64, 64)))
        yield Row(f"Gradient verdict on one input of 4,096, {op}", whole / cases, peer, 100)
        yield Row(f"The whole check of that shape, {cases} inputs", whole, peer)
        cases, whole = _check(op, (1000, 1000))[0].cases, best(partial(_check, op, (1000, 1000)), 1)
        yield Row(f"Gradient verdict on one input of 10^6, {op}", whole / cases)
