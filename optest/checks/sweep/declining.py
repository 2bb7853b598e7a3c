"""Sweeping a kernel that raises Unsupported for some inputs.

One such input costs a whole call, so a declined block is halved until each piece is taken, or seems to hold nothing
that the kernel takes. Only a call of its own proves an input declined. That is affordable for up to 2^16 inputs. In
a larger sweep a sample speaks for its piece, and the search has an allowance of calls.
"""

import heapq
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...errors import Unsupported
from ...formats.dtypes import Array
from ...spec.signature import Output
from .screen import HostScreen, Screened

Span = tuple[int, int]  # input numbers, from the first to just past the last

SCATTERED = "they were in declined calls, among too many declined inputs to be tried apart"

_EXHAUSTIVE_BITS = 16
_SPREAD = 8  # sampled inputs in a piece, besides its ends and landmarks
# The allowance of declined calls. Inputs that the search wins pay for more of it.
_CALLS_AT_FIRST, _CALLS_PER_BLOCK, _INPUTS_PER_CALL = 4096, 48, 128
_WIDTHS = (1, 1 << 6, 1 << 10, 1 << 13)


def _halves(span: Span) -> list[Span]:
    """Cut at the roundest number, where signs and exponents change, and tiles end."""
    start, stop = span
    shift = (start ^ stop - 1).bit_length() - 1
    middle = stop - 1 >> shift << shift
    return [(start, middle), (middle, stop)]


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, stop in sorted(spans):
        first = joined.pop()[0] if joined and joined[-1][1] == start else start
        joined.append((first, stop))
    return joined


class Asker:
    """Asks the kernel whether it takes one input, without judging its answer."""

    def __init__(self, screen: HostScreen) -> None:
        self._screen = screen

    def _refusal(self, inputs: tuple[Array, ...]) -> str:
        try:
            self._screen.call.unguarded(inputs, Output("the result", self._screen.output, inputs[0].shape))
        except Unsupported as reason:
            return str(reason) or "the kernel raised Unsupported"
        return ""

    @cached_property
    def width(self) -> int:
        """How often to repeat a lone input, for a kernel that takes only whole tiles."""
        formats = self._screen.space.formats
        numbers = self._screen.space.numbers([each.cast([1, 0, -1]) for each in formats])
        ordinary = self._screen.allowed(numbers)[0]
        for width in _WIDTHS:
            if not all(self._refusal(self._screen.space.inputs(np.full(width, each))) for each in ordinary):
                return width
        return 1

    def refusal(self, number: int) -> str:
        """Why the kernel declines this input, or "" if it takes it."""
        return self._refusal(self._screen.space.inputs(np.full(self.width, number, np.uint32)))


