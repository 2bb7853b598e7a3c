"""What arithmetic may lose beyond its tolerance."""

import numpy as np

from optest import Array, Precision


def power(p: Precision, r: Array, x1: Array, x2: Array) -> Array:
    """A fast power is exp(x2 * log(x1)), which passes the error of the log through the exp too."""
    return 3 * p.fast_exp(np.log(np.abs(r))) * np.abs(r) if p.fast_math else 0.0


def floor_divide(p: Precision, r: Array, x1: Array, x2: Array) -> Array:
    """Python's method rounds twice, which matters once the compute type has no room for a fraction."""
    return np.where(np.abs(r) * p.u >= 0.25, 4 * p.u * np.abs(r), 0.0)
