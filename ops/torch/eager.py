"""The `torch` backend: PyTorch on the CPU, with autograd."""

from .table import backend_of

backend = backend_of("torch", "cpu")
