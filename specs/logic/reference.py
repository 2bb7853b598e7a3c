"""Valid inputs for bitwise ops."""

from optest import Array


def within_width(x1: Array, x2: Array) -> tuple[Array, ...]:
    """A negative shift has no meaning, and C leaves one of the whole width undefined."""
    return x1, x2 % (8 * x2.itemsize)
