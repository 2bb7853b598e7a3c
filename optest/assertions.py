"""`assert_close`, for arrays of any supported library, and for tuples, lists and dicts of them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .backend.adapter import to_numpy
from .errors import UsageError, describe
from .formats import dtypes
from .formats.dtypes import Array
from .judge.close import Tolerance, check_close, tolerance_of

_PYTHON_NUMBERS = {bool, int, float}

Item = tuple[str, Any, Any]  # how it is reached from its container, and its actual and expected values


def assert_close(
    actual: Any,
    expected: Any,
    *,
    ulp: float | None = None,
    rtol: float | None = None,
    atol: float | None = None,
) -> None:
    """Raise AssertionError unless the shapes are equal and every element agrees. NaN matches only NaN.

    `ulp` counts steps of `actual`'s dtype, from an `expected` that may be wider. `rtol` and `atol` allow
    `atol + rtol * abs(expected)`. With none of them: 4 ULPs, 1 for 16-bit floats, and integers exactly.

    Tuples, lists and dicts are compared item by item. Masked arrays must have equal masks, and something unmasked.
    What cannot be compared raises UsageError.
    """
    __tracebackhide__ = True
    tolerance = tolerance_of(ulp, rtol, atol)
    if type(actual) is type(expected) is np.ndarray and not (actual.dtype.hasobject or expected.dtype.hasobject):
        check_close(actual, expected, tolerance)
        return
    try:
        has_arrays = _check(actual, expected, tolerance, "")
    except RecursionError:
        raise UsageError("cannot compare a container that holds itself") from None
    if not has_arrays:
        raise UsageError("actual and expected hold only None, so there is nothing to compare")


def _check(actual: Any, expected: Any, tolerance: Tolerance, path: str) -> bool:
    """False if both hold only None, which autograd gives for an input that has no gradient."""
    __tracebackhide__ = True
    if actual is None and expected is None:
        return False
    try:
        actual, expected = _on_host(actual, "actual"), _on_host(expected, "expected")
        # An integer among floats is exact as `actual`, and so needs a rule of its own.
        got, want = _as_array(actual, may_mix=False), _as_array(expected, may_mix=True)
        if got is not None and want is not None:
            _check_unmasked(got, want, tolerance)
            return True
        items = _items(actual, expected)
    except (AssertionError, UsageError) as error:
        raise type(error)(f"item {path}: {error}" if path else str(error)) from None
    has_arrays = not items
    for step, got, want in items:
        has_arrays |= _check(got, want, tolerance, path + step)
    return has_arrays


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray | memoryview)


def _on_host(value: Any, role: str) -> Any:
    """A NumPy array, unless it is None, a Python number or a container."""
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.tolist()
    if value is None or type(value) in _PYTHON_NUMBERS or isinstance(value, Mapping) or _is_sequence(value):
        return value
    if isinstance(value, np.ma.MaskedArray):
        return value
    try:
        array = np.asarray(to_numpy(value))  # a subclass such as np.matrix has its own arithmetic
    except Exception as error:  # each library has its own errors for sparse, traced, freed and meta tensors
        why = describe(error).partition("\n")[0]
        raise UsageError(f"{role} is a {type(value).__name__} whose values cannot be read: {why}") from None
    if array.dtype.kind in "OSU":
        raise UsageError(
            f"{role} is a {type(value).__name__}, not an array of numbers, an int, a float, or a tuple, list or dict"
        )
    return array


def _field_names(value: Any) -> tuple[str, ...]:
    """Those of a named tuple, or of one of PyTorch's results."""
    names = getattr(value, "__match_args__", ()) if isinstance(value, tuple) else ()
    return names if names and len(names) == len(value) else ()


def _leaf_types(value: Any) -> set[type]:
    if not _is_sequence(value) or _field_names(value):
        return {type(value)}
    found = set(map(type, value))
    return found if found <= _PYTHON_NUMBERS else set().union(*map(_leaf_types, value))


def _as_array(value: Any, may_mix: bool) -> Array | None:
    """None for what must be taken item by item. Python's integers keep every digit."""
    if isinstance(value, np.ndarray):
        return value
    types = _leaf_types(value)
    is_one_numpy_type = len(types) == 1 and all(issubclass(each, np.generic) for each in types)
    is_mixed = float in types and len(types) > 1
    if not (types <= _PYTHON_NUMBERS or is_one_numpy_type) or (is_mixed and not may_mix):
        return None
    try:
        array = np.array(value)
    except ValueError:  # rows of different lengths
        return None
    if int not in types or array.dtype.kind in "iu":
        return array
    # NumPy has rounded the integers to floats, or found them too large for that.
    exact = np.array(value, object)
    if any(abs(each) > dtypes.FLOAT64.max for each in exact.flat if type(each) is int):
        raise UsageError("cannot compare an integer past the range of float64")
    return exact


def _kind(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, Mapping):
        return f"a {type(value).__name__} with keys {list(value)}"
    return f"a {type(value).__name__} of length {len(value)}" if _is_sequence(value) else repr(value)


def _length(value: Any) -> int | None:
    return len(value) if _is_sequence(value) or (isinstance(value, np.ndarray) and value.ndim) else None


def _items(actual: Any, expected: Any) -> list[Item]:
    """An array that is held against a sequence counts as its rows."""
    __tracebackhide__ = True
    if isinstance(actual, Mapping) and isinstance(expected, Mapping) and set(actual) == set(expected):
        return [(f"[{key!r}]", actual[key], expected[key]) for key in expected]
    if _length(actual) is None or _length(actual) != _length(expected):
        raise AssertionError(f"got {_kind(actual)}, wanted {_kind(expected)}")
    names = _field_names(actual)
    if names and set(names) == set(_field_names(expected)):
        return [(f".{name}", getattr(actual, name), getattr(expected, name)) for name in names]
    steps = [f".{name}" for name in names or _field_names(expected)] or [f"[{i}]" for i in range(len(actual))]
    return list(zip(steps, actual, expected, strict=True))


def _check_unmasked(actual: Array, expected: Array, tolerance: Tolerance) -> None:
    __tracebackhide__ = True
    got, want = np.asarray(actual), np.asarray(expected)
    has_mask = isinstance(actual, np.ma.MaskedArray) or isinstance(expected, np.ma.MaskedArray)
    # Unequal shapes and records are for check_close to name.
    if has_mask and got.size and got.shape == want.shape and not (got.dtype.names or want.dtype.names):
        mask = np.ma.getmaskarray(actual)
        if (differs := mask != np.ma.getmaskarray(expected)).any():
            index = [int(i) for i in np.unravel_index(differs.argmax(), mask.shape)]
            raise AssertionError(
                f"the masks differ in {np.count_nonzero(differs)} of {mask.size} places. "
                f"First at {index}: only {'actual' if mask[tuple(index)] else 'expected'} is masked"
            )
        if mask.all():
            raise AssertionError(f"all {mask.size} values are masked, so nothing was compared")
        got, want = (np.where(mask, np.zeros((), each.dtype), each) for each in (got, want))
    check_close(got, want, tolerance)
