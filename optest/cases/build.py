"""Turning a recipe into a case."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from .. import dtypes
from ..dtypes import Array, Format, Shape
from ..errors import SpecFault
from ..spec.consistency import literal
from ..spec.model import Spec
from .case import Case, Recipe, generator
from .draw import Source
from .layouts import BROADCAST
from .pools import POOLS
from .rows import GENERATORS, SHARED

T = TypeVar("T")
# A large elementwise case repeats its values, so one period's truth serves all. A prime matches no slip of an index.
PERIOD = 4099
INVALID_GROUPS = ("incompatible", "bad-axis", "invalid", "dtype")


def gradient_reach(dtype: Format) -> tuple[float, float]:
    """Backward kernels multiply and divide by their inputs, so none is right out to the dtype's ends."""
    return max(2.0**-20, 4 * dtype.tiny), 2.0**14


class Builder:
    """Builds the cases of one op, dtype and seed."""

    def __init__(self, spec: Spec, dtype: Format, seed: int, reach: tuple[float, float] | None = None) -> None:
        self.spec, self.dtype, self.seed, self.reach = spec, dtype, seed, reach
        self._pools: dict[str, list[Array]] = {}
        # Set to a dict, this keeps each case and what was derived from it, for the next backend.
        self.kept: dict[str, tuple[Case, dict[str, Any]]] | None = None

    def _sources(self, rng: np.random.Generator, names: Sequence[str] = ()) -> list[Source]:
        formats = [dtypes.FORMATS[name] for name in names] or self.spec.input_formats(self.dtype)
        default = (-10.0, 10.0) if self.spec.structure.elementwise else (-3.0, 3.0)
        pairs = zip(self.spec.inputs.values(), formats, strict=True)
        return [Source(each, dtype, rng, default, self.reach) for each, dtype in pairs]

    def pool(self, name: str) -> list[Array]:
        """A pool depends on its name alone, so recipes can share it out in parts."""
        if name not in self._pools:
            sources = self._sources(generator(self.seed, self.spec.op, name))

            def evaluate(inputs: Sequence[Array]) -> Array:
                answer = self.spec.evaluate(inputs, self.spec.defaults)
                return np.ma.getdata(answer[0] if isinstance(answer, tuple | list) else answer)

            columns = POOLS[name](sources, evaluate)
            self._pools[name] = [source.finish(each) for source, each in zip(sources, columns, strict=True)]
        return self._pools[name]

    def derived(self, case: Case, name: str, make: Callable[[], T]) -> T:
        kept_case, things = (self.kept or {}).get(case.id, (None, {}))
        if kept_case is not case:
            return make()
        if name not in things:
            things[name] = make()
        return things[name]

    def build(self, recipe: Recipe) -> Case:
        if self.kept is None:
            return self._build(recipe)
        if recipe.id not in self.kept:
            self.kept[recipe.id] = self._build(recipe), {}
        return self.kept[recipe.id][0]

    def _build(self, recipe: Recipe) -> Case:
        sources = self._sources(generator(self.seed, self.spec.op, recipe.id), recipe.dtypes)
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
        case = Case(recipe.id, recipe.group, self.dtype, tuple(inputs), recipe.attributes, self.seed, recipe.data)
        try:
            return self.prepared(replace(case, layouts=recipe.layouts))
        except SpecFault:
            if recipe.group in INVALID_GROUPS:  # there is no making these valid
                return case
            raise

    def prepared(self, case: Case) -> Case:
        """The case with inputs that the op accepts and that its layouts can hold."""
        inputs = list(case.inputs)
        if self.spec.prepare:
            valid = self.spec.prepare(*map(dtypes.widen, inputs), **case.attributes)
            valid = valid if isinstance(valid, tuple) else (valid,)
            inputs = [dtypes.of(old).cast(new) for old, new in zip(inputs, valid, strict=True)]
        for i, layout in enumerate(case.layouts[: len(inputs)]):
            if layout == BROADCAST and inputs[i].ndim:
                inputs[i] = np.broadcast_to(inputs[i][:1], inputs[i].shape)
        return replace(case, inputs=tuple(inputs))

    def _elementwise(self, recipe: Recipe, sources: list[Source]) -> list[Array]:
        if recipe.shapes is None:
            return list(self.pool(recipe.data))
        pairs = list(zip(sources, recipe.shapes, strict=True))
        if recipe.data == "dense" and recipe.group == "large":
            return [np.resize(source.finish(source.dense(PERIOD)), shape) for source, shape in pairs]
        if recipe.data == "dense":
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
        varied = [i for i, each in enumerate(self.spec.inputs.values()) if each.dtype is None]
        target = varied[recipe.part % len(varied)] if varied else -1
        axis = recipe.attributes.get(self.spec.axis_attribute or "axis", -1)
        inputs = []
        for i, (source, shape) in enumerate(zip(sources, recipe.shapes, strict=True)):
            is_chosen = i == target or (i in varied and recipe.data in SHARED)
            inputs.append(source.finish(_fill(source, recipe.data if is_chosen else "dense", shape, axis)))
        return inputs

    def _parameters(self, recipe: Recipe, sources: list[Source]) -> list[Array]:
        """A sampler's parameters: the chosen entries, repeated row after row."""
        assert recipe.shapes is not None
        entries = parameter_sets(self.spec)
        entry = entries[recipe.part % len(entries)]
        width = max(len(entry[name]) for name in self.spec.inputs)
        return [
            np.resize(source.dtype.cast(np.resize(entry[name], width)), shape)
            for name, source, shape in zip(self.spec.inputs, sources, recipe.shapes, strict=True)
        ]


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
    return rows.reshape([shape[each] for each in order]).transpose(np.argsort(order).tolist()).copy()
