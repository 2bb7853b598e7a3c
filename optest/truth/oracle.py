"""Asking a spec's oracle, which is more precise than float64."""

from collections.abc import Sequence

import numpy as np

from ..errors import SpecFault
from ..formats.arrays import as_outputs
from ..formats.dtypes import FLOAT64, Array, Format
from ..spec.model import LONGDOUBLE, Entry, Spec

_BITS = 128
_HAS_LONGDOUBLE = np.finfo(np.longdouble).eps < np.finfo(np.float64).eps


def is_scalar(spec: Spec) -> bool:
    """Whether the oracle is an mpmath function, which is slow and takes one element at a time."""
    return spec.oracle is not None and spec.oracle.name != LONGDOUBLE and spec.structure.elementwise


def serves(spec: Spec, dtype: Format) -> bool:
    """An mpmath oracle is also a second opinion on the reference. longdouble only adds bits."""
    return is_scalar(spec) or (spec.oracle is not None and _HAS_LONGDOUBLE and dtype.bits == 64)


def ask(spec: Spec, inputs: Sequence[Array], attributes: Entry) -> list[tuple[Array, Array]]:
    """Each output as its nearest float64 and the rest. NaN where the oracle has no answer."""
    assert spec.oracle
    if is_scalar(spec):
        return [_ask_mpmath(spec, inputs, attributes)]
    wide = [x.astype(np.longdouble) if x.dtype.kind == "f" else x for x in inputs]
    if spec.oracle.name == LONGDOUBLE:
        outputs = spec.evaluate(wide, attributes)
    else:
        outputs = as_outputs(spec.oracle(*spec.arguments(wide), **attributes))
    answers = [np.asarray(np.ma.getdata(x), np.longdouble) for x in outputs]
    return [(high := _nearest(x), np.where(np.isfinite(high), x - high, 0).astype(np.float64)) for x in answers]


def _nearest(x: Array) -> Array:
    """A value just past the end of float64 is kept as the end and a rest, so that its budget still reaches back."""
    return np.where(np.abs(x / 2) < FLOAT64.max, np.clip(x, FLOAT64.min, FLOAT64.max), x).astype(np.float64)


def _ask_mpmath(spec: Spec, inputs: Sequence[Array], attributes: Entry) -> tuple[Array, Array]:
    import mpmath

    assert spec.oracle
    high, rest = np.full(inputs[0].size, np.nan), np.zeros(inputs[0].size)
    with mpmath.workprec(_BITS):
        for i, row in enumerate(zip(*(x.tolist() for x in inputs), strict=True)):
            try:
                answer = mpmath.mpmathify(spec.oracle(*map(mpmath.mpf, row), **attributes))
            except SpecFault as fault:
                if isinstance(fault.__cause__, ValueError | ArithmeticError | MemoryError):
                    continue  # a pole, or out of its range
                raise
            if isinstance(answer, mpmath.mpf):
                high[i] = float(max(min(answer, FLOAT64.max), FLOAT64.min) if abs(answer / 2) < FLOAT64.max else answer)
                rest[i] = float(answer - high[i]) if np.isfinite(high[i]) else 0.0
    return high, rest
