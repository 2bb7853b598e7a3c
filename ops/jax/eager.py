"""The `jax` backend: JAX on the CPU, one call at a time, with autodiff."""

from .table import backend_of

backend = backend_of("jax")
