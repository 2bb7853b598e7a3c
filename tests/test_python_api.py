import ml_dtypes
import numpy as np
import pytest
from scipy import special

import optest


def digamma(x):
    return special.psi(x.astype(np.float64)).astype(x.dtype)


def test_check_returns_the_results_that_ran():
    results = optest.check(digamma, "digamma", dtypes=["bf16"])
    assert [each.id for each in results] == [f"digamma-kernel-bfloat16-{c}" for c in ("values", "shapes", "memory")]
    assert {each.status for each in results} == {"pass"}
    assert results[0].values >= 65536


def test_a_failure_says_what_went_wrong():
    with pytest.raises(AssertionError) as failure:
        optest.check(lambda x: np.exp(x) * np.float32(1.01), "exp", dtypes=["float32"], shapes=[(5, 32)])
    for part in ("exp float32", "(5, 32)", "input x=", "got ", "wanted ", "allowed error "):
        assert part in str(failure.value)


@pytest.mark.parametrize("op", ["exp", "softmax", "matmul"])
def test_shapes_limits_every_check_to_them(op):
    seen = set()
    spec = optest.load_spec(op)

    def kernel(*inputs, **attributes):
        seen.update(x.shape for x in inputs)
        return spec.reference(*(x.astype(float) for x in inputs), **spec.defaults | attributes).astype(np.float32)

    optest.check(kernel, op, dtypes=["float32"], shapes=[(16, 16)])
    assert seen == {(16, 16)}


@pytest.mark.parametrize(("form", "dtype"), [("native", ml_dtypes.bfloat16), ("uint16", np.uint16)])
def test_bfloat16_arrives_in_the_declared_form(form, dtype):
    def negative(x):
        assert x.dtype == dtype
        return (x.view(np.uint16) ^ np.uint16(0x8000)).view(dtype)

    optest.check(negative, "negative", dtypes=["bfloat16"], bfloat16=form)


def test_integer_input_to_exp_gives_float32():
    optest.check(lambda x: np.exp(x.astype(np.float32)), "exp", dtypes=["int32"])
    with pytest.raises(AssertionError, match="dtype float64, wanted float32"):
        optest.check(np.exp, "exp", dtypes=["int32"])


def test_a_validating_backend_must_reject_bool():
    with pytest.raises(AssertionError, match="accepted bool input"):
        optest.check(digamma, "digamma", dtypes=["float32"], validates=True)


def test_check_output_and_check_grad_are_separate():
    backend = optest.Backend("mine")
    backend.op("subtract", ["float32"])(np.subtract)
    backend.grad("subtract", ["float32"])(lambda dy, x1, x2: (dy, -dy))  # forgets to sum over a broadcast
    test = optest.OpTest(optest.load_spec("subtract"), backend)
    test.check_output()
    with pytest.raises(AssertionError, match=r"the gradient of x. has shape"):
        test.check_grad()
    assert {each.status for each in test.run()} == {"pass", "fail", "unsupported"}


def test_a_check_that_cannot_run_is_no_pass():
    with pytest.raises(AssertionError, match=r"nothing ran.*no grad"):
        optest.check(np.exp, "exp", dtypes=["float32"], checks=["values", "gradient"])


def test_a_kernel_without_an_optional_parameter_is_tested_at_its_default():
    def softmax(x):
        return special.softmax(x.astype(float), axis=-1).astype(x.dtype)

    with pytest.warns(UserWarning, match="no parameter 'axis'"):
        optest.check(softmax, "softmax", dtypes=["float32"], checks=["shapes"])


def test_a_domain_limits_the_inputs(project):
    spec = project.write("log.yaml", "op: log\nreference: numpy.log\ninputs: {x: {domain: [0.1, 3]}}")

    def log(x):
        assert np.all((x.astype(float) >= 0.1) & (x <= 3))
        return np.log(x.astype(float)).astype(x.dtype)

    optest.check(log, spec)


def test_a_reference_that_raises_is_the_spec_s_error(project):
    project.write("ref.py", "def f(x):\n    raise KeyError('oops')")
    backend = optest.Backend("mine")
    backend.op("f", ["float32"])(np.negative)
    spec = project.write("f.yaml", "op: f\nreference: ref.py:f\ninputs: [x]")
    results = optest.OpTest(spec, backend, dtypes=["float32"]).run()
    assert {each.status for each in results} == {"error"}
    assert "oops" in results[0].message


def test_a_wrong_example_is_the_spec_s_error(project):
    spec = project.write("f.yaml", "op: f\nreference: numpy.exp\ninputs: [x]\nexamples: [{x: [1], gives: [2.7]}]")
    with pytest.raises(AssertionError, match=r"\[error\]\n.*gives \[2.718"):
        optest.check(np.exp, spec, dtypes=["float32"])


def test_a_spec_s_own_checker_is_asked(project):
    project.write("own.py", "def small(got, alpha):\n    assert got.max() < 5, 'too big'")
    text = "op: g\nkind: random\nreference: scipy.stats.gamma\ninputs: [alpha]\nchecker: own.py:small"

    def gamma(alpha, *, seed):
        return np.asarray(np.random.default_rng(seed).standard_gamma(alpha))

    with pytest.raises(AssertionError, match="too big"):
        optest.check(gamma, project.write("g.yaml", text), dtypes=["float64"], checks=["distribution"])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: optest.Backend("b", arrays="numpi"), "Did you mean 'numpy'"),
        (lambda: optest.Backend("b", precision="fastmath"), "Did you mean 'fast_math'"),
        (lambda: optest.check("tanh", np.tanh), "the kernel first"),
        (lambda: optest.check(np.tanh, np.tanh), "not a ufunc"),
        (lambda: optest.check(np.tanh, "tahn"), "Did you mean 'tanh'"),
        (lambda: optest.check(np.tanh, "tanh", dtype="f32"), "Did you mean 'dtypes'"),
        (lambda: optest.OpTest("tanh", np.tanh), "use optest.check"),
        (lambda: optest.load_spec("digama"), "Did you mean 'digamma'"),
        (lambda: optest.check(np.exp, "exp", dtypes=["float33"]), "Did you mean 'float32'"),
        (lambda: optest.check(np.exp, "exp", checks=["value"]), "Did you mean 'values'"),
        (lambda: optest.check(np.exp, "exp", shapes=[(10**6, 10**6)]), "limit"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(optest.UsageError, match=message):
        make()


def test_a_kernel_that_refuses_all_but_empty_input_is_no_pass():
    def refuses(x):
        if x.size:
            raise optest.Unsupported("too big")
        return x

    with pytest.raises(AssertionError, match="nothing ran: too big"):
        optest.check(refuses, "tanh", dtypes=["float32"])


@pytest.mark.parametrize(
    ("kernel", "advice"),
    [
        (lambda x, out: None, "register it with out=True"),
        (lambda x: np.ravel(x).tolist(), "is a list, not a numpy array"),
    ],
)
def test_the_usual_slips_in_a_kernel_get_advice(kernel, advice):
    with pytest.raises(AssertionError, match=advice):
        optest.check(kernel, "positive", dtypes=["float32"], checks=["shapes"])
