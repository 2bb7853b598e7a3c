"""The rules for steps that add up or multiply many terms, in an order that is the kernel's to choose."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...formats.dtypes import FLOAT64, Array
from .graph import Step
from .rules import INFINITY, Noise, Rule, or_zero, whole_error

if TYPE_CHECKING:
    from ..precision import Precision

# Random roundings stay within this many of the deviations below, on any seed.
_DEVIATIONS = 8
# Both factors of a product cut, not rounded, to 10 fraction bits.
_TF32_PRODUCT_ERROR = 2 * 2.0**-10
_TF32_LEAN = 0.4 * 2.0**-11
# Tensor cores cut their running sum after every 16 products or so, which shrinks it.
_CUTS_PER_TERM = 1 / 128


@dataclass(frozen=True)
class Terms:
    """What the error of a sum depends on: per sum, its count of terms, their total, sizes and squares."""

    count: Array
    total: Array
    magnitude: Array
    squares: Callable[[], Array]

    def _deviation(self, p: "Precision") -> Array:
        return p.sum_rounding * p.xp.sqrt(self.count * (self.squares() + self.total * self.total))

    def _one_sidedness(self, p: "Precision") -> Array:
        """1 or -1 where all terms have that sign, and near 0 where they cancel."""
        return self.total / p.xp.fmax(self.magnitude, FLOAT64.tiny)

    def _underflow(self, p: "Precision") -> Array:
        each = (p.narrowing(0.0) if p.accumulates_in_half else 0.0) + (p.tiny if p.flushes else 0.0)
        return self.count * each if p.accumulates_in_half or p.flushes else 0.0

    def _with_overflow(self, error: Array, p: "Precision") -> Array:
        return p.xp.where(self.magnitude > p.dtype.max, INFINITY, error) if p.accumulates_in_half else error

    def bound(self, p: "Precision") -> Array:
        error = self.count * p.sum_rounding * self.magnitude
        if not p.correlated:
            # Terms of one sign lose the same low bits again and again.
            drift = self.count * p.sum_rounding * self.total * self._one_sidedness(p)
            error = p.xp.fmin(error, _DEVIATIONS * self._deviation(p) + drift)
        return self._with_overflow(error + self._underflow(p), p)

    def noise(self, p: "Precision") -> Noise:
        worst = self.count * p.sum_rounding * self.magnitude
        spread = worst / 2 if p.correlated else p.xp.fmin(worst, self._deviation(p))
        # A sum drifts if nearly all terms have one sign, or once its last bit is as large as a term.
        one_sidedness = abs(self._one_sidedness(p))
        stalling = p.xp.fmin(self.count * p.sum_rounding * one_sidedness, 1.0)
        drift = self.count * p.sum_rounding * self.total * one_sidedness**2 * p.xp.fmax(one_sidedness**2, stalling)
        return Noise(self._with_overflow(spread + self._underflow(p), p), drift / _DEVIATIONS)


def terms_of_sum(add_up: Callable[..., Array], terms: Sequence[Array], count: Array, p: "Precision") -> Terms:
    terms = [p.xp.as_float(each) for each in terms]
    if count is None:
        count = add_up(*(p.xp.filled(each, 1.0) for each in terms))
    return Terms(count, add_up(*terms), add_up(*map(abs, terms)), lambda: add_up(*(each * each for each in terms)))


def terms_of_products(
    contract: Callable[..., Array], a: Array, b: Array, count: Array, total: Array, p: "Precision"
) -> Terms:
    a, b = p.xp.as_float(a), p.xp.as_float(b)
    if count is None:
        count = contract(p.xp.filled(a, 1.0), p.xp.filled(b, 1.0))
    return Terms(count, total, contract(abs(a), abs(b)), lambda: contract(a * a, b * b))


def bound_of_products(terms: Terms, p: "Precision") -> Array:
    error = terms.bound(p) + terms.count * p.tiny
    return error + _TF32_PRODUCT_ERROR * terms.magnitude if p.uses_tf32 else error


def _exact_where_whole(step: Step, errors: Sequence[Array], terms: Terms, error: Array, p: "Precision") -> Array:
    """Whole numbers add up exactly, in any order, while the compute type holds them."""
    if p.accumulates_in_half or p.uses_tf32 or any(each is not None for each in errors):
        return error
    if not all(bool((p.xp.rint(x := p.xp.as_float(each.value)) == x).all()) for each in step.operands):
        return error
    return p.xp.where(terms.magnitude <= 1 / p.u, 0.0, error)


class Many(Rule):
    rounds = True
    adds_up = True


@dataclass(frozen=True)
class Sum(Many):
    """Only adds its operands' elements: a sum, a scan, a scatter. `count` is the terms in each, if all are alike."""

    count: int | None = None

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        terms = terms_of_sum(step.apply, [each.value for each in step.operands], self.count, p)
        error = terms.bound(p)
        if any(each is not None for each in errors):
            return error + step.apply(*(whole_error(x, each, p) for x, each in zip(step.operands, errors, strict=True)))
        return _exact_where_whole(step, errors, terms, error, p)

    def noise(self, step: Step, p: "Precision") -> Noise:
        return terms_of_sum(step.apply, [each.value for each in step.operands], self.count, p).noise(p)


