import ml_dtypes
import numpy as np
import pytest

import optest
from optest.formats import dtypes


def test_bfloat16_rounds_to_nearest_even():
    ties = [1 + 2**-8, 1 + 3 * 2**-8, -(1 + 2**-8)]
    assert optest.to_bfloat16_bits(np.array(ties, np.float32)).tolist() == [0x3F80, 0x3F82, 0xBF80]


def test_float64_rounds_to_bfloat16_once():
    assert optest.to_bfloat16_bits(np.array([1 + 2**-8 + 2**-40])).tolist() == [0x3F81]


def test_every_bfloat16_survives_a_round_trip():
    bits = np.arange(1 << 16, dtype=np.uint16)
    values = optest.from_bfloat16_bits(bits)
    numbers = ~np.isnan(values)
    assert values.dtype == np.float32
    assert np.array_equal(optest.to_bfloat16_bits(values)[numbers], bits[numbers])
    assert np.isnan(optest.from_bfloat16_bits(optest.to_bfloat16_bits(values[~numbers]))).all()


def test_floats_are_not_taken_for_bits():
    with pytest.raises(TypeError, match="uint16"):
        optest.from_bfloat16_bits(np.ones(2, np.float32))


@pytest.mark.parametrize("name", dtypes.names(["floats", "float8"]))
def test_formats_agree_with_ml_dtypes(name):
    dtype = dtypes.get(name)
    info = ml_dtypes.finfo(dtype.numpy)
    assert (dtype.eps, dtype.tiny, dtype.max) == (float(info.eps), float(info.smallest_normal), float(info.max))


@pytest.mark.parametrize("name", ["float16", "float32", "float64"])
def test_ulp_is_the_gap_to_the_next_value(name):
    dtype = dtypes.get(name)
    bits = np.random.default_rng(0).integers(0, dtype.cast(dtype.max).view(dtype.unsigned), 5000, dtype.unsigned)
    low, high = (each.view(dtype.numpy).astype(np.float64) for each in (bits, bits + 1))
    assert np.array_equal(dtype.ulp(-low), high - low)


@pytest.mark.parametrize(
    ("first", "second", "wanted"),
    [("int8", "uint8", "int16"), ("float16", "bfloat16", "float32"), ("uint64", "int8", None), ("int8", "f32", None)],
)
def test_promotion(first, second, wanted):
    assert getattr(dtypes.promote(dtypes.get(first), dtypes.get(second)), "name", None) == wanted
