"""What was not checked is no pass, and a fault in the spec is not the kernel's."""

import functools
import pickle
import warnings
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import special

import optest

F32 = {"dtypes": ["float32"]}


def own_spec(project, formula, more="", functions=""):
    project.write("ref.py", f"import numpy as np\nfrom scipy import special\ndef f(x): return {formula}\n{functions}")
    return project.write("f.yaml", f"op: f\nreference: ref.py:f\ninputs: [x]\n{more}")


def rounded(formula):
    return lambda x: np.asarray(formula(x.astype(np.float64))).astype(x.dtype)


def failure_of(*arguments, **keywords):
    with pytest.raises(optest.CheckFailed) as failure:
        optest.check(*arguments, **keywords)
    return failure.value


@pytest.mark.parametrize(
    "formula",
    [
        "np.ma.masked_array(x * 2, True)",
        "np.log(-1 - x * x) * 2",
        "x / np.sqrt(np.mean(x, -1, keepdims=True) ** 2 - np.mean(x * x, -1, keepdims=True) + 1e-5)",
    ],
)
def test_a_reference_that_judges_nothing_is_an_error(project, formula):
    spec = own_spec(project, formula)
    for result in failure_of(rounded(optest.load_spec(spec).reference), spec, **F32).results[:3]:
        assert result.status == "error"
        assert result.unjudged > result.values


def test_unjudged_and_judged_add_up_to_what_was_sent(project):
    sent = []

    def kernel(x):
        sent.append(x.size)
        return np.where(x > 0, 7, x * 2)

    (result,) = optest.check(kernel, own_spec(project, "np.ma.masked_where(x > 0, x * 2)"), checks="shapes", **F32)
    assert result.values + result.unjudged == sum(sent)
    assert 0.4 < result.unjudged / sum(sent) < 0.6


@pytest.mark.parametrize(
    "formula",
    [
        "2 * np.log(np.abs(x))",
        "1 / (x - 1)",
        "np.log(np.maximum(x, 0)) + 1",
        "np.where(np.arange(x.shape[-1]) > 0, x - x.mean(-1, keepdims=True), -np.inf)",
        "np.log(np.maximum(x, 0).cumsum(-1))",
    ],
)
def test_a_true_infinity_is_judged(project, formula):
    spec = own_spec(project, formula)
    right = rounded(optest.load_spec(spec).reference)
    optest.check(right, spec, checks="values", **F32)

    def wrong(x):
        is_made = np.isinf(optest.load_spec(spec).reference(x.astype(float))) & np.isfinite(x).all()
        return np.where(is_made, np.float32(7), right(x))

    assert "got 7.0" in str(failure_of(wrong, spec, checks="values", **F32))


@pytest.mark.parametrize(
    ("formula", "stable"),
    [
        ("np.log(1 + np.exp(x))", lambda x: np.logaddexp(x, 0)),
        ("np.log(1 / (1 + np.exp(-x)))", special.log_expit),
        ("np.log(1 - np.tanh(x))", lambda x: np.log(2) + special.log_expit(-2 * x)),
        ("np.log(np.exp(x).sum(-1))", lambda x: special.logsumexp(x, -1)),
        ("np.log(special.softmax(x, -1))", lambda x: special.log_softmax(x, -1)),
    ],
)
def test_a_reference_s_own_infinity_is_not(project, formula, stable):
    (result,) = optest.check(rounded(stable), own_spec(project, formula), checks="values", **F32)
    assert result.unjudged


@pytest.mark.parametrize(
    ("formula", "more", "options", "words"),
    [
        ("np.tanh(x.astype(np.float32))", "", {"dtypes": "float64"}, "narrower type"),
        ("np.tanh(x.astype(np.float32)).astype(float)", "", {"dtypes": "float64"}, "narrower type"),
        ("np.tanh(x.astype(np.float32) * 3 / 3)", "tolerance: {ulp: 0.1}", F32, "narrower type"),
        ("np.tanh(x)", "gradient: {formula: ref.py:g}", {"checks": "gradient", **F32}, "finite differences"),
        ("np.tanh(x)", "examples: [{x: 1, gives: 5}]", {"checks": "memory", **F32}, "not 5"),
    ],
)
def test_a_fault_in_the_spec_is_the_spec_s(project, formula, more, options, words):
    spec = own_spec(project, formula, more, "def g(dy, x): return dy * (1 - np.tanh(x))")

    def grad(dy, x):
        return (dy / np.cosh(x.astype(float)) ** 2).astype(x.dtype)

    results = failure_of(rounded(np.tanh), spec, grad=grad, shapes=[(64,)], **options).results
    assert {(each.status, words in each.message) for each in results if each.failed} == {("error", True)}


def test_a_float32_reference_still_fails_a_grossly_wrong_float32_kernel(project):
    spec = own_spec(project, "np.tanh(x.astype(np.float32))")
    assert failure_of(np.sin, spec, checks="values", **F32).results[0].status == "fail"


def test_a_straight_through_gradient_stands(project):
    spec = own_spec(project, "np.floor(x)", "gradient: {formula: ref.py:g}", "def g(dy, x): return dy")
    optest.check(np.floor, spec, grad=lambda dy, x: dy.copy(), checks="gradient", **F32)


