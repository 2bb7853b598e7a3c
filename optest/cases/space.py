"""All inputs of an op, numbered by their bit patterns laid end to end."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import UsageError
from ..formats import dtypes
from ..formats.dtypes import Array, Format
from ..spec.model import Spec

_MOST_BITS = 32
CHUNK = 1 << 24  # inputs in one unit of work


@dataclass(frozen=True)
class Space:
    formats: tuple[Format, ...]

    @classmethod
    def of(cls, spec: Spec, dtype: Format) -> "Space":
        space = cls(spec.input_formats(dtype))
        if (
            not spec.structure.elementwise
            or len(spec.returns) > 1
            or spec.written
            or any(f.kind == "bool" for f in space.formats)
        ):
            raise UsageError(f"only an elementwise op of numbers, with one output, can be swept. {spec.op} is not one")
        if space.bits > _MOST_BITS:
            raise UsageError(
                f"{spec.op} has 2^{space.bits} inputs in {dtype.name}, past the limit of 2^{_MOST_BITS}. Sweep one "
                "input of 32 bits or fewer, or two of 16, as with --dtype float16"
            )
        return space

    @property
    def bits(self) -> int:
        return sum(each.bits for each in self.formats)

    @property
    def size(self) -> int:
        return 1 << self.bits

    def inputs(self, numbers: Array) -> tuple[Array, ...]:
        """The inputs with these uint32 numbers. The last input's bits are the lowest."""
        arrays, shift = [], self.bits
        for each in self.formats:
            shift -= each.bits
            arrays.append((numbers >> shift if shift else numbers).astype(each.unsigned, copy=False).view(each.numpy))
        return tuple(arrays)

    def numbers(self, inputs: Sequence[Array]) -> Array:
        numbers = np.zeros(inputs[0].shape, np.uint64)
        for x, each in zip(inputs, self.formats, strict=True):
            numbers = numbers << np.uint64(each.bits) | x.view(each.unsigned)
        return numbers.astype(np.uint32)

    def show(self, names: Sequence[str], number: int) -> str:
        values = (dtypes.widen(x).item() for x in self.inputs(np.array([number], np.uint32)))
        return ", ".join(f"{name}={_exactly(value)}" for name, value in zip(names, values, strict=True))


def _exactly(value: float) -> str:
    if not isinstance(value, float) or not np.isfinite(value) or value == 0:
        return repr(value)
    return f"{re.sub(r'[.]?0*p', 'p', value.hex())} ({value:.9g})"
