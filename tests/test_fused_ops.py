"""Right verdicts on fused, mixed, quantised and in-place kernels. OPTEST_SEEDS=20 runs the correct ones on more."""

import os
from functools import partial

import pytest
from fused import kernels
from fused.kernels import TRIALS, Trial

import optest

SEEDS = range(int(os.environ.get("OPTEST_SEEDS", "1")))


def results_of(tmp_path, trial, keywords, checks=None, seed=0, **declared):
    path = tmp_path / "op.yaml"
    path.write_text(f"op: op\nreference: fused.references.{trial.reference}\n{trial.spec}")
    backend = optest.Backend("mine", **declared)
    if trial.grad:
        backend.op("op", trial.dtype)(trial.kernel)
        backend.grad("op", trial.dtype)(partial(trial.grad, **keywords))
        checks = ["gradient"]
    else:
        backend.op("op", trial.dtype)(partial(trial.kernel, **keywords))
    test = optest.OpTest(path, backend, dtypes=trial.dtype, checks=checks, shapes=trial.shapes, seed=seed)
    return test.run()


def variants(kind):
    return [
        pytest.param(trial, keywords, id=f"{name}-{variant}")
        for name, trial in TRIALS.items()
        for variant, keywords in getattr(trial, kind).items()
    ]


def assert_passes(results):
    assert results
    assert [(each.id, each.message) for each in results if each.status != "pass"] == []


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("trial", "keywords"), variants("right"))
def test_a_correct_kernel_passes(tmp_path, trial, keywords, seed):
    assert_passes(results_of(tmp_path, trial, keywords, seed=seed))


@pytest.mark.parametrize(("trial", "keywords"), variants("wrong"))
def test_a_wrong_kernel_fails_by_its_values(tmp_path, trial, keywords):
    (result,) = results_of(tmp_path, trial, keywords, ["values"])
    assert (result.status, [each.kind for each in result.findings]) == ("fail", ["value"]), result.message


HALF, TF32 = ("half_accumulate", kernels.in_halves), ("tf32", kernels.in_tf32)
TRADES = [
    ("mlp", HALF, [kernels.GELU, kernels.LOUDER]),
    ("block", HALF, [kernels.NO_SKIP]),
    ("hidden-block", HALF, [kernels.NO_SKIP]),
    ("block-f32", TF32, [kernels.UNBIASED, kernels.NO_SKIP]),
    ("hidden-block-f32", TF32, [kernels.UNBIASED]),
]


@pytest.mark.parametrize(("name", "trade", "bugs"), TRADES, ids=[each[0] for each in TRADES])
def test_a_class_excuses_its_own_errors_and_no_others(tmp_path, name, trade, bugs):
    trial, (precision, dot) = TRIALS[name], trade
    assert_passes(results_of(tmp_path, trial, {"dot": dot}, ["values"], precision=precision))
    for result in results_of(tmp_path, trial, {"dot": dot}, ["values"]):
        # Without a trace only a sum that stalls may fail, and so gross an error is offered no class.
        offers = [[precision], []] if name.startswith("hidden") else [[precision]]
        assert result.status == "pass" or result.passes_with in offers, result.message
    for bug in bugs:
        assert [each.passes_with for each in results_of(tmp_path, trial, bug, ["values", "memory"])] == [[], []]
        assert results_of(tmp_path, trial, bug, ["values"], precision=precision)[0].status == "fail"


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("dtype", "error"), [("float32", 1e-4), ("bfloat16", 0.04)])
def test_error_composes_over_five_layers(tmp_path, dtype, error, seed):
    shapes = [[(16, 128), *[(128, 128)] * 5]]
    trial = Trial("network", kernels.NETWORK, kernels.network, dtype, shapes=shapes)
    results = results_of(tmp_path, trial, {}, seed=seed)
    assert_passes(results)
    assert max(each.sensitivity for each in results) < error
    for gain in (1 + error, 1 - error):
        assert results_of(tmp_path, trial, {"gain": gain}, ["shapes"], seed)[0].status == "fail"


def test_a_declared_flush_keeps_float16_sharp(tmp_path):
    """Large arrays of ordinary float16 hold a few subnormals."""
    trial = Trial("network", kernels.NETWORK, kernels.network, "float16", shapes=[[(8, 128), *[(128, 128)] * 5]])
    for gain, status in ((1, "pass"), (1.01, "fail")):
        assert results_of(tmp_path, trial, {"gain": gain}, ["shapes"], flush_subnormals=True)[0].status == status
