"""Writing known-failures files from runs: drafting new entries, and tightening those of a file."""

import bisect
import io
import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.representer import RoundTripRepresenter, SafeRepresenter

from ...diagnosis.failure import VALUE
from ...errors import UsageError
from ...results.records import Key, Run
from . import entries
from .entries import Known
from .scope import Scope
from .ways import Seen, Written, add_little, is_exact, ways_of

_FORWARD_CHECKS = ("values", "shapes", "memory")


class _Representer(RoundTripRepresenter):
    def number(self, value: float) -> Any:
        """As people type them, and as optest reads them."""
        if math.isfinite(value):
            text = min((each for each in (f"{value:g}", repr(value)) if float(each) == value), key=len)
            is_whole = text.lstrip("-").isdigit()
            return self.represent_scalar(f"tag:yaml.org,2002:{'int' if is_whole else 'float'}", text.replace("+", ""))
        return self.represent_scalar("tag:yaml.org,2002:str", repr(value))


_Representer.add_representer(float, _Representer.number)
_Representer.add_representer(type(None), SafeRepresenter.represent_none)


def _yaml() -> YAML:
    yaml = YAML()
    yaml.Representer, yaml.preserve_quotes, yaml.width = _Representer, True, 4096
    yaml.indent(sequence=4, offset=2)
    return yaml


def _text(document: Any) -> str:
    text = io.StringIO()
    _yaml().dump(document, text)
    if len(text.getvalue().encode()) > entries.LIMITS.bytes:
        raise UsageError(f"the file would pass the limit of {entries.LIMITS.bytes >> 20} MiB. Draft from fewer ops.")
    return text.getvalue()


def _on_one_line(value: Any) -> Any:
    if isinstance(value, dict):
        node: Any = CommentedMap({key: _on_one_line(each) for key, each in value.items()})
    elif isinstance(value, list):
        node = CommentedSeq(map(_on_one_line, value))
    else:
        return value
    node.fa.set_flow_style()
    return node


def _sightings(runs: Sequence[Run]) -> list[Seen]:
    return [(result, sighting) for run in runs for result in run.results for sighting in result.sightings]


def _drafted(members: list[Seen], checks: list[str], version: str) -> Written:
    result, kind = members[0][0], members[0][1].kind
    dtypes = list(dict.fromkeys(each.dtype for each, _ in members))
    entry: Written = {"op": result.op, "backend": result.backend, "dtypes": dtypes, "checks": checks}
    if kind != VALUE:
        entry["kind"] = kind
    related = _FORWARD_CHECKS if kind == VALUE and result.check in _FORWARD_CHECKS else ()
    seen_in = dict.fromkeys([*related, *(each.check for each, _ in members)])
    if others := [each for each in seen_in if each not in checks]:
        entry["also_in"] = others
    if version:
        entry["version"] = version
    message = next((each.message for each in result.findings if each.kind == kind), result.message)
    seen = " ".join(line.strip() for line in message.splitlines()[:2]).partition(": ")[2]
    entry["reason"] = f"Drafted, not yet explained: {seen[:160]}"
    ways = ways_of(members, Scope.model_construct(op=(result.op,), dtypes=tuple(dtypes)))
    return {key: _on_one_line(value) for key, value in entry.items()} | {"ways": list(map(_on_one_line, ways))}


def _drafts(runs: Sequence[Run], sightings: Sequence[Seen]) -> Iterator[Written]:
    """One entry for the dtypes in which an op fails in the same checks, so that none of it is stale."""
    versions = {each.name: each.library for run in runs for each in run.backends}
    ran = Counter(result.key for run in runs for result in run.results)
    by_dtype: dict[tuple[Any, ...], list[Seen]] = {}
    for result, sighting in sightings:
        family = (result.op, result.backend, sighting.kind, result.check == "gradient")
        by_dtype.setdefault((family, result.dtype), []).append((result, sighting))
    alike: dict[tuple[Any, ...], list[Seen]] = {}
    for (family, _), members in by_dtype.items():
        failed = Counter(result.key for result in {id(each): each for each, _ in members}.values())
        on_every_seed = [key.check for key, count in failed.items() if count == ran[key]]
        alike.setdefault((family, tuple(on_every_seed or [members[0][0].check])), []).extend(members)
    for (_, checks), members in alike.items():
        yield _drafted(members, list(checks), versions.get(members[0][0].backend, ""))


def draft(runs: Sequence[Run], remarks: Sequence[str] = ()) -> str:
    """A file for the failures that no entry excused."""
    unexcused = [each for each in _sightings(runs) if not each[1].is_excused]
    return "".join(f"# {ascii(each)[1:-1]}\n" for each in remarks) + _text(
        {"format": 1, "failures": list(_drafts(runs, unexcused))}
    )


