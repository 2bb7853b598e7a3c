"""The `torch-cuda` backend: PyTorch on a GPU, with autograd."""

from ._torch_ops import backend_of

backend = backend_of("torch-cuda", "cuda")
