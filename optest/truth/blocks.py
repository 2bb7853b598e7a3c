"""Cutting a large case into blocks of rows that can be judged apart."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..cases.case import Case
from ..formats.arrays import row_rms
from ..formats.dtypes import Array, Shape
from ..judge.compare import Comparison, Expected
from ..spec.model import Spec

_BLOCK = 1 << 18  # elements of the inputs and outputs that have the rows
_FEWEST_BLOCKS = 4


def of(spec: Spec, case: Case, shapes: Sequence[Shape]) -> Iterator[tuple[slice, Case]]:
    """Blocks along the first input's leading axis, if the case is large and its outputs have that axis too."""
    patterns, first = spec.structure.patterns, case.inputs[0].shape
    if not (first and patterns[0]) or spec.calls or any(shape[:1] != first[:1] for shape in shapes):
        return
    extra_axes = len(first) - len(patterns[0])
    has_rows = [
        pattern[:1] == patterns[0][:1] and x.ndim - len(pattern) == extra_axes and x.shape[:1] == first[:1]
        for x, pattern in zip(case.inputs, patterns, strict=True)
    ]
    size = sum(x.size for x, has in zip(case.inputs, has_rows, strict=True) if has) + sum(map(np.prod, shapes))
    shared = sum(x.size for x, has in zip(case.inputs, has_rows, strict=True) if not has)
    # Each block goes through the shared inputs again, so it is no smaller than they are.
    count = min(int(size // max(_BLOCK, shared)), first[0])
    if count < _FEWEST_BLOCKS:
        return
    for number in range(count):
        rows = slice(first[0] * number // count, first[0] * (number + 1) // count)
        inputs = tuple(x[rows] if has else x for x, has in zip(case.inputs, has_rows, strict=True))
        yield rows, replace(case, inputs=inputs)


def agree(of_block: Array, of_whole: Array) -> bool:
    """Whether a block's results are those of its rows in the whole, but for the order of float64's sums."""
    if of_block.size != of_whole.size:
        return False
    of_block, of_whole = of_block.reshape(of_whole.shape).astype(float), of_whole.astype(float)
    is_near = np.abs(of_block - of_whole) <= 2.0**-40 * (np.abs(of_whole) + row_rms(of_whole))
    return bool(np.all(is_near | (of_block == of_whole) | (np.isnan(of_block) & np.isnan(of_whole))))


def joined(blocks: Sequence[Comparison]) -> Comparison:
    def stacked(name: str) -> Array:
        return np.concatenate([np.broadcast_to(getattr(c.expected, name), c.got.shape) for c in blocks])

    expected = Expected(stacked("value"), stacked("budget"), stacked("residual"), blocks[0].expected.signed_zero)
    got, wrong = np.concatenate([c.got for c in blocks]), np.concatenate([c.wrong for c in blocks])
    failed = [c.whole for c in blocks if c.wrong.any()]
    whole = failed[0] if failed and all(failed) else None
    return Comparison(got, expected, blocks[0].dtype, wrong, False, whole, any(c.is_screened for c in blocks))
