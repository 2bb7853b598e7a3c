"""JAX arrays."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ..dtypes import Array
from .adapter import Adapter, NotDifferentiable, first_output


class Arrays(Adapter):
    differentiates = True
    module = jnp

    def __init__(self, device: Any = None) -> None:
        """`device` is a `jax.Device`, a platform such as "cpu" or "gpu:1", or None for JAX's default."""
        if isinstance(device, str):
            platform, _, index = device.partition(":")
            device = jax.devices(platform)[int(index or 0)]
        super().__init__(device)

    def scope(self) -> AbstractContextManager[Any]:
        # Without the switch, JAX quietly narrows float64 and int64 to 32 bits.
        return jax.enable_x64(True)

    def describe_device(self) -> str:
        return (self.device or jax.devices()[0]).device_kind

    def owns(self, array: object) -> bool:
        return isinstance(array, jax.Array)

    def upload(self, host: Array) -> Array:
        # On the CPU, JAX may adopt the memory that it is given, or read it after returning.
        with self.scope():
            return jax.device_put(np.array(host), self.device)

    def download(self, array: Array) -> Array:
        return np.asarray(array)

    def vjp(self, function: Callable[..., Any], inputs: Sequence[Array], wrt: Sequence[int], dy: Array) -> list[Array]:
        def of_leaves(*leaves: Array) -> Array:
            traced = dict(zip(wrt, leaves, strict=True))
            return first_output(function(*(traced.get(i, x) for i, x in enumerate(inputs))))

        try:
            _, pull_back = jax.vjp(of_leaves, *(inputs[i] for i in wrt))
        except (TypeError, ValueError, NotImplementedError) as error:  # a tracer made concrete, or a missing rule
            jax.block_until_ready(function(*inputs))  # if this raises too, the kernel is at fault
            raise NotDifferentiable(str(error).partition("\n")[0]) from error
        return list(jax.block_until_ready(pull_back(dy)))
