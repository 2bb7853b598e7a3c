"""`optest.parametrize`."""

import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from ..backend.backend import Names
from ..backend.loading import BackendSource
from ..errors import UsageError
from ..formats import dtypes as formats
from ..results.records import BackendInfo, Key, Result
from ..runner import suite
from ..runner.op_test import OpTest, check_names
from ..runner.settings import Settings, load_settings
from ..spec.catalogue import Catalogue, SpecSource
from ..spec.model import Spec


@dataclass(frozen=True, repr=False)
class Selected:
    """The parameter of one pytest item."""

    key: Key
    test: OpTest
    backend: BackendInfo
    settings: Settings
    settled: Result | None  # its result, where that is known without running


def _located(sources: Any, folder: Path, exists: Callable[[Path], bool]) -> list[Any]:
    """A relative path counts from the test file if it is there, and else from the working directory."""
    listed = (
        [sources] if isinstance(sources, str | os.PathLike | Spec) or not isinstance(sources, Iterable) else sources
    )
    return [
        str(folder / each) if isinstance(each, str | os.PathLike) and exists(folder / each) else each for each in listed
    ]


def parametrize(
    backends: Iterable[BackendSource] | BackendSource | None = None,
    *,
    specs: Iterable[SpecSource] | SpecSource = (),
    ops: Iterable[str] | str | None = None,
    dtypes: Names | None = None,
    checks: Iterable[str] | str | None = None,
) -> pytest.MarkDecorator:
    """Make one pytest item per result. The test takes `op_test`, and calls its `verify()`.

    Arguments left out come from `[tool.optest]`. Folders in `specs` add to the catalogue, and single specs
    also select their ops.
    """
    __tracebackhide__ = True
    folder = Path(sys._getframe(1).f_code.co_filename).absolute().parent
    try:
        settings, own = load_settings(folder), _located(specs, folder, Path.exists)
        are_single = bool(own) and not any(isinstance(each, str | os.PathLike) and Path(each).is_dir() for each in own)
        chosen = list(Catalogue(own).own) if are_single else settings.ops
        named = settings.backends if backends is None else _located(backends, folder, Path.is_file)
        loaded = suite.load(
            named,
            [*settings.specs, *own],
            chosen if ops is None else [ops] if isinstance(ops, str) else list(ops),
            settings.dtypes if dtypes is None else formats.names(dtypes),
            check_names(settings.checks if checks is None else checks),
            is_whole_catalogue=not are_single,
            optional=suite.optional_specs(settings, named),
        )
        if not loaded.tests:
            raise UsageError("optest.parametrize selects nothing")
    except UsageError as error:
        raise pytest.Collector.CollectError(f"optest: {error}") from None
    infos = {each.name: each for each in loaded.backends}
    selected = [
        Selected(key, loaded.tests[key], infos[key.backend], settings, settled)
        for key, settled in loaded.to_run(loaded.tests).items()
    ]
    return pytest.mark.parametrize("op_test", selected, ids=[each.key.id for each in selected], indirect=True)
