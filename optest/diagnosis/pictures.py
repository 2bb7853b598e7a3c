"""The few numbers from which the report draws its pictures."""

import numpy as np

from ..formats import dtypes
from ..formats.dtypes import Array
from ..results.records import INPUT_EDGES, ULP_EDGES, ErrorProfile, WrongMap
from ..truth.outcome import Judged

_SAMPLE = 8192
_MAP_ROWS, _MAP_COLUMNS = 12, 48


def _short(values: Array) -> list[float]:
    return [float(f"{each:.2g}") for each in values.tolist()]


class Profiler:
    """Error against input, and a histogram of errors, from an even sample of each case with its worst elements."""

    def __init__(self) -> None:
        self._against = ""
        self._columns: list[tuple[Array, ...]] = []

    def add(self, output: Judged, name: str | None) -> None:
        """`name` is the input to plot against. Without one, the true value stands in."""
        c = output.comparison
        if c.is_equal or not (c.dtype.is_float and c.got.size > 16):
            return
        self._against = name or "wanted"
        step = c.got.size // _SAMPLE | 1
        chosen = np.append(np.arange(0, c.got.size, step), [c.share.argmax(), c.wrong.argmax()])
        x = output.aligned[name] if name else c.expected.value
        arrays = (x, c.ulps, c.share, c.wrong, c.expected.budget, c.ulp)
        x, *others = (each.ravel()[chosen] if np.ndim(each) else np.full(chosen.size, each) for each in arrays)
        self._columns.append((dtypes.widen(x).astype(float), *others, np.full(chosen.size, step)))

    def profile(self) -> ErrorProfile | None:
        if not self._columns:
            return None
        x, ulps, share, wrong, budget, ulp, weight = map(np.concatenate, zip(*self._columns, strict=True))
        # A NaN or an infinity in place of a number has no size, and is drawn off the scale.
        ulps, judged = np.where(wrong & (ulps == 0), 1e9, ulps), budget != np.inf
        counts = np.bincount(np.searchsorted(ULP_EDGES, ulps[judged]), weight[judged], len(ULP_EDGES) + 1)
        shown = np.flatnonzero(judged & np.isfinite(x))
        bins, score = np.searchsorted(INPUT_EDGES, x[shown]), share[shown] + np.minimum(ulps[shown], 1) * 1e-3
        best = np.full(len(INPUT_EDGES) + 1, -1.0)
        np.maximum.at(best, bins, score)
        worst = np.full(best.size, -1)
        is_best = score == best[bins]
        worst[bins[is_best]] = shown[is_best]
        present = np.flatnonzero(worst >= 0)
        worst = worst[present]
        allowed = np.minimum(budget[worst] / ulp[worst] + 0.5, 1e9)
        return ErrorProfile(
            self._against,
            present.tolist(),
            _short(np.minimum(ulps[worst], 1e9)),
            _short(allowed),
            present[wrong[worst]].tolist(),
            _short(counts / max(counts.sum(), 1)),
        )


def wrong_map(wrong: Array) -> WrongMap:
    """The tensor as rows of its last axis, in a small grid. A digit says how much of its cell is wrong."""
    table = wrong.reshape(-1, wrong.shape[-1] if wrong.ndim else 1).astype(np.int32)
    sizes = np.ones((1, 1))
    for axis, most in enumerate((_MAP_ROWS, _MAP_COLUMNS)):
        length = table.shape[axis]
        starts = np.arange(min(length, most)) * length // min(length, most)
        table = np.add.reduceat(table, starts, axis)
        sizes = sizes * np.expand_dims(np.diff(starts, append=length), 1 - axis)
    digits = np.ceil(9 * table / sizes).astype(int)
    return WrongMap(list(wrong.shape), ["".join(map(str, row)) for row in digits.tolist()])
