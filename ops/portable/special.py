"""Special functions."""

import math
from typing import Any

from optest import Array

from .library import Library
from .table import OPS, Op, grad

OPS |= {
    "digamma": Op(lambda xp, x: xp.special.digamma(x), wide=True),
    "erf": Op(lambda xp, x: xp.special.erf(x), lambda xp, dy, x: dy * (2 / math.sqrt(math.pi)) * xp.exp(-x * x)),
}


@grad("digamma")
def trigamma(xp: Library, dy: Array, x: Array) -> Array:
    # Twelve steps of the recurrence reach where the asymptotic series is good to float64.
    start = xp.where(x < 0, 1 - x, x)
    z, tail = 1 / (start + 12), 0.0
    for bernoulli in (7 / 6, -691 / 2730, 5 / 66, -1 / 30, 1 / 42, -1 / 30, 1 / 6):
        tail = (tail + bernoulli) * z * z
    series = sum((1 / (start + step) ** 2 for step in range(11, -1, -1)), z * (1 + z / 2 + tail))
    return dy * xp.where(x < 0, (math.pi / xp.sin(math.pi * (x - xp.rint(x)))) ** 2 - series, series)


def _lgamma(xp: Library, x: Array) -> Array:
    # The library overflows a little early at both ends, where one term of a series is enough.
    result = xp.where(xp.abs(x) < 1e-300, -xp.log(xp.abs(x)), xp.special.gammaln(x))
    return xp.where(xp.isinf(x), xp.inf, xp.where(x > 1e300, x * (xp.log(x) - 1), result))


def _polygamma(xp: Library, x: Array, *, n: int) -> Array:
    return xp.where(x == xp.inf, 0, (-1) ** (n + 1) * math.factorial(n) * xp.special.zeta(n + 1.0, x))


def _scaled_bessel_far(xp: Library, order: int, x: Array) -> Array:
    """exp(-|x|) times the modified Bessel function, by its asymptotic series. From 500 on, that is good to float64."""
    size, series = xp.abs(x), 1.0
    for k in range(7, 0, -1):
        series = 1 + series * (((2 * k - 1) ** 2 - 4 * order**2) / (8 * k)) / size
    scaled = series / math.sqrt(2 * math.pi) / xp.sqrt(size)
    return xp.copysign(scaled, x) if order else scaled


def _bessel(order: int) -> Any:
    def bessel(xp: Library, x: Array) -> Array:
        half = xp.exp(xp.abs(x) / 2)  # the result is still finite a little after exp(x) overflows
        # CuPy scales the function only after computing it, so its i0e and i1e overflow too.
        scaled = xp.where(xp.abs(x) < 500, getattr(xp.special, f"i{order}e")(x), _scaled_bessel_far(xp, order, x))
        return xp.where(xp.abs(x) < 1e-100, x / 2 if order else 1, scaled * half * half)

    return bessel


def _times_log(log: str) -> Any:
    return lambda xp, a, b: xp.where((a == 0) & (b == b), 0, a * getattr(xp, log)(b))


def _sinc(xp: Library, x: Array) -> Array:
    return xp.where(xp.abs(x) < 1e-100, 1, xp.sin(math.pi * xp.fmod(x, 2)) / math.pi / x)


_i0, _i1 = _bessel(0), _bessel(1)
_ROOT_PI = math.sqrt(math.pi)
# Libraries' float32 versions of these vary too much in accuracy to serve both backends.
_IN_FLOAT64: dict[str, Any] = {
    "lgamma": (_lgamma, lambda xp, dy, x: dy * xp.special.digamma(x)),
    "polygamma": (_polygamma, lambda xp, dy, x, n: dy * _polygamma(xp, x, n=n + 1)),
    "erfc": (lambda xp, x: xp.special.erfc(x), lambda xp, dy, x: dy * (-2 / _ROOT_PI) * xp.exp(-x * x)),
    "ndtr": (lambda xp, x: xp.special.ndtr(x), lambda xp, dy, x: dy * xp.exp(-x * x / 2) / math.sqrt(2 * math.pi)),
    "erfinv": (
        lambda xp, x: xp.special.erfinv(x),
        lambda xp, dy, x: dy * _ROOT_PI / 2 * xp.exp(xp.special.erfinv(x) ** 2),
    ),
    "i0": (_i0, lambda xp, dy, x: dy * _i1(xp, x)),
    "i1": (_i1, lambda xp, dy, x: dy * xp.where(x == 0, 0.5, _i0(xp, x) - _i1(xp, x) / x)),
    "logit": (lambda xp, x: xp.log(x / (1 - x)), lambda xp, dy, x: dy / (x * (1 - x))),
    "xlogy": (_times_log("log"), lambda xp, dy, a, b: (dy * xp.log(b), dy * a / b)),
    "xlog1py": (_times_log("log1p"), lambda xp, dy, a, b: (dy * xp.log1p(b), dy * a / (1 + b))),
    "sinc": (_sinc, lambda xp, dy, x: dy * xp.where(x == 0, 0, (xp.cos(math.pi * x) - _sinc(xp, x)) / x)),
}
OPS |= {name: Op(forward, backward, wide=True) for name, (forward, backward) in _IN_FLOAT64.items()}
