"""Project settings: `[tool.optest]` in the nearest pyproject.toml that has it."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError

from ..errors import UsageError
from ..paths import PYPROJECT, folders_upward, has_settings
from ..spec.effort import DEFAULT_EFFORT, EFFORTS
from ..spec.fields import DtypeNames, Section, Words, one_of
from .stray_settings import TABLE, line_of, refuse_other_files, refuse_stray_tables


class Settings(Section):
    backends: Words = ()
    specs: Words = ()
    ops: Words = ()
    dtypes: DtypeNames = ()
    checks: Words = ()
    seed: Annotated[int, Field(strict=True)] = 0
    effort: Annotated[str, one_of("effort", EFFORTS)] = DEFAULT_EFFORT
    jobs: Annotated[int, Field(ge=1, strict=True)] | None = None
    timeout: Annotated[float, Field(gt=0)] = 60.0
    memory_limit: Annotated[float, Field(gt=0)] | None = None
    out: str | None = None


def parse_project(path: Path, text: str) -> dict[str, Any]:
    """A pyproject.toml's content, unless it has our settings in the wrong place."""
    document = tomllib.loads(text)
    refuse_stray_tables(path, text, document, Settings.model_fields)
    return document


def _validated(path: Path, text: str, table: Any) -> Settings:
    if not isinstance(table, dict):
        raise UsageError(f"{path}:{line_of(text, TABLE)}: tool.optest must be one table, written [tool.optest]")
    try:
        settings = Settings.model_validate(table)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first.get("ctx", {}).get("error")
        key = str(next(iter([*first["loc"], *getattr(cause, "location", ())]), ""))
        raise UsageError(f"{path}:{line_of(text, (*TABLE, key))}: tool.optest.{key}: {cause or first['msg']}") from None
    if "backends" in table and not settings.backends:
        line = line_of(text, (*TABLE, "backends"))
        raise UsageError(f"{path}:{line}: tool.optest.backends: name one, or leave this out to test the built-in ones")
    located = {
        "backends": tuple(str(path.parent / b) if re.search(r"\.py(:|$)", b) else b for b in settings.backends),
        "specs": tuple(str(path.parent / each) for each in settings.specs),
        "out": settings.out and str(path.parent / settings.out),
    }
    return settings.model_copy(update=located)


def load_settings(start: Path) -> Settings:
    """Paths in the file count from its own folder."""
    is_nearest = True
    for folder in folders_upward(start):
        refuse_other_files(folder, Settings.model_fields)
        if not os.path.isfile(path := folder / PYPROJECT):
            continue
        try:
            text = path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise UsageError(f"{path}: {error}") from None
        try:
            document = parse_project(path, text)
        except tomllib.TOMLDecodeError as error:
            if is_nearest or "optest" in text:
                raise UsageError(f"{path}: {error}") from None
            continue  # a file further out, such as a template, need not be TOML
        is_nearest = False
        if has_settings(document):
            return _validated(path, text, document["tool"]["optest"])
    return Settings.model_construct()
