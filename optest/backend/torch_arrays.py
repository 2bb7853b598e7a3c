"""PyTorch tensors."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from .. import dtypes
from ..cases.layouts import Placement
from ..dtypes import Array
from ..errors import Unsupported
from .adapter import Adapter, NotDifferentiable, first_output


class Arrays(Adapter):
    has_views = True
    differentiates = True
    module = torch

    def __init__(self, device: Any = None) -> None:
        super().__init__(torch.device(device or "cpu"))

    def describe_device(self) -> str:
        return torch.cuda.get_device_name(self.device) if self.device.type == "cuda" else str(self.device)

    def owns(self, array: object) -> bool:
        return isinstance(array, torch.Tensor)

    def upload(self, host: Array) -> Array:
        # PyTorch does not know ml_dtypes, so every dtype crosses as integers of its width.
        bits = torch.from_numpy(host.view(f"int{8 * host.itemsize}"))
        return bits.to(self.device).view(getattr(torch, dtypes.of(host).name))

    def download(self, array: Array) -> Array:
        dtype = dtypes.get(array.dtype)
        bits = array.detach().resolve_neg().view(getattr(torch, f"int{dtype.bits}"))
        return bits.numpy(force=True).view(dtype.numpy)

    def view(self, buffer: Array, placement: Placement) -> Array:
        return torch.as_strided(buffer, placement.shape, placement.strides, placement.offset)

    def synchronize(self) -> None:
        if self.device.type != "cpu":
            torch.get_device_module(self.device).synchronize()

    def vjp(self, function: Callable[..., Any], inputs: Sequence[Array], wrt: Sequence[int], dy: Array) -> list[Array]:
        leaves = [x.detach().requires_grad_(i in wrt) for i, x in enumerate(inputs)]
        with torch.enable_grad():
            try:
                y = first_output(function(*leaves))
            except RuntimeError as error:
                function(*inputs)  # if this raises too, the kernel is at fault
                raise NotDifferentiable(str(error)) from error
        if not y.requires_grad:
            raise NotDifferentiable("its output is not connected to its inputs")
        try:
            return list(torch.autograd.grad(y, [leaves[i] for i in wrt], dy, allow_unused=True, materialize_grads=True))
        except NotImplementedError as error:
            if "not implemented for '" not in str(error):  # PyTorch's words for a kernel that lacks a dtype
                raise
            raise Unsupported(str(error)) from error
