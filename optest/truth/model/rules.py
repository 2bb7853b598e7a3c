"""The rules for steps that add nothing up. Each calls its step's function as a black box.

An error is an array of absolute bounds, or None for a value that every kernel has exactly.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from ...formats.dtypes import Array, Format
from .graph import Step

if TYPE_CHECKING:
    from ..precision import Precision

INFINITY = float("inf")
# A few samples must find every edge that a kernel's error could reach, so near one they look this many times as far.
_REACH = 6.0
# float64 cannot resolve a step of one of its own ULPs, so a change is measured over this share of a value at least.
_RESOLVED = 2.0**-44
_LEAST_ACCURATE_ULPS = 16


class Noise(NamedTuple):
    """How a step errs in one sample: evenly within `spread` at each element, and by a normal multiple of `lean`."""

    spread: Array
    lean: Array = None


def or_zero(error: Array) -> Array:
    return 0.0 if error is None else error


def whole_error(step: Step, error: Array, p: "Precision") -> Array:
    """An error with one element for each of the step's."""
    if error is not None and getattr(error, "shape", None) == step.value.shape:
        return error
    return p.xp.broadcast_to(p.xp.as_float(or_zero(error)), step.value.shape)


def _steeper(first: Array, second: Array, p: "Precision") -> Array:
    return p.xp.where((abs(second) > abs(first)) | (first != first), second, first)


class Rule:
    rounds = False  # whether a step of this kind has an error of its own
    is_input = False
    jumps = False
    adds_up = False
    has_free_ties = False

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        """The worst error of the result, before it is stored, given that of each operand."""
        raise NotImplementedError

    def noise(self, step: Step, p: "Precision") -> Noise:
        """For a rule that rounds."""
        return Noise(self.bound(step, [None] * len(step.operands), p), p.u * step.value)

    def sample(self, step: Step, sources: Sequence[Array], p: "Precision") -> Array:
        """The result from one sample's operands and indices."""
        return step.function(*sources)

    def _pushed(self, step: Step, sources: Sequence[Array], times: float, p: "Precision") -> Array:
        """The result if each float operand's error were so many times as large."""
        pushed = list(sources)
        for i, each in enumerate(step.operands):
            if sources[i] is not each.value and p.xp.is_float(each.value):
                pushed[i] = each.value + times * p.xp.where(sources[i] == each.value, 0.0, sources[i] - each.value)
        return step.function(*pushed)


class Constant(Rule):
    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        return None


@dataclass(frozen=True)
class Input(Constant):
    """`is_wide` marks one that keeps 32 bits or more in an op of 16."""

    is_wide: bool = False
    is_input = True


@dataclass(frozen=True, eq=False)
class Rounding(Rule):
    """A value passed on with an error that no primitive accounts for."""

    error: Array
    spread: Array = None  # the error itself by default
    rounds = True

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        return or_zero(errors[0]) + self.error

    def noise(self, step: Step, p: "Precision") -> Noise:
        return Noise(self.error if self.spread is None else self.spread)


@dataclass(frozen=True)
class Cast(Rule):
    """The reference rounds to a format here. A kernel may do so too, or keep more digits."""

    dtype: Format
    rounds = True

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        return or_zero(errors[0]) + p.xp.ulp(self.dtype, step.value) * (0.5 if errors[0] is None else 1.0)

    def sample(self, step: Step, sources: Sequence[Array], p: "Precision") -> Array:
        moved = sources[0] - step.operands[0].value
        return step.value + p.xp.where(moved == moved, moved, 0.0)

    def noise(self, step: Step, p: "Precision") -> Noise:
        return Noise(p.xp.ulp(self.dtype, step.value))


@dataclass(frozen=True)
class Move(Rule):
    """Rearranges elements. With `fills`, it also puts in a number of its own, as padding does."""

    fills: bool = False

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        moved = step.apply(*(whole_error(each, error, p) for each, error in zip(step.operands, errors, strict=True)))
        if not self.fills:
            return moved
        return p.xp.where(step.apply(*(p.xp.filled(each.value, 0.0) for each in step.operands)) == 0, moved, 0.0)


