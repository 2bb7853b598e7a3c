"""What a case is for, and what kind of data it has. Its group is a label for people and known-failure files."""

from enum import Enum, auto


class Purpose(Enum):
    VALUES = auto()
    DEGENERATE = auto()  # empty or 0-d, for which the op may have no answer
    LARGE = auto()
    REUSE = auto()
    REPEAT = auto()
    REJECTED_DTYPE = auto()
    INVALID = auto()  # the spec says so
    MAYBE_INVALID = auto()  # the reference is to say
    MAIN_SAMPLE = auto()
    SWEEP = auto()

    @property
    def is_stateful(self) -> bool:
        """Whether the case makes several calls, and its failure lies in their sequence."""
        return self in (Purpose.REUSE, Purpose.REPEAT)

    @property
    def is_invalid(self) -> bool:
        return self in (Purpose.REJECTED_DTYPE, Purpose.INVALID, Purpose.MAYBE_INVALID)


_PURPOSES = {
    "zero-size": Purpose.DEGENERATE,
    "0-d": Purpose.DEGENERATE,
    "large": Purpose.LARGE,
    "reuse": Purpose.REUSE,
    "repeat": Purpose.REPEAT,
    "dtype": Purpose.REJECTED_DTYPE,
    "invalid": Purpose.INVALID,
    "incompatible": Purpose.MAYBE_INVALID,
    "bad-axis": Purpose.MAYBE_INVALID,
    "main": Purpose.MAIN_SAMPLE,
    "sweep": Purpose.SWEEP,
}
# Rounding errors on these do not average out, so sums get their worst-case bound.
_CORRELATED = frozenset({"offset", "negative", "constant", "sorted", "ties", "twins", "spikes", "masked", "near-end"})
# On these, any sound algorithm errs as the reference's would.
_ORDINARY = frozenset({"dense", "same-sign", "balanced"})


class Labelled:
    """The properties that follow from a group and the name of a generator. A saved case holds only those two."""

    group: str
    data: str

    @property
    def purpose(self) -> Purpose:
        return _PURPOSES.get(self.group, Purpose.VALUES)

    @property
    def is_correlated(self) -> bool:
        return self.data in _CORRELATED

    @property
    def is_ordinary(self) -> bool:
        return self.data in _ORDINARY

    @property
    def is_dense(self) -> bool:
        return self.data == "dense"
