"""Gradients at ties. A tied maximum may share its gradient among the winners in any way, but the shares add up.

Nudging the inputs breaks each tie one way or another. That shows which elements may vary, and which sums may not.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ..formats.dtypes import FLOAT64, Array
from ..judge.compare import Comparison, Expected, compare
from .precision import Precision

# From the inputs and the cotangents, the gradients.
Gradients = Callable[[Sequence[Array], Sequence[Array]], Sequence[Array]]

_NUDGE, _NUDGE_AT_ZERO = 2.0**-34, 2.0**-100
_PAIRS_OF_NUDGES = 2
# A smooth gradient changes by less than this share of itself under a nudge.
_SMOOTH = 2.0**-14
# A share is rounded a few times, as the cotangent is divided, stored and added to others.
_ROUNDINGS_OF_A_SHARE = 4


def _flat(arrays: Sequence[Array]) -> Array:
    return np.concatenate([np.ravel(each) for each in arrays])


def _nudged(
    gradients: Gradients, inputs: Sequence[Array], dy: Sequence[Array], rng: np.random.Generator
) -> tuple[Array, Array]:
    """Per nudge and element, the gradient under the positive part of the cotangents, and under the negative."""
    parts = [[part(each, 0.0) for each in dy] for part in (np.maximum, np.minimum)]
    found = []
    for _ in range(_PAIRS_OF_NUDGES):
        nudges = [rng.uniform(-1, 1, x.shape) * (np.abs(x) * _NUDGE + _NUDGE_AT_ZERO) for x in inputs]
        for side in (1, -1):
            moved = [
                np.where(np.isfinite(x), x + side * nudge, x) if x.dtype.kind == "f" else x
                for x, nudge in zip(inputs, nudges, strict=True)
            ]
            found.append([_flat(gradients(moved, part)) for part in parts])
    positive, negative = np.moveaxis(np.array(found), 1, 0)
    return positive, negative


def allowing_any_share(
    comparisons: Sequence[Comparison],
    gradients: Gradients,
    inputs: Sequence[Array],
    wrt: Sequence[int],
    dy: Sequence[Array],
    p: Precision,
    rng: np.random.Generator,
) -> list[Comparison]:
    """The comparisons, with each tied element held to every valid gradient and not just to the reference's."""
    positive, negative = _nudged(gradients, inputs, dy, rng)
    whole, size = positive + negative, np.abs(positive) + np.abs(negative)
    own = _flat([np.broadcast_to(c.expected.budget, c.got.shape) for c in comparisons])
    largest, most = np.fmax.reduce(size, axis=None, initial=0.0), size.max(axis=0, initial=0.0)
    own = np.where(own < np.inf, own, 0.0) + _NUDGE_AT_ZERO / _NUDGE * largest
    # A budget that is near a gradient's own size may come from this very tie, and must not hide it.
    noise = np.minimum(own, most / 4 + _SMOOTH * largest)
    varies = np.maximum(np.ptp(positive, axis=0), np.ptp(negative, axis=0)) > _SMOOTH * most + noise
    if not varies.any():
        return list(comparisons)
    # Elements tie where their inputs are equal, or opposite, as in the largest magnitude.
    x, got = _flat([inputs[i] for i in wrt]), _flat([c.got for c in comparisons])
    tie = np.unique(np.abs(x), return_inverse=True)[1]

    def totals(values: Array) -> Array:
        """At each element, the sum over those that it ties with."""
        return np.array([np.bincount(tie, row)[tie] for row in np.atleast_2d(values)])

    is_open = (totals(varies)[0] > 0) & np.isfinite(totals(size)).all(axis=0)
    high = totals(np.maximum(positive, 0) + np.maximum(negative, 0)).max(axis=0)
    low = totals(np.minimum(positive, 0) + np.minimum(negative, 0)).min(axis=0)
    # An element that always gets something has a gradient of its own, on top of any share.
    beside = np.where(totals(size.min(axis=0) > 0)[0] > 0, high - low, 0.0)
    rounding = _ROUNDINGS_OF_A_SHARE * (2 * p.u + p.s) * (high - low) + p.narrowing(0.0) + p.tiny
    value, budget = (high + low) / 2, (high - low) / 2 + beside + rounding + own
    signs = np.where(x < 0, -1.0, 1.0)
    sums = totals(whole * signs)
    is_fixed = np.ptp(sums, axis=0) <= _SMOOTH * (high - low)
    # Where the reference has no gradient and nothing is shared out, the point is singular and no tie.
    has_none = np.isnan(_flat([c.expected.value for c in comparisons]))
    shared_out = totals(np.where(has_none, whole[0] * signs, 0.0))[0]
    is_open &= ~has_none | (is_fixed & (np.abs(shared_out) > _SMOOTH * (high - low)))
    each = own + p.narrowing(0.0) + p.tiny + FLOAT64.eps * (high - low)
    slack = rounding + totals(each)[0] + np.ptp(sums, axis=0)
    is_in_doubt = totals(has_none | _flat([c.wrong for c in comparisons]))[0] > 0
    is_off = is_in_doubt & is_fixed & ~(np.abs(totals(got * signs)[0] - sums[0]) <= slack)
    value, budget = np.where(is_off, whole.mean(axis=0), value), np.where(is_off, own, budget)
    ends = np.cumsum([c.got.size for c in comparisons])[:-1]
    pieces = zip(comparisons, *(np.split(each, ends) for each in (is_open, value, budget)), strict=True)
    return [
        compare(
            c.got,
            c.expected.patched(mask.reshape(c.got.shape), Expected(*(e.reshape(c.got.shape) for e in rest))),
            c.dtype,
            p.flushes,
        )
        for c, mask, *rest in pieces
    ]
