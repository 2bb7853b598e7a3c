"""A selection of backends, ops, dtypes and checks, and the tests that it stands for."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from ..backend import loading
from ..backend.backend import Backend
from ..backend.loading import BackendSource
from ..errors import UsageError, suggestion
from ..results import BackendInfo, Key
from ..spec.catalogue import Catalogue, SpecSource
from . import known
from .op_test import OpTest


def describe(backend: Backend, catalogue: Sequence[str]) -> BackendInfo:
    info = BackendInfo(backend.name, backend.arrays, declares=backend.declarations, unavailable=backend.unavailable)
    info.missing_ops = [op for op in catalogue if op not in backend.forward]
    if not backend.unavailable:
        info.library = (
            backend.library or f"{backend.arrays} {getattr(backend.adapter.module, '__version__', '')}".strip()
        )
        info.device = backend.adapter.describe_device()
    return info


@dataclass(frozen=True)
class Loaded:
    tests: dict[Key, OpTest]
    found: list[Backend]
    catalogue: Catalogue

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
) -> Loaded:
    """Empty sequences select everything. Without `ops`, an op that a backend never registered has no result."""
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
                tests |= dict.fromkeys(test.keys(), test)
    return Loaded(tests, found, catalogue)


@dataclass(frozen=True)
class Suite:
    """A selection made of names and paths alone, so any worker can load it for itself."""

    backends: tuple[str, ...] = ()
    specs: tuple[str, ...] = ()
    ops: tuple[str, ...] = ()
    dtypes: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()

    def load(self) -> Loaded:
        return _load_once(self)

    def test_for(self, key: Key) -> OpTest:
        return self.load().tests[key]


@cache
def _load_once(suite: Suite) -> Loaded:
    return load(suite.backends, suite.specs, suite.ops, suite.dtypes, suite.checks)
