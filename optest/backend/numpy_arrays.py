"""NumPy arrays."""

import numpy as np

from ..cases.layouts import Placement
from ..formats.dtypes import Array
from .adapter import Adapter


class Arrays(Adapter):
    has_views = True
    has_negative_strides = True
    module = np

    def owns(self, array: object) -> bool:
        return isinstance(array, np.ndarray | np.generic)

    def upload(self, host: Array) -> Array:
        return host

    def download(self, array: Array) -> Array:
        return np.asarray(array)

    def view(self, buffer: Array, placement: Placement) -> Array:
        return placement.view(buffer)
