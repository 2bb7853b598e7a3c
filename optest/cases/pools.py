"""Values for elementwise ops. Each pool gives one flat array per input, all of one length."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from ..formats.dtypes import Array, Format
from .draw import Source

Sources = Sequence[Source]
# The reference as a function of flat float64 inputs.
Evaluate = Callable[[Sequence[Array]], Array]
Pool = Callable[[Sources, Evaluate], list[Array]]

_LONG = (1 << 15) + 3
_MOST_COMBINATIONS = 1 << 14
_STEPS = np.arange(-8, 9)


def _dense(sources: Sources, evaluate: Evaluate) -> list[Array]:
    return [each.dense(2 * _LONG if each.dtype.is_float and len(sources) == 1 else _LONG // 2) for each in sources]


def _all_bits(sources: Sources, evaluate: Evaluate) -> list[Array]:
    values = [np.array([False, True]) if s.dtype.kind == "bool" else s.dtype.all_values() for s in sources]
    return [each.ravel() for each in np.meshgrid(*values, indexing="ij")]


def _exponents(sources: Sources, evaluate: Evaluate) -> list[Array]:
    """Any bit pattern, against any other and against an ordinary value."""
    columns = [each.any_bits(_LONG) for each in sources]
    for i, each in enumerate(sources if len(sources) > 1 else ()):
        ordinary = columns[i][i :: len(sources) + 1]
        ordinary[:] = each.dense(ordinary.size)
    return columns


def _moderate(sources: Sources, evaluate: Evaluate) -> list[Array]:
    """The magnitudes at which series, range reductions and asymptotic forms take over from each other."""
    if not all(each.dtype.is_float for each in sources):
        return _exponents(sources, evaluate)
    half = _LONG // 2 if len(sources) == 1 else _LONG // 4
    return [np.concatenate([each.spread(half, -56, 66), each.spread(half, -12, 11)]) for each in sources]


def _runs(sources: Sources, evaluate: Evaluate) -> list[Array]:
    """Long runs of like values: a kernel may take a fast path only when a whole vector or warp qualifies."""
    if not all(each.dtype.is_float for each in sources):
        return [np.sort(each) for each in _dense(sources, evaluate)]
    count = _LONG // 8
    columns = [np.sort(np.append(each.dense(count), each.spread(count, -12, 11))) for each in sources]
    return [
        np.append(each, each[::-1] if i % 2 else each) if len(sources) > 1 else each for i, each in enumerate(columns)
    ]


def _around(points: Array, dtype: Format) -> Array:
    """Each point, its neighbours in the dtype, and values ever further from it."""
    points = dtype.round(points)[:, None]
    offsets = np.concatenate([_STEPS, *(sign * 1.7 * 4.0 ** np.arange(2, dtype.bits // 2.5) for sign in (1, -1))])
    return (points + offsets * dtype.ulp(points)).ravel()


def _against_dense(sources: Sources, values_for: Callable[[int], Array]) -> list[Array]:
    """Each input's chosen values in turn, while the others are ordinary."""
    blocks = []
    for i in range(len(sources)):
        chosen = values_for(i)
        blocks.append([chosen if j == i else other.dense(chosen.size) for j, other in enumerate(sources)])
    return [np.concatenate(column) for column in zip(*blocks, strict=True)]


def _landmarks(sources: Sources, evaluate: Evaluate) -> list[Array]:
    """Whole numbers, halves, powers of two, multiples of pi/2 and the spec's own values, with neighbours."""

    def values_for(i: int) -> Array:
        source = sources[i]
        if not source.dtype.is_float:
            return source.specials()
        powers = 2.0 ** np.arange(-26, 65)
        far = np.rint(source.spread(64, 5, 24))
        points = [np.arange(-64, 65) / 2, powers, -powers, far, far + 0.5, far * np.pi / 2]
        points += [np.arange(-8, 9) * np.pi / 2, np.array(source.input.special, float)]
        # Numbers of few significant bits are ties for some narrower type.
        fraction, exponent = np.frexp(source.spread(2048, -26, 17))
        bits = source.rng.integers(2, 26, 2048)
        short = np.ldexp(np.rint(np.ldexp(fraction, bits)), exponent - bits)
        return np.append(_around(np.concatenate(points), source.dtype), short)[:: len(sources)]

    return _against_dense(sources, values_for)


