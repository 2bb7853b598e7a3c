"""What can go wrong with a whole call of a kernel."""

from ..errors import Unsupported


class Problem(Exception):
    """Something wrong with a whole call, as opposed to some of its values."""

    def __init__(self, kind: str, message: str, figures: dict[str, list[float]] | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.figures = figures or {}  # how far off a sample is, for a known failure to bound


class Fatal(Problem):
    """A problem after which the process cannot be trusted with another kernel."""


class NoGradient(Unsupported):
    """The kernel has no gradient, as opposed to declining a case."""
