"""The `jax` backend: JAX on the CPU, one call at a time, with autodiff."""

from ._jax_ops import backend_of

backend = backend_of("jax")
