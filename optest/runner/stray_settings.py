"""Finding settings that were written where optest does not look. Missing them would test the wrong backend."""

import difflib
import os
import re
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from ..errors import UsageError

Keys = tuple[str, ...]  # the way to a value in a TOML document

TABLE = ("tool", "optest")

# Other tools have a timeout, a seed or jobs too. These keys give a table away even under a doubtful name.
_TELLING_KEYS = frozenset({"backends", "specs", "ops", "dtypes"})
# Under these, a name is a package's or an entry point's, and the keys below it are anyone's choice.
_LISTS_OF_NAMES = re.compile(r"entry.?points|plugins|scripts|dependenc|^sources$|^extras$|package.?data")
# By difflib's ratio to "optest": one letter wrong, and a looser likeness that needs a telling key as well.
_ONE_SLIP, _ALIKE = 0.82, 0.7
_HEADERLESS = ((), ("tool",), ("project",), ("build-system",))  # where keys land when their header is left out
_OTHER_TOOLS = frozenset({"pytest", "test", "tests", "doctest"})
_OTHER_FILES = ("optest.toml", ".optest.toml", "optest.ini", "pytest.toml", "pytest.ini", "setup.cfg", "tox.ini")


def line_of(text: str, keys: Keys) -> int:
    """The line that first defines these keys, however TOML spells them."""
    lines, parsed = text.split("\n"), 0
    for count in range(1, len(lines) + 1):
        try:
            value: Any = tomllib.loads("\n".join([*lines[:count], ""]))
        except tomllib.TOMLDecodeError:  # in the middle of a value
            continue
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            break
        parsed = count
    return parsed + 1


def _tables(value: Any, keys: Keys) -> Iterator[tuple[Keys, dict[str, Any]]]:
    for table in value if isinstance(value, list) else [value]:
        if isinstance(table, dict) and keys != TABLE:
            yield keys, table
            for name, inner in table.items():
                if not _LISTS_OF_NAMES.search(name):
                    yield from _tables(inner, (*keys, name))


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _likeness(name: str) -> float:
    name = re.sub("^tools?", "", _plain(name))
    if name in _OTHER_TOOLS:
        return 0.0
    return max(difflib.SequenceMatcher(None, name, "optest").ratio(), _ALIKE * ("optest" in name))


def _is_meant_for_us(keys: Keys, table: dict[str, Any], settings: Collection[str]) -> bool:
    def holds(names: Collection[str]) -> bool:
        return bool({_plain(key).rstrip("s") for key in table} & {_plain(name).rstrip("s") for name in names})

    if keys in _HEADERLESS:
        return any(isinstance(table.get(key), str | list) for key in _TELLING_KEYS)
    is_inside_another_tool = len(keys) > 2 and keys[0] == "tool" and keys[1] not in ("tool", "pytest")
    if _likeness(keys[-1]) >= _ONE_SLIP and not is_inside_another_tool:
        return holds(settings)
    return max(map(_likeness, keys)) >= _ALIKE and holds(_TELLING_KEYS)


def refuse_stray_tables(path: Path, text: str, document: dict[str, Any], settings: Collection[str]) -> None:
    for keys, table in _tables(document, ()):
        if _is_meant_for_us(keys, table, settings):
            name = ".".join(f'"{key}"' if "." in key else key for key in keys)
            if keys in _HEADERLESS:
                keys = (*keys, next(key for key in table if key in _TELLING_KEYS))
            raise UsageError(
                f"{path}:{line_of(text, keys)}: {f'[{name}]' if name else 'the top of the file'} holds optest's "
                "settings, which are read only from [tool.optest]. Move them there."
            )


def refuse_other_files(folder: Path, settings: Collection[str]) -> None:
    setting = rf"^[ \t]*({'|'.join(settings)})[ \t]*[=:]"
    our_section = r"^\[(tool[.:])?optest\][^\n]*\n([^\[\n][^\n]*\n|\n)*?"
    for path in (folder / name for name in _OTHER_FILES):
        if os.path.isfile(path) and os.access(path, os.R_OK):
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            if found := re.search(setting if "optest" in path.name else our_section + setting, text, re.MULTILINE):
                line = text.count("\n", 0, found.start()) + 1
                raise UsageError(
                    f"{path}:{line}: optest reads its settings only from [tool.optest] in pyproject.toml. "
                    "Move these there."
                )
