"""Turning a recipe into a case."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ..errors import SpecFault
from ..formats import dtypes
from ..formats.dtypes import Array, Format, Shape
from ..spec import lengths
from ..spec.consistency import literal
from ..spec.model import Spec
from .case import Case, Recipe, generator
from .draw import Source
from .layouts import BROADCAST
from .pools import POOLS
from .purposes import Purpose
from .rows import GENERATORS, SHARED

T = TypeVar("T")
# A large elementwise case repeats its values, so one period's truth serves all. A prime matches no slip of an index.
PERIOD = 4099
_MOST_TERMS = 3


def gradient_reach(dtype: Format) -> tuple[float, float]:
    """Backward kernels multiply and divide by their inputs, so none is right out to the dtype's ends."""
    return max(2.0**-20, 4 * dtype.tiny), 2.0**14


class Builder:
    """Builds the cases of one op, dtype and seed."""

    def __init__(self, spec: Spec, dtype: Format, seed: int, reach: tuple[float, float] | None = None) -> None:
        self.spec, self.dtype, self.seed, self.reach = spec, dtype, seed, reach
        self._pools: dict[str, list[Array]] = {}
        # Cases and what was derived from them, by their values: the latest, or all of them for the next backend.
        self._kept: dict[str, Case] = {}
        self._derived: dict[int, dict[str, Any]] = {}
        self.keeps_all = False

    def _sources(self, rng: np.random.Generator, names: Sequence[str] = ()) -> list[Source]:
        formats = [dtypes.FORMATS[name] for name in names] or self.spec.input_formats(self.dtype)
        default = (-10.0, 10.0) if self.spec.structure.elementwise else (-3.0, 3.0)
        pairs = zip(self.spec.inputs.values(), formats, strict=True)
        without = self.spec.without if self.spec.structure.elementwise else ()
        return [Source(each, dtype, rng, default, self.reach, without) for each, dtype in pairs]

    def pool(self, name: str) -> list[Array]:
        """A pool depends on its name alone, so recipes can share it out in parts."""
        if name not in self._pools:
            sources = self._sources(generator(self.seed, self.spec.op, name))

            def evaluate(inputs: Sequence[Array]) -> Array:
                return np.ma.getdata(self.spec.evaluate(inputs, self.spec.defaults)[0])

            columns = POOLS[name](sources, evaluate)
            self._pools[name] = [source.finish(each) for source, each in zip(sources, columns, strict=True)]
        return self._pools[name]

    def derived(self, case: Case, name: str, make: Callable[[], T]) -> T:
        """What `make` gave for any case that this builder made with these very inputs."""
        things = self._derived.get(id(case.inputs), {}) if not case.cotangents else {}
        key = f"{name} {case.attributes} {case.data}"
        if key not in things:
            things[key] = make()
        return things[key]

    def build(self, recipe: Recipe) -> Case:
        if recipe.values_id not in self._kept:
            if not self.keeps_all:
                self._kept, self._derived = {}, {}
            case = self._kept[recipe.values_id] = self._build(recipe)
            self._derived[id(case.inputs)] = {}
        case = self._kept[recipe.values_id]
        return case if case.id == recipe.id else replace(case, id=recipe.id, group=recipe.group, layouts=recipe.layouts)

    def _build(self, recipe: Recipe) -> Case:
        sources = self._sources(generator(self.seed, self.spec.op, recipe.values_id), recipe.dtypes)
        if recipe.data == "example":
            entry = self.spec.examples[recipe.part]
            inputs = [
                source.dtype.cast(literal(entry[name])) for name, source in zip(self.spec.inputs, sources, strict=True)
            ]
        elif recipe.data == "parameters":
            inputs = self._parameters(recipe, sources)
        elif self.spec.structure.elementwise:
            inputs = self._elementwise(recipe, sources)
        else:
            inputs = self._rows(recipe, sources)
        case = Case(
            recipe.id,
            recipe.group,
            self.dtype,
            tuple(inputs),
            recipe.attributes,
            self.seed,
            recipe.data,
            recipe.layouts,
        )
        try:
            return self.prepared(case)
        except SpecFault:
            if recipe.purpose.is_invalid:  # there is no making these valid
                return case
            raise

    def prepared(self, case: Case) -> Case:
        """The case with inputs that the op accepts and that its layouts can hold."""
        if not (self.spec.prepare or BROADCAST in case.layouts or any(x.into for x in self.spec.inputs.values())):
            return case
        inputs = self._with_valid_indices(list(case.inputs))
        if self.spec.prepare:
            valid = self.spec.prepare(*map(dtypes.widen, inputs), **case.attributes)
            valid = valid if isinstance(valid, tuple) else (valid,)
            inputs = [dtypes.of(old).cast(new) for old, new in zip(inputs, valid, strict=True)]
        for i, layout in enumerate(case.layouts[: len(inputs)]):
            if layout == BROADCAST and inputs[i].ndim:
                inputs[i] = np.broadcast_to(inputs[i][:1], inputs[i].shape)
        return replace(case, inputs=tuple(inputs))

    def _with_valid_indices(self, inputs: list[Array]) -> list[Array]:
        for i, (name, each) in enumerate(self.spec.inputs.items()):
            if each.into and inputs[i].size:
                count = lengths.bind(list(self.spec.structure.patterns), [x.shape for x in inputs]).get(each.into)
                if not count:
                    raise SpecFault(f"'{name}' has nothing to point at")
                last = min(count - 1, dtypes.of(inputs[i]).max)
                if (is_outside := (inputs[i] < 0) | (inputs[i] > last)).any():
                    indices = np.array(inputs[i].astype(np.int64) % (last + 1))
                    indices.flat[is_outside.argmax()] = last  # which a narrower integer may not hold
                    inputs[i] = indices.astype(inputs[i].dtype)
        return inputs

    def _elementwise(self, recipe: Recipe, sources: list[Source]) -> list[Array]:
        if recipe.shapes is None:
            return list(self.pool(recipe.data))
        pairs = list(zip(sources, recipe.shapes, strict=True))
        if recipe.is_dense and recipe.purpose is Purpose.LARGE:
            return [np.resize(source.finish(source.dense(PERIOD)), shape) for source, shape in pairs]
        if recipe.is_dense:
            return [source.finish(source.dense(shape)) for source, shape in pairs]
        if recipe.data == "scalar":
            # A special value as a 0-d operand, for which libraries have code of their own.
            specials = [
                np.append(each.specials(few=True), each.dtype.cast([2, 3]).astype(each.specials().dtype))
                for each in sources
            ]
            picks = [values[recipe.part % values.size] for values in specials]
            return [
                source.finish(np.resize(np.append(source.specials(), source.dense(8)), shape) if shape else pick)
                for (source, shape), pick in zip(pairs, picks, strict=True)
            ]
        start = recipe.part * math.prod(np.broadcast_shapes(*recipe.shapes))
        return [
            column.take(np.arange(start, start + math.prod(shape)), mode="wrap").reshape(shape)
            for column, shape in zip(self.pool(recipe.data), recipe.shapes, strict=True)
        ]

    def _rows(self, recipe: Recipe, sources: list[Source]) -> list[Array]:
        assert recipe.shapes is not None
        varied = self.spec.varied
        target = varied[recipe.part % len(varied)] if varied else -1
        axis = recipe.attributes.get(self.spec.axis_attribute or "axis", -1)
        scales = balancing(self.spec, recipe.shapes)[recipe.part] if recipe.data == "balanced" else {}
        inputs = []
        for i, (source, shape) in enumerate(zip(sources, recipe.shapes, strict=True)):
            is_alike = recipe.data == "all-small" and shape == recipe.shapes[target]  # such as two addends
            is_chosen = i == target or (i in varied and (recipe.data in SHARED or is_alike))
            values = _fill(source, recipe.data if is_chosen else "dense", shape, axis)
            inputs.append(source.finish(values * scales[i] if i in scales else values))
        return inputs

    def _parameters(self, recipe: Recipe, sources: list[Source]) -> list[Array]:
        """A sampler's parameters: the chosen entries, repeated row after row."""
        assert recipe.shapes is not None
        entries = parameter_sets(self.spec)
        entry = entries[recipe.part % len(entries)]
        width = max(len(entry[name]) for name in self.spec.inputs)
        return [
            _repeated(source.dtype.cast(np.resize(entry[name], width)), shape)
            for name, source, shape in zip(self.spec.inputs, sources, recipe.shapes, strict=True)
        ]


