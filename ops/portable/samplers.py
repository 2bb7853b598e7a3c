"""Samplers. They draw in float64 and round once."""

from typing import Any

from optest import Array

from .library import Library
from .table import op


def _log_gamma(xp: Library, rng: Any, alpha: Array) -> Array:
    """The log of a gamma draw, which for a small alpha is far below what float64 holds."""
    boosted = rng.standard_gamma(alpha + 1, alpha.shape)
    return xp.log(boosted) + xp.log1p(-rng.random(alpha.shape)) / alpha


@op("gamma", wide=True)
def gamma(xp: Library, alpha: Array, *, seed: int) -> Array:
    return xp.exp(_log_gamma(xp, xp.random.default_rng(seed), alpha))


@op("dirichlet", wide=True)
def dirichlet(xp: Library, alpha: Array, *, seed: int) -> Array:
    logs = _log_gamma(xp, xp.random.default_rng(seed), alpha)
    terms = xp.exp(logs - logs.max(axis=-1, keepdims=True))
    return terms / terms.sum(axis=-1, keepdims=True)


@op("normal", wide=True)
def normal(xp: Library, mean: Array, std: Array, *, seed: int) -> Array:
    return mean + std * xp.random.default_rng(seed).standard_normal(mean.shape)


@op("uniform", wide=True)
def uniform(xp: Library, low: Array, high: Array, *, seed: int) -> Array:
    # A draw just under `high` must not round up to it.
    last = xp.rounded(high - xp.maximum(xp.abs(high) * 0.6, (high - low) * (high == 0)) * xp.eps)
    return xp.minimum(low + (high - low) * xp.random.default_rng(seed).random(low.shape), last)


@op("bernoulli", wide=True)
def bernoulli(xp: Library, p: Array, *, seed: int) -> Array:
    return (xp.random.default_rng(seed).random(p.shape) < p).astype(p.dtype)


@op("exponential", wide=True)
def exponential(xp: Library, rate: Array, *, seed: int) -> Array:
    return -xp.log1p(-xp.random.default_rng(seed).random(rate.shape)) / rate


@op("beta", wide=True)
def beta(xp: Library, a: Array, b: Array, *, seed: int) -> Array:
    return dirichlet(xp, xp.stack([a, b], axis=-1), seed=seed)[..., 0]


@op("poisson", wide=True)
def poisson(xp: Library, rate: Array, *, seed: int) -> Array:
    return xp.random.default_rng(seed).poisson(rate, rate.shape).astype(rate.dtype)


@op("categorical", wide=True)
def categorical(xp: Library, probabilities: Array, *, seed: int) -> Array:
    fraction = xp.random.default_rng(seed).random((*probabilities.shape[:-1], 1))
    totals = xp.cumsum(probabilities, axis=-1)
    return xp.sum(totals[..., :-1] <= fraction * totals[..., -1:], axis=-1)


@op("randint", ("int64", "int32"))
def randint(xp: Library, low: Array, high: Array, *, seed: int) -> Array:
    bits = xp.random.default_rng(seed).integers(0, 1 << 62, low.shape)
    return (low + bits % (high.astype(xp.int64) - low)).astype(low.dtype)


@op("dropout", wide=True)
def dropout(xp: Library, x: Array, *, p: float, seed: int) -> Array:
    return xp.where(xp.random.default_rng(seed).random(x.shape) < p, 0, x / (1 - p))
