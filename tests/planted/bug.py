"""A planted bug, and the ways to plant one in the `cpu` backend's kernels."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import ml_dtypes
import numpy as np

import optest
from optest.backend.loading import load_backends

[cpu] = load_backends(["cpu"])

F16, BF16, F32, F64 = "float16", "bfloat16", "float32", "float64"


@dataclass(frozen=True)
class Bug:
    """`change(base, *inputs, **attributes)` stands in for the correct `base`; `finding` is what must be reported.

    Both work in the compute type, so the change sees float32 for a 16-bit dtype. With `raw` they take and give
    the stored arrays. With `stateful`, the change takes a dict first, which lasts as long as the kernel does.
    In a gradient bug the change is to the backward, and takes `dy` before the inputs.
    """

    name: str
    op: str
    dtype: str
    change: Callable | None
    check: str = "values"
    finding: str = "value"
    raw: bool = False
    stateful: bool = False
    out: bool = False
    options: dict = field(default_factory=dict)

    @property
    def id(self):
        return f"{self.op}-{self.dtype}-{self.name}"

    @property
    def kernel(self):
        """A new kernel, with no state from earlier calls."""
        return self._planted(cpu.forward, self.check != "gradient")

    @property
    def grad(self):
        return self._planted(cpu.backward, True) if self.check == "gradient" else None

    @property
    def fixed(self):
        """The same kernel without the bug."""
        return replace(self, name="base", change=None)

    def backend(self):
        backend = optest.Backend("planted", **self.options)
        backend.op(self.op, [self.dtype], out=self.out)(self.kernel)
        if grad := self.grad:
            backend.grad(self.op, [self.dtype])(grad)
        return backend

    def run(self, **arguments):
        [result] = optest.OpTest(self.op, self.backend(), dtypes=[self.dtype], checks=[self.check], **arguments).run()
        return result

    def _planted(self, table, is_changed):
        change = self.change if is_changed else None
        state = ({},) if self.stateful else ()
        if self.raw:
            base = _stored(table[self.op][self.dtype].function, self.dtype, self.out)
        else:
            base = table[self.op][_compute_type(self.dtype)].function
        kernel = (lambda *inputs, **named: change(*state, base, *inputs, **named)) if change else base
        return kernel if self.raw else _widened(kernel, self.dtype)


def _compute_type(dtype):
    return F32 if dtype in (F16, BF16) else dtype


def _numpy_type(dtype):
    return np.dtype(ml_dtypes.bfloat16 if dtype == BF16 else dtype)


def _each(function, result):
    return tuple(map(function, result)) if isinstance(result, tuple) else function(result)


def _stored(function, dtype, fills_out):
    def kernel(*inputs, out=None, **attributes):
        result = function(*inputs, **attributes)
        if dtype == BF16:  # the cpu backend returns bit patterns
            result = _each(lambda y: y.view(ml_dtypes.bfloat16) if y.dtype == np.uint16 else y, result)
        if fills_out:
            out[...] = result
        return result

    return kernel


def _widened(function, dtype):
    def store(y):
        y = np.asarray(y)
        return y.astype(_numpy_type(dtype)) if y.dtype.kind == "f" and "float" in dtype else y

    def kernel(*inputs, **attributes):
        return _each(store, function(*(x.astype(_compute_type(dtype)) for x in inputs), **attributes))

    return kernel


def where(condition, wrong):
    """A change that answers `wrong(*inputs)` where `condition(*inputs)` holds, and is right elsewhere."""

    def change(base, *inputs):
        right = base(*inputs)
        right = right[0] if isinstance(right, tuple) else right
        return np.where(condition(*inputs), wrong(*inputs), right).astype(right.dtype)

    return change


def finite(formula):
    """A change of formula that keeps the special values right."""
    return where(lambda *inputs: np.isfinite(sum(x * 0 for x in inputs)) & (inputs[0] != 0), formula)


def through(x, dtype):
    """`x` after a stay in a narrower type."""
    return np.asarray(x).astype(_numpy_type(dtype)).astype(x.dtype)


def cut(x, bits):
    """float32 values with their lowest bits cleared."""
    return (np.array(x, F32).view(np.uint32) >> np.uint32(bits) << np.uint32(bits)).view(F32)


def position(x):
    return np.arange(x.size).reshape(x.shape)
