"""A conformance harness for tensor ops."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .assertions import assert_close
    from .backend.backend import Backend
    from .errors import CheckFailed, Unsupported, UsageError
    from .formats.dtypes import Array, from_bfloat16_bits, to_bfloat16_bits
    from .lookup import find_kernel
    from .pytest_plugin.marks import parametrize
    from .results.records import Result
    from .runner.op_test import OpTest, check
    from .spec.catalogue import load_spec
    from .spec.model import Spec
    from .truth.model.numpy_arrays import either
    from .truth.precision import Precision

__all__ = [
    "Array",
    "Backend",
    "CheckFailed",
    "OpTest",
    "Precision",
    "Result",
    "Spec",
    "Unsupported",
    "UsageError",
    "assert_close",
    "check",
    "either",
    "find_kernel",
    "from_bfloat16_bits",
    "load_spec",
    "parametrize",
    "to_bfloat16_bits",
]

# Names load on first use: pytest imports this package in every run, and NumPy must not come with it.
_MODULES = {
    "assertions": ["assert_close"],
    "backend.backend": ["Backend"],
    "formats.dtypes": ["Array", "from_bfloat16_bits", "to_bfloat16_bits"],
    "errors": ["CheckFailed", "Unsupported", "UsageError"],
    "truth.precision": ["Precision"],
    "truth.model.numpy_arrays": ["either"],
    "pytest_plugin.marks": ["parametrize"],
    "results.records": ["Result"],
    "lookup": ["find_kernel"],
    "runner.op_test": ["OpTest", "check"],
    "spec.catalogue": ["load_spec"],
    "spec.model": ["Spec"],
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            globals()[name] = getattr(importlib.import_module(f".{module}", __name__), name)
            return globals()[name]
    raise AttributeError(f"module 'optest' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
