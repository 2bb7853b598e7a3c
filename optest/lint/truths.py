"""A spec's cases with their truths, without any backend."""

import math
from collections.abc import Iterable, Iterator

from ..cases.build import Builder, gradient_reach
from ..cases.case import Recipe
from ..cases.plans import Plan
from ..checks.derivative import Derivative
from ..checks.forward import Forward
from ..checks.gradient import with_cotangent
from ..checks.outcome import OutsideDomain
from ..dtypes import Format
from ..spec.model import Spec


def _truths(builder: Builder, recipes: Iterable[Recipe], most: int) -> Iterator[Forward]:
    for recipe in recipes:
        if recipe.group not in ("zero-size", "0-d") and sum(map(math.prod, recipe.shapes or ())) <= most:
            try:
                yield Forward(builder.spec, builder.build(recipe))
            except OutsideDomain:
                continue


def forwards(spec: Spec, dtype: Format) -> Iterator[Forward]:
    plan = Plan(builder := Builder(spec, dtype, seed=0))
    return _truths(builder, [*plan.values(), *plan.shapes()], 20_000)


def derivatives(spec: Spec, dtype: Format, most: int) -> Iterator[Derivative]:
    plan = Plan(builder := Builder(spec, dtype, 0, gradient_reach(dtype)))
    for forward in _truths(builder, plan.gradient([], is_cheap=False), most):
        yield Derivative(spec, with_cotangent(forward.case, forward.slots[0]), forward)
