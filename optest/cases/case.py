"""A recipe names a case, and is all that is needed to build it again from the seed."""

import math
import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence

from ..formats.dtypes import Array, Format, Shape
from ..spec.effort import Effort
from ..spec.model import Entry
from .layouts import BROADCAST, CONTIGUOUS
from .purposes import Labelled


@dataclass(frozen=True)
class Recipe(Labelled):
    """`data` names a generator. `shapes` is None where the generator settles the length."""

    group: str
    data: str
    shapes: tuple[Shape, ...] | None
    attributes: Entry = field(default_factory=dict)
    part: int = 0
    layouts: tuple[str, ...] = ()
    dtypes: tuple[str, ...] = ()
    effort: Effort = Effort.STANDARD  # the least that runs it

    @property
    def size(self) -> int:
        """Its input elements, which its cost follows."""
        return sum(map(math.prod, self.shapes or ()))

    @cached_property
    def values_id(self) -> str:
        """Names its values. Recipes that differ in layout alone have the same ones, and so one truth."""
        if not self.layouts or BROADCAST in self.layouts:
            return self.id
        return replace(self, group="layouts", layouts=()).id

    @cached_property
    def id(self) -> str:
        shapes = ["x".join(map(str, shape)) or "0d" for shape in self.shapes or ()]
        parts = [
            self.group,
            self.data if self.data not in (self.group, "dense") else "",
            ",".join(shapes if len(set(shapes)) > 1 else shapes[:1]),
            ",".join(f"{name}={value}".replace(" ", "") for name, value in self.attributes.items()),
            ",".join(self.layouts),
            ",".join(self.dtypes),
            str(self.part or ""),
        ]
        return "/".join(filter(None, parts))


@dataclass(frozen=True)
class Case(Labelled):
    """Concrete inputs, in their own dtypes, and attributes."""

    id: str
    group: str
    dtype: Format
    inputs: tuple[Array, ...]
    attributes: Entry
    seed: int
    data: str = "dense"
    layouts: tuple[str, ...] = ()
    cotangents: tuple[Array, ...] = ()  # one for each differentiable output

    @property
    def named_cotangents(self) -> dict[str, Array]:
        if len(self.cotangents) == 1:
            return {"dy": self.cotangents[0]}
        return {f"dy[{k}]": each for k, each in enumerate(self.cotangents)}

    def layout_of(self, position: int) -> str:
        """Of an input, or of a cotangent after them. All cotangents have the last layout."""
        return self.layouts[min(position, len(self.layouts) - 1)] if self.layouts else CONTIGUOUS

    def rng(self, purpose: str) -> np.random.Generator:
        return generator(self.seed, self.id, purpose)


@lru_cache(maxsize=4096)
def _mixed(entropy: tuple[int, ...], count: int, dtype: Any) -> Array:
    return np.random.SeedSequence(entropy).generate_state(count, dtype)


class _Seed(ISpawnableSeedSequence):
    """Mixing a seed costs more than drawing a small case, and each dtype of an op asks for the same seeds."""

    def __init__(self, *entropy: int) -> None:
        self._entropy = entropy

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Array:
        return _mixed(self._entropy, n_words, dtype)

    @cached_property
    def _sequence(self) -> np.random.SeedSequence:
        return np.random.SeedSequence(self._entropy)

    def spawn(self, n_children: int) -> list[Any]:
        return self._sequence.spawn(n_children)


def generator(seed: int, *names: Any) -> np.random.Generator:
    start: Any = _Seed(seed % 2**64, zlib.crc32(repr(names).encode()))
    return np.random.Generator(np.random.SFC64(start))
