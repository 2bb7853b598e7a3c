import ml_dtypes
import numpy as np
import pytest

import optest

FLOATS = [np.float64, np.float32, np.float16, ml_dtypes.bfloat16]


def stepped(x, steps):
    return (x.view(f"i{x.itemsize}") + steps).astype(f"i{x.itemsize}").view(x.dtype)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("size", [1, 100, 200_003])
def test_ulps_are_counted_exactly(dtype, size):
    x = np.random.default_rng(size).uniform(1.1, 1.8, size).astype(dtype)
    optest.assert_close(stepped(x, 2), x, ulp=2)
    wrong = stepped(x, 2)
    wrong[-1] = stepped(x, -3)[-1]
    with pytest.raises(AssertionError, match=rf"1 of {size} .*\[{size - 1}\].*\(3 ULP\)"):
        optest.assert_close(wrong, x, ulp=2)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("seed", range(8))
def test_rtol_and_atol_agree_with_numpy_in_float64(dtype, seed):
    rng = np.random.default_rng(seed)
    shape = (300, 301) if seed % 2 else (7, 9)
    expected = (rng.standard_normal(shape) * 10.0 ** rng.integers(-3, 3, shape)).astype(dtype)
    actual = (expected.astype(float) * (1 + 0.011 * rng.uniform(-1, 1, shape))).astype(dtype).T.copy().T
    for array in (actual, expected):
        array.flat[rng.integers(0, array.size, 3)] = [np.nan, np.inf, -np.inf]
    count = np.count_nonzero(~np.isclose(actual.astype(float), expected.astype(float), 0.01, 1e-4, equal_nan=True))
    with pytest.raises(AssertionError, match=f"^{count} of"):
        optest.assert_close(actual, expected, rtol=0.01, atol=1e-4)


@pytest.mark.parametrize("tolerance", [{}, {"ulp": 1e9}, {"rtol": 10, "atol": 1e30}])
@pytest.mark.parametrize("length", [3, 100_000])
def test_special_values_match_only_themselves(tolerance, length):
    special = np.resize(np.array([np.nan, np.inf, -np.inf]), length)
    optest.assert_close(special, special.copy(), **tolerance)
    for got, want in [(1, np.nan), (np.nan, 1), (1, np.inf), (np.inf, 1), (np.inf, -np.inf)]:
        with pytest.raises(AssertionError):
            optest.assert_close(np.full(length, got, float), np.full(length, want, float), **tolerance)


def test_a_wider_expectation_is_rounded_once():
    optest.assert_close(np.array([0.1, np.inf], np.float16), np.array([0.1, 1e6]), ulp=0)


def test_integers_are_exact_past_float64():
    with pytest.raises(AssertionError, match="9007199254740993"):
        optest.assert_close(np.array([2**53]), np.array([2**53 + 1]))
    optest.assert_close(np.array([3], np.uint8), np.array([5], np.uint8), atol=2)


def test_shapes_do_not_broadcast():
    with pytest.raises(AssertionError, match="shape"):
        optest.assert_close(np.ones((2, 1)), np.ones(2))
    optest.assert_close(np.ones((0, 3)), np.ones((0, 3)))
    optest.assert_close(1.0, 1.0)


@pytest.mark.parametrize("tolerance", [{"ulp": 1, "rtol": 1}, {"atol": -1}, {"rtol": float("nan")}])
def test_bad_tolerances_are_refused(tolerance):
    with pytest.raises(optest.UsageError):
        optest.assert_close(1.0, 1.0, **tolerance)
