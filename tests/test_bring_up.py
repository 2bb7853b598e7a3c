"""What a known failure excuses, and `optest diff`."""

import os

import numpy as np
import pytest

import optest

KERNEL = """
import os, numpy as np, optest
backend = optest.Backend("mine")

@backend.op("exp", "float32")
def exp(x):
    y = np.exp(x.astype(float))
    {}
    return np.asarray(y).astype(x.dtype)
"""
CLAMP = "y = np.where(x > 80, 1.0, y)"
RUN = ("run", "--backend", "mine.py", "--dtype", "float32")


def results(project, kernel, entries):
    backend = optest.Backend("mine", known_failures=project.write(f"{os.urandom(4).hex()}.yaml", entries))
    backend.op("exp", "float32")(lambda x: np.asarray(kernel(x, np.exp(x.astype(float)))).astype(x.dtype))
    return {each.check: each for each in optest.OpTest("exp", backend, dtypes="f32", checks=["values", "shapes"]).run()}


def beyond(edge, value):
    return lambda x, y: np.where(x > edge, value, y)


def scaled(factor):
    return lambda x, y: y * np.where(abs(x) < 9, factor, 1)


@pytest.mark.parametrize(
    ("check", "scope", "known_bug", "new_bug"),
    [
        ("values", "where: {x: [80, inf], got: 1}", beyond(80, 1), beyond(70, 1)),
        ("values", "where: {x: [80, inf], got: 1}", beyond(80, 1), beyond(80, 12345)),
        ("values", "where: {x: [80, inf]}, ways: [{where: {got: 1}}]", beyond(80, 1), beyond(80, 2)),
        ("values", "where: {x: nan, got: 0}", lambda x, y: np.nan_to_num(y, posinf=np.inf), beyond(-1, 0)),
        ("values", "where: {x: [80, inf], got: 3.4028235e+38}", beyond(80, 3.4028235e38), beyond(80, 3.4028e38)),
        ("values", "max_ulp: 40", scaled(1 - 1e-6), scaled(1 - 1e-5)),
        ("values", "max_budgets: 8", scaled(1 - 1e-6), scaled(1 - 1e-5)),
        ("values", "max_ulp: 1e6", scaled(1 - 1e-6), lambda x, y: np.where(x == 1, np.nan, y)),
        ("values", "where: {x: [-9, 9], got/wanted: [-1.1, -0.9]}", scaled(-1), scaled(-2)),
        ("values", "where: {x: [-inf, -20]}, max_error: 1e-8", lambda x, y: y * ~(x < -20), lambda x, y: y + (x < -20)),
        ("shapes", "cases: large, where: {got: 0}", lambda x, y: y * (x.size < 1e5), lambda x, y: y * (x.size < 1e3)),
        ("shapes", "kind: shape, cases: 0-d", lambda x, y: np.atleast_1d(y), lambda x, y: y.ravel()),
    ],
)
def test_an_entry_covers_its_part_and_no_more(project, check, scope, known_bug, new_bug):
    entries = f"failures:\n- {{op: exp, checks: {check}, {scope}, reason: the old bug}}"
    known = results(project, known_bug, entries)[check]
    assert (known.status, known.message) == ("xfail", "the old bug")
    assert results(project, new_bug, entries)[check].status == "fail"
    fixed = results(project, lambda x, y: y, entries)[check]
    assert (fixed.status, fixed.stale) == ("xpass", ["the old bug"])


def test_a_known_crash_hides_nothing_behind_it(project):
    project.write("mine.known.yaml", "- {op: exp, checks: shapes, kind: crash, cases: [zero-size], reason: null grid}")
    project.write("mine.py", KERNEL.format("x.size or os.abort()"))
    project.optest(*RUN)
    assert project.statuses()["exp-mine-float32-shapes"] == "xfail"
    project.write("mine.py", KERNEL.format("x.size or os.abort(); y = y * (x.size != 257)"))
    assert "(257,)" in project.optest(*RUN, status=1)
    project.write("mine.py", KERNEL.format(""))
    assert "Stale known failure in exp-mine-float32-shapes: null grid" in project.optest(*RUN)


@pytest.mark.parametrize(
    "scope",
    [
        "where: {x: [-inf, inf]}",
        "where: {x: [-inf, inf]}, message: only this text",
        "where: {x: [-200, 1e38]}",
        "cases: '*', max_ulp: 1e30",
        "max_ulp: 2e7",
        "max_budgets: 1e9",
        "cases: [edges], max_error: 1e30",
        "where: {got: 0}",
        "where: {abs(x): [0, 1e30], got: 0}",
        "where: {x: [0, inf], got: [-1e30, 1e30]}",
        "where: {x: [0, inf], got/wanted: [0, 1]}",
        "ways: [{dtypes: float32}]",
    ],
)
def test_an_entry_with_no_real_bound_loads_but_excuses_nothing(project, scope):
    result = results(project, lambda x, y: 0 * x, f"- {{op: exp, checks: shapes, {scope}, reason: old}}")["shapes"]
    assert (result.status, result.known, result.stale) == ("fail", [], [])
    assert "Narrow it with" in result.message


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("{op: exp, checks: values, reason: all of it}", "would hide any new bug"),
        ("{op: exp, checks: values, cases: '*', reason: all of it}", "would hide any new bug"),
        ("{op: exp, checks: values, max_ulp: 9}", "'reason' is missing"),
        ("{op: epx, checks: values, max_ulp: 9, reason: r}", "Did you mean 'exp'"),
        ("{op: exp, checks: values, where: {y: 1}, reason: r}", "not an input of exp"),
    ],
)
def test_a_bad_entry_is_refused(project, entry, words):
    project.write("mine.py", KERNEL.format(""))
    project.write("mine.known.yaml", f"failures:\n  - {entry}")
    output = project.optest(*RUN, status=2)
    assert "mine.known.yaml:2" in output
    assert words in output


def test_diff_tells_regressions_from_fixes(project):
    for name, line, status in [("good", "", 0), ("wrong", CLAMP, 1), ("rough", "y = y * (1 - 1.5e-7)", 0)]:
        project.write("mine.py", KERNEL.format(line))
        project.optest(*RUN, "--out", name, status=status)
    project.optest(*RUN, "--check", "values", "--out", "less")
    project.optest(*RUN, "--seed", "5", "--out", "reseeded")
    assert "No regression" in project.optest("diff", "rough", "reseeded")
    assert "New failures: 1\n  exp-mine-float32-values" in project.optest("diff", "good", "wrong", status=1)
    assert "Fixes: 1" in project.optest("diff", "wrong", "good")
    assert "Lost accuracy" in project.optest("diff", "good", "rough", status=1)
    assert "Lost coverage" in project.optest("diff", "rough", "less", status=1)
