"""Reading a YAML file into a pydantic model, with each mistake reported by file, line and key."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML, events, nodes
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from ..errors import UsageError
from ..imports import is_shipped

MAX_DEPTH = 32

Model = TypeVar("Model", bound=BaseModel)
Location = Sequence[str | int]

_ADVICE = {
    b"\t": "Indent with spaces, not tabs.",
    "\N{NO-BREAK SPACE}".encode(): "Replace the no-break spaces with plain ones.",
    b"```": "Remove the Markdown fence.",
}
_NON_FINITE = re.compile(r"[-+]?(inf|infinity|nan)", re.IGNORECASE)


class Limits(NamedTuple):
    bytes: int = 1 << 18
    items: int = 50_000  # with aliases expanded


SPEC_LIMITS = Limits()


class Mistake(ValueError):
    """Raised by a validator that knows which key, below the one being validated, is wrong."""

    def __init__(self, message: str, *location: str | int) -> None:
        super().__init__(message)
        self.location = location


class _Constructor(SafeConstructor):
    """Reads `inf`, `nan` and `-0` as the numbers that people mean by them."""

    def text(self, node: nodes.ScalarNode) -> Any:
        return float(node.value) if not node.style and _NON_FINITE.fullmatch(node.value) else node.value

    def integer(self, node: nodes.ScalarNode) -> Any:
        return -0.0 if node.value == "-0" else self.construct_yaml_int(node)


_Constructor.add_constructor("tag:yaml.org,2002:str", _Constructor.text)
_Constructor.add_constructor("tag:yaml.org,2002:timestamp", _Constructor.text)
_Constructor.add_constructor("tag:yaml.org,2002:int", _Constructor.integer)


def _yaml() -> YAML:
    # The C parser is older, and refuses {formula: file.py:function}.
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    return yaml


def _refuse_past_limits(path: Path, data: bytes, most_items: int) -> None:
    """Walk the parser's events, which costs nothing for an alias and needs no recursion."""
    items, deepest = 0, 0
    anchors: dict[str, tuple[int, int]] = {}  # items and height
    parents: list[tuple[str | None, int, int]] = []
    for event in _yaml().parse(data):
        if isinstance(event, events.AliasEvent):
            size, height = anchors.get(event.anchor, (1, 0))
            items, deepest = items + size, max(deepest, len(parents) + height)
        elif isinstance(event, events.CollectionStartEvent):
            parents.append((event.anchor, items, deepest))
            anchors[event.anchor] = (most_items + 1, 0)  # an alias to itself never ends
            items, deepest = items + 1, len(parents)
        elif isinstance(event, events.CollectionEndEvent):
            anchor, before, outer = parents.pop()
            anchors[anchor or ""] = (items - before, deepest - len(parents))
            deepest = max(deepest, outer)
        else:
            items += 1
        if deepest > MAX_DEPTH or items > most_items:
            limit = f"nested more than {MAX_DEPTH} deep" if deepest > MAX_DEPTH else ""
            limit = limit or f"more than {most_items:,} items once aliases are expanded"
            raise UsageError(f"{path}:{event.start_mark.line + 1}: {limit}, which is the limit")


def read(path: Path, limits: Limits = SPEC_LIMITS) -> Any:
    try:
        with path.open("rb") as file:
            data = file.read(limits.bytes + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limits.bytes:
        raise UsageError(f"{path}: larger than the limit of {limits.bytes >> 10:,} KiB")
    try:
        if not is_shipped(path):  # those are known to be within the limits, and parsing is slow
            _refuse_past_limits(path, data, limits.items)
        return _yaml().load(data)
    except MarkedYAMLError as error:
        raise UsageError(_syntax_message(path, data, error)) from None
    except ReaderError as error:
        line = data[: error.position].count(b"\n") + 1
        raise UsageError(f"{path}:{line}: {error.reason}. Save the file as UTF-8.") from None
    except UsageError:
        raise
    except (YAMLError, ValueError, TypeError) as error:
        raise UsageError(f"{path}: not valid YAML: {error}") from None


def _syntax_message(path: Path, data: bytes, error: MarkedYAMLError) -> str:
    line = (error.problem_mark or error.context_mark).line
    if isinstance(error, DuplicateKeyError):
        return f"{path}:{line + 1}: {str(error.problem).partition(' with value')[0]}. Keep one of the two."
    near = b"".join(data.splitlines()[max(line - 1, 0) : line + 1])
    advice = next(
        (text for mark, text in _ADVICE.items() if mark in near), "Check the indentation, brackets and quotes."
    )
    return f"{path}:{line + 1}: not valid YAML: {' '.join(filter(None, [error.context, error.problem]))}. {advice}"


def _walk(node: nodes.Node, location: Location) -> Iterator[tuple[str | int, int]]:
    """The steps of `location` that the file has, each with its line. Pydantic adds steps of its own."""
    for step in location:
        if isinstance(node, nodes.MappingNode):
            for key, value in node.value:
                if key.value == str(step):
                    yield step, key.start_mark.line + 1
                    node = value
                    break
        elif isinstance(node, nodes.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            yield step, node.start_mark.line + 1


def mistake(path: Path, location: Location, message: str) -> UsageError:
    root = _yaml().compose(path.read_bytes())
    steps = list(_walk(root, location))
    line = steps[-1][1] if steps else root.start_mark.line + 1
    key = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step, _ in steps).lstrip(".")
    return UsageError(f"{path}:{line}: {key and f'{key}: '}{message}")


def validate(path: Path, data: Any, model: type[Model]) -> Model:
    try:
        return model.model_validate(data, context=path)
    except ValidationError as error:
        first = error.errors()[0]
    location, cause = first["loc"], first.get("ctx", {}).get("error")
    if cause is not None:
        raise mistake(path, (*location, *getattr(cause, "location", ())), str(cause))
    if first["type"] == "missing":
        raise mistake(path, location, f"the key '{location[-1]}' is missing. Add it.")
    wanted = re.sub(r" or instance of \w+", "", first["msg"]).replace("dictionary", "mapping").replace("tuple", "list")
    raise mistake(path, location, f"{wanted.replace('Input should', 'should')}, not {first['input']!r:.60}")
