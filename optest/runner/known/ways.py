"""From the sightings of one or more runs to the `ways` of an entry, as they are written in its file."""

import math
from collections.abc import Iterable
from typing import Any

from ...diagnosis.failure import VALUE
from ...results.records import Result, Sighting
from . import regions, scope
from .manners import Bounds
from .regions import Region
from .scope import GAP, GOT, RATIO, Scope
from .sightings import loaded
from .spread import outward

Seen = tuple[Result, Sighting]
Written = dict[str, Any]


def _holds(allowed: Bounds, seen: Bounds) -> bool:
    has_cases = not allowed.cases or set(seen.cases) <= set(allowed.cases)
    has_regions = all(
        name in seen.where and regions.contains(region, seen.where[name]) for name, region in allowed.where.items()
    )
    is_below = all(seen.ceilings.get(name, math.inf) <= most for name, most in allowed.ceilings.items())
    return has_cases and has_regions and is_below and allowed.message == seen.message


def _united(first: Bounds, second: Bounds) -> Bounds | None:
    """One set of bounds for two of a kind, unless that would lose what either says."""
    if (bool(first.cases), *first.where, *first.ceilings) != (bool(second.cases), *second.where, *second.ceilings):
        return None
    where = {name: regions.joined(region + second.where[name]) for name, region in first.where.items()}
    ceilings = {name: max(most, second.ceilings[name]) for name, most in first.ceilings.items()}
    both = Bounds(list(dict.fromkeys(first.cases + second.cases)), where, ceilings, first.message)
    loses_its_place = scope.says_where(first.scope) and not scope.says_where(both.scope)
    return None if loses_its_place or not scope.is_narrow_ratio(where.get(RATIO, ())) else both


def _fewest(sightings: Iterable[Seen], is_placed: bool) -> list[Bounds]:
    """Bounds that hold every sighting of one op and dtype. The values check sees most, so it goes first.

    Where the entry itself says where, a way need not name its cases.
    """
    kept: list[tuple[str, str, Bounds]] = []
    for result, sighting in sorted(sightings, key=lambda each: (each[0].check != "values", -each[1].count)):
        allowed, seen = loaded(sighting.allowed), loaded(sighting.seen)
        if is_placed and sighting.kind == VALUE:
            allowed.cases = []
        if any(check != result.check and _holds(bounds, seen) for check, _, bounds in kept):
            continue
        for i, (check, manner, bounds) in enumerate(kept):
            is_alike = manner == sighting.manner and (is_placed or check == result.check)
            if is_alike and (union := _united(bounds, allowed)):
                kept[i] = check, manner, union
                break
        else:
            if not any(_holds(bounds, seen) for _, _, bounds in kept):
                kept.append((result.check, sighting.manner, allowed))
    return [bounds for _, _, bounds in kept]


def _number(value: float) -> float:
    return int(value) if float(value).is_integer() and abs(value) < 1e6 else value


def _written_region(name: str, region: Region) -> tuple[str, Any]:
    region = tuple(
        (outward(low, False, 3), outward(high, True, 3)) if low < high else (low, high) for low, high in region
    )
    if regions.contains(region, regions.mirrored(region)) and any(low < 0 for low, _ in region):
        name, region = f"abs({name})", tuple((max(low, 0.0), high) for low, high in region if not high < 0)
    spans = [math.nan if math.isnan(low) else [_number(low), _number(high)] for low, high in region]
    if len(spans) > 1:
        return name, spans
    is_point = isinstance(spans[0], list) and region[0][0] == region[0][1]
    return name, _number(region[0][0]) if is_point else spans[0]


def _written(bounds: Bounds, place: Scope) -> Written:
    """Without what the entry itself says as narrowly."""
    where = dict(
        _written_region(name, region)
        for name, region in bounds.where.items()
        if not any(regions.contains(region, each) for each in place.regions_of(name))
    )
    ceilings = {k: _number(most) for k, most in bounds.ceilings.items() if most < place.ceilings.get(k, math.inf)}
    cases = [] if place.cases and set(place.cases) <= set(bounds.cases) else bounds.cases
    keys = {"cases": cases, "where": where, **ceilings, "message": bounds.message}
    return {key: value for key, value in keys.items() if value}


def ways_of(sightings: Iterable[Seen], place: Scope) -> list[Written]:
    """Each way once, with the ops and dtypes that it is for unless those are the entry's own."""
    by_result: dict[tuple[str, str], list[Seen]] = {}
    for result, sighting in sightings:
        by_result.setdefault((result.op, result.dtype), []).append((result, sighting))
    shared: dict[tuple[str, str], tuple[Written, list[str]]] = {}
    for (op, dtype), members in sorted(by_result.items()):
        for bounds in _fewest(members, scope.says_where(place)):
            way = _written(bounds, place)
            shared.setdefault((op, repr(way)), (way, []))[1].append(dtype)
    ways = []
    for (op, _), (way, listed) in shared.items():
        owner: Written = {} if list(place.op) == [op] else {"op": op}
        if set(listed) != set(place.dtypes):
            owner["dtypes"] = list(dict.fromkeys(listed))
        ways.append(owner | way)
    return ways


def is_exact(place: Scope) -> bool:
    """Whether a scope already gives the very results that the kernel returns, and where."""
    has_points = any(all(not low < high for low, high in region) for region in place.regions_of(GOT))
    return has_points and scope.says_where(place)


def add_little(ways: list[Written], place: Scope) -> bool:
    """Whether a bounded entry already says how its failure is wrong about as narrowly as these ways do."""
    for way in ways:
        has_results = any(regions.name_in(key) in (GOT, RATIO, GAP) for key in way.get("where", ()))
        if has_results or any(2 * way[k] < place.ceilings.get(k, math.inf) for k in scope.CEILINGS if k in way):
            return False
    return True
