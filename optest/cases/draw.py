"""Drawing values for one input: dense ones, special ones, and keeping any of them inside its domain."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..errors import SpecFault
from ..formats.dtypes import Array, Format, Shape
from ..spec.sections import Input
from ..spec.signature import Role
from ..spec.structure import dense_range

# Where algorithms switch branch, or a float32 or float16 intermediate overflows.
_LANDMARKS = (0.25, 1.5, 2.5, 3, 4, 6, 10, 20, 100, 255, 256, 1000, 1e4, math.pi / 2, math.pi, math.e)


_FULL_NAN = np.array([2**63 - 1], np.uint64).view(np.float64)


@dataclass(frozen=True)
class Source:
    """Values for one input in one dtype. `reach` limits magnitudes, as gradient checks do."""

    input: Input
    dtype: Format
    rng: np.random.Generator
    default_range: tuple[float, float] = (-10.0, 10.0)
    reach: tuple[float, float] | None = None
    without: Collection[str] = ()  # for an elementwise op, whose hard data is made of single values

    @property
    def range(self) -> tuple[float, float]:
        low, high = dense_range(self.input, self.default_range if self.dtype.is_float else (-100, 100))
        return min(max(low, self.dtype.min), self.dtype.max), max(min(high, self.dtype.max), self.dtype.min)

    def dense(self, shape: Shape | int) -> Array:
        low, high = self.range
        if self.input.is_fixed_integer and (self.input.domain or not self.input.range):
            return self._of_any_size(shape)
        if not self.dtype.is_float:
            return self._integers(low, high, shape)
        share = self.rng.random(shape)
        return np.asarray(low * (1 - share) + high * share)

    def _integers(self, low: float, high: float, shape: Shape | int) -> Array:
        low = math.ceil(low)
        return np.asarray(self.rng.integers(low, max(low, math.floor(high)), shape, self.dtype.numpy, True))

    def _of_any_size(self, shape: Shape | int) -> Array:
        """Integers from the whole of the domain: some evenly, some of every width, and some from the dense range."""
        low, high = self.input.domain or (self.dtype.min, self.dtype.max)
        low, high = max(low, self.dtype.min), min(high, self.dtype.max)
        even = self._integers(low, high, shape)
        if self.input.role == Role.PACKED.value or (high - low < 256 and not self.input.range):
            return even
        narrower = np.asarray(even >> self.rng.integers(0, max(int(high - low).bit_length(), 1), shape, even.dtype))
        narrower = np.where((low <= narrower) & (narrower <= high), narrower, even)
        return np.asarray(
            np.choose(self.rng.integers(0, 3, shape), [even, narrower, self._integers(*self.range, shape)])
        )

    def signs(self, shape: Shape | int) -> Array:
        return self.rng.integers(0, 2, shape) * 2.0 - 1.0

    def spread(self, shape: Shape | int, low_exponent: float, high_exponent: float) -> Array:
        """Magnitudes even in log scale, of either sign where the domain has both."""
        values = np.exp2(self.rng.uniform(low_exponent, high_exponent, shape))
        low, high = self.input.domain or (-1, 1)
        return np.asarray(values if low >= 0 else -values if high <= 0 else values * self.signs(shape))

    def any_bits(self, shape: Shape | int) -> Array:
        """Floats of every exponent, or integers of every width."""
        dtype = self.dtype
        if dtype.kind == "bool":
            return self.dense(shape)
        bits = np.asarray(self.rng.integers(0, 1 << dtype.bits, shape, dtype.unsigned)).view(dtype.numpy)
        if dtype.is_float:
            # Quiet NaNs only: standards leave open what a signalling one does to pow, hypot or min.
            return bits.astype(np.float64) * 1.0
        return np.asarray(bits >> self.rng.integers(0, dtype.bits, shape, dtype.numpy))

    def specials(self, few: bool = False) -> Array:
        """The usual special values that the domain allows, and the spec's own."""
        f = self.dtype
        if f.is_float:
            sizes = [0.0, 1.0, math.inf, f.max, f.tiny * f.eps, 0.5]
            if not few:
                sizes += [2, f.tiny, f.tiny * (1 - f.eps), 1 + f.eps, 1 - f.eps / 2, 0.5 - f.eps / 4, f.eps]
                sizes += [1 / f.eps + 1, 0.5 / f.eps + 0.5, 2.0**31, 2.0**63, *_LANDMARKS]
                sizes += [f.max / 2, 1.5 * math.sqrt(f.max), math.sqrt(f.tiny) / 8]
            usual = f.round(
                [math.nan, *(sign * size for size in sizes for sign in (1, -1)), *(self.input.domain or ())]
            )
            # CUDA's NaN has every fraction bit set, which a rounding carry can turn into a zero.
            usual = usual if few else np.append(usual, f.round(_FULL_NAN))
            own = f.round(self.input.special)
            if self.reach:
                own = own[self._within_reach(own)]
            values = np.concatenate([usual[self.allows(usual)], own])
            values = values[np.sort(np.unique(values.view(np.uint64), return_index=True)[1])]
        else:
            sizes = [0, 1, 2, f.max] if few else [0, 1, 2, 3, 7, 10, 39, 63, 64, 2**24 + 1, 2**53 + 1, f.max - 1, f.max]
            whole = dict.fromkeys([*sizes, *(-n for n in sizes), f.min])
            usual = np.array([n for n in whole if f.min <= n <= f.max], f.numpy)
            own = np.array([n for n in self.input.special if f.min <= n <= f.max and n == int(n)], f.numpy)
            values = np.concatenate([usual[self.allows(usual)], own])
        return values if values.size else self.dense(1)

    def _within_reach(self, values: Array) -> Array:
        assert self.reach
        low, high = self.range
        size = np.abs(values)
        largest = max(self.reach[1], abs(low), abs(high))
        return (size == 0) | ((min(self.reach[0], max(abs(low), abs(high)) / 1e6) <= size) & (size <= largest))

    def allows(self, values: Array) -> Array:
        allowed = np.ones(values.shape, bool)
        if self.input.domain:
            allowed &= (self.input.domain[0] <= values) & (values <= self.input.domain[1])
        if self.reach and self.dtype.is_float:
            allowed &= self._within_reach(values)
        if self.without and self.dtype.is_float:
            size, (low, high) = np.abs(values), self.range
            if "nonfinite" in self.without:
                allowed &= np.isfinite(values)
            if "large" in self.without:
                allowed &= ~(np.isfinite(values) & (size > max(self.dtype.max**0.25, abs(low), abs(high))))
            if "tiny" in self.without:
                allowed &= ~((size > 0) & (size < min(self.dtype.tiny**0.5, max(abs(low), abs(high)) / 1e3)))
        return allowed

    def finish(self, values: Array) -> Array:
        """The values in the dtype, with dense ones in place of any that leave the domain."""
        if self.input.generator:
            return self._generated(np.shape(values))
        stored = self.dtype.cast(values)
        if not (self.input.domain or self.reach or self.without):
            return stored
        wide = stored.astype(np.float64) if self.dtype.is_float else stored
        outside = ~self.allows(wide)
        if self.input.special and not self.reach and outside.any():
            own = self.dtype.round(self.input.special) if self.dtype.is_float else np.array(self.input.special)
            outside &= ~(np.isin(wide, own) | (np.isnan(wide) & np.isnan(own).any()))
        if outside.any():
            stored[outside] = self.dtype.cast(np.clip(self.dense(np.count_nonzero(outside)), *self._inner_domain()))
        return stored

    def _generated(self, shape: Shape) -> Array:
        assert self.input.generator
        values = np.asarray(self.input.generator(self.rng, shape))
        if values.shape != shape:
            raise SpecFault(f"{self.input.generator} returned shape {values.shape} when asked for {shape}")
        return self.dtype.cast(values)

    def _inner_domain(self) -> tuple[float, float]:
        """The domain's ends, moved inward to values that the dtype holds."""
        f = self.dtype
        if not f.is_float:
            return self.range
        low, high = np.clip(self.input.domain or (f.min, f.max), f.min, f.max)
        return np.ceil(low / f.ulp(low)) * f.ulp(low), np.floor(high / f.ulp(high)) * f.ulp(high)
