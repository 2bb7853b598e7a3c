import collections
import math
import random
import re
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from requirements import needs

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


@pytest.mark.parametrize(
    "tolerance",
    [{"ulp": 1, "rtol": 1}, {"atol": -1}, {"rtol": math.nan}, {"ulp": math.inf}, {"atol": "1"}, {"rtol": np.ones(2)}],
)
def test_bad_tolerances_are_refused(tolerance):
    with pytest.raises(optest.UsageError):
        optest.assert_close(1.0, 1.0, **tolerance)


Pair, Swapped = collections.namedtuple("Pair", "low high"), collections.namedtuple("Swapped", "high low")
ONES, EXACTLY = np.ones(3, np.float32), {"rtol": 0, "atol": 0}


def masked(values, mask):
    return np.ma.array(values, mask=mask)


AGREEING = {
    "byte orders": (np.array([1, 4], ">f4"), np.array([1, 4], "<f4"), {"ulp": 0}),
    "big-endian neighbours": (stepped(ONES, 1).astype(">f4"), ONES.astype(">f4"), {"ulp": 1}),
    "what a mask hides": (masked([1, np.nan], [0, 1]), masked([1.0, 7], [0, 1]), {}),
    "a long masked array": (*[masked(np.ones(100_000, "f4"), np.arange(100_000) == 1)] * 2, {}),
    "an empty mask": (masked(ONES, False), ONES, {}),
    "a matrix": (np.eye(2).view(np.matrix), np.eye(2), {}),
    "each item by its dtype": ((stepped(ONES, 3), np.arange(2)), [np.ones(3), [0, 1]], {}),
    "fields by name": (Pair(1, 2), Swapped(2, 1), {}),
    "dicts in any order": ({"a": ONES, "b": (None, 2)}, {"b": [None, 2], "a": ONES}, {}),
    "ragged lists": ([[1.0], [2.0, 3.0]], [[1], [2, 3]], {}),
    "rows": (np.ones((2, 3)), [ONES, ONES], {}),
    "integers among floats": (np.float32([0, 0.1]), [0, 0.1], {}),
    "large integers": (np.array([2**63 + 1, 1], "u8"), [2**63 + 1, 1], {}),
    "huge integers": ([2**100, -1], [2**100 + 2, -1], {"atol": 2}),
    "objects": (np.array([2**70, 1], object), [2**70, 1], {}),
    "one rounding of an integer": (np.float32(2**60 + 2**37), 2**60 + 2**36 + 1, {"ulp": 0}),
    "scalars": (ml_dtypes.bfloat16(0.1), 0.1, {}),
    "the top of a format with no infinity": (np.array(416, ml_dtypes.float8_e4m3fn), 448.0, {}),
    "a NumPy tolerance": (1.0, 1.5, {"atol": np.array(0.5, np.float32)}),
}
DIFFERING = {
    "big-endian": (np.array([1], ">f4"), np.array([4], ">f4"), {}, "got 1.0, wanted 4.0"),
    "masked NaNs": (np.ma.masked_invalid(np.full(3, np.nan)), ONES, {"rtol": 1e-5}, "only actual is masked"),
    "other masks": (masked(ONES, [0, 0, 1]), masked(ONES, [0, 1, 1]), {}, "First at [1]: only expected"),
    "beside a mask": (masked([1, 2, 3], [1, 0, 0]), masked([1, 2, 4], [1, 0, 0]), {}, "Worst at [2]"),
    "all masked": (masked(ONES, True), masked(ONES, True), {}, "nothing was compared"),
    "a masked row": ([masked(ONES, [0, 1, 0])], np.ones((1, 3)), {}, "item [0]: the masks differ"),
    "a matrix": (np.eye(2).view(np.matrix), np.ones((2, 2)).view(np.matrix), {}, "2 of 4"),
    "a list of integers": (np.array([2**63 + 1, 1], "u8"), [2**63 + 500, 1], {}, "off by 499"),
    "two lists of integers": ([2**63 + 1, -1], [2**63 + 2, -1], {}, "off by 1,"),
    "an integer among floats": ([2**52, 0.5], [2**52 + 1, 0.5], {}, "item [0]"),
    "an integer and a float": (np.array([2**53 + 1]), np.array([2.0**53]), {}, "off by 1,"),
    "a float and an integer": (2.0**53, 2**53 + 1, EXACTLY, "off by 1 "),
    "an overflowing error": (1.7e308, -1.7e308, {"rtol": 1.5}, "1 of 1"),
    "an overflowing tolerance": (np.inf, 1e300, {"rtol": 1e300}, "got inf"),
    "a tuple": ((ONES, np.arange(3)), (ONES, np.array([0, 1, 3])), {}, "item [1]: 1 of 3 int64"),
    "a named tuple": (Pair(1.0, 2.0), (1.0, 3.0), {}, "item .high: "),
    "swapped fields": (Pair(1, 2), Swapped(1, 2), {}, "item .low: "),
    "nesting": ({"grads": [ONES, ONES]}, {"grads": [ONES, 2 * ONES]}, {}, "item ['grads'][1]: 3 of 3"),
    "lengths": ((ONES,), (ONES, ONES), {}, "got a tuple of length 1, wanted a tuple of length 2"),
    "keys": ({"a": 1}, {"a": 1, "b": 2}, {}, "wanted a dict with keys ['a', 'b']"),
    "a dict and its keys": ({0: 5}, [0], {}, "got a dict"),
    "a missing gradient": ((ONES, None), (ONES, ONES), {}, "item [1]: got None"),
    "a scalar and a list": (1.0, [ONES], {}, "got 1.0, wanted a list"),
}
REFUSED = {
    "complex": (np.ones(2, complex), "complex128"),
    "text": ({"name": "exp"}, "item ['name']: actual is a str"),
    "a generator": ((each for each in [1]), "generator"),
    "a set": ({1.0}, "set"),
    "a fraction": (Fraction(1, 3), "Fraction"),
    "dates": (np.array([1], "M8[s]"), "datetime64"),
    "records": (np.ma.zeros(2, "f4,f4"), "cannot compare values of dtype"),
    "None": (None, "only None"),
    "Nones": ((None, None), "only None"),
    "an enormous integer": (10**400, "past the range"),
}


