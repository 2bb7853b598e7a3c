"""Shrinking and hints, against planted bugs whose causes are known."""

import os
import re

import numpy as np
import pytest
from planted import BUGS

import optest
from optest.diagnosis import saved
from optest.runner import execute

BY_ID = {bug.id: bug for bug in BUGS}


@pytest.mark.parametrize(
    ("bug", "shape", "hints"),
    [
        ("relu-bfloat16-drops-nan", [1], ["only where x is NaN", "every wrong value is 0"]),
        ("log-float32-flushes-input", [1], ["only where x is subnormal", "every wrong value is infinite"]),
        ("sigmoid-float32-exp-over-one-plus", [1], [r"only where x is 88\.\d+ or above", "every wrong value is NaN"]),
        ("erf-float32-bad-piece", [1], [r"only where x is from 0\.92\d* to 0\.92\d*"]),
        ("add-bfloat16-truncates", [1], ["results are rounded toward zero.*"]),
        ("log-float64-float-constant", [1], ["off by a constant factor of 1.000000003"]),
        ("softmax-float32-eps-in-denominator", [1], ["off by a constant factor of 0.99999"]),
        (
            "sigmoid-float64-float-inside",
            [1],
            [r"only where abs\(x\) is .* to 1", "results have only float32 precision"],
        ),
        ("matmul-float32-tf32", [1, 1], [".* that TF32 makes"]),
        ("sum-float16-partials-in-half", None, [".* that a 16-bit accumulator makes"]),
        ("exp-float32-through-exp2", [1], [".* that fast-math instructions make"]),
        ("exp-float32-skips-tail", [1025], ["only the last n mod 4 elements are wrong", "every wrong value is 0"]),
        ("relu-float32-capped-grid", [262145], ["only when the number of elements is 262,145 or more", ".* is 0"]),
        ("cosh-float64-dense-taken-for-row-major", [2, 2], ["only with non-contiguous input: transposed"]),
        ("erf-float16-aligned-loads", None, ["only when an array does not start at an aligned address.*align=16"]),
        ("argmax-float32-skips-nan", [2], ["only when the input holds NaN"]),
        ("layer_norm-float32-one-pass", [2], ["only on rows whose mean dwarfs their spread"]),
        ("attention-float32-causal-from-the-end", [1, 1], ["only with causal=True"]),
        ("add-float32-averages-broadcast", [2], ["only when inputs broadcast"]),
        ("exp-float32-cached-by-ends", None, ["only after an earlier call with other values"]),
        # Each of these looks a little like a known cause, and is not.
        ("var-float16-one-pass", None, []),
        ("attention-float32-causal-skips-diagonal-block", [129, 1], []),
        ("attention-float32-mask-of-minus-1e4", None, []),
        ("layer_norm-float16-first-rows-only", None, []),
        ("exp-float32-bad-piece", [1], []),
        ("sum-bfloat16-tail-of-one", [257], []),
        ("sum-float32-three-warps", [96], []),
    ],
)
def test_the_hints_are_the_right_ones_and_no_others(bug, shape, hints):
    finding = BY_ID[bug].run().findings[0]
    assert len(finding.hints) == len(hints), finding.hints
    assert all(re.fullmatch(wanted, got) for wanted, got in zip(hints, finding.hints, strict=True)), finding.hints
    assert shape in (None, finding.saved.inputs[0].shape)


@pytest.mark.parametrize("bug", [each for each in BUGS if "race" not in each.name][::4], ids=lambda bug: bug.id)
def test_a_saved_case_fails_with_the_bug_and_passes_without(bug):
    result = bug.run()
    case = saved.load(result.findings[0].saved, bug.dtype)
    with_bug, without = (optest.OpTest(bug.op, each.backend()).subject(result.key) for each in (bug, bug.fixed))
    assert execute.replay(with_bug, case)
    assert not execute.replay(without, case)


@pytest.mark.parametrize("length", [33, 100, 1500])
def test_a_bug_that_needs_a_length_keeps_it(length):
    with pytest.raises(AssertionError, match=rf"shape \({length},\).*\n.*input x=1.0"):
        optest.check(lambda x: -x if x.size < length else x.copy(), "negative", dtypes=["float32"], checks=["shapes"])


def test_shrinking_is_bounded():
    calls = []

    def flaky(x):
        calls.append(x.size)
        return np.negative(x) + (len(calls) == 40)

    with pytest.raises(AssertionError):
        optest.check(flaky, "negative", dtypes=["int32"], checks=["shapes"])
    assert len(calls) < 400


