"""Number formats: names, rounding, ULPs, and bfloat16 as uint16 bits."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

from ..errors import unknown

# Mostly an ndarray, but also a NumPy scalar, a tracked array or another library's tensor.
Array: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]

_EXPONENT_BITS = np.uint64(0x7FF0_0000_0000_0000)


@dataclass(frozen=True, eq=False)
class Format:
    """One dtype. `eps` and `tiny`, the smallest normal, apply to floats only."""

    name: str
    kind: Literal["float", "int", "bool"]
    bits: int
    min: float
    max: float
    eps: float = 0.0
    tiny: float = 0.0

    @property
    def is_float(self) -> bool:
        return self.kind == "float"

    @property
    def is_narrow(self) -> bool:
        """Whether kernels store this float type but compute in float32."""
        return self.is_float and self.bits <= 16

    @property
    def has_gradient(self) -> bool:
        """Floats of 8 bits only store numbers."""
        return self.is_float and self.bits >= 16

    @property
    def compute(self) -> "Format":
        return FORMATS["float32"] if self.is_narrow else self

    @cached_property
    def numpy(self) -> np.dtype:
        if hasattr(np, self.name):
            return np.dtype(self.name)
        import ml_dtypes  # slow to import, so runs without these types do not pay for it

        return np.dtype(getattr(ml_dtypes, self.name))

    @cached_property
    def unsigned(self) -> np.dtype:
        """The integer type that holds this format's bit patterns."""
        return np.dtype(f"uint{self.bits}")

    @np.errstate(all="ignore")
    def cast(self, values: Array) -> Array:
        """The values in this dtype, rounded once to nearest even."""
        return np.asarray(values).astype(self.numpy)

    def round(self, values: Array) -> Array:
        """The nearest values of this float format, as float64."""
        return np.asarray(values, np.float64) if self.bits == 64 else widen(self.cast(values))

    def ulp(self, values: Array) -> Array:
        """The spacing of this format at each float64 value."""
        binade = (np.asarray(values, np.float64).view(np.uint64) & _EXPONENT_BITS).view(np.float64)
        return np.minimum(np.maximum(binade, self.tiny), self.top_binade) * self.eps

    @cached_property
    def top_binade(self) -> float:
        return float(np.ldexp(0.5, np.frexp(self.max)[1]))

    @cached_property
    def max_bits(self) -> int:
        return int(self.cast(self.max).view(self.unsigned))

    def all_values(self) -> Array:
        return np.arange(1 << self.bits, dtype=self.unsigned).view(self.numpy)


def _float(name: str, bits: int, fraction: int, min_exponent: int, largest: float) -> Format:
    return Format(name, "float", bits, -largest, largest, 2.0**-fraction, 2.0**min_exponent)


FORMATS = {
    each.name: each
    for each in [
        _float("float64", 64, 52, -1022, (2 - 2.0**-52) * 2.0**1023),
        _float("float32", 32, 23, -126, (2 - 2.0**-23) * 2.0**127),
        _float("float16", 16, 10, -14, 65504.0),
        _float("bfloat16", 16, 7, -126, (2 - 2.0**-7) * 2.0**127),
        _float("float8_e4m3fn", 8, 3, -6, 448.0),
        _float("float8_e5m2", 8, 2, -14, 57344.0),
        *(Format(f"int{n}", "int", n, -(1 << n - 1), (1 << n - 1) - 1) for n in (64, 32, 16, 8)),
        *(Format(f"uint{n}", "int", n, 0, (1 << n) - 1) for n in (64, 32, 16, 8)),
        Format("bool", "bool", 8, 0, 1),
    ]
}
FLOAT64 = FORMATS["float64"]

_SIGNED = ("int64", "int32", "int16", "int8")
_UNSIGNED = ("uint64", "uint32", "uint16", "uint8")
GROUPS = {
    "floats": ("float64", "float32", "float16", "bfloat16"),
    "float8": ("float8_e4m3fn", "float8_e5m2"),
    "signed": _SIGNED,
    "unsigned": _UNSIGNED,
    "integers": _SIGNED + _UNSIGNED,
    "all": tuple(FORMATS),
}
_SPELLINGS = {
    **{f"{prefix}{n}": f"float{n}" for prefix in ("f", "fp") for n in (16, 32, 64)},
    **{f"{sign}{n}": f"{name}{n}" for sign, name in (("i", "int"), ("u", "uint")) for n in (8, 16, 32, 64)},
    "bf16": "bfloat16",
    "half": "float16",
    "single": "float32",
    "double": "float64",
    "boolean": "bool",
    "e4m3fn": "float8_e4m3fn",
    "e5m2": "float8_e5m2",
}


def _spelling(dtype: object) -> str:
    text = getattr(dtype, "__name__", None) or str(dtype)
    return text.strip().lower().rpartition(".")[2]


def get(dtype: object) -> Format:
    """The format for a name in any usual spelling, or for a library's dtype object."""
    if type(dtype) is str and dtype in FORMATS:
        return FORMATS[dtype]
    name = _spelling(dtype)
    if (found := FORMATS.get(_SPELLINGS.get(name, name))) is None:
        raise unknown("dtype", dtype, FORMATS)
    return found


def names(dtypes: Iterable[object] | str) -> tuple[str, ...]:
    """Canonical names, in order and once each, with groups such as `floats` spelt out."""
    listed = [dtypes] if isinstance(dtypes, str) else dtypes
    return tuple(dict.fromkeys(name for each in listed for name in GROUPS.get(_spelling(each)) or [get(each).name]))


_BY_DTYPE: dict[np.dtype, Format] = {}


def of(array: Array) -> Format:
    """The format of a NumPy array."""
    if array.dtype not in _BY_DTYPE:  # reading a dtype's name takes microseconds
        _BY_DTYPE[array.dtype] = get(array.dtype.name)
    return _BY_DTYPE[array.dtype]


@np.errstate(invalid="ignore")  # signalling NaNs
def _as_float64(array: Array) -> Array:
    return array.astype(np.float64)


def widen(array: Array) -> Array:
    """Floats as float64; integers and bool stay exact, as they are."""
    return array if array.dtype.kind in "iub" else _as_float64(array)


def promote(first: Format, second: Format) -> Format | None:
    """The result type of mixed inputs under the array API standard, or None where it leaves that open."""
    if first.kind != second.kind:
        return None
    fitting = [
        each
        for each in FORMATS.values()
        if each.kind == first.kind
        and each.min <= min(first.min, second.min)
        and each.max >= max(first.max, second.max)
        and each.eps <= min(first.eps, second.eps)
    ]
    return min(fitting, key=lambda each: each.bits, default=None)


def to_bfloat16_bits(values: Array) -> Array:
    """Round to bfloat16, to nearest even, and return the bit patterns as uint16."""
    return FORMATS["bfloat16"].cast(values).view(np.uint16)


def from_bfloat16_bits(bits: Array) -> Array:
    """The float32 values of bfloat16 bit patterns held in uint16."""
    bits = np.asarray(bits)
    if bits.dtype != np.uint16:
        raise TypeError(f"bfloat16 bits must be uint16, not {bits.dtype}")
    return bits.view(FORMATS["bfloat16"].numpy).astype(np.float32)
