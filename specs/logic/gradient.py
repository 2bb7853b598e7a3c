"""The closed-form gradient of a selection."""

import numpy as np

from optest import Array


def where(dy: Array, condition: Array, x1: Array, x2: Array) -> tuple[Array, ...]:
    return np.where(condition, dy, 0.0), np.where(condition, 0.0, dy)
