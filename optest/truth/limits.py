"""Where a quickly written reference is past its own limits, and so judges nothing."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce

import numpy as np

from ..formats.dtypes import Array
from ..spec.structure import dense_range
from .budgets import Budgets, is_exact, largest_input, tolerance_of
from .infinities import events
from .model.graph import leading_to
from .model.rules import Move
from .model.sums import Contraction
from .precision import Precision

# Past this size, and below its inverse, nobody expects a formula's squares and cubes to stay in range.
_EXTREME = 2.0**30
# Another order of the same steps, such as a lerp, passes through values this many times as large.
_HEADROOM = 4
# A formula that cuts a value into more parts than an LSTM has gates, or moves values this often, has a loop.
_MOST_PARTS, _MOST_MOVES = 4, 16


def _any(masks: Sequence[Array]) -> Array:
    return reduce(np.logical_or, masks, np.False_)


def _of_elementwise(budgets: Budgets, p: Precision, value: Array) -> Array:
    spec, analysis = budgets.spec, budgets.analysis
    floats = [x for x in budgets.inputs if x.dtype.kind == "f"]
    has_nan, is_finite = _any([np.isnan(x) for x in floats]), ~_any([~np.isfinite(x) for x in floats])
    is_extreme = is_finite & (largest_input(floats) > _EXTREME)
    if analysis.outputs is None:
        ranges = zip(budgets.inputs, map(dense_range, spec.inputs.values()), strict=True)
        is_unusual = _any([~((low <= x) & (x <= high)) for x, (low, high) in ranges])
        is_tiny = _any([(x != 0) & (np.abs(x) < 1 / _EXTREME) for x in floats])
        broke_down = ~np.isfinite(value)
        return is_unusual & (is_extreme | is_tiny | (broke_down & ~has_nan)) | (is_tiny & broke_down)
    if len(analysis.arithmetic) <= 1:
        return np.False_
    sizes = [np.abs(each) for each in analysis.arithmetic]
    peak = reduce(np.fmax, sizes, 0.0)
    overflowed = (is_finite & np.isinf(peak)) | (is_extreme & (peak > p.dtype.compute.max / _HEADROOM))
    # A NaN made from numbers is the formula's inf - inf or 0 * inf, where a kernel may know the limit.
    undefined = np.isnan(value) & ~has_nan
    # Likewise in a kernel, when an infinite input meets a term that overflowed or vanished in its precision.
    far_from_one = _any([np.isfinite(x) & (x != 0) & (np.abs(np.log2(np.abs(x))) > 1) for x in floats])
    doubtful = overflowed | undefined | (~is_finite & ~has_nan & far_from_one)
    if tolerance_of(spec, p):  # the model allows for an intermediate that underflows, but a count of ULPs cannot
        doubtful = doubtful | _any([(each > 0) & (each < p.tiny) for each in sizes])
    return doubtful


def leaves_nan_open(budgets: Budgets) -> bool:
    """Whether correct kernels differ on where a NaN goes.

    It has no rank and no level. A product may skip its zeros or multiply by them, and a loop may become such a product.
    """
    spec = budgets.spec
    if spec.structure.elementwise or spec.is_traced or not spec.is_modelled:
        return False
    if budgets.analysis.outputs is None:
        return budgets.analysis.is_too_long
    steps = [each for each in leading_to(budgets.analysis.outputs) if not each.is_fixed]
    factors = [x.value for each in steps if isinstance(each.rule, Contraction) for x in each.operands]
    parts = Counter(each.operands[0] for each in steps if isinstance(each.rule, Move))
    has_loop = max(parts.values(), default=0) > _MOST_PARTS or parts.total() > _MOST_MOVES
    return has_loop or any(each.rule.jumps for each in steps) or any((x == 0).any() for x in factors)


def beyond_the_reference(budgets: Budgets, p: Precision, value: Array) -> Array:
    """A spec with an oracle or a budget vouches for its own reference."""
    spec, inputs = budgets.spec, budgets.inputs
    vouched = spec.oracle or spec.budget or is_exact(spec, p) or isinstance(spec.reference.target, np.ufunc)
    if vouched or value.dtype.kind != "f":
        return False
    if spec.structure.elementwise:
        return _of_elementwise(budgets, p, value)
    broken = ~np.isfinite(value) if all(np.isfinite(x).all() for x in inputs) else np.False_
    # A quotient whose divisor overflowed is 0, whatever its true value.
    zero = value == 0
    return (
        broken | zero
        if zero.any() and not spec.reference_device and "overflow" in events(spec, inputs, budgets.attributes)
        else broken
    )
