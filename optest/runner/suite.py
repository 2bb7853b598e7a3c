"""A selection of backends, ops, dtypes and checks, and the tests that it stands for."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from ..backend import loading
from ..backend.backend import Backend
from ..backend.loading import BackendSource
from ..errors import DeviceError, UsageError, suggestion
from ..imports import is_shipped
from ..results.records import MISSING, BackendInfo, Key, Result, order
from ..spec.catalogue import Catalogue, SpecSource
from ..spec.model import Spec
from . import known
from .op_test import OpTest
from .settings import Settings

T = TypeVar("T")


def describe(backend: Backend, catalogue: Sequence[str]) -> BackendInfo:
    """All but the device's name, for which it must be opened."""
    info = BackendInfo(backend.name, backend.arrays, declares=backend.declarations, unavailable=backend.unavailable)
    info.missing_ops = [op for op in catalogue if op not in backend.forward]
    if not backend.unavailable:
        with contextlib.suppress(Exception):  # a library that is there but broken is reported with its device
            version = getattr(backend.adapter.module, "__version__", "")
            info.library = backend.library or f"{backend.arrays} {version}".strip()
    return info


def device_of(backend: Backend) -> str:
    if backend.unavailable:
        return ""
    try:
        backend.require_device()
    except DeviceError as error:
        raise UsageError(str(error)) from None
    return backend.adapter.describe_device()


@dataclass(frozen=True)
class Loaded:
    tests: dict[Key, OpTest]
    found: list[Backend]
    catalogue: Catalogue
    orphans: dict[Key, Result]  # for each of the project's own specs that no backend has a kernel for, one error

    def to_run(self, keys: Iterable[Key]) -> dict[Key, Result | None]:
        """The keys, with the results that are known already. A backend that cannot run keeps only its first."""
        chosen = {key: self.orphans.get(key) for key in keys}
        for backend in (each for each in self.found if each.unavailable):
            skipped = [key for key, settled in chosen.items() if key.backend == backend.name and not settled]
            chosen = {key: settled for key, settled in chosen.items() if key.backend != backend.name or settled}
            message = f"{backend.unavailable}, so {len(skipped):,} checks were skipped"
            if first := min((key.result("skip", message) for key in skipped), key=order, default=None):
                chosen[first.key] = first
        return chosen

    @property
    def backends(self) -> list[BackendInfo]:
        ops = list(self.catalogue)
        return [describe(backend, ops) for backend in self.found]

    def fingerprint(self) -> str:
        """Equal on two machines that would give the same results: the same keys, specs and backend files."""
        digest = hashlib.sha256(repr(list(self.tests)).encode())
        for path in dict.fromkeys(p for test in self.tests.values() for p in (test.spec.path, test.backend.file)):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n") if path and path.is_file() else b"")
        return digest.hexdigest()[:16]


def load(
    backends: Sequence[BackendSource],
    specs: Sequence[SpecSource],
    ops: Sequence[str],
    dtypes: Sequence[str],
    checks: Sequence[str],
    *,
    is_whole_catalogue: bool = True,
    optional: Sequence[SpecSource] = (),
) -> Loaded:
    """Empty sequences select everything. Without `ops`, an op that a backend never registered has no result.

    Each of the user's own specs must have a kernel, unless it is among the `optional` ones.
    """
    catalogue, found = Catalogue(specs), loading.load_backends(backends or loading.DEFAULT)
    loading.require_available(found if backends else ())
    for backend in found if is_whole_catalogue else ():
        for op in [*backend.forward, *backend.backward]:
            if op not in catalogue:
                hint = f"{suggestion(op, catalogue)} For an op of your own, pass its folder with --specs."
                raise UsageError(
                    f"{backend.file}: backend '{backend.name}' registers '{op}', which no spec has. {hint}"
                )
        known.validate(backend, catalogue)
    tests: dict[Key, OpTest] = {}
    for op in ops or catalogue:
        for backend in found:
            if ops or op in backend.forward or op in backend.backward or backend.library:
                test = OpTest(catalogue[op], backend, dtypes=dtypes or None, checks=checks or None)
                test.expects_gradient = test.spec.gradient is not None and _is_own(test.spec)
                if keys := test.keys():
                    test.validate()
                tests |= dict.fromkeys(keys, test)
    loaded = Loaded(tests, found, catalogue, {})
    required = Catalogue([each for each in specs if each not in optional]) if optional else catalogue
    for spec in required.own.values():
        registered = (table.get(spec.op, ()) for each in found for table in (each.forward, each.backward))
        has_kernel = any(dtype in spec.dtypes for kernels in registered for dtype in kernels)
        if _is_own(spec) and not has_kernel and spec.op in (ops or [spec.op]):
            _add_orphan(loaded, OpTest(spec, found[0], dtypes=dtypes or None, checks=checks or None))
    return loaded


def _is_own(spec: Spec) -> bool:
    return spec.path is None or not is_shipped(spec.path)


def _add_orphan(loaded: Loaded, test: OpTest) -> None:
    names = " or ".join(each.name for each in loaded.found)
    message = f"{test.spec.op} has a spec, but no kernel for its dtypes on {names}. Register one, or select other ops."
    for key in test.keys()[:1]:
        loaded.tests[key], loaded.orphans[key] = test, key.error(MISSING, message)


@dataclass(frozen=True)
class Suite:
    """A selection made of names and paths alone, so any worker can load it for itself."""

    backends: tuple[str, ...] = ()
    specs: tuple[str, ...] = ()
    ops: tuple[str, ...] = ()
    dtypes: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()

    def load(self) -> Loaded:
        return _load_once(self)

    def test_for(self, key: Key) -> OpTest:
        return self.load().tests[key]

    def within_test(self, key: Key, work: Callable[[OpTest], T]) -> T:
        return work(self.test_for(key))


@cache
def _load_once(suite: Suite) -> Loaded:
    return load(suite.backends, suite.specs, suite.ops, suite.dtypes, suite.checks, optional=suite.optional)


def optional_specs(project: Settings, backends: Sequence[BackendSource]) -> tuple[str, ...]:
    """The project's specs, if some of its backends are left out of a run: their kernels may be in those."""

    def file_of(source: BackendSource) -> str:
        return loading.origin(str(source.file) if isinstance(source, Backend) else os.fspath(source))

    is_left_out = set(map(file_of, project.backends)) - {"", *map(file_of, backends)}
    return project.specs if is_left_out else ()
