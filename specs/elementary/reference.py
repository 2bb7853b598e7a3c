"""References for elementary functions that NumPy lacks."""

import numpy as np

from optest import Array


def rsqrt(x: Array) -> Array:
    return 1 / np.sqrt(x)
