"""Finding one test again from the options that name it, as workers, `optest replay` and its scripts do."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import UsageError
from ..results import Key
from ..spec.functions import import_file, raised_at
from .op_test import OpTest
from .suite import Suite


def tests_marked_on(module: ModuleType, names: Sequence[str]) -> dict[Key, OpTest]:
    """What `optest.parametrize` chose for the function that `names` lead to, or for its class or module."""
    owners: list[Any] = [module]
    for name in names:
        owners.append(getattr(owners[-1], name, None))
    marks: list[Any] = [getattr(owner, "pytestmark", []) for owner in owners]
    marks = [mark for each in marks for mark in (each if isinstance(each, list) else [each])]
    chosen = [mark.args[1] for mark in marks if mark.name == "parametrize" and mark.args[:1] == ("op_test",)]
    return {each.key: each.test for values in chosen for each in values}


def _tests_at(address: str) -> dict[Key, OpTest]:
    file, *names = address.split("::")
    sys.path.append(str(Path.cwd()))
    try:
        return tests_marked_on(import_file(Path(file)), names)
    except Exception as error:
        raise UsageError(f"cannot import {file}: {raised_at(error)}") from None


def find_test(key: Key, backends: Sequence[str], specs: Sequence[str], test: str | None) -> OpTest:
    """`test` is a pytest address such as tests/test_ops.py::test_conformance."""
    key = key._replace(check="values") if key.check == "sweep" else key
    suite = Suite(tuple(backends), tuple(specs), (key.op,), (key.dtype,), (key.check,))
    tests = _tests_at(test) if test else suite.load().tests
    if key not in tests:
        raise UsageError(f"no backend given has {key.id}. Name its file with --backend, or its test with --test.")
    return tests[key]


def find_kernel(
    op: str,
    backend: str,
    dtype: str,
    check: str,
    *,
    backends: Sequence[str] = (),
    specs: Sequence[str] = (),
    test: str | None = None,
) -> Callable[..., Any]:
    """The function that one check calls."""
    key = Key(op, backend, dtype, check)
    if (kernel := find_test(key, backends, specs, test).subject(key).kernel) is None:
        raise UsageError(f"{backend} has no kernel for {key.id}")
    return kernel.function
