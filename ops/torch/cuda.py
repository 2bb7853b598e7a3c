"""The `torch-cuda` backend: PyTorch on a GPU, with autograd."""

from .table import backend_of

backend = backend_of("torch-cuda", "cuda")
