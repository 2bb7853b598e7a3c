"""The kernel under test, with everything that a check needs to know about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..cases.build import Builder, gradient_reach
from ..cases.case import Case
from ..cases.layouts import MISALIGNED, REVERSED, STRIDED
from ..cases.plans import Plan
from ..formats import dtypes
from ..formats.dtypes import Format
from ..spec.effort import Effort
from ..spec.model import Entry, Spec
from . import trades
from .backend import Backend
from .kernel import Binding, Kernel

_SHARED: dict[object, Builder] = {}  # the latest one alone, so memory stays flat


@dataclass(frozen=True)
class Subject:
    """With `shapes`, only those are run. `shares_work` keeps cases and truths for the next backend."""

    spec: Spec
    backend: Backend
    dtype: Format
    check: str
    seed: int
    shapes: Sequence[Any] | None = None
    shares_work: bool = False
    must_differentiate: bool = False  # a missing gradient is then an error
    effort: Effort = Effort.STANDARD
    _bindings: dict[int, Binding] = field(default_factory=dict, compare=False)
    learnt: dict[str, bool] = field(default_factory=dict, compare=False)  # what a check finds out once, for all cases

    @cached_property
    def builder(self) -> Builder:
        reach = gradient_reach(self.dtype) if self.check == "gradient" else None
        builder = Builder(self.spec, self.dtype, self.seed, reach)
        if not self.shares_work:
            return builder
        key = (id(self.spec), self.dtype.name, self.check, self.seed)
        if key not in _SHARED:
            _SHARED.clear()
            _SHARED[key], builder.keeps_all = builder, True
        return _SHARED[key]

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.builder, self.shapes)

    @property
    def forward(self) -> Kernel | None:
        return self.backend.forward.get(self.spec.op, {}).get(self.dtype.name)

    @property
    def backward(self) -> Kernel | None:
        return self.backend.backward.get(self.spec.op, {}).get(self.dtype.name)

    @property
    def kernel(self) -> Kernel | None:
        """The function that this check calls."""
        return self.backward if self.check == "gradient" and self.backward else self.forward

    @property
    def has_autograd(self) -> bool:
        return self.backend.adapter.differentiates and self.forward is not None and not self.forward.out

    @cached_property
    def classes(self) -> frozenset[str]:
        if self.check != "gradient":
            return self.backend.classes(self.forward)
        return self.backend.gradient_classes(self.forward, self.backward)

    @cached_property
    def may_flush(self) -> bool:
        return trades.flushes(self.classes)

    @property
    def layouts(self) -> list[str]:
        adapter = self.backend.adapter
        if not adapter.has_views:
            return []
        strided = [each for each in STRIDED if each != REVERSED or adapter.has_negative_strides]
        return [MISALIGNED, *([] if self.backend.contiguous else strided)]

    def _is_default(self, name: str, value: Any) -> bool:
        attribute = self.spec.attributes[name]
        return attribute.has_default and value == attribute.default

    def binding(self, kernel: Kernel) -> Binding:
        if id(kernel) not in self._bindings:
            arguments = (1 if self.spec.packed else len(self.spec.inputs)) + (kernel is self.backward)
            self._bindings[id(kernel)] = kernel.binding(self.spec.attributes, arguments)
        return self._bindings[id(kernel)]

    def keywords(self, kernel: Kernel, attributes: Entry) -> Entry:
        """Attributes at their default are left out, which tests the kernel's own defaults."""
        binding = self.binding(kernel)
        passed = (name for name in attributes if name in binding.always or not self._is_default(name, attributes[name]))
        return {binding.keywords.get(name, name): attributes[name] for name in passed}

    def not_taken(self, attributes: Entry) -> list[str]:
        """The optional attributes that the kernel has no parameter for, and so cannot be given."""
        taken = self.binding(self.kernel).keywords if self.kernel else attributes
        return [
            name
            for name, value in attributes.items()
            if name not in taken and self.spec.attributes[name].has_default and not self._is_default(name, value)
        ]

    def needs_wide_types(self, case: Case) -> bool:
        """Only where the op itself has 64-bit values, so that a float32 kernel runs in the mode that its user has.

        The indices that a float op takes or gives do not count, while they fit in 32 bits.
        """
        spec = self.spec
        if not self.backend.adapter.lacks_wide_types():
            return False
        outputs = [spec.output_format(k, self.dtype, case.attributes) for k in range(max(len(spec.returns), 1))]
        formats = [*(dtypes.of(x) for x in case.inputs), *outputs]
        is_wide = any(each.bits == 64 and (each.is_float or not self.dtype.is_float) for each in formats)
        is_wide |= any(x.dtype.kind in "iu" and np.any(x.astype(np.int32) != x) for x in case.inputs if x.itemsize == 8)
        return is_wide or (bool(case.attributes.get("dtype")) and outputs[0].bits == 64)
