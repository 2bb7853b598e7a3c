"""The `torch` backend: PyTorch on the CPU, with autograd."""

from ._torch_ops import backend_of

backend = backend_of("torch", "cpu")
