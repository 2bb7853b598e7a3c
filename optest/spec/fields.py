"""The kinds of value that specs and known-failure files are made of, in the spellings that people type."""

import math
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from ..errors import suggestion
from ..formats import dtypes
from .functions import Function
from .yaml_file import Mistake

MAX_ELEMENTS = 1 << 24
MAX_RANK = 16


class Section(BaseModel):
    """A YAML mapping with fixed keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, use_attribute_docstrings=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        data = cls.expand(data)
        data = {} if data is None else data
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise Mistake(f"unknown key. {suggestion(key, cls.model_fields)}", key)
        return data

    @classmethod
    def expand(cls, data: Any) -> Any:
        """Turn a shorthand into the full mapping."""
        return data


def number(value: Any) -> int | float:
    if isinstance(value, int | float) and not isinstance(value, bool):
        if isinstance(value, int) and abs(value) > dtypes.FLOAT64.max:
            raise ValueError("is too large for float64. Write inf.")
        return value
    if isinstance(value, str):
        try:
            return float(value.replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            pass
    raise ValueError(f"should be a number such as 2, 1e-5, -inf or nan, not {value!r:.60}")


def _amount(value: int | float) -> int | float:
    if not 0 <= value < math.inf:
        raise ValueError(f"cannot be negative or infinite, but is {value}. Use 0 for an exact result.")
    return value


def interval(value: Any) -> tuple[float, float]:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError(f"should be [low, high], not {value!r:.60}")
    low, high = map(number, value)
    if low > high:
        raise ValueError(f"is reversed: the low end is above the high end. Did you mean [{high}, {low}]?")
    if not low <= high:
        raise ValueError("cannot end in nan. Put nan under 'special'.")
    return low, high


def listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _words(value: Any) -> list[Any]:
    """Where a name is wanted, `nan` and `inf` are names."""
    return [repr(each) if isinstance(each, float) and not math.isfinite(each) else each for each in listed(value)]


def _dtype_names(value: Any) -> tuple[str, ...]:
    for i, each in enumerate(listed(value)):
        try:
            dtypes.names([each])
        except ValueError as error:
            raise Mistake(str(error), i) from None
    return dtypes.names(listed(value))


def shape(value: Any) -> dtypes.Shape:
    lengths = tuple(listed(value))
    if not all(hasattr(n, "__index__") and not isinstance(n, bool) and n >= 0 for n in lengths):
        raise ValueError(f"a shape should be a list of whole numbers such as [5, 32], not {value!r:.60}")
    if len(lengths) > MAX_RANK or math.prod(max(int(n), 1) for n in lengths) > MAX_ELEMENTS:
        raise ValueError(
            f"shape {list(lengths)!r:.60} is past the limit of {MAX_ELEMENTS:,} elements or {MAX_RANK} "
            "dimensions for one case. Use a smaller one."
        )
    return tuple(map(int, lengths))


def _function(value: Any, info: ValidationInfo) -> Function:
    if callable(value):
        return value if isinstance(value, Function) else Function.of(value)
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"should be an importable name or file.py:function, not {value!r:.60}")
    return Function(value.strip(), info.context.parent.absolute() if info.context else Path.cwd())


def one_of(what: str, choices: Any) -> Any:
    """A validator for one word out of a fixed set."""

    def check(value: Any) -> str:
        if str(value).lower() not in choices:
            raise ValueError(f"unknown {what} {value!r}. {suggestion(value, choices)}")
        return str(value).lower()

    return PlainValidator(check, json_schema_input_type=str)


_NUMBER_SCHEMA = {"anyOf": [{"type": "number"}, {"type": "string", "pattern": "^[-+]?([iI]nf|[nN]a[nN]|[0-9.])"}]}
_STRINGS_SCHEMA = {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}

Number = Annotated[int | float, PlainValidator(number), WithJsonSchema(_NUMBER_SCHEMA)]
Numbers = Annotated[tuple[Number, ...], BeforeValidator(listed)]
Amount = Annotated[Number, AfterValidator(_amount)]
Interval = Annotated[
    tuple[float, float],
    PlainValidator(interval),
    WithJsonSchema({"type": "array", "items": _NUMBER_SCHEMA, "minItems": 2, "maxItems": 2}),
]
Words = Annotated[tuple[str, ...], BeforeValidator(_words), WithJsonSchema(_STRINGS_SCHEMA)]
DtypeName = Annotated[str, AfterValidator(lambda name: dtypes.get(name).name)]
DtypeNames = Annotated[tuple[str, ...], PlainValidator(_dtype_names), WithJsonSchema(_STRINGS_SCHEMA)]
Code = Annotated[Function, PlainValidator(_function), WithJsonSchema({"type": "string"})]
