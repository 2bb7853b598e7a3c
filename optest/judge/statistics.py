"""Tests of a random sample. Each takes its false-alarm probability and returns what is wrong, if anything."""

from typing import Any

import numpy as np

from ..formats.dtypes import Array, Format

_TAIL_DRAWS = 100  # the least expected in a tail that is tested
_GRID = 1024
_LANES = 32
_OUTER_DRAWS = 18  # in each of two tails: a right sample leaves both empty with probability e^-36
# Draws made from 23 or 24 random bits repeat with probability 2^-23. This leaves them a factor of 8.
_COARSEST_MASS = 2.0**-20


def cdf_gap(draws: int, alpha: float) -> float:
    """The Dvoretzky-Kiefer-Wolfowitz band: a right sample strays further with probability `alpha`."""
    return float(np.sqrt(np.log(2 / alpha) / (2 * draws)))


def _is_discrete(law: Any) -> bool:
    return hasattr(law, "pmf")


def _around(points: Array, law: Any, dtype: Format) -> tuple[Array, Array]:
    """How far below and above each point the true draw may have been."""
    if _is_discrete(law):
        return points, points
    slack = dtype.ulp(points) + 4 * dtype.compute.ulp(points)
    # Kernels flush draws that underflow, or lift them to the smallest normal.
    slack = np.where(np.abs(points) <= dtype.tiny, 2 * dtype.tiny, slack)
    return points - slack, points + slack


def cdf_bounds(points: Array, law: Any, dtype: Format) -> tuple[Array, Array]:
    """The least and the most that P(draw <= point) can be for a right sampler."""
    low, high = _around(points, law, dtype)
    return law.cdf(low), law.cdf(high)


def support(ordered: Array, law: Any, dtype: Format) -> str | None:
    """Every draw is a number that the distribution can give. `ordered` is sorted, so NaN comes last."""
    if not np.isfinite(ordered[[0, -1]]).all():
        bad = ordered[~np.isfinite(ordered)]
        return f"{bad.size} of {ordered.size} draws are not finite, such as {bad[0]}"
    low, high = law.support()
    if ordered[0] < low or ordered[-1] > high:
        return f"draws span [{ordered[0]:.9g}, {ordered[-1]:.9g}], outside the support [{low:.9g}, {high:.9g}]"
    if _is_discrete(law) and (impossible := (values := np.unique(ordered))[law.pmf(values) == 0]).size:
        return f"drew {impossible[0]:.9g}, which has probability 0"
    return None


def _quantile_points(ordered: Array, law: Any, dtype: Format) -> Array:
    points = np.unique(ordered[np.linspace(0, ordered.size - 1, _GRID).astype(int)])
    # Just below a draw, the empirical CDF has not yet made its step.
    return np.concatenate([points, points - (0.5 if _is_discrete(law) else dtype.ulp(points) / 4)])


def _gaps(ordered: Array, law: Any, dtype: Format) -> tuple[Array, Array, Array]:
    """Some points, the empirical CDF at each, and how far that is from the true one."""
    points = _quantile_points(ordered, law, dtype)
    seen = np.searchsorted(ordered, points, side="right") / ordered.size
    low, high = cdf_bounds(points, law, dtype)
    return points, seen, np.maximum(low - seen, seen - high)


def largest_gap(ordered: Array, law: Any, dtype: Format) -> float:
    """How far the empirical CDF strays. NaN draws count as lying above every number."""
    return float(np.fmax.reduce(_gaps(ordered, law, dtype)[2], initial=np.mean(np.isnan(ordered))))


def band(ordered: Array, law: Any, dtype: Format, alpha: float) -> str | None:
    """The empirical CDF stays near the true one."""
    points, seen, gaps = _gaps(ordered, law, dtype)
    allowed = cdf_gap(ordered.size, alpha)
    if np.isnan(gaps).any():
        raise ValueError("the distribution's cdf returned NaN")
    if gaps[i := gaps.argmax()] <= allowed:
        return None
    return (
        f"P(draw <= {points[i]:.7g}): got {seen[i]:.4f}, wanted {float(law.cdf(points[i])):.4f}, "
        f"allowed error {allowed:.4f}"
    )


def tails(ordered: Array, law: Any, dtype: Format, alpha: float) -> str | None:
    """Exact binomial tests of the mass beyond fixed points, which are far sharper than the band in the tails."""
    from scipy.stats import binom

    n = ordered.size
    masses = np.geomspace(_TAIL_DRAWS / n, 0.5, 12)
    # The last pair lies so far out that a right sampler seldom reaches it: it finds rare outliers.
    masses = np.append(masses, 1e-3 / n)
    points = np.concatenate([law.ppf(masses), law.ppf(1 - masses)]).astype(np.float64)
    below = np.searchsorted(ordered, points, side="right")
    low, high = cdf_bounds(points, law, dtype)
    chance = np.fmin(binom.cdf(below, n, low), binom.sf(below - 1, n, high))
    if not (chance < alpha / (2 * points.size)).any():
        return None
    i = np.nanargmin(chance)
    wanted = n * float(law.cdf(points[i]))
    side, got, wanted = ("<=", below[i], wanted) if i < masses.size else (">", n - below[i], n - wanted)
    return f"draws {side} {points[i]:.7g}: got {got} of {n}, wanted about {wanted:.4g}"


