"""Where the user's project is."""

import contextlib
import os
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

PYPROJECT = "pyproject.toml"

# Where the user is. A kernel that runs in this process may change the working directory later.
_START = Path.cwd()


def folders_upward(start: Path) -> Iterator[Path]:
    start = Path(os.path.abspath(start))  # or the parents of a/../b would include a
    yield start
    yield from start.parents


def has_settings(document: dict[str, Any]) -> bool:
    """Whether a parsed pyproject.toml has [tool.optest], even an empty one."""
    return isinstance(document.get("tool"), dict) and "optest" in document["tool"]


def project_file(start: Path) -> Path | None:
    """The nearest pyproject.toml that has [tool.optest], or else the nearest of all."""
    files = [folder / PYPROJECT for folder in folders_upward(start) if os.path.isfile(folder / PYPROJECT)]
    for path in files:
        with contextlib.suppress(OSError, ValueError):  # loading the settings says what is wrong with it
            if has_settings(tomllib.loads(path.read_text(encoding="utf-8-sig"))):
                return path
    return next(iter(files), None)


@cache
def _project_folder() -> Path:
    project = project_file(_START)
    return project.parent if project else _START


def relative(source: str) -> str:
    """A path in the project as it would be typed here, which also holds in a copy on another machine."""
    return os.path.relpath(source, _START) if Path(source).is_relative_to(_project_folder()) else source
