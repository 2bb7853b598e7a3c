"""NumPy or CuPy, set up for one dtype."""

import importlib
from functools import cache, cached_property
from typing import Any

import numpy as np

from optest import Array


@cache
def _dtype(name: str) -> np.dtype:
    return np.dtype(getattr(np, name, None) or getattr(importlib.import_module("ml_dtypes"), name))


@cache
def _name(dtype: np.dtype) -> str:
    return dtype.name


@cache
def _float8_values(name: str) -> Array:
    return np.arange(256, dtype=np.uint8).view(_dtype(name)).astype(np.float32)


class Library:
    """Stands in for the array module, which is imported on first use, and converts between stored and computed."""

    def __init__(self, arrays: str, special: str, dtype: str) -> None:
        self._arrays, self._special, self.dtype_name = arrays, special, dtype

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(importlib.import_module(self._arrays), name))
        return found

    @cached_property
    def special(self) -> Any:
        return importlib.import_module(self._special)

    @cached_property
    def eps(self) -> float:
        return float(importlib.import_module("ml_dtypes").finfo(_dtype(self.dtype_name)).eps)

    def load(self, x: Array, accepted: tuple[str, ...], wide: bool) -> Array:
        """An input in the type that it is computed in. To a float kernel, uint16 is bfloat16."""
        is_float = "float" in self.dtype_name
        if is_float and _name(x.dtype) == "uint16":
            x = x.view(_dtype("bfloat16"))
        elif "float8" in self.dtype_name:
            x = self.asarray(_float8_values(self.dtype_name))[x]
        elif _name(x.dtype) not in accepted:
            raise TypeError(f"{x.dtype.name} is not supported; expected one of {', '.join(accepted)}")
        compute = ("float64" if wide or self.dtype_name == "float64" else "float32") if is_float else self.dtype_name
        return x.astype(_dtype(compute), copy=False)

    def store(self, result: Array, dtype: str | None = None) -> Array:
        """A float result in the kernel's dtype, or in float32 if that is no float. Others stay as they are."""
        result = self.asarray(result)
        if dtype is None and result.dtype.kind != "f":
            return result
        name = dtype or (self.dtype_name if "float" in self.dtype_name else "float32")
        if "float8" in name:
            return self._float8_bits(result.astype(np.float64), name)
        stored = result.astype(_dtype(name), copy=False)
        return stored.view(np.uint16) if name == "bfloat16" else stored

    def _float8_bits(self, x: Array, name: str) -> Array:
        """By search among the format's values, since CuPy has no float8."""
        finite = _float8_values(name)[:128]
        finite = finite[np.isfinite(finite)].astype(np.float64)
        # The pattern after the largest value is the format's inf, or its NaN if it has none.
        midpoints = self.asarray(finite + np.diff(finite, append=2 * finite[-1] - finite[-2]) / 2)
        below, above = (self.searchsorted(midpoints, self.abs(x), side) for side in ("left", "right"))
        nearest = self.where(self.isnan(x), 0x7F, self.where(below % 2 == 0, below, above))
        return (nearest | self.signbit(x) * 0x80).astype(np.uint8)

    def sign_of_bits(self, stored: Array, dtype: np.dtype) -> Array:
        """-1 where a stored float has its sign bit set, and else 1."""
        return self.where(stored.view(f"int{8 * stored.itemsize}") < 0, -1, 1).astype(dtype)

    def rounded(self, x: Array) -> Array:
        """The values that storing would give."""
        return x.astype(_dtype(self.dtype_name)).astype(x.dtype)

    def floating(self, x: Array) -> Array:
        return x if x.dtype.kind == "f" else x.astype(np.float64)

    def sum_to(self, gradient: Array, shape: tuple[int, ...]) -> Array:
        lead = gradient.ndim - len(shape)
        axes = (*range(lead), *(lead + i for i, length in enumerate(shape) if length == 1))
        return gradient if gradient.shape == shape else self.asarray(gradient.sum(axis=axes)).reshape(shape)
