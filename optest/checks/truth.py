"""Judging outputs against a truth, giving a would-be failure every chance that a correct kernel is due."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from .. import dtypes
from ..cases.case import Case
from ..cases.rows import CORRELATED
from ..dtypes import Array
from ..errors import SpecFault
from ..judge.compare import Comparison, Expected, compare
from ..judge.precision import Precision
from ..spec.model import Spec
from .invoke import Call, Slot
from .outcome import Judged, Outcome


def as_outputs(answer: Any) -> list[Any]:
    return list(answer) if isinstance(answer, tuple | list) else [answer]


def numbers(answer: Any, source: object) -> Array:
    """A spec function's answer as float64, or as exact integers."""
    array = np.asarray(np.ma.getdata(answer))
    if array.dtype.kind in "OUSc" and not (
        array.dtype.kind == "O" and all(np.isreal(x) and x is not None for x in array.flat)
    ):
        raise SpecFault(f"{source} returned {answer!r:.60}, which is not an array of real numbers")
    return array if array.dtype == np.float64 else dtypes.widen(array)


class Truth:
    """What the outputs of one case must be. An elementwise op's `inputs` are broadcast and flat."""

    slots: list[Slot]

    def __init__(self, spec: Spec, case: Case) -> None:
        self.spec, self.case = spec, case
        self.elementwise = spec.structure.elementwise
        self.inputs = tuple(map(dtypes.widen, case.inputs))
        if self.elementwise:
            self.shape = np.broadcast_shapes(*(x.shape for x in self.inputs))
            self.inputs = tuple(
                x.ravel() if x.shape == self.shape else np.broadcast_to(x, self.shape).flatten() for x in self.inputs
            )
        self._expected: dict[Precision, list[Expected]] = {}
        self.notes: list[str] = []

    def precision(self, classes: frozenset[str]) -> Precision:
        dtype = next((slot.dtype for slot in self.slots if slot.dtype.is_float), self.case.dtype)
        return Precision(dtype, classes, self.case.data in CORRELATED)

    def derive(self, p: Precision) -> list[Expected]:
        raise NotImplementedError

    def expected(self, p: Precision) -> list[Expected]:
        if p not in self._expected:
            self._expected[p] = self.derive(p)
        return self._expected[p]

    def confirm(self, position: int, got: Array, comparison: Comparison, p: Precision) -> Comparison:
        """The comparison after a better authority than the float64 reference has been asked."""
        return comparison

    def alternatives(self, p: Precision) -> Iterator[list[Expected]]:
        """Other right answers."""
        if p.flushes:
            for flushed in self._flushed:
                yield flushed.expected(p)
                yield from flushed.conventions(p)
        yield from self.conventions(p)

    def conventions(self, p: Precision) -> Iterator[list[Expected]]:
        yield from ()

    @cached_property
    def _flushed(self) -> list[Self]:
        """The truth with subnormal inputs read as zero: in every input, and in each alone."""
        inputs, flushed = self.case.inputs, {}
        for i, x in enumerate(inputs):
            dtype, wide = dtypes.of(x), dtypes.widen(x)
            if dtype.is_float and (small := (np.abs(wide) < dtype.tiny) & (wide != 0)).any():
                flushed[i] = dtype.cast(np.where(small, wide * 0, wide))
        choices = [flushed, *({i: x} for i, x in flushed.items() if len(flushed) > 1)] if flushed else []
        cases = [replace(self.case, inputs=tuple(each.get(i, x) for i, x in enumerate(inputs))) for each in choices]
        return [truth for case in cases if (truth := type(self)(self.spec, case)).slots == self.slots]

    def judge(self, outputs: Sequence[Array], classes: frozenset[str]) -> list[Comparison]:
        p, comparisons = self.precision(classes), []
        for k, (got, slot) in enumerate(zip(outputs, self.slots, strict=True)):
            comparison = compare(got, self.expected(p)[k], slot.dtype, p.flushes)
            for other in self.alternatives(p) if comparison.wrong.any() else ():
                second = compare(got, other[k], slot.dtype, p.flushes)
                if (saved := comparison.wrong & ~second.wrong).any():
                    expected = comparison.expected.patched(saved, second.expected)
                    comparison = replace(comparison, expected=expected, wrong=np.asarray(comparison.wrong & ~saved))
                    if not comparison.wrong.any():
                        break
            comparisons.append(self.confirm(k, got, comparison, p))
        return comparisons

    def aligned(self, slot: Slot) -> dict[str, Array]:
        arrays = dict(zip(self.spec.inputs, self.case.inputs, strict=True))
        if self.case.cotangent is not None:
            arrays["dy"] = self.case.cotangent
        if self.elementwise and slot.shape == self.shape:
            return {name: x if x.shape == slot.shape else np.broadcast_to(x, slot.shape) for name, x in arrays.items()}
        return {name: x for name, x in arrays.items() if x.shape == slot.shape}

    def outcome(self, call: Call, outputs: Sequence[Array]) -> Outcome:
        comparisons = self.judge(outputs, call.subject.classes)
        judged = [
            Judged(slot.name, each, self.aligned(slot), call.remark(slot.name, got, each.wrong))
            for slot, each, got in zip(self.slots, comparisons, outputs, strict=True)
        ]
        return Outcome(
            judged, call.problems(), lambda classes: self.judge(outputs, classes), self.case, notes=self.notes
        )