def balancing(spec: Spec, shapes: Sequence[Shape]) -> list[dict[int, float]]:
    """Ways to scale the inputs so that every term matters. Sums of products of numbers near 1 drown the others.

    Later matrices are scaled as weights are, by their rows or their columns. Each in turn is then left as a term.
    """
    formats = spec.input_formats(dtypes.FLOAT64)
    matrices = [i for i in range(1, len(shapes)) if len(shapes[i]) > 1 and formats[i].has_gradient]
    by_rows = {i: max(shapes[i][-2], 1) ** -0.5 for i in matrices}
    by_columns = {
        i: max(shapes[i][-1] if len(shapes[i]) < 4 else math.prod(shapes[i][1:]), 1) ** -0.5 for i in matrices
    }
    ways = [by_rows, by_columns]
    for term in matrices[-_MOST_TERMS:]:
        ways += [{i: scale for i, scale in way.items() if i != term} for way in (by_rows, by_columns)]
    return [way for k, way in enumerate(ways) if way and way not in ways[:k]]


def parameter_sets(spec: Spec) -> Sequence[dict[str, tuple[float, ...]]]:
    if spec.distribution.parameters:
        return spec.distribution.parameters
    sources = [Source(each, dtypes.FLOAT64, generator(0), (0.5, 4.0)) for each in spec.inputs.values()]
    return [
        {
            name: tuple(low + (high - low) * share for share in shares)
            for name, (low, high) in zip(spec.inputs, (s.range for s in sources), strict=True)
        }
        for shares in [(0.5,), (0.02, 0.25, 0.98)]
    ]


def _repeated(row: Array, shape: Shape) -> Array:
    """As `np.resize`, which joins a million copies of a short row one by one."""
    size = math.prod(shape)
    return np.tile(row, -(-size // row.size))[:size].reshape(shape)


def _fill(source: Source, data: str, shape: Shape, axis: object) -> Array:
    """Generate rows, and lay them along `axis`."""
    size, rank = math.prod(shape), len(shape)
    if size == 0:
        return np.zeros(shape)
    listed = range(rank) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    axes = sorted({each % rank for each in listed if isinstance(each, int)}) if rank else []
    order = [each for each in range(rank) if each not in axes] + axes
    length = math.prod(shape[each] for each in axes)
    rows = GENERATORS[data](source, (size // length, length))
    places = [order.index(each) for each in range(rank)]
    return np.asarray(rows.reshape([shape[each] for each in order]).transpose(places), order="C")
