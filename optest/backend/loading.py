"""Finding backends: built in, in a file, over an array API namespace, or behind an entry point."""

import importlib
import itertools
import os
from collections.abc import Iterable
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import UsageError, unknown
from ..imports import import_file
from ..spec.functions import raised_at
from .adapter import NAMESPACE
from .backend import Backend

BackendSource = str | os.PathLike[str] | Backend

DEFAULT = ("cpu", "cuda")
_BUILTIN_PACKAGE = "optest.ops"
_BUILTIN = {
    "cpu": "cpu",
    "cuda": "cuda.backend",
    "jax": "jax.eager",
    "jax-jit": "jax.jit",
    "onnxruntime": "onnxruntime.table",
    "paddle": "paddle.eager",
    "paddle-static": "paddle.static",
    "torch": "torch.eager",
    "torch-compile": "torch.compiled",
    "torch-cuda": "torch.cuda",
}
_NAMESPACES_WITHOUT_PREFIX = ("array_api_strict", "cupy", "numpy")


def _entry_points() -> dict[str, EntryPoint]:
    return {each.name: each for each in entry_points(group="optest.backends")}


def names() -> list[str]:
    return [*_BUILTIN, *_NAMESPACES_WITHOUT_PREFIX, f"{NAMESPACE}MODULE", *_entry_points()]


def origin(source: str) -> str:
    """The file or package whose code a backend's source runs, or "" for optest's own."""
    if source in _BUILTIN or source in _NAMESPACES_WITHOUT_PREFIX:
        return ""
    file, is_file, _ = source.rpartition(".py")
    return os.path.abspath(file) if is_file else source


def _defined_in(found: object, source: str) -> list[Backend]:
    candidates = vars(found).values() if isinstance(found, ModuleType) else [found]
    groups: list[Any] = [each for each in candidates if type(each) in (list, tuple)]
    groups += [each.values() for each in candidates if type(each) is dict]
    backends = list(dict.fromkeys(each for each in itertools.chain(candidates, *groups) if isinstance(each, Backend)))
    if not backends:
        raise UsageError(f'{source} defines no backend. Add one at module level: backend = optest.Backend("mine")')
    return backends


def _over_namespace(module: str) -> Backend:
    if not all(part.isidentifier() for part in module.split(".")):
        raise UsageError(f"{NAMESPACE} must be followed by a module's name, as in {NAMESPACE}jax.numpy")
    name = module if module in _NAMESPACES_WITHOUT_PREFIX else NAMESPACE + module
    return importlib.import_module(f"{_BUILTIN_PACKAGE}.array_api.table").backend_of(name, module)


def _import(source: str) -> list[Backend]:
    if source.startswith(NAMESPACE) or source in _NAMESPACES_WITHOUT_PREFIX:
        return [_over_namespace(source.removeprefix(NAMESPACE))]
    file, is_file, wanted = source.rpartition(".py")
    if is_file and wanted[:1] in ("", ":"):
        if not Path(f"{file}.py").is_file():
            raise UsageError(f"there is no backend file {file}.py")
        defined = _defined_in(import_file(Path(f"{file}.py"))[0], source)
        found = {each.name: each for each in defined}
        if wanted and wanted[1:] not in found:
            raise unknown("backend", wanted[1:], found)
        return [found[wanted[1:]]] if wanted else defined
    if source in _BUILTIN:
        return _defined_in(importlib.import_module(f"{_BUILTIN_PACKAGE}.{_BUILTIN[source]}"), source)
    if source in (installed := _entry_points()):
        return _defined_in(installed[source].load(), source)
    raise unknown("backend", source, names())


def load_backends(sources: Iterable[BackendSource]) -> list[Backend]:
    """The backends that the sources name, each once."""
    backends: dict[str, Backend] = {}
    for source in sources:
        if not isinstance(source, str | os.PathLike | Backend):
            raise UsageError(f"a {type(source).__name__} is no backend. For one function, use optest.check.")
        try:
            found = [source] if isinstance(source, Backend) else _import(os.fspath(source))
        except UsageError as error:
            raise UsageError(raised_at(error).removeprefix("UsageError: ")) from None
        except (Exception, SystemExit) as error:
            raise UsageError(f"cannot load backend {source}: {raised_at(error)}") from None
        for backend in found:
            if backends.setdefault(backend.name, backend) is not backend:
                raise UsageError(f"two backends are named '{backend.name}'. Rename one of them.")
    return list(backends.values())


def require_available(backends: Iterable[Backend]) -> None:
    for backend in backends:
        if backend.unavailable:
            raise UsageError(f"backend '{backend.name}' is unavailable: {backend.unavailable}")
