"""A case as plain data, bit for bit, and back."""

import base64
import math
import zlib

import numpy as np

from ..cases.case import Case
from ..cases.layouts import CONTIGUOUS, MISALIGNED, STRIDED
from ..errors import UsageError
from ..formats import dtypes
from ..formats.dtypes import Array
from ..results.records import SavedArray, SavedCase
from ..spec.fields import shape as checked_shape
from ..spec.sections import frozen

_NON_FINITE = ("inf", "-inf", "nan")


def _save_array(array: Array) -> SavedArray:
    dtype = dtypes.of(array)
    bits = array.view(dtype.unsigned).astype(dtype.unsigned.newbyteorder("<")).tobytes()
    return SavedArray(dtype.name, list(array.shape), base64.b64encode(zlib.compress(bits, 6)).decode())


def _load_array(saved: SavedArray) -> Array:
    dtype, shape = dtypes.get(saved.dtype), checked_shape(saved.shape)
    size = math.prod(shape) * dtype.bits // 8
    raw = zlib.decompressobj().decompress(base64.b64decode(saved.bits), size + 1)
    return np.frombuffer(raw, dtype.unsigned.newbyteorder("<")).astype(dtype.unsigned).view(dtype.numpy).reshape(shape)


def save(case: Case) -> SavedCase:
    # JSON has no infinity, so such an attribute is kept as text.
    attributes = {
        k: repr(v) if isinstance(v, float) and not math.isfinite(v) else v for k, v in case.attributes.items()
    }
    cotangents = [_save_array(each) for each in case.cotangents]
    return SavedCase(
        case.id,
        case.group,
        case.data,
        case.seed,
        [_save_array(x) for x in case.inputs],
        attributes,
        list(case.layouts),
        next(iter(cotangents), None),
        cotangents[1:],
    )


def load(saved: SavedCase, dtype: str) -> Case:
    try:
        if unknown := set(saved.layouts) - {CONTIGUOUS, MISALIGNED, *STRIDED}:
            raise ValueError(f"unknown layout {unknown.pop()!r}")
        inputs = tuple(map(_load_array, saved.inputs))
        cotangents = tuple(map(_load_array, filter(None, [saved.cotangent, *saved.more_cotangents])))
    except (ValueError, zlib.error) as error:
        raise UsageError(f"the saved case {saved.id} is damaged: {error}") from None
    attributes = {k: float(v) if v in _NON_FINITE else frozen(v) for k, v in saved.attributes.items()}
    layouts = tuple(saved.layouts)
    return Case(
        saved.id, saved.group, dtypes.get(dtype), inputs, attributes, saved.seed, saved.data, layouts, cotangents
    )
