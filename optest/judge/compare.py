"""The rule that settles each element: `round(r - b) <= got <= round(r + b)` in the output dtype."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ..formats.dtypes import Array, Format, Shape, widen

# Strict JSON has no infinity, and a ratio past this says nothing more.
_LARGEST_FIGURE = 1e30


@dataclass(frozen=True)
class Expected:
    """The true value of one output, and the error allowed. An infinite budget leaves an element unjudged.

    `residual` is the part of the true value that float64 cannot hold.
    """

    value: Array
    budget: Array = 0.0
    residual: Array = 0.0
    signed_zero: bool = False

    def reshaped(self, shape: Shape) -> "Expected":
        parts = (self.value, self.budget, self.residual)
        value, budget, residual = (each.reshape(shape) if np.ndim(each) else each for each in parts)
        return Expected(value, budget, residual, self.signed_zero)

    def patched(self, where: Array, other: "Expected") -> "Expected":
        pairs = ((other.value, self.value), (other.budget, self.budget), (other.residual, self.residual))
        value, budget, residual = (np.where(where, new, old) for new, old in pairs)
        return Expected(value, budget, residual, self.signed_zero)


class WholeError(NamedTuple):
    """What an array showed as a whole: the RMS of its errors in deviations, or an error of scale."""

    kind: Literal["rms", "scale"]
    found: float
    allowed: float


@dataclass(frozen=True)
class Comparison:
    """One output held against its expectation. `got` is widened, and `wrong` has its shape."""

    got: Array
    expected: Expected
    dtype: Format
    wrong: Array
    is_equal: bool = False  # known to hold no error at all
    whole: WholeError | None = None  # with this, no element is wrong alone, and the budgets are the whole array's
    is_screened: bool = False  # it passed under budgets below the true ones, which were not worked out

    def with_budget(self, budget: Array, flushes: bool) -> "Comparison":
        return compare(self.got, replace(self.expected, budget=budget), self.dtype, flushes)

    @cached_property
    def judged(self) -> Array:
        return np.broadcast_to(self.expected.budget != np.inf, self.got.shape)

    @cached_property
    def count(self) -> int:
        """How many elements were judged."""
        is_open = self.expected.budget == np.inf
        if is_open is False:
            return self.got.size
        return self.got.size - int(np.count_nonzero(is_open)) * (self.got.size // max(np.size(is_open), 1))

    @cached_property
    def error(self) -> Array:
        """The absolute error; 0 where it has no size, as between NaNs, or where nothing is judged."""
        want = self.expected.value
        if not self.dtype.is_float:
            return np.where(self.wrong, np.fmax(np.abs(self.got.astype(float) - want.astype(float)), 1.0), 0.0)
        error = np.abs((self.got - want) - self.expected.residual)
        has_size = (error < np.inf) & (self.expected.budget != np.inf)
        return np.asarray(error) if has_size.all() else np.where(has_size, error, 0.0)

    @cached_property
    def ulp(self) -> Array:
        return self.dtype.ulp(self.expected.value) if self.dtype.is_float else 1.0

    @cached_property
    def ulps(self) -> Array:
        return np.minimum(self.error / self.ulp, _LARGEST_FIGURE)

    @cached_property
    def share(self) -> Array:
        """How much of the budget each element uses, beyond the output's own rounding."""
        excess = self.error - self.ulp / 2
        share = np.where(excess > 0, np.fmin(excess / self.expected.budget, _LARGEST_FIGURE), 0.0)
        return np.where(self.wrong, np.maximum(share, 1.0), np.minimum(share, 1.0))

    def updated(self, chosen: Array, some: "Comparison", shape: Shape) -> "Comparison":
        """With the elements at these flat positions as `some` has them, and in this shape."""

        def merged(old: Array, new: Array) -> Array:
            result = np.broadcast_to(old, self.got.shape).flatten()
            result[chosen] = new
            return result.reshape(shape)

        old, new = self.expected, some.expected
        parts = [merged(getattr(old, name), getattr(new, name)) for name in ("value", "budget", "residual")]
        expected = Expected(parts[0], parts[1], parts[2], old.signed_zero)
        return Comparison(self.got.reshape(shape), expected, self.dtype, merged(self.wrong, some.wrong))

    def reshaped(self, shape: Shape) -> "Comparison":
        return Comparison(self.got.reshape(shape), self.expected.reshaped(shape), self.dtype, self.wrong.reshape(shape))

    def figures(self, counted: Array = True) -> tuple[float, float]:
        """The worst error in ULPs, and the worst share of a budget, among the `counted` elements."""
        if self.is_equal or not self.got.size:
            return 0.0, 0.0
        if counted is not True or self.wrong.any():
            return float(np.max(self.ulps * counted)), float(np.max(self.share * counted))
        if (ulps := float(self.ulps.max())) <= 0.5 or self.is_screened:
            return ulps, 0.0
        excess = self.error - self.ulp / 2
        return ulps, min(float(np.fmax.reduce(excess / self.expected.budget, axis=None, initial=0.0)), 1.0)

    def worst(self, among: Array, inputs: Iterable[Array] = ()) -> tuple[int, ...]:
        """The index of the most telling element of a mask: a gross error at an ordinary value comes first."""
        sizes = (np.abs(np.log2(np.abs(each.astype(float)))) for each in (self.expected.value, *inputs))
        ordinary = sum(np.where(np.isfinite(size), np.minimum(size, 200), 100) for size in sizes)
        gross = np.where(self.error > 0, np.log2(np.minimum(self.share, 1024)), 10)
        flat = np.argmax(np.where(among, gross - ordinary / 8, -np.inf))
        return tuple(int(i) for i in np.unravel_index(flat, self.got.shape))


