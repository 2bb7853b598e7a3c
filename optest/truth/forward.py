"""The truth about an op's outputs: its reference, overruled by special values and checked by its oracle."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from ..cases.case import Case
from ..cases.purposes import Purpose
from ..errors import SpecFault
from ..formats import dtypes
from ..formats.arrays import as_outputs
from ..formats.dtypes import Array
from ..judge.compare import Comparison, Expected, compare, settle
from ..spec.consistency import literal
from ..spec.fields import listed
from ..spec.model import Entry, Spec
from ..spec.signature import Output
from . import blocks, budgets, oracle, rivals
from .budgets import Budgets
from .infinities import true_infinities
from .limits import beyond_the_reference, leaves_nan_open
from .outcome import OutsideDomain
from .precision import Precision
from .sampling import Sampled
from .truth import Truth, numbers

_REFERENCE_ULPS = 2
_MPMATH_SAMPLE, _MPMATH_CHUNK = 12, 48
_LONGDOUBLE_SAMPLE = 4096
_NAN = Expected(np.nan)
NO_ORACLE = "No oracle: the budget includes room for the float64 reference's own error."
BLACK_BOX = "The reference is judged as a black box, which is less sharp"


def _is_same(first: Array, second: Array) -> bool:
    return first is second or (np.shape(first) == np.shape(second) and np.shares_memory(first, second))


class Forward(Truth):
    def __init__(self, spec: Spec, case: Case) -> None:
        super().__init__(spec, case)
        answers = self._evaluate()
        if not answers:
            raise SpecFault(f"{spec.reference} returned no output")
        returned = len(answers) - len(spec.written)
        kinds = [numbers(each, spec.reference).dtype.kind for each in answers[:returned]]
        formats = [spec.output_format(k, case.dtype, case.attributes, kind) for k, kind in enumerate(kinds)]
        formats += [dtypes.of(case.inputs[i]) for i in spec.written]
        if formats[0].is_float and not case.dtype.is_float and "dtype" not in case.attributes:
            pairs = zip(self.inputs, spec.inputs.values(), strict=True)
            self.inputs = tuple(x if each.dtype else x.astype(np.float64) for x, each in pairs)
            answers = self._evaluate()
        self.values = [self._typed(each, dtype) for each, dtype in zip(answers, formats, strict=True)]
        self._overflowed: dict[int, Array] = {}
        self.unjudged = [np.ma.getmask(each) for each in answers]
        if self.elementwise and any(each.shape != self.inputs[0].shape for each in self.values):
            raise SpecFault(f"{spec.reference} is not elementwise: its result has another shape than its input")
        names = ["the result"] if returned == 1 else [f"result {k}" for k in range(returned)]
        names += [f"the updated {list(spec.inputs)[i]}" for i in spec.written]
        shapes = [self.shape if self.elementwise else value.shape for value in self.values]
        self.slots = list(map(Output, names, formats, shapes, [*[None] * returned, *spec.written]))
        # An array that is both returned and updated has one cotangent.
        self._repeated = {
            k for k in range(returned, len(answers)) if any(_is_same(answers[k], x) for x in answers[:returned])
        }
        self._budgets = Budgets(spec, self.inputs, case.attributes, list(self.values), formats)
        if case.data == "nan" and leaves_nan_open(self._budgets):
            raise OutsideDomain
        self._skipped: dict[tuple[frozenset[str], int], Array] = {}
        self.literals = [(self._matches(entry), literal(listed(entry["gives"]))) for entry in spec.special_values]
        for where, gives in self.literals:
            self.values[0] = np.where(where, gives[0], self.values[0]).astype(self.values[0].dtype)

    @property
    def differentiable(self) -> list[int]:
        """The positions of the outputs that have a cotangent."""
        floats = [k for k, slot in enumerate(self.slots) if slot.dtype.has_gradient and k not in self._repeated]
        stated = self.spec.gradient.of if self.spec.gradient else ()
        if missing := [k for k in stated if k >= len(self.slots)]:
            raise SpecFault(f"`gradient` names output {missing[0]}, but they count from 0 to {len(self.slots) - 1}")
        return [k for k in floats if k in stated or not stated]

    def _evaluate(self) -> list[Array]:
        try:
            pairs = zip(self.inputs, self.case.inputs, strict=True)
            copies = [x.astype(stored.dtype if self.spec.typed else x.dtype) for x, stored in pairs]
            return self.spec.evaluate(copies, self.case.attributes)
        except SpecFault:
            if self.case.purpose is Purpose.DEGENERATE:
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
        self, classes: frozenset[str], allowance: Budgets, values: list[Array], unjudged: list[Array]
    ) -> list[Expected]:
        spec, expected = self.spec, {}
        for positions, p in self.by_precision(classes):
            dtype = self.slots[positions[0]].dtype
            for k, budget in zip(positions, allowance.allowed(positions, p, values), strict=True):
                value = values[k]
                if dtype == dtypes.FLOAT64 and not (oracle.serves(spec, dtype) or budgets.is_exact(spec, p)):
                    budget = budget * (2 if spec.is_traced else 1) + _REFERENCE_ULPS * p.ulp(value)
                    self.notes = [NO_ORACLE]
                doubtful = beyond_the_reference(allowance, p, value)
                if allowance is self._budgets and np.count_nonzero(doubtful):
                    exact, overflowed = true_infinities(spec, self.inputs, self.case.attributes, k, value)
                    doubtful, self._overflowed[k] = doubtful & ~(exact | overflowed), doubtful & overflowed
                skipped = unjudged[k] | doubtful
                self._skipped.setdefault((classes, k), skipped)
                expected[k] = Expected(value, settle(value, budget, skipped), 0.0, spec.signed_zero)
        return [expected[k] for k in range(len(values))]

    def judge(self, outputs: Sequence[Array], classes: frozenset[str]) -> list[Comparison]:
        """A graph holds every step's value, so a large case is judged in blocks of rows where it has any."""
        if not (self.spec.is_modelled and self._has_shapes_of(outputs)):
            return super().judge(outputs, classes)
        parts = []
        for rows, case in blocks.of(self.spec, self.case, [slot.shape for slot in self.slots]):
            block = Forward(self.spec, case)
            values = (value.reshape(slot.shape)[rows] for value, slot in zip(self.values, self.slots, strict=True))
            if not all(map(blocks.agree, block.values, values)):  # its rows are not independent after all
                return super().judge(outputs, classes)
            parts.append(Truth.judge(block, [got[rows] for got in outputs], classes))
            self.notes = block.notes
        return [blocks.joined(each) for each in zip(*parts, strict=True)] or super().judge(outputs, classes)

    def least_expected(self, classes: frozenset[str]) -> list[Expected] | None:
        spec, least = self.spec, []
        if not spec.is_modelled or classes in self._expected or any(map(np.count_nonzero, self.unjudged)):
            return None
        for k, (value, slot) in enumerate(zip(self.values, self.slots, strict=True)):
            # A float64 reference may share the kernel's error, which is for the oracle or a note to say.
            if (
                not slot.dtype.is_float
                or slot.dtype.bits == 64
                or oracle.is_scalar(spec)
                or not np.isfinite(value).all()
            ):
                return None
            has_room = not (spec.is_traced or self.elementwise)
            if not (has_room or slot.dtype.is_narrow):  # few such results are correctly rounded throughout
                return None
            budget = budgets.least_room(value, self.precision(classes, k)) if has_room else 0.0
            least.append(Expected(value, budget, 0.0, spec.signed_zero))
        return self._shaped(least)

    def sampled(self, classes: frozenset[str]) -> list[Sampled]:
        self.expected(classes)
        if self.elementwise or not any(x.dtype.kind == "f" for x in self.inputs):
            return []
        found = []
        for positions, p in self.by_precision(classes):
            if budgets.is_modelled(self.spec, p):
                judged = [~self._skipped[classes, k] & np.isfinite(self.values[k]) for k in positions]
                found.append(Sampled(self._budgets.model(positions, p), positions, judged, self.case))
        return [each for each in found if each.is_useful]

    def _holds_ranks(self, position: int) -> bool:
        graph = self._budgets.analysis.outputs
        return graph is not None and rivals.holds_ranks(graph[position])

    def _shaped(self, expected: list[Expected]) -> list[Expected]:
        return [each.reshaped(self.shape) for each in expected] if self.elementwise else expected

    def derive(self, classes: frozenset[str]) -> list[Expected]:
        expected = self._expect(classes, self._budgets, self.values, self.unjudged)
        if self.spec.is_modelled and (analysis := self._budgets.analysis).why_untraced and not analysis.is_too_long:
            self.notes = [*self.notes, f"{BLACK_BOX}: {analysis.why_untraced.splitlines()[0]:.200}"]
        return self._shaped(expected)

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
                for k, (each, value, slot) in enumerate(
                    zip(self.expected(p.classes), self.values, self.slots, strict=True)
                )
            ]
        for other in others:
            values = [self._typed(each, slot.dtype) for each, slot in zip(other, self.slots, strict=False)]
            yield self._shaped(
                self._expect(p.classes, self._budgets, values + self.values[len(values) :], self.unjudged)
            )

    def _just_short_of_overflow(self) -> Iterator[list[Expected]]:
        """Where a float64 reference has only just overflowed, a right kernel may not have."""
        if len(self.values) == 1 and (overflowed := np.isinf(self.values[0])).any():
            for factor in (1 - 2.0**-44, 1 + 2.0**-44):
                nudged = [x * factor if x.dtype.kind == "f" else x.copy() for x in self.inputs]
                near = numbers(self.spec.evaluate(nudged, self.case.attributes)[0], self.spec.reference)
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
        if (
            not (dtype.is_float or comparison.count == got.size)
            and budgets.is_modelled(self.spec, p)
            and self._holds_ranks(position)
        ):
            return rivals.among_rivals(comparison, self._budgets, position, p, self.case)
        if not (dtype.is_float and got.size and oracle.serves(self.spec, dtype)) or (
            len(self.slots) > 1 and self.elementwise
        ):
            return comparison
        # Elements that passed by another convention, or by a flush, are not the oracle's to judge.
        open_to_it = comparison.judged & (comparison.expected.value == self.expected(p.classes)[position].value)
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
        few = _MPMATH_SAMPLE if got.size > 4099 else int(not self.case.is_dense or self.case.purpose is Purpose.SWEEP)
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
            allowance = Budgets(self.spec, inputs, self.case.attributes, [value], [comparison.dtype])
            better = replace(self._expect(p.classes, allowance, [high], [False])[0], residual=rest)
            verdict = compare(got.ravel()[chunk], better, comparison.dtype, p.flushes)
            # Below float64, an oracle that agrees changes nothing worth a copy of the whole case.
            if comparison.dtype.bits == 64 or verdict.wrong.any() or comparison.wrong.any():
                comparison = comparison.updated(chunk, verdict, self.shape)
            # Chunks come least wrong first, so once the oracle acquits none, worse ones stand.
            if verdict.wrong[-_MPMATH_CHUNK:].all():
                break
        return comparison
