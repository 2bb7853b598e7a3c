"""Which infinities that a quickly written reference makes from finite input are the op's, and not its own.

`log(0)` is one, and so is a masked score. `log(1 + exp(1000))` and `log(1 - sigmoid(50))` are not.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..errors import SpecFault
from ..formats.dtypes import FLOAT64, Array
from ..spec.model import Entry, Spec

_NUDGE = 2.0**-50
_BESIDE_ZERO = 2.0**-40
_ORDINARY = 2.0**30  # past this size, a kernel's own steps may leave its range in any way


class Infinities(NamedTuple):
    exact: Array = np.False_
    overflowed: Array = np.False_  # the true result is finite, and past the end of float64


def events(spec: Spec, inputs: Sequence[Array], attributes: Entry) -> set[str]:
    """The floating-point exceptions that the reference meets, in NumPy's words."""
    met: set[str] = set()
    if spec.reference_device:  # PyTorch reports none, so either may have happened
        return {"overflow", "divide by zero"}
    with np.errstate(all="call", call=lambda kind, flag: met.add(kind)):
        spec.call([x.copy() for x in inputs], attributes)
    return met


def _tamed(x: Array) -> Array:
    """Values near 1 with the same signs, zeros and order, on which no formula saturates."""
    sizes, ranks = np.unique(np.abs(x), return_inverse=True)
    return np.sign(x) * (0.6 + 0.3 * ranks.reshape(x.shape) / sizes.size)


def true_infinities(spec: Spec, inputs: Sequence[Array], attributes: Entry, position: int, value: Array) -> Infinities:
    """Of the output at `position`."""

    def answer(changed: Sequence[Array]) -> Array:
        try:
            found = np.ma.getdata(spec.evaluate(changed, attributes)[position])
        except (SpecFault, TypeError):  # PyTorch has no longdouble
            return np.nan
        return found if np.shape(found) == value.shape else np.nan

    def with_floats(change: np.ufunc) -> list[Array]:
        return [change(x) if x.dtype.kind == "f" else x.copy() for x in inputs]

    is_ordinary = [np.abs(x) <= _ORDINARY for x in inputs if x.dtype.kind == "f"]
    if not spec.structure.elementwise:
        is_ordinary = [each.all() for each in is_ordinary]
    infinite = reduce(np.logical_and, is_ordinary, np.isinf(value))
    if not infinite.any():
        return Infinities()
    if not events(spec, inputs, attributes) & {"overflow", "divide by zero"}:
        return Infinities(exact=infinite)
    wide = answer(with_floats(lambda x: x.astype(np.longdouble)))
    overflowed = infinite & np.isfinite(wide) & (wide * np.sign(value) > 2 * np.longdouble(FLOAT64.max))
    is_exact = answer(with_floats(_tamed)) == value
    for i, x in enumerate(inputs if spec.structure.elementwise else ()):
        if x.dtype.kind == "f":
            # A pole is one point. Where terms merely cancelled, they do so beside it too.
            step = np.where(x == 0, _BESIDE_ZERO, x * _NUDGE)
            sides = [answer([x + s if j == i else v.copy() for j, v in enumerate(inputs)]) for s in (step, -step)]
            is_exact |= ~np.isinf(sides[0]) & ~np.isinf(sides[1]) & (np.isfinite(sides[0]) | np.isfinite(sides[1]))
    return Infinities(infinite & is_exact & ~np.isfinite(wide), overflowed)