class Sign(Rule):
    """Changes at most the sign of its first operand."""

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        return errors[0]


class Doubled(Sign):
    """A value passed on with twice its sampled error."""

    def sample(self, step: Step, sources: Sequence[Array], p: "Precision") -> Array:
        return self._pushed(step, sources, 2, p)


class Where(Rule):
    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        condition, a, b = (each.value for each in step.operands)
        doubt, error_a, error_b = errors
        error = p.xp.where(condition, or_zero(error_a), or_zero(error_b))
        if doubt is None:
            return error
        gap = abs(p.xp.as_float(a) - p.xp.as_float(b))
        return p.xp.where(doubt > 0, gap + p.xp.fmax(or_zero(error_a), or_zero(error_b)), error)


class Either(Rule):
    """One value, by the way of reaching it that errs most."""

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        pairs = zip(step.operands, errors, strict=True)
        return reduce(p.xp.fmax, [p.xp.where(p.xp.isfinite(each.value), or_zero(error), 0.0) for each, error in pairs])

    def sample(self, step: Step, sources: Sequence[Array], p: "Precision") -> Array:
        changes = [x - each.value for x, each in zip(sources, step.operands, strict=True)]
        largest = reduce(lambda first, second: _steeper(first, second, p), changes)
        return step.value + p.xp.where(p.xp.isfinite(step.value), largest, 0.0)


class Bends(Rule):
    """Has kinks or curves, and so is sampled along the steeper of two secants."""

    def sample(self, step: Step, sources: Sequence[Array], p: "Precision") -> Array:
        if not p.xp.is_float(step.value):
            return step.function(*sources)
        ahead = self._pushed(step, sources, _REACH, p) - step.value
        behind = step.value - self._pushed(step, sources, -_REACH, p)
        return step.value + p.xp.where(p.xp.isfinite(step.value), _steeper(ahead, behind, p) / _REACH, 0.0)


class Select(Bends):
    """Never falls when an operand rises, and returns some of their elements: a maximum, a sort, a pooling."""

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        pairs = [(p.xp.as_float(each.value), or_zero(error)) for each, error in zip(step.operands, errors, strict=True)]
        up = step.apply(*(x + error for x, error in pairs))
        down = step.apply(*(x - error for x, error in pairs))
        # In float64, an error of a few ULPs is rounded as it is added.
        change = p.xp.fmax(abs(up - step.value), abs(down - step.value))
        return p.xp.fmax(change + p.xp.where(change > 0, 2.0**-52 * abs(step.value), 0.0), 0.0)


class Arithmetic(Rule):
    """Allowed twice its own rounding, which covers formulas that reach the value another way."""

    rounds = True

    def _own(self, step: Step, p: "Precision", roundings: float = 2) -> Array:
        return roundings * p.u * abs(step.value) + p.tiny


class Add(Arithmetic):
    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        return or_zero(errors[0]) + or_zero(errors[1]) + self._own(step, p)


class Multiply(Arithmetic):
    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        (a, b), (error_a, error_b), error = step.operands, errors, self._own(step, p)
        if error_a is not None:
            error = error + error_a * (abs(p.xp.as_float(b.value)) + or_zero(error_b))
        if error_b is not None:
            error = error + error_b * abs(p.xp.as_float(a.value))
        return error


class Divide(Arithmetic):
    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        own = self._own(step, p, 8 if p.fast_math else 4)
        if errors[0] is None and errors[1] is None:
            return own
        divisor, error_below = abs(p.xp.as_float(step.operands[1].value)), or_zero(errors[1])
        least_divisor = p.xp.fmax(divisor - error_below, divisor / 4)
        return own + (or_zero(errors[0]) + abs(step.value) * error_below) / least_divisor


