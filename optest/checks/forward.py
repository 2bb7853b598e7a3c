"""The truth about an op's outputs: its reference, overruled by special values and checked by its oracle."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from .. import dtypes
from ..cases.case import Case
from ..dtypes import Array
from ..errors import SpecFault
from ..judge.compare import Comparison, Expected, compare, settle
from ..judge.precision import Precision
from ..spec.consistency import literal
from ..spec.fields import listed
from ..spec.model import Entry, Spec
from . import budgets, oracle
from .infinities import true_infinities
from .invoke import Slot
from .outcome import OutsideDomain
from .truth import Truth, as_outputs, numbers

_REFERENCE_ULPS = 2
_MPMATH_SAMPLE, _MPMATH_CHUNK = 12, 48
_LONGDOUBLE_SAMPLE = 4096
_NAN = Expected(np.nan)
NO_ORACLE = "No oracle: the budget includes room for the float64 reference's own error."


class Forward(Truth):
    def __init__(self, spec: Spec, case: Case) -> None:
        super().__init__(spec, case)
        answers = self._evaluate()
        kinds = [numbers(each, spec.reference).dtype.kind for each in answers]
        formats = [spec.output_format(k, case.dtype, case.attributes, kind) for k, kind in enumerate(kinds)]
        if formats[0].is_float and not case.dtype.is_float and "dtype" not in case.attributes:
            pairs = zip(self.inputs, spec.inputs.values(), strict=True)
            self.inputs = tuple(x if each.dtype else x.astype(np.float64) for x, each in pairs)
            answers = self._evaluate()
        self.values = [self._typed(each, dtype) for each, dtype in zip(answers, formats, strict=True)]
        self._overflowed: dict[int, Array] = {}
        self.unjudged = [np.ma.getmask(each) for each in answers]
        if self.elementwise and any(each.shape != self.inputs[0].shape for each in self.values):
            raise SpecFault(f"{spec.reference} is not elementwise: its result has another shape than its input")
        self.slots = [
            Slot(
                "the result" if len(formats) == 1 else f"result {k}",
                dtype,
                self.shape if self.elementwise else value.shape,
            )
            for k, (dtype, value) in enumerate(zip(formats, self.values, strict=True))
        ]
        self.literals = [(self._matches(entry), literal(listed(entry["gives"]))) for entry in spec.special_values]
        for where, gives in self.literals:
            self.values[0] = np.where(where, gives[0], self.values[0]).astype(self.values[0].dtype)

    def _evaluate(self) -> list[Array]:
        try:
            pairs = zip(self.inputs, self.case.inputs, strict=True)
            copies = [x.astype(stored.dtype if self.spec.typed else x.dtype) for x, stored in pairs]
            return as_outputs(self.spec.evaluate(copies, self.case.attributes))
        except SpecFault:
            if self.case.group in ("zero-size", "0-d"):
                raise OutsideDomain from None
            raise

    def _typed(self, answer: Array, dtype: dtypes.Format) -> Array:
        value = numbers(answer, self.spec.reference)
        return value.astype(np.float64 if dtype.is_float else dtype.numpy, copy=False)

    def _matches(self, entry: Entry) -> Array:
        def matches(x: Array, wanted: Array) -> Array:
            x, wanted = x[..., None], self.case.dtype.round(wanted) if x.dtype.kind == "f" else wanted
            return (((x == wanted) & (np.signbit(x) == np.signbit(wanted))) | (np.isnan(x) & np.isnan(wanted))).any(-1)

        if any(self.case.attributes[name] != entry[name] for name in self.spec.attributes if name in entry):
            return np.False_
        pairs = zip(self.spec.inputs, self.inputs, strict=True)
        return reduce(np.logical_and, [matches(x, literal(listed(entry[n]))) for n, x in pairs if n in entry], np.True_)

    def _expect(
        self, p: Precision, inputs: tuple[Array, ...], values: list[Array], unjudged: list[Array]
    ) -> list[Expected]:
        spec, attributes = self.spec, self.case.attributes
        allowed: list[Array] = [0.0] * len(values)
        if any(slot.dtype.is_float for slot in self.slots):
            allowed = budgets.allowed_error(spec, p, inputs, attributes, values)
        expected = []
        for k, (value, budget, skipped, slot) in enumerate(zip(values, allowed, unjudged, self.slots, strict=True)):
            if not slot.dtype.is_float:
                budget = 0.0
            elif slot.dtype.bits == 64 and not (oracle.serves(spec, slot.dtype) or budgets.is_exact(spec, p)):
                budget = budget * (2 if spec.is_traced else 1) + _REFERENCE_ULPS * p.ulp(value)
                self.notes = [NO_ORACLE]
            doubtful = budgets.beyond_the_reference(spec, p, inputs, attributes, value)
            if inputs is self.inputs and np.any(doubtful):
                exact, overflowed = true_infinities(spec, inputs, attributes, k, value)
                doubtful, self._overflowed[k] = doubtful & ~(exact | overflowed), doubtful & overflowed
            skipped = skipped | doubtful
            expected.append(Expected(value, settle(value, budget, skipped), 0.0, spec.signed_zero))
        return expected

    def _shaped(self, expected: list[Expected]) -> list[Expected]:
        if not self.elementwise:
            return expected
        return [
            replace(
                e,
                value=e.value.reshape(self.shape),
                budget=e.budget.reshape(self.shape) if np.ndim(e.budget) else e.budget,
            )
            for e in expected
        ]

    def derive(self, p: Precision) -> list[Expected]:
        return self._shaped(self._expect(p, self.inputs, self.values, self.unjudged))

    def conventions(self, p: Precision) -> Iterator[list[Expected]]:
        others = [[np.where(where, each, self.values[0])] for where, gives in self.literals for each in gives[1:]]
        if self.spec.alternatives:
            answers = self.spec.alternatives(
                p, *self.spec.arguments([x.copy() for x in self.inputs]), **self.case.attributes
            )
            others += [as_outputs(each) for each in (answers if isinstance(answers, list) else [answers])]
        if self.elementwise and p.dtype.bits == 64 and not budgets.is_exact(self.spec, p):
            yield from self._just_short_of_overflow()
        if any(map(np.any, self._overflowed.values())):
            # Terms that overflow in a kernel may meet as inf - inf.
            yield [
                each.patched(np.broadcast_to(self._overflowed.get(k, False), value.shape).reshape(slot.shape), _NAN)
                for k, (each, value, slot) in enumerate(zip(self.expected(p), self.values, self.slots, strict=True))
            ]
        for other in others:
            values = [self._typed(each, slot.dtype) for each, slot in zip(other, self.slots, strict=False)]
            yield self._shaped(self._expect(p, self.inputs, values + self.values[len(values) :], self.unjudged))

    def _just_short_of_overflow(self) -> Iterator[list[Expected]]:
        """Where a float64 reference has only just overflowed, a right kernel may not have."""
        if len(self.values) == 1 and (overflowed := np.isinf(self.values[0])).any():
            for factor in (1 - 2.0**-44, 1 + 2.0**-44):
                nudged = [x * factor if x.dtype.kind == "f" else x.copy() for x in self.inputs]
                near = numbers(as_outputs(self.spec.evaluate(nudged, self.case.attributes))[0], self.spec.reference)
                is_edge = overflowed & (np.abs(near) > dtypes.FLOAT64.max / 2) & np.isfinite(near)
                budget = np.where(is_edge, np.abs(near) * 2.0**-32, 0.0)
                yield self._shaped(
                    [Expected(np.where(is_edge, near, self.values[0]), budget, 0.0, self.spec.signed_zero)]
                )

    @property
    def askable(self) -> Array:
        """The elements that an oracle may judge: mpmath has no signed zero, and literal answers stand."""
        ordinary = [np.isfinite(x) & (x != 0) for x in self.inputs]
        return reduce(np.logical_and, [*ordinary, *(~where for where, _ in self.literals)])

    def confirm(self, position: int, got: Array, comparison: Comparison, p: Precision) -> Comparison:
        """The oracle judges a sample, since a library cannot judge itself, and every would-be failure."""
        dtype = self.slots[position].dtype
        if not (dtype.is_float and got.size and oracle.serves(self.spec, dtype)) or (
            len(self.slots) > 1 and self.elementwise
        ):
            return comparison
        # Elements that passed by another convention, or by a flush, are not the oracle's to judge.
        open_to_it = comparison.judged & (comparison.expected.value == self.expected(p)[position].value)
        if not self.elementwise:
            if not comparison.wrong.any() and sum(x.size for x in self.inputs) > _LONGDOUBLE_SAMPLE:
                return comparison
            high, rest = oracle.ask(self.spec, self.inputs, self.case.attributes)[position]
            better = Expected(high, comparison.expected.budget, rest)
            usable = open_to_it & np.isfinite(high) & np.isfinite(comparison.expected.value)
            return compare(got, comparison.expected.patched(usable, better), dtype, p.flushes)
        askable = self.askable
        suspects = np.flatnonzero(askable & comparison.wrong.ravel())
        is_slow = oracle.is_scalar(self.spec)
        # Ordinary values are sampled once, in their large case, and not again in each of many small shapes.
        few = _MPMATH_SAMPLE if got.size > 4099 else int(self.case.data != "dense" or self.case.group == "sweep")
        count = min(few if is_slow else _LONGDOUBLE_SAMPLE, got.size)
        sample = self.case.rng("oracle").integers(0, got.size, count) if count < got.size else np.arange(got.size)
        sample = sample[askable[sample] & open_to_it.ravel()[sample]]
        if suspects.size > _MPMATH_CHUNK and is_slow:
            suspects = suspects[np.argsort(comparison.share.ravel()[suspects], kind="stable")]
        if not (sample.size or suspects.size):
            return comparison
        # Chunks double, so that clearly wrong values cost one small chunk and many acquittals few large ones.
        starts = [_MPMATH_CHUNK << n for n in range(20) if _MPMATH_CHUNK << n < suspects.size and is_slow]
        chunks = np.split(suspects, starts)
        return self._reconsider(got, comparison, p, [np.concatenate([sample, chunks[0]]), *chunks[1:]])

    def _reconsider(self, got: Array, comparison: Comparison, p: Precision, chunks: list[Array]) -> Comparison:
        for chunk in chunks:
            inputs, value = tuple(x[chunk] for x in self.inputs), comparison.expected.value.ravel()[chunk]
            high, rest = oracle.ask(self.spec, inputs, self.case.attributes)[0]
            high = np.where(np.isnan(high) | ((high == 0) & (value == 0)), value, high)
            better = replace(self._expect(p, inputs, [high], [False])[0], residual=rest)
            verdict = compare(got.ravel()[chunk], better, comparison.dtype, p.flushes)
            # Below float64, an oracle that agrees changes nothing worth a copy of the whole case.
            if comparison.dtype.bits == 64 or verdict.wrong.any() or comparison.wrong.any():
                comparison = comparison.updated(chunk, verdict, self.shape)
            # Chunks come least wrong first, so once the oracle acquits none, worse ones stand.
            if verdict.wrong[-_MPMATH_CHUNK:].all():
                break
        return comparison
