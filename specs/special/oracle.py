"""Special functions in mpmath, with the catalogue's arguments."""

from typing import Any

import mpmath


def lgamma(x: Any) -> Any:
    return mpmath.re(mpmath.loggamma(x))


def polygamma(x: Any, *, n: int) -> Any:
    return mpmath.polygamma(n, x)


def i0(x: Any) -> Any:
    return mpmath.besseli(0, x)


def i1(x: Any) -> Any:
    return mpmath.besseli(1, x)
