"""Special functions."""

import math

from optest import Array

from .library import Library
from .table import OPS, Op, grad

OPS |= {
    "digamma": Op(lambda xp, x: xp.special.digamma(x), wide=True),
    "erf": Op(lambda xp, x: xp.special.erf(x), lambda xp, dy, x: dy * (2 / math.sqrt(math.pi)) * xp.exp(-x * x)),
}


@grad("digamma")
def trigamma(xp: Library, dy: Array, x: Array) -> Array:
    series = xp.special.zeta(2.0, xp.where(x < 0, 1 - x, x))
    return dy * xp.where(x < 0, (math.pi / xp.sin(math.pi * (x - xp.rint(x)))) ** 2 - series, series)
