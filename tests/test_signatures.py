"""Each argument's own format, role, shape and generator, and references in PyTorch."""

import numpy as np
import pytest
from requirements import needs, needs_gpu

import optest


@pytest.fixture
def spec_of(project):
    def spec_of(code, text):
        project.write("ref.py", f"import numpy as np\n{code}")
        return optest.load_spec(project.write("op.yaml", f"op: f\nreference: ref.py:f\n{text}"))

    return spec_of


def inputs_sent(spec, **options):
    sent = []

    def kernel(*inputs):
        sent.append([x.copy() for x in inputs])
        return spec.reference(*inputs)

    optest.check(kernel, spec, dtypes="float64", **{"checks": ["values", "shapes"]} | options)
    return sent


def test_shape_expressions_hold_in_every_case(spec_of):
    shapes = "a: {shape: [B, K/2]}, b: {shape: [B+1, 3*K]}, c: {shape: [H/G, G, K//3]}"
    spec = spec_of("def f(a, b, c): return -a", f"inputs: {{{shapes}}}\ndims: {{K: {{max: 600}}, H: {{max: 600}}}}")
    sent = [[x.shape for x in inputs] for inputs in inputs_sent(spec)]
    assert all(b == (a[0] + 1, 6 * a[1]) and c[2] == 2 * a[1] // 3 for a, b, c in sent)
    assert len({a for a, _, _ in sent}) > 30
    assert inputs_sent(spec, shapes=[{"a": (2, 4)}])[0][1].shape == (3, 24)


def test_listed_lengths_are_all_run_and_no_others(spec_of):
    spec = spec_of(
        "def f(x): return x.sum(-1)", "inputs: {x: {shape: [M, K]}}\ndims: {K: {values: [48, 3, 320]}, M: {max: 9}}"
    )
    assert {x.shape[1] for (x,) in inputs_sent(spec)} == {3, 48, 320}


def test_a_failure_shrinks_to_shapes_that_fit_their_expressions(spec_of):
    spec = spec_of("def f(x, y): return x[::2] + y", "inputs: {x: {shape: [K]}, y: {shape: [K/2]}}")
    with pytest.raises(optest.CheckFailed, match=r"x: shape \(10,\), y: shape \(5,\)"):
        optest.check(lambda x, y: x[::2] + y + (len(y) > 4), spec, dtypes="float32", checks="values")


@pytest.mark.parametrize(
    ("keys", "low", "high"),
    [
        ("dtype: uint8", 0, 255),
        ("dtype: int32, role: packed", -(2**31), 2**31 - 1),
        ("dtype: int64, domain: [0, 100000]", 0, 100000),
        ("dtype: int64, range: [5, 900]", 5, 900),
    ],
)
def test_integers_cover_their_whole_range(spec_of, keys, low, high):
    spec = spec_of("def f(x, n): return x + n.sum() * 0.0", f"inputs: {{x: {{shape: [2]}}, n: {{shape: [N], {keys}}}}}")
    sent = np.concatenate([n for _, n in inputs_sent(spec)]).astype(float)
    assert low <= sent.min() and sent.max() <= high
    assert np.histogram(sent, 16, (low, high))[0].min() > 0


def test_indices_are_valid_and_a_generator_gives_every_value(spec_of):
    code = "def f(x, i, steps): return x[i] + steps\ndef rising(rng, shape): return np.cumsum(rng.random(shape))"
    spec = spec_of(
        code, "inputs: {x: {shape: [V]}, i: {shape: [N], into: V}, steps: {shape: [N], generator: ref.py:rising}}"
    )
    sent = inputs_sent(spec, checks=None)
    assert all(np.all((i >= 0) & (i < len(x))) and np.all(np.diff(steps) >= 0) for x, i, steps in sent)
    assert any(len(x) > 65536 and i.max() == len(x) - 1 for x, i, _ in sent)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("inputs: {x: {shape: [K**2]}}", "arithmetic"),
        ("inputs: {x: {shape: [K]}}\ndims: {K: {values: [3], multiple_of: 2}}", "breaks the other limits"),
        ("inputs: [x]\nmutates: [y]", "'y' is not an input"),
        ("inputs: {x: {shape: [K], into: V}}", "'V' is not a dimension"),
        ("inputs: {x: {role: packed}}", "is for integers"),
    ],
)
def test_a_mistake_in_a_signature_is_named(spec_of, text, words):
    with pytest.raises(optest.UsageError, match=words):
        spec_of("def f(x): return x", text)