@pytest.mark.parametrize(("actual", "expected", "tolerance"), AGREEING.values(), ids=list(AGREEING))
def test_ordinary_inputs_that_agree_pass(actual, expected, tolerance):
    optest.assert_close(actual, expected, **tolerance)


@pytest.mark.parametrize(("actual", "expected", "tolerance", "words"), DIFFERING.values(), ids=list(DIFFERING))
def test_ordinary_inputs_that_differ_fail_and_say_where(actual, expected, tolerance, words):
    with pytest.raises(AssertionError, match=re.escape(words)):
        optest.assert_close(actual, expected, **tolerance)


@pytest.mark.parametrize(("value", "words"), REFUSED.values(), ids=list(REFUSED))
def test_what_cannot_be_compared_is_refused_by_name(value, words):
    with pytest.raises(optest.UsageError, match=re.escape(words)):
        optest.assert_close(value, value)


def test_containers_of_tensors():
    needs("torch")
    import torch

    x = torch.tensor([1.0, 2.0, 3.0])
    leaf = x.clone().requires_grad_()
    optest.assert_close((x, torch.arange(3)), (x.nextafter(2 * x), torch.arange(3)))
    optest.assert_close([leaf, torch.nn.Parameter(x), x.bfloat16(), leaf.sum()], [x, x.numpy(), [1, 2, 3], 6])
    optest.assert_close(x.topk(2), x.topk(2))
    with pytest.raises(AssertionError, match=r"item \.indices"):
        optest.assert_close(x.topk(2), x.flip(0).topk(2))
    for unreadable in (x.to_sparse(), x.to("meta"), x.cfloat(), torch.float32):
        with pytest.raises(optest.UsageError, match="cannot be read"):
            optest.assert_close(unreadable, x)