class Splitter:
    """Screens consecutive blocks. `declined` counts the inputs that were left out, by reason."""

    def __init__(self, screen: HostScreen) -> None:
        self._screen, self._asker = screen, Asker(screen)
        self._block = min(HostScreen.block, screen.space.size)
        self._is_exhaustive = screen.space.bits <= _EXHAUSTIVE_BITS
        self._calls_left = _CALLS_AT_FIRST
        self._refusals: dict[int, str] = {}
        # The last block's pieces, from its start, and whether each was taken. The next block is most likely the same.
        self._pattern: list[tuple[Span, bool]] = []
        self.declined: Counter[str] = Counter()
        self.taken: list[Span] = []

    def screened(self, first: int, floor: float) -> Iterator[Screened]:
        """What the screen makes of the inputs that the kernel takes, in the screen's block that starts here."""
        stop = min(first + self._screen.block, self._screen.space.size)
        if not self._pattern:
            try:
                whole = self._screen.screen(first, floor)
            except Unsupported:
                pass
            else:
                self.taken.append((first, stop))
                yield whole
                return
        for start in range(first, stop, self._block):  # a GPU's block is many of the host's
            yield _together(list(self._search(start, floor)))

    def _landmarks(self, span: Span) -> list[int]:
        """Where the last operand is 0, 1 or -1: a kernel that takes only a narrow range mostly takes one of these."""
        bits = self._screen.space.formats[-1].bits
        rows = range(span[0] >> bits << bits, span[1], 1 << bits)[:2]
        return [row + each for row in rows for each in self._plain_patterns if span[0] <= row + each < span[1]]

    @cached_property
    def _plain_patterns(self) -> list[int]:
        last = self._screen.space.formats[-1]
        return last.cast(np.array([0, 1, -1])).view(last.unsigned).tolist()

    def _sample(self, span: Span, numbers: Array) -> list[int]:
        if self._is_exhaustive or numbers.size <= _SPREAD:
            return [int(numbers[-1]), *numbers.tolist()]
        # An odd step meets every pattern of low bits, and the offset changes from block to block.
        step = numbers.size // _SPREAD | 1
        spread = numbers[span[0] // self._block * 7919 % step :: step]
        landmarks = numbers[np.minimum(numbers.searchsorted(np.uint32(self._landmarks(span))), numbers.size - 1)]
        return [int(numbers[0]), int(numbers[-1]), *landmarks.tolist(), *spread.tolist()]

    def _refusal_of_all(self, span: Span, numbers: Array) -> str:
        """The first of the kernel's reasons, or "" if it takes some input of the sample."""
        sample = self._sample(span, numbers)
        for number in sample:
            if number not in self._refusals:
                self._refusals[number] = self._asker.refusal(number)
                self._calls_left -= bool(self._refusals[number])
            if not self._refusals[number]:
                return ""
        return self._refusals[sample[0]]

    def _search(self, first: int, floor: float) -> Iterator[Screened]:
        admitted = self._screen.allowed(np.arange(first, first + self._block, dtype=np.uint32))[0]
        self._calls_left += _CALLS_PER_BLOCK
        self._refusals.clear()
        # The largest piece comes first, so that the allowance wins as many inputs as it can.
        pattern = self._pattern or [((0, self._block), False)]
        queue = [(start - stop, (first + start, first + stop), is_hopeful) for (start, stop), is_hopeful in pattern]
        heapq.heapify(queue)
        taken: list[Span] = []
        left_out: list[Span] = []
        while queue:
            _, span, is_hopeful = heapq.heappop(queue)
            low, last = np.uint32(span[0]), np.uint32(span[1] - 1)
            numbers = admitted[admitted.searchsorted(low) : admitted.searchsorted(last, "right")]
            may_search = self._is_exhaustive or self._calls_left > 0
            if not numbers.size:
                taken.append(span)
                continue
            reason = self._refusal_of_all(span, numbers) if may_search and not is_hopeful else ""
            if not reason and (may_search or is_hopeful):
                try:
                    screened = self._screen.screen_numbers(numbers.copy(), floor)  # the kernel may overwrite it
                except Unsupported as refusal:
                    self._calls_left -= 1
                    if numbers.size > self._asker.width:
                        for start, stop in _halves(span):
                            heapq.heappush(queue, (start - stop, (start, stop), False))
                        continue
                    reason = str(refusal) or "the kernel raised Unsupported"
                else:
                    self._calls_left += numbers.size // _INPUTS_PER_CALL
                    taken.append(span)
                    yield screened
                    continue
            self.declined[reason or SCATTERED] += numbers.size
            left_out.append(span)
        self.taken += _joined(taken)
        pieces = [(span, spans is taken) for spans in (taken, left_out) for span in _joined(spans)]
        self._pattern = [((start - first, stop - first), was) for (start, stop), was in pieces] if left_out else []


def _together(pieces: list[Screened]) -> Screened:
    """As one, since the full judge costs much for each call."""
    if not pieces:
        return Screened(0)
    worst = max(pieces, key=lambda each: (each.worst_ulp, -each.worst_number))
    whole = Screened(sum(each.sent for each in pieces), worst.worst_ulp, worst.worst_number)
    doubtful = sorted((each for each in pieces if each.suspects.size), key=lambda each: each.suspects[0])
    if not doubtful:
        return whole
    suspects, got = (np.concatenate(arrays) for arrays in zip(*((e.suspects, e.got) for e in doubtful), strict=True))
    return whole._replace(suspects=suspects, got=got)
