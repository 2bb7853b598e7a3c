"""Which recipes each check runs."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..formats import dtypes
from ..formats.dtypes import Format
from ..spec.consistency import literal
from ..spec.effort import Effort
from ..spec.model import Spec
from .build import Builder, balancing, parameter_sets
from .case import Recipe
from .layouts import BROADCAST, CONTIGUOUS, MISALIGNED, SWAPS
from .purposes import Purpose
from .rows import SHARED
from .shapes import HUGE, LONG, Form, Forms

_MOST_PARTS = 48
_FLOAT_DATA = (
    *("dense", "same-sign", "negative", "offset", "broad", "small", "tiny", "large", "mixed", "whole"),
    *("ties", "constant", "sorted", "spikes"),
)
_INTEGER_DATA = ("dense", "negative", "large", "ties", "constant", "spikes", "lowest", "close")
_GRADIENT_DATA = ("dense", "same-sign", "negative", "offset", "broad", "small", "spikes", "ties")
_NONFINITE_DATA = ("nan", "inf", "minus-inf", "masked")
# Groups that differ in their cotangent alone, and its scale. Loss scaling makes it large, and a mean loss small.
COTANGENT_SCALES = {"large-dy": 2.0**20, "small-dy": 2.0**-24}
ZERO_COTANGENTS, ONE_SIGN_COTANGENTS = "zero-dy", "same-sign"
# Gradients cost several times more to judge, so they get fewer of the edge lengths.
_GRADIENT_EDGES = (1, 2, 3, 8, 9, 17, 32, 33, 65, 129, 257, 1025, 4099)
_WITHOUT = {"offset": ("offset", "negative"), "nonfinite": _NONFINITE_DATA}


def _recipe(form: Form, data: str = "dense", **more: Any) -> Recipe:
    return Recipe(form.group, data, form.shapes, form.attributes, effort=form.effort, **more)


def _only_if_thorough(recipe: Recipe, is_costly: bool) -> Recipe:
    return replace(recipe, effort=Effort.THOROUGH) if is_costly else recipe


def _longest(recipe: Recipe) -> int:
    return max((n for shape in recipe.shapes or () for n in shape), default=1)


class Plan:
    """The recipes for one op and dtype. With `only`, they use those shapes and no others."""

    def __init__(self, builder: Builder, only: Sequence[Any] | None = None) -> None:
        self.builder, self.only = builder, only
        self.spec: Spec = builder.spec
        self.dtype: Format = builder.dtype

    @cached_property
    def forms(self) -> Forms:
        # A default budget can misjudge a row of one element.
        return Forms(self.spec, shortest=0 if self.spec.has_own_budget(self.dtype) else 2)

    def _given(self) -> list[Form]:
        if self.only is None:
            return list(self.forms.listed("given", self.spec.shapes))
        forms = list(self.forms.listed("given", self.only))
        return forms + [other for form in forms for other in self._variations(form)]

    def typical(self) -> Form:
        return self.forms.typical("", (5, 3, 4)) if self.only is None else self._given()[0]

    def _variations(self, form: Form) -> Iterator[Form]:
        yield from self.forms.variations(form)
        if self.spec.axis_attribute and not self.forms.names:
            yield from (
                replace(form, attributes=form.attributes | {self.spec.axis_attribute: a})
                for a in range(len(form.shapes[0]))
            )

    def values(self) -> Iterator[Recipe]:
        for i, entry in enumerate(self.spec.examples if self.only is None else ()):
            pairs = zip(self.spec.inputs, self.spec.input_formats(self.dtype), strict=True)
            if all(each.is_float or np.all(each.cast(x := literal(entry[name])) == x) for name, each in pairs):
                yield Recipe("example", "example", None, self.spec.attributes_in(entry), i)
        if self.spec.structure.elementwise:
            yield from self._pooled(self._pools())
        else:
            yield from self._hard(self._hard_data(), [(18, 5), (9, 67), (9, 1031), (3, 4099)])

    def _pools(self) -> list[str]:
        formats = self.spec.input_formats(self.dtype)
        if sum(1 if each.kind == "bool" else each.bits for each in formats) <= 16:
            return ["special", "all-bits"]
        pools = ["special", "dense", "exponents"]
        if all(each == self.dtype for each in formats) and len(formats) > 1:
            pools += ["related", "whole"] if self.dtype.is_float else ["related"]
        return [*pools, "moderate", "runs", "landmarks", "thresholds"] if self.dtype.is_float else pools

    def _pooled(self, pools: list[str]) -> Iterator[Recipe]:
        count, defaults = len(self.spec.inputs), self.spec.defaults
        if self.only is not None:
            for form in self._given():
                size = math.prod(np.broadcast_shapes(*form.shapes))
                for pool in pools if size else ():
                    parts = -(-self.builder.pool(pool)[0].size // size)
                    chosen = range(0, parts, -(-parts // _MOST_PARTS))
                    yield from (Recipe(pool, pool, form.shapes, form.attributes, part) for part in chosen)
            return
        for form in [base := Form("", (), defaults), *self.forms.variations(base)]:
            yield from (Recipe(pool, pool, None, form.attributes) for pool in pools)
        # Short arrays take a kernel's scalar tail, where long ones take its vector body.
        size = self.builder.pool("few-special")[0].size
        for length in (1, 3) if size <= 32 else (3,):
            for part in range(min(-(-size // length), 2 * _MOST_PARTS)):
                yield Recipe("special", "few-special", ((length,),) * count, defaults, part)
        for i in range(count) if self.spec.structure.broadcast else ():
            shapes = tuple(() if j == i else (67,) for j in range(count))
            yield from (Recipe("scalar", "scalar", shapes, defaults, part) for part in range(16))

    def _hard_data(self) -> list[str]:
        spec, tolerance = self.spec, self.spec.tolerance_for(self.dtype)
        if spec.kind == "movement":
            return [
                "dense",
                "extremes",
                *(["nan"] if self.dtype.is_float and "nonfinite" not in spec.without else []),
            ]
        if not self.dtype.is_float:
            return self._allowed(("dense", "constant", "spikes") if self.dtype.kind == "bool" else _INTEGER_DATA)
        data = [
            *_FLOAT_DATA,
            *_NONFINITE_DATA,
            *(["special"] if any(x.special for x in spec.inputs.values()) else []),
        ]
        data += self._joint_data()
        if not spec.has_own_budget(self.dtype):
            # Algorithms that agree on numbers may differ on infinities, and nothing says which is meant.
            return [name for name in self._allowed(data) if name not in ("constant", "inf", "minus-inf", "masked")]
        if tolerance and tolerance.is_exact and not spec.budget:
            data += ["extremes", "lowest", "close"]
        return self._allowed(data)

    def _joint_data(self) -> list[str]:
        """Hard data that needs several inputs to agree."""
        spec, patterns = self.spec, self.spec.structure.patterns
        if not spec.is_modelled or not spec.varied:
            return []
        domains = [each.domain for i, each in enumerate(spec.inputs.values()) if i in spec.varied]
        has_an_end = any(domain and math.isfinite(domain[1] - domain[0]) for domain in domains)
        has_a_twin = any(patterns[i] == patterns[spec.varied[0]] for i in spec.varied[1:])
        return [name for name, is_wanted in (("near-end", has_an_end), ("all-small", has_a_twin)) if is_wanted]

    def _allowed(self, data: Iterable[str]) -> list[str]:
        left_out = {name for kind in self.spec.without for name in _WITHOUT.get(kind, (kind,))}
        return [name for name in data if name not in left_out]

    def _hard(self, data: list[str], sizes: list[tuple[int, int]]) -> Iterator[Recipe]:
        forms, varied = self.forms, len(self.spec.varied)
        long: list[Form] = []
        if self.only is not None:
            common = self._given()
        elif self.spec.calls:
            listed = [form for form in forms.listed("", self.spec.calls) if all(map(math.prod, form.shapes))]
            common = [forms.typical(""), *listed[:: max(1, len(listed) // 4)]]
        else:
            typical = forms.typical("")
            if len(forms.names) > 1:
                common, long = [typical], [form for n in (131, 4099) for form in forms.rows("", 5, n)]
            else:
                common = [form for size in sizes for form in forms.rows("", *size)]
            common += list(forms.variations(typical))[:6]
            if self.spec.axis_attribute and not forms.names:
                common += [forms.along("", (67, 9), 0), forms.bound("", (5, 27)), forms.bound("", (1031,))]
                long += [forms.along("", (4099, 3), 0), forms.bound("", (LONG,))]
            if len(forms.names) <= 1:
                long += forms.rows("", 2, LONG)
        for name in data:
            is_flat = name == "small" and self.dtype.name == "float16"  # its exponentials sum past float16's end
            is_long = (
                is_flat
                or name in ("dense", "same-sign", "whole", "spikes", "near-end")
                or (len(forms.names) > 1 and name == "broad")
            )
            for i, form in enumerate(common + long):
                for part in range(1 if name in SHARED or name == "all-small" else max(varied, 1)):
                    is_costly = (i >= len(common) and not is_long) or (i > 0 and part > 0)
                    yield _only_if_thorough(_recipe(replace(form, group=name), name, part=part), is_costly)
        yield from self.balanced()

    def balanced(self) -> Iterator[Recipe]:
        """Cases in which every term of an op on several matrices matters."""
        has_matrices = self.only is not None or len(self.forms.names) > 1 or self.spec.calls
        if self.dtype.is_float and self.spec.is_modelled and has_matrices and not self.spec.structure.elementwise:
            for form in [self.forms.typical("")] if self.only is None else self._given():
                for part in range(len(balancing(self.spec, form.shapes))):
                    yield _recipe(replace(form, group="balanced"), "balanced", part=part)

    def shapes(self, mixed_dtypes: Sequence[str] = ()) -> Iterator[Recipe]:
        if self.spec.is_random:
            yield from self._sampler_shapes()
            return
        forms = [*self.forms.generated(), *self._given()] if self.only is None else self._given()
        combines = self.dtype.is_float and not self.spec.structure.elementwise and self.spec.kind != "movement"
        for form in forms:
            yield _recipe(form)
            if combines and form.group in ("edges", "long") and len(self.forms.names) <= 1:
                yield _recipe(form, "spikes")
        # It costs as much as all the other shapes, and a launch grid seldom depends on the dtype.
        if self.only is None and self.dtype.name == "float32" and self.spec.structure.elementwise:
            yield _recipe(self.forms.bound("large", (HUGE,)))
        yield from self._promotions(mixed_dtypes)

    def _promotions(self, others: Sequence[str]) -> Iterator[Recipe]:
        """Pairs of dtypes that promote to the one under test."""
        if not self.spec.promotes or self.only is not None:
            return
        form = self.forms.typical("promotion")
        varied = [i for i, each in enumerate(self.spec.inputs.values()) if each.dtype is None]
        for first in others:
            for second in others:
                if first != second and dtypes.promote(dtypes.get(first), dtypes.get(second)) == self.dtype:
                    names = [each.name for each in self.spec.input_formats(dtypes.get(second))]
                    names[varied[0]] = first
                    yield _recipe(form, dtypes=tuple(names))

    def memory(self, layouts: Sequence[str]) -> Iterator[Recipe]:
        data = "parameters" if self.spec.is_random else "dense"
        forms = self._layout_forms()
        for form in forms:
            yield from self._laid_out(form, layouts, data, len(form.shapes))
        for group in ("reuse", "repeat"):
            yield from (_recipe(replace(form, group=group), data) for form in forms[:2])
        if self.only is None and not (self.spec.is_random or self.spec.calls):
            yield _recipe(self.forms.several_blocks("repeat"))

    def _layout_forms(self) -> list[Form]:
        if self.only is not None:
            return [form for form in self._given() if all(map(math.prod, form.shapes))]
        if self.spec.is_random:
            width = self._width(0)
            return [Form("", ((rows, width),) * len(self.spec.inputs), self.spec.defaults) for rows in (37, 1031)]
        forms = [self.forms.typical(""), self.forms.typical("", (259, 6, 12, 5, 3))]
        if self.spec.calls:
            listed = [
                form
                for form in self.forms.listed("", self.spec.calls)
                if all(1 < math.prod(each) < 9999 for each in form.shapes)
            ]
            return forms[:1] + listed[:: max(1, len(listed) // 3)]
        forms += [self.forms.bound("", (3, 4, 5) if not self.forms.names else (2, 3))]
        forms += [self.forms.bound("", (67,)) if not self.forms.names else self.forms.bound("", (16,), (16,))]
        return forms + ([self.forms.along("", (9, 17), 0)] if self.spec.axis_attribute and not self.forms.names else [])

    def _laid_out(self, form: Form, layouts: Sequence[str], data: str, count: int) -> Iterator[Recipe]:
        for layout in layouts:
            # Repeating a row would undo what `prepare` made sure of, such as distinct indices.
            if layout == BROADCAST and (self.spec.prepare or any(x.generator for x in self.spec.inputs.values())):
                continue
            if layout in SWAPS and max(map(len, form.shapes)) < 3:
                continue
            alone = [tuple(layout if j == i else CONTIGUOUS for j in range(count)) for i in range(count)]
            choices = [(layout,) * count, *([] if layout == MISALIGNED and count > 3 else alone)]
            if layout == BROADCAST:  # nothing can be written through it
                choices = [each for each in choices if all(each[i] == CONTIGUOUS for i in self.spec.written)]
            for each in dict.fromkeys(choices):
                yield _recipe(replace(form, group=layout), data, layouts=each)

    def errors(self) -> Iterator[Recipe]:
        if self.dtype.name in self.spec.rejects:
            yield _recipe(replace(self.typical(), group="dtype"))
        elif not self.spec.is_random:
            yield from map(_recipe, self.forms.incompatible())

    def gradient(self, layouts: Sequence[str], is_cheap: bool) -> Iterator[Recipe]:
        """`is_cheap` says that the true gradient costs a few reference calls, whatever the size."""
        if self.spec.structure.elementwise:
            yield from self._elementwise_gradient()
        else:
            masks = (
                self._allowed(["masked"]) if self.spec.has_own_budget(self.dtype) and len(self.spec.inputs) == 1 else []
            )
            twins = ["twins"] if not self.spec.has_own_budget(self.dtype) and len(self.spec.varied) > 1 else []
            data = [*self._allowed(_GRADIENT_DATA), *masks, *twins, *self._joint_data()]
            if self.spec.kind == "movement":
                data = ["dense"]
            hard = self._hard(data, [(6, 5), (4, 67), (3, 1031)] if is_cheap else [(6, 5), (4, 37)])
            for recipe in hard:
                if self.only or recipe.size <= (400_000 if is_cheap else 1500):
                    yield _only_if_thorough(recipe, not self.only and recipe.size > 40_000)
        recipes = [] if self.only is not None else list(map(_recipe, self.forms.generated()))
        recipes = [
            _only_if_thorough(each, each.group == "edges" and _longest(each) not in _GRADIENT_EDGES)
            for each in recipes
            if each.size <= (150_000 if is_cheap else 600)
        ]
        for recipe in [*recipes, *map(_recipe, self._given())]:
            yield recipe
            if self.spec.structure.elementwise and recipe.group == "broadcast" and recipe.size > 1000:
                yield replace(recipe, group=ONE_SIGN_COTANGENTS)
            elif recipe.purpose is Purpose.LARGE and len(self.forms.names) == 1 and len(self.spec.inputs) > 1:
                # Over many rows of one sign, a parameter's gradient shows every digit.
                yield replace(recipe, group=ONE_SIGN_COTANGENTS, data="same-sign")
        for form in self._layout_forms()[: 1 if self.only is None else None]:
            yield from self._laid_out(form, layouts, "dense", len(form.shapes) + 1)
            # In float16 these leave the range, and a derivative that overflowed makes NaN of a zero.
            unusual = (*COTANGENT_SCALES, ZERO_COTANGENTS) if self.dtype.max > 1e30 else ()
            yield from (_recipe(replace(form, group=group)) for group in (*unusual, "reuse"))

    def _elementwise_gradient(self) -> Iterator[Recipe]:
        pools = ["special", "all-bits"] if self._pools()[1] == "all-bits" else ["special", "dense", "moderate", "whole"]
        yield from (each for each in self._pooled(pools) if each.data not in ("scalar",))

    def _width(self, part: int) -> int:
        entry = parameter_sets(self.spec)[part]
        return max(len(entry[name]) for name in self.spec.inputs)

    def _sampler_attributes(self, part: int) -> dict[str, Any]:
        entry = parameter_sets(self.spec)[part]
        return self.spec.defaults | {name: entry[name][0] for name in self.spec.attributes if name in entry}

    def _sampler_shapes(self) -> Iterator[Recipe]:
        tail = (self._width(0),) if self.spec.distribution.joint or self._width(0) > 1 else ()
        leads = [(), (0,), (3, 0), (1,), (7,), (33,), (1025,), (2, 3), (3, 1, 5)]
        shapes = [form.shapes[0] for form in self._given()] + ([] if self.only else [lead + tail for lead in leads])
        for shape in shapes:
            yield Recipe("shapes", "parameters", (shape,) * len(self.spec.inputs), self._sampler_attributes(0))

    def distribution(self, layouts: Sequence[str] = ()) -> Iterator[Recipe]:
        entries = enumerate(parameter_sets(self.spec))
        parts = [part for part, entry in entries if entry.get("bits", [0])[0] <= self.dtype.bits]
        for part in parts:
            draws, width = (
                self.spec.distribution.draws if part == 0 else min(200_000, 2_000_000 // self._width(part)),
                self._width(part),
            )
            shape = (draws, width) if width > 1 or self.spec.distribution.joint else (draws,)
            group = "main" if part == 0 else "parameters"
            yield Recipe(group, "parameters", (shape,) * len(self.spec.inputs), self._sampler_attributes(part), part)
        # Parameters read in the wrong order still give draws inside the support, so the memory check cannot tell.
        part = max(parts, key=self._width, default=0)
        if "transposed" in layouts and self._width(part) > 1:
            count, attributes = len(self.spec.inputs), self._sampler_attributes(part)
            shapes = ((10_000, self._width(part)),) * count
            yield Recipe("transposed", "parameters", shapes, attributes, part, ("transposed",) * count)
