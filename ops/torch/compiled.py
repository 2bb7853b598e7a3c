"""The `torch-compile` backend: torch.compile on the CPU, with dynamic shapes. No result comes from eager mode."""

from collections.abc import Callable
from typing import Any

import torch
from torch._dynamo import config, exc

from ..library import lacks
from .table import backend_of


def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    # With fullgraph, a graph break or the recompile limit raises in place of falling back to eager mode.
    graph = torch.compile(function, dynamic=True, fullgraph=True)

    def call(*inputs: Any, **attributes: Any) -> Any:
        with config.patch(recompile_limit=64, suppress_errors=False):
            try:
                return graph(*inputs, **attributes)
            except exc.FailOnRecompileLimitHit:
                torch.compiler.reset()
                return call(*inputs, **attributes)
            except exc.TorchDynamoException as error:
                function(*inputs, **attributes)  # raises plainly if the library lacks or rejects this call
                if isinstance(error, exc.Unsupported):
                    lacks("whole graph for this call")
                raise

    return call


backend = backend_of("torch-compile", "cpu", _compiled)
