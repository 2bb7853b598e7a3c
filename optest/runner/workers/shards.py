"""Splitting a run among machines, and putting the parts together again."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce

from ...errors import UsageError
from ...results import sweep_totals
from ...results.records import BackendInfo, Key, Result, Run, order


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
    return {"seed": run.seed, "effort": run.effort, "optest version": run.environment.get("optest"), "commit": commit}


def _check_same(runs: Mapping[str, Run]) -> None:
    for fact in _facts(Run([])):
        stated = {name: value for name, run in runs.items() if (value := _facts(run)[fact]) not in (None, "")}
        if len(set(stated.values())) > 1:
            found = ", ".join(f"{name} has {value}" for name, value in stated.items())
            raise UsageError(f"mismatched shards: they differ in {fact}: {found}")


def _families(runs: Mapping[str, Run]) -> list[dict[str, Run]]:
    """The shards of each divided run, in order, once it is clear that they are all there."""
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
    return [{name: runs[name] for _, name in sorted(family.items())} for family in families.values()]


def _check_same_backends_ran(family: Mapping[str, Run]) -> None:
    available = {each.name for run in family.values() for each in run.backends if not each.unavailable}
    for name, run in family.items():
        dealt = {each.backend for each in run.results}
        for backend in run.backends:
            if backend.unavailable and backend.name in available and (backend.name in dealt or not run.complete):
                assert run.shard
                raise UsageError(
                    f"mismatched shards: {name} (shard {run.shard.index}/{run.shard.count}) skipped backend "
                    f"'{backend.name}', which other shards could run: {backend.unavailable}. "
                    "Run that shard again where the backend works."
                )


def _results_of(family: Mapping[str, Run]) -> list[tuple[str, Result]]:
    """Each with the folder that it came from. A sweep has a part in every shard, and the parts become one."""
    found: list[tuple[str, Result]] = []
    sweeps: dict[str, dict[str, Result]] = {}
    for name, run in family.items():
        for result in run.results:
            if result.check == "sweep":
                sweeps.setdefault(result.id, {})[name] = result
            else:
                found.append((name, result))
    for parts in sweeps.values():
        found.append((", ".join(parts), sweep_totals.joined(parts, [name for name in family if name not in parts])))
    return found


def _once_each(found: Sequence[tuple[str, Result]]) -> list[Result]:
    merged: dict[str, tuple[str, Result]] = {}
    for name, result in found:
        # One machine may skip a backend that another has the device for.
        earlier_name, earlier = merged.get(result.id, (name, None))
        if earlier and "skip" not in (earlier.status, result.status) and earlier_name != name:
            raise UsageError(f"{result.id} is repeated: {earlier_name} and {name} both ran it")
        if earlier is None or earlier.status == "skip" or (result.failed and not earlier.failed):
            merged[result.id] = name, result
    return sorted((result for _, result in merged.values()), key=order)


def _checks_skipped(result: Result) -> int:
    """In a run from optest 0.1.0, each has a result of its own."""
    found = re.search(r", so ([\d,]+) checks were skipped$", result.message)
    return int(found[1].replace(",", "")) if found else 1


def _with_one_skip(ordered: list[Result], backend: BackendInfo) -> list[Result]:
    """A backend that could run nowhere keeps only its first result, which speaks for the rest."""
    skipped = {each.id: each for each in ordered if each.backend == backend.name and each.status == "skip"}
    if not backend.unavailable or len(skipped) < 2:
        return ordered
    count = sum(map(_checks_skipped, skipped.values()))
    first = replace(next(iter(skipped.values())), message=f"{backend.unavailable}, so {count:,} checks were skipped")
    return sorted([first, *(each for each in ordered if each.id not in skipped)], key=order)


def merge(parts: Sequence[tuple[str, Run]]) -> Run:
    """Every shard of a run, or whole runs of different things, as one run."""
    runs = dict(parts)
    if len(runs) < len(parts):
        raise UsageError("a shard is repeated: the same folder is named twice")
    _check_same(runs)
    found = [(name, result) for name, run in runs.items() if not run.shard for result in run.results]
    for family in _families(runs):
        _check_same_backends_ran(family)
        found += _results_of(family)
    backends: dict[str, BackendInfo] = {}
    for run in runs.values():
        backends |= {each.name: each for each in run.backends if each.name not in backends or not each.unavailable}
    return replace(
        parts[0][1],
        results=reduce(_with_one_skip, backends.values(), _once_each(found)),
        complete=all(run.complete for run in runs.values()),
        backends=list(backends.values()),
        shard=None,
        replay_options={name: options for run in runs.values() for name, options in run.replay_options.items()},
    )
