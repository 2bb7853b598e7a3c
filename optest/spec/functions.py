"""The Python functions that a spec names."""

import contextlib
import inspect
import pkgutil
import sys
import traceback
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import SpecFault, describe, suggestion
from ..imports import Surroundings, import_file


def raised_at(error: BaseException) -> str:
    """The exception, and the last line of users' code that it passed."""
    own = str(Path(__file__).parents[1])
    frames = [each for each in traceback.extract_tb(error.__traceback__) if not each.filename.startswith(own)]
    theirs = [each for each in frames if "site-packages" not in each.filename and each.filename[0] != "<"]
    place = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    return describe(error)[:2000] + place


class Function:
    """An importable name, or `file.py:function` relative to `folder`. It is imported on first use."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.folder = folder
        self.is_checker = False
        self._home: Surroundings | None = None

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Function":
        wrapped = cls(getattr(function, "__name__", repr(function)), Path())
        wrapped.target = function
        return wrapped

    @cached_property
    def target(self) -> Callable[..., Any]:
        try:
            found = self._find()
        except SpecFault:
            raise
        except (Exception, SystemExit) as error:
            raise SpecFault(
                f"cannot import '{self.name}': {raised_at(error)}. Give an importable name such as "
                "scipy.special.psi, or file.py:function for a file beside the spec."
            ) from None
        if not callable(found):
            raise SpecFault(f"'{self.name}' is not a function")
        return found

    def _find(self) -> Any:
        file, _, attribute = self.name.rpartition(":")
        if file.endswith(".py"):
            if not (self.folder / file).is_file():
                hint = suggestion(file, sorted(each.name for each in self.folder.glob("*.py")))
                raise SpecFault(f"cannot import '{self.name}': there is no file {self.folder / file}. {hint}")
            owner, self._home = import_file(self.folder / file, is_spec=True)
        else:
            owner_name, _, attribute = self.name.replace(":", ".").rpartition(".")
            owner = pkgutil.resolve_name(owner_name or "builtins")
        if not hasattr(owner, attribute):
            hint = suggestion(attribute, [each for each in dir(owner) if each[0] != "_"])
            raise SpecFault(f"cannot import '{self.name}': there is no '{attribute}' in it. {hint}")
        found = getattr(owner, attribute)
        if sys.flags.optimize and self.is_checker and not file.endswith(".py"):
            return self._with_asserts(found)
        return found

    def _with_asserts(self, function: Any) -> Any:
        """A checker objects by `assert`, which `python -O` has stripped from a module imported by name."""
        if not inspect.isfunction(function):
            return function
        module, self._home = import_file(Path(inspect.getfile(inspect.unwrap(function))), is_spec=True)
        if not hasattr(module, function.__name__):
            raise SpecFault(f"python -O turns off the asserts in '{self.name}'. Name it as file.py:function.")
        return getattr(module, function.__name__)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        target = self.target
        try:
            with self._home.entered() if self._home else contextlib.nullcontext():
                return target(*args, **kwargs)
        except (Exception, SystemExit) as error:
            raise SpecFault(f"{self.name} raised {raised_at(error)}") from error

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Function) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)
