"""A set of failures: the cases and values in which they occur, and how wrong they may be."""

import fnmatch
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field, PlainValidator

from ...backend.problems import Problem
from ...cases.case import Case
from ...formats import dtypes
from ...formats.dtypes import Array, Format
from ...spec.fields import Amount, DtypeNames, Section, Words
from ...spec.model import Spec
from ...truth.outcome import Judged
from . import regions
from .regions import Region

GOT, WANTED, RATIO, GAP = "got", "wanted", "got/wanted", "gap"
MEASURES = (GOT, WANTED, RATIO, GAP)
CEILINGS = ("max_ulp", "max_budgets", "max_error")

# Zero is wrong by the whole value. A ceiling must stay well below that to say anything.
_LARGEST_SHARE = 0.5
_LARGEST_ABSOLUTE_ERROR = 0.1
_LARGEST_INTEGER_ERROR = 16
_WIDEST_RATIO = 16
_WIDEST_GAP = 0.5
# A region that holds all of these rules out no ordinary input.
_ORDINARY: Region = ((-100.0, -0.01), (0.01, 100.0))
# Results that run from ordinary to huge could be anything.
_ANY_SIZE: Region = ((1.0, 1e6), (-1e6, -1.0))
_IN_ANY_MESSAGE = "the kernel raised RuntimeError Exception: the result"


def budgets_off(error: Array, budget: Array, ulp: Array) -> Array:
    """An error as a multiple of the one allowed. Unlike ULPs, this stays steady near a root."""
    return error / (budget + ulp / 2)


class Scope(Section):
    """Every key that is given must hold."""

    op: Words = ()
    dtypes: DtypeNames = ()
    cases: Words = Field((), description="Groups of cases, or patterns of case ids.")
    where: dict[str, Annotated[Region, PlainValidator(regions.parse, json_schema_input_type=Any)]] = {}
    max_ulp: Amount | None = None
    max_budgets: Amount | None = Field(None, description="A ceiling in multiples of the error allowed.")
    max_error: Amount | None = Field(None, description="A ceiling on the absolute error.")
    message: str = Field("", description="Text that the failure's message must contain.")

    @property
    def ceilings(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in CEILINGS if getattr(self, name) is not None}

    @property
    def names_cases(self) -> bool:
        return bool(self.cases) and not any(set(each) <= set("*?/") for each in self.cases)

    def regions_of(self, name: str) -> Iterator[Region]:
        return (regions.signed(key, region) for key, region in self.where.items() if regions.name_in(key) == name)

    def is_for(self, op: str, dtype: str) -> bool:
        return op in (self.op or [op]) and dtype in (self.dtypes or [dtype])

    def _has_case(self, case: Case) -> bool:
        return not self.cases or any(
            each in (case.group, case.id) or fnmatch.fnmatchcase(case.id, each) for each in self.cases
        )

    def _in_regions(self, spec: Spec, case: Case, arrays: dict[str, Array]) -> Array:
        """An input without one element per output is in a region if any of its elements is."""
        inside: Array = np.True_
        for key, region in self.where.items():
            name = regions.name_in(key)
            if name in spec.attributes:
                value = case.attributes[name]
                values = np.float64(value) if isinstance(value, int | float) else np.empty(0)
            elif name in arrays or name in spec.inputs:
                stored = np.asarray(arrays[name] if name in arrays else case.inputs[list(spec.inputs).index(name)])
                values, region = dtypes.widen(stored), regions.as_stored(region, dtypes.of(stored))
            else:
                return np.False_
            hits = regions.inside(np.abs(values.astype(float)) if name != key else values, region)
            inside = inside & (hits if name in arrays and name not in spec.attributes else hits.any())
        return inside

    def has_problem(self, spec: Spec, case: Case, problem: Problem) -> bool:
        figures = {name: np.array(values) for name, values in problem.figures.items()}
        is_alike = self.message in str(problem) and self._has_case(case)
        return is_alike and bool(np.all(self._in_regions(spec, case, figures)))

    def elements(self, spec: Spec, case: Case, output: Judged) -> Array:
        """Which elements of an output lie in this scope."""
        if not self._has_case(case):
            return np.False_
        c = output.comparison
        arrays = {WANTED: c.expected.value}
        if spec.structure.elementwise:
            arrays = output.aligned | arrays
        if any(self.regions_of(GOT)):
            arrays[GOT] = c.dtype.cast(c.got)
        if any(self.regions_of(RATIO)):
            arrays[RATIO] = c.got / c.expected.value
        inside = self._in_regions(spec, case, arrays)
        if self.ceilings:
            inside = inside & (c.error > 0)  # a NaN or an infinity in place of a number is past any ceiling
        if self.max_ulp is not None:
            inside = inside & (c.ulps <= self.max_ulp)
        if self.max_budgets is not None:
            inside = inside & (budgets_off(c.error, c.expected.budget, c.ulp) <= self.max_budgets)
        if self.max_error is not None:
            inside = inside & (c.error <= self.max_error)
        return inside


def is_tight(ceiling: float | None, dtype: Format) -> bool:
    """Whether a ceiling in ULPs or in budgets keeps a result near the right one."""
    if ceiling is None or dtype.kind == "bool":
        return False
    return ceiling * dtype.eps < _LARGEST_SHARE if dtype.is_float else ceiling <= 1


def is_narrow_ratio(region: Region) -> bool:
    return all(low * high > 0 and 1 / _WIDEST_RATIO <= high / low <= _WIDEST_RATIO for low, high in region)


def says_where(scope: Scope) -> bool:
    places = (key for key in scope.where if regions.name_in(key) not in (GOT, RATIO, GAP))
    return scope.names_cases or any(
        not regions.contains(regions.signed(key, scope.where[key]), _ORDINARY) for key in places
    )


def _says_how(scope: Scope, dtype: Format) -> bool:
    for region in scope.regions_of(GOT):
        if not any(regions.contains(region, (span,)) for span in _ANY_SIZE):
            return True
    if any(map(is_narrow_ratio, scope.regions_of(RATIO))):
        return True
    if dtype.kind == "int":
        return any(each <= _LARGEST_INTEGER_ERROR for each in scope.ceilings.values())
    return scope.max_error is not None and scope.max_error <= _LARGEST_ABSOLUTE_ERROR


def bounds_values(scopes: Sequence[Scope], dtype: Format) -> bool:
    """Whether these scopes, held together, would let no gross new error through."""
    if any(is_tight(each.max_ulp, dtype) or is_tight(each.max_budgets, dtype) for each in scopes):
        return True
    return any(map(says_where, scopes)) and any(_says_how(each, dtype) for each in scopes)


def bounds_problem(scopes: Sequence[Scope], problem: Problem) -> bool:
    """A problem's kind says how the kernel is wrong, except of a sample, which can be wrong by any amount."""
    if GAP in problem.figures:
        gaps = (region for each in scopes for region in each.regions_of(GAP))
        return any(all(high - low <= _WIDEST_GAP for low, high in regions.joined(each)) for each in gaps)
    return any(says_where(each) or each.message.strip() not in _IN_ANY_MESSAGE for each in scopes)
