"""Whole commands on small work."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from .timing import Row, process

_PEER_TEST = """
import pytest, torch
from scipy import special

@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("shape", [(5, 32), (5, 0), (8, 3, 32, 32)])
def test_digamma(shape, dtype):
    x = (torch.rand(shape) * 10 + 2).to(dtype)
    torch.testing.assert_close(torch.digamma(x), torch.from_numpy(special.psi(x.double().numpy())).to(dtype))

def test_gradient():
    assert torch.autograd.gradcheck(torch.digamma, (torch.rand(5, 32, dtype=torch.float64) + 1).requires_grad_())
"""
_SCALED = """
import numpy as np, optest
from optest.ops.cpu import backend as _cpu
backend = optest.Backend("scaled")
for op in ("exp", "sum", "softmax", "matmul", "layer_norm"):
    def kernel(*inputs, right=_cpu.forward[op]["float32"].function, **attributes):
        return right(*inputs, **attributes) * np.float32({})
    backend.op(op, "float32")(kernel)
del _cpu
"""


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_peer.py").write_text(_PEER_TEST)
        ours = process(folder, "optest", "run", "--op", "digamma", "--backend", "cpu", repeats=5)
        yield Row("`optest run --op digamma --backend cpu`", ours, process(folder, "pytest", "-q", repeats=5), 2)
        yield Row("`optest --help`", process(folder, "optest", "--help"))
        yield Row("`optest list`", process(folder, "optest", "list"))
        Path(folder, "right.py").write_text(_SCALED.format(1))
        Path(folder, "wrong.py").write_text(_SCALED.format(1.01))
        passing = process(folder, "optest", "run", "--backend", "right.py")
        failing = process(folder, "optest", "run", "--backend", "wrong.py", status=1)
        yield Row("Five ops that all fail, with shrinking, beside the same passing", failing, passing)
