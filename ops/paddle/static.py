"""The `paddle-static` backend: each op traced to Paddle's static graph, forward and backward."""

from collections.abc import Callable
from typing import Any

import paddle

from .table import OPS, backend_of


def _static(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*inputs: Any, **attributes: Any) -> Any:
        def graph(tensors: Any) -> Any:
            return function(*tensors, **attributes)

        # Without full_graph, Paddle falls back to the dynamic graph wherever tracing fails.
        return paddle.jit.to_static(graph, full_graph=True, backend=None)(inputs)

    return call


backend = backend_of("paddle-static", {name: _static(function) for name, function in OPS.items()})
