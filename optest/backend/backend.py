"""`Backend`: a named set of op implementations for one array library and device."""

import sys
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from ..cases.layouts import ALIGNMENT
from ..errors import DeviceError, UsageError, describe, unknown
from ..formats import dtypes as formats
from ..imports import surroundings
from .adapter import LIBRARIES, NAMESPACE, Adapter, adapter_for
from .kernel import Kernel
from .trades import CLASSES, FLUSH

F = TypeVar("F", bound=Callable[..., Any])
Names = Iterable[Any] | str


def _classes(precision: Names | None) -> frozenset[str]:
    names = frozenset([precision] if isinstance(precision, str) else precision or ())
    for name in names - set(CLASSES):
        raise unknown("precision class", name, CLASSES)
    return names


class Backend:
    """Op implementations, and the limits that they declare. docs/backends.md explains each argument."""

    def __init__(
        self,
        name: str,
        arrays: str = "numpy",
        device: Any = None,
        *,
        bfloat16: str = "native",
        float8: str = "native",
        flush_subnormals: bool = False,
        contiguous: bool = False,
        align: int = 1,
        x64: bool = False,
        precision: Names | None = (),
        validates: bool = False,
        promotes: bool = False,
        library: str = "",
        known_failures: str | PathLike[str] | None = None,
    ) -> None:
        if not isinstance(name, str) or not name:
            raise UsageError(f"a backend's name must be text, not {name!r}")
        if arrays not in LIBRARIES and not str(arrays).startswith(NAMESPACE):
            raise unknown("array library", arrays, [*LIBRARIES, f"{NAMESPACE}MODULE"])
        if bfloat16 not in ("native", "uint16"):
            raise unknown("bfloat16 form", bfloat16, ("native", "uint16"))
        if float8 not in ("native", "uint8"):
            raise unknown("float8 form", float8, ("native", "uint8"))
        if type(align) is not int or not 1 <= align <= ALIGNMENT or align & (align - 1):
            raise UsageError(f"align takes a number of bytes that is a power of two up to {ALIGNMENT}, not {align!r}")
        self.float8, self.align, self.x64 = float8, align, x64
        self.surroundings = surroundings()
        self.name, self.arrays, self.device, self.bfloat16 = name, arrays, device, bfloat16
        self.flush_subnormals, self.contiguous = flush_subnormals, contiguous
        self.precision = _classes(precision)
        self.validates, self.promotes = validates, promotes
        self.file = Path(sys._getframe(1).f_code.co_filename).absolute()
        self.known_failures = None if known_failures is None else self.file.parent / known_failures
        self.library = library
        self._has_device = False
        self.forward: dict[str, dict[str, Kernel]] = {}
        self.backward: dict[str, dict[str, Kernel]] = {}

    def op(
        self,
        name: str,
        dtypes: Names = "floats",
        *,
        out: bool = False,
        precision: Names | None = (),
        grad_precision: Names | None = None,
    ) -> Callable[[F], F]:
        """Register an implementation. With `out`, it fills a buffer passed by that keyword.

        `precision` holds for its backward too, unless `grad_precision` gives that its own.
        """
        backward = None if grad_precision is None else _classes(grad_precision)
        return self._register(
            self.forward, name, dtypes, partial(Kernel, out=out, precision=_classes(precision), grad_precision=backward)
        )

    def grad(self, name: str, dtypes: Names = "floats", *, precision: Names | None = ()) -> Callable[[F], F]:
        """Register `grad(dy, *inputs, **attributes)`, which returns one gradient per input."""
        return self._register(self.backward, name, dtypes, partial(Kernel, out=False, precision=_classes(precision)))

    def _register(
        self,
        table: dict[str, dict[str, Kernel]],
        name: str,
        dtypes: Names,
        as_kernel: Callable[[F], Kernel],
    ) -> Callable[[F], F]:
        if not isinstance(name, str):
            raise UsageError('name the op when you register it: @backend.op("exp")')
        names = formats.names(dtypes)
        if not names:
            raise UsageError(f"'{name}' is registered for no dtype")

        def register(function: F) -> F:
            kernels = table.setdefault(name, {})
            if twice := [each for each in names if each in kernels]:
                raise UsageError(f"backend '{self.name}' registers '{name}' twice for {twice[0]}")
            kernels |= dict.fromkeys(names, as_kernel(function))
            return function

        return register

    @cached_property
    def adapter(self) -> Adapter:
        return adapter_for(self.arrays, self.device)

    @cached_property
    def unavailable(self) -> str:
        """Why this backend cannot run here, or "" if it can. A device that is there but busy is no such reason."""
        try:
            return self.adapter.absence()
        except ModuleNotFoundError as error:
            return f"{error.name} is not installed"
        except UsageError as error:
            return str(error)
        except Exception:  # `require_device` meets it again, and reports it
            return ""

    def require_device(self) -> None:
        """This opens the device, which `unavailable` does not."""
        if self._has_device:
            return
        try:
            with self.adapter.scope():
                self.adapter.check()
        except Exception as error:
            raise DeviceError(f"the device of {self.name} cannot be used: {describe(error).splitlines()[0]}") from error
        self._has_device = True

    @property
    def names_a_device(self) -> bool:
        """Whether it asks for one of several devices by number."""
        return self.device is not None and any(map(str.isdigit, str(self.device)))

    def classes(self, *kernels: Kernel | None) -> frozenset[str]:
        """The trades declared for these kernels."""
        flush = [FLUSH] if self.flush_subnormals else []
        return self.precision.union(flush, *(each.precision for each in kernels if each))

    def gradient_classes(self, forward: Kernel | None, backward: Kernel | None) -> frozenset[str]:
        if forward and forward.grad_precision is not None:
            return self.classes(backward) | forward.grad_precision
        return self.classes(forward, backward)

    @property
    def declarations(self) -> list[str]:
        flags = [name for name in ("contiguous", "x64", "validates", "promotes") if getattr(self, name)]
        return [
            *sorted(self.classes()),
            *flags,
            *([f"align={self.align}"] if self.align > 1 else []),
            *(["bfloat16 as uint16"] if self.bfloat16 == "uint16" else []),
        ]

    def __repr__(self) -> str:
        return f"Backend({self.name!r}, arrays={self.arrays!r})"
