"""A formula's steps, as they were recorded while it ran in float64."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from ...formats.dtypes import Array, Format

if TYPE_CHECKING:
    from .rules import Rule

# Past these, following a formula costs far more than running it, and it is treated as a black box.
_MOST_STEPS = 30_000
_MOST_ELEMENTS = 1 << 28

_serials = itertools.count()


def steps_so_far() -> int:
    """A count of the work done on graphs in this process."""
    return next(_serials)


class Untraceable(TypeError):
    """The formula used something whose error is unknown."""


class TooLong(Untraceable):
    """The formula is past the limits."""


class Step:
    """`value` is `function(*operands, *indices)`. Indices choose among elements, and are no part of any sum."""

    __slots__ = ("function", "indices", "is_exact", "is_fixed", "operands", "rule", "serial", "stored", "value")

    def __init__(
        self,
        rule: "Rule",
        value: Array,
        function: Any = None,
        operands: Sequence["Step"] = (),
        indices: Sequence["Step"] = (),
    ) -> None:
        self.rule, self.value, self.function, self.operands, self.indices = rule, value, function, operands, indices
        self.serial = next(_serials)
        self.stored: Format | None = None  # a format of 16 bits or fewer to which a kernel may round the value
        self.is_exact: bool = not rule.rounds  # whether every kernel has this very value
        self.is_fixed: bool = not rule.is_input  # whether it is the same for any input
        if rule.has_free_ties:
            self.is_exact = False
        for each in self.sources:
            self.is_exact &= each.is_exact
            self.is_fixed &= each.is_fixed

    @property
    def sources(self) -> Sequence["Step"]:
        return (*self.operands, *self.indices) if self.indices else self.operands

    def apply(self, *operands: Array) -> Array:
        """The step's function of other operands."""
        return self.function(*operands, *(each.value for each in self.indices))


class Tape:
    """Records the steps of one evaluation, up to the limits."""

    def __init__(self) -> None:
        self._steps = self._elements = 0

    def record(
        self, rule: "Rule", function: Callable[..., Array], operands: Sequence[Step], indices: Sequence[Step] = ()
    ) -> Step:
        value = function(*(each.value for each in (*operands, *indices)))
        self._steps, self._elements = self._steps + 1, self._elements + math.prod(value.shape)
        if self._steps > _MOST_STEPS or self._elements > _MOST_ELEMENTS:
            raise TooLong(f"it takes more than {_MOST_STEPS:,} steps or {_MOST_ELEMENTS:,} elements")
        return Step(rule, value, function, operands, indices)


def leading_to(outputs: Iterable[Step]) -> list[Step]:
    """The outputs and every step that they depend on, in the order in which they ran."""
    found, pending = set(), list(outputs)
    while pending:
        if (step := pending.pop()) not in found:
            found.add(step)
            pending += step.sources
    return sorted(found, key=lambda step: step.serial)
