"""A sample of each real library, and the live defects that generated inputs must find in them."""

import pytest
from numpy._core._multiarray_umath import __cpu_features__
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


# Found at the library versions that .ci/run installs, on x86-64.
DEFECTS = {
    "torch": [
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
if __cpu_features__.get("AVX512F"):
    DEFECTS["torch"].append(("gelu-float32-values", "where: {x: inf, got: nan}"))


@pytest.mark.parametrize("library", DEFECTS)
def test_live_defects_are_found_by_generated_inputs(project, library):
    """Each defect is listed as the only known failure, so that a failure in its place is sighted."""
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
        from optest.backend.loading import load_backends

        (backend,) = load_backends([{library!r}])
        backend.known_failures = Path("defects.yaml")
        """,
    )
    with (project.path / "test_defects.py").open("a") as file:
        for op, dtype, check, _ in rows:
            file.write(f"@optest.parametrize(backend, ops='{op}', dtypes='{dtype}', checks='{check}')\n")
            file.write(f"def test_{op}(op_test):\n    op_test.run()\n")
    project.pytest("--optest-out", "reports")
    met = {each["op"] for each in project.results().values() if any(seen["entry"] for seen in each["sightings"])}
    assert met == {row[0] for row in rows}


BREAK = """
import dataclasses, numpy as np, optest
from optest.backend.loading import load_backends

(backend,) = load_backends([{name!r}])
adapter = backend.adapter

def broken(function, new):
    def kernel(*inputs, **attributes):
        y = adapter.download(function(*inputs, **attributes))
        x = adapter.download(inputs[0]).astype(float)
        return adapter.upload(np.array(new(x, y.astype(float))).astype(y.dtype))
    return kernel
"""
# Each new bug lies wholly inside the place of one of the library's known failures.
BREAKS = {
    "numpy": [
        ("sinc-float16-values", "np.where((abs(x) > 0.031) & (abs(x) < 2e4), -y, y)"),
        ("i0-float32-values", "np.where((abs(x) > 88.8) & (abs(x) < 91), 12345, y)"),
    ],
    "array_api_strict": [("pow-float32-values", "np.where((x == -np.inf) & np.isnan(y), 12345, y)")],
    "torch": [
        ("logit-bfloat16-values", "np.where((x >= 0.1) & (x <= 0.75), -y, y)"),
        ("ndtr-float16-values", "np.where((x >= -14) & (x <= -0.5), 0, y)"),
        ("cosh-float32-values", "np.where((abs(x) > 88.8) & (abs(x) < 89.4), 1, y)"),
        ("erf-bfloat16-values", "np.where(abs(x) < 0.001, 0.5, y)"),
        ("dirichlet-float32-distribution", "np.where(x.max(-1, keepdims=True) < 0.002, 1 / x.shape[-1], y)"),
    ],
    "onnxruntime": [
        ("attention-float64-values", "y * 1.05"),
        ("layer_norm-float64-memory", "y * 1.0001"),
        ("sigmoid-float32-values", "np.where(x <= -1, 12345, y)"),
        ("silu-float16-values", "np.where(x <= -1, np.nan, y)"),
        ("elu-float32-values", "np.where((x >= -0.25) & (x <= 0), np.nan, y)"),
        ("clip-float32-values", "np.where(np.isinf(x), 7, y)"),
    ],
    "paddle": [
        ("softplus-float32-values", "np.where(x < -1, 12345, y)"),
        ("mish-float32-values", "np.where(x < -1.5, -y, y)"),
        ("hardsigmoid-float64-values", "np.where(abs(x) < 3, y / 2, y)"),
        ("log_sigmoid-float32-values", "np.where(x > 1, np.nan, y)"),
        ("erfinv-float32-values", "np.where(abs(x) < 0.04, 0, y)"),
    ],
    "jax": [
        ("log-float32-values", "np.where((x > 0) & (x < 1e-38), 12345, y)"),
        ("sinc-float16-values", "np.where((abs(x) > 0.03) & (abs(x) < 2e4), 1, y)"),
        ("exp2-bfloat16-values", "np.where(abs(x) < 9, y * 1.4, y)"),
        ("normal-bfloat16-distribution", "np.round(y)"),
    ],
}
BREAKS |= {"torch-compile": BREAKS["torch"][2:3], "jax-jit": BREAKS["jax"][1:2], "paddle-static": BREAKS["paddle"][:1]}


@pytest.mark.parametrize("name", BREAKS)
def test_no_known_failure_hides_a_gross_new_bug_in_its_place(project, name):
    needs(name.partition("-")[0])
    lines = []
    for result, new in BREAKS[name]:
        op, dtype, check = result.split("-")
        run = f"optest.OpTest({op!r}, backend, dtypes={dtype!r}, checks={check!r}).run()[0]"
        lines += [
            f"before, old = {run}, backend.forward[{op!r}][{dtype!r}]",
            f"new = broken(old.function, lambda x, y: {new})",
            f"backend.forward[{op!r}][{dtype!r}] = dataclasses.replace(old, function=new)",
            f"after = {run}",
            f"print('>', {result!r}, before.status, after.status, *{{each.kind for each in after.findings}})",
        ]
    project.write("breaks.py", BREAK.format(name=name) + "\n".join(lines))
    found = [line for line in project.run("breaks").splitlines() if line.startswith(">")]
    kinds = {"values": "value", "memory": "value", "distribution": "distribution"}
    assert found == [f"> {result} xfail fail {kinds[result.split('-')[2]]}" for result, _ in BREAKS[name]]
