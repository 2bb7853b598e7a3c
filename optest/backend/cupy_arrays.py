"""CuPy arrays. Values cross as bits, since CuPy's own conversions flush subnormals."""

from typing import Any

import cupy

from ..cases.layouts import Placement
from ..dtypes import Array
from .adapter import Adapter


class Arrays(Adapter):
    has_views = True
    has_negative_strides = True
    module = cupy

    def __init__(self, device: Any = None) -> None:
        super().__init__(int(str(device or 0).removeprefix("cuda").lstrip(":") or 0))

    def check(self) -> None:
        # Launching a kernel shows a missing compiler too, which a copy does not.
        cupy.cuda.Device(self.device).use()
        cupy.arange(2).get()

    def describe_device(self) -> str:
        return cupy.cuda.runtime.getDeviceProperties(self.device)["name"].decode()

    def owns(self, array: object) -> bool:
        return isinstance(array, cupy.ndarray)

    def upload(self, host: Array) -> Array:
        cupy.cuda.Device(self.device).use()
        return cupy.asarray(host.view(f"uint{8 * host.itemsize}")).view(host.dtype)

    def download(self, array: Array) -> Array:
        return array.view(f"uint{8 * array.itemsize}").get().view(array.dtype)

    def view(self, buffer: Array, placement: Placement) -> Array:
        size = buffer.itemsize
        strides = tuple(stride * size for stride in placement.strides)
        return cupy.ndarray(placement.shape, buffer.dtype, buffer.data + placement.offset * size, strides)

    def overwrite(self, buffer: Array, host: Array) -> None:
        buffer.set(host)

    def synchronize(self) -> None:
        cupy.cuda.Device(self.device).synchronize()
