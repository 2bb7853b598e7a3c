"""Sorting wrong values by the manner in which they are wrong, and measuring where and how far each goes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...cases.case import Case
from ...formats import dtypes
from ...formats.dtypes import Array, Format
from ...spec.model import Spec
from ...truth.outcome import Judged
from . import regions, scope
from .regions import Region
from .scope import GOT, RATIO, WANTED, Scope
from .spread import ENOUGH, Spread, outward

SLIGHT, NEAR, FLIPPED, FAR, HUGE = "slight", "near", "flipped", "far", "huge"
# An error is slight up to this many budgets, or this share of the value if that is more.
_SLIGHT_BUDGETS, _SLIGHT_SHARE = 8, 2.0**-11
_HUGE = 1024.0
# However few were seen, ordinary results and huge ones stay apart, so that neither range holds everything.
_SIZES = {FAR: (0.0, 4 * _HUGE), HUGE: (_HUGE / 4, math.inf)}
_SMALL_ERROR = 0.01
_UNUSUAL_INPUT = 32.0
_ORDINARY_GROUP = "dense"


@dataclass
class Bounds:
    """What a `Scope` holds, while it is being worked out. Regions are signed."""

    cases: list[str] = field(default_factory=list)
    where: dict[str, Region] = field(default_factory=dict)
    ceilings: dict[str, float] = field(default_factory=dict)
    message: str = ""

    @property
    def scope(self) -> Scope:
        return Scope.model_construct(None, cases=self.cases, where=self.where, message=self.message, **self.ceilings)


@dataclass(frozen=True)
class Wrong:
    """Some wrong elements of one output, flat and in float64."""

    values: dict[str, Array]  # got, wanted, and the inputs of an elementwise op
    errors: dict[str, Array]  # by the name of the ceiling that would hold them

    @classmethod
    def of(cls, spec: Spec, output: Judged, mask: Array) -> "Wrong":
        def picked(array: Array) -> Array:
            return dtypes.widen(np.broadcast_to(array, mask.shape)[mask]).astype(np.float64)

        c, values = output.comparison, {}
        if spec.structure.elementwise and output.aligned.keys() >= spec.inputs.keys():
            values = {name: picked(output.aligned[name]) for name in spec.inputs if name not in scope.MEASURES}
        values |= {GOT: picked(c.got), WANTED: picked(c.expected.value)}
        error = picked(c.error)
        budgets = scope.budgets_off(error, picked(c.expected.budget), picked(c.ulp))
        return cls(values, {"max_ulp": picked(c.ulps), "max_budgets": budgets, "max_error": error})

    def by_manner(self, dtype: Format) -> Iterator[tuple[str, "Wrong"]]:
        got, wanted = self.values[GOT], self.values[WANTED]
        ratio, is_huge = got / wanted, np.abs(got) >= _HUGE
        slight = max(_SLIGHT_BUDGETS, _SLIGHT_SHARE / dtype.eps) if dtype.is_float else 0
        tests = {
            SLIGHT: (self.errors["max_error"] > 0) & (self.errors["max_budgets"] <= slight) & (got != 0),
            "nan": np.isnan(got),
            "inf": np.isinf(got),
            "zero": got == 0,
            NEAR: (ratio >= 0.5) & (ratio <= 2),
            FLIPPED: (ratio <= -0.9) & (ratio >= -1.1),
            HUGE: is_huge,
            FAR: ~is_huge,
        }
        # Where no number was wanted, the error has no size, and other inputs are at fault.
        numbers = np.select(list(tests.values()), range(len(tests))) * 2 + ~np.isfinite(wanted)
        for number in np.unique(numbers):
            chosen = numbers == number
            values, errors = ({name: x[chosen] for name, x in each.items()} for each in (self.values, self.errors))
            yield list(tests)[number // 2] + " for no number" * int(number % 2), Wrong(values, errors)


class _Traits:
    """What is unusual about one input in every case so far."""

    def __init__(self) -> None:
        self._has_no_number = True
        self._depth = self._height = self._size = math.inf  # the least that a case has reached

    def add(self, values: Array) -> None:
        self._has_no_number &= not np.isfinite(values).all()
        numbers = values[~np.isnan(values)]
        depth, height = -float(numbers.min(initial=0.0)), float(numbers.max(initial=0.0))
        self._depth, self._height = min(self._depth, depth), min(self._height, height)
        self._size = min(self._size, max(depth, height))

    def region(self) -> Region:
        if self._has_no_number:
            return ((-math.inf, -math.inf), (math.inf, math.inf), regions.NAN)
        if self._size < _UNUSUAL_INPUT:
            return ()
        beyond: Region = ((_UNUSUAL_INPUT / 2, math.inf),)
        is_deep, is_high = self._depth >= _UNUSUAL_INPUT, self._height >= _UNUSUAL_INPUT
        if is_deep != is_high:
            return regions.mirrored(beyond) if is_deep else beyond
        return regions.mirrored(beyond) + beyond


class Manner:
    """The wrong values of one manner, gathered over a check's cases."""

    def __init__(self, spec: Spec, name: str, dtype: Format, has_inputs: bool) -> None:
        self.spec, self.name, self.dtype, self.has_inputs = spec, name, dtype, has_inputs
        self.count = 0
        self._groups: dict[str, int] = {}
        self._spreads: dict[str, Spread] = {}
        self._worst: dict[str, float] = {}
        self._ratios = (math.inf, -math.inf)
        self._traits = {} if has_inputs else {each: _Traits() for each in spec.inputs}

    def add(self, case: Case, wrong: Wrong) -> None:
        got, wanted = wrong.values[GOT], wrong.values[WANTED]
        self.count += got.size
        self._groups[case.group] = self._groups.get(case.group, 0) + got.size
        for name, values in wrong.values.items():
            self._spreads.setdefault(name, Spread()).add(values)
        for name, errors in wrong.errors.items():
            worst = float(errors.max()) if (errors > 0).all() else math.inf
            self._worst[name] = max(self._worst.get(name, 0.0), worst)
        ratios = np.nan_to_num(got / wanted, nan=0.0, posinf=0.0, neginf=0.0)  # 0 is in no narrow range
        self._ratios = min(self._ratios[0], float(ratios.min())), max(self._ratios[1], float(ratios.max()))
        for traits, x in zip(self._traits.values(), case.inputs, strict=False):
            traits.add(dtypes.widen(x).astype(np.float64))

    def seen(self) -> Bounds:
        where = {name: spread.seen for name, spread in self._spreads.items()}
        ceilings = {name: worst for name, worst in self._worst.items() if worst < math.inf}
        return Bounds(list(self._groups), where | {RATIO: (self._ratios,)}, ceilings)

    def allowed(self, check: str, groups: Sequence[str]) -> Bounds:
        """Bounds that other seeds' failures of this manner stay within. `groups` are all that the check ran."""
        bounds = Bounds(where=self._inputs(), ceilings=self._ceilings())
        is_placed = scope.says_where(bounds.scope)
        bounds.where |= self._results()
        is_about_values = check in ("values", "sweep", "gradient")
        if not is_about_values or not is_placed:
            bounds.cases = self._cases(groups, is_about_values)
        is_slight_anywhere = self.name == SLIGHT and is_about_values and _ORDINARY_GROUP in self._groups
        if is_slight_anywhere and scope.bounds_values([Bounds(ceilings=bounds.ceilings).scope], self.dtype):
            bounds.cases = []
        if is_placed and set(bounds.cases) == set(groups):
            bounds.cases = []
        return bounds

    def _inputs(self) -> dict[str, Region]:
        if self.has_inputs:
            return {name: self._spreads[name].widened() for name in self._spreads if name not in (GOT, WANTED)}
        return {name: region for name, traits in self._traits.items() if (region := traits.region())}

    def _cases(self, groups: Sequence[str], is_about_values: bool) -> list[str]:
        """Where a group has shown the failure only just, another seed may show it in one that has not."""
        if min(self._groups.values()) >= ENOUGH // 4 or not (is_about_values or self._is_sporadic):
            return list(self._groups)
        if _ORDINARY_GROUP in self._groups or not is_about_values:
            return list(groups)
        return [each for each in groups if each != _ORDINARY_GROUP]

    @property
    def _is_sporadic(self) -> bool:
        """A fault in the handling of some shape is gross. One that is not may strike any shape."""
        return self.name in (SLIGHT, NEAR) or "max_budgets" in self._ceilings()

    def _results(self) -> dict[str, Region]:
        manner, where = self.name.partition(" ")[0], {}
        ratios = self._widened_ratios()
        if ratios and manner != SLIGHT:
            where[RATIO] = ratios
        if manner in _SIZES or (manner in (NEAR, FLIPPED) and not ratios):
            where[GOT] = self._got(*_SIZES.get(manner, (0.0, math.inf)))
        elif manner == "inf" and not self.has_inputs:
            where[GOT] = ((-math.inf, -math.inf), (math.inf, math.inf))
        elif manner in ("nan", "inf", "zero"):
            where[GOT] = self._spreads[GOT].seen
        if manner != self.name or (manner in ("inf", "zero") and self.count >= ENOUGH):
            where[WANTED] = self._spreads[WANTED].widened()
        return where

    def _got(self, least: float, most: float) -> Region:
        spans = []
        for low, high in self._spreads[GOT].widened(may_be_fixed=True):
            sign = math.copysign(1, high)
            near, far = sorted([abs(low), abs(high)])
            if far > 2 * near:  # arbitrary numbers, of which only the size is known
                near, far = near / 1024, outward(min(far * 4, 1e308), True)
            ends = sorted([sign * max(near, least), sign * min(far, most)])
            spans.append((ends[0], ends[1]))
        return regions.joined(spans)

    def _widened_ratios(self) -> Region:
        low, high = self._ratios
        is_telling = self.count >= ENOUGH or self.name in (NEAR, FLIPPED)
        if not (is_telling and scope.is_narrow_ratio(((low, high),))):
            return ()
        sign, (least, most) = math.copysign(1, low), sorted([abs(low), abs(high)])
        room = max((most / least) ** 0.25, 1.01 if self.count >= ENOUGH else 1.25)
        ends = sorted([sign * least / room, sign * most * room])
        region = ((outward(ends[0], False, 3), outward(ends[1], True, 3)),)
        return region if scope.is_narrow_ratio(region) else ()

    def _ceilings(self) -> dict[str, float]:
        if not self.dtype.is_float or math.isinf(self._worst["max_error"]):
            return {}
        room = 2 if self.name == SLIGHT and self.count >= ENOUGH else 4
        ulps, budgets, error = (self._worst[name] for name in scope.CEILINGS)
        ceilings = {}
        # ULPs are plainer, and serve as well while no root makes them far more than the budgets.
        if self.has_inputs and ulps <= 64 * budgets and scope.is_tight(outward(ulps * room, True), self.dtype):
            ceilings["max_ulp"] = outward(ulps * room, True)
        elif scope.is_tight(outward(min(budgets * room, 1e30), True), self.dtype):
            ceilings["max_budgets"] = outward(budgets * room, True)
        if self.name != SLIGHT and self.count >= ENOUGH and error <= _SMALL_ERROR and self.has_inputs:
            ceilings["max_error"] = outward(error * 4, True)
        return ceilings
