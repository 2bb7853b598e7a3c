"""Screens, blocks and scripts agree with the judge, and the judge's stated figures are true."""

import contextlib
import io
from dataclasses import replace

import numpy as np
import pytest
from fused.kernels import TRIALS

import optest
from optest.cases.case import Recipe
from optest.checks.gradient import truth_of
from optest.diagnosis import script
from optest.formats import dtypes
from optest.judge.compare import Expected, compare
from optest.judge.spread import Spread
from optest.results.records import Finding, Key
from optest.runner import execute
from optest.truth import blocks
from optest.truth.forward import Forward
from optest.truth.truth import Truth

NONE = frozenset()
ANSWER = []


def answering(*inputs):
    return ANSWER[0]


def spec_of(tmp_path, name):
    if name not in TRIALS:
        return optest.load_spec(name)
    path = tmp_path / "op.yaml"
    path.write_text(f"op: op\nreference: fused.references.{TRIALS[name].reference}\n{TRIALS[name].spec}")
    return optest.load_spec(path)


def subject_of(spec, dtype, check="values"):
    backend = optest.Backend("mine")
    backend.op(spec.op, dtype)(answering)
    return optest.OpTest(spec, backend).subject(Key(spec.op, "mine", dtype, check))


def typical_case(subject, data="dense"):
    form = subject.plan.forms.typical("")
    return subject.builder.build(Recipe(data, data, form.shapes, form.attributes))


def near_misses(truth, rng, count):
    """Outputs that are off by every size from a fraction of a rounding up: at one element, at all, or in scale."""
    for size in 2.0 ** np.linspace(-2, 9, count):
        outputs, manner = [], rng.integers(3)
        for expected, slot in zip(truth.expected(NONE), truth.slots, strict=True):
            errors = [rng.random(slot.shape) < 2 / np.prod(slot.shape), rng.uniform(-1, 1, slot.shape), 1][manner]
            outputs.append(slot.dtype.cast(expected.value * (1 + errors * size * slot.dtype.eps / 4)))
        yield outputs


@pytest.mark.parametrize(
    "name", ["softmax", "layer_norm", "mish", "mlp", "block", "hidden-block", "geglu", "statistic"]
)
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("check", ["values", "gradient"])
def test_a_screen_clears_only_what_the_judge_passes(tmp_path, name, dtype, check):
    if (name, check) == ("hidden-block", "gradient"):
        name = "attention"
    subject = subject_of(spec_of(tmp_path, name), dtype, check)
    make, verdicts = (Forward if check == "values" else truth_of), set()
    with execute.conditions(subject):
        whole = make(subject.spec, typical_case(subject))
        for outputs in near_misses(whole, np.random.default_rng(0), 12):
            fresh = make(subject.spec, whole.case)
            passes = fresh.cleared(outputs, NONE) or not any(each.wrong.any() for each in fresh.judge(outputs, NONE))
            # No screen at all: every budget in full, and every sample.
            full = [whole._judge_one(k, got, NONE) for k, got in enumerate(outputs)]
            for sampled in whole.sampled(NONE):
                full += sampled._tightened(sampled.final_spreads(), sampled.part_of(full), sampled.judged)
            assert bool(passes) == (not any(each.wrong.any() for each in full))
            verdicts.add(bool(passes))
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("name", "data"), [("exp", "dense"), ("softmax", "masked"), ("mlp", "dense"), ("statistic", "dense")]
)
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_a_script_gives_the_judge_s_verdict(tmp_path, monkeypatch, name, data, dtype):
    subject, verdicts = subject_of(spec_of(tmp_path, name), dtype), set()
    monkeypatch.setattr(optest, "find_kernel", lambda *names: answering)
    case = typical_case(subject, data)
    code = compile(script.write(subject, case, Finding("value", case.id, "wrong"), {}), "bug.py", "exec")
    with execute.conditions(subject):
        for outputs in near_misses(Forward(subject.spec, case), np.random.default_rng(1), 24):
            ANSWER[:], printed = [tuple(outputs)], io.StringIO()
            with contextlib.suppress(AssertionError), contextlib.redirect_stdout(printed):
                exec(code, {})
            verdicts.add(passes := not execute.replay(subject, case))
            assert passes == (printed.getvalue() == "right\n")
    assert verdicts == {True, False}


@pytest.mark.parametrize(("name", "count"), [("softmax", 8), ("cumulative_sum", 0)])
def test_a_large_case_is_judged_in_blocks_only_where_its_rows_are_independent(monkeypatch, name, count):
    subject = subject_of(optest.load_spec(name), "float32")
    attributes = subject.spec.defaults | {"axis": -1 if count else 0}
    case = subject.builder.build(Recipe("large", "dense", ((64, 32),), attributes))
    monkeypatch.setattr(blocks, "_BLOCK", 512)
    truth, sizes, judge = Forward(subject.spec, case), [], Truth.judge
    monkeypatch.setattr(Truth, "judge", lambda self, *rest: sizes.append(self.slots[0].shape) or judge(self, *rest))
    got = truth.values[0].astype(np.float32)
    got[41, 7] *= 1.01
    with execute.conditions(subject):
        assert np.argwhere(truth.judge([got], NONE)[0].wrong).tolist() == [[41, 7]]
    assert sizes[-1:] == [(64 // (count or 1), 32)]


@pytest.mark.parametrize("shared", [0, 0.1, 0.5, 1])
def test_errors_as_large_as_the_samples_raise_no_alarm(shared):
    """`shared` is the part of the variance that all elements have in common."""
    rng, dtype, judged = np.random.default_rng(0), dtypes.get("float32"), np.ones(200, bool)
    for _ in range(150):
        value = rng.uniform(1, 2, 200)
        errors = 1e-4 * (
            shared**0.5 * rng.standard_normal((40, 1)) + (1 - shared) ** 0.5 * rng.standard_normal((40, 200))
        )
        spread = Spread(value, dtype.eps / 2, 0)
        for error in errors[: Spread.COUNT]:
            spread.add(error)
        for error in errors[Spread.COUNT :]:
            comparison = compare(dtype.cast(value + error), Expected(value, np.ones(200)), dtype)
            assert not spread.tightened(comparison, judged, True, False).wrong.any()
        assert spread.tightened(replace(comparison, got=value * 1.002), judged, True, False).wrong.any()


@pytest.mark.parametrize(
    ("name", "dtype"), [("clip", "float32"), ("block", "bfloat16"), ("geglu", "float32"), ("mlp", "bfloat16")]
)
def test_a_result_s_sensitivity_is_caught_and_a_tenth_of_it_is_not(tmp_path, name, dtype):
    def run(factor):
        def kernel(*inputs):
            return (spec.reference(*(x.astype(float) for x in inputs)) * factor).astype(inputs[0].dtype)

        backend = optest.Backend("mine")
        backend.op("op", dtype)(kernel)
        return optest.OpTest(spec, backend, dtypes=dtype, checks="memory", effort="quick").run()[0]

    spec = spec_of(tmp_path, name)
    least = run(1).sensitivity
    assert [run(1 + each * least).status for each in (1.2, -1.2, 0.1)] == ["fail", "fail", "pass"]


def test_a_singular_row_is_not_taken_for_a_tie_with_other_rows():
    """Among many rows of two 16-bit numbers, some are constant, and share their value with rows that are not."""
    (result,) = optest.OpTest("std", "cpu", dtypes="bfloat16", checks="gradient").verify()
    assert result.unjudged
