"""Mistakes that show only when one key of a spec is held against another."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import suggestion
from .fields import listed, number
from .lengths import names_in
from .yaml_file import Mistake

if TYPE_CHECKING:
    from .model import Spec


def literal(value: Any) -> np.ndarray:
    """Nested lists of numbers as an array. Whole numbers stay exact."""

    def parse(item: Any) -> Any:
        if isinstance(item, list | tuple):
            return [parse(each) for each in item]
        return item if isinstance(item, bool) else number(item)

    parsed = parse(value)
    try:
        array = np.array(parsed)
    except ValueError:
        raise ValueError("has rows of different lengths") from None
    return array.astype(np.float64) if array.dtype == object else array


def _names(what: str, given: Iterable[Any], known: Iterable[str], *location: str | int) -> None:
    known = list(known)
    for name in given:
        if name not in known:
            raise Mistake(f"{name!r} is not {what}. {suggestion(name, known)}", *location, name)


def _required(entry: dict[str, Any], keys: Iterable[str], *location: str | int) -> None:
    for key in keys:
        if key not in entry:
            raise Mistake(f"the key '{key}' is missing. Add it.", *location)


def _tables(spec: "Spec") -> None:
    names = [*spec.inputs, *spec.attributes]
    for key in ("shapes", "calls", "invalid_calls"):
        entries = getattr(spec, key)
        for i, entry in enumerate(entries if isinstance(entries, tuple) else ()):
            if isinstance(entry, dict):
                _names("an input or attribute", entry, names, key, i)
            try:
                spec.shapes_in(entry)
            except ValueError as error:
                raise Mistake(str(error), key, i) from None
    if len(spec.shapes) > 1 and all(isinstance(each, int) for each in spec.shapes):
        raise Mistake(f"should be a list of shapes. Did you mean [{list(spec.shapes)}]?", "shapes")
    for key, required in (("examples", [*spec.inputs, "gives"]), ("special_values", ["gives"])):
        for i, entry in enumerate(getattr(spec, key)):
            _names("an input, an attribute or 'gives'", entry, [*names, "gives"], key, i)
            _required(entry, required, key, i)
            for name in entry.keys() - spec.attributes.keys():
                several = name == "gives" and len(spec.returns) > 1
                try:
                    for each in listed(entry[name]) if several else [entry[name]]:
                        literal(each)
                except ValueError as error:
                    raise Mistake(str(error), key, i, name) from None
    for i, entry in enumerate(spec.distribution.parameters):
        _names("an input or attribute", entry, [*names, "bits"], "distribution", "parameters", i)
        _required(entry, spec.inputs, "distribution", "parameters", i)


def check(spec: "Spec") -> None:
    if spec.gradient and spec.gradient.wrt:
        _names("an input", spec.gradient.wrt, spec.inputs, "gradient", "wrt")
    if not spec.dtypes:
        raise Mistake("is empty, so nothing would run. Name a dtype or leave the key out.", "dtypes")
    if both := [name for name in spec.rejects if name in spec.dtypes]:
        raise Mistake(f"{both[0]} is also under 'dtypes'. Keep it in one of the two.", "rejects")
    patterns = [each.shape for each in spec.inputs.values() if each.shape is not None]
    if patterns and (unshaped := [name for name, each in spec.inputs.items() if each.shape is None]):
        raise Mistake("needs a 'shape', since another input has one.", "inputs", unshaped[0])
    named = sorted({name for pattern in patterns for token in pattern for name in names_in(token)})
    if patterns:
        _names("a dimension of any input's shape", spec.dims, named, "dims")
    for name, given in spec.inputs.items():
        if given.into is not None and given.into not in named:
            message = f"{given.into!r} is not a dimension of any input's shape. {suggestion(given.into, named)}"
            raise Mistake(message, "inputs", name, "into")
    for i, name in enumerate(spec.mutates):
        if name not in spec.inputs:
            raise Mistake(f"{name!r} is not an input. {suggestion(name, spec.inputs)}", "mutates", i)
    if spec.mutates and spec.is_random:
        raise Mistake("is not for random ops, which return their draws. Remove it.", "mutates")
    for name, each in spec.attributes.items():
        if name in spec.inputs:
            raise Mistake("is also an input. Rename one of the two.", "attributes", name)
        if not (each.choices or each.kind or spec.calls):
            raise Mistake("has no value. Give a default or some values.", "attributes", name)
    _tables(spec)
