"""Importing a user's file by its path, so that it runs as it would as a script and disturbs no other.

Two folders may each have a `kernels.py`. So a folder is on Python's path, and its modules are in `sys.modules`, only
while its own code runs. A file that several of them import is still one module.
"""

import contextlib
import hashlib
import importlib
import os
import pkgutil
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

# A backend's file is often named after its library, and must not replace it.
_LIBRARIES = {"optest", "numpy", "scipy", "ml_dtypes", "mpmath", "cupy", "torch", "triton", "jax", "paddle"}
_OWN_FOLDER = str(Path(__file__).parent) + os.sep


def builtin_folder() -> Path:
    return Path(importlib.import_module("optest.specs").__path__[0]).resolve()


@cache
def is_shipped(path: Path) -> bool:
    """Whether a file is one of optest's own specs or backends."""
    return path.is_relative_to(builtin_folder()) or path.is_relative_to(builtin_folder().with_name("ops"))


@cache
def is_installed(path: str) -> bool:
    in_packages = not {"site-packages", "dist-packages"}.isdisjoint(Path(path).parts)
    return in_packages or path.startswith((sysconfig.get_path("stdlib"), _OWN_FOLDER))


@cache
def _resolved(file: str) -> str:
    return os.path.realpath(file)


def _file_of(module: object) -> str:
    file = getattr(module, "__dict__", {}).get("__file__")
    return _resolved(file) if isinstance(file, str) else ""


class _Folder:
    """The places on Python's path that one folder's code has, and the modules that it has found there."""

    def __init__(self, entries: Sequence[str], keeps_asserts: bool) -> None:
        self.entries, self.keeps_asserts = [each for each in entries if not is_installed(each)], keeps_asserts
        self.last_entries: list[str] = []  # those that its code appended, which come after Python's own
        self.modules: dict[str, ModuleType] = {}
        self.neighbours: dict[str, str] = {}  # the file behind each name that the folder offers
        self.shielded = set(_LIBRARIES)
        self.outer_path: list[str] = []

    def look_around(self) -> None:
        importlib.invalidate_caches()
        found = (PathFinder.find_spec(each.name, self.entries) for each in pkgutil.iter_modules(self.entries))
        self.neighbours = {each.name: _resolved(each.origin) for each in found if each and each.origin}

    def rivals(self) -> list[str]:
        """Loaded modules that have a neighbour's name. The standard library's stay, as they do for a script."""
        names = (self.neighbours.keys() & sys.modules.keys()) - self.shielded - sys.stdlib_module_names
        tops = {name for name in names if self.keeps_asserts or _file_of(sys.modules[name]) != self.neighbours[name]}
        return [name for name in sys.modules if name.partition(".")[0] in tops] if tops else []

    def enter(self) -> None:
        self.outer_path = sys.path[:]
        self._own_path = sys.path[:] = self.entries + self.outer_path + self.last_entries
        self._outer = {name: sys.modules.pop(name) for name in self.rivals()}
        self._outer |= {name: sys.modules[name] for name in self.modules.keys() & sys.modules.keys()}
        sys.modules.update(self.modules)
        self._count = len(sys.modules)

    def leave(self) -> None:
        kept = self._take_in_path() if sys.path != self._own_path else []
        if len(sys.modules) > self._count:
            self._claim(list(sys.modules)[self._count :])
        for name in self.modules:
            sys.modules.pop(name, None)
        sys.modules.update(self._outer)
        sys.path[:] = self.outer_path + kept

    def _take_in_path(self) -> list[str]:
        """Keep what the folder's code added to the path. What an installed library added is returned, for all."""
        path = list(map(str, sys.path))
        outer = [i for i, each in enumerate(path) if each in self.outer_path and is_installed(each)]
        start = min(outer, default=len(path))
        is_new = [each in self.entries or path.count(each) > self.outer_path.count(each) for each in path]
        own = [(i, os.path.abspath(each)) for i, each in enumerate(path) if is_new[i] and not is_installed(each)]
        self.entries = list(dict.fromkeys(each for i, each in own if i < start))
        self.last_entries = list(dict.fromkeys(each for i, each in own if i >= start))
        self.look_around()
        return [each for each in path if each not in self.outer_path and is_installed(each)]

    def _claim(self, names: list[str]) -> None:
        for name in sorted(names):
            module, top = sys.modules[name], name.partition(".")[0]
            if top in self.modules or (name == top and name not in _LIBRARIES and self._holds(module)):
                self.modules[name] = module
                if not self.keeps_asserts:
                    _LOADED.setdefault(name, {})[_file_of(module)] = module

    def _holds(self, module: ModuleType) -> bool:
        places = list(getattr(module, "__dict__", {}).get("__path__", [_file_of(module)]))
        entries = set(map(_resolved, self.entries + self.last_entries))
        return any(os.path.dirname(_resolved(each)) in entries for each in places if each)


_LOADED: dict[str, dict[str, ModuleType]] = {}  # by name, then by file
_active: _Folder | None = None


def _switch(folder: _Folder | None) -> _Folder | None:
    global _active
    former = _active
    if folder is not former:
        _active = None
        if former:
            former.leave()
        if folder:
            folder.enter()
        _active = folder
    return former


