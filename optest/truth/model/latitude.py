"""From the steps that a formula took to those that a correct kernel may take.

A kernel of 16 bits may store what it derives from 16-bit input, but no running state. It rounds constants. Unless the
spec says that the formula has the kernel's own steps, it may also use any mainstream way of reaching the same values.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from ...formats.dtypes import Array, Format
from . import rules
from .graph import Step, leading_to
from .rules import INFINITY, Cast, Input, Order, Rounding, Smooth
from .sums import Contraction

if TYPE_CHECKING:
    from ..precision import Precision

# Any stable algorithm is right for inputs that are off by this many roundings.
INPUT_ROUNDINGS = 8
# A kernel computes a table of constants for itself, in a few steps of its own precision.
_TABLE_ROUNDINGS = 32
# 1 + erf(x) and its like are off by this many roundings of 1.
_TAIL_ROUNDINGS = 8
# A pointwise step with this many before it in a row, and as many after it, is the state of a recurrence.
_RECURRENCE = 8
_SCALING = (rules.MULTIPLY, rules.DIVIDE)


@dataclass(frozen=True)
class Latitude:
    any_algorithm: bool = False
    keeps_tails: bool = False  # the spec vouches for the small values of a sigmoid and its like
    is_backward: bool = False
    keeps_result_wide: bool = False  # a 16-bit op's output has more bits, so its last step is not stored in 16
    stored: Mapping[Step, Format] = field(default_factory=dict)  # other outputs, which a kernel may read back


def _recurrent(steps: Sequence[Step]) -> set[Step]:
    if len(steps) <= 2 * _RECURRENCE:
        return set()
    before: dict[Step, int] = {}
    after: dict[Step, int] = defaultdict(int)
    for step in steps:
        longest = max((before[each] for each in step.operands), default=0)
        before[step] = 0 if step.rule.adds_up else longest + step.rule.rounds
    for step in reversed(steps):
        after[step] = 0 if step.rule.adds_up else after[step] + step.rule.rounds
        for each in step.operands:
            after[each] = max(after[each], after[step])
    return {step for step in steps if min(before[step], after[step]) > _RECURRENCE}


def _last_arithmetic(steps: Sequence[Step]) -> Iterator[Step]:
    """These steps, or what they merely move or select from."""
    pending, seen = list(steps), set()
    while pending:
        if (step := pending.pop()) not in seen:
            seen.add(step)
            if step.rule.rounds:
                yield step
            else:
                pending += step.operands


def _is_logistic(step: Step) -> bool:
    """x / (1 + exp(y))."""
    if step.rule is not rules.DIVIDE or (divisor := step.operands[1]).rule is not rules.ADD:
        return False
    has_exp = any(isinstance(each.rule, Smooth) and each.rule.is_built_on_exp for each in divisor.operands)
    return has_exp and any(each.is_fixed for each in divisor.operands)


class _Rewriting:
    def __init__(self, outputs: Sequence[Step], p: "Precision", latitude: Latitude) -> None:
        self.p, self.latitude, self.outputs = p, latitude, outputs
        self.written = leading_to(outputs)
        self.steps: list[Step] = []
        self.new: dict[Step, Step] = {}
        self._as_read: dict[tuple[Step, bool], Step] = {}
        self.narrow: set[Step] = set()
        self.levels: set[Step] = set()  # whole numbers that come from a jump, as a quantiser's do
        self.ranks: set[Step] = set()  # what says only which elements won
        self.shared_out: set[Step] = set()  # a gradient on its way to them
        if p.dtype.is_narrow:
            self._find_narrow_steps()
        self.is_fused = latitude.any_algorithm and sum(each.rule.rounds for each in self.written) > 1
        self.scaled: set[Step] = set()
        self.held: set[Step] = set()
        self.readers: dict[Step, int] = defaultdict(int)
        if self.is_fused and any(isinstance(each.rule, Contraction) for each in self.written):
            self._study_contractions()

    def _find_narrow_steps(self) -> None:
        xp, state = self.p.xp, _recurrent(self.written)
        from_narrow: set[Step] = set()
        counts: set[Step] = set()  # integers that 16 bits cannot hold, such as positions, and their multiples
        for step in self.written:
            if not xp.is_float(step.value):
                value = xp.as_float(step.value)
                if step.rule is not rules.CONSTANT or value.ndim:
                    counts.update([step] if (xp.round(self.p.dtype, value) != value).any() else [])
                continue
            has_count = any(each in counts for each in step.operands)
            if isinstance(step.rule, Input):
                from_narrow.update([] if step.rule.is_wide else [step])
            elif not any(each in from_narrow for each in step.operands):
                counts.update([step] if has_count and not isinstance(step.rule, Smooth) else [])
            elif not (has_count and step.rule in _SCALING):
                from_narrow.add(step)
        self.narrow = from_narrow - state
        # What only moves a state on still has all its digits.
        for step in self.written if state else ():
            if not step.rule.rounds and any(each in from_narrow and each not in self.narrow for each in step.operands):
                self.narrow.discard(step)
        if self.latitude.keeps_result_wide:
            self.narrow -= set(_last_arithmetic(self.outputs))

    def _study_contractions(self) -> None:
        for step in self.written:
            if step.rule in _SCALING and any(each.is_fixed and not each.value.ndim for each in step.operands):
                self.scaled.update(_last_arithmetic(step.operands))
            if isinstance(step.rule, Contraction):
                self.held.update([step, *_last_arithmetic(step.operands)])
            for each in set(step.operands):
                self.readers[each] += 1
        self.held -= set(self.outputs)

    def _added(self, step: Step, error: Array, spread: Array = None) -> Step:
        self.steps.append(Step(Rounding(error, spread), self.p.xp.as_float(step.value), self.p.xp.as_float, [step]))
        return self.steps[-1]

    def _inexact(self, dtype: Format, x: Array, error: Callable[[], Array]) -> Array:
        """This error where a format cannot hold `x`, or None if it holds all."""
        xp = self.p.xp
        is_inexact = (xp.round(dtype, x) != x) & xp.isfinite(x)
        return xp.where(is_inexact, error(), 0.0) if is_inexact.any() else None

    def _error_on_reading(self, operand: Step, is_narrow: bool, is_arithmetic: bool) -> Array:
        """What a kernel may lose of an operand before it uses it, or None."""
        p, xp, error = self.p, self.p.xp, None
        x, is_float = xp.as_float(operand.value), xp.is_float(operand.value)
        if is_float and operand.is_exact and not operand.is_fixed and is_arithmetic and self.latitude.any_algorithm:
            error = INPUT_ROUNDINGS * p.u * xp.where(xp.isfinite(x), abs(x), 0.0)
        elif operand.is_exact and (operand.is_fixed or not is_float) and p.dtype.bits < 64:
            roundings = _TABLE_ROUNDINGS if x.ndim and is_float and self.latitude.any_algorithm else 1
            error = self._inexact(p.dtype.compute, x, lambda: roundings * p.u * abs(x))
        if is_narrow and operand not in self.narrow:
            stored = self._inexact(p.dtype, x, lambda: p.narrowing(x))
            return error if stored is None else rules.or_zero(error) + stored
        return error

    def _read(self, operand: Step, step: Step) -> Step:
        rule, xp = step.rule, self.p.xp
        is_arithmetic = rule.rounds and not isinstance(rule, Cast | Rounding)
        compares = rule.jumps and operand.is_fixed and xp.is_float(operand.value)
        chooses = rule in (rules.SELECT, rules.WHERE) and operand.is_fixed and xp.is_float(operand.value)
        if not (is_arithmetic or compares or chooses):
            return self.new[operand]
        is_narrow = step in self.narrow or (compares and any(each in self.narrow for each in step.operands))
        if (operand, is_narrow) not in self._as_read:
            error = self._error_on_reading(operand, is_narrow, is_arithmetic)
            new = self.new[operand]
            self._as_read[operand, is_narrow] = new if error is None else self._added(new, error)
        return self._recomputed(operand, self._as_read[operand, is_narrow])

    def _recomputed(self, operand: Step, read: Step) -> Step:
        """A backward may reach one product in two ways, as FlashAttention does, whose errors then do not cancel."""
        if not (self.latitude.is_backward and self.readers.get(operand, 0) > 1):
            return read
        if not any(isinstance(each.rule, Contraction) for each in _last_arithmetic([operand])):
            return read
        xp, x = self.p.xp, operand.value
        finite = xp.where(xp.isfinite(x), x, 0.0)
        error = (self.p.s + 4 * self.p.u) * xp.fmax(abs(finite), xp.sqrt((finite * finite).mean()))
        return self._added(read, 3 * error, error)

    def _doubled(self, read: Step) -> Step:
        if read.is_exact or not self.p.xp.is_float(read.value):
            return read
        self.steps.append(Step(rules.DOUBLED, read.value, self.p.xp.as_float, [read]))
        return self.steps[-1]

    def _apart(self, step: Step, reads: list[Step]) -> list[Step]:
        """What goes back to the maximum that a softmax subtracts is only error, and must not cancel the rest of it."""
        varying = {each for each in step.sources if not each.is_fixed}
        if isinstance(step.rule, Order) or (varying and varying <= self.ranks):
            self.ranks.add(step)
        elif varying & self.ranks:
            self.shared_out.add(step)
            pairs = zip(step.operands, reads, strict=True)
            return [read if old in self.ranks or old in self.shared_out else self._doubled(read) for old, read in pairs]
        return reads

    def _with_room(self, step: Step, new: Step) -> Step:
        """With the room that mainstream formulas need."""
        p, xp = self.p, self.p.xp
        may_cancel = not self.latitude.keeps_tails
        if may_cancel and isinstance(step.rule, Smooth) and step.rule.has_tail:
            new = self._added(new, xp.filled(step.value, _TAIL_ROUNDINGS * p.u))
        elif may_cancel and _is_logistic(step):
            new = self._added(new, _TAIL_ROUNDINGS * p.u * abs(xp.as_float(step.operands[0].value)))
        elif step.rule is rules.DIVIDE and (is_lost := abs(step.operands[1].value) > p.dtype.compute.max).any():
            new = self._added(new, xp.where(is_lost, abs(step.value), 0.0))
        if step in self.held and (overflows := abs(step.value) > p.dtype.max).any():
            # A product's factors and its result are kept in the dtype.
            new = self._added(new, xp.where(overflows, INFINITY, 0.0))
        return new

    def _is_on_levels(self, step: Step) -> bool:
        """Whether a step only works on levels, with whole constants, to a result that its dtype holds."""
        if step.rule.adds_up or isinstance(step.rule, Smooth | Order) or step.rule is rules.DIVIDE:
            return False
        if not any(each in self.levels for each in step.operands):
            return False
        xp, held = self.p.xp, self.p.dtype if step in self.narrow else self.p.dtype.compute
        if not all(each in self.levels or each.is_fixed or not xp.is_float(each.value) for each in step.operands):
            return False
        numbers = [xp.as_float(each.value) for each in (step, *step.operands)]
        return all(bool(((xp.round(held, xp.rint(x)) == x) | (x != x)).all()) for x in numbers)

    def add(self, step: Step) -> None:
        is_on_levels = self._is_on_levels(step)
        if is_on_levels or step.rule is rules.JUMP:
            self.levels.add(step)
        if is_on_levels and (step.rule.rounds or step.rule is rules.JUMP):
            self.new[step] = Step(rules.WHOLE, step.value, step.function, [self.new[each] for each in step.operands])
            self.steps.append(self.new[step])
            return
        rule, operands = step.rule, [self._read(each, step) for each in step.operands]
        if isinstance(rule, Contraction) and step in self.scaled and step in self.narrow:
            rule = replace(rule, may_round_factors=True)  # the scale may go to a factor first
        if self.latitude.is_backward:
            operands = self._apart(step, operands)
        new = Step(rule, step.value, step.function, operands, [self.new[each] for each in step.indices])
        if rule.rounds and step in self.narrow and not isinstance(rule, Cast | Rounding):
            new.stored = self.p.dtype
        self.steps.append(new)
        if self.is_fused and rule.rounds:
            new = self._with_room(step, new)
        if step in self.latitude.stored and not new.is_exact and step not in self.outputs and new.stored is None:
            new = self._added(new, self.p.xp.ulp(self.latitude.stored[step], step.value) / 2)
        self.new[step] = new


def as_a_kernel_runs(
    outputs: Sequence[Step], p: "Precision", latitude: Latitude
) -> tuple[list[Step], dict[Step, Step]]:
    """The steps in order, and the one that stands for each of the formula's own."""
    rewriting = _Rewriting(outputs, p, latitude)
    for step in rewriting.written:
        rewriting.add(step)
    return rewriting.steps, rewriting.new
