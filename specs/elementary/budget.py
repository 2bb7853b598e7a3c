"""What elementary functions may lose beyond their tolerance."""

import numpy as np

from optest import Array, Precision


def built_on_exp(p: Precision, r: Array, x: Array) -> Array:
    return p.fast_exp(x) * np.abs(r)


def logaddexp(p: Precision, r: Array, x1: Array, x2: Array) -> Array:
    """The result is the larger input plus a correction, and the two may cancel."""
    gap = np.fmin(np.abs(x1 - x2), 1000)
    return (4 * p.u * (2 + gap) + p.fast_exp(gap)) * np.log1p(np.exp(-gap)) + p.flushes * p.tiny


def rsqrt(p: Precision, r: Array, x: Array) -> Array:
    """A 16-bit kernel may round the root before it divides."""
    return p.s * np.abs(r)
