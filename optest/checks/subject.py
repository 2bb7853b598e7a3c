"""The kernel under test, with everything that a check needs to know about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..backend.backend import Backend, Kernel
from ..cases.build import Builder, gradient_reach
from ..cases.layouts import MISALIGNED, REVERSED, STRIDED
from ..cases.plans import Plan
from ..dtypes import Format
from ..spec.model import Entry, Spec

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

    @cached_property
    def builder(self) -> Builder:
        reach = gradient_reach(self.dtype) if self.check == "gradient" else None
        builder = Builder(self.spec, self.dtype, self.seed, reach)
        if not self.shares_work:
            return builder
        key = (id(self.spec), self.dtype.name, self.check, self.seed)
        if key not in _SHARED:
            _SHARED.clear()
            _SHARED[key], builder.kept = builder, {}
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
        return self.backend.classes(self.forward, self.kernel)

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

    def keywords(self, kernel: Kernel, attributes: Entry) -> Entry:
        """Attributes at their default are left out, which tests the kernel's own defaults."""
        return {k: v for k, v in attributes.items() if kernel.requires(k) or not self._is_default(k, v)}

    def not_taken(self, attributes: Entry) -> list[str]:
        """The optional attributes that the kernel has no parameter for, and so cannot be given."""
        kernel = self.kernel
        optional = [
            k for k, v in attributes.items() if self.spec.attributes[k].has_default and not self._is_default(k, v)
        ]
        return [name for name in optional if kernel and not kernel.takes(name)]
