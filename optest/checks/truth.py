"""Judging outputs against a truth, giving a would-be failure every chance that a correct kernel is due."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

from .. import dtypes
from ..cases.case import Case
from ..cases.rows import CORRELATED
from ..dtypes import Array
from ..errors import SpecFault
from ..judge.compare import Comparison, Expected, compare
from ..judge.precision import FLUSH, Precision
from ..spec.model import Spec
from .invoke import Call, Slot
from .outcome import Judged, Outcome, Problem
from .samples import ask_checker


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


def _is_subnormal(x: Array) -> Array:
    dtype, wide = dtypes.of(x), dtypes.widen(x)
    return (np.abs(wide) < dtype.tiny) & (wide != 0) if dtype.is_float else np.False_


def _zeroed(x: Array, where: Array) -> Array:
    """With a zero of the same sign at these places."""
    wide = dtypes.widen(x)
    return dtypes.of(x).cast(np.where(where, wide * 0, wide))


def _naming_the_flush(problem: Problem) -> Problem:
    return Problem(problem.kind, f"{problem}, which {FLUSH}=True would allow")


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

    def alternatives(self, position: int, got: Array, p: Precision) -> Iterator[Expected]:
        """Other right answers for one output."""
        if p.flushes:
            dtype, as_read = self.slots[position].dtype, self._as_read(got)
            for flushed in self._flushed:
                if flushed.slots != self.slots:
                    continue
                for answer in chain([flushed.expected(p)], flushed.conventions(p)):
                    yield answer[position]
                    if as_read is not got:
                        is_right = ~compare(as_read, answer[position], dtype, flushes=True).wrong
                        yield answer[position].patched(is_right & (as_read != got), Expected(dtypes.widen(got)))
        for answer in self.conventions(p):
            yield answer[position]

    def conventions(self, p: Precision) -> Iterator[list[Expected]]:
        yield from ()

    @cached_property
    def _flushed_cases(self) -> list[Case]:
        """The case with subnormal inputs read as zero: in every input, and in each alone."""
        inputs = self.case.inputs
        flushed = {i: _zeroed(x, small) for i, x in enumerate(inputs) if (small := _is_subnormal(x)).any()}
        choices = [flushed, *({i: x} for i, x in flushed.items() if len(flushed) > 1)] if flushed else []
        return [replace(self.case, inputs=tuple(each.get(i, x) for i, x in enumerate(inputs))) for each in choices]

    @cached_property
    def _flushed(self) -> list[Self]:
        return [type(self)(self.spec, case) for case in self._flushed_cases]

    def _as_read(self, got: Array) -> Array:
        """An output with each copy of a subnormal input as the zero that a flushing kernel took it for.

        Flushing hardware reads a subnormal as zero in a comparison, but moves it or changes its sign bit for bit.
        """
        if not dtypes.of(got).is_float:
            return got
        sizes, is_copy = np.abs(dtypes.widen(got)), np.False_
        for x in self.case.inputs:
            if (small := _is_subnormal(x)).any():
                source = np.abs(dtypes.widen(x))
                if self.elementwise and got.shape == self.shape:
                    is_copy = is_copy | (small & (sizes == source))
                else:
                    is_copy = is_copy | np.isin(sizes, source[small])
        return _zeroed(got, is_copy) if is_copy.any() else got

    def _has_shapes_of(self, outputs: Sequence[Array]) -> bool:
        return [slot.shape for slot in self.slots] == [got.shape for got in outputs]

    def collect(self, call: Call, returned: Any) -> list[Array]:
        """The kernel's outputs on the host. Where values decide a shape, as in `nonzero`, a flush may change it."""
        try:
            return call.collect(returned, self.slots)
        except Problem as problem:
            outputs = self._collect_as_flushed(call, returned) if problem.kind == "shape" else None
            if outputs is None:
                raise
            if not self.precision(call.subject.classes).flushes:
                raise _naming_the_flush(problem) from None
            return outputs

    def _collect_as_flushed(self, call: Call, returned: Any) -> list[Array] | None:
        for flushed in self._flushed:
            with contextlib.suppress(Problem):
                return call.collect(returned, flushed.slots)
        return None

    def objections(self, outputs: Sequence[Array], classes: frozenset[str]) -> list[Problem]:
        """What the spec's checker finds wrong, unless a declared flush accounts for it."""
        problems = ask_checker(self.spec, self.case, outputs)
        if problems:
            as_read = [self._as_read(got) for got in outputs]
            if any(not ask_checker(self.spec, case, as_read) for case in self._flushed_cases):
                return [] if self.precision(classes).flushes else [_naming_the_flush(each) for each in problems]
        return problems

    def judge(self, outputs: Sequence[Array], classes: frozenset[str]) -> list[Comparison]:
        p, comparisons = self.precision(classes), []
        if p.flushes and not self._has_shapes_of(outputs):
            flushed = next(each for each in self._flushed if each._has_shapes_of(outputs))
            return flushed.judge([self._as_read(got) for got in outputs], classes)
        for k, (got, slot) in enumerate(zip(outputs, self.slots, strict=True)):
            comparison = compare(got, self.expected(p)[k], slot.dtype, p.flushes)
            for other in self.alternatives(k, got, p) if comparison.wrong.any() else ():
                second = compare(got, other, slot.dtype, p.flushes)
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
            Judged(
                slot.name, each, self.aligned(slot._replace(shape=got.shape)), call.remark(slot.name, got, each.wrong)
            )
            for slot, each, got in zip(self.slots, comparisons, outputs, strict=True)
        ]
        return Outcome(
            judged, call.problems(), lambda classes: self.judge(outputs, classes), self.case, notes=self.notes
        )
