"""Arrays of any namespace that follows the array API standard."""

import importlib
from typing import Any

import numpy as np

from ..errors import Unsupported, UsageError
from ..formats import dtypes
from ..formats.dtypes import Array
from .adapter import Adapter


class Arrays(Adapter):
    def __init__(self, module: str, device: Any = None) -> None:
        super().__init__(device)
        self.module = importlib.import_module(module)
        if not hasattr(self.module, "asarray"):
            raise UsageError(f"{module} has no asarray, so it is not an array API namespace")
        self._example = self.upload(np.zeros(1, np.float32))

    def describe_device(self) -> str:
        return str(getattr(self._example, "device", "cpu"))

    def owns(self, array: object) -> bool:
        # Namespaces built on NumPy return its scalars in place of 0-d arrays.
        is_scalar = isinstance(self._example, np.ndarray) and isinstance(array, np.generic)
        return is_scalar or isinstance(array, type(self._example))

    def upload(self, host: Array) -> Array:
        name = dtypes.of(host).name
        try:
            return self.module.asarray(host, dtype=getattr(self.module, name), device=self.device)
        except (AttributeError, TypeError) as error:
            raise Unsupported(f"the library takes no {name} array from NumPy: {error}") from error

    def download(self, array: Array) -> Array:
        try:
            return np.from_dlpack(array, device="cpu")
        except (AttributeError, BufferError, RuntimeError, TypeError, ValueError):  # DLPack is optional
            return np.asarray(array)