@dataclass(frozen=True)
class Smooth(Bends):
    """A function of a math library. Good ones are within `ulps` of the compute type."""

    ulps: float = _LEAST_ACCURATE_ULPS
    is_built_on_exp: bool = False
    is_periodic: bool = False
    is_power: bool = False
    cancels: bool = False  # it adds a logarithm to the larger of two operands
    has_tail: bool = False  # kernels often compute its small values as the difference of two near 1
    rounds = True

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        xp, values = p.xp, [each.value for each in step.operands]
        is_low_power = self.is_power and not values[1].ndim and float(values[1]) in (0.5, 2, 3)
        error = (2 if is_low_power else self.ulps) * p.ulp(step.value) + p.tiny
        if p.fast_math:
            error = error + (p.fast_exp(values[0]) if self.is_built_on_exp else 4 * p.u) * abs(step.value)
        if self.cancels:
            logarithm = step.value - xp.fmax(*values)
            error = error + xp.where(logarithm > 0, 8 * p.u * logarithm * (1 + abs(values[0] - values[1])), 0.0)
        for i, operand_error in enumerate(errors):
            if operand_error is not None:
                # The function's own error falls on the moved value too.
                error = error + self._carried(step, i, operand_error, p) * (1 + 2 * _LEAST_ACCURATE_ULPS * p.u)
        return error

    def _carried(self, step: Step, i: int, error: Array, p: "Precision") -> Array:
        """How far the result may move when operand `i` is off by `error`."""
        xp, values = p.xp, [each.value for each in step.operands]

        def change(moved: Array) -> Array:
            return abs(step.apply(*values[:i], moved, *values[i + 1 :]) - step.value)

        x = xp.as_float(values[i])
        stride = xp.fmax(error, _RESOLVED * abs(x))
        down = change(x - stride)
        if (outside := (down != down) & (x > 0) & (x < stride)).any():  # roots and logarithms end at 0
            down = xp.where(outside, change(x * 0), down)
        carried = xp.fmax(change(x + stride), down) * xp.fmin(error / stride, 1.0)
        if self.is_power and i == 1:  # a negative base has only whole powers, and those exponents are exact
            carried = xp.where(values[0] < 0, 0.0, carried)
        if self.is_periodic:  # the ends of a long interval say nothing of the wave between them
            carried = xp.where(stride > 0.5, xp.fmin(error, 2.0), carried)
        return xp.where(error > 0, carried, 0.0)

    def sample(self, step: Step, sources: Sequence[Array], p: "Precision") -> Array:
        if self.is_periodic:
            return step.function(*sources)
        if self.is_power and sources[1] is not step.operands[1].value:
            sources = [sources[0], p.xp.where(step.operands[0].value < 0, step.operands[1].value, sources[1])]
        return super().sample(step, sources, p)


@dataclass(frozen=True)
class Jump(Rule):
    """Pointwise and in steps: it may go either way where an operand is within its error of an edge."""

    rounds: bool = False  # a remainder does
    jumps = True

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        xp = p.xp
        ends = [
            [each.value] if error is None else [xp.as_float(each.value) + side * error for side in (1, -1)]
            for each, error in zip(step.operands, errors, strict=True)
        ]
        value = xp.as_float(step.value)
        changes = [abs(xp.as_float(step.apply(*corner)) - value) for corner in itertools.product(*ends)]
        error = xp.fmax(reduce(xp.fmax, changes), 0.0)
        is_lost = reduce(xp.fmax, map(or_zero, errors), xp.as_float(0.0)) == INFINITY
        error = xp.where(is_lost, INFINITY, error)
        return error + sum(map(or_zero, errors)) + p.ulp(value) + p.tiny if self.rounds else error

    def noise(self, step: Step, p: "Precision") -> Noise:
        return Noise(p.ulp(step.value))

    def sample(self, step: Step, sources: Sequence[Array], p: "Precision") -> Array:
        return self._pushed(step, sources, _REACH, p)


