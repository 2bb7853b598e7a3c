"""Kernels that flush subnormals as a GPU does, in NumPy: arithmetic and comparisons see a zero, and moves keep bits."""

import numpy as np
import pytest

import optest
from optest.formats import dtypes


def flush(x):
    return np.where(np.abs(x.astype(np.float32)) < dtypes.of(x).tiny, np.copysign(np.zeros_like(x), x), x)


def coarse_flush(x):
    """A bug: the smallest normal numbers are lost too."""
    return np.where(np.abs(x.astype(np.float32)) < 64 * dtypes.of(x).tiny, np.copysign(np.zeros_like(x), x), x)


def floor_divide(flush):
    return lambda a, b: np.floor(flush(flush(a) / flush(b)))


def maximum(flush):
    return lambda a, b: np.where((flush(a) > flush(b)) | np.isnan(a), a, b)


def relu(flush):
    return lambda x: np.where(flush(x) < 0, x.dtype.type(0), x)


def argsort(flush):
    def kernel(x, *, axis=-1, descending=False, stable=True):
        return np.argsort(-flush(x) if descending else flush(x), axis, kind="stable")

    return kernel


def sort(flush):
    return lambda x, axis=-1, **order: np.take_along_axis(x, argsort(flush)(x, axis=axis, **order), axis)


def topk(flush):
    def kernel(x, *, k, axis=-1, largest=True):
        indices = np.take(argsort(flush)(x, axis=axis, descending=largest), np.arange(k), axis)
        return np.take_along_axis(x, indices, axis), indices

    return kernel


def nonzero(flush):
    return lambda x: np.nonzero(flush(x))


KERNELS = [argsort, floor_divide, maximum, nonzero, relu, sort, topk]


def values_result(op, kernel, dtype="float32", **declared):
    backend = optest.Backend("flushing", **declared)
    backend.op(op, [dtype])(kernel)
    return optest.OpTest(op, backend, dtypes=[dtype], checks=["values"]).run()[0]


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize("make", KERNELS, ids=lambda make: make.__name__)
def test_a_declared_flush_passes_and_excuses_no_normal_number(make, dtype):
    op = make.__name__
    optest.check(make(flush), op, dtypes=[dtype], flush_subnormals=True)
    if (op, dtype) != ("topk", "float32"):  # no two numbers so small are among its top k
        assert values_result(op, make(coarse_flush), dtype, flush_subnormals=True).status == "fail"


@pytest.mark.parametrize("make", KERNELS, ids=lambda make: make.__name__)
def test_an_undeclared_flush_fails_and_is_named(make):
    result = values_result(make.__name__, make(flush), "float16")
    assert result.status == "fail"
    assert "flush_subnormals=True" in result.message


def test_a_subnormal_that_no_input_holds_is_not_excused():
    def invents(x):
        return np.where(x < 0, np.where(flush(x) == 0, np.float32(3e-39), np.float32(0)), x)

    assert values_result("relu", invents, flush_subnormals=True).status == "fail"


def test_a_declared_flush_adds_nothing_to_the_figures():
    def exp(x):
        return flush(np.exp(x.astype(np.float64)).astype(x.dtype))

    result = values_result("exp", exp, flush_subnormals=True)
    assert result.status == "pass"
    assert result.max_ulp <= 0.5


def test_a_declared_flush_adds_nothing_to_the_figures_of_a_sweep(project):
    project.write(
        "flushing.py",
        """
        import numpy as np, optest
        backend = optest.Backend("flushing", flush_subnormals=True)

        @backend.op("exp", "float16")
        def exp(x):
            y = np.exp(x.astype(np.float64)).astype(x.dtype)
            return np.where(y < np.finfo(x.dtype).tiny, 0, y)
        """,
    )
    project.optest("sweep", "exp", "--backend", "flushing.py", "--dtype", "float16", "-j", "1")
    assert project.results()["exp-flushing-float16-sweep"]["max_ulp"] <= 0.5
