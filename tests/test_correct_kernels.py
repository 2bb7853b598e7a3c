"""No false alarms. Set OPTEST_SEEDS=20 for the full run."""

import os

import pytest
from correct_kernels import KERNELS

import optest


@pytest.mark.parametrize("seed", range(1, 1 + int(os.environ.get("OPTEST_SEEDS", "1"))))
@pytest.mark.parametrize(("op", "name", "function", "grad"), KERNELS, ids=[f"{each[0]}-{each[1]}" for each in KERNELS])
def test_a_correct_kernel_passes(op, name, function, grad, seed):
    results = optest.check(function, op, grad=grad, name=name, seed=seed)
    assert {each.dtype for each in results} == {"float64", "float32", "float16", "bfloat16"}
