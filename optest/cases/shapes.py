"""The shapes and attributes with which an op is called."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..errors import SpecFault, UsageError
from ..formats.arrays import broadcasts_to
from ..formats.dtypes import Shape
from ..spec import lengths
from ..spec.effort import Effort
from ..spec.fields import shape as checked_shape
from ..spec.functions import Function
from ..spec.lengths import BATCH
from ..spec.model import Entry, Spec
from ..spec.sections import Dimension

# One either side of vector, warp and block sizes, and primes.
EDGES = (1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257)
BIG_EDGES = (511, 512, 513, 1000, 1023, 1024, 1025, 2047, 2048, 2049, 4096, 4099)
# Whole warps that are no power of two, as head and hidden sizes often are.
MODEL_SIZES = (80, 96, 192, 768)
# Row kernels change strategy where a row outgrows registers, then shared memory.
WIDE = (8192, 12_289, 24_576)
LONG = 70_001  # past 65,535, where 16-bit counters and float16 lengths end
LARGE = 300_007
HUGE = 2**20 + 1031  # past a grid of 1,024 blocks of 1,024 threads
_LESSER_EDGES = (4, 5, 511, 512, 768, 1000, 1023, 2047, 2048, 4096)
_SMALL = (5, 3, 7, 4, 6, 2, 9, 11)
_MEDIUM = (33, 19, 21, 18, 10, 12, 6, 7)
_MOST_WORK = 3_000_000  # the product of all lengths in one generated case
_MOST_TRIES = 1 << 14  # lengths, for one that makes every expression whole
_UNLIMITED = Dimension.model_construct()


@dataclass(frozen=True)
class Form:
    """One way to call an op: a shape per input, and every attribute."""

    group: str
    shapes: tuple[Shape, ...]
    attributes: Entry
    effort: Effort = Effort.STANDARD


class Forms:
    """The forms of one op. The last named dimension of its first input is taken to be the one it works along."""

    def __init__(self, spec: Spec, shortest: int = 0) -> None:
        self.spec = spec
        self.patterns = spec.structure.patterns
        self.shortest = shortest
        tokens = dict.fromkeys(token for pattern in self.patterns for token in pattern)
        self.names = list(dict.fromkeys(name for token in tokens for name in lengths.names_in(token)))
        self.expressions = list(filter(lengths.is_expression, tokens))
        self.has_batch = BATCH in tokens

    def _fitting(self, name: str, length: int, others: dict[str, int]) -> Iterator[int]:
        """The lengths from this one on that suit the name's limits, and its expressions of no names but `others`."""
        is_inner = name == self.patterns[0][-1] if self.patterns[0] else False
        least = max(length, self.shortest if is_inner else 0, any(x.into == name for x in self.spec.inputs.values()))
        known = {name, *others}
        own = [
            each for each in self.expressions if name in lengths.names_in(each) and known >= {*lengths.names_in(each)}
        ]
        for n in itertools.islice(self.spec.dims.get(name, _UNLIMITED).from_length(least), _MOST_TRIES):
            if all(lengths.evaluate(each, others | {name: n}) is not None for each in own):
                yield n

    def fit(self, name: str, length: int) -> int:
        """The allowed length nearest to this one."""
        for n in self._fitting(name, length, {}):
            return n
        raise SpecFault(f"no length of {name} makes every shape whole. Check its expressions and its `dims`")

    def _fitted(self, wanted: dict[str, int]) -> dict[str, int]:
        """Lengths near these that suit each other too, as those in `H/G` must."""
        given = {name: self.fit(name, n) for name, n in wanted.items()}
        for _ in range(2 * len(self.expressions) + 1):
            broken = [each for each in self.expressions if lengths.evaluate(each, given) is None]
            if not broken:
                return given
            choices = [(name, self._fitting(name, given[name], given)) for name in lengths.names_in(broken[0])]
            mended = [(name, n) for name, found in choices for n in itertools.islice(found, 1)]
            if not mended:  # a divisor may have to shrink
                name = lengths.names_in(broken[0])[-1]
                mended = [(name, self.fit(name, 1))]
            given.update(mended[:1])
        raise SpecFault(f"no lengths near {wanted} make {broken[0]} whole. Give the dimensions `values`")

    def _shapes(self, batch: Shape, given: dict[str, int]) -> tuple[Shape, ...]:
        def lengths_of(token: lengths.Token) -> Any:
            return batch if token == BATCH else (lengths.evaluate(token, given),)

        return tuple(tuple(n for token in pattern for n in lengths_of(token)) for pattern in self.patterns)

    def bound(
        self, group: str, batch: Shape, others: Sequence[int] = _SMALL, at: tuple[str, int] | None = None
    ) -> Form:
        """The form with this batch, one name `at` a given length, and `others` for the rest."""
        wanted = dict(zip(self.names, itertools.cycle(others))) | dict([at] if at else [])
        shapes = self._shapes(batch, self._fitted(wanted))
        return Form(group, shapes, self._attributes(shapes[0]))

    def _attributes(self, shape: Shape, /, **chosen: Any) -> Entry:
        attributes = self.spec.defaults | chosen
        name = self.spec.axis_attribute
        if name and name not in chosen:
            needs_axis = self.spec.attributes[name].kind == "axis" and attributes.get(name) is None
            if name not in attributes or (needs_axis and len(shape) != 1):
                attributes[name] = -1
        return attributes

    def along(self, group: str, shape: Shape, axis: Any, **chosen: Any) -> Form:
        assert self.spec.axis_attribute
        shapes = (shape,) * len(self.patterns)
        return Form(group, shapes, self._attributes(shape, **{self.spec.axis_attribute: axis}, **chosen))

    def rows(self, group: str, rows: int, length: int) -> Iterator[Form]:
        """`rows` independent problems, each of `length` in one of the op's dimensions."""
        if self.spec.axis_attribute and not self.names:
            yield self.along(group, (rows, length), -1)
        elif not self.names:
            yield self.bound(group, (rows, length))
        elif len(self.names) == 1:
            yield self.bound(group, (rows,), at=(self.names[0], length))
        else:
            others = [max(2, min(n, rows)) for n in (9, 7, 10, 5, 6, 4)]
            for name in self.names:
                form = self.bound(group, (2,) if length < 4096 else (), others, at=(name, length))
                work = math.prod(self.fit(n, length if n == name else max(others)) for n in self.names)
                if work <= _MOST_WORK * 4:
                    yield form

    def typical(self, group: str, sizes: Sequence[int] = _MEDIUM) -> Form:
        if self.spec.calls:
            filled = [form for form in self.listed(group, self.spec.calls) if all(map(math.prod, form.shapes))]
            return max(filled, key=lambda form: size if (size := sum(map(math.prod, form.shapes))) <= 4096 else -size)
        if len(self.names) > 1:
            return self.bound(group, (2,), sizes)
        return next(self.rows(group, sizes[2] // 2 + 1, sizes[0]))

    def several_blocks(self, group: str) -> Form:
        """A form that one block of threads, or one tile, cannot cover."""
        if len(self.names) > 1:
            return self.bound(group, (), (131, 35, 133, 40))
        return next(self.rows(group, 3, 4099))

    def variations(self, form: Form) -> Iterator[Form]:
        """The form under other attributes: every combination, or each value alone where those are many."""
        choices = {name: each.choices for name, each in self.spec.attributes.items() if not each.kind and each.choices}
        if math.prod(map(len, choices.values())) <= 16:
            changes = [dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())]
        else:
            changes = [{name: value} for name, values in choices.items() for value in values]
            changes.append({name: values[-1] for name, values in choices.items()})
        for change in changes:
            if form.attributes | change != form.attributes:
                yield Form(form.group, form.shapes, form.attributes | change)

    def listed(self, group: str, entries: Any) -> Iterator[Form]:
        """Forms that a spec or a caller gives. Inputs left out get shapes that fit the given ones."""
        for entry in entries() if isinstance(entries, Function) else entries:
            try:
                shapes = self._completed(self.spec.shapes_in(entry))
            except ValueError as error:
                raise SpecFault(str(error)) from None
            chosen = (
                {k: v for k, v in self.spec.attributes_in(entry).items() if k in entry}
                if isinstance(entry, dict)
                else {}
            )
            yield Form(group, shapes, self._attributes(shapes[0], **chosen))

    def _completed(self, given: dict[str, Shape]) -> tuple[Shape, ...]:
        patterns = dict(zip(self.spec.inputs, self.patterns, strict=True))
        if len(given) == len(patterns):
            return tuple(given[name] for name in patterns)
        first, batches = next(iter(given.values()), ()), []
        for name, shape in given.items():
            lead = len(shape) - len([token for token in patterns[name] if token != BATCH])
            if lead < 0:
                raise UsageError(f"shape {list(shape)} does not fit the pattern {list(patterns[name])} of '{name}'")
            batches.append(shape[:lead])
        named = lengths.bind([patterns[name] for name in given], list(given.values()))
        # A name that no given shape has takes the length at its place in the first.
        padded = [(1,) * len(pattern) + first for pattern in self.patterns]
        guessed = lengths.bind(list(self.patterns), padded)
        guessed = {name: self.fit(name, guessed.get(name, 1)) for name in self.names if name not in named}
        shapes = self._shapes(batches[0] if batches else (), guessed | named)
        if any(None in shape for shape in shapes):
            raise UsageError(f"shape {list(first)} makes a length of {', '.join(map(str, self.expressions))} not whole")
        return tuple(
            given[name] if name in given else checked_shape(shape) for name, shape in zip(patterns, shapes, strict=True)
        )

    def generated(self) -> Iterator[Form]:
        """Every shape worth trying, small ones first."""
        if self.spec.calls:
            yield from self.listed("calls", self.spec.calls)
            return
        yield from self._free() if not self.names else self._named()
        if self.spec.axis_attribute and not self.names:
            yield from self.axes()
        else:
            yield from self.variations(self.typical("attributes"))
            yield from self.variations(self.typical("attributes", (7, 66, 37, 5, 3)))
            if self.names:
                yield from self.variations(self.several_blocks("attributes"))
        if self.spec.structure.broadcast:
            yield from self.broadcasts()

    def _free(self) -> Iterator[Form]:
        if not self.spec.axis_attribute or self.spec.attributes[self.spec.axis_attribute].kind != "axis":
            yield self.bound("0-d", ())
        for shape in [(0,), (0, 3), (3, 0), (2, 0, 3)]:
            yield self.bound("zero-size", shape)
        for length in EDGES + MODEL_SIZES + BIG_EDGES:
            yield self.bound("edges", (length,))
        for shape in [
            (1, 1),
            (1, 7),
            (7, 1),
            (8, 8),
            (33, 17),
            (17, 64),
            (2, 3, 5),
            (3, 1, 4, 2),
            (2, 3, 2, 3, 2),
        ]:
            yield self.bound("ranks", shape)
        yield self.bound("ranks", (2, 1, 2, 3, 1, 2))
        yield self.bound("large", (LARGE,))
        yield self.bound("large", (LONG, 2))

    def _named(self) -> Iterator[Form]:
        batch = (2,) if len(self.names) > 1 else (3,)
        for shape in [(), (1,), (2, 3), (2, 1, 3)] if self.has_batch else [()]:
            yield self.bound("ranks", shape)
        if self.has_batch:
            yield self.bound("zero-size", (0,))
            yield self.bound("zero-size", (2, 0))
        for name in self.names:
            if self.fit(name, 0) == 0:
                yield self.bound("zero-size", batch, at=(name, 0))
        for length in (1, 2, 8, 16, 32, 33, 64, 65, 128, 130):
            if length ** len(self.names) <= _MOST_WORK * 8:
                yield self.bound("square", () if length > 33 and len(self.names) > 1 else batch, (length,))
        for length in EDGES + MODEL_SIZES + BIG_EDGES:
            effort = Effort.THOROUGH if len(self.names) > 1 and length in _LESSER_EDGES else Effort.STANDARD
            yield from (replace(form, effort=effort) for form in self.rows("edges", 3, length))
        for name in self.names:
            for length in self.spec.dims.get(name, _UNLIMITED).values:
                yield self.bound("edges", batch, at=(name, length))
        for length in WIDE:
            effort = Effort.THOROUGH if len(self.names) > 1 else Effort.STANDARD
            yield from (replace(form, effort=effort) for form in self.rows("long", 2, length))
        yield from self.rows("long", 2, LONG)
        if self.has_batch and len(self.names) == 1:
            # Small enough for the gradient check, where a weight's gradient is summed over the rows.
            yield self.bound("large", (4099,), (5,))
        if self.has_batch:
            yield self.bound("large", (LONG if len(self.names) == 1 else 1031,), (3, 2, 4))
            yield (
                self.bound("large", (257,), (1031,))
                if len(self.names) == 1
                else self.bound("large", (), (131, 67, 97, 40))
            )

    def axes(self) -> Iterator[Form]:
        assert self.spec.axis_attribute
        kind = self.spec.attributes[self.spec.axis_attribute].kind
        for shape in [(6,), (4, 7), (5, 5), (3, 4, 5), (2, 3, 4, 3), (3, 1, 2), (0, 3), (3, 0), (2, 0, 3)]:
            rank = len(shape)
            choices: list[Any] = [*range(-rank, rank)] if rank < 4 else [0, 1, 2, -1]
            choices += [None] if kind != "axis" else []
            if kind == "axes" and 0 not in shape:
                choices += [
                    c for n in range(1, rank + 1) for c in itertools.combinations(range(rank), n) if n > 1 or rank < 3
                ]
                choices += [(-1, 0)] if rank > 1 else []
            for i, axis in enumerate(choices):
                form = self.along("zero-size" if 0 in shape else "axes", shape, axis)
                others = list(self.variations(form))
                yield form
                yield from others if shape == (3, 4, 5) else others[i % max(len(others), 1) :][:1]
        for length in EDGES[5:] + BIG_EDGES:
            yield self.along("edges", (3, length), -1)
            yield self.along("edges", (length, 3) if length % 2 else (2, length, 5), -2)
        for length in (8, 33, 65, 257, 1025):
            yield self.along("edges", (4, length), 0)
        for length in MODEL_SIZES:
            yield self.along("edges", (3, length), -1)
        for length in (*WIDE, LONG):
            yield self.along("long", (2, length), -1)
        yield self.along("long", (LONG, 2), 0)
        yield self.along("large", (LONG, 2), -1)

    def broadcasts(self) -> Iterator[Form]:
        pairs: list[tuple[Shape, Shape]] = [((4, 5), ()), ((4, 5), (5,)), ((4, 5), (4, 1)), ((4, 1), (1, 5))]
        pairs += [
            ((5, 5), (5,)),
            ((5, 5), (5, 1)),
            ((2, 3, 4), (3, 1)),
            ((2, 1, 4), (3, 1)),
            ((2, 3, 4), (2, 1, 4)),
        ]
        pairs += [((3, 1, 2, 1), (4, 1, 5)), ((7,), (1, 1)), ((1,), ()), ((0, 3), (1, 3)), ((3, 1), (0,))]
        if not self.names:
            pairs += [((67, 33), (33,)), ((33, 67), (33, 1)), ((1031,), (1,)), ((4099, 3), (3,))]
        for pair in pairs:
            big, small = (self.bound("broadcast", batch) for batch in pair)
            for odd in range(len(self.patterns)):
                if self.spec.written and (odd in self.spec.written or not broadcasts_to(pair[1], pair[0])):
                    continue
                shapes = tuple((small if i == odd else big).shapes[i] for i in range(len(self.patterns)))
                yield Form("broadcast", shapes, big.attributes)

    def incompatible(self) -> Iterator[Form]:
        """Forms that a validating backend should refuse, if the reference does."""
        yield from self.listed("invalid", self.spec.invalid_calls)
        if self.spec.calls:
            return
        base = self.typical("incompatible", _SMALL)
        for i, shape in enumerate(base.shapes if len(base.shapes) > 1 else ()):
            for axis in range(len(shape)):
                for length in (shape[axis] + 1, shape[axis] * 2):
                    changed = (*shape[:axis], length, *shape[axis + 1 :])
                    yield Form(base.group, (*base.shapes[:i], changed, *base.shapes[i + 1 :]), base.attributes)
        if self.spec.structure.elementwise and len(base.shapes) > 1:
            yield Form(base.group, (base.shapes[0][::-1], *base.shapes[1:]), base.attributes)
        for axis in (2, -3) if self.spec.axis_attribute and not self.names else ():
            yield self.along("bad-axis", (3, 4), axis)
