"""Paddle tensors."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import paddle

from .. import dtypes
from ..dtypes import Array
from ..errors import Unsupported
from .adapter import Adapter, NotDifferentiable, Recorded, first_output


class Arrays(Adapter):
    differentiates = True
    module = paddle

    def __init__(self, device: Any = None) -> None:
        super().__init__(device or "cpu")

    def owns(self, array: object) -> bool:
        return isinstance(array, paddle.Tensor)

    def upload(self, host: Array) -> Array:
        # Paddle does not know ml_dtypes. It reads NumPy's uint16 as bfloat16, so it cannot be given a real uint16.
        name = dtypes.of(host).name
        if name in ("uint16", "uint32", "uint64"):
            raise Unsupported(f"Paddle has no {name}")
        if "float8" in name:
            return paddle.to_tensor(host.view(np.int8), place=self.device).view(getattr(paddle, name))
        return paddle.to_tensor(host.view(np.uint16) if name == "bfloat16" else host, place=self.device)

    def download(self, array: Array) -> Array:
        return array.numpy().view(dtypes.get(str(array.dtype).removeprefix("paddle.")).numpy)

    def synchronize(self) -> None:
        if self.device != "cpu":
            paddle.device.synchronize(self.device)

    def record(self, function: Callable[..., Any], inputs: Sequence[Array], wrt: Sequence[int]) -> Recorded:
        leaves = [x.detach() for x in inputs]
        for i in wrt:
            leaves[i].stop_gradient = False
        with paddle.enable_grad():
            outputs = function(*leaves)
        if (y := first_output(outputs)).stop_gradient:
            raise NotDifferentiable("its output is not connected to its inputs")

        def pull_back(dy: Array) -> list[Array]:
            try:
                gradients = paddle.grad([y], [leaves[i] for i in wrt], [dy], allow_unused=True)
            except RuntimeError as error:
                if missing := re.search(r"kernel `\w+` is not registered", str(error)):
                    raise Unsupported(f"autograd's backward {missing.group()} for this dtype") from error
                raise
            pairs = zip(wrt, gradients, strict=True)
            return [self._zeros_like(inputs[i]) if each is None else each for i, each in pairs]

        return Recorded(outputs, pull_back)

    def _zeros_like(self, array: Array) -> Array:
        return self.upload(np.zeros_like(self.download(array)))
