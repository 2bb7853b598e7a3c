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
