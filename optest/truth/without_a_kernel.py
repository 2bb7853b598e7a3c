"""A spec's cases with their truths, without any backend."""

from collections.abc import Iterable, Iterator

from ..cases.build import Builder, gradient_reach
from ..cases.case import Recipe
from ..cases.plans import Plan
from ..cases.purposes import Purpose
from ..formats.dtypes import Format
from ..spec.effort import Effort
from ..spec.model import Spec
from .derivative import Derivative
from .elementwise_derivative import derivative_of
from .forward import Forward
from .outcome import OutsideDomain


def _truths(builder: Builder, recipes: Iterable[Recipe], most: int) -> Iterator[Forward]:
    for recipe in recipes:
        if recipe.effort <= Effort.STANDARD and recipe.purpose is not Purpose.DEGENERATE and recipe.size <= most:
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
        yield derivative_of(forward)
