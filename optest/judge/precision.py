"""How much error each step of a correct kernel may make. Budget functions are built from this."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..dtypes import Array, Format

if TYPE_CHECKING:
    from .tracked import Tracked

CLASSES = ("fast_math", "tf32", "half_accumulate")
FLUSH = "flush_subnormals"

# Both factors of a product cut, not rounded, to 10 fraction bits.
_TF32_PRODUCT_ERROR = 2 * 2.0**-10


@dataclass(frozen=True)
class Precision:
    """The arithmetic that a kernel is entitled to for one output dtype.

    `correlated` marks data, such as constant or sorted rows, on which rounding errors do not average out.
    """

    dtype: Format
    classes: frozenset[str] = frozenset()
    correlated: bool = False

    @property
    def u(self) -> float:
        """The relative error of one rounding in the compute type."""
        return self.dtype.compute.eps / 2

    @property
    def s(self) -> float:
        """The relative error of one rounding to a dtype of 16 bits or fewer, else 0."""
        return self.dtype.eps / 2 if self.dtype.is_narrow else 0.0

    @property
    def tiny(self) -> float:
        """The smallest normal number of the compute type."""
        return self.dtype.compute.tiny

    @property
    def fast_math(self) -> bool:
        return "fast_math" in self.classes

    @property
    def flushes(self) -> bool:
        return FLUSH in self.classes or self.fast_math

    def ulp(self, values: Array) -> Array:
        """One ULP of the compute type at each value."""
        return self.dtype.compute.ulp(values)

    def narrowing(self, values: Array) -> Array:
        """The error of storing each value in a dtype of 16 bits or fewer, else 0."""
        return self.dtype.ulp(values) / 2 if self.dtype.is_narrow else 0.0

    def fast_exp(self, x: Array) -> Array:
        """The relative error that `fast_math` adds to exp(x), else 0."""
        # exp2(x * log2(e)) turns the product's rounding into 1.2|x| ULPs. Past 1000 the result is 0 or inf.
        return 2 * self.u * (2 + 1.2 * np.minimum(np.abs(x), 1000)) if self.fast_math else 0.0

    def sum_error(self, terms: Array, axis: Any = None, keepdims: bool = False) -> Array:
        """The error of summing `terms` in any order."""
        return self.linear_error(lambda t: np.sum(t, axis=axis, keepdims=keepdims), terms)

    def linear_error(self, add_up: Callable[[Array], Array], terms: Array, count: Array = None) -> Array:
        """The error of any function that only adds its input's elements, such as a scan or a scatter."""
        magnitude = add_up(np.abs(terms))
        if count is None:
            count = add_up(np.broadcast_to(1.0, np.shape(terms)))
        return self._accumulation(count, add_up(terms), magnitude, lambda: add_up(terms * terms))

    def dot_error(
        self, a: Array, b: Array, contract: Callable[[Array, Array], Array] = np.matmul, count: Array = None
    ) -> Array:
        """The error of a sum of products: matmul by default, or any bilinear `contract`."""
        magnitude = contract(np.abs(a), np.abs(b))
        if count is None:
            count = a.shape[-1] if contract is np.matmul else contract(np.ones_like(a), np.ones_like(b))
        error = self._accumulation(count, contract(a, b), magnitude, lambda: contract(a * a, b * b))
        if "tf32" in self.classes and self.dtype.name == "float32":
            error = error + _TF32_PRODUCT_ERROR * magnitude
        return error + count * self.tiny

    def _accumulation(self, count: Array, total: Array, magnitude: Array, squares: Callable[[], Array]) -> Array:
        in_half = "half_accumulate" in self.classes and self.dtype.is_narrow
        u = self.s if in_half else self.u
        error = count * u * magnitude
        if not self.correlated:
            # Random roundings grow as sqrt(count); the second term is the drift of a same-sign sum.
            drift = count * total * total / np.maximum(magnitude, np.finfo(float).tiny)
            error = np.fmin(error, u * (8 * np.sqrt(count * (squares() + total * total)) + drift))
        if in_half:
            error = error + count * self.narrowing(0.0)
            error = np.where(magnitude > self.dtype.max, np.inf, error)
        return error + count * self.tiny if self.flushes else error

    def track(self, values: Array, error: Array = None) -> "Tracked":
        """An array that carries an error bound through NumPy and SciPy operations."""
        from .tracked import Trace, Tracked

        return Tracked(np.asarray(values, np.float64), error, Trace(self))
