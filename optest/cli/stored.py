"""The commands that work on stored results: `merge`, `report` and `diff`."""

from pathlib import Path

from ..report import changes, folder
from .terminal import conclude, say


def merge(sources: list[Path], out: Path, baseline: Path | None) -> int:
    from ..runner.workers import shards

    run = shards.merge([(str(each), folder.read(each)) for each in sources])
    folder.write(run, out, folder.read(baseline) if baseline else None)
    return conclude(run, out)


def report(source: Path, out: Path | None, baseline: Path | None) -> int:
    run, out = folder.read(source), out or (source if source.is_dir() else source.parent)
    folder.write(run, out, folder.read(baseline) if baseline else None)
    return conclude(run, out)


def diff(old: Path, new: Path) -> int:
    found = changes.compare(folder.read(old), folder.read(new))
    for title, section in found.sections().items():
        if section:
            say(f"{title}: {len(section)}", bold=True)
            say("\n".join(f"  {name}: {text}" for name, text in section))
    say("Regression" if found.is_regression else "No regression", fg="red" if found.is_regression else "green")
    return int(found.is_regression)