NUMBER_TYPES = [*FLOATS, ml_dtypes.float8_e5m2, np.int64, np.uint64, np.int8]
CENTRES = [0, 1, -1, 0.1, 100, 6e-8, 1e-40, 57344, 65504, 1e5, 2**24, 2**53, -(2**53), 2**63, 3.4e38, 1.7e308]
TOLERANCES = [{}, {"ulp": 0}, {"ulp": 2}, {"ulp": 4}, EXACTLY, {"atol": 2}, {"rtol": 2.0**-9, "atol": 2.0**-20}]


def is_integer(dtype):
    return np.dtype(dtype).kind in "iu"


def near(centre, dtype, rng):
    """A Python number that the dtype holds."""
    steps = rng.choice([0, 0, 0, 1, -1, 2, -3, 5, 600])
    if is_integer(dtype):
        return min(max(int(centre) + steps, np.iinfo(dtype).min), np.iinfo(dtype).max)
    with np.errstate(all="ignore"):
        return float(stepped(np.array([float(centre)]).astype(dtype), np.int64(steps)).astype(float)[0])


def slowly_agrees(got, want, dtype, is_same_dtype, tolerance):
    """The documented rule in fractions."""
    if not math.isfinite(want) or got != got:
        return got == want or (got != got and want != want)
    if is_integer(dtype) or "atol" in tolerance:
        allowed = Fraction(tolerance.get("atol", 0)) + Fraction(tolerance.get("rtol", 0)) * abs(Fraction(want))
        return math.isfinite(got) and abs(Fraction(got) - Fraction(want)) <= allowed
    info = ml_dtypes.finfo(dtype)
    ulps = tolerance.get("ulp", 1 if info.bits <= 16 else 4)

    def spacing(value):
        exponent = max(int(abs(Fraction(value)) * 2**1100).bit_length() - 1101, info.minexp)
        return Fraction(2) ** (min(exponent, info.maxexp - 1) - info.nmant)

    def rounded(value):
        nearest = round(value / spacing(value)) * spacing(value)
        return nearest if abs(nearest) <= float(info.max) else math.inf if nearest > 0 else -math.inf

    def rank(value):
        return int(math.copysign(1, value)) * int(np.array(abs(value), dtype).view(f"u{info.bits // 8}"))

    if is_same_dtype:
        return math.isfinite(got) and abs(rank(got) - rank(want)) <= ulps
    return rounded(Fraction(want) - ulps * spacing(want)) <= got <= rounded(Fraction(want) + ulps * spacing(want))


def disguised(values, dtype, rng, may_be_a_list):
    array = np.array(values, dtype)
    forms = [array, np.repeat(array, 2)[::2], masked(array, False), array.view(np.recarray), list(array)]
    forms += [array.astype(array.dtype.newbyteorder())] if array.dtype.isbuiltin == 1 else []
    return rng.choice(forms + ([values] if may_be_a_list else []))


@pytest.mark.parametrize("seed", range(4))
def test_verdicts_equal_those_of_exact_arithmetic(seed):
    rng, verdicts = random.Random(seed), collections.Counter()
    for _ in range(1500):
        first, tolerance = rng.choice(NUMBER_TYPES), rng.choice(TOLERANCES)
        second = rng.choice([first, rng.choice(NUMBER_TYPES), rng.choice(NUMBER_TYPES)])
        centres = rng.choices(CENTRES, k=rng.choice([1, 1, 3]))
        got, want = ([near(centre, dtype, rng) for centre in centres] for dtype in (first, second))
        wrong = sum(not slowly_agrees(a, b, first, first is second, tolerance) for a, b in zip(got, want, strict=True))
        actual = disguised(got, first, rng, is_integer(first) or first is np.float64)
        expected = disguised(want, second, rng, is_integer(second) or second is np.float64)
        try:
            optest.assert_close(actual, expected, **tolerance)
            counted = 0
        except AssertionError as error:
            counted = int(str(error).split()[0])
        assert counted == wrong, (got, first, want, second, tolerance)
        verdicts[bool(wrong)] += 1
    assert min(verdicts[True], verdicts[False]) > 200