def test_only_the_named_inputs_may_change_and_the_reference_must_change_them(spec_of):
    def add(a, b):
        a += b

    def spoil(a, b):
        a += b
        b *= 2

    spec = spec_of("def f(a, b): a += b", "inputs: [a, b]\nmutates: [a]")
    optest.check(add, spec, dtypes="float32")
    with pytest.raises(optest.CheckFailed, match=r"changed .* its input 'b'"):
        optest.check(spoil, spec, dtypes="float32", checks="shapes")
    with pytest.raises(optest.CheckFailed, match="never changes it"):
        optest.check(add, spec_of("def f(a, b): return a + b\n", "inputs: [a, b]\nmutates: [b]"), dtypes="float32")


@pytest.mark.parametrize("threshold", [1e-14, 1e-9, 1e-4, 7.0, 1e6, 1e15])
def test_an_op_that_mixes_elements_only_at_a_threshold_is_not_elementwise(spec_of, threshold):
    spec = spec_of(f"def f(x): return x * (np.abs(x).max(-1, keepdims=True) > {threshold})", "inputs: [x]")
    assert not spec.structure.elementwise


def test_a_tolerance_that_hides_a_gross_error_is_an_error(spec_of):
    with pytest.raises(optest.CheckFailed, match="25% off would pass") as caught:
        optest.check(np.tanh, spec_of("f = np.tanh", "inputs: [x]\ntolerance: {rtol: 0.4}"), dtypes="float32")
    assert {each.status for each in caught.value.results} == {"error"}


TORCH_BLOCK = """
import torch, torch.nn.functional as F
def f(x, w, skip, gain=1.0, detach=False):
    skip += F.gelu(x @ w)
    normed = F.layer_norm(skip.float(), skip.shape[-1:]).to(x.dtype)
    return torch.softmax(normed, -1) * gain, normed.amax(-1).detach() if detach else normed.amax(-1)
"""
TORCH_SPEC = "inputs: {x: {shape: [M, K]}, w: {shape: [K, N]}, skip: {shape: [M, N]}}\nmutates: skip\ngradient: true"


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize(("dtype", "gain"), [("float32", 1.0001), ("bfloat16", 1.04)])
def test_a_reference_in_pytorch_is_traced_forward_and_backward(spec_of, dtype, gain, device):
    needs("torch")
    if device == "cuda":
        needs_gpu()
    spec = spec_of(TORCH_BLOCK, f"{TORCH_SPEC}\nwithout: [nonfinite]\ndevice: {device}")
    options = {"dtypes": dtype, "arrays": "torch", "device": device, "shapes": [[(9, 20), (20, 12), (9, 12)]]}
    results = optest.check(lambda *inputs: spec.reference(*inputs), spec, **options)
    assert not any("black box" in note for each in results for note in each.notes)
    assert {each.check for each in results} == {"values", "shapes", "memory", "gradient"}
    for check, bug in (("values", {"gain": gain}), ("gradient", {"detach": True})):
        with pytest.raises(optest.CheckFailed, match="values wrong"):
            optest.check(lambda *inputs, bug=bug: spec.reference(*inputs, **bug), spec, checks=check, **options)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_workers_run_a_reference_on_its_device(project, device):
    needs("torch")
    if device == "cuda":
        needs_gpu()
    project.write("ref.py", "import torch\ndef f(x): return torch.softmax(x + torch.arange(x.shape[-1]) % 3, -1)")
    project.write("specs/f.yaml", f"op: f\nreference: ../ref.py:f\ninputs: [x]\ndevice: {device}")
    project.write(
        "mine.py",
        f"""
        import optest, torch
        backend = optest.Backend("mine", arrays="torch", device={device!r})
        @backend.op("f", "float32")
        def f(x):
            return torch.softmax(x + torch.arange(x.shape[-1], device=x.device) % 3, -1)
        """,
    )
    project.optest("run", "--backend", "mine.py", "--specs", "specs", "--dtype", "float32", "--effort", "quick", "-j2")
    assert not any("black box" in note for each in project.results().values() for note in each["notes"])


