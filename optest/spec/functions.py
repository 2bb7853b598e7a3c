"""The Python functions that a spec names, and importing a user's file by its path."""

import hashlib
import importlib
import pkgutil
import sys
import traceback
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import SpecFault, describe, suggestion


def _package_of(folder: Path) -> str:
    """The package that relative imports in this folder start from. Also lets plain imports find it."""
    if folder.is_relative_to(builtin := builtin_folder()):
        return ".".join(["optest.specs", *folder.relative_to(builtin).parts])
    root = folder
    while (root / "__init__.py").exists() and root != root.parent:
        root = root.parent
    sys.path += [each for each in dict.fromkeys([str(root), str(folder)]) if each not in sys.path]
    return ".".join(folder.relative_to(root).parts)


def builtin_folder() -> Path:
    return Path(importlib.import_module("optest.specs").__path__[0]).resolve()


def import_file(path: Path) -> ModuleType:
    """Import a file once. It can import its neighbours, and use relative imports inside a package."""
    path = path.resolve()
    name = f"optest_file_{hashlib.sha256(bytes(path)).hexdigest()[:8]}_{path.stem}"
    if name in sys.modules:
        return sys.modules[name]
    # Compiled from source: cached bytecode misses an edit of the same size within the same second.
    code = compile(path.read_bytes(), path, "exec")
    module = ModuleType(name)
    module.__file__ = str(path)
    module.__package__ = _package_of(path.parent)
    importlib.invalidate_caches()
    sys.modules[name] = module
    try:
        exec(code, vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module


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
            owner = import_file(self.folder / file)
        else:
            owner_name, _, attribute = self.name.replace(":", ".").rpartition(".")
            owner = pkgutil.resolve_name(owner_name or "builtins")
        if not hasattr(owner, attribute):
            hint = suggestion(attribute, [each for each in dir(owner) if each[0] != "_"])
            raise SpecFault(f"cannot import '{self.name}': there is no '{attribute}' in it. {hint}")
        return getattr(owner, attribute)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        target = self.target
        try:
            return target(*args, **kwargs)
        except (Exception, SystemExit) as error:
            raise SpecFault(f"{self.name} raised {raised_at(error)}") from error

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Function) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)
