"""The exceptions that optest raises or understands."""

import difflib
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .results.records import Result


class UsageError(ValueError):
    """A mistake in a spec, a setting or an argument. The message is complete without a traceback."""


class SpecFault(Exception):
    """A spec's own Python code went wrong, so nothing can be said about the kernel."""


class DeviceError(Exception):
    """A device that is there could not be used, as when it is full, so nothing can be said about the kernel."""


class CheckFailed(AssertionError):
    """Raised by `check` and `verify`. `results` holds every result, whatever its status."""

    def __init__(self, message: str, results: Iterable["Result"] = ()) -> None:
        super().__init__(message)
        self.results = list(results)


class Unsupported(Exception):
    """Raised by a kernel for input that it does not claim to handle. The case counts as not run."""


def suggestion(word: object, choices: Iterable[str]) -> str:
    """A sentence that points from a misspelt word to what was probably meant."""
    choices = list(choices)
    swapped = [each for each in choices if sorted(each) == sorted(str(word).lower())]
    close = swapped or difflib.get_close_matches(str(word).lower(), choices, n=1)
    if close:
        return f"Did you mean '{close[0]}'?"
    more = ", ..." if len(choices) > 24 else "."
    return f"Choose from: {', '.join(choices[:24])}{more}" if choices else ""


def unknown(what: str, word: object, choices: Iterable[str]) -> UsageError:
    return UsageError(f"unknown {what} {word!r}. {suggestion(word, choices)}".strip())


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")
