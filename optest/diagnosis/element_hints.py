"""What the wrong elements have in common, set against the right ones beside them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..formats import dtypes
from ..formats.dtypes import Array, Format
from .case_hints import Hint
from .failure import Failure

_FEWEST = 16  # wrong elements, before a pattern among them means anything
_MOST_KEPT = 1 << 20


@dataclass(frozen=True)
class _Sample:
    """The judged elements of one failing case, flat."""

    got: Array
    wanted: Array
    wrong: Array
    inputs: dict[str, Array]


class Elements:
    """The elements of a finding's failing cases. Hints from them claim "only" while every case was kept."""

    def __init__(self, names: list[str]) -> None:
        """`names` are an elementwise op's inputs, and empty for any other op."""
        self._names = names
        self._samples: list[_Sample] = []
        self._tails: list[tuple[int, int, int, int]] = []
        self._kept, self._keeps_rows = 0, True
        self.dtype: Format = dtypes.FLOAT64

    def add(self, failure: Failure) -> None:
        assert failure.output
        c, wrong = failure.output.comparison, failure.wrong
        self.dtype = c.dtype
        row = wrong.shape[-1] if wrong.ndim and not self._names else wrong.size
        columns = np.flatnonzero(wrong) % row
        self._keeps_rows &= bool(self._names) or wrong.shape == failure.case.inputs[0].shape
        self._tails.append((row, int(columns.min()), wrong.size // row, columns.size))
        # Past the limit, a case gives all of its wrong elements but only some of the right ones.
        keep = c.judged.ravel() & (wrong | ~c.wrong).ravel()
        if self._kept > _MOST_KEPT:
            keep = keep & (np.arange(keep.size) % 16 == 0) | (wrong.ravel() if wrong.sum() < 4096 else False)
        self._kept += np.count_nonzero(keep)
        aligned = failure.output.aligned
        arrays = [
            c.got,
            np.broadcast_to(c.expected.value, wrong.shape),
            wrong,
            *(aligned[n] for n in self._names if n in aligned),
        ]
        got, wanted, kept_wrong, *inputs = (each.ravel()[keep] for each in arrays)
        if len(inputs) < len(self._names):
            self._names, inputs = [], []
        inputs = [dtypes.widen(each).astype(float) for each in inputs]
        self._samples.append(_Sample(got, wanted, kept_wrong, dict(zip(self._names, inputs, strict=True))))

    def hints(self) -> Iterator[Hint]:
        if not self._samples:
            return
        got, wanted, wrong = (
            np.concatenate([getattr(s, n) for s in self._samples]) for n in ("got", "wanted", "wrong")
        )
        place = next(self._tail(), None) if self._keeps_rows else None
        for name in self._names if place is None else ():
            place = place or _region(name, np.concatenate([s.inputs[name] for s in self._samples]), wrong, self.dtype)
        manner = _manner(got, wanted, wrong, self.dtype) if self.dtype.is_float and wrong.sum() >= _FEWEST else None
        # An error in everything shows wherever the result is neither exact nor saturated, which is no clue.
        if (
            manner
            and place
            and manner[0] in ("scaled", "narrowed")
            and place[0].endswith("range")
            and wrong.mean() > 0.3
        ):
            place = None
        yield from filter(None, [place, manner])

    @property
    def wrong_share(self) -> float:
        return sum(int(each.wrong.sum()) for each in self._samples) / max(self._kept, 1)

    def _tail(self) -> Iterator[Hint]:
        """The smallest block whose ragged end holds every wrong element, and is mostly wrong."""
        for block in (2**k for k in range(1, 11)):
            if all(first >= length - length % block for length, first, _, _ in self._tails):
                with_body = [each for each in self._tails if each[0] > block]
                in_tails = sum(length % block * rows for length, _, rows, _ in with_body)
                # By chance, a wrong element lies in a tail this often.
                chance = np.prod([length % block / length for length, _, _, _ in with_body])
                if chance < 1e-4 and sum(each[3] for each in with_body) >= in_tails / 2:
                    yield "tail", f"only the last n mod {block} elements{'' if self._names else ' of a row'} are wrong"
                return
        if len({each[0] for each in self._tails}) >= 4 and all(first == n - 1 for n, first, _, _ in self._tails):
            yield "tail", f"only the last element{'' if self._names else ' of a row'} is wrong"


def _region(name: str, x: Array, wrong: Array, dtype: Format) -> Hint | None:
    """A set of inputs that holds every wrong element, and of which most are wrong."""

    def explains(inside: Array, share: float) -> bool:
        return inside[wrong].all() and wrong[inside].mean() >= share and np.count_nonzero(~inside) >= _FEWEST

    size = np.abs(x)
    for words, inside in [
        ("NaN", np.isnan(x)),
        ("infinite", np.isinf(x)),
        ("NaN or infinite", ~np.isfinite(x)),
        ("zero", x == 0),
        ("subnormal", (size < dtype.tiny) & (x != 0)),
    ]:
        if explains(inside, share=0.3):
            return f"{name} {words}", f"only where {name} is {words}"
    if np.isnan(x[wrong]).any():
        return None
    if np.ptp(x[wrong]) == 0:
        is_pattern = wrong.sum() >= 4 and explains(x == x[wrong][0], share=0.8)
        return (f"{name} range", f"only where {name} is {x[wrong][0]:.7g}") if is_pattern else None
    for label, values in ((name, x), (f"abs({name})", size)):
        low, high = values[wrong].min(), values[wrong].max()
        if explains((low <= values) & (values <= high), share=0.8):
            finite = values[np.isfinite(values)]
            is_open_below, is_open_above = (
                low <= finite.min() or (label != name and low == 0),
                high >= finite.max() * 0.99 > 0,
            )
            if is_open_below and is_open_above:
                continue
            below, above = _bound(low, np.floor), _bound(high, np.ceil)
            span = f"from {below} to {above}"
            span = f"{below} or above" if is_open_above else f"{above} or below" if is_open_below else span
            return f"{name} range", f"only where {label} is {span}"
    return None


def _bound(value: float, outward: np.ufunc) -> str:
    if value == 0 or not 1e-300 < abs(value) < 1e300:
        return f"{value:.4g}"
    unit = 10.0 ** (np.floor(np.log10(abs(value))) - 3)
    return f"{outward(round(value / unit, 6)) * unit:.4g}"


def _constant(bad: Array) -> Hint | None:
    for words, holds in (("NaN", np.isnan(bad)), ("infinite", np.isinf(bad)), (f"{bad[0]:.7g}", bad == bad[0])):
        if holds.all():
            return "constant", f"every wrong value is {words}"
    return None


def _manner(got: Array, wanted: Array, wrong: Array, dtype: Format) -> Hint | None:
    """How the values are wrong."""
    if hint := _constant(got[wrong]):
        return hint
    ordinary = np.isfinite(got) & (np.abs(wanted) > dtype.tiny * 8) & (np.abs(wanted) < dtype.max / 4)
    got, wanted, wrong = got[ordinary], wanted[ordinary], wrong[ordinary]
    if min(np.unique(each[wrong][:4096]).size for each in (got, wanted)) < _FEWEST:
        return None
    shortfall = (wanted - got) * np.sign(wanted) / dtype.ulp(wanted)
    is_within_a_step = np.mean((shortfall > -0.01) & (shortfall < 1.01)) > 0.995
    if is_within_a_step and 0.35 < shortfall[np.abs(shortfall) > 0.01].mean() < 0.65:
        return "truncated", "results are rounded toward zero, not to the nearest value"
    low, ratio, high = np.quantile(got / wanted, [0.1, 0.5, 0.9])
    if wrong.mean() > 0.3 and high - low < min(abs(ratio - 1) / 2, 64 * dtype.eps * abs(ratio)):
        digits = int(min(max(2 - np.log10(abs(ratio - 1)), 3), 17))
        return "scaled", f"off by a constant factor of {ratio:.{digits}g}"
    bad, error = got[wrong], np.median(np.abs(got / wanted - 1)[wrong])
    for narrow in map(dtypes.get, ("bfloat16", "float16", "float32")):
        held = bad[np.abs(bad) < narrow.max]
        is_plausible = narrow.bits < dtype.bits and held.size > bad.size / 2 and error < 4 * narrow.eps
        if is_plausible and (narrow.round(held) == held).all():
            return "narrowed", f"results have only {narrow.name} precision"
    return None