def _new_ways(entry: Known, members: list[Seen]) -> list[Written]:
    """None for an entry that is tight as it stands."""
    ways = ways_of(members, entry)
    if entry.ways or not all(sighting.is_excused for _, sighting in members):
        return ways
    return [] if (entry.kind == VALUE and is_exact(entry)) or add_little(ways, entry) else ways


def _has_every_check(entry: Known, ran: set[Key]) -> bool:
    return {key.check for key in ran} >= set(entry.checks)


def _kept_ways(entry: Known, written: list[Any], members: list[Seen], ran: set[Key]) -> Iterator[Any]:
    """The entry's present ways, for the ops and dtypes that the runs tell too little about."""
    redrawn = {(result.op, result.dtype) for result, _ in members} if _has_every_check(entry, ran) else set()
    for way, node in zip(entry.ways, written, strict=True):
        pairs = {(op, dtype) for op in way.op or entry.op for dtype in way.dtypes or entry.dtypes}
        if not pairs or not pairs <= redrawn:
            yield node


def _parts_not_run(entry: Known, ran: set[Key]) -> Iterator[Written]:
    """An entry that gains its first ways stays as it was for the ops and dtypes that the runs left out."""
    tried = {(key.op, key.dtype) for key in ran if key.check in entry.checks}
    for op in entry.op:
        owner = {"op": op} if len(entry.op) > 1 else {}
        if all(name != op for name, _ in tried):
            yield owner
        elif left_out := [each for each in entry.dtypes if (op, each) not in tried]:
            yield owner | {"dtypes": left_out}


def _set_ways(node: CommentedMap, ways: list[Any]) -> None:
    """On lines of their own, and before a comment that follows the entry."""
    node.fa.set_block_style()
    own_keys = [key for key, _ in node.non_merged_items()]
    node["ways"] = CommentedSeq(ways)
    comment = node.ca.items.get(own_keys[-1], [None] * 4)[2] if own_keys else None
    if comment and own_keys[-1] != "ways":
        node.move_to_end(own_keys[-1])


def _entry_lines(text: str) -> list[int]:
    document = _yaml().load(text) or []
    nodes: Any = document if isinstance(document, list) else document.get("failures") or []
    return [nodes.lc.item(i)[0] for i in range(len(nodes))]


def _with_lost_comments(old: str, new: str) -> str:
    """A comment after a way goes with it. Each that did comes back before the entry that followed it."""
    comments = ((i, re.search(r"(^|\s)(#.*)", line)) for i, line in enumerate(old.splitlines()))
    lost = [(i, found[2].rstrip()) for i, found in comments if found and found[2].rstrip() not in new]
    if not lost:
        return new
    lines, old_starts = new.splitlines(), _entry_lines(old)
    starts = [*_entry_lines(new), len(lines)]
    for line, comment in reversed(lost):
        lines.insert(starts[bisect.bisect(old_starts, line)], f"  {comment}")
    return "\n".join(lines) + "\n"


def tighten(path: Path, runs: Sequence[Run], redraws: bool) -> tuple[str, int, int]:
    """The file's new text, how many of its entries have new ways, and how many entries are new.

    An entry takes in what it excused, or would have if it had a bound. With `redraws`, it takes all in its place.
    """
    known = entries.read(path)
    data = path.read_bytes()
    text = data.decode(json.detect_encoding(data))
    document = _yaml().load(text) or CommentedMap(format=1)
    if isinstance(document, dict) and not document.get("failures"):
        document["failures"] = CommentedSeq()
    nodes = document if isinstance(document, list) else document["failures"]
    written = [list(ways) if isinstance(ways := node.get("ways") or [], list) else [ways] for node in nodes]
    sightings, ran = _sightings(runs), {result.key for run in runs for result in run.results}
    by_entry: dict[str, list[Seen]] = {each.digest: [] for each in known}
    strays = []
    for result, sighting in sightings:
        if sighting.entry in by_entry and (sighting.is_excused or sighting.is_unbounded or redraws):
            by_entry[sighting.entry].append((result, sighting))
        elif not sighting.is_excused:
            strays.append((result, sighting))
    count = 0
    for entry, node, old in zip(known, nodes, written, strict=True):
        members = by_entry[entry.digest]
        if old and not _has_every_check(entry, ran):  # its ways all stay, so it needs no more for what they excuse
            members = [each for each in members if not each[1].is_excused]
        if ways := _new_ways(entry, members):
            kept = _kept_ways(entry, old, members, ran) if old else map(_on_one_line, _parts_not_run(entry, ran))
            _set_ways(node, [*kept, *map(_on_one_line, ways)])
            count += 1
        elif any("ways" in each for each in node.merge):  # it must not inherit those of the entry that it merges
            _set_ways(node, old)
    drafts = list(_drafts(runs, strays))
    nodes.extend(drafts)
    return _with_lost_comments(text, _text(document)), count, len(drafts)
