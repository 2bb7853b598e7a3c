"""A function of arrays whose error is wanted, in the library that it is written in."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import SpecFault
from ..formats.arrays import row_rms
from ..formats.dtypes import Array
from ..spec.functions import Function
from .model import black_box, numpy_names, rules
from .model.evaluation import Model
from .model.graph import Step, Tape, TooLong, Untraceable, leading_to
from .model.latitude import Latitude
from .model.namespace import NUMPY, Namespace
from .model.numpy_arrays import Traced
from .precision import Precision

# A trace that is further than this from the plain result has missed a write, as through a view.
_AGREEMENT = 1e-2
_CANCELLED = 1e-12  # of the inputs: a result that small may be float64's own noise


@dataclass(frozen=True)
class Formula:
    """`function` takes arrays and returns a list of them. A `device` says that they are PyTorch's.

    `code` is the user's function that it calls. With `needs_tracing`, it takes traced arrays only.
    """

    function: Callable[..., Sequence[Any]]
    device: str | None = None
    code: Function | None = None
    needs_tracing: bool = False

    @property
    def xp(self) -> Namespace:
        if self.device is None:
            return NUMPY
        from .model.torch_table import namespace_on

        return namespace_on(self.device)

    def values(self, *arrays: Array) -> list[Array]:
        if self.needs_tracing:
            return [each.value for each in self.trace(arrays, [False] * len(arrays))]
        if self.device is None:
            return [np.asarray(np.ma.getdata(each)) for each in self.function(*(x.copy() for x in arrays))]
        from ..spec import torch_reference

        return torch_reference.evaluate(self.function, arrays, self.device)

    def trace(self, arrays: Sequence[Array], are_wide: Sequence[bool]) -> list[Step]:
        """Raises Untraceable, whatever went wrong: the function ran on plain arrays."""
        try:
            return self._trace(arrays, [rules.Input(each) for each in are_wide])
        except Exception as error:
            cause = error.__cause__ if isinstance(error, SpecFault) else error
            raise (TooLong if isinstance(cause, TooLong) else Untraceable)(str(cause or error)) from error

    def _trace(self, arrays: Sequence[Array], kinds: Sequence[rules.Input]) -> list[Step]:
        if self.device is not None:
            from ..spec.torch_reference import to_tensors
            from .model import torch_tracing

            inputs = [Step(kind, x) for kind, x in zip(kinds, to_tensors(arrays, self.device), strict=True)]
            return torch_tracing.trace(self.function, inputs, inputs[0].value.device)
        tape = Tape()
        traced = [Traced(Step(kind, np.asarray(x)), tape) for kind, x in zip(kinds, arrays, strict=True)]
        with numpy_names.standing_in(self.code.target, tape) if self.code else contextlib.nullcontext():
            return [traced[0].lift(each) for each in self.function(*traced)]


def _agrees(traced: Array, value: Array, inputs: Sequence[Array]) -> bool:
    if traced.shape != value.shape:
        return False
    if traced.dtype == value.dtype and traced.tobytes() == value.tobytes():
        return True
    traced, value = traced.astype(float), value.astype(float)
    cancelled = _CANCELLED * max(np.max(row_rms(x.astype(float)), initial=0.0) for x in inputs)
    return not np.any(np.abs(traced - value) > _AGREEMENT * (np.abs(value) + row_rms(value)) + cancelled)


class Analysis:
    """A formula on some inputs, where its plain results are `values`."""

    def __init__(
        self,
        formula: Formula,
        inputs: Sequence[Array],
        are_wide: Sequence[bool],
        values: Sequence[Array] | None = None,
    ) -> None:
        self.formula, self.inputs, self.are_wide, self._values = formula, inputs, are_wide, values
        self.why_untraced, self.is_too_long = "", False
        self._models: dict[object, Model] = {}

    @cached_property
    def values(self) -> Sequence[Array]:
        """Raises Untraceable for a formula that needs tracing and cannot have it."""
        if self._values is not None:
            return self._values
        if not self.formula.needs_tracing:
            return self.formula.values(*self.inputs)
        self.outputs = self.formula.trace(self.inputs, self.are_wide)
        return [np.asarray(each.value) for each in self.outputs]

    @cached_property
    def outputs(self) -> list[Step] | None:
        """None if the formula cannot be traced."""
        try:
            outputs = self.formula.trace(self.inputs, self.are_wide)
        except Untraceable as reason:
            self.why_untraced, self.is_too_long = str(reason), isinstance(reason, TooLong)
            return None
        if self._values is not None:
            pairs = zip(outputs, self._values, strict=False)
            if not all(_agrees(self.formula.xp.download(step.value), value, self.inputs) for step, value in pairs):
                self.why_untraced = "it gives another result when traced, as after a write through a view"
                return None
        return outputs

    @cached_property
    def arithmetic(self) -> list[Array]:
        """On the host, the value of each step that rounds."""
        steps = leading_to(self.outputs or ())
        return [self.formula.xp.download(each.value) for each in steps if each.rule.rounds and not each.is_fixed]

    def model(self, positions: Sequence[int], p: Precision, latitude: Latitude) -> Model:
        """Of these outputs."""
        key = (tuple(positions), p, latitude.keeps_result_wide)
        if key not in self._models:
            if self.outputs is not None:
                outputs, p = self.outputs, replace(p, xp=self.formula.xp) if self.formula.device else p
            else:
                inputs = [Step(rules.Input(wide), x) for x, wide in zip(self.inputs, self.are_wide, strict=True)]
                outputs, latitude = black_box.outputs_of(self.formula.values, inputs, self.values, p), Latitude(False)
            self._models[key] = Model([outputs[k] for k in positions], p, latitude)
        return self._models[key]