class Whole(Jump):
    """Pointwise on whole numbers that every format in use holds, and so exact unless they differ."""

    def sample(self, step: Step, sources: Sequence[Array], p: "Precision") -> Array:
        return step.function(*sources)


class Bits(Rule):
    """Pointwise on integers, whose result says nothing of its neighbours'."""

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        most = 1.0 if str(step.value.dtype).endswith("bool") else INFINITY
        return p.xp.where(p.xp.as_float(sum(map(or_zero, errors))) > 0, most, 0.0)


class Unknown(Rule):
    """A step with no worst case, which only samples can follow."""

    jumps = True

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        return INFINITY


@dataclass(frozen=True)
class Order(Unknown):
    """Positions along `axis`, by the order of the operand's elements. `has_free_ties` lets equal ones come in any."""

    axis: int | None = None
    has_free_ties: bool = False

    def sample(self, step: Step, sources: Sequence[Array], p: "Precision") -> Array:
        return self._pushed(step, sources, _REACH, p)


@dataclass(frozen=True)
class Winners(Order):
    """Which elements equal the `extreme` of their row. `is_largest` says whether that is its maximum."""

    extreme: Callable[[Array], Array] = max
    is_largest: bool = True

    def bound(self, step: Step, errors: Sequence[Array], p: "Precision") -> Array:
        x, error = step.operands[0].value, errors[0] if self.is_largest else -errors[0]
        lead = (x + error) - self.extreme(x - error)
        may_win = lead >= 0 if self.is_largest else lead <= 0
        # The winner is in doubt only if one that lost might have won.
        rivals = p.xp.as_float(may_win & (step.value == 0))
        has_rival = self.extreme(rivals) > 0 if self.is_largest else self.extreme(-rivals) < 0
        return p.xp.as_float(may_win & has_rival)


CONSTANT, MOVE, SIGN, DOUBLED, WHERE, EITHER = Constant(), Move(), Sign(), Doubled(), Where(), Either()
SELECT, ADD, MULTIPLY, DIVIDE, JUMP, BITS, UNKNOWN = Select(), Add(), Multiply(), Divide(), Jump(), Bits(), Unknown()
WHOLE = Whole()

# By NumPy's names, which other libraries' tables map theirs to. Any other function is `Smooth()`.
POINTWISE: dict[str, Rule] = {
    **dict.fromkeys(["add", "subtract"], ADD),
    "multiply": MULTIPLY,
    "divide": DIVIDE,
    **dict.fromkeys(["negative", "positive", "absolute", "fabs", "copysign", "conjugate"], SIGN),
    **dict.fromkeys(["maximum", "minimum", "fmax", "fmin"], SELECT),
    **dict.fromkeys(["floor", "ceil", "trunc", "rint", "sign", "heaviside", "floor_divide"], JUMP),
    **dict.fromkeys(["less", "less_equal", "greater", "greater_equal"], JUMP),
    **dict.fromkeys(["remainder", "fmod"], Jump(rounds=True)),
    **dict.fromkeys(["sqrt", "square"], Smooth(1)),
    **dict.fromkeys(["reciprocal", "rsqrt"], Smooth(2)),
    **dict.fromkeys(["log", "log2", "log10", "log1p"], Smooth(4)),
    **dict.fromkeys(["exp", "exp2", "expm1"], Smooth(4, is_built_on_exp=True)),
    **dict.fromkeys(["sinh", "cosh"], Smooth(is_built_on_exp=True)),
    **dict.fromkeys(["sin", "cos"], Smooth(4, is_periodic=True)),
    **dict.fromkeys(["logaddexp", "logaddexp2"], Smooth(cancels=True)),
    **dict.fromkeys(["ndtr", "erfc"], Smooth(has_tail=True)),
    "tanh": Smooth(5),
    "expit": Smooth(6, is_built_on_exp=True, has_tail=True),
    "power": Smooth(is_power=True),
}
