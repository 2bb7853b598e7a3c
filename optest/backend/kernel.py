"""One registered function, and which of its parameters take a spec's attributes."""

import functools
import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from inspect import Parameter
from typing import Any

# What PyTorch and NumPy call an attribute that the array API standard, or the other of the two, names otherwise.
_SPELLINGS = [
    ("axis", "dim", "dims", "axes"),
    ("keepdims", "keepdim"),
    ("correction", "ddof"),
    ("eps", "epsilon"),
    ("causal", "is_causal"),
    ("shift", "shifts"),
    ("repetitions", "reps"),
    ("shape", "size", "newshape"),
    ("groups", "num_groups"),
    ("min", "a_min"),
    ("max", "a_max"),
]
# These hold one way only: not every `diagonal` is a `k`, nor every `p` an `ord`.
_ALSO = {"k": ("diagonal",), "ord": ("p",), "repetitions": ("dims",)}
_BY_KEYWORD = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)


def _spellings(attribute: str) -> list[str]:
    return [*(name for names in _SPELLINGS if attribute in names for name in names), *_ALSO.get(attribute, ())]


@dataclass(frozen=True)
class Binding:
    """How a kernel takes an op's attributes."""

    keywords: dict[str, str]  # by attribute; those that it lacks are left out
    always: frozenset[str]  # attributes to pass even at their default
    spare: tuple[str, ...]  # optional parameters that nothing is passed to


@dataclass(frozen=True)
class Kernel:
    function: Callable[..., Any]
    out: bool
    precision: frozenset[str]
    grad_precision: frozenset[str] | None = None

    @functools.cached_property
    def _parameters(self) -> list[Parameter] | None:
        try:
            return list(inspect.signature(self.function).parameters.values())
        except (TypeError, ValueError):  # written in C
            return None

    @property
    def _is_python(self) -> bool:
        function = self.function
        while isinstance(function, functools.partial):
            function = function.func
        return inspect.isfunction(function) or inspect.ismethod(function) or inspect.isfunction(type(function).__call__)

    def binding(self, attributes: Collection[str], arguments: int) -> Binding:
        """`arguments` is how many are passed by position."""
        if self._parameters is None:
            return Binding({name: name for name in attributes}, frozenset(), ())
        filled = [each.name for each in self._parameters[:arguments] if each.kind != Parameter.KEYWORD_ONLY]
        free = {each.name: each for each in self._parameters if each.kind in _BY_KEYWORD and each.name not in filled}
        takes_any = any(each.kind == Parameter.VAR_KEYWORD for each in self._parameters)
        keywords, always = {}, set()
        for name in sorted(attributes, key=lambda each: each not in free):
            others = [each for each in _spellings(name) if each not in attributes]
            if parameter := next((free.pop(each) for each in (name, *others) if each in free), None):
                keywords[name] = parameter.name
                # In PyTorch's spelling, a default of None may stand for no default at all.
                if parameter.default is Parameter.empty or (parameter.name != name and parameter.default is None):
                    always.add(name)
            elif takes_any:
                keywords[name] = name
        given = {"out", "seed", *getattr(self.function, "keywords", ())}
        spare = [name for name, each in free.items() if each.default is not Parameter.empty and name not in given]
        return Binding(keywords, frozenset(always), tuple(spare) if self._is_python else ())
