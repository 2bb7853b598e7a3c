"""Command-line options laid over the project's settings."""

from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..formats import dtypes
from ..paths import relative
from ..runner.op_test import check_names
from ..runner.settings import Settings, load_settings
from ..spec.effort import effort_named


def merged(**options: Any) -> Settings:
    """An option replaces its setting, except that spec folders add up."""
    settings = load_settings(Path.cwd())
    given: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in options.items()
    }
    given = {name: value for name, value in given.items() if value not in (None, ())}
    for name in ("timeout", "memory_limit"):
        if not given.get(name, 1) > 0:
            raise UsageError(f"--{name.replace('_', '-')} must be more than 0")
    effort_named(given.get("effort", settings.effort))
    for name in ("ops", "dtypes", "checks"):
        if name in given:
            given[name] = tuple(word.strip() for each in given[name] for word in each.split(","))
    settings = settings.model_copy(update=given | {"specs": settings.specs + given.get("specs", ())})
    return settings.model_copy(update={"dtypes": dtypes.names(settings.dtypes), "checks": check_names(settings.checks)})


def output_folder(settings: Settings) -> Path:
    """Absolute, so ask before any backend is loaded: its code may change the working directory."""
    return Path(settings.out or "reports").absolute()


def stored_folder(given: Path | None) -> Path:
    """For the commands on stored results, whose default must be the folder that `optest run` writes."""
    return given or Path(relative(str(output_folder(load_settings(Path.cwd())))))
