"""PyTorch tensors."""

import contextlib
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any

import torch

from ..cases.layouts import Placement
from ..errors import Unsupported
from ..formats import dtypes
from ..formats.dtypes import Array
from ..spec import torch_reference
from .adapter import Adapter, NotDifferentiable, Recorded, differentiated

# PyTorch's words for code that steps outside autograd. Any other error under autograd is the kernel's own.
_OUTSIDE_AUTOGRAD = re.compile(
    r"Can't call numpy\(\) on Tensor that requires grad|Can't export tensors that require gradient"
    r"|__cuda_array_interface__ on Variable that requires grad|don't support automatic differentiation"
)


class Arrays(Adapter):
    has_views = True
    differentiates = True
    module = torch

    def __init__(self, device: Any = None) -> None:
        super().__init__(torch.device(device or "cpu"))

    def absence(self) -> str:
        if self.device.type in ("cpu", "meta"):
            return ""
        count = torch.get_device_module(self.device).device_count()
        return "" if (self.device.index or 0) < count else f"torch has no device {self.device}"

    def scope(self) -> contextlib.AbstractContextManager[Any]:
        """Triton and extensions launch on the current device, wherever their arguments are."""
        if self.device.index is None or self.device.type == "cpu":
            return contextlib.nullcontext()
        enter = getattr(torch.get_device_module(self.device), "device", None)
        return enter(self.device) if enter else contextlib.nullcontext()

    def training(self) -> contextlib.AbstractContextManager[Any]:
        return torch.inference_mode(False)

    def call(self, work: Callable[[], Any]) -> Any:
        """A check has more shapes than a model. Past its limit of recompiles, torch.compile would run them eagerly."""
        if (dynamo := sys.modules.get("torch._dynamo")) is None:
            return work()
        limits = dict.fromkeys(("recompile_limit", "accumulated_recompile_limit"), sys.maxsize)
        with dynamo.config.patch(limits | {"fail_on_recompile_limit_hit": not dynamo.config.suppress_errors}):
            try:
                return work()
            except dynamo.exc.FailOnRecompileLimitHit:  # the function has a limit of its own
                torch.compiler.reset()
                return work()

    def describe_device(self) -> str:
        return torch.cuda.get_device_name(self.device) if self.device.type == "cuda" else str(self.device)

    def owns(self, array: object) -> bool:
        return isinstance(array, torch.Tensor)

    def upload(self, host: Array) -> Array:
        # PyTorch does not know ml_dtypes, so every dtype crosses as integers of its width.
        bits = torch.from_numpy(host.view(f"int{8 * host.itemsize}"))
        if not hasattr(torch, name := dtypes.of(host).name):
            raise Unsupported(f"torch has no {name}")
        return bits.to(self.device).view(getattr(torch, name))

    def download(self, array: Array) -> Array:
        dtype = dtypes.get(array.dtype)
        bits = array.detach().resolve_neg().view(getattr(torch, f"int{dtype.bits}"))
        return bits.numpy(force=True).view(dtype.numpy)

    def view(self, buffer: Array, placement: Placement) -> Array:
        return torch.as_strided(buffer, placement.shape, placement.strides, placement.offset)

    def synchronize(self) -> None:
        if self.device.type != "cpu":
            with self.scope():
                torch.get_device_module(self.device).synchronize()

    def record(
        self, function: Callable[..., Any], inputs: Sequence[Array], wrt: Sequence[int], of: Sequence[int]
    ) -> Recorded:
        leaves = [x.detach().requires_grad_(i in wrt) for i, x in enumerate(inputs)]
        try:
            with torch.enable_grad():
                outputs = function(*leaves)
        except (RuntimeError, BufferError) as error:
            if _OUTSIDE_AUTOGRAD.search(str(error)):
                raise NotDifferentiable(str(error)) from error
            raise
        ys = differentiated(outputs, of)
        if not any(getattr(y, "requires_grad", False) for y in ys):
            raise NotDifferentiable("its output is not connected to its inputs")

        def pull_back(dy: Sequence[Array]) -> list[Array]:
            try:
                return torch_reference.pull_back(ys, dy, [leaves[i] for i in wrt])
            except NotImplementedError as error:
                if "not implemented for '" not in str(error):  # PyTorch's words for a kernel that lacks a dtype
                    raise
                raise Unsupported(str(error)) from error

        return Recorded(outputs, pull_back)
