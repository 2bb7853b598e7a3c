"""The `paddle` backend: Paddle's dynamic graph on the CPU, with autograd."""

from .table import OPS, SAMPLERS, backend_of

backend = backend_of("paddle", {**OPS, **SAMPLERS})
