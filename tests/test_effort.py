"""`effort`, through each front."""

import numpy as np
import pytest
from planted import BUGS
from planted.bug import cpu

import optest

OPS = ["exp", "add", "sum", "softmax", "layer_norm", "attention", "conv2d", "matmul", "take", "normal", "dirichlet"]


def spied(op, dtype, effort):
    """The results, and the shapes and attributes of each call."""
    calls, backend = [], optest.Backend("spy", validates=True, promotes=True)

    def spy(function, skipped):
        def kernel(*inputs, **attributes):
            named = {name: value for name, value in attributes.items() if name != "seed"}
            calls.append((tuple(x.shape for x in inputs[skipped:]), repr(sorted(named.items()))))
            return function(*inputs, **attributes)

        return kernel

    backend.op(op, dtype)(spy(cpu.forward[op][dtype].function, 0))
    if op in cpu.backward:
        backend.grad(op, dtype)(spy(cpu.backward[op][dtype].function, 1))
    return optest.OpTest(op, backend, dtypes=dtype, effort=effort).verify(), calls


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_quick_keeps_to_its_limits_and_runs_every_check(op, dtype):
    results, calls = spied(op, dtype, "quick")
    assert len(calls) <= 100 and len(set(calls)) <= 16
    assert {each.status for each in results if each.check != "errors"} == {"pass"}


def test_each_effort_runs_more():
    quick, standard, thorough = (set(spied("matmul", "float32", each)[1]) for each in ("quick", "standard", "thorough"))
    assert quick < standard < thorough


def test_quick_catches_most_planted_bugs():
    assert np.mean([bug.run(effort="quick").status == "fail" for bug in BUGS]) > 0.6


def test_every_front_takes_an_effort_and_records_it(project):
    project.write("test_it.py", "import optest\n@optest.parametrize('cpu')\ndef test(op_test): op_test.verify()")
    project.write(
        "pyproject.toml", '[tool.optest]\nbackends = ["cpu"]\nops = ["abs"]\ndtypes = ["f32"]\neffort = "quick"'
    )
    found = []
    for front in (["optest", "run"], ["pytest", "--optest-out", "reports"]):
        for option in ([], ["--effort" if "run" in front else "--optest-effort", "standard"]):
            project.run(*front, *option)
            found.append((project.report()["effort"], sum(each["cases"] for each in project.results().values())))
    assert found[:2] == found[2:] and [name for name, _ in found[:2]] == ["quick", "standard"]
    assert found[0][1] < found[1][1] / 3
    assert "quick" in project.optest("run", "--effort", "quik", status=2)
    with pytest.raises(optest.UsageError, match="thorough"):
        optest.check(np.abs, "abs", effort="thorogh")
