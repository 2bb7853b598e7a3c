"""JAX arrays."""

import contextlib
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ..cases.layouts import aligned_copy
from ..formats.dtypes import Array
from .adapter import Adapter, NotDifferentiable, Recorded, differentiated

# JAX's errors for code that needs concrete values, and its words for a step that has no derivative rule. Any other
# error under autodiff is the kernel's own.
_NEEDS_VALUES = (
    jax.errors.ConcretizationTypeError,
    jax.errors.TracerArrayConversionError,
    jax.errors.TracerIntegerConversionError,
    jax.errors.NonConcreteBooleanIndexError,
)
_NO_RULE = re.compile(
    r"(Differentiation|Transpose) rule .*not implemented|do(es)? not support (JVP|transpos)|cannot be differentiated"
    r"|Reverse-mode differentiation does not work|Linearization failed|not available on traced array"
)


class Arrays(Adapter):
    """`device` is a `jax.Device`, a platform such as "cpu" or "gpu:1", or None for JAX's default."""

    differentiates = True
    module = jnp

    @cached_property
    def _device(self) -> Any:
        if not isinstance(self.device, str):
            return self.device
        platform, _, index = self.device.partition(":")
        return jax.devices(platform)[int(index or 0)]

    def wide_types(self, are_needed: bool) -> contextlib.AbstractContextManager[Any]:
        return jax.enable_x64(True) if are_needed else contextlib.nullcontext()

    def lacks_wide_types(self) -> bool:
        return not jax.config.jax_enable_x64

    def is_consumed(self, array: Array) -> bool:
        return array.is_deleted()

    def describe_device(self) -> str:
        return (self._device or jax.devices()[0]).device_kind

    def copy(self, array: Array) -> Array:
        return array

    def owns(self, array: object) -> bool:
        return isinstance(array, jax.Array)

    def upload(self, host: Array) -> Array:
        # On the CPU, JAX may adopt the memory that it is given, or read it after returning.
        return jax.device_put(aligned_copy(host), self._device)

    def download(self, array: Array) -> Array:
        return np.asarray(array)

    def record(
        self, function: Callable[..., Any], inputs: Sequence[Array], wrt: Sequence[int], of: Sequence[int]
    ) -> Recorded:
        def of_leaves(*leaves: Array) -> tuple[list[Array], Any]:
            traced = dict(zip(wrt, leaves, strict=True))
            outputs = function(*(traced.get(i, x) for i, x in enumerate(inputs)))
            return differentiated(outputs, of), outputs

        with _without_a_rule():
            _, backward, outputs = jax.vjp(of_leaves, *(inputs[i] for i in wrt), has_aux=True)

        def pull_back(dy: Sequence[Array]) -> list[Array]:
            with _without_a_rule():
                return list(jax.block_until_ready(backward(list(dy))))

        return Recorded(outputs, pull_back)


@contextlib.contextmanager
def _without_a_rule() -> Any:
    try:
        yield
    except (AttributeError, IndexError, NotImplementedError, TypeError, ValueError) as error:
        if isinstance(error, _NEEDS_VALUES) or _NO_RULE.search(str(error)):
            raise NotDifferentiable(str(error).partition("\n")[0]) from error
        raise
