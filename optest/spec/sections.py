"""The nested parts of a spec: inputs, attributes, tolerances, gradients and distributions."""

import math
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from .. import dtypes
from .fields import MAX_ELEMENTS, Amount, Code, DtypeName, Interval, Numbers, Section, Words, listed, one_of
from .yaml_file import Mistake

Pattern = tuple[str | int, ...]
BATCH = "..."
AXIS_KINDS = ("axis", "axis_or_none", "axes")


def _pattern(value: Any) -> Pattern:
    tokens = tuple(BATCH if token == "\N{HORIZONTAL ELLIPSIS}" else token for token in listed(value))
    for i, token in enumerate(tokens):
        is_length = type(token) is int and 0 <= token <= MAX_ELEMENTS
        if not (is_length or (isinstance(token, str) and token.isidentifier()) or (token == BATCH and i == 0)):
            raise Mistake(f"{token!r} is not a name, a length or a leading '...'. Write it as [..., M, K].", i)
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

    @model_validator(mode="after")
    def _range_meets_domain(self) -> Self:
        if self.range and self.domain and (self.range[0] > self.domain[1] or self.range[1] < self.domain[0]):
            raise Mistake(f"lies outside the domain {list(self.domain)}. Move it inside.", "range")
        return self


class Dimension(Section):
    min: int = Field(0, ge=0, le=MAX_ELEMENTS)
    max: int = Field(MAX_ELEMENTS, ge=1)
    multiple_of: int = Field(1, ge=1, le=MAX_ELEMENTS)

    def fit(self, length: int) -> int:
        """The allowed length nearest to this one."""
        step = self.multiple_of
        return min(-(-max(length, self.min) // step) * step, self.max // step * step)

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if self.fit(1) < max(self.min, 1):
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
    formula: Code | None = Field(None, description="formula(dy, *inputs, **attributes), in closed form.")

    @classmethod
    def expand(cls, data: Any) -> Any:
        return {} if data is True else data


class Distribution(Section):
    parameters: tuple[dict[str, Numbers], ...] = Field((), description="Each entry gives one row of every input.")
    draws: int = Field(1_000_000, ge=100_000, le=MAX_ELEMENTS, description="For the first entry.")
    joint: bool = Field(False, description="The last axis holds one draw's dependent components.")
