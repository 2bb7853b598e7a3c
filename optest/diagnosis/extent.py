"""How far a wrong-value finding reaches: the inputs that it touches, and its worst error."""

import math

import numpy as np

from .. import dtypes
from ..checks.outcome import Judged
from ..dtypes import Array

_CLASSES = {
    "-inf": np.isneginf,
    "negative": lambda x: (x < 0) & np.isfinite(x),
    "zero": lambda x: x == 0,
    "positive": lambda x: (x > 0) & np.isfinite(x),
    "inf": np.isposinf,
    "nan": np.isnan,
}


class Extent:
    def __init__(self) -> None:
        self._spans: dict[str, dict[str, tuple[float, float]]] = {}
        self._is_elementwise = True
        self.max_ulp = 0.0

    def add(self, output: Judged, wrong: Array, names: list[str]) -> None:
        """`names` are an elementwise op's inputs, and empty for any other op."""
        comparison = output.comparison
        has_size = (comparison.error[wrong] > 0).all()
        self.max_ulp = max(self.max_ulp, float(comparison.ulps[wrong].max()) if has_size else math.inf)
        self._is_elementwise &= bool(names) and all(name in output.aligned for name in names)
        for name in names if self._is_elementwise else ():
            values, spans = dtypes.widen(output.aligned[name][wrong]).astype(float), self._spans.setdefault(name, {})
            for kind, belongs in _CLASSES.items():
                if (chosen := values[belongs(values)]).size:
                    ends = [chosen.min(), chosen.max(), *spans.get(kind, ())]
                    spans[kind] = float(np.min(ends)), float(np.max(ends))

    def regions(self) -> dict[str, list[list[str]]]:
        """Per input, ranges that hold every wrong element. The ends are text, since JSON has no inf or NaN."""
        return {
            name: [[repr(end) for end in spans[kind]] for kind in _CLASSES if kind in spans]
            for name, spans in (self._spans.items() if self._is_elementwise else ())
        }
