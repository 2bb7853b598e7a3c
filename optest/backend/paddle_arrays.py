"""Paddle tensors."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import paddle

from ..errors import Unsupported
from ..formats import dtypes
from ..formats.dtypes import Array
from .adapter import Adapter, NotDifferentiable, Recorded, differentiated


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

    def record(
        self, function: Callable[..., Any], inputs: Sequence[Array], wrt: Sequence[int], of: Sequence[int]
    ) -> Recorded:
        leaves = [x.detach() for x in inputs]
        for i in wrt:
            leaves[i].stop_gradient = False
        with paddle.enable_grad():
            outputs = function(*leaves)
        ys = differentiated(outputs, of)
        connected = [k for k, y in enumerate(ys) if not y.stop_gradient]
        if not connected:
            raise NotDifferentiable("its output is not connected to its inputs")

        def pull_back(dy: Sequence[Array]) -> list[Array]:
            try:
                chosen, given = ([each[k] for k in connected] for each in (ys, dy))
                gradients = paddle.grad(chosen, [leaves[i] for i in wrt], given, allow_unused=True)
            except RuntimeError as error:
                if missing := re.search(r"kernel `\w+` is not registered", str(error)):
                    raise Unsupported(f"autograd's backward {missing.group()} for this dtype") from error
                raise
            pairs = zip(wrt, gradients, strict=True)
            return [self._zeros_like(inputs[i]) if each is None else each for i, each in pairs]

        return Recorded(outputs, pull_back)

    def _zeros_like(self, array: Array) -> Array:
        return self.upload(np.zeros_like(self.download(array)))