def interval(expected: Expected, dtype: Format) -> tuple[Array, Array]:
    """The lowest and the highest right result of a float dtype."""
    low = expected.value + (expected.residual - expected.budget)
    high = expected.value + (expected.residual + expected.budget)
    if dtype.bits > 8:
        return dtype.round(low), dtype.round(high)
    # A format with no infinity rounds what overflows to NaN. An interval that reaches its range ends with it.
    reaches_range = ~np.isnan(dtype.round(np.clip(0.0, low, high)))
    ends = (dtype.round(low), dtype.min), (dtype.round(high), dtype.max)
    low, high = (np.where(np.isnan(end) & reaches_range, last, end) for end, last in ends)
    return low, high


def _is_subnormal(want: Array, dtype: Format) -> Array:
    # A result just under the smallest normal is flushed before rounding could lift it, as the reference's may have.
    return np.abs(want) < dtype.tiny + (dtype.bits == 64) * 5e-324


def _reaches_subnormals(low: Array, high: Array, dtype: Format) -> Array:
    return (low < dtype.tiny) & (high > -dtype.tiny)


def may_flush(expected: Expected, dtype: Format) -> Array:
    """Where a right result may be subnormal, and so zero in a kernel that flushes."""
    return _is_subnormal(expected.value, dtype) | _reaches_subnormals(*interval(expected, dtype), dtype)


def compare(got: Array, expected: Expected, dtype: Format, flushes: bool = False) -> Comparison:
    """Judge `got`, an array of `dtype`. With `flushes`, zero may stand for any subnormal, and is then no error."""
    got, want, budget = widen(got), expected.value, expected.budget
    if not dtype.is_float:
        differs = got != want
        if not np.any(differs):
            return Comparison(got, expected, dtype, np.asarray(differs), True)
        is_within = (budget >= 1) & (np.abs(got.astype(float) - want.astype(float)) <= budget)
        return Comparison(got, expected, dtype, np.asarray(differs & ~is_within))
    if np.ndim(budget) == 0 and np.ndim(expected.residual) == 0 and got.tobytes() == want.tobytes():
        return Comparison(got, expected, dtype, np.zeros(got.shape, bool), True)
    low, high = interval(expected, dtype)
    right = (low <= got) & (got <= high)
    if not right.all():
        right = right | (np.isnan(got) & np.isnan(dtype.round(want))) | (budget == np.inf)
    if expected.signed_zero and (zero := want == 0).any():
        fixed = zero & (expected.residual == 0) & (budget != np.inf)
        right = right & ~(fixed & (got == 0) & (np.signbit(got) != np.signbit(want)))
    if flushes:
        flushed = (
            (got == 0)
            & (want != 0)
            & (budget != np.inf)
            & (_is_subnormal(want, dtype) | ~right & _reaches_subnormals(low, high, dtype))
        )
        if flushed.any():
            expected, right = expected.patched(flushed, Expected(got)), right | flushed
    return Comparison(got, expected, dtype, np.asarray(~right))


def least_scale_caught(c: Comparison, expected: Expected) -> float:
    """The smallest error of scale that would put a right element past these budgets, or NaN if none has a size."""
    size = np.abs(expected.value)
    counts = ~c.wrong & (size > 0) & (size <= c.dtype.max / 2) & (c.got != 0) & (c.expected.budget != np.inf)
    if not counts.any():
        return np.nan
    return float(np.min((expected.budget + c.ulp + c.error) / size, where=counts, initial=np.inf))


def settle(value: Array, budget: Array, unjudged: Array = False) -> Array:
    """A budget fit for `compare`: 0 round infinities and NaN, which must match, and inf where unjudged."""
    if value.dtype.kind == "f" and not math.isfinite(np.add.reduce(value, None) + np.add.reduce(budget, None)):
        budget = np.where(np.isfinite(value), np.where(np.isnan(budget), np.inf, budget), 0.0)
    return np.where(unjudged, np.inf, budget) if np.count_nonzero(unjudged) else budget


def show(number: Array, dtype: Format | None = None) -> str:
    """A number in the fewest digits that identify it in its dtype."""
    number = np.asarray(number).item()
    if not isinstance(number, float) or dtype is None or dtype.bits == 64 or not np.isfinite(number):
        return repr(number)
    return repr(float(str(np.float32(number)))) if abs(number) <= dtype.compute.max else repr(number)


def explain(comparison: Comparison, index: tuple[int, ...]) -> str:
    """The value got, the value wanted and the error allowed at one element."""
    c = comparison
    got, want, budget, ulp = (
        np.broadcast_to(each, c.got.shape)[index] for each in (c.got, c.expected.value, c.expected.budget, c.ulp)
    )
    text = f"got {show(got, c.dtype)}, wanted {show(want)}"
    if not c.dtype.is_float:
        return f"{text}, allowed error {int(budget)}"
    if not np.isfinite(want) or got == want:
        return f"{text}, allowed error 0"
    if np.isfinite(got):
        text += f", off by {c.error[index]:.3g} ({c.ulps[index]:.3g} ULP)"
    return f"{text}, allowed error {budget:.3g} ({budget / ulp:.3g} ULP) and one rounding"


def explain_whole(whole: WholeError) -> str:
    if whole.kind == "scale":
        side = "large" if whole.found > 0 else "small"
        found = f"is too {side} by {100 * abs(whole.found):.2g}%, where rounding explains {100 * whole.allowed:.2g}%"
    else:
        found = f"is off by {whole.found:.3g} times a correct kernel's typical error, where {whole.allowed:.2g} may be"
    return f"That limit is the array's, for no element would fail alone. As a whole, the array {found}."