@pytest.mark.parametrize(("op", "dtype"), [("floor", "float32"), ("negative", "int32"), ("normal", "float32")])
def test_a_grad_that_would_never_be_called_is_refused(op, dtype):
    with pytest.raises(optest.UsageError, match="would never be called"):
        optest.check(np.floor, op, grad=lambda dy, x: dy * 7, dtypes=[dtype])


def test_empty_shapes_alone_are_no_pass():
    assert "nothing ran" in str(failure_of(np.zeros_like, "tanh", shapes=[(0, 4)], **F32))


def test_check_failed_holds_every_result():
    failure = pickle.loads(pickle.dumps(failure_of(lambda x: -x * (x.size != 257), "negative", **F32)))
    assert isinstance(failure, AssertionError)
    assert [each.status for each in failure.results] == ["pass", "fail", "pass", "unsupported"]


def variance(x, dim=None, ddof=0, keepdim=False):
    return np.asarray(x.var(dim, float, ddof=ddof, keepdims=keepdim)).astype(x.dtype)


def test_attributes_are_passed_in_the_kernel_s_own_spelling():
    (result,) = optest.check(variance, "var", checks="shapes", **F32)
    assert not result.not_run

    def wrong(x, dim=None, ddof=0, keepdim=False, **ignored):
        return variance(x, dim, 0, keepdim)

    assert "correction=1" in str(failure_of(wrong, "var", checks="shapes", **F32))


def test_an_unmatched_attribute_beside_an_unmatched_parameter_is_refused():
    def softmax(x, over=-1):
        return special.softmax(x.astype(float), over).astype(x.dtype)

    with pytest.raises(optest.UsageError, match=r"no parameter 'axis'.* its 'over'"):
        optest.check(softmax, "softmax", **F32)
    with pytest.warns(UserWarning, match=r"\d+ of \d+ cases were not run"):
        optest.check(functools.partial(softmax, over=-1), "softmax", checks="shapes", **F32)


PARTIAL = """
import numpy as np, optest
backend = optest.Backend("mine")
backend.op("sum", "float32")(lambda x: np.asarray(x.sum(dtype=float), x.dtype))

@optest.parametrize(backend)
def test(op_test):
    op_test.verify()
"""


def test_every_output_says_how_partial_a_pass_is(project):
    project.write("test_mine.py", PARTIAL)
    project.write("pyproject.toml", '[tool.optest]\ndtypes = ["float32"]\nchecks = ["shapes"]')
    outputs = [
        project.optest("run", "--backend", "test_mine.py"),
        project.pytest("-W", "error", "--junitxml", "own.xml"),
    ]
    (result,) = project.results().values()
    left_out = sum(result["not_run"].values())
    assert (result["status"], left_out > result["cases"]) == ("pass", True)
    outputs += [(project.path / name).read_text() for name in ("reports/summary.md", "reports/index.html", "own.xml")]
    outputs.append(ElementTree.parse(project.path / "reports/junit.xml").findtext(".//system-out"))
    with warnings.catch_warnings(record=True, action="always") as caught:
        optest.OpTest("sum", project.path / "test_mine.py", checks="shapes").verify()
    for output in [*outputs, str(caught[0].message)]:
        assert f"{left_out} of {left_out + result['cases']} cases" in output


@pytest.mark.parametrize("front", [("optest", "run"), ("pytest",)], ids=["command", "pytest"])
@pytest.mark.parametrize(
    ("lost", "words"), [("@backend.grad(", "asks for a gradient"), ('"my_softsign")', "has a spec, but no kernel")]
)
def test_a_project_that_loses_a_kernel_or_a_grad_is_not_green(project, front, lost, words):
    project.optest("init")
    file = project.path / "my_backend.py"
    file.write_text("\n".join(line for line in file.read_text().splitlines() if lost not in line))
    with (project.path / "pyproject.toml").open("a") as settings:
        settings.write('dtypes = ["float32"]\n')
    assert words in project.run(*front, status=1)


def test_a_run_of_some_of_a_project_s_backends_needs_only_their_kernels(project):
    project.optest("init")
    project.write("other.py", "import numpy, optest\nb = optest.Backend('other')\nb.op('abs', 'int8')(numpy.abs)")
    project.optest("run", "--backend", "other.py", "--dtype", "int8")
    project.optest("run", "--backend", "other.py", "--specs", "./specs", status=1)


def test_a_run_of_the_default_backends_says_so(project):
    assert "tested only optest's own" in project.optest("run", "--op", "abs", "--dtype", "int8")
    assert "optest's own" not in project.optest("run", "--op", "abs", "--dtype", "int8", "--backend", "cpu")


def test_known_failures_for_check_lie_beside_its_caller(project):
    project.write("tests/k.yaml", "- {op: exp, checks: memory, max_ulp: 40, reason: rough}")
    call = "optest.check(lambda x: np.exp(x) * np.float32(1 + 2e-6), 'exp', dtypes='f32', checks='memory', **known)"
    project.write(
        "tests/go.py", f"import numpy as np, optest\nknown = dict(known_failures='k.yaml')\nprint({call}[0].status)"
    )
    assert "xfail" in project.run("tests.go")
