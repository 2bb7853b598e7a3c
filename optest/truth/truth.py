"""Judging outputs against a truth, giving a would-be failure every chance that a correct kernel is due."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, Self

import numpy as np

from ..backend.call import Call
from ..backend.problems import Problem
from ..backend.trades import FLUSH, flushes
from ..cases.case import Case
from ..errors import SpecFault
from ..formats import dtypes
from ..formats.dtypes import Array
from ..judge.compare import Comparison, Expected, compare, least_scale_caught
from ..spec.model import Spec
from ..spec.signature import Output
from .outcome import Judged, Outcome
from .precision import Precision
from .samples import ask_checker
from .sampling import Sampled


def numbers(answer: Any, source: object) -> Array:
    """A spec function's answer as float64, or as exact integers."""
    array = np.asarray(answer)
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

    slots: list[Output]

    def __init__(self, spec: Spec, case: Case) -> None:
        self.spec, self.case = spec, case
        self.elementwise = spec.structure.elementwise
        self.inputs = tuple(map(dtypes.widen, case.inputs))
        if self.elementwise:
            shapes = {x.shape for x in self.inputs}
            self.shape = shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
            self.inputs = tuple(
                x.ravel() if x.shape == self.shape else np.broadcast_to(x, self.shape).flatten() for x in self.inputs
            )
        self._expected: dict[frozenset[str], list[Expected]] = {}
        self._last_judged: tuple[object, list[Comparison]] = None, []
        self.notes: list[str] = []

    def precision(self, classes: frozenset[str], position: int = 0) -> Precision:
        """Each output has its own. An integer, or a float of 8 bits, is worked out in the op's."""
        own = self.slots[position].dtype
        if not (own.has_gradient or (own.is_float and self.spec.has_own_budget(own) and not self.spec.is_traced)):
            choices = (each for each in (self.case.dtype, *map(dtypes.of, self.case.inputs)) if each.has_gradient)
            own = next(choices, own if own.is_float else dtypes.FORMATS["float32"])
        return Precision(own, classes, self.case.is_correlated)

    def by_precision(self, classes: frozenset[str]) -> list[tuple[list[int], Precision]]:
        """The positions of the outputs, in groups of one format."""
        groups: dict[dtypes.Format, list[int]] = {}
        for k, slot in enumerate(self.slots):
            groups.setdefault(slot.dtype, []).append(k)
        return [(positions, self.precision(classes, positions[0])) for positions in groups.values()]

    def derive(self, classes: frozenset[str]) -> list[Expected]:
        raise NotImplementedError

    def expected(self, classes: frozenset[str]) -> list[Expected]:
        """With worst-case budgets."""
        if classes not in self._expected:
            self._expected[classes] = self.derive(classes)
        return self._expected[classes]

    def least_expected(self, classes: frozenset[str]) -> list[Expected] | None:
        """A screen: budgets that cost no tracing, and are so low that whatever meets them passes every test."""
        raise NotImplementedError

    def sampled(self, classes: frozenset[str]) -> list[Sampled]:
        """The models that can give lower budgets than those."""
        raise NotImplementedError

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
                for answer in chain([flushed.expected(p.classes)], flushed.conventions(p)):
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
            if not flushes(call.subject.classes):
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
                return [] if flushes(classes) else [_naming_the_flush(each) for each in problems]
        return problems

    def _judge_one(self, k: int, got: Array, classes: frozenset[str]) -> Comparison:
        p, dtype = self.precision(classes, k), self.slots[k].dtype
        comparison = compare(got, self.expected(classes)[k], dtype, p.flushes)
        if comparison.wrong.any():
            for other in self.alternatives(k, got, p):
                second = compare(got, other, dtype, p.flushes)
                if (saved := comparison.wrong & ~second.wrong).any():
                    expected = comparison.expected.patched(saved, second.expected)
                    comparison = replace(comparison, expected=expected, wrong=np.asarray(comparison.wrong & ~saved))
                    if not comparison.wrong.any():
                        break
        return self.confirm(k, got, comparison, p)

    def judge(self, outputs: Sequence[Array], classes: frozenset[str]) -> list[Comparison]:
        if flushes(classes) and not self._has_shapes_of(outputs):
            flushed = next(each for each in self._flushed if each._has_shapes_of(outputs))
            return flushed.judge([self._as_read(got) for got in outputs], classes)
        comparisons = [self._judge_one(k, got, classes) for k, got in enumerate(outputs)]
        if any(each.wrong.any() for each in comparisons):
            return comparisons
        if not (flushes(classes) and self._flushed_cases):
            return self._sharpened(comparisons, classes)
        # A kernel that reads a subnormal as zero is not following the graph that samples would.
        if not self.case.is_ordinary:
            return comparisons
        # But ordinary float16 data has a few subnormals too, and must not lose its samples for them.
        sharper = self._sharpened(comparisons, classes)
        if not any(each.wrong.any() for each in sharper):
            return sharper
        flushed = self._flushed[0]  # in every input
        is_excused = flushed.slots == self.slots and not any(c.wrong.any() for c in flushed.judge(outputs, classes))
        return comparisons if is_excused else sharper

    def _sharpened(self, bounded: Sequence[Comparison], classes: frozenset[str]) -> list[Comparison]:
        comparisons = list(bounded)
        for sampled in self.sampled(classes):
            own, base = sampled.part_of(comparisons), sampled.part_of(self.expected(classes))
            for k, sharper in zip(sampled.positions, sampled.sharpened(own, base), strict=True):
                comparisons[k] = sharper
        return comparisons

    def cleared(self, outputs: Sequence[Array], classes: frozenset[str]) -> list[Comparison] | None:
        """The comparisons, if the screen alone shows that the outputs pass."""
        if not (self._has_shapes_of(outputs) and (least := self.least_expected(classes))):
            return None
        screened = [compare(got, each, slot.dtype) for got, each, slot in zip(outputs, least, self.slots, strict=True)]
        return None if any(c.wrong.any() for c in screened) else [replace(c, is_screened=True) for c in screened]

    def sensitivity(self, comparisons: Sequence[Comparison], classes: frozenset[str], by_samples: bool) -> float:
        """The smallest error of scale that would fail these outputs, or NaN if they have no value to scale."""
        expected = self.expected(classes)
        if not self._has_shapes_of([each.got for each in comparisons]):
            return math.nan
        found = [least_scale_caught(c, e) for c, e in zip(comparisons, expected, strict=True) if c.dtype.is_float]
        if by_samples:
            of_floats = [each for each in self.sampled(classes) if self.slots[each.positions[0]].dtype.is_float]
            found += [each.sensitivity(each.part_of(comparisons), each.part_of(expected)) for each in of_floats]
        return float(np.fmin.reduce(found, initial=math.nan))

    def answers(self, classes: frozenset[str]) -> list[list[Expected]]:
        """Per output, with no kernel at hand: answers of which each element of a right result meets one."""
        expected = list(self.expected(classes))
        for sampled in self.sampled(classes):
            for k, judged, spread in zip(sampled.positions, sampled.judged, sampled.final_spreads(), strict=True):
                budget = np.where(judged, np.fmin(expected[k].budget, spread.budget), expected[k].budget)
                expected[k] = replace(expected[k], budget=budget)
        found = []
        for k, (first, slot) in enumerate(zip(expected, self.slots, strict=True)):
            right = slot.dtype.cast(np.broadcast_to(first.value, slot.shape))
            found.append([first, *self.alternatives(k, right, self.precision(classes, k))])
        return found

    def aligned(self, slot: Output) -> dict[str, Array]:
        arrays = dict(zip(self.spec.inputs, self.case.inputs, strict=True)) | self.case.named_cotangents
        if self.elementwise and slot.shape == self.shape:
            return {name: x if x.shape == slot.shape else np.broadcast_to(x, slot.shape) for name, x in arrays.items()}
        return {name: x for name, x in arrays.items() if x.shape == slot.shape}

    def _as_run(self, case: Case) -> Case:
        """These values in the layouts, and under the name, of a case that shares them."""
        return replace(self.case, id=case.id, group=case.group, layouts=case.layouts) if case.layouts else self.case

    def outcome(self, call: Call, outputs: Sequence[Array]) -> Outcome:
        # A kernel mostly gives the same bits in every layout.
        bits = call.subject.classes, [(got.shape, got.tobytes()) for got in outputs] if call.case.layouts else object()
        if bits != self._last_judged[0]:
            # The values check draws errors against their budgets, and so needs those in full.
            cleared = call.subject.check != "values" and self.cleared(outputs, call.subject.classes)
            self._last_judged = bits, cleared or self.judge(outputs, call.subject.classes)
        comparisons = self._last_judged[1]
        judged = [
            Judged(
                slot.name, each, self.aligned(slot._replace(shape=got.shape)), call.remark(slot.name, got, each.wrong)
            )
            for slot, each, got in zip(self.slots, comparisons, outputs, strict=True)
        ]
        gauge = partial(self.sensitivity, comparisons, call.subject.classes)
        return Outcome(
            judged,
            call.problems(),
            partial(self.judge, outputs),
            self._as_run(call.case),
            notes=self.notes,
            gauge=gauge,
        )
