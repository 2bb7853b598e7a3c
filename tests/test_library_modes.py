"""A kernel is judged in the modes that its users run: compiled, under autograd, and with JAX's 32-bit types."""

import numpy as np
import pytest
from requirements import needs

import optest


@pytest.fixture
def torch():
    needs("torch")
    import torch

    return torch


@pytest.fixture
def jax():
    needs("jax")
    import jax

    return jax


def results_of(kernel, op, arrays, checks, dtypes="float32", **declared):
    backend = optest.Backend("mine", arrays=arrays, **declared)
    backend.op(op, dtypes)(kernel)
    return optest.OpTest(op, backend, dtypes=dtypes, checks=checks).run()


def gradient_of(kernel, arrays, op="negative"):
    (result,) = results_of(kernel, op, arrays, "gradient")
    return result


@pytest.mark.parametrize("options", [{}, {"recompile_limit": 2}], ids=["the global limit", "its own limit"])
def test_no_call_of_a_compiled_kernel_runs_eagerly(torch, options):
    runs = {"compiled": 0, "all": 0}

    def compiler(graph, examples):
        def run(*arguments):
            runs["compiled"] += 1
            return graph(*arguments)

        return run

    torch.compiler.reset()
    compiled, limit = torch.compile(lambda x: -x, backend=compiler, **options), torch._dynamo.config.recompile_limit

    def kernel(x):
        y = compiled(x)
        runs["all"] += 1
        return y

    optest.check(kernel, "negative", arrays="torch", dtypes=["float32", "bfloat16"], checks=["memory"])
    assert runs["compiled"] == runs["all"]
    assert torch._dynamo.config.recompile_limit == limit


def in_training(torch, forward):
    class Negative(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            return forward(x) if context.needs_input_grad[0] else -x

        @staticmethod
        def backward(context, dy):
            return -dy

    return lambda x: Negative.apply(x)


@pytest.mark.parametrize(
    ("forward", "kind"),
    [
        (lambda x: x * 0, "value"),
        (lambda x: (-x).half().float(), "value"),
        (lambda x: (-x).double(), "dtype"),
        (lambda x: -x.view(-1).view(x.shape), "raised"),
        (lambda x: -x, None),
    ],
)
def test_torch_s_forward_is_judged_under_autograd(torch, forward, kind):
    result = gradient_of(in_training(torch, forward), "torch")
    assert [each.kind for each in result.findings] == [kind] * bool(kind)
    assert result.status == ("fail" if kind else "pass")


def test_a_forward_that_is_as_wrong_without_autograd_fails_once(torch):
    results = results_of(lambda x: 1 - x, "negative", "torch", ["memory", "gradient"])
    assert [each.status for each in results] == ["fail", "pass"]


def test_a_gradient_that_is_lost_on_some_inputs_fails_and_none_at_all_is_unsupported(torch):
    result = gradient_of(lambda x: -x.detach() if x.numel() > 1000 else -x, "torch")
    assert [each.kind for each in result.findings] == ["no gradient"]
    assert gradient_of(lambda x: -x if x.numel() else torch.empty(x.shape), "torch").status == "pass"
    for kernel in (lambda x: -x.detach(), lambda x: torch.as_tensor(-x.numpy())):
        assert gradient_of(kernel, "torch").status == "unsupported"


@pytest.mark.parametrize(("forward", "kind"), [(lambda x: (x * 0, None), "value"), (lambda x: -x, "raised")])
def test_jax_s_forward_is_judged_under_autodiff(jax, forward, kind):
    function = jax.custom_vjp(lambda x: -x)
    function.defvjp(forward, lambda _, dy: (-dy,))
    with pytest.raises(optest.CheckFailed) as failure:
        optest.check(lambda x: function(x), "negative", arrays="jax", dtypes="f32", shapes=[(33,)])
    assert [(r.check, f.kind) for r in failure.value.results for f in r.findings] == [("gradient", kind)]


def test_a_jax_kernel_that_leaves_jax_has_no_gradient(jax):
    with pytest.warns(UserWarning, match="autograd cannot differentiate"):
        optest.check(lambda x: jax.numpy.asarray(-np.asarray(x)), "negative", arrays="jax", dtypes="f32", shapes=[(3,)])


def test_a_jax_kernel_may_take_its_input_s_memory(jax):
    kernel = jax.jit(lambda x: -x, donate_argnums=0)
    assert len(optest.check(kernel, "negative", arrays="jax", dtypes="f32", shapes=[(33,)])) == 4


def test_jax_has_64_bit_types_only_where_the_op_does(jax):
    jnp, declared = jax.numpy, {"arrays": "jax", "flush_subnormals": True, "shapes": [(4, 67)], "checks": "values"}

    def sigmoid(x):
        e = jnp.exp(jnp.minimum(x.astype(float), 700))
        return (e / (1 + e)).astype(x.dtype)

    with pytest.raises(optest.CheckFailed, match="got nan"):
        optest.check(sigmoid, "sigmoid", dtypes="f32", **declared)
    optest.check(sigmoid, "sigmoid", dtypes="f32", x64=True, **declared)
    optest.check(lambda x: jnp.maximum(x, jnp.zeros(x.shape)), "relu", dtypes=["float32", "float64"], **declared)
    optest.check(jnp.argmax, "argmax", dtypes="f32", **declared)
    optest.check(lambda x, axis=None, keepdims=False: x.sum(axis, keepdims=keepdims), "sum", dtypes="int32", **declared)
    optest.check(
        lambda x, i, axis=-1: jnp.take_along_axis(x, i, axis), "gather", arrays="jax", dtypes="f32", checks="memory"
    )
    assert not jax.config.jax_enable_x64