def spread(ordered: Array, law: Any, dtype: Format, alpha: float) -> str | None:
    """Both tails together, which is sharper than either for a wrong scale or clipped draws."""
    from scipy.stats import binom

    n = ordered.size
    masses = np.geomspace(min(_OUTER_DRAWS / n, 0.25), 0.25, 12)
    left, right = (np.asarray(law.ppf(each), np.float64) for each in (masses, 1 - masses))
    outside = np.searchsorted(ordered, left, side="right") + n - np.searchsorted(ordered, right, side="right")
    (left_low, left_high), (right_low, right_high) = cdf_bounds(left, law, dtype), cdf_bounds(right, law, dtype)
    least, most = np.clip([left_low + 1 - right_high, left_high + 1 - right_low], 0, 1)
    chance = np.fmin(binom.cdf(outside, n, least), binom.sf(outside - 1, n, most))
    if not (chance < alpha / (2 * masses.size)).any():
        return None
    i = np.nanargmin(chance)
    wanted = n * float(law.cdf(left[i]) + 1 - law.cdf(right[i]))
    return f"draws outside ({left[i]:.7g}, {right[i]:.7g}]: got {outside[i]} of {n}, wanted about {wanted:.4g}"


def mass_at(points: Array, law: Any, dtype: Format) -> Array:
    """The most probability that a right sampler of a continuous law can put on each of these values."""
    low, high = _around(points, law, dtype)
    # A draw near 0 may be the sum of a location and an offset, and is then as coarse as they are.
    slack = 4 * dtype.ulp(np.abs(law.ppf(0.25)) + np.abs(law.ppf(0.75)))
    return np.minimum(law.cdf(high + slack) - law.cdf(low - slack) + _COARSEST_MASS, 1.0)


def repeats(ordered: Array, law: Any, dtype: Format, alpha: float) -> str | None:
    """No value recurs more often than rounding explains, as it does with a clamp or too few random bits."""
    from scipy.stats import binom

    # 16-bit samplers commonly start from as few random bits as their format holds.
    if _is_discrete(law) or not dtype.is_float or dtype.bits < 32:
        return None
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    counts, n = np.diff(starts, append=ordered.size), ordered.size
    suspects = np.flatnonzero(counts > 4)
    suspects = suspects[np.argsort(-counts[suspects], kind="stable")[:_GRID]]
    if not suspects.size:
        return None
    points, counts = ordered[starts[suspects]], counts[suspects]
    # Each of the n draws names a value, which the others then have to hit.
    chance = binom.sf(counts - 2, n - 1, mass_at(points, law, dtype))
    if not (chance < alpha / n).any():
        return None
    i = np.nanargmin(chance)
    return f"drew exactly {points[i]:.9g} {counts[i]} times in {n}, more often than rounding to {dtype.name} explains"


def _features(sample: Array) -> list[Array]:
    """Two centred 0/1 summaries of each draw in a (draws, columns) sample: is it high, and is it far out."""
    quartiles = np.quantile(sample[:: max(1, len(sample) // 16384)], [0.25, 0.5, 0.75], axis=0)
    # In a sample of two values the median may be the upper one.
    high = np.where((sample > quartiles[1]).any(axis=0), sample > quartiles[1], sample >= quartiles[1])
    far = (sample < quartiles[0]) | (sample > quartiles[2])
    return [(each - each.mean(axis=0)).astype(np.float32).ravel() for each in (high, far)]


def _strongest_lag(a: Array, b: Array, alpha: float, first_lag: int) -> tuple[int, float] | None:
    from scipy import fft

    n = a.size
    size = fft.next_fast_len(2 * n, real=True)
    spectrum = fft.rfft(a, size)
    sums = fft.irfft(np.conj(spectrum) * (spectrum if b is a else fft.rfft(b, size)), size)[first_lag:n]
    # Azuma's inequality, for products of independent centred terms whose range is at most max|a|.
    pairs = np.arange(n - first_lag, 0, -1, dtype=np.float32)
    limit = float(np.abs(a).max()) * np.sqrt(pairs * np.float32(np.log(2 * n / alpha) / 2)) + 64
    lag = int((np.abs(sums) / limit).argmax())
    if abs(sums[lag]) <= limit[lag]:
        return None
    return lag + first_lag, float(sums[lag] / (pairs[lag] * a.std() * b.std()))


def independence(sample: Array, alpha: float) -> str | None:
    """No draw says anything about one at any distance, which also rules out repeated blocks."""
    features = _features(sample)
    for feature, what in zip(features, ("values", "magnitudes"), strict=True):
        if found := _strongest_lag(feature, feature, alpha / 2, first_lag=1):
            return f"the {what} of draws {found[0]} apart are dependent, with correlation {found[1]:.3f}"
    return None


def lanes(sample: Array, alpha: float) -> str | None:
    """The rows at one position of a vector or warp are distributed as the others are."""
    from scipy.stats import hypergeom

    column = sample[: len(sample) - len(sample) % _LANES, 0]
    if not column.size:
        return None
    low, median, high = np.quantile(column, [0.04, 0.5, 0.96])
    for marked, what in ((column > median, "above the median"), ((column < low) | (column > high), "in the tails")):
        # The marks depend on the values alone, so for independent draws every placing of them is as likely.
        counts = marked.reshape(-1, _LANES).sum(axis=0)
        law = hypergeom(column.size, counts.sum(), column.size // _LANES)
        lane = int(np.abs(counts - counts.mean()).argmax())
        if min(law.cdf(counts[lane]), law.sf(counts[lane] - 1)) < alpha / (4 * _LANES):
            return f"draws {lane}, {lane + _LANES}, ...: got {counts[lane]} {what}, wanted about {counts.mean():.0f}"
    return None


def unrelated(sample: Array, other: Array, alpha: float) -> str | None:
    """Two samples share no stretch of draws, at any offset."""
    a, b = _features(sample)[0], _features(other)[0]
    found = _strongest_lag(a, b, alpha / 2, first_lag=0) or _strongest_lag(b, a, alpha / 2, first_lag=1)
    return found and f"another seed gives related draws: correlation {found[1]:.3f} at offset {found[0]}"