def _thresholds(sources: Sources, evaluate: Evaluate) -> list[Array]:
    """Inputs on either side of where the result overflows, underflows, changes sign or turns to NaN."""
    dtype = next(each.dtype for each in sources if each.dtype.is_float)
    limits = [dtype.tiny * dtype.eps / 2, dtype.tiny, dtype.max]

    def region(inputs: Sequence[Array]) -> Array:
        result = np.asarray(evaluate(inputs), np.float64)
        return np.where(np.isnan(result), 9, np.searchsorted(limits, np.abs(result)) * np.sign(result))

    exponents = np.arange(np.log2(dtype.tiny), np.log2(dtype.max), 0.25 if dtype.bits < 64 else 1.0)
    blocks = []
    for i, source in enumerate(sources):
        grid = np.sort(np.concatenate([-np.exp2(exponents), np.exp2(exponents), source.dense(256)]))
        grid = grid[source.allows(grid)] if source.dtype.is_float else grid[:0]
        others = [other.finish(other.dense(1 if len(sources) == 1 else 8)).astype(float)[:, None] for other in sources]
        table = np.broadcast_arrays(*others[:i], grid[None], *others[i + 1 :])
        regions = region([each.ravel() for each in table]).reshape(table[0].shape)
        rows, columns = (each[:: max(1, each.size // 48)] for each in np.nonzero(np.diff(regions)))
        low, high, start = grid[columns], grid[columns + 1], regions[rows, columns]
        fixed = [each[rows, 0] for each in others]
        for _ in range(min(dtype.bits, 54) if rows.size else 0):
            middle = low / 2 + high / 2
            same = region([*fixed[:i], middle, *fixed[i + 1 :]]) == start
            low, high = np.where(same, middle, low), np.where(same, high, middle)
        near = _around(low, dtype)
        repeated = [np.repeat(each, near.size // max(low.size, 1)) for each in fixed]
        blocks.append([*repeated[:i], near, *repeated[i + 1 :]])
    return [np.concatenate([each.dense(1), *column]) for each, *column in zip(sources, *blocks, strict=True)]


def _crossed(sources: Sources, few: bool) -> list[Array]:
    values = [each.specials(few) for each in sources]
    if np.prod([float(each.size) for each in values]) <= _MOST_COMBINATIONS:
        return [each.ravel() for each in np.meshgrid(*values, indexing="ij")]
    return [source.rng.choice(each, _MOST_COMBINATIONS) for source, each in zip(sources, values, strict=True)]


def _special(sources: Sources, evaluate: Evaluate) -> list[Array]:
    """Every combination of special values, then each among ordinary ones, in any lane of a vector."""
    crossed = _crossed(sources, few=False)
    order = sources[0].rng.permutation(np.tile(np.arange(crossed[0].size), max(1, 1024 // crossed[0].size)))
    mixed = _against_dense(sources, lambda i: np.repeat(sources[i].specials(), 8 if len(sources) > 1 else 1))
    return [np.concatenate([c[order], m, s.dense(67)]) for c, m, s in zip(crossed, mixed, sources, strict=True)]


def _few_special(sources: Sources, evaluate: Evaluate) -> list[Array]:
    return _crossed(sources, few=len(sources) > 1)


def _related(sources: Sources, evaluate: Evaluate) -> list[Array]:
    """Inputs that are equal, opposite, a few ULPs apart, or near whole multiples of each other."""
    first, count = sources[0], 4096
    if not first.dtype.is_float:
        base = first.any_bits(count)
        return [base, *(base + each.rng.integers(-1, 2, count).astype(base.dtype) for each in sources[1:])]
    base = first.dtype.round(np.concatenate([first.dense(count), first.any_bits(count), first.spread(count, -9, 9)]))
    columns = [base]
    for each in sources[1:]:
        ratio = each.rng.choice([1, 1, 1, 1, 2, 0.5, 1 / 3, 0.1, 1 / 7, 1.5, 1e-3], base.size) * each.signs(base.size)
        nudge = each.rng.choice([0, 0, 0, 1, -1, 2, -3, 17, -400], base.size) * first.dtype.eps
        columns.append(base * ratio * (1 + nudge) if each.dtype.is_float else each.dense(base.size))
    return columns


def _whole(sources: Sources, evaluate: Evaluate) -> list[Array]:
    """Small whole numbers and halves, for which kernels keep fast paths."""
    if len(sources) > 1:
        values = itertools.product(np.arange(-24, 25) / 2, repeat=2)
        first, second = np.array(list(values)).T
        return [np.append(each, each * 8) for each in (first, second, *(first[::-1],) * (len(sources) - 2))]
    return [np.arange(-1024, 1025) / 2]


POOLS: dict[str, Pool] = {
    "dense": _dense,
    "all-bits": _all_bits,
    "exponents": _exponents,
    "moderate": _moderate,
    "runs": _runs,
    "landmarks": _landmarks,
    "thresholds": _thresholds,
    "special": _special,
    "few-special": _few_special,
    "related": _related,
    "whole": _whole,
}
