"""Clearing, on the host, the elements of a block that are surely right."""

from typing import NamedTuple

import numpy as np

from ...backend.call import Call
from ...backend.subject import Subject
from ...cases.case import Case, generator
from ...cases.draw import Source
from ...cases.space import Space
from ...formats import dtypes
from ...formats.dtypes import Array
from ...spec.signature import Output
from ...truth import budgets
from ...truth.forward import Forward
from ...truth.truth import numbers

_NONE = np.empty(0, np.uint32)


class Screened(NamedTuple):
    """How many were sent; the worst of those cleared; and the numbers and outputs of the rest."""

    sent: int
    worst_ulp: float = 0.0
    worst_number: int = 0
    suspects: Array = _NONE
    got: Array = _NONE


def case_of(subject: Subject, name: str, inputs: tuple[Array, ...]) -> Case:
    return Case(name, "sweep", subject.dtype, inputs, subject.spec.defaults, subject.seed)


class HostScreen:
    block = 1 << 17  # large enough to hide the cost of a call, and small enough to stay in cache

    def __init__(self, subject: Subject, space: Space) -> None:
        self.subject, self.spec, self.space = subject, subject.spec, space
        pairs = zip(self.spec.inputs.values(), space.formats, strict=True)
        self._sources = [Source(each, dtype, generator(0)) for each, dtype in pairs]
        truth = Forward(
            self.spec, case_of(subject, "sweep", tuple(each.finish(each.dense(1)) for each in self._sources))
        )
        self.output, self.p = truth.slots[0].dtype, truth.precision(subject.classes)
        self.call = Call(subject, truth.case)
        # With its last rounding, a kernel has at least this many ULPs. A budget function only adds.
        self.sure_ulps = budgets.least_ulps(self.spec, self.p) + 0.4999 if self.output.is_float else 0.0
        self._offsets = np.arange(min(self.block, space.size), dtype=np.uint32)
        reference = self.spec.reference.target
        is_plain = isinstance(reference, np.ufunc) and not self.spec.attributes and not self.spec.typed
        self._ufunc = reference if is_plain and self.output.is_float and subject.dtype.is_float else None

    def allowed(self, selected: Array) -> tuple[Array, tuple[Array, ...]]:
        """Those of the numbered inputs that the spec admits."""
        inputs = self.space.inputs(selected)
        if not (self.spec.prepare or any(each.input.domain for each in self._sources)):
            return selected, inputs
        keep = np.logical_and.reduce([s.allows(dtypes.widen(x)) for s, x in zip(self._sources, inputs, strict=True)])
        if self.spec.prepare:
            prepared = self.subject.builder.prepared(case_of(self.subject, "sweep", inputs)).inputs
            for x, y in zip(inputs, prepared, strict=True):
                keep &= (x == y) | (x != x)
        return selected[keep], tuple(x[keep] for x in inputs)

    def _reference(self, wide: list[Array]) -> Array:
        """None where only the full judge knows what to make of it."""
        if self._ufunc:
            return self._ufunc(*wide, out=wide[0])
        if self.spec.typed or (self.output.is_float and not self.subject.dtype.is_float):
            return None
        answer = self.spec.evaluate(wide, self.spec.defaults)[0]
        return None if np.ma.is_masked(answer) else numbers(answer, self.spec.reference)

    def screen(self, start: int, floor: float) -> Screened:
        return self.screen_numbers(self._offsets + np.uint32(start), floor)

    def screen_numbers(self, selected: Array, floor: float) -> Screened:
        """Some input is known to be off by `floor` ULPs, so smaller errors need no measuring."""
        selected, inputs = self.allowed(selected)
        if not selected.size:
            return Screened(0)
        first, is_run = int(selected[0]), int(selected[-1]) - int(selected[0]) == selected.size - 1
        # Widened first and numbered apart, since the kernel may overwrite its input.
        r = self._reference([x.astype(np.float64) if x.dtype.kind not in "iu" else x.copy() for x in inputs])
        selected = None if is_run else selected.copy()
        got = self.call.unguarded(inputs, Output("the result", self.output, inputs[0].shape))

        def numbered(positions: Array) -> Array:
            return (positions + first if selected is None else selected[positions]).astype(np.uint32)

        if r is None:
            return Screened(got.size, suspects=numbered(np.arange(got.size)), got=got.copy())
        bits = self.output.unsigned
        differs = got.view(bits) != r.astype(self.output.numpy).view(bits)
        if not self.output.is_float or (floor > 0.5 and not differs.any()):
            positions = np.flatnonzero(differs) if not self.output.is_float else _NONE
            return Screened(got.size, suspects=numbered(positions), got=got[positions])
        wide = got.astype(np.float64)
        errors = np.abs(wide - r)
        errors /= (ulp := self.output.ulp(r))
        if self.p.flushes:  # a declared flush is no error
            errors[(wide == 0) & (np.abs(r) < self.output.tiny)] = 0.0
        # NaN and overflow have no distance, and zeros of two signs have none that shows.
        is_sure = errors <= self.sure_ulps - 0.25
        if not is_sure.all():
            # Just under a power of two, a rounding reaches only half as far.
            is_sure |= (errors <= self.sure_ulps) & (self.output.ulp(wide) >= ulp)
            errors[~(is_sure | ~differs & (errors <= 0.5))] = 0.0
            is_sure |= ~differs | (np.isnan(wide) & np.isnan(r))
        if self.spec.signed_zero and not r.all():
            is_sure &= ~(differs & (r == 0))
        positions, worst = np.flatnonzero(~is_sure), errors.argmax()
        return Screened(
            got.size, float(errors[worst]), int(numbered(np.array([worst]))[0]), numbered(positions), got[positions]
        )
