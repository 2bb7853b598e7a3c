"""What optest needs from an array library, and finding the adapter that provides it."""

import contextlib
import importlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..cases.layouts import Placement
from ..formats.arrays import as_outputs
from ..formats.dtypes import Array

LIBRARIES = ("numpy", "cupy", "torch", "jax", "paddle")
# Followed by a module's name, this stands for any namespace of the array API standard.
NAMESPACE = "array-api:"


class NotDifferentiable(Exception):
    """The library's autograd cannot see into this kernel."""


class Recorded(NamedTuple):
    """What a function returned under autograd, and the function from its cotangents to its gradients."""

    outputs: Any
    pull_back: Callable[[Sequence[Array]], list[Array]]


class Adapter:
    """Moves arrays between NumPy and one library's device."""

    # Without views, inputs are plain copies: no strides, no guard bands and no `out`.
    has_views = False
    has_negative_strides = False
    differentiates = False
    module: Any

    def __init__(self, device: Any = None) -> None:
        self.device = device

    def absence(self) -> str:
        """Why the driver or the device is not there, or "". It must not open the device."""
        return ""

    def check(self) -> None:
        """Raise if the device cannot be used."""
        self.download(self.upload(np.zeros(1, np.float32)))

    def scope(self) -> contextlib.AbstractContextManager[Any]:
        """Settings that the library needs for the length of a check, and that must not outlast it."""
        return contextlib.nullcontext()

    def wide_types(self, are_needed: bool) -> contextlib.AbstractContextManager[Any]:
        """For a library whose users have 64-bit types only when they ask for them."""
        return contextlib.nullcontext()

    def lacks_wide_types(self) -> bool:
        """Whether the library is in a mode in which its 64-bit integers are 32-bit ones."""
        return False

    def training(self) -> contextlib.AbstractContextManager[Any]:
        """Settings for a gradient check, whatever its caller has turned off."""
        return contextlib.nullcontext()

    def call(self, work: Callable[[], Any]) -> Any:
        """Make one call of a kernel."""
        return work()

    def is_consumed(self, array: Array) -> bool:
        """Whether a kernel took this input's memory for its own, as the library allows."""
        return False

    def describe_device(self) -> str:
        return str(self.device or "cpu")

    def owns(self, array: object) -> bool:
        raise NotImplementedError

    def upload(self, host: Array) -> Array:
        """The array on the device. It may share memory with `host`."""
        raise NotImplementedError

    def download(self, array: Array) -> Array:
        """The array on the host, once pending work is done. It may share memory with `array`."""
        raise NotImplementedError

    def view(self, buffer: Array, placement: Placement) -> Array:
        raise NotImplementedError

    def overwrite(self, buffer: Array, host: Array) -> None:
        buffer[...] = self.upload(host)

    def copy(self, array: Array) -> Array:
        """A copy that autograd follows, for an op to update in place."""
        return array.clone()

    def synchronize(self) -> None:
        """Wait for the device, so that an error is blamed on the call that made it."""

    def is_usable(self) -> bool:
        """False once an error, such as an illegal address on a GPU, has broken the device for this process."""
        try:
            self.synchronize()
            self.check()
        except Exception:
            return False
        return True

    def record(
        self, function: Callable[..., Any], inputs: Sequence[Array], wrt: Sequence[int], of: Sequence[int]
    ) -> Recorded:
        """Call the function under the library's autograd, as training does. `of` says which outputs have cotangents."""
        raise NotImplementedError


def differentiated(returned: Any, of: Sequence[int]) -> list[Any]:
    outputs = as_outputs(returned)
    if max(of) >= len(outputs):
        raise ValueError(f"it returned {len(outputs)} outputs under autograd, which is too few")
    return [outputs[k] for k in of]


def adapter_for(library: str, device: Any = None) -> Adapter:
    if library.startswith(NAMESPACE):
        from .namespace_arrays import Arrays

        return Arrays(library.removeprefix(NAMESPACE), device)
    return importlib.import_module(f"{__package__}.{library}_arrays").Arrays(device)


def to_numpy(array: Any) -> Array:
    """An array of any supported library, or a list or scalar, on the host."""
    if isinstance(array, np.ndarray):
        return array
    for kind in type(array).__mro__:
        library = kind.__module__.partition(".")[0].removesuffix("lib")
        if library in LIBRARIES:
            return adapter_for(library).download(array)
    return np.asarray(array)
