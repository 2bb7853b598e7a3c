"""Comparing two arrays under a plain tolerance, block by block so that the work stays in cache."""

from collections.abc import Callable, Iterator

import numpy as np

from .. import dtypes
from ..dtypes import Array, Format
from ..errors import UsageError
from .compare import Expected, compare, settle, show

_BLOCK = 1 << 15
DEFAULT_ULPS = 4


def check_close(actual: Array, expected: Array, ulp: float | None, rtol: float | None, atol: float | None) -> None:
    """Raise AssertionError unless the NumPy arrays agree."""
    if ulp is not None and (rtol is not None or atol is not None):
        raise UsageError("give either ulp, or rtol and atol, not both")
    if not all(each is None or each >= 0 for each in (ulp, rtol, atol)):
        raise UsageError("a tolerance must be 0 or more")
    if actual.shape != expected.shape:
        raise AssertionError(f"got shape {actual.shape}, wanted {expected.shape}")
    dtype = dtypes.of(actual)
    if ulp is None and rtol is None and atol is None:
        ulp = 1 if dtype.is_narrow else DEFAULT_ULPS

    def allowed(want: Array) -> Array:
        if ulp is None:
            return (atol or 0.0) + (rtol or 0.0) * np.abs(want.astype(np.float64))
        return ulp * dtype.ulp(want) if dtype.is_float else np.zeros(want.shape)

    count, worst, start = 0, (-1.0, 0), 0
    with np.errstate(all="ignore"):
        for got, want in _blocks(actual, expected):
            suspects = np.flatnonzero(got != want)
            if suspects.size:
                badness = _badness(got[suspects], dtypes.widen(want[suspects]), dtype, allowed, ulp is not None)
                count += np.count_nonzero(badness)
                if badness.max() > worst[0]:
                    worst = (badness.max(), start + suspects[badness.argmax()])
            start += got.size
        if count:
            index = tuple(int(i) for i in np.unravel_index(worst[1], actual.shape))
            got, want = (dtypes.widen(np.asarray(each[index])) for each in (actual, expected))
            error = abs(got.item() - want.item())
            in_ulps = f" ({error / dtype.ulp(want):.3g} ULP)" if dtype.is_float else ""
            raise AssertionError(
                f"{count} of {actual.size} {dtype.name} values differ in shape {actual.shape}. Worst at "
                f"{list(index)}: got {show(got, dtype)}, wanted {show(want)}, off by {error:.3g}{in_ulps}, "
                f"allowed error {allowed(want):.3g}"
            )


def _blocks(actual: Array, expected: Array) -> Iterator[tuple[Array, Array]]:
    if actual.size <= _BLOCK:
        yield actual.ravel(), expected.ravel()
        return
    flags = ["external_loop", "buffered"]
    yield from np.nditer([actual, expected], flags, order="C", buffersize=_BLOCK)


def _badness(got: Array, want: Array, dtype: Format, allowed: Callable[[Array], Array], rounds: bool) -> Array:
    """0 for each element that agrees, and more the further it is out."""
    budget, wide = allowed(want), dtypes.widen(got)
    if dtype.is_float or want.dtype.kind == "f":
        want = want.astype(np.float64)
        error = np.abs(wide - want)
    else:
        error = np.abs(wide.astype(object) - want.astype(object)).astype(np.float64)  # exact past 2^53
    budget = settle(want, budget)
    if rounds and dtype.is_float:
        wrong = compare(got, Expected(want, budget), dtype).wrong
    else:
        wrong = ~((error <= budget) | (np.isnan(wide) & np.isnan(want)))
    return np.where(wrong, np.fmax(np.nan_to_num(error / budget, nan=np.inf), 1.0), 0.0)
