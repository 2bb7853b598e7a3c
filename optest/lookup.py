"""Finding one test again from the options that name it, as `optest replay` and its scripts do."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from .errors import UsageError
from .results.records import Key
from .runner.op_test import OpTest
from .runner.suite import Suite

T = TypeVar("T")


def within_test(
    key: Key, backends: Sequence[str], specs: Sequence[str], test: str | None, work: Callable[[OpTest], T]
) -> T:
    """`test` is a pytest address such as tests/test_ops.py::test_conformance. The work then sees what it sets up."""
    key = key._replace(check="values") if key.check == "sweep" else key
    if test:
        from .pytest_plugin.rerun import run_once

        return run_once(test, key, work)
    tests = Suite(tuple(backends), tuple(specs), (key.op,), (key.dtype,), (key.check,)).load().tests
    if key not in tests:
        raise UsageError(f"no backend given has {key.id}. Name its file with --backend, or its test with --test.")
    return work(tests[key])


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

    def function_of(found: OpTest) -> Callable[..., Any]:
        if (kernel := found.subject(key).kernel) is None:
            raise UsageError(f"{backend} has no kernel for {key.id}")
        return kernel.function

    @functools.wraps(within_test(key, backends, specs, test, function_of))
    def kernel(*inputs: Any, **attributes: Any) -> Any:
        def call(found: OpTest) -> Any:
            with found.backend.surroundings.entered():
                return function_of(found)(*inputs, **attributes)

        return within_test(key, backends, specs, test, call)

    return kernel
