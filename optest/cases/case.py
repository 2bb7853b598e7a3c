"""A recipe names a case, and is all that is needed to build it again from the seed."""

import zlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..dtypes import Array, Format, Shape
from ..spec.model import Entry


@dataclass(frozen=True)
class Recipe:
    """`data` names a generator. `shapes` is None where the generator settles the length."""

    group: str
    data: str
    shapes: tuple[Shape, ...] | None
    attributes: Entry = field(default_factory=dict)
    part: int = 0
    layouts: tuple[str, ...] = ()
    dtypes: tuple[str, ...] = ()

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
class Case:
    """Concrete inputs, in their own dtypes, and attributes."""

    id: str
    group: str
    dtype: Format
    inputs: tuple[Array, ...]
    attributes: Entry
    seed: int
    data: str = "dense"
    layouts: tuple[str, ...] = ()
    cotangent: Array = None

    def rng(self, purpose: str) -> np.random.Generator:
        return generator(self.seed, self.id, purpose)


def generator(seed: int, *names: Any) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64([seed % 2**64, zlib.crc32(repr(names).encode())]))
