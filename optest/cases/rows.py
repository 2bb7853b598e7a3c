"""Hard data for ops that combine elements. Each generator fills a (rows, length) array, one reduction a row."""

from collections.abc import Callable

import numpy as np

from ..formats.dtypes import Array
from .draw import Source

Rows = tuple[int, int]
Generator = Callable[[Source, Rows], Array]


def _positions(source: Source, shape: Rows) -> Array:
    """One position per row, in turn at the ends, near them and anywhere."""
    rows, length = shape
    anywhere = source.rng.integers(0, length, rows)
    choices = [length - 1, 0, anywhere, length - 2, 1, length - length % 8, anywhere, length // 2]
    return np.clip(np.choose(np.arange(rows) % len(choices), choices), 0, length - 1)


def _per_row(values: list[float], shape: Rows) -> Array:
    return np.resize(values, shape[0])[:, None]


def _normal(source: Source, shape: Rows) -> Array:
    return source.rng.standard_normal(shape)


def _dense(source: Source, shape: Rows) -> Array:
    return source.dense(shape) if source.input.range or not source.dtype.is_float else _normal(source, shape)


def _same_sign(source: Source, shape: Rows) -> Array:
    return np.abs(_dense(source, shape))


def _negative(source: Source, shape: Rows) -> Array:
    """Below zero, and so far below that every exp underflows."""
    if not source.dtype.is_float:
        return -np.abs(source.dense(shape)) - 1
    far = [-6.0, -120.0, -20.0] if source.reach else [-6.0, -120.0, -1000.0, -20.0, -30000.0]
    return np.minimum(_normal(source, shape), 4) + _per_row(far, shape)


def _offset(source: Source, shape: Rows) -> Array:
    """A mean that dwarfs the spread, but leaves it a few bits."""
    mean = 16.0 if source.reach else min(source.dtype.eps**-0.5 * 4, 1e7)
    return _normal(source, shape) + _per_row([mean, mean / 8, -mean, mean * 4], shape)


def _broad(source: Source, shape: Rows) -> Array:
    """A spread that saturates exp, and whose squares overflow float16."""
    return _normal(source, shape) * _per_row([8.0, 30.0] if source.reach else [40.0, 8.0, 400.0], shape)


def _small(source: Source, shape: Rows) -> Array:
    """A variance near the usual values of eps."""
    return _normal(source, shape) * _per_row([2e-3, 2e-2, 3e-4], shape)


def _tiny(source: Source, shape: Rows) -> Array:
    return _normal(source, shape) * max(source.dtype.tiny * 4, source.dtype.tiny**0.25 if source.dtype.max > 1e5 else 0)


def _large(source: Source, shape: Rows) -> Array:
    """Large, but with squares and their sums inside the compute type."""
    dtype = source.dtype
    if not dtype.is_float:
        return source.any_bits(shape)
    scale = dtype.max / 8 if dtype.max < 1e5 else 2.0**30 if dtype.bits < 64 else 2.0**140
    return np.clip(_normal(source, shape), -4, 4) * scale * _per_row([1.0, 1 / 64], shape)


def _mixed(source: Source, shape: Rows) -> Array:
    return source.spread(shape, -12, 6)


def _whole(source: Source, shape: Rows) -> Array:
    """Small whole numbers other than 0: their sums are exact, so one lost term shows at any length."""
    return source.rng.integers(1, 4, shape) * source.signs(shape)


def _ties(source: Source, shape: Rows) -> Array:
    values = _dense(source, (1, 3)).ravel()
    return source.rng.choice(np.append(values, values.dtype.type(0)), shape)


def _twins(source: Source, shape: Rows) -> Array:
    """Rows and columns in equal pairs, so that whatever is computed from them ties too."""
    rows, columns = (np.arange(n) // 2 for n in shape)
    return _dense(source, shape)[rows][:, columns]


def _close(source: Source, shape: Rows) -> Array:
    """Neighbours in the dtype, which any narrower type takes for ties."""
    dtype, steps = source.dtype, source.rng.integers(0, 8, shape)
    if not dtype.is_float:
        return dtype.numpy.type(dtype.max) - steps.astype(dtype.numpy)
    centres = dtype.round(_dense(source, (shape[0], 1)))
    return centres + steps * dtype.ulp(centres)


def _constant(source: Source, shape: Rows) -> Array:
    values = _dense(source, (shape[0], 1))
    values[1::4] = 0
    return np.repeat(values, shape[1], axis=1)


def _near_end(source: Source, shape: Rows) -> Array:
    """Close to an end of the domain, as a gate is that keeps a long memory. An input with no end keeps one sign."""
    low, high = source.input.domain or (-np.inf, np.inf)
    if not np.isfinite(high - low):
        return _same_sign(source, shape)
    gaps = source.rng.random(shape) * _per_row([1 / 128, 1 / 32, 1 / 1024], shape) * (high - low)
    return np.where(_per_row([1, 1, 1, 0], shape), high - gaps, low + gaps)


def _sorted(source: Source, shape: Rows) -> Array:
    values = np.sort(_dense(source, shape) * (3 if source.dtype.is_float else 1), axis=1)
    values[1::2] = values[1::2, ::-1]
    return values


def _planted(source: Source, shape: Rows, planted: Array) -> Array:
    values = _dense(source, shape)
    values[np.arange(shape[0]), _positions(source, shape)] = planted
    return values


def _spikes(source: Source, shape: Rows) -> Array:
    """One element that decides each row, so that skipping it shows however long the row is."""
    if not source.dtype.is_float:
        values = np.zeros(shape, source.dtype.numpy)
        values[np.arange(shape[0]), _positions(source, shape)] = source.dtype.max
        return np.where(np.arange(shape[0])[:, None] % 3 == 2, ~values, values)
    size = 12.0 if source.reach else max(24.0, shape[1] / 16)
    return _planted(source, shape, np.resize([size, size, -size], shape[0]))


def _extremes(source: Source, shape: Rows) -> Array:
    """Any value of the dtype. Only for ops that do no arithmetic."""
    values = source.any_bits(shape)
    chosen = source.rng.random(shape) < 0.3
    values[chosen] = source.rng.choice(source.specials(), np.count_nonzero(chosen))
    return np.where(np.isnan(values), 1, values) if source.dtype.is_float else values


def _lowest(source: Source, shape: Rows) -> Array:
    """Rows wholly at an end of the dtype, which beat any finite starting value. For the same ops."""
    f = source.dtype
    if not f.is_float:
        return np.repeat(np.resize(np.array([f.min, f.max], f.numpy), (shape[0], 1)), shape[1], axis=1)
    return _per_row([f.min, f.max], shape) * source.rng.uniform(0.5, 1, shape)


def _own_special(source: Source, shape: Rows) -> Array:
    own = [each for each in source.input.special if source.dtype.is_float or np.isfinite(each)]
    return _planted(source, shape, np.resize(own, shape[0])) if own else _dense(source, shape)


def _nonfinite(value: float) -> Generator:
    def generate(source: Source, shape: Rows) -> Array:
        values = _planted(source, shape, value)
        # A clean row shows a value that leaks between rows; a second copy tests ties and inf - inf.
        values[6::9] = _dense(source, values[6::9].shape)
        values[7::9, shape[1] // 3] = value
        values[8::9, shape[1] // 3] = -value
        return values

    return generate


def _masked(source: Source, shape: Rows) -> Array:
    """Long runs of -inf at the start, at the end and throughout, as attention masks leave."""
    values, columns = _dense(source, shape), np.arange(shape[1])
    masks = [columns < shape[1] * 0.8 - 1, columns > shape[1] // 5, columns != shape[1] - 1, columns >= 0]
    values[np.resize(masks, shape)] = -np.inf
    return values


GENERATORS: dict[str, Generator] = {
    "dense": _dense,
    "same-sign": _same_sign,
    "balanced": _dense,  # the builder then scales it
    "negative": _negative,
    "offset": _offset,
    "broad": _broad,
    "small": _small,
    "tiny": _tiny,
    "large": _large,
    "mixed": _mixed,
    "whole": _whole,
    "ties": _ties,
    "twins": _twins,
    "close": _close,
    "constant": _constant,
    "near-end": _near_end,
    "all-small": _small,
    "sorted": _sorted,
    "spikes": _spikes,
    "extremes": _extremes,
    "lowest": _lowest,
    "special": _own_special,
    "nan": _nonfinite(np.nan),
    "inf": _nonfinite(np.inf),
    "minus-inf": _nonfinite(-np.inf),
    "masked": _masked,
}
# Data that every input gets at once. The rest go to one input, while the others stay ordinary.
SHARED = frozenset({"dense", "balanced", "near-end", "same-sign", "whole", "ties", "mixed", "extremes"})
