"""A PyTorch autograd.Function. With no `grad` registered, optest differentiates it through autograd."""

from typing import Any

import torch

import optest
from optest import Array


class Silu(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Array) -> Array:
        ctx.save_for_backward(x)
        return x * torch.sigmoid(x)

    @staticmethod
    def backward(ctx: Any, dy: Array) -> Array:
        (x,) = ctx.saved_tensors
        gate = torch.sigmoid(x)
        return dy * gate * (1 + x * (1 - gate))


class SiluByQuotientRule(Silu):
    @staticmethod
    def backward(ctx: Any, dy: Array) -> Array:
        (x,) = ctx.saved_tensors
        decay = torch.exp(-x)
        return dy * (1 + decay + x * decay) / (1 + decay) ** 2  # inf / inf far below zero


buggy, fixed = optest.Backend("buggy", arrays="torch"), optest.Backend("fixed", arrays="torch")
buggy.op("silu", dtypes=["float32", "float64"])(SiluByQuotientRule.apply)
fixed.op("silu", dtypes=["float32", "float64"])(Silu.apply)
