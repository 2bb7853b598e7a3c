"""Splitting a run among machines, and putting the parts together again."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from .. import results, sweep_totals
from ..errors import UsageError
from ..results import BackendInfo, Key, Result, Run


def parse(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UsageError(f"--shard takes I/N with I from 1 to N, such as 1/3, not {text!r}")
    return int(match[1]), int(match[2])


def select(keys: Mapping[Key, bool], index: int, count: int) -> list[Key]:
    """One shard of the keys, each mapped to whether it has a kernel. Every backend's real work is dealt evenly."""
    shuffled = sorted(keys, key=lambda key: (not keys[key], key.backend, zlib.crc32(key.id.encode()), key))
    mine = set(shuffled[index - 1 :: count])
    return [key for key in keys if key in mine]


def _facts(run: Run) -> dict[str, object]:
    """What every part of one run has in common."""
    commit = run.environment.get("commit", "").removesuffix("-dirty")
    return {"seed": run.seed, "optest version": run.environment.get("optest"), "commit": commit}


def _check_same(runs: Mapping[str, Run]) -> None:
    for fact in _facts(Run([])):
        stated = {name: value for name, run in runs.items() if (value := _facts(run)[fact]) not in (None, "")}
        if len(set(stated.values())) > 1:
            found = ", ".join(f"{name} has {value}" for name, value in stated.items())
            raise UsageError(f"mismatched shards: they differ in {fact}: {found}")


def _check_whole(runs: Mapping[str, Run]) -> None:
    families: dict[tuple[str, int], dict[int, str]] = {}
    for name, run in runs.items():
        if shard := run.shard:
            family = families.setdefault((shard.selection, shard.count), {})
            if shard.index in family:
                raise UsageError(f"shard {shard.index}/{shard.count} is repeated: {family[shard.index]} and {name}")
            family[shard.index] = name
    for (_, count), family in families.items():
        if len(family) < count:
            first = next(index for index in range(1, count + 1) if index not in family)
            more = f", with {count - len(family) - 1} more" if count - len(family) > 1 else ""
            message = f"shard {first}/{count} is missing{more}, of the run that {', '.join(family.values())} came from"
            if len(families) > 1:
                message = f"mismatched shards: {message}. The others had another selection, specs, backend or N"
            raise UsageError(message)


def merge(parts: Sequence[tuple[str, Run]]) -> Run:
    """Every shard of a run, or whole runs of different things, as one run."""
    runs = dict(parts)
    if len(runs) < len(parts):
        raise UsageError("a shard is repeated: the same folder is named twice")
    _check_same(runs)
    _check_whole(runs)
    merged: dict[Key, tuple[str, Result]] = {}
    backends: dict[str, BackendInfo] = {}
    for name, run in runs.items():
        for result in run.results:
            # One machine may skip a backend that another has the device for.
            earlier_name, earlier = merged.get(result.key, (name, None))
            if earlier and run.shard and result.check == "sweep" and runs[earlier_name].shard:
                merged[result.key] = name, sweep_totals.joined(earlier, result)
                continue
            if earlier and "skip" not in (earlier.status, result.status) and earlier_name != name:
                raise UsageError(f"{result.id} is repeated: {earlier_name} and {name} both ran it")
            if earlier is None or earlier.status == "skip" or (result.failed and not earlier.failed):
                merged[result.key] = name, result
        backends |= {each.name: each for each in run.backends if each.name not in backends or not each.unavailable}
    return replace(
        parts[0][1],
        results=sorted((result for _, result in merged.values()), key=results.order),
        complete=all(run.complete for run in runs.values()),
        backends=list(backends.values()),
        shard=None,
        replay_options={name: options for run in runs.values() for name, options in run.replay_options.items()},
    )
