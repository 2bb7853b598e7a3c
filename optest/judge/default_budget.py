"""A budget for a formula that comes without one."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from ..dtypes import Array
from .precision import Precision
from .tracked import Trace, error_of, trace_formula

Formula = Callable[..., Any]

# A kernel may use another algorithm than the formula. Any stable one is right for inputs this close.
_INPUT_ROUNDINGS = 8
# Past this size, and below its inverse, nobody expects a formula's squares and cubes to stay in range.
_EXTREME = 2.0**30


def _outputs(formula: Formula, inputs: Sequence[Array]) -> list[Array]:
    outputs = formula(*inputs)
    return list(outputs) if isinstance(outputs, tuple | list) else [outputs]


def _try_trace(formula: Formula, inputs: tuple[Array, ...], trace: Trace) -> list[Array] | None:
    try:
        outputs = trace_formula(formula, inputs, trace, _INPUT_ROUNDINGS * trace.precision.u)
    except Exception:  # it ran on plain arrays, so it only does something that tracking cannot follow
        return None
    return [error_of(each) for each in outputs]


def _is_float(value: Array) -> bool:
    return value is not None and np.asarray(value).dtype.kind == "f"


def _largest_input(inputs: Sequence[Array]) -> Array:
    return reduce(np.fmax, [np.abs(x) for x in inputs if _is_float(x)], 0.0)


def elementwise(
    p: Precision, formula: Formula, inputs: tuple[Array, ...], values: Sequence[Array], typical: float
) -> list[Array]:
    """A budget for each output. `typical`, the size of an ordinary result, sets what may cancel."""
    trace = Trace(p)
    traced = _try_trace(formula, inputs, trace)
    if traced is not None:
        # One library function has no terms that could cancel.
        floor = 8 * p.u * np.fmin(_largest_input(inputs), typical) if trace.steps > 1 else 0.0
        return [error + floor for error in traced]
    changes: list[Array] = [0.0] * len(values)
    step = max(p.u, 2.0**-44)
    for i, x in enumerate(inputs):
        for factor in (1 + step, 1 - step) if _is_float(x) else ():
            moved = _outputs(formula, [*inputs[:i], x * factor, *inputs[i + 1 :]])
            for k, value in enumerate(values):
                if _is_float(value):
                    changes[k] = changes[k] + np.fmax(np.abs(moved[k] - value), 0.0) / (2 * step)
    return [
        (_INPUT_ROUNDINGS * p.u + p.s) * (change + typical) + 16 * p.ulp(value) + 2 * p.narrowing(value) + p.tiny
        if _is_float(value)
        else 0.0
        for change, value in zip(changes, values, strict=True)
    ]


def doubtful(p: Precision, formula: Formula, inputs: tuple[Array, ...], value: Array, dense: Array) -> Array:
    """Where an elementwise formula that nothing vouches for is past its own limits, and so judges nothing.

    `dense` marks the elements whose inputs lie in the range that the spec's author had in mind.
    """
    floats = [x for x in inputs if _is_float(x)]
    finite = reduce(np.logical_and, map(np.isfinite, floats), np.True_)
    has_nan = reduce(np.logical_or, map(np.isnan, floats), np.False_)
    extreme = finite & (_largest_input(inputs) > _EXTREME)
    trace = Trace(p, peak=0.0)
    if _try_trace(formula, inputs, trace) is None:
        tiny = reduce(np.logical_or, [(x != 0) & (np.abs(x) < 1 / _EXTREME) for x in floats], np.False_)
        return ~dense & (extreme | tiny | (~np.isfinite(value) & ~has_nan)) | (tiny & ~np.isfinite(value))
    if trace.steps <= 1:
        return np.False_
    overflowed = (finite & np.isinf(trace.peak)) | (extreme & (trace.peak > p.dtype.compute.max))
    # A NaN made from numbers is the formula's inf - inf or 0 * inf, where a kernel may know the limit.
    undefined = np.isnan(value) & ~has_nan
    # Likewise in a kernel, when an infinite input meets a term that overflowed or vanished in its precision.
    far_from_one = [np.isfinite(x) & (x != 0) & (np.abs(np.log2(np.abs(x))) > 1) for x in floats]
    return overflowed | undefined | (~finite & ~has_nan & reduce(np.logical_or, far_from_one, np.False_))


def underflows(p: Precision, formula: Formula, inputs: tuple[Array, ...]) -> Array:
    """Where an elementwise formula of several steps passes through a value too small to keep its digits."""
    trace = Trace(p, least=np.inf)
    if _try_trace(formula, inputs, trace) is None or trace.steps <= 1:
        return np.False_
    return trace.least < p.tiny


def row_rms(value: Array) -> Array:
    finite = np.where(np.isfinite(value), value, 0.0)
    if finite.ndim == 0 or finite.size == 0:
        return np.abs(finite)
    return np.sqrt(np.mean(finite * finite, axis=-1, keepdims=True))


def growth(inputs: Sequence[Array]) -> float:
    """How many roundings a sum along the longest dimension may pile up."""
    longest = max((length for x in inputs for length in x.shape), default=1)
    return 8 * (max(np.sqrt(longest), longest / 8) + 2)


def sum_unit(p: Precision, inputs: Sequence[Array]) -> float:
    """The error that sums and products may leave, relative to the size of their terms."""
    unit = growth(inputs) * (p.s if "half_accumulate" in p.classes and p.s else p.u)
    return unit + 2.0**-7 if "tf32" in p.classes and p.dtype.name == "float32" else unit


def general(p: Precision, formula: Formula, inputs: tuple[Array, ...], values: Sequence[Array]) -> list[Array]:
    """A budget for each output of any formula."""
    traced = _try_trace(formula, inputs, Trace(p))
    if traced is not None:
        return [e + 8 * p.u * row_rms(v) if _is_float(v) else 0.0 for e, v in zip(traced, values, strict=True)]
    rng, step, trials = np.random.default_rng(0), max(p.u, 2.0**-44), 8
    moved = [
        _outputs(formula, [x * (1 + step * rng.uniform(-1.7, 1.7, x.shape)) if _is_float(x) else x for x in inputs])
        for _ in range(trials)
    ]
    unit, budgets = sum_unit(p, inputs), []
    for k, value in enumerate(values):
        if not _is_float(value):
            budgets.append(0.0)
            continue
        spread = np.sqrt(sum(np.fmax((each[k] - value) ** 2, 0.0) for each in moved) / trials) / step
        spread = np.fmax(spread, row_rms(spread))
        # A 16-bit kernel may store a few intermediates: early ones act as moved inputs, late ones scale the result.
        stored = p.s * (6 * spread + np.abs(value) + row_rms(value)) + p.narrowing(0.0)
        budgets.append(unit * (spread + np.abs(value) + row_rms(value)) + stored + p.tiny)
    return budgets
