"""Reducing a failure to the smallest shape and simplest values that still fail the same way."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..backend.subject import Subject
from ..cases.case import Case, generator
from ..cases.draw import Source
from ..cases.layouts import CONTIGUOUS
from ..errors import SpecFault
from ..formats import dtypes
from ..formats.dtypes import Array
from ..spec import lengths
from ..spec.lengths import BATCH
from ..truth.model.graph import steps_so_far
from .failure import Failure

# The failure that a case shows, if it is of the same manner. Raises Exhausted to end the search.
Probe = Callable[[Case], Failure | None]
Axes = list[tuple[int, int]]  # axes that must keep one length, as (input, axis)

# Effort is counted and not timed, so that a result is the same on any machine.
_MOST_PROBES, _MOST_ELEMENTS, _MOST_STEPS = 300, 8_000_000, 100_000
_LADDER = sorted({1, 2, 3, *(2**k + step for k in range(2, 22) for step in (-1, 0, 1) if k < 8 or step > 0)})
_ONE_BY_ONE = 12
_WIDEST_GAP = 256  # between allowed lengths


class Exhausted(Exception):
    """The search may not call the kernel again."""


class _Search:
    def __init__(self, subject: Subject, failure: Failure, probe: Probe) -> None:
        self.subject, self.spec, self.best, self._probe = subject, subject.spec, failure, probe
        self._probes = self._elements = 0
        self._last_step = steps_so_far() + _MOST_STEPS

    @property
    def case(self) -> Case:
        return self.best.case

    def accepts(self, case: Case) -> bool:
        self._probes, self._elements = self._probes + 1, self._elements + sum(x.size for x in case.inputs)
        if self._probes > _MOST_PROBES or self._elements > _MOST_ELEMENTS or steps_so_far() > self._last_step:
            raise Exhausted
        try:
            found = self._probe(self.subject.builder.prepared(case))
        except SpecFault:  # the op does not take this input
            return False
        self.best = found or self.best
        return found is not None

    def first(self, cases: Iterable[Case]) -> bool:
        return any(map(self.accepts, cases))

    def simplest_at_once(self) -> bool:
        """Each step that still crashes costs a new worker, so the least possible case is tried before any."""
        case = replace(self.case, layouts=(), cotangents=())
        for key, axes in self._groups().items():
            if length := next(filter(self._allowed(key, axes), _LADDER[:16]), None):
                case = self._cut(case, axes, 0, length)
        ones = tuple(np.ones_like(x) for x in case.inputs)
        is_allowed = all(self._allows(i, x) for i, x in enumerate(ones))
        return is_allowed and self.accepts(replace(case, inputs=ones, data="constant"))

    def _allows(self, i: int, values: Array) -> bool:
        spec_input = list(self.spec.inputs.values())[i]
        source = Source(spec_input, dtypes.of(values), generator(0), reach=self.subject.builder.reach)
        return not spec_input.generator and bool(source.allows(dtypes.widen(values)).all())

    def plainer_call(self) -> None:
        for i, layout in enumerate(self.case.layouts):
            if layout != CONTIGUOUS:
                self.accepts(
                    replace(self.case, layouts=(*self.case.layouts[:i], CONTIGUOUS, *self.case.layouts[i + 1 :]))
                )
        for name, attribute in self.spec.attributes.items() if not self.spec.calls else ():
            plain = -1 if attribute.kind == "axis" else attribute.default
            if attribute.has_default and self.case.attributes[name] != plain:
                self.accepts(replace(self.case, attributes=self.case.attributes | {name: plain}, cotangents=()))

    def _groups(self) -> dict[object, Axes]:
        """By name where the spec names dimensions, and else by position from the end."""
        groups: dict[object, Axes] = {}
        for i, (x, pattern) in enumerate(zip(self.case.inputs, self.spec.structure.patterns, strict=True)):
            named = [token for token in pattern if token != BATCH]
            for axis, length in enumerate(x.shape):
                from_end = x.ndim - axis
                token = named[-from_end] if from_end <= len(named) else (BATCH, from_end - len(named))
                is_derived = isinstance(token, int) or (isinstance(token, str) and lengths.is_expression(token))
                if length > 1 and not is_derived:
                    # A spec that lists its calls says only that equal lengths may belong together.
                    groups.setdefault(length if self.spec.calls else (token, length), []).append((i, axis))
        return groups

    def _cut(self, case: Case, axes: Axes, start: int, length: int) -> Case:
        inputs, positions = list(case.inputs), np.arange(start, start + length)
        i, axis = axes[0]
        dy = [
            each.take(positions, axis - inputs[i].ndim, mode="wrap")
            for each in case.cotangents
            if self.spec.structure.elementwise
        ]
        for i, axis in axes:
            inputs[i] = inputs[i].take(positions, axis, mode="wrap")
        return replace(case, inputs=self._refitted(inputs), cotangents=tuple(dy))

    def _refitted(self, inputs: list[Array]) -> tuple[Array, ...]:
        """With each axis whose length is an expression cut to suit the others."""
        patterns = list(self.spec.structure.patterns)
        named = lengths.bind(patterns, [x.shape for x in inputs])
        for i, pattern in enumerate(patterns):
            for axis, token in enumerate(pattern, -len(pattern)):
                is_known = lengths.is_expression(token) and named.keys() >= set(lengths.names_in(token))
                if is_known and (length := lengths.evaluate(token, named)) is not None and inputs[i].size:
                    inputs[i] = inputs[i].take(np.arange(length), axis, mode="wrap")
        return tuple(inputs)

    def _culprit(self, axes: Axes) -> int | None:
        """Where along these axes the wrong element lies, if the output has a matching one."""
        i, axis = axes[0]
        shape, out = self.case.inputs[i].shape, np.shape(self.best.wrong)
        for position in (axis - len(shape), axis):
            if -len(out) <= position < len(out) and out[position] == shape[axis]:
                return self.best.index[position]
        return None

    def _allowed(self, key: object, axes: Axes) -> Callable[[int], bool]:
        forms, (i, axis) = self.subject.plan.forms, axes[0]
        if isinstance(key, tuple) and isinstance(key[0], str):
            return lambda length: forms.fit(key[0], length) == length
        is_row = not self.spec.structure.elementwise and axis == self.case.inputs[i].ndim - 1
        return lambda length: length >= (forms.shortest if is_row else 1)

    def _shorten(self, key: object, axes: Axes) -> bool:
        """The shortest length that fails. Longer is not always worse, so short ones are tried in turn."""
        case, culprit, is_allowed = self.case, self._culprit(axes), self._allowed(key, axes)
        full, passed = case.inputs[axes[0][0]].shape[axes[0][1]], 0

        def fails(length: int) -> bool:
            # The culprit first lands in a vector's body, and the culprit last in the scalar tail.
            starts = [0, full - length] if culprit is None else [culprit, culprit - length + 1]
            return is_allowed(length) and self.first(self._cut(case, axes, s, length) for s in dict.fromkeys(starts))

        if culprit is None and full > 8 and self.best.output is not None:
            half = -(-full // 2)
            if (
                is_allowed(half)
                and not fails(1)
                and self.first(self._cut(case, axes, s, half) for s in (0, full - half))
            ):
                return True
            if self.case is not case:
                return True
        failed = full
        for length in (each for each in _LADDER if each < full and is_allowed(each)):
            if fails(length):
                failed = length
                break
            passed = length
        untried = failed  # no allowed length from here up to `failed` is left
        while untried - passed > 1:
            middle = (untried + passed) // 2
            length = next(filter(is_allowed, range(middle, untried)[:_WIDEST_GAP]), None)
            if length is None:
                untried = middle
            elif fails(length):
                failed = untried = length
            else:
                passed = length
        return failed < full

    def smaller_shapes(self) -> None:
        case = self.case
        if (
            self.spec.structure.elementwise
            and self.best.output
            and self.best.output.aligned.keys() >= self.spec.inputs.keys()
        ):
            one = {name: np.asarray(x[self.best.index]).reshape(1) for name, x in self.best.output.aligned.items()}
            inputs = tuple(one[name] for name in self.spec.inputs)
            dy = tuple(one[name] for name in case.named_cotangents)
            if case.inputs[0].ndim and self.accepts(replace(case, inputs=inputs, cotangents=dy)):
                return
        settled: set[tuple[tuple[int, int], ...]] = set()
        while open_groups := [(key, axes) for key, axes in self._groups().items() if tuple(axes) not in settled]:
            key, axes = open_groups[0]
            had_culprit = self._culprit(axes) is not None or self.best.output is None
            if not self._shorten(key, axes) or had_culprit:
                settled.add(tuple(axes))
        while self.first(self._without_leading_axis()):
            pass

    def _without_leading_axis(self) -> Iterator[Case]:
        case, axis = self.case, self.case.attributes.get(self.spec.axis_attribute or "")
        pairs = list(zip(case.inputs, self.spec.structure.patterns, strict=True))
        spare = [x.ndim - max(len(pattern) - 1, 1) if BATCH in pattern else 0 for x, pattern in pairs]
        leading = [count == max(spare) > 0 for count in spare]
        is_unit = all(x.shape[0] == 1 for (x, _), has in zip(pairs, leading, strict=True) if has)
        if any(leading) and is_unit and axis in (None, -1) and not self.spec.calls:
            inputs = tuple(x[0] if has else x for x, has in zip(case.inputs, leading, strict=True))
            dy = tuple(each[0] for each in case.cotangents) if self.spec.structure.elementwise else ()
            yield replace(case, inputs=inputs, cotangents=dy)

    def _with_values(self, i: int, values: Array) -> Iterator[Case]:
        old = self.case.inputs[i]
        dtype = dtypes.of(old)
        new = dtype.cast(values)
        changed = new.view(dtype.unsigned) != old.view(dtype.unsigned)
        if changed.any() and self._allows(i, new[changed]):
            # Simple values round alike, so their sums are due the worst-case bound.
            yield replace(self.case, inputs=(*self.case.inputs[:i], new, *self.case.inputs[i + 1 :]), data="constant")

    def simpler_values(self) -> None:
        if self.case.cotangents:
            self.accepts(
                replace(self.case, cotangents=tuple(np.ones(dy.shape, dy.dtype) for dy in self.case.cotangents))
            )
        # A default budget can misjudge a constant row.
        may_flatten = self.spec.structure.elementwise or self.spec.has_own_budget(self.subject.dtype)
        for i in range(len(self.case.inputs)):
            x = dtypes.widen(self.case.inputs[i])
            ones = [np.ones_like(x), np.where(np.isfinite(x), 1, x)] if may_flatten else []
            rounded = [_to_digits(np.rint(x), 1), *(_to_digits(x, n) for n in (1, 2, 3))] if x.dtype.kind == "f" else []
            counting = np.arange(1, x.size + 1).reshape(x.shape) if x.size <= 256 else x
            for values in (*ones, counting, *rounded):
                if np.array_equal(values, x, equal_nan=True) and values is not counting:
                    break
                if self.first(self._with_values(i, values)):
                    break
            if may_flatten and x.size > 1 and self.best.kind not in ("crash", "timeout"):
                self._ones_in_parts(i)

    def _ones_in_parts(self, i: int) -> None:
        size = self.case.inputs[i].size
        for part in np.array_split(np.arange(size), size if size <= _ONE_BY_ONE else 4):
            x = dtypes.widen(self.case.inputs[i]).flatten()
            x[part] = 1
            self.first(self._with_values(i, x.reshape(self.case.inputs[i].shape)))


def _to_digits(x: Array, digits: int) -> Array:
    scale = 10.0 ** (np.floor(np.log10(np.abs(x))) - digits + 1)
    return np.where(np.isfinite(rounded := np.rint(x / scale) * scale), rounded, x)


def shrink(subject: Subject, failure: Failure, probe: Probe) -> Failure:
    is_fixed = subject.spec.is_random or subject.check == "errors" or failure.case.purpose.is_stateful
    if is_fixed or failure.kind == "timeout":
        return failure
    search = _Search(subject, failure, probe)
    try:
        if failure.kind == "crash" and subject.shapes is None and search.simplest_at_once():
            return search.best
        search.plainer_call()
        # A caller who gave shapes may have a kernel that takes no others. Part of a generator's values may be invalid.
        if subject.shapes is None and not any(each.generator for each in subject.spec.inputs.values()):
            search.smaller_shapes()
        search.simpler_values()
    except Exhausted:
        pass
    return search.best
