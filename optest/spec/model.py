"""The spec: what one op must do."""

import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, ValidationInfo, model_validator

from ..errors import SpecFault, suggestion
from ..formats import dtypes
from ..formats.arrays import as_outputs
from ..formats.dtypes import Format, Shape
from . import fields
from .fields import Code, DtypeNames, Section, listed, one_of
from .functions import Function
from .lengths import BATCH
from .sections import (
    ANY_DTYPE,
    Attribute,
    Dimension,
    Distribution,
    Gradient,
    Input,
    Tolerance,
    frozen,
    tolerances_by_dtype,
)
from .signature import Argument, Role
from .yaml_file import Location, Mistake

if TYPE_CHECKING:
    from .structure import Structure

KINDS = ("elementwise", "reduction", "scan", "rowwise", "matmul", "movement", "general", "random")
HARD_DATA = ("offset", "tiny", "large", "constant", "nonfinite")
TRACED = "traced"
LONGDOUBLE = "longdouble"
_OUTPUT_RULES = ("same", "float", "accumulator")

Entry = dict[str, Any]


def _name(value: str) -> str:
    if not value or not value.isprintable() or value != value.strip():
        raise ValueError(f"should be a name on one line, not {value!r:.60}")
    return value


def _inputs(value: Any) -> Any:
    return dict.fromkeys(map(str, listed(value))) if isinstance(value, list | str) else value


def _calls(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, str):
        return Function(value, info.context.parent.absolute() if info.context else Path.cwd())
    if not all(isinstance(each, dict) for each in listed(value)):
        raise ValueError("should be file.py:function, or a list such as [{x: [2, 3], axis: 0}]")
    return tuple(listed(value))


def _output_rule(rule: str) -> str:
    if rule not in _OUTPUT_RULES:
        try:
            return dtypes.get(rule).name
        except ValueError:
            raise ValueError(
                f"unknown output dtype {rule!r}. {suggestion(rule, [*_OUTPUT_RULES, *dtypes.FORMATS])}"
            ) from None
    return rule


Calls = Annotated[Any, PlainValidator(_calls, json_schema_input_type=str | list[Entry])]


