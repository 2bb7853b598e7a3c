"""A sample of each real library, and the live defects that generated inputs must find in them."""

import pytest
from requirements import needs

SAMPLE = ["--op", "tanh,pow,softmax,matmul,concat,normal", "--dtype", "float32,int32"]
SMALL = ["--op", "tanh,maximum", "--dtype", "float32", "--check", "values"]


@pytest.mark.parametrize(
    ("backend", "libraries", "selection"),
    [
        ("torch", ["torch"], [*SAMPLE, "--dtype", "bfloat16"]),
        ("torch-compile", ["torch"], ["--op", "tanh", "--dtype", "float32", "--check", "values"]),
        ("jax", ["jax"], ["--op", "tanh,normal", "--dtype", "float64", "--check", "values,gradient,distribution"]),
        ("jax-jit", ["jax"], SMALL),
        ("paddle", ["paddle"], SAMPLE),
        ("paddle-static", ["paddle"], SMALL),
        ("onnxruntime", ["onnx", "onnxruntime"], SAMPLE),
        ("numpy", [], SAMPLE),
        ("array_api_strict", ["array_api_strict"], SAMPLE),
    ],
)
def test_a_library_passes_or_fails_as_known(project, backend, libraries, selection):
    needs(*libraries)
    project.optest("run", "--backend", backend, "-j", "1", "--timeout", "300", *selection)
    assert "pass" in project.statuses().values()


# Found at the library versions that .ci/run installs, on x86-64 with AVX-512.
DEFECTS = {
    "torch": [
        ("gelu-float32-values", "where: {x: inf, got: nan}"),
        ("remainder-float64-values", "where: {abs(x1): [1e300, 1.8e308], x2: 0.5, got: nan}"),
        ("dirichlet-float32-distribution", "kind: distribution, where: {alpha: [0, 0.001]}"),
    ],
    "paddle": [
        ("sqrt-float32-values", "where: {x: inf, got: nan}"),
        ("relu-float32-values", "where: {x: nan, got: 0}"),
        ("hypot-float64-values", "where: {x1: [1e160, 1e300], got: inf}"),
        ("log_softmax-float32-values", "where: {got: [-70, -64], wanted: [-1000, -90]}"),
        ("floor_divide-int32-values", "kind: crash, message: SIGFPE"),
    ],
    "onnxruntime": [
        ("max-float32-values", "where: {wanted: nan}"),
        ("pow-int64-values", "where: {wanted: [9e15, 1e19]}"),
    ],
    "jax": [
        ("i0-float64-gradient", "where: {x: 0}"),
        ("normal-bfloat16-distribution", "kind: distribution, cases: main"),
    ],
}


@pytest.mark.parametrize("library", DEFECTS)
def test_live_defects_are_found_by_generated_inputs(project, library):
    """Each defect is listed as the only known failure, so that it shows as met or else as stale."""
    needs(library)
    rows = [(*name.split("-"), scope) for name, scope in DEFECTS[library]]
    entries = [
        f"- {{op: {op}, dtypes: {dtype}, checks: {check}, {scope}, reason: met}}" for op, dtype, check, scope in rows
    ]
    project.write("defects.yaml", "\n".join(entries))
    project.write(
        "test_defects.py",
        f"""
        from pathlib import Path
        import optest
        from optest.ops.{library} import backend

        backend.known_failures = Path("defects.yaml")
        """,
    )
    with (project.path / "test_defects.py").open("a") as file:
        for op, dtype, check, _ in rows:
            file.write(f"@optest.parametrize(backend, ops='{op}', dtypes='{dtype}', checks='{check}')\n")
            file.write(f"def test_{op}(op_test):\n    op_test.run()\n")
    project.pytest("--optest-out", "reports")
    assert {each["op"]: each["known"] for each in project.results().values()} == {row[0]: ["met"] for row in rows}