class _WithAsserts(SourceFileLoader):
    """From source, since `python -O` strips the asserts from bytecode."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True, optimize=0)


class _AlreadyLoaded:
    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = self._module


def _is_asked_by_a_library() -> bool:
    frame: FrameType | None = sys._getframe(2)
    while frame and "importlib" in frame.f_code.co_filename:
        frame = frame.f_back
    return frame is not None and is_installed(frame.f_code.co_filename)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        folder = _active
        # A neighbour named `random` must not reach the libraries that the file imports.
        is_shielded = folder and name in folder.neighbours and (name in folder.shielded or _is_asked_by_a_library())
        if folder and is_shielded and (outside := PathFinder.find_spec(name, folder.outer_path)):
            return outside
        keeps_asserts = bool(folder and folder.keeps_asserts)
        if target is not None or not (keeps_asserts or name in _LOADED):
            return None
        found = PathFinder.find_spec(name, path)
        if found is None or found.origin is None:
            return None
        if keeps_asserts and found.origin.endswith(".py") and not is_installed(found.origin):
            found.loader = _WithAsserts(name, found.origin)
            return found
        if module := _LOADED.get(name, {}).get(_resolved(found.origin)):
            found.loader = _AlreadyLoaded(module)  # type: ignore[assignment]
            return found
        return None


class Surroundings:
    """What one file's code expects round it: its neighbours to import, and a working directory if it chose one."""

    def __init__(self, folder: _Folder | None = None) -> None:
        self._folder = folder
        self._directory: str | None = None

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        global _current
        home, former, _current = os.getcwd(), _current, self
        former_folder = _switch(self._folder or _active)
        if self._directory:
            with contextlib.suppress(OSError):
                os.chdir(self._directory)
        try:
            yield
        finally:
            _switch(former_folder)
            _current = former
            try:
                directory = os.getcwd()
            except OSError:  # it was deleted
                directory = ""
            if directory != home:
                self._directory = directory
                os.chdir(home)


_current: Surroundings | None = None


def surroundings() -> Surroundings:
    """Those of the file that is running, or else plain ones."""
    return _current or Surroundings()


@cache
def _folder_at(path: Path, keeps_asserts: bool) -> tuple[_Folder, str]:
    """Also the package that relative imports there start from."""
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    root = path
    while (root / "__init__.py").exists() and root != root.parent:
        root = root.parent
    entries = list(dict.fromkeys([str(root), str(path)]))
    return _Folder(entries, keeps_asserts), ".".join(path.relative_to(root).parts)


def _executed(path: Path, name: str, package: str, keeps_asserts: bool) -> ModuleType:
    # Compiled from source: cached bytecode misses an edit of the same size within the same second.
    code = compile(path.read_bytes(), path, "exec", dont_inherit=True, optimize=0 if keeps_asserts else -1)
    module = sys.modules[name] = ModuleType(name)
    module.__file__, module.__package__ = str(path), package
    arguments, sys.argv = sys.argv, [str(path)]  # optest's own options are not the file's
    try:
        exec(code, vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    finally:
        sys.argv = arguments
    return module


def _private_name(path: Path) -> str:
    return f"optest_file_{hashlib.sha256(bytes(path)).hexdigest()[:8]}_{path.stem}"


def _is_taken(name: str, path: Path) -> bool:
    """Whether an installed module has this name."""
    found = PathFinder.find_spec(name)
    is_packaged = found and found.origin and found.origin != str(path) and is_installed(found.origin)
    return bool(is_packaged) or name in _LIBRARIES or name in sys.stdlib_module_names


@cache
def _import_once(path: Path, is_spec: bool) -> tuple[ModuleType, Surroundings | None]:
    if path.is_relative_to(builtin := builtin_folder()):
        package = ".".join(["optest.specs", *path.parent.relative_to(builtin).parts])
        return _executed(path, _private_name(path), package, keeps_asserts=True), None
    folder, package = _folder_at(path.parent, is_spec and bool(sys.flags.optimize))
    folder.look_around()
    # Under its own name, a process that the file spawns can import it too.
    name = ".".join(filter(None, [package, path.stem]))
    if not path.stem.isidentifier() or _is_taken(name.partition(".")[0], path):
        folder.shielded |= {name.partition(".")[0]}
        name = _private_name(path)
    home = Surroundings(folder)
    with home.entered():
        if package and name.startswith(f"{package}."):
            importlib.import_module(package)
        loaded = sys.modules.get(name) or (None if folder.keeps_asserts else _LOADED.get(name, {}).get(str(path)))
        if loaded and _file_of(loaded) == str(path):
            return sys.modules.setdefault(name, loaded), home
        name, entries, earlier = _private_name(path) if loaded else name, folder.entries, set(folder.modules)
        module = _executed(path, name, package, is_spec)
    if folder.entries != entries and set(folder.rivals()) - folder.modules.keys():
        # It put a working copy on the path, but a module of that name was loaded already. Now that is hidden.
        for each in folder.modules.keys() - earlier:
            _LOADED.get(each, {}).pop(_file_of(folder.modules.pop(each)), None)
        with home.entered():
            module = _executed(path, name, package, is_spec)
    return module, home


def import_file(path: Path, is_spec: bool = False) -> tuple[ModuleType, Surroundings | None]:
    """A file, imported once, and what its functions must be called in. A spec's code keeps its asserts."""
    return _import_once(path.resolve(), is_spec)
