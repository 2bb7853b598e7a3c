"""The catalogue's ops in the words of the array API standard, for any namespace. Nothing is repaired."""

import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import optest

from ..library import Table, lacks, offered

_SAME_NAME = """abs acos acosh add all any argmax argmin asin asinh atan atan2 atanh bitwise_and bitwise_invert
    bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor broadcast_arrays broadcast_to ceil clip concat
    copysign cos cosh count_nonzero cumulative_prod cumulative_sum diff divide equal exp expand_dims expm1 flip floor
    floor_divide greater greater_equal hypot isfinite isinf isnan less less_equal log log10 log1p log2 logaddexp
    logical_and logical_not logical_or logical_xor matmul matrix_transpose max maximum mean min minimum multiply
    negative nextafter nonzero not_equal permute_dims positive pow prod reciprocal remainder reshape roll round
    searchsorted sign signbit sin sinh sqrt square squeeze stack std subtract sum take tan tanh tensordot tril triu
    trunc unstack var vecdot where"""
_LINALG = "cross diagonal outer trace vector_norm"
_BEYOND_THE_STANDARD = "exp2 i0 sinc"  # NumPy and its followers have them
_MISSING = (
    r"unexpected keyword argument '\w+'"
    r"|Only [\w\- ]+ dtypes are allowed in \w+"
    r"|\S+ and \S+ cannot be type promoted together"
)
# NumPy and CuPy can hold bfloat16 and float8, but the arithmetic on them is not their own.
_NUMPY_DTYPES = ["float64", "float32", "float16", "integers", "bool"]
# NumPy keeps float16 partial results in float16, at least along a strided axis.
_NUMPY_HALF_ACCUMULATE = ("cumulative_prod", "cumulative_sum", "prod", "std", "sum", "trace", "var", "vector_norm")


class _Namespace:
    """A module in which a missing name makes the case unsupported."""

    def __init__(self, module: Any) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module, name) if hasattr(self._module, name) else lacks(name)


def _named(name: str) -> Callable[..., Any]:
    return lambda xp, *inputs, **attributes: getattr(xp, name)(*inputs, **attributes)


def _in_linalg(name: str) -> Callable[..., Any]:
    return lambda xp, *inputs, **attributes: _named(name)(_Namespace(xp.linalg), *inputs, **attributes)


def _take_along_axis(xp: Any, x: Any, indices: Any, axis: int = -1) -> Any:
    return xp.take_along_axis(x, indices, axis=axis)


# Each takes the namespace first.
OPS: Table = {
    **{name: _named(name) for name in f"{_SAME_NAME} {_BEYOND_THE_STANDARD}".split()},
    **{name: _in_linalg(name) for name in _LINALG.split()},
    "argsort": lambda xp, x, stable=True, **more: xp.argsort(x, stable=stable, **more),
    "astype": lambda xp, x, dtype: xp.astype(x, getattr(xp, dtype)),
    "gather": _take_along_axis,
    "moveaxis": lambda xp, x, source, destination: xp.moveaxis(x, source, destination),
    "repeat": lambda xp, x, repeats, axis=None: xp.repeat(x, repeats, axis=axis),
    "sort": lambda xp, x, stable=True, **more: xp.sort(x, stable=stable, **more),
    "take_along_axis": _take_along_axis,
    "tile": lambda xp, x, repetitions: xp.tile(x, repetitions),
}


def _known_failures(module: str) -> Path | None:
    """`module.known.yaml` in the working directory, or else the one that ships with optest."""
    paths = (folder / f"{module}.known.yaml" for folder in (Path.cwd(), Path(__file__).parent))
    return next(filter(Path.is_file, paths), None)


@cache
def backend_of(name: str, module: str) -> optest.Backend:
    has_own_adapter = module in ("numpy", "cupy")  # these also test views and guard bands
    backend = optest.Backend(
        name,
        module if has_own_adapter else f"array-api:{module}",
        flush_subnormals=module == "cupy",  # it compiles every kernel with flush-to-zero
        validates=True,
        promotes=True,
        library=module,
        known_failures=_known_failures(module),
    )
    xp = _Namespace(None if backend.unavailable else backend.adapter.module)
    if not backend.unavailable:
        package = sys.modules[module.partition(".")[0]]
        backend.library = f"{module} {getattr(package, '__version__', '')}".strip()
    for op, function in OPS.items():
        precision = "half_accumulate" if module == "numpy" and op in _NUMPY_HALF_ACCUMULATE else None
        register = backend.op(op, _NUMPY_DTYPES if has_own_adapter else "all", precision=precision)
        register(offered(partial(function, xp), _MISSING))
    return backend
