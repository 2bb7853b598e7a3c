"""Running a reference that is written in PyTorch, in float64 whatever dtypes it names."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode

from ..formats.dtypes import Array


def _widened(value: Any) -> Any:
    if isinstance(value, torch.dtype) and value.is_floating_point:
        return torch.float64
    if isinstance(value, torch.Tensor) and value.is_floating_point() and value.dtype != torch.float64:
        return value.double()
    return value


class InFloat64(TorchDispatchMode):
    """A cast to 16 bits or fewer still rounds, and its result is held in float64."""

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        default = torch.get_default_dtype()
        torch.set_default_dtype(torch.float64)
        try:
            with sdpa_kernel(SDPBackend.MATH), self:
                yield
        finally:
            torch.set_default_dtype(default)

    def cast(self, x: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
        return x.to(dtype).double()

    def run(self, func: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return func(*args, **kwargs)

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        dtype = kwargs.get("dtype")
        if func is torch.ops.aten._to_copy.default and dtype and dtype.is_floating_point and dtype.itemsize < 4:
            return self.cast(_widened(args[0]), dtype)
        if func.is_view:
            return func(*args, **kwargs)
        return self.run(func, *pytree.tree_map(_widened, (args, kwargs)))


def to_tensors(arrays: Sequence[Array], device: str) -> list[torch.Tensor]:
    return [torch.from_numpy(np.array(x, order="C")).to(device) for x in arrays]


def evaluate(function: Callable[..., Sequence[Any]], arrays: Sequence[Array], device: str) -> list[Array]:
    tensors = to_tensors(arrays, device)
    with torch.device(device), InFloat64().running():
        outputs = function(*tensors)
    return [each.numpy(force=True) if isinstance(each, torch.Tensor) else each for each in outputs]


def pull_back(outputs: Sequence[Any], cotangents: Sequence[Any], leaves: Sequence[Any]) -> list[Any]:
    """The gradient of each leaf, which is zero through an output that does not depend on it."""
    pairs = [(y, dy) for y, dy in zip(outputs, cotangents, strict=True) if getattr(y, "requires_grad", False)]
    if not pairs:
        return [torch.zeros_like(each) for each in leaves]
    connected, given = zip(*pairs, strict=True)
    return list(torch.autograd.grad(connected, leaves, given, allow_unused=True, materialize_grads=True))
