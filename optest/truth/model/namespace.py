"""The few array functions that the rules need beyond operators, so that they run in the reference's own library."""

import numpy as np

from ...formats.dtypes import Array, Format


class Namespace:
    """NumPy's. Each function takes Python numbers too."""

    where = staticmethod(np.where)
    fmax = staticmethod(np.fmax)
    fmin = staticmethod(np.fmin)
    sqrt = staticmethod(np.sqrt)
    rint = staticmethod(np.rint)
    isfinite = staticmethod(np.isfinite)
    broadcast_to = staticmethod(np.broadcast_to)

    def is_float(self, x: Array) -> bool:
        return x.dtype.kind == "f"

    def as_float(self, x: Array) -> Array:
        return np.asarray(x, np.float64)

    def ulp(self, dtype: Format, x: Array) -> Array:
        return dtype.ulp(x)

    def round(self, dtype: Format, x: Array) -> Array:
        return dtype.round(x)

    def upload(self, host: Array) -> Array:
        return host

    def download(self, x: Array) -> Array:
        return np.asarray(x)

    def filled(self, like: Array, number: float) -> Array:
        return self.broadcast_to(self.as_float(number), like.shape)


NUMPY = Namespace()
