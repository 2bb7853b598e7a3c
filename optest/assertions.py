"""`assert_close`, for arrays of any supported library."""

from typing import Any

from .backend.adapter import to_numpy
from .judge.close import check_close


def assert_close(
    actual: Any,
    expected: Any,
    *,
    ulp: float | None = None,
    rtol: float | None = None,
    atol: float | None = None,
) -> None:
    """Raise AssertionError unless the shapes are equal and every element agrees. NaN matches only NaN.

    `ulp` counts steps of `actual`'s dtype, from an `expected` that may be wider. `rtol` and `atol` allow
    `atol + rtol * abs(expected)`. With none of them: 4 ULPs, 1 for 16-bit floats, and integers exactly.
    """
    __tracebackhide__ = True
    check_close(to_numpy(actual), to_numpy(expected), ulp, rtol, atol)
