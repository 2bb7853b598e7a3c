"""Each trade, emulated in NumPy: undeclared it fails and is named, declared it passes, and it excuses no bug."""

import numpy as np
import pytest
from correct_kernels import along_last, sequential

import optest

F = np.float32


def flush(x):
    return np.where(np.abs(x.astype(F)) < np.finfo(F).tiny, x * x.dtype.type(0), x)


def fast_exp(x):
    return flush(np.exp2((flush(x) * F(np.log2(np.e))).astype(float)).astype(F))


def fast_divide(a, b):
    return flush(flush(a) * flush(F(1) / flush(b)))


def fast_softmax(x, *, axis=-1):
    terms = fast_exp(x - x.max(axis=axis, keepdims=True))
    return fast_divide(terms, terms.sum(axis=axis, keepdims=True))


def tf32(x):
    return np.where(np.isfinite(x), (np.array(x).view(np.uint32) & np.uint32(0xFFFFE000)).view(F), x)


def half_matmul(a, b):
    total = (a[..., :0].astype(F) @ (b[..., :0, :] if b.ndim > 1 else b[:0]).astype(F)).astype(a.dtype)
    for s in range(0, a.shape[-1], 16):
        part = a[..., s : s + 16].astype(F) @ (b[..., s : s + 16, :] if b.ndim > 1 else b[s : s + 16]).astype(F)
        total = (total.astype(F) + part).astype(a.dtype)
    return np.asarray(total)


FAST, TF32, HALF = ({"precision": name} for name in ("fast_math", "tf32", "half_accumulate"))
FLUSH = {"flush_subnormals": True}
TRADES = [
    ("exp", "float32", fast_exp, FAST),
    ("divide", "float32", fast_divide, FAST),
    ("sigmoid", "float32", lambda x: fast_divide(np.ones_like(x), 1 + fast_exp(-x)), FAST),
    ("matmul", "float32", lambda a, b: tf32(a) @ tf32(b), TF32),
    ("matmul", "float16", half_matmul, HALF),
    ("sum", "bfloat16", along_last(sequential), HALF),
    ("cumulative_sum", "float16", np.cumulative_sum, HALF),
    ("sqrt", "float32", lambda x: np.sqrt(flush(x)), FLUSH),
    ("add", "bfloat16", lambda a, b: flush(flush(a) + flush(b)), FLUSH),
    ("maximum", "float32", lambda a, b: np.maximum(flush(a), flush(b)), FLUSH),
]


def values_result(op, dtype, function, **declared):
    backend = optest.Backend("emulated", **declared)
    backend.op(op, [dtype])(function)
    return optest.OpTest(op, backend, dtypes=[dtype], checks=["values"]).run()[0]


@pytest.mark.parametrize(("op", "dtype", "function", "declared"), TRADES, ids=[f"{t[0]}-{t[1]}" for t in TRADES])
def test_a_trade_is_named_and_passes_once_declared(op, dtype, function, declared):
    result = values_result(op, dtype, function)
    ((keyword, value),) = declared.items()
    assert result.status == "fail"
    assert f"passes with {keyword}={value!r}".replace("'", '"') in result.message
    optest.check(function, op, dtypes=[dtype], **declared)

    def broken(*inputs, **attributes):
        return (function(*inputs, **attributes).astype(F) * F(1.1)).astype(inputs[0].dtype)

    wrong = values_result(op, dtype, broken, **declared)
    assert (wrong.status, wrong.passes_with) == ("fail", [])


def test_what_is_built_on_a_fast_exp_passes():
    optest.check(fast_softmax, "softmax", dtypes=["float32"], **FAST)


def test_a_trade_can_be_declared_for_one_op_and_is_counted_apart(project):
    project.write(
        "fast.py",
        """
        import numpy as np, optest
        backend = optest.Backend("fast")
        backend.op("divide", "float32", precision="fast_math")(lambda a, b: np.divide(a, b))
        backend.op("exp", "float32")(lambda x: np.exp2((x * np.float32(np.log2(np.e))).astype(float)).astype(x.dtype))
        backend.op("log", "float32")(np.log2)
        """,
    )
    output = project.optest("run", "--backend", "fast.py", "--check", "values", status=1)
    assert "2 failed (1 wrong, 1 for undeclared precision)" in output
    assert project.results()["divide-fast-float32-values"]["precision"] == ["fast_math"]
