"""How much of a plan runs. Each recipe has a least effort, and those for `quick` are chosen here by their cost."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..spec.effort import Effort
from .case import Recipe
from .purposes import Purpose

QUICK_REPEATS, QUICK_SUCCESSORS = 4, 2


class Allowance(NamedTuple):
    """For `quick`: combinations of shapes and attributes, and calls of the kernel, and the calls in a plain case."""

    combinations: int
    calls: int
    calls_per_case: int = 1


# For one op and dtype, these add up to at most 16 combinations and 100 calls.
_ALLOWANCES = {
    "values": Allowance(5, 38),
    "shapes": Allowance(6, 12),
    "memory": Allowance(2, 22),
    "errors": Allowance(1, 2),
    "gradient": Allowance(2, 26, calls_per_case=2),  # under autograd, and plainly
    "distribution": Allowance(4, 20),
}
_FURTHER_CALLS = {Purpose.REPEAT: QUICK_REPEATS, Purpose.REUSE: 2 * QUICK_SUCCESSORS + 1, Purpose.MAIN_SAMPLE: 7}
# The groups that find most, first. The rest follow in the order of the plan.
_FIRST_GROUPS = (
    *("given", "main", "special", "all-bits", "dense", "exponents", "moderate", "balanced"),
    *("edges", "attributes", "axes", "long", "broadcast", "zero-size", "ranks", "reuse", "repeat"),
)
_TELLING_SIZE = 3000  # elements: several tiles, and still cheap


def _combination(recipe: Recipe) -> object:
    return recipe.shapes or (recipe.data, recipe.part), repr(recipe.attributes)


def _distance_from_telling(recipe: Recipe) -> tuple[bool, float]:
    """Ragged lengths reach a kernel's tail as well as its body."""
    if recipe.shapes is None:
        return False, 0.0
    is_round = max((n for shape in recipe.shapes for n in shape), default=1) % 2 == 0
    return is_round, abs(math.log(max(recipe.size, 1) / _TELLING_SIZE))


def _combinations(recipes: Sequence[Recipe], rank: dict[str, int], count: int) -> set[object]:
    """Each in turn is the one that serves the most groups that have none yet."""
    members: dict[object, list[Recipe]] = {}
    for recipe in recipes:
        members.setdefault(_combination(recipe), []).append(recipe)
    chosen: set[object] = set()
    served: set[str] = set()

    def merit(combination: object) -> tuple[object, ...]:
        new = {each.group for each in members[combination]} - served
        return -len(new), min(map(rank.__getitem__, new), default=0), _distance_from_telling(members[combination][0])

    while len(chosen) < min(count, len(members)):
        best = min((each for each in members if each not in chosen), key=merit)
        chosen.add(best)
        served |= {each.group for each in members[best]}
        if served == rank.keys():
            served.clear()
    return chosen


def _quick(recipes: Sequence[Recipe], allowance: Allowance) -> set[str]:
    groups = list(dict.fromkeys(each.group for each in recipes))
    ordered = [each for each in _FIRST_GROUPS if each in groups] + [
        each for each in groups if each not in _FIRST_GROUPS
    ]
    chosen = _combinations(recipes, {group: i for i, group in enumerate(ordered)}, allowance.combinations)
    by_group = [[each for each in recipes if each.group == group and _combination(each) in chosen] for group in ordered]
    found, calls = set(), 0
    for recipe in filter(None, itertools.chain(*itertools.zip_longest(*by_group))):
        cost = allowance.calls_per_case + _FURTHER_CALLS.get(recipe.purpose, 0)
        if calls + cost <= allowance.calls:
            found.add(recipe.id)
            calls += cost
    return found


def within(effort: Effort, check: str, recipes: Iterable[Recipe]) -> list[Recipe]:
    """The recipes of a check that this effort runs, each once."""
    most = max(effort, Effort.STANDARD)
    planned = list({each.id: each for each in recipes if each.effort <= most}.values())
    if effort is not Effort.QUICK:
        return planned
    quick = _quick(planned, _ALLOWANCES[check])
    return [replace(each, effort=Effort.QUICK) for each in planned if each.id in quick]
