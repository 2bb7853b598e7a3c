"""What special functions may lose to terms that cancel."""

import numpy as np

from optest import Array, Precision


def digamma(p: Precision, r: Array, x: Array) -> Array:
    """A log, a recurrence and, below zero, a reflection, which all cancel at the roots."""
    cotangent = np.where(x < 0, np.pi / np.abs(np.tan(np.pi * (x - np.rint(x)))), 0.0)
    # SciPy and PyTorch reduce x to (-1, 0] and round its product with pi, which a pole then magnifies.
    reduction = np.where(x < 0, np.abs(np.fmod(x, 1)) * (np.pi**2 + cotangent**2), 0.0)
    return p.u * (4 * (1 + np.log(np.abs(x) + 10) + cotangent) + 2 * np.nan_to_num(reduction))
