"""Tracked error bounds hold for random formulas evaluated in low precision."""

import numpy as np
import pytest
from scipy import special

from optest import Precision
from optest.formats import dtypes
from optest.truth.model.evaluation import Model
from optest.truth.model.latitude import Latitude

ROWS = {"axis": -1, "keepdims": True}
STEPS = {
    "add": lambda a, b: a + b,
    "subtract": lambda a, b: a - b,
    "multiply": lambda a, b: a * b,
    "divide": lambda a, b: a / b,
    "scale": lambda a, b: 0.3 * a + 1.1,
    "maximum": np.maximum,
    "hypot": np.hypot,
    "logaddexp": np.logaddexp,
    "clip": lambda a, b: np.clip(a, -0.7, 1.3),
    "cube": lambda a, b: a**3,
    "exp": lambda a, b: np.exp(-abs(a)),
    "log": lambda a, b: np.log(abs(a)),
    "log1p": lambda a, b: np.log1p(a * a),
    "sqrt": lambda a, b: np.sqrt(abs(a)),
    "sin": lambda a, b: np.sin(a),
    "cos": lambda a, b: np.cos(a),
    "tanh": lambda a, b: np.tanh(a),
    "erf": lambda a, b: special.erf(a),
    "floor": lambda a, b: np.floor(a),
    "sum": lambda a, b: b * np.sum(a, **ROWS),
    "mean": lambda a, b: a - np.mean(a, **ROWS),
    "max": lambda a, b: a - np.max(a, **ROWS),
    "std": lambda a, b: b * np.std(a, **ROWS),
    "norm": lambda a, b: b * np.linalg.norm(a, **ROWS),
    "cumsum": lambda a, b: np.cumsum(a, axis=-1),
    "matmul": lambda a, b: a @ b.T,
}


def random_formula(rng):
    """Each step takes the one before it and any earlier value."""
    steps = [(str(rng.choice(list(STEPS))), rng.integers(2 + i)) for i in range(rng.integers(1, 7))]

    def formula(*inputs):
        values = list(inputs)
        for name, other in steps:
            values.append(STEPS[name](values[-1], values[other]))
        return values[-1]

    return formula, steps


@pytest.mark.parametrize("seed", range(4))
def test_bounds_hold_for_float32(seed):
    rng, relative_bounds = np.random.default_rng(seed), []
    for _ in range(250):
        formula, steps = random_formula(rng)
        scale, offset = rng.choice([0.01, 1, 30]), rng.choice([0, 0, 5])
        inputs = [(rng.standard_normal((24, 24)) * scale + offset).astype(np.float32) for _ in range(2)]
        with np.errstate(all="ignore"):
            got = formula(*inputs)
            p = Precision(dtypes.get("float32"), correlated=True)
            tracked = formula(*map(p.track, inputs))
            (bound,) = Model([tracked.step], p, Latitude()).bounds
            escaped = np.isfinite(got) & (np.abs(got - tracked.value) > bound) & np.isfinite(tracked.value)
            relative_bounds.append(np.median(bound / np.abs(tracked.value)))
        assert got.dtype == np.float32
        assert not escaped.any(), steps
    # An infinite bound would hold too.
    assert np.nanmedian(relative_bounds) < 1e-5
