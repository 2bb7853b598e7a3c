"""What special functions may lose to terms that cancel."""

import numpy as np
from scipy import special

from optest import Array, Precision


def digamma(p: Precision, r: Array, x: Array) -> Array:
    """A log, a recurrence and, below zero, a reflection, which all cancel at the roots."""
    cotangent = np.where(x < 0, np.pi / np.abs(np.tan(np.pi * (x - np.rint(x)))), 0.0)
    # SciPy and PyTorch reduce x to (-1, 0] and round its product with pi, which a pole then magnifies.
    reduction = np.where(x < 0, np.abs(np.fmod(x, 1)) * (np.pi**2 + cotangent**2), 0.0)
    return p.u * (5 * (1 + np.log(np.abs(x) + 10) + cotangent) + 2 * np.nan_to_num(reduction))


def lgamma(p: Precision, r: Array, x: Array) -> Array:
    """Logs of order 1 cancel at the roots 1 and 2, and below zero so do the terms of the reflection."""
    reflected = np.abs(special.gammaln(1 - x)) + np.abs(np.log(np.abs(np.sin(np.pi * (x - np.rint(x))))))
    return 8 * p.u * (2 + np.where(x < 0, reflected, 0.0))


def polygamma(p: Precision, r: Array, x: Array, *, n: int) -> Array:
    """Zeta may underflow, or be rounded to 16 bits, before n! multiplies it."""
    return np.where(np.abs(r) < 8 * p.tiny, 8 * p.tiny, 0.0) + p.s * np.abs(r) + 6 * p.narrowing(0.0)


def erfc(p: Precision, r: Array, x: Array) -> Array:
    """The tail is built on exp(-x * x), which magnifies the rounding of the square."""
    square = np.minimum(x * x, 1600)
    return np.where(r < 0.5, (4 * p.u * square + p.fast_exp(square)) * r + np.where(r < p.tiny, p.tiny, 0.0), 0.0)


def built_on_exp(p: Precision, r: Array, x: Array) -> Array:
    return p.fast_exp(x) * np.abs(r)


def logit(p: Precision, r: Array, x: Array) -> Array:
    """log(x / (1 - x)) passes the quotient's rounding on, which matters round the root."""
    return 4 * p.u


def sinc(p: Precision, r: Array, x: Array) -> Array:
    """Rounding pi * x moves the sine by as much as the division then takes away."""
    return 4 * p.u


def times_log(p: Precision, r: Array, x1: Array, x2: Array) -> Array:
    """A 16-bit kernel may round the log before the product."""
    return p.s * np.abs(r) + np.abs(x1) * p.narrowing(0.0)


def odd_rational(p: Precision, r: Array, x: Array) -> Array:
    """In x * p(x) / q(x), the product may be subnormal where the result is not."""
    return 256 * p.ulp(0.0) * (x != 0)
