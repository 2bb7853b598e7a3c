"""The reference for casts. optest does the rounding itself."""

import numpy as np

from optest import Array, Precision


def astype(x: Array, *, dtype: str) -> Array:
    if dtype == "bool":
        return x != 0
    if "float" in dtype or x.dtype.kind != "f":
        return x
    # C leaves a float that the integer type cannot hold undefined.
    whole, limits = np.trunc(x), np.iinfo(dtype)
    fits = (whole >= limits.min) & (whole < float(limits.max + 1))
    return np.ma.masked_where(~fits, np.where(fits, whole, 0).astype(dtype))


def other_casts(p: Precision, x: Array, *, dtype: str) -> list[Array]:
    """Narrow floats are reached by way of float32, and float8 may saturate in place of overflowing."""
    if "float" not in dtype or dtype == "float64":
        return []
    routes = [x.astype(np.float32), x.astype(np.float64)]
    return routes + [np.clip(each, p.dtype.min, p.dtype.max) for each in routes if "float8" in dtype]
