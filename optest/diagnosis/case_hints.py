"""What the failing cases have in common, set against the cases that passed."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..cases.case import Case
from ..cases.layouts import CONTIGUOUS, MISALIGNED, REVERSED
from ..cases.purposes import Labelled
from ..formats.dtypes import Shape
from ..spec.model import Entry, Spec

Hint = tuple[str, str]  # a tag that is equal for one cause, and a sentence
NEEDS_ALIGNMENT = (
    "misaligned",
    "only when an array does not start at an aligned address. If the kernel needs that, declare it, as in align=16",
)

# A hint must hold of every failing case, and most cases of which it holds must fail.
_MOST = 0.6
_FEWEST_PASSING = 3
_DATA = {
    "when the input holds NaN": {"nan"},
    "when the input holds an infinity": {"inf", "minus-inf", "masked"},
    "when the input holds NaN or an infinity": {"nan", "inf", "minus-inf", "masked"},
    "on rows far below zero": {"negative"},
    "on rows whose mean dwarfs their spread": {"offset", "negative", "constant"},
    "on values of large magnitude": {"large", "broad", "offset", "negative", "spikes", "extremes", "lowest", "close"},
    "on values of small magnitude": {"small", "tiny", "all-small"},
    "when values tie": {"ties", "twins", "constant", "whole"},
}


@dataclass(frozen=True)
class Seen(Labelled):
    """What is kept of every case."""

    data: str
    shapes: tuple[Shape, ...]
    layouts: frozenset[str]
    attributes: Entry

    @classmethod
    def of(cls, case: Case) -> "Seen":
        return cls(
            case.data, tuple(x.shape for x in case.inputs), frozenset(case.layouts) - {CONTIGUOUS}, case.attributes
        )

    @property
    def size(self) -> int:
        return max(map(math.prod, self.shapes))

    @property
    def is_empty(self) -> bool:
        return any(0 in shape for shape in self.shapes)

    def length(self, spec: Spec) -> int:
        """The length that the op works along."""
        shape = self.shapes[0]
        axis = self.attributes.get(spec.axis_attribute or "", -1)
        if spec.structure.elementwise or axis is None or not shape:
            return self.size
        return math.prod(shape[each] for each in (axis if isinstance(axis, tuple) else [axis]) if each < len(shape))


def case_hints(spec: Spec, failing: list[Seen], passing: list[Seen], smallest: Seen) -> Iterator[Hint]:
    def explains(holds: Callable[[Seen], bool], share: float = _MOST) -> bool:
        also = sum(map(holds, passing))
        is_telling = len(passing) - also >= _FEWEST_PASSING and len(failing) >= share * (len(failing) + also)
        return is_telling and all(map(holds, failing))

    layouts = sorted(frozenset().union(*(each.layouts for each in failing)))
    if all(each.layouts for each in (*failing, smallest)) and sum(not each.layouts for each in passing) >= 2:
        if MISALIGNED in layouts and set(layouts) <= {MISALIGNED, REVERSED}:  # a reversed view starts anywhere
            yield NEEDS_ALIGNMENT
        elif MISALIGNED not in layouts:
            yield "strided", f"only with non-contiguous input: {', '.join(layouts)}"
        return
    for tag, words, holds in [
        ("empty", "only on zero-size input", lambda seen: seen.is_empty),
        ("0-d", "only on 0-d input", lambda seen: () in seen.shapes),
        (
            "broadcast",
            "only when inputs broadcast",
            lambda seen: spec.structure.elementwise and len(set(seen.shapes)) > 1,
        ),
    ]:
        if explains(holds, share=0.3):
            yield tag, words
            return
    for name in spec.attributes if len(failing) > 1 else ():
        value = failing[0].attributes.get(name)
        if explains(lambda seen, name=name, value=value: seen.attributes.get(name) == value):  # type: ignore[misc]
            yield f"attribute {name}", f"only with {name}={value!r}"
    if spec.axis_attribute and len(failing) > 2 and explains(lambda seen: not _is_last_axis(spec, seen)):
        yield "axis", "only along an axis other than the last"
    if not (spec.budget or spec.tolerance) and all(each.data == "nan" for each in failing):
        yield "nan", "only when the input holds NaN. If the op need not take it, add `without: [nonfinite]` to its spec"
        return
    # With several matrices, which of them held the data is lost here.
    if not spec.structure.elementwise and all(len(pattern) <= 2 for pattern in spec.structure.patterns):
        for words, data in _DATA.items():
            if explains(lambda seen, data=data: seen.data in data, share=0.2) and len(failing) > 1:  # type: ignore[misc]
                yield words, f"only {words}"
                return
    yield from _length_hints(spec, failing, [each for each in passing if not each.is_empty], smallest)


def _is_last_axis(spec: Spec, seen: Seen) -> bool:
    return seen.attributes.get(spec.axis_attribute or "") in (None, -1, len(seen.shapes[0]) - 1)


def _length_hints(spec: Spec, failing: list[Seen], passing: list[Seen], smallest: Seen) -> Iterator[Hint]:
    what = "the number of elements" if spec.structure.elementwise else "the length that it works along"
    bad, good = ([each.length(spec) for each in cases] for cases in (failing, passing))
    if len(set(good)) < 8 or spec.calls:
        return
    if min(bad) > max(good) or (len(set(bad)) > 2 and sum(n >= min(bad) for n in good) <= len(bad) / 10):
        if (least := min(*bad, smallest.length(spec))) > min(bad) / 4:
            yield "long", f"only when {what} is {least:,} or more"
        return
    for block in (2**k for k in range(1, 11)) if len(set(bad)) >= 6 else ():
        whole, ragged = ([n for n in good if n > block and (n % block == 0) == is_whole] for is_whole in (True, False))
        if all(n % block for n in bad) and len(whole) >= _FEWEST_PASSING and len(ragged) <= len(bad) / 3:
            yield "tail", f"only when {what} is not a multiple of {block}"
            return
