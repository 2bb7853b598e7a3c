from pathlib import Path

import pytest
from requirements import needs, needs_gpu

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize(
    ("file", "libraries", "options", "symptom"),
    [
        ("c_kernel.py", [], [], "outside 'out'"),
        ("cupy_kernel.py", [], [], "got inf"),
        ("triton_kernel.py", ["torch", "triton"], ["--check", "values", "--dtype", "float32"], "got nan"),
        ("torch_function.py", ["torch"], [], "in the gradient of x"),
        ("fused/backend.py", [], ["--specs", EXAMPLES / "fused"], "values wrong"),
    ],
)
def test_the_bug_is_caught_and_the_fix_passes(project, file, libraries, options, symptom):
    needs(*libraries)
    if "cupy" in file:
        needs_gpu()
    project.optest("run", "--backend", EXAMPLES / file, *options, status=1)
    results = project.results().values()
    assert {each["status"] for each in results if each["backend"] == "fixed"} - {"unsupported"} == {"pass"}
    assert any(symptom in each["message"] for each in results if each["backend"] == "buggy")


COMPILE_TRITON = """
import sys
from types import SimpleNamespace

import torch
import triton
from triton.backends.compiler import GPUTarget

# All that Triton asks of a driver before it launches.
triton.runtime.driver.set_active(
    SimpleNamespace(
        get_current_device=lambda: 0,
        get_current_stream=lambda device: 0,
        get_current_target=lambda: GPUTarget("cuda", 90, 32),
    )
)
sys.path.insert(0, sys.argv[1])
import triton_kernel as example

kernel, launched = example.softmax_row, []


class Compiling:
    def __getitem__(self, grid):
        return lambda *arguments: launched.append(kernel.warmup(*arguments, grid=grid))


example.softmax_row = Compiling()
for backend, dtype, length in [
    (example.buggy, "float32", 33),
    (example.fixed, "float32", 1),  # which Triton makes a constant
    (example.fixed, "float32", 33),
    (example.fixed, "float32", 70001),
    (example.fixed, "float16", 4096),
]:
    x = torch.zeros(2, length, dtype=getattr(torch, dtype))
    backend.forward["softmax"][dtype].function(x, out=torch.empty_like(x))
    assert ".target sm_90" in launched[-1].asm["ptx"] and launched[-1].asm["cubin"]
assert launched[2] is launched[3], "a long row needs a kernel of its own"
"""


def test_the_triton_example_compiles_for_a_gpu(project):
    """The interpreter runs code that the compiler refuses."""
    needs("torch", "triton")
    project.write("compile_triton.py", COMPILE_TRITON)
    environment = {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(project.path / "cache")}
    project.run("compile_triton", EXAMPLES, env=environment)
