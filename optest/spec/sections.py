"""The nested parts of a spec: inputs, attributes, tolerances, gradients and distributions."""

import bisect
import itertools
import math
from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ..formats import dtypes
from .fields import MAX_ELEMENTS, Amount, Code, DtypeName, Interval, Numbers, Section, Words, listed, one_of
from .lengths import BATCH, Pattern, is_valid
from .yaml_file import Mistake

AXIS_KINDS = ("axis", "axis_or_none", "axes")


def _pattern(value: Any) -> Pattern:
    tokens = tuple(BATCH if token == "\N{HORIZONTAL ELLIPSIS}" else token for token in listed(value))
    for i, token in enumerate(tokens):
        if not (is_valid(token) or (token == BATCH and i == 0)):
            what = "a name, a length, arithmetic on those, or a leading '...'"
            raise Mistake(f"{token!r} is not {what}. Write it as [..., M, K/2].", i)
    return tokens


def _finite(interval: tuple[float, float]) -> tuple[float, float]:
    if not all(map(math.isfinite, interval)):
        raise ValueError("must be finite, since it says where inputs are dense. Use 'domain' for an open end.")
    return interval


class Input(Section):
    range: Annotated[Interval, AfterValidator(_finite)] | None = Field(None, description="Where values are dense.")
    domain: Interval | None = Field(None, description="Where the op is defined. No value outside it is sent.")
    special: Numbers = Field((), description="Values to test besides the usual special values.")
    shape: Annotated[Pattern, BeforeValidator(_pattern)] | None = Field(None, description="Such as [..., M, K].")
    dtype: DtypeName | None = Field(None, description="A fixed dtype, for indices and masks.")
    role: Annotated[str, one_of("role", ("index", "packed"))] | None = Field(
        None, description="For integers: index, with `into`, or packed for bits that all count."
    )
    into: str | None = Field(None, description="The dimension that an index points into, such as V.")
    generator: Code | None = Field(None, description="generator(rng, shape) returns its values.")

    @classmethod
    def expand(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {"role": "index", "dtype": "int64"} | data if "into" in data else data

    @property
    def is_fixed_integer(self) -> bool:
        return self.dtype is not None and dtypes.FORMATS[self.dtype].kind == "int"

    @model_validator(mode="after")
    def _role_fits(self) -> Self:
        if self.role and not self.is_fixed_integer:
            raise Mistake("is for integers. Give the input a dtype such as int64 or uint8.", "role")
        if (self.role == "index") != (self.into is not None):
            raise Mistake("'role: index' goes with 'into', which names the dimension that it points into.", "role")
        return self

    @model_validator(mode="after")
    def _range_meets_domain(self) -> Self:
        if self.range and self.domain and (self.range[0] > self.domain[1] or self.range[1] < self.domain[0]):
            raise Mistake(f"lies outside the domain {list(self.domain)}. Move it inside.", "range")
        return self


class Dimension(Section):
    min: int = Field(0, ge=0, le=MAX_ELEMENTS)
    max: int = Field(MAX_ELEMENTS, ge=1)
    multiple_of: int = Field(1, ge=1, le=MAX_ELEMENTS)
    values: Annotated[tuple[Annotated[int, Field(ge=0, le=MAX_ELEMENTS)], ...], BeforeValidator(listed)] = Field(
        (), description="The only lengths that the op takes."
    )

    @classmethod
    def expand(cls, data: Any) -> Any:
        return {"values": data} if isinstance(data, list | int) else data

    def allows(self, length: int) -> bool:
        is_within = self.min <= length <= self.max and length % self.multiple_of == 0
        return is_within and (not self.values or length in self.values)

    def from_length(self, length: int) -> Iterator[int]:
        """The allowed lengths from this one up, and then those below it."""
        step = self.multiple_of
        allowed = sorted(self.values) or range(-(-self.min // step) * step, self.max + 1, step)
        start = bisect.bisect_left(allowed, length)
        return itertools.chain(allowed[start:], reversed(allowed[:start]))

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if outside := [each for each in self.values if not self.allows(each)]:
            raise Mistake(f"{outside[0]} breaks the other limits of this dimension. Remove it or them.", "values")
        if not next(self.from_length(1), 0):
            raise ValueError("no length fits these limits. Raise 'max'.")
        return self


def frozen(value: Any) -> Any:
    """An attribute's value as kernels take it: tuples for lists."""
    return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value


Value = Annotated[Any, AfterValidator(frozen)]


class Attribute(Section):
    default: Value = Field(None, description="Without this key, the attribute is always passed.")
    values: tuple[Value, ...] = Field((), description="Other values to test.")
    kind: Annotated[str, one_of("attribute kind", AXIS_KINDS)] | None = Field(
        None, description="axis, axis_or_none or axes: test every form of axis."
    )

    @classmethod
    def expand(cls, data: Any) -> Any:
        if isinstance(data, dict | Attribute):
            return data
        values = listed(data)
        return {"default": values[0], "values": values[1:]} if values else {}

    @property
    def has_default(self) -> bool:
        return "default" in self.model_fields_set

    @property
    def choices(self) -> tuple[Any, ...]:
        return (self.default, *self.values) if self.has_default else self.values


class Tolerance(Section):
    ulp: Amount | None = None
    rtol: Amount | None = None
    atol: Amount | None = None
    fast_math: Amount | None = Field(None, description="The ULPs allowed under the fast_math class.")
    strict: bool = Field(False, description="No extra room for dtypes of 16 bits or fewer.")

    @classmethod
    def expand(cls, data: Any) -> Any:
        return {"ulp": 0, "strict": True} if data == "exact" else data

    @model_validator(mode="after")
    def _has_an_amount(self) -> Self:
        if self.ulp is None and self.rtol is None and self.atol is None:
            raise ValueError("is empty. Give ulp, or rtol and atol, or leave the key out.")
        return self

    @property
    def is_exact(self) -> bool:
        return not (self.ulp or self.rtol or self.atol)


ANY_DTYPE = "*"


def tolerances_by_dtype(data: Any) -> Any:
    """`{ulp: 4, float16: {ulp: 1}}` as one entry per dtype, and one for the rest."""
    if not isinstance(data, dict) or not data:
        return {} if data is None else {ANY_DTYPE: data}
    table: dict[str, Any] = {}
    for key, value in data.items():
        try:
            table |= dict.fromkeys(dtypes.names([key]), value)
        except ValueError as error:
            if isinstance(value, dict) and key not in Tolerance.model_fields:
                raise Mistake(str(error), key) from None
            table.setdefault(ANY_DTYPE, {})[key] = value
    return table


class Gradient(Section):
    wrt: Words | None = Field(None, description="The inputs to differentiate by. All float inputs by default.")
    of: Annotated[tuple[Annotated[int, Field(ge=0)], ...], BeforeValidator(listed)] = Field(
        (), description="The positions of the outputs to differentiate. All float outputs by default."
    )
    formula: Code | None = Field(None, description="formula(dy, *inputs, **attributes), in closed form.")

    @classmethod
    def expand(cls, data: Any) -> Any:
        return {} if data is True else data


class Distribution(Section):
    parameters: tuple[dict[str, Numbers], ...] = Field((), description="Each entry gives one row of every input.")
    draws: int = Field(1_000_000, ge=100_000, le=MAX_ELEMENTS, description="For the first entry.")
    joint: bool = Field(False, description="The last axis holds one draw's dependent components.")
