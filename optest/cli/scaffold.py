"""`optest init`."""

import os
import tomllib
from importlib.resources import files
from pathlib import Path

from ..errors import UsageError
from ..paths import PYPROJECT, has_settings
from ..runner.settings import parse_project
from .terminal import say

_FILES = {
    "softsign.yaml": "specs/softsign.yaml",
    "reference.py.txt": "specs/reference.py",
    "my_backend.py.txt": "my_backend.py",
    "test_conformance.py.txt": "tests/test_conformance.py",
    "workflow.yml": ".github/workflows/optest.yml",
}


def _starter(name: str) -> str:
    return (files(__package__) / "starter" / name).read_text(encoding="utf-8")


def create(folder: Path) -> None:
    """Nothing is written unless all can be, and an existing pyproject.toml only gains a section."""
    project = folder / PYPROJECT
    if taken := [str(folder / each) for each in _FILES.values() if os.path.lexists(folder / each)]:
        raise UsageError(f"{', '.join(taken)} would be overwritten, so nothing was written. Name an empty folder.")
    try:
        existing = project.read_text(encoding="utf-8-sig") if project.exists() else ""
        if has_settings(parse_project(project, existing)):
            raise UsageError(f"{project} already has [tool.optest], so nothing was written")
        section = ("\n" if existing else "") + _starter("settings.toml")
        tomllib.loads(existing + section)  # an inline `tool` table cannot gain a section
        for source, target in _FILES.items():
            (folder / target).parent.mkdir(parents=True, exist_ok=True)
            (folder / target).write_text(_starter(source), encoding="utf-8")
        with project.open("a", encoding="utf-8") as file:
            file.write(section)
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise UsageError(f"cannot start a project in {folder}: {error}") from None
    for target in [*_FILES.values(), project.name]:
        say(f"wrote {folder / target}")
    say("Next, in that folder: optest run, or pytest -n auto")
