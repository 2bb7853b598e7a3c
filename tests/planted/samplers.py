"""Samplers that are slightly off, clipped, coarse, dependent or careless with their seed."""

from functools import partial

import numpy as np

from .bug import BF16, F16, F32, F64, Bug, position, through

Sampler = partial(Bug, check="distribution", finding="distribution")


def noise(wrong):
    """The standard normal draws are changed before they are scaled."""

    def change(base, mean, std, *, seed):
        z = base(np.zeros_like(mean), np.ones_like(std), seed=seed)
        return mean + std * wrong(z.ravel()).reshape(z.shape)

    return change


def seeded(wrong):
    return lambda base, *parameters, seed: base(*parameters, seed=wrong(seed))


def sum_of_twelve(z):
    rng = np.random.default_rng(abs(int(z[0] * 1e9)))
    return sum(rng.random(z.size, F32) for _ in range(12)) - 6


def shared_radius(z):
    """The second of each Box-Muller pair is the mirror of the first."""
    return np.where(position(z) % 2, -np.roll(z, 1), z)


def global_stream(state, base, *parameters, seed):
    state["calls"] = state.get("calls", 0) + 1
    return base(*parameters, seed=seed + (state["calls"] << 32))


def seed_is_offset(base, mean, std, *, seed):
    stream = np.random.default_rng(seed >> 8).standard_normal(mean.size + 256)
    return mean + std * stream[seed % 256 :][: mean.size].reshape(mean.shape)


def sixteen_bits(base, low, high, *, seed):
    return low + (high - low) * (np.floor(base(low * 0, low * 0 + 1, seed=seed) * 2**16) / 2**16)


def rounds_up_to_high(base, low, high, *, seed):
    return (low + (high - low) * np.random.default_rng(seed).random(low.shape, F32)).astype(low.dtype)


def normalises_gammas(base, alpha, *, seed):
    draws = np.random.default_rng(seed).standard_gamma(alpha).astype(F32)
    return draws / draws.sum(-1, keepdims=True)


def never_rejects(base, alpha, *, seed):
    d = alpha - 1 / 3
    proposal = d * (1 + np.random.default_rng(seed).standard_normal(alpha.shape) / np.sqrt(9 * d)) ** 3
    return np.where((alpha >= 1) & (proposal > 0), proposal, base(alpha, seed=seed))


def column_major_std(base, mean, std, *, seed):
    return base(mean, std.ravel("K").reshape(std.shape), seed=seed)


def short_tail_repeats(z):
    """The draws after the last whole vector come from one counter."""
    return np.where(position(z) >= z.size - z.size % 8, z[-1:], z)


def first_row(base, alpha, *, seed):
    return base(np.broadcast_to(alpha[:1], alpha.shape), seed=seed)


BUGS = [
    Sampler("column-major-std", "normal", F32, column_major_std, raw=True),
    Sampler("one-lane-is-wide", "normal", F32, noise(lambda z: np.where(position(z) % 32 == 31, z * 1.1, z))),
    Sampler("tail-repeats", "normal", F32, noise(short_tail_repeats), check="shapes", finding="dependence"),
    Sampler("std-1%-high", "normal", F32, noise(lambda z: z * 1.01)),
    Sampler("std-2%-low", "normal", BF16, noise(lambda z: z * 0.98)),
    Sampler("mean-off", "normal", F16, noise(lambda z: z + 0.012)),
    Sampler("clipped-at-4", "normal", F32, noise(lambda z: np.clip(z, -4, 4))),
    Sampler("sum-of-twelve", "normal", F32, noise(sum_of_twelve)),
    Sampler("drawn-in-half", "normal", F32, noise(lambda z: through(z, F16))),
    Sampler("log-of-zero", "normal", F32, noise(lambda z: np.where(abs(z) > 4.4, np.inf, z)), finding="support"),
    Sampler("mirrored-pairs", "normal", F32, noise(shared_radius), finding="dependence"),
    Sampler("counter-wraps", "normal", F64, noise(lambda z: np.resize(z[: 1 << 18], z.size)), finding="dependence"),
    Sampler("correlated", "normal", F32, noise(lambda z: (z + 0.03 * np.roll(z, 32)) / 1.00045), finding="dependence"),
    Sampler("odd-one-out", "normal", F32, noise(lambda z: z * (position(z) < z.size // 2 * 2)), check="shapes"),
    Sampler("seed-is-offset", "normal", F32, seed_is_offset, finding="seed"),
    Sampler("seed-made-odd", "uniform", F32, seeded(lambda seed: seed | 1), finding="seed"),
    Sampler("global-stream", "uniform", F64, global_stream, finding="seed", stateful=True),
    Sampler("rounds-up-to-high", "uniform", BF16, rounds_up_to_high, finding="checker", raw=True),
    Sampler("sixteen-bits", "uniform", F32, sixteen_bits),
    Sampler("never-rejects", "gamma", F32, never_rejects),
    Sampler("alpha-1%-high", "gamma", F32, lambda f, alpha, seed: f(alpha * 1.01, seed=seed)),
    Sampler("floors-draws", "gamma", F32, lambda f, alpha, seed: np.maximum(f(alpha, seed=seed), 1e-20)),
    Sampler("first-row", "gamma", F16, first_row),
    Sampler("gammas-underflow", "dirichlet", F32, normalises_gammas, finding="support"),
    Sampler("alpha-plus-eps", "dirichlet", F32, lambda f, alpha, seed: f(alpha + 1e-4, seed=seed)),
]
