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
