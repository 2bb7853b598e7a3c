"""How much error each step of a correct kernel may make. Budget functions are built from this."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..backend import trades
from ..formats.dtypes import Array, Format
from .model import rules, sums
from .model.graph import Step, Tape
from .model.namespace import NUMPY, Namespace
from .model.numpy_arrays import Traced


@dataclass(frozen=True)
class Precision:
    """The arithmetic that a kernel is entitled to for one output dtype.

    `correlated` marks data, such as constant or sorted rows, on which rounding errors do not average out.
    """

    dtype: Format
    classes: frozenset[str] = frozenset()
    correlated: bool = False
    xp: Namespace = NUMPY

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
        return trades.FAST_MATH in self.classes

    @property
    def flushes(self) -> bool:
        return trades.flushes(self.classes)

    @property
    def uses_tf32(self) -> bool:
        return trades.TF32 in self.classes and self.dtype.name == "float32"

    @property
    def accumulates_in_half(self) -> bool:
        return trades.HALF_ACCUMULATE in self.classes and self.dtype.is_narrow

    @property
    def sum_rounding(self) -> float:
        """The relative error of one addition to a running sum."""
        return self.s if self.accumulates_in_half else self.u

    def ulp(self, values: Array) -> Array:
        """One ULP of the compute type at each value."""
        return self.xp.ulp(self.dtype.compute, values)

    def narrowing(self, values: Array) -> Array:
        """The error of storing each value in a dtype of 16 bits or fewer, else 0."""
        return self.xp.ulp(self.dtype, values) / 2 if self.dtype.is_narrow else 0.0

    def fast_exp(self, x: Array) -> Array:
        """The relative error that `fast_math` adds to exp(x), else 0."""
        # exp2(x * log2(e)) turns the product's rounding into 1.2|x| ULPs. Past 1000 the result is 0 or inf.
        return 2 * self.u * (2 + 1.2 * self.xp.fmin(abs(x), 1000)) if self.fast_math else 0.0

    def sum_error(self, terms: Array, axis: Any = None, keepdims: bool = False) -> Array:
        """The error of summing `terms` in any order."""
        return self.linear_error(lambda t: np.sum(t, axis=axis, keepdims=keepdims), terms)

    def linear_error(self, add_up: Callable[[Array], Array], terms: Array, count: Array = None) -> Array:
        """The error of any function that only adds its input's elements, such as a scan or a scatter."""
        return sums.terms_of_sum(add_up, [terms], count, self).bound(self)

    def dot_error(
        self, a: Array, b: Array, contract: Callable[[Array, Array], Array] = np.matmul, count: Array = None
    ) -> Array:
        """The error of a sum of products: matmul by default, or any bilinear `contract`."""
        if count is None and contract is np.matmul:
            count = a.shape[-1]
        return sums.bound_of_products(sums.terms_of_products(contract, a, b, count, contract(a, b), self), self)

    def track(self, values: Array, error: Array = None) -> Traced:
        """An array that carries an error bound through NumPy and SciPy operations."""
        given = Traced(Step(rules.Input(), np.asarray(values, np.float64)), Tape())
        return given if error is None else given.moved(np.asarray, rules.Rounding(np.asarray(error, np.float64)))