@dataclass(frozen=True)
class Mean(Many):
    """A sum of `count` terms, divided. It is not exact on whole numbers, since a running mean divides at each step."""

    count: int

    def _terms(self, step: Step, p: "Precision") -> Terms:
        return terms_of_sum(lambda x: step.apply(x) * self.count, [step.operands[0].value], self.count, p)

    def _division(self, step: Step, p: "Precision") -> Array:
        return (3 * p.u + p.s * (step.stored is not None)) * abs(step.value) + p.tiny

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        error = self._terms(step, p).bound(p) / max(self.count, 1) + self._division(step, p)
        return error if errors[0] is None else error + step.apply(whole_error(step.operands[0], errors[0], p))

    def noise(self, step: Step, p: "Precision") -> Noise:
        spread, lean = self._terms(step, p).noise(p)
        return Noise(spread / max(self.count, 1) + self._division(step, p) / 2, lean / max(self.count, 1))


@dataclass(frozen=True)
class Variance(Many):
    """`add_up` sums the `count` elements of each row and keeps its axes, as the step itself does."""

    add_up: Callable[[Array], Array]
    count: int
    divisor: float

    def _parts(self, step: Step, error: Array, p: "Precision") -> tuple[Terms, Array, Array]:
        """The sum of squares; what the steps round it lose; and what the operand's error adds."""
        x, count = p.xp.as_float(step.operands[0].value), max(self.count, 1)
        terms = terms_of_sum(self.add_up, [x], self.count, p)
        mean = terms.total / count
        centred = x - mean
        squares = terms_of_sum(self.add_up, [centred * centred], self.count, p)
        mean_error = terms.bound(p) / count + (3 * p.u + p.s) * abs(mean) + p.narrowing(mean) + p.tiny
        carried = 0.0
        if error is not None:
            error = whole_error(step.operands[0], error, p)
            mean_error = mean_error + self.add_up(error) / count
            carried = self.add_up(error * (2 * abs(centred) + error))
        centring_and_squaring = (6 * p.u + 3 * p.s) * squares.total
        shift = count * (mean_error * mean_error + p.tiny + p.narrowing(0.0))
        welford_updates = 4 * p.u * abs(mean) * p.xp.sqrt(count * squares.total)
        return squares, centring_and_squaring + shift + welford_updates, carried

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        squares, own, carried = self._parts(step, errors[0], p)
        return (squares.bound(p) + own + carried) / self.divisor

    def noise(self, step: Step, p: "Precision") -> Noise:
        squares, own, _ = self._parts(step, None, p)
        spread, lean = squares.noise(p)
        # Each square is rounded on its own, so those errors average out.
        of_squares = 3 * p.s * p.xp.sqrt(squares.squares())
        others = p.xp.fmax(own - 3 * p.s * squares.total, 0.0) / 3
        return Noise((spread + of_squares / 2 + others) / self.divisor, lean / self.divisor)


class Product(Many):
    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        xp, size = p.xp, abs(p.xp.as_float(step.operands[0].value))
        grown = step.apply((size + or_zero(errors[0])) * (1 + max(p.sum_rounding, 2.0**-51)))
        # In some order, a partial product may leave the normal range though the whole does not.
        high = step.apply(xp.where(size > 1, size, 1.0))
        low = step.apply(xp.where((size < 1) & (size > 0), size, 1.0))
        limits = p.dtype if p.accumulates_in_half else p.dtype.compute
        return xp.where((high > limits.max) | (low < limits.tiny), INFINITY, grown - abs(step.value))


@dataclass(frozen=True)
class Contraction(Many):
    """Linear in each of two operands: a matmul, a convolution. With `may_round_factors`, one is rounded first."""

    count: int | None = None
    may_round_factors: bool = False

    def _terms(self, step: Step, p: "Precision") -> Terms:
        a, b = step.operands
        return terms_of_products(step.apply, a.value, b.value, self.count, step.value, p)

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        terms, (a, b), (error_a, error_b) = self._terms(step, p), step.operands, errors
        error = bound_of_products(terms, p)
        if self.may_round_factors:
            averaged_out = _DEVIATIONS / 2 * p.xp.sqrt(terms.squares())
            error = error + p.s * (terms.magnitude if p.correlated else p.xp.fmin(terms.magnitude, averaged_out))
        if error_a is not None:
            error = error + step.apply(whole_error(a, error_a, p), abs(p.xp.as_float(b.value)) + or_zero(error_b))
        if error_b is not None:
            error = error + step.apply(abs(p.xp.as_float(a.value)), whole_error(b, error_b, p))
        return _exact_where_whole(step, errors, terms, error, p)

    def noise(self, step: Step, p: "Precision") -> Noise:
        terms = self._terms(step, p)
        spread, lean = terms.noise(p)
        lean = lean + terms.count * p.u * _CUTS_PER_TERM * step.value
        of_factors = (p.s if self.may_round_factors else 0.0) + (_TF32_PRODUCT_ERROR / 2 if p.uses_tf32 else 0.0)
        if of_factors:
            spread = spread + of_factors * (terms.magnitude if p.correlated else p.xp.sqrt(terms.squares()))
        return Noise(spread + terms.count * p.tiny, lean + _TF32_LEAN * step.value if p.uses_tf32 else lean)


PRODUCT = Product()


def reduced_count(shape: Sequence[int], axes: Sequence[int] | None) -> int:
    return math.prod(shape if axes is None or not shape else [shape[each] for each in axes])