KERNEL = """
import os, numpy as np, optest
backend = optest.Backend("mine")

@backend.op("sum", ["float32", "float16"])
def total(x, axis=None, keepdims=False):
    {}
    return np.asarray(x.sum(axis, np.float64, keepdims=keepdims)).astype(x.dtype)
"""
STRIDES = "x = np.lib.stride_tricks.as_strided(x, strides=np.empty_like(x, order='C').strides)"


def replay_command(output):
    (command,) = set(re.findall(r"Replay: optest (.*)", output))
    return command.split()


def test_a_crash_shrinks_too(project):
    project.write("mine.py", KERNEL.format("x.size < 20 or os.abort()"))
    output = project.optest("run", "--backend", "mine.py", "--check", "values", "--dtype", "f32", status=1)
    (finding,) = project.results()["sum-mine-float32-values"]["findings"]
    assert np.prod(finding["saved"]["inputs"][0]["shape"]) == 20
    assert "Aborted" in project.optest(*replay_command(output), status=-6)


def test_one_bug_is_one_finding_and_replays_on_another_machine(project, tmp_path_factory):
    project.write("mine.py", KERNEL.format("x = x * 1.5"))
    output = project.optest("run", "--backend", project.path / "mine.py", status=1)
    assert output.count("FAIL ") == 1
    command = replay_command(output)
    os.rename(project.path, elsewhere := tmp_path_factory.mktemp("elsewhere") / "artifact")
    project.path = elsewhere
    assert "got 1.5, wanted 1.0" in project.optest(*command, status=1)
    project.write("mine.py", KERNEL.format(""))
    assert "now passes" in project.optest(*command)


@pytest.mark.parametrize("options", [[], ["--optest-out", "reports", "-n", "2"]])
def test_a_pytest_failure_replays(project, options):
    test = "\n@optest.parametrize(backend, dtypes='f32', checks='memory')\ndef test_it(op_test):\n    op_test.verify()"
    project.write("tests/test_mine.py", KERNEL.format(STRIDES) + test)
    output = project.run("pytest", *options, status=1)
    assert "still fails" in project.optest(*replay_command(output), status=1)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (KERNEL.format(""), KERNEL.format(STRIDES)),
        (KERNEL.format(""), KERNEL.format("x = np.nan_to_num(x)")),
        *(
            tuple(f"import numpy as np, optest\nb = optest.Backend('b')\n{each}" for each in pair)
            for pair in [
                (
                    "b.op('exp', 'bf16', out=True)(lambda x, out: np.exp(x, out=out))",
                    "b.op('exp', 'bf16', out=True)(lambda x, out: 0)",
                ),
                ("b.grad('log', 'f32')(lambda dy, x: dy / x)", "b.grad('log', 'f32')(lambda dy, x: dy * x)"),
                ("b.op('abs', 'int8')(lambda x: abs(x))", "b.op('abs', 'int8')(lambda x: x + 0)"),
            ]
        ),
    ],
)
def test_a_script_fails_until_the_kernel_is_fixed(project, right, wrong):
    project.write("mine.py", wrong)
    command = replay_command(project.optest("run", "--backend", "mine.py", status=1))
    project.optest(*command, "--script", "bug.py")
    assert len((project.path / "bug.py").read_text().splitlines()) < 40
    assert "AssertionError: got" in project.run("bug", status=1)
    project.write("mine.py", right)
    assert project.run("bug").endswith("right\n")


def test_a_script_for_a_library_function_needs_no_optest(project):
    project.write("mine.py", "import numpy, optest\nb = optest.Backend('b')\nb.op('exp', 'f32')(numpy.exp2)")
    project.optest(*replay_command(project.optest("run", "--backend", "mine.py", status=1)), "--script", "bug.py")
    assert "optest" not in (project.path / "bug.py").read_text()
    assert "got [2.]" in project.run("bug", status=1)


def test_an_ignored_attribute_is_one_finding_and_not_blamed_on_state(project):
    kernel = "lambda x, alpha=1.0: np.where(x > 0, x, np.expm1(x))"
    project.write("mine.py", f"import numpy as np, optest\nb = optest.Backend('b')\nb.op('elu', 'f32')({kernel})")
    output = project.optest("run", "--backend", "mine.py", status=1)
    assert (output.count("FAIL "), "only with alpha=0.3" in output, "earlier call" in output) == (1, True, False)
