"""Where the user's project is."""

import os
from pathlib import Path


def project_file(start: Path) -> Path | None:
    return next(filter(Path.is_file, (each / "pyproject.toml" for each in [start, *start.parents])), None)


def relative(source: str) -> str:
    """A path in the project as it would be typed here, which also holds in a copy on another machine."""
    project = project_file(Path.cwd())
    return os.path.relpath(source) if Path(source).is_relative_to(project.parent if project else Path.cwd()) else source