def test_a_result_says_why_its_reference_is_a_black_box(spec_of):
    spec = spec_of("def f(x): return np.frombuffer(x.tobytes()).reshape(x.shape).cumsum(-1)", "inputs: [x]")
    (result,) = optest.check(lambda x: x.cumsum(-1), spec, dtypes="float32", checks="values", effort="quick")
    (note,) = result.notes
    assert "black box" in note and "tobytes" in note


def test_a_backward_declares_its_own_precision():
    needs("torch")
    options = {"dtypes": "float32", "arrays": "torch", "effort": "quick"}
    for declared, forward, backward in [
        ({"precision": "fast_math"}, ["fast_math"], ["fast_math"]),
        ({"precision": "fast_math", "grad_precision": ()}, ["fast_math"], []),
        ({"grad_precision": "tf32"}, [], ["tf32"]),
    ]:
        found = {each.check: each.precision for each in optest.check(lambda x: -x, "negative", **options, **declared)}
        assert (found["values"], found["gradient"]) == (forward, backward)


@pytest.mark.parametrize(
    "formula", ["special.ndtr(x) * x", "0.5 * x * (1 + special.erf(x))", "np.sin(3e4 * x)", "np.exp(-5 * x * x)"]
)
def test_a_steep_or_cancelling_reference_is_not_taken_for_a_narrow_one(spec_of, formula):
    spec = spec_of(f"from scipy import special\ndef f(x): return {formula}", "inputs: [x]")
    assert optest.check(lambda x: spec.reference(x), spec, dtypes="float64", checks="memory", effort="quick")


SCAN = "def f(x):\n    for t in range(1, len(x)): x[t] += x[t - 1]\n    return x"


@pytest.mark.parametrize(
    ("reference", "kernel"),
    [
        (SCAN, lambda x: np.tri(len(x), dtype=x.dtype) @ x),
        ("def f(x): return np.tri(len(x)) @ x", lambda x: x.cumsum(0)),
        ("def f(x): return np.where(x < 0, 0, x).sum(-1)", lambda x: np.fmax(x, 0).sum(-1)),
    ],
    ids=["a loop as a product", "a product that skips zeros", "a comparison"],
)
def test_where_kernels_differ_on_nan_it_is_not_judged(spec_of, reference, kernel):
    spec = spec_of(reference, "inputs: {x: {shape: [T, D]}}\ndims: {T: {max: 40}}")
    assert optest.check(kernel, spec, dtypes="float32", checks="values")


def test_elsewhere_a_lost_nan_fails_and_the_hint_says_how_to_allow_it(spec_of):
    spec = spec_of("def f(x): return x.sum(-1) / 3", "inputs: [x]")
    with pytest.raises(optest.CheckFailed, match=r"without: \[nonfinite\]"):
        optest.check(lambda x: np.nansum(x, -1) / 3, spec, dtypes="float32", checks="values")


@pytest.mark.parametrize("largest", ["max", "amax"], ids=["numpy", "torch"])
def test_ties_between_computed_values_are_sent_and_judged(spec_of, largest):
    if largest == "amax":
        needs("torch")
    spec = spec_of(
        "import torch\n" * (largest == "amax") + f"def f(q, d): return (q @ d.T).{largest}(-1)",
        "inputs: {q: {shape: [M, K]}, d: {shape: [N, K]}}\n"
        "dims: {K: {values: [128]}, N: {min: 1, max: 99}, M: {max: 99}}",
    )

    def check(share):
        def grad(dy, q, d):
            scores = (q[:, None] * d).sum(-1)
            wins = scores == scores.max(-1, keepdims=True)
            weights = (dy[:, None] * share(wins)).astype(q.dtype)
            return weights @ d, weights.T @ q

        optest.check(lambda q, d: (q @ d.T).max(-1), spec, grad=grad, dtypes="float32", checks="gradient")

    check(lambda wins: wins / wins.sum(-1, keepdims=True))
    check(lambda wins: wins & (wins.cumsum(-1) == 1))
    with pytest.raises(optest.CheckFailed, match="twins"):
        check(lambda wins: wins)


def test_a_generator_may_spawn_streams(spec_of):
    code = "def f(x): return x.sum(-1)\ndef g(rng, shape): return rng.spawn(2)[1].random(shape)"
    spec = spec_of(code, "inputs: {x: {shape: [M, K], generator: ref.py:g}}")
    first, second = ([x.tolist() for (x,) in inputs_sent(spec, effort="quick")] for _ in range(2))
    assert first == second and any(np.size(x) > 1 and np.ptp(x) for x in first)