class Spec(Section):
    op: Annotated[str, AfterValidator(_name)] = Field(description="The name that backends register.")
    reference: Code = Field(description="reference(*inputs, **attributes), evaluated in float64.")
    inputs: Annotated[dict[str, Input], BeforeValidator(_inputs)] = Field(min_length=1, max_length=16)
    description: str = ""
    kind: Annotated[str, one_of("kind", KINDS)] | None = Field(None, description="Detected when left out.")
    oracle: Code | None = Field(None, description="An mpmath function of scalars, or the word longdouble.")
    attributes: dict[str, Attribute] = {}
    dtypes: DtypeNames = dtypes.GROUPS["floats"]
    rejects: DtypeNames = Field((), description="Dtypes for which a validating backend must raise.")
    returns: Annotated[tuple[Annotated[str, AfterValidator(_output_rule)], ...], BeforeValidator(listed)] = Field(
        (), description="Per output: same, float, accumulator or a dtype."
    )
    shapes: tuple[Any, ...] = Field((), description="Shapes to run besides the generated ones.")
    dims: dict[str, Dimension] = Field({}, description="Limits on the named dimensions of shape patterns.")
    broadcast: bool | None = Field(None, description="Whether inputs, or their '...' parts, broadcast.")
    calls: Calls = Field((), description="Shapes and attributes to run in place of generated ones.")
    invalid_calls: Calls = Field((), description="Calls for which a validating backend must raise.")
    packed: bool = Field(False, description="The op takes its inputs as one tuple.")
    mutates: fields.Words = Field((), description="The inputs that the op, and its reference, update in place.")
    device: str = Field("cpu", description="Where a reference that is written in PyTorch runs.")
    typed: bool = Field(False, description="The reference gets inputs in their own dtype, not float64.")
    promotes: bool = Field(False, description="Mixed input dtypes promote as in the array API standard.")
    prepare: Code | None = Field(None, description="prepare(*inputs, **attributes) makes generated inputs valid.")
    without: Annotated[tuple[Annotated[str, one_of("data", HARD_DATA)], ...], BeforeValidator(listed)] = Field(
        (), description="Kinds of hard data on which a correct kernel may fail."
    )
    tolerance: Annotated[dict[str, Tolerance], BeforeValidator(tolerances_by_dtype)] = {}
    budget: Code | None = Field(None, description="budget(p, r, *inputs, **attributes), or the word traced.")
    signed_zero: bool = Field(False, description="An exact zero must have the reference's sign.")
    special_values: tuple[Entry, ...] = Field((), description="Answers that overrule the reference.")
    alternatives: Code | None = Field(None, description="alternatives(p, *inputs, **attributes) lists other answers.")
    checker: Code | None = Field(None, description="checker(got, *inputs, **attributes) asserts more.")
    examples: tuple[Entry, ...] = Field((), description="Literal inputs, with the result under 'gives'.")
    gradient: Annotated[Gradient | None, BeforeValidator(lambda value: None if value is False else value)] = Field(
        None, description="false for an op without one."
    )
    distribution: Distribution = Distribution.model_construct()
    _path: Path | None = None

    @classmethod
    def expand(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        data = {key: value for key, value in data.items() if value is not None or key not in cls.model_fields}
        if "distribution" in data:
            data.setdefault("kind", "random")
        return data

    @model_validator(mode="after")
    def _consistent(self, info: ValidationInfo) -> Self:
        from .consistency import check

        self._path = info.context
        if self.checker:
            self.checker.is_checker = True
        check(self)
        return self

    @cached_property
    def structure(self) -> "Structure":
        from .structure import detect

        return detect(self)

    @property
    def path(self) -> Path | None:
        return self._path

    @property
    def is_differentiable(self) -> bool:
        """False only where the spec says so. Without a `gradient` key, a backend that has one is checked."""
        return not self.is_random and (self.gradient is not None or "gradient" not in self.model_fields_set)

    @cached_property
    def written(self) -> tuple[int, ...]:
        """The positions of the inputs that the op updates in place."""
        return tuple(i for i, name in enumerate(self.inputs) if name in self.mutates)

    @cached_property
    def varied(self) -> tuple[int, ...]:
        """The positions of the inputs that get hard data: those that take the dtype under test, or else the floats."""
        own = tuple(i for i, each in enumerate(self.inputs.values()) if each.dtype is None)
        return own or tuple(i for i, each in enumerate(self.input_formats(dtypes.FLOAT64)) if each.is_float)

    @property
    def has_invalid_shapes(self) -> bool:
        if self.calls:
            return bool(self.invalid_calls)
        dimensions = [name for each in self.inputs.values() for name in each.shape or [BATCH]]
        return bool(self.invalid_calls or self.axis_attribute) or len(set(dimensions)) < len(dimensions)

    @property
    def is_random(self) -> bool:
        return self.kind == "random"

    @property
    def is_traced(self) -> bool:
        return self.budget is not None and self.budget.name == TRACED

    @property
    def is_modelled(self) -> bool:
        """Whether the error model alone sets the budget."""
        return not self.tolerance and (self.is_traced or (self.budget is None and self.kind != "movement"))

    @cached_property
    def axis_attribute(self) -> str | None:
        return next((name for name, each in self.attributes.items() if each.kind), None)

    @cached_property
    def defaults(self) -> Entry:
        """A value for each attribute that has any: its default, or else its first."""
        return {name: each.choices[0] for name, each in self.attributes.items() if each.choices}

    @cached_property
    def wrt(self) -> tuple[int, ...]:
        """The positions of the inputs that have a gradient."""
        named = self.gradient.wrt if self.gradient else None
        arguments = enumerate(self.signature(dtypes.FLOAT64))
        return tuple(i for i, each in arguments if (each.name in named if named else each.dtype.has_gradient))

    def tolerance_for(self, dtype: Format) -> Tolerance | None:
        return self.tolerance.get(dtype.name) or self.tolerance.get(ANY_DTYPE)

    def has_own_budget(self, dtype: Format) -> bool:
        return self.budget is not None or self.tolerance_for(dtype) is not None or self.kind == "movement"

    def signature(self, dtype: Format) -> tuple[Argument, ...]:
        arguments = []
        for (name, each), own in zip(self.inputs.items(), self.input_formats(dtype), strict=True):
            role = Role.WRITTEN if name in self.mutates else Role(each.role or Role.READ)
            arguments.append(Argument(name, own, role, is_wide=each.dtype is not None and not own.is_narrow))
        return tuple(arguments)

    def input_formats(self, dtype: Format) -> tuple[Format, ...]:
        return tuple(dtypes.FORMATS[each.dtype] if each.dtype else dtype for each in self.inputs.values())

    def output_format(self, position: int, dtype: Format, attributes: Entry, answer_kind: str = "f") -> Format:
        """The dtype of one output. `answer_kind`, the kind of the reference's answer, settles an unstated one."""
        if position == 0 and attributes.get("dtype"):
            return dtypes.get(attributes["dtype"])
        if self.returns:
            rule = self.returns[min(position, len(self.returns) - 1)]
        else:
            rule = {"b": "bool", "f": "float"}.get(answer_kind, "int64" if dtype.is_float else "same")
        if rule == "float" and not dtype.is_float:
            rule = "float32"
        if rule == "accumulator" and not dtype.is_float:
            rule = "uint64" if dtype.name.startswith("uint") else "int64"
        return dtype if rule in _OUTPUT_RULES else dtypes.FORMATS[rule]

    def arguments(self, inputs: Any) -> tuple[Any, ...]:
        return (tuple(inputs),) if self.packed else tuple(inputs)

    def call(self, arrays: Sequence[Any], attributes: Entry) -> list[Any]:
        """The outputs: what the reference returns, and then the arrays that it updates in place."""
        returned = self.reference(*self.arguments(arrays), **attributes)
        outputs = [] if returned is None and self.written else as_outputs(returned)
        return outputs + [arrays[i] for i in self.written]

    @property
    def reference_device(self) -> str | None:
        """None unless the reference has shown that it takes PyTorch's tensors."""
        return self.device if vars(self).get("takes_tensors") else None

    def evaluate(self, inputs: Sequence[Any], attributes: Entry) -> list[Any]:
        """The outputs for NumPy arrays. The first call that succeeds settles which library the reference is in."""
        takes_tensors = vars(self).get("takes_tensors")
        if takes_tensors:
            return self._evaluate_tensors(inputs, attributes)
        try:
            with np.errstate(all="ignore"):
                outputs = self.call([np.array(x) if i in self.written else x for i, x in enumerate(inputs)], attributes)
        except SpecFault as fault:
            if takes_tensors is False or "torch" not in sys.modules:
                raise
            try:
                outputs = self._evaluate_tensors(inputs, attributes)
            except (SpecFault, TypeError):
                raise fault from fault.__cause__
            vars(self)["takes_tensors"] = True
        vars(self).setdefault("takes_tensors", False)
        return outputs

    def _evaluate_tensors(self, inputs: Sequence[Any], attributes: Entry) -> list[Any]:
        from . import torch_reference

        return torch_reference.evaluate(lambda *tensors: self.call(tensors, attributes), inputs, self.device)

    def attributes_in(self, entry: Entry) -> Entry:
        """The full attributes of a call or an example."""
        return self.defaults | {name: frozen(entry[name]) for name in self.attributes if name in entry}

    def shapes_in(self, entry: Any) -> dict[str, Shape]:
        """The shapes that one item of `shapes` or `calls` gives, by input."""
        shapes = self._shapes_in(entry)
        try:
            together = np.broadcast_shapes(*shapes.values())
        except ValueError:
            return shapes
        fields.shape(together)  # a column and a row are small, but their result may not be
        return shapes

    def _shapes_in(self, entry: Any) -> dict[str, Shape]:
        if isinstance(entry, dict):
            return {name: fields.shape(entry[name]) for name in self.inputs if name in entry}
        if isinstance(entry, list | tuple) and entry and all(isinstance(each, list | tuple) for each in entry):
            if len(entry) != len(self.inputs):
                raise Mistake(f"gives {len(entry)} shapes for {len(self.inputs)} inputs. Give one for each.")
            return dict(zip(self.inputs, map(fields.shape, entry), strict=True))
        return {next(iter(self.inputs)): fields.shape(entry)}

    def functions(self) -> Iterator[tuple[Location, Function]]:
        """Each function that the spec names, with its key."""
        for key, value in [*self, ("formula", self.gradient and self.gradient.formula)]:
            if isinstance(value, Function) and (key, value.name) not in (
                ("budget", TRACED),
                ("oracle", LONGDOUBLE),
            ):
                yield ("gradient", key) if key == "formula" else (key,), value
        for name, each in self.inputs.items():
            if each.generator:
                yield ("inputs", name, "generator"), each.generator
