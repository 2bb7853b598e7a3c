"""A user's own op from a minimal spec: correct kernels pass, and slightly wrong ones fail."""

import numpy as np
import pytest
from own_ops import OPS, as_backward, as_kernel, write_spec

import optest

FLOATS = ["float64", "float32", "float16", "bfloat16"]
# Finite differences make the gradients of products slow, so those get one shape.
SHAPES = {
    "attend": [[(4, 3)] * 3],
    "gated_mlp": [[(3, 5), (5, 4), (5, 4)]],
    "linear": [[(3, 5), (4, 5)]],
    "linear_relu": [[(3, 5), (5, 4), (4,)]],
    "mse": [(3, 5)],
    "cross_entropy": [(6, 5)],
}
# With so many steps, rounding each to bfloat16 could itself add up to 1%.
LONG_FORMULAS = {"add_rms_norm", "cosine", "mse", "gated_mlp", "attend"}
DIFFERENTIATED = [name for name, op in OPS.items() if op.backward]


@pytest.fixture
def run(tmp_path):
    def run(name, kernel, dtypes, checks, backward=None, more="", seed=0):
        backend = optest.Backend("mine")
        backend.op(name, dtypes)(kernel)
        if backward:
            backend.grad(name, dtypes)(backward)
        spec = optest.load_spec(write_spec(tmp_path, name, more))
        shapes = SHAPES.get(name) if checks == ["gradient"] else None
        if name == "attend" and not shapes:  # its longest case takes seconds
            shapes = [[(33, 19)] * 3]
        return optest.OpTest(spec, backend, dtypes=dtypes, checks=checks, shapes=shapes, seed=seed).run()

    return run


def assert_all(status, results):
    assert results
    assert [(each.id, each.message) for each in results if each.status != status] == []


def scaled(name, factor):
    return as_kernel(lambda *inputs: OPS[name].reference(*inputs) * factor, np.float64)


@pytest.mark.parametrize("name", OPS)
def test_a_rearranged_kernel_passes(run, name):
    dtypes = FLOATS[len(name) % 2 :: 2]
    assert_all("pass", run(name, as_kernel(OPS[name].kernel), dtypes, ["values"], seed=len(name)))


@pytest.mark.parametrize("name", ["swiglu", "add_rms_norm", "cool_softmax", "linear"])
def test_the_reference_rounded_once_passes_in_every_shape_and_layout(run, name):
    assert_all("pass", run(name, scaled(name, 1), ["float16"], ["shapes", "memory"]))


@pytest.mark.parametrize("name", DIFFERENTIATED)
def test_a_backward_passes_until_it_is_three_percent_off(run, name):
    op, dtypes = OPS[name], ["float32", "bfloat16"]
    assert_all("pass", run(name, as_kernel(op.kernel), dtypes, ["gradient"], as_backward(op), seed=len(name)))
    dtype = "float16" if name == "attend" else "bfloat16"
    assert_all("fail", run(name, as_kernel(op.kernel), [dtype], ["gradient"], as_backward(op, 1.03)))


@pytest.mark.parametrize("name", ["standardise", "cross_entropy"])
def test_a_backward_passes_where_the_op_saturates(run, name):
    op = OPS[name]
    assert_all("pass", run(name, as_kernel(op.kernel), ["float64", "float16"], ["gradient"], as_backward(op), seed=1))


@pytest.mark.parametrize("name", OPS)
def test_a_small_scale_error_fails(run, name):
    assert_all("fail", run(name, scaled(name, 1 + 1e-4), ["float32"], ["values"]))
    assert_all("fail", run(name, scaled(name, 1.02 if name in LONG_FORMULAS else 1.01), ["bfloat16"], ["values"]))


@pytest.mark.parametrize("name", ["silu", "l2_normalise", "row_variance", "linear"])
def test_a_float16_intermediate_fails_in_float32(run, name):
    def lossy(x, *rest):
        return OPS[name].kernel(np.where(abs(x) < 1e4, x.astype(np.float16), x), *rest)

    assert_all("fail", run(name, as_kernel(lossy), ["float32"], ["values"]))


@pytest.mark.parametrize("name", ["cosine", "cross_entropy", "linear"])
def test_a_dropped_tail_fails(run, name):
    def dropping(*inputs):
        return OPS[name].kernel(*(x[..., :-1] if x.shape[-1] > 64 else x for x in inputs))

    assert_all("fail", run(name, as_kernel(dropping), ["float32", "bfloat16"], ["values"]))


@pytest.mark.parametrize(
    ("name", "backward"),
    [
        ("mish", lambda dy, y, x: 0 * dy),
        ("silu", lambda dy, y, x: dy / (1 + np.exp(-x))),
        ("cool_softmax", lambda dy, y, x: y * dy / 0.7),
        ("l2_normalise", lambda dy, y, x: dy / np.linalg.norm(x, axis=-1, keepdims=True)),
    ],
)
def test_a_backward_that_misses_a_term_fails(run, name, backward):
    op = OPS[name]
    assert_all("fail", run(name, as_kernel(op.kernel), ["bfloat16"], ["gradient"], as_backward(op, backward=backward)))


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("mish", "tolerance: {ulp: 16}"),
        ("swiglu", "tolerance: {ulp: 16}"),
        ("gelu_tanh", "tolerance: {rtol: 1.0e-5, atol: 1.0e-6}"),
        ("cool_softmax", "budget: own_ops.softmax_budget"),
        ("standardise", "budget: traced"),
    ],
)
def test_a_stated_budget_is_sound_and_sharp(run, name, more):
    assert_all("pass", run(name, as_kernel(OPS[name].kernel), ["float32", "bfloat16"], ["values"], more=more))
    assert_all("fail", run(name, scaled(name, 1 + 1e-4), ["float32"], ["values"], more=more))


def test_tracing_an_untraceable_reference_says_what_to_do(run):
    (result,) = run("softcap", as_kernel(OPS["softcap"].kernel), ["float32"], ["values"], more="budget: traced")
    assert result.status == "error"
    assert "NumPy's own steps" in result.message


@pytest.mark.parametrize(
    ("inputs", "formula", "patterns"),
    [
        ("x, w", "x @ w.T", "M,K N,K"),
        ("x, weight, bias", "x @ weight.T + bias", "M,K N,K N"),
        ("x, w1, w2", "np.tanh(x @ w1) @ w2", "M,K K,N N,K"),
        ("x, ln_weight", "x / x.std(-1, keepdims=True) * ln_weight", "...,K K"),
        ("a, b", "(a * b).sum(-1)", "...,K ...,K"),
    ],
)
def test_shapes_are_inferred(project, inputs, formula, patterns):
    project.write("mine.py", f"import numpy as np\ndef f({inputs}): return {formula}")
    spec = optest.load_spec(project.write("mine.yaml", f"op: f\nreference: mine.py:f\ninputs: [{inputs}]"))
    assert " ".join(map(",".join, spec.structure.patterns)) == patterns
