import pytest

FUNCTIONS = """
import numpy as np
def sloppy(x): return np.exp(x.astype(np.float32)).astype(float) * 1.00001
def slope(dy, x): return dy * np.exp(x)
def wrong_slope(dy, x): return dy * np.exp(x) * np.where(x > 3, 1.001, 1)
def normalise(x): return x / np.sqrt((x * x).sum(-1, keepdims=True))
def half_of_it(dy, x): return dy / np.sqrt((x * x).sum(-1, keepdims=True))
"""


@pytest.mark.parametrize(
    ("spec", "problem"),
    [
        ("reference: numpy.exp\ngradient: {formula: f.py:slope}\noracle: mpmath.exp", None),
        ("reference: f.py:sloppy\noracle: mpmath.exp", "but the oracle"),
        ("reference: numpy.exp\nexamples: [{x: 1, gives: 2.71}]", "not 2.71"),
        ("reference: numpy.exp\ngradient: {formula: f.py:wrong_slope}", "finite differences"),
        ("reference: f.py:normalise\ngradient: {formula: f.py:half_of_it}", "finite differences"),
        ("reference: numpy.exp\ntolerance: {rtol: 0.01}", "float32: a kernel with lower precision passes"),
        ("reference: numpy.tanh\ntolerance: {atol: 5}", "a kernel with zeros for output passes"),
    ],
)
def test_lint_finds_what_is_wrong_with_a_spec(project, spec, problem):
    project.write("specs/f.py", FUNCTIONS)
    project.write("specs/mine.yaml", f"op: mine\ninputs: [x]\n{spec}")
    output = project.optest("lint", "specs", status=1 if problem else 0)
    assert (problem or "1 specs, 0 with problems") in output


def test_the_catalogue_is_clean(project):
    assert " 0 with problems" in project.optest("lint")
