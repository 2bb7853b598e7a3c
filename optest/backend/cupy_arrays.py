"""CuPy arrays. Values cross as bits, since CuPy's own conversions flush subnormals."""

import contextlib
from collections.abc import Iterator
from typing import Any

import cupy

from ..cases.layouts import Placement
from ..formats.dtypes import Array
from .adapter import Adapter

# The CUDA runtime's statuses for a machine that has nothing to run on.
_STUB_LIBRARY, _INSUFFICIENT_DRIVER, _NO_DEVICE = 34, 35, 100


class Arrays(Adapter):
    has_views = True
    has_negative_strides = True
    module = cupy

    def __init__(self, device: Any = None) -> None:
        super().__init__(int(str(device or 0).removeprefix("cuda").lstrip(":") or 0))

    def absence(self) -> str:
        """Why there is no driver or no such device, or "" if there is one. Counting devices opens no context."""
        try:
            count = cupy.cuda.runtime.getDeviceCount()
        except cupy.cuda.runtime.CUDARuntimeError as error:
            if error.status == _NO_DEVICE:
                return "there is no CUDA device"
            # A driver that is too old has the status of a missing one, but it has a version.
            if error.status == _STUB_LIBRARY or (
                error.status == _INSUFFICIENT_DRIVER and not cupy.cuda.runtime.driverGetVersion()
            ):
                return "there is no CUDA driver"
            raise
        return "" if self.device < count else f"there is no CUDA device {self.device}, only {count} in all"

    def check(self) -> None:
        # Launching a kernel shows a missing compiler too, which a copy does not.
        with self.scope():
            cupy.arange(2).get()

    @contextlib.contextmanager
    def scope(self) -> Iterator[None]:
        former = cupy.cuda.runtime.getDevice()
        try:
            with cupy.cuda.Device(self.device):
                yield
        finally:
            # CuPy goes back to the device of the enclosing `with`, and forgets one that `use()` chose.
            cupy.cuda.runtime.setDevice(former)

    def describe_device(self) -> str:
        return cupy.cuda.runtime.getDeviceProperties(self.device)["name"].decode()

    def owns(self, array: object) -> bool:
        return isinstance(array, cupy.ndarray)

    def upload(self, host: Array) -> Array:
        with self.scope():
            array = cupy.asarray(host.view(f"uint{8 * host.itemsize}")).view(host.dtype)
        self.synchronize()  # the copy is asynchronous, and a kernel on a stream of its own would not wait for it
        return array

    def download(self, array: Array) -> Array:
        return array.view(f"uint{8 * array.itemsize}").get().view(array.dtype)

    def view(self, buffer: Array, placement: Placement) -> Array:
        size = buffer.itemsize
        strides = tuple(stride * size for stride in placement.strides)
        return cupy.ndarray(placement.shape, buffer.dtype, buffer.data + placement.offset * size, strides)

    def overwrite(self, buffer: Array, host: Array) -> None:
        buffer.set(host)
        self.synchronize()

    def synchronize(self) -> None:
        cupy.cuda.Device(self.device).synchronize()
