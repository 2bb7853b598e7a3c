"""Project settings: `[tool.optest]` in the nearest pyproject.toml."""

import re
import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationError

from ..errors import UsageError
from ..paths import project_file
from ..spec.fields import DtypeNames, Section, Words


class Settings(Section):
    backends: Words = ()
    specs: Words = ()
    ops: Words = ()
    dtypes: DtypeNames = ()
    checks: Words = ()
    seed: Annotated[int, Field(strict=True)] = 0
    jobs: Annotated[int, Field(ge=1, strict=True)] | None = None
    timeout: Annotated[float, Field(gt=0)] = 60.0
    memory_limit: Annotated[float, Field(gt=0)] | None = None
    out: str | None = None


def load_settings(start: Path) -> Settings:
    """Paths in the file count from its own folder."""
    path = project_file(start)
    if path is None:
        return Settings.model_construct()
    try:
        text = path.read_text(encoding="utf-8-sig")
        table = tomllib.loads(text).get("tool", {}).get("optest")
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: {error}") from None
    if not table:
        return Settings.model_construct()
    try:
        settings = Settings.model_validate(table)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first.get("ctx", {}).get("error")
        key = str(next(iter([*first["loc"], *getattr(cause, "location", ())]), ""))
        found = re.search(rf"\[tool\.optest\].*?^\s*{re.escape(key)}\b", text, re.DOTALL | re.MULTILINE)
        line = f":{found.string.count(chr(10), 0, found.end()) + 1}" if found else ""
        raise UsageError(f"{path}{line}: tool.optest.{key}: {cause or first['msg']}") from None
    located = {
        "backends": tuple(str(path.parent / each) if ".py" in each else each for each in settings.backends),
        "specs": tuple(str(path.parent / each) for each in settings.specs),
        "out": settings.out and str(path.parent / settings.out),
    }
    return settings.model_copy(update=located)
