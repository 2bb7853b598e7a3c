"""The distribution of each draw, and what else a sample must satisfy."""

from typing import Any

import ml_dtypes
import numpy as np
from scipy import stats

from optest import Array


def dirichlet(alpha: Array) -> Any:
    return stats.beta(alpha, alpha.sum(axis=-1, keepdims=True) - alpha)


def sums_to_one(got: Array, alpha: Array) -> None:
    error = np.max(np.abs(got.astype(np.float64).sum(axis=-1) - 1))
    allowed = (got.shape[-1] + 2) * float(ml_dtypes.finfo(got.dtype).eps)
    assert error <= allowed, f"a draw's components sum to 1 only within {error:.3g}, allowed error {allowed:.3g}"


def uniform(low: Array, high: Array) -> Any:
    return stats.uniform(low, high - low)


def stays_below_high(got: Array, low: Array, high: Array) -> None:
    count = np.count_nonzero(got >= high)
    assert count == 0, f"{count} of {got.size} draws equal 'high', which [low, high) leaves out"


def exponential(rate: Array) -> Any:
    return stats.expon(scale=1 / rate)


class Categorical:
    """The index drawn from each row of weights."""

    def __init__(self, probabilities: Array) -> None:
        self.masses = probabilities / probabilities.sum(axis=-1, keepdims=True)
        self.indices = np.arange(self.masses.shape[-1])

    def pmf(self, k: Array) -> Array:
        return np.sum(self.masses * (self.indices == np.asarray(k)[..., None]), axis=-1)

    def cdf(self, k: Array) -> Array:
        return np.minimum(np.sum(self.masses * (self.indices <= np.asarray(k)[..., None]), axis=-1), 1)

    def ppf(self, q: Array) -> Array:
        return np.sum(np.cumsum(self.masses, axis=-1)[..., :-1] < np.asarray(q)[..., None], axis=-1)

    def support(self) -> tuple[int, int]:
        return 0, self.indices.size - 1


class Dropout:
    """Two points. It has no pmf, so that the kept value may be rounded as any float draw may."""

    def __init__(self, x: Array, *, p: float) -> None:
        kept = x / (1 - p) if p < 1 else x * 0
        self.low, self.high = np.minimum(kept, 0), np.maximum(kept, 0)
        self.at_low = np.where(x < 0, 1 - p, p)

    def cdf(self, t: Array) -> Array:
        return np.where(t < self.low, 0.0, np.where(t < self.high, self.at_low, 1.0))

    def ppf(self, q: Array) -> Array:
        return np.where(q <= self.at_low, self.low, self.high)

    def support(self) -> tuple[Array, Array]:
        return self.low * (1 + 2**-7), self.high * (1 + 2**-7)
