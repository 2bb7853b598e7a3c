"""References for reductions."""

from typing import Any

import numpy as np

from optest import Array


def var(x: Array, *, axis: Any, correction: float, keepdims: bool) -> Array:
    result = np.var(x, axis=axis, ddof=correction, keepdims=keepdims)
    return result * np.nan if x.size <= correction * result.size else result


def logsumexp(x: Array, *, axis: Any, keepdims: bool) -> Array:
    shift = np.max(x, axis=axis, keepdims=True)
    shift = np.where(np.isfinite(shift), shift, 0.0)
    result = np.log(np.sum(np.exp(x - shift), axis=axis, keepdims=True)) + shift
    return result if keepdims else np.squeeze(result, axis)
