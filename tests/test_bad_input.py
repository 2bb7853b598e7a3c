import json
import math

import pytest

import optest

SPEC = """\
op: mine
reference: numpy.exp
inputs:
  x:
    range: [-5, 5]
    special: [inf, -inf, nan, -0, 1e-5]
dtypes: [float32, float16, bfloat16]
tolerance: {rtol: 1e-5}
"""


@pytest.mark.parametrize(
    "saved",
    [
        SPEC.replace("\n", "\r\n").encode(),
        SPEC.encode("utf-8-sig"),
        SPEC.encode("utf-16"),
        b"\xfe\xff" + SPEC.replace("\n", "\r\n").encode("utf-16-be"),
        SPEC.replace("float32, float16, bfloat16", "FP32, half, bf16").encode(),
        SPEC.replace("inf, -inf, nan", ".inf, -Infinity, NaN").replace("1e-5", "1.0E-05").encode(),
        f"---\n# café\n{SPEC}\n\n".encode(),
    ],
)
def test_a_spec_reads_the_same_however_it_was_saved(project, saved):
    spec = optest.load_spec(project.write("mine.yml", saved))
    assert spec.dtypes == ("float32", "float16", "bfloat16")
    assert repr(spec.inputs["x"].special) == repr((math.inf, -math.inf, math.nan, -0.0, 1e-5))
    assert spec.tolerance["*"].rtol == 1e-5


BOMB = "a: &a [1, 1, 1, 1, 1, 1, 1, 1, 1]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 9)}]\n" for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)
MISTAKES = {
    "unknown key": (SPEC.replace("tolerance", "tolerence"), ":8: tolerence: unknown key. Did you mean 'tolerance'?"),
    "nested key": (SPEC.replace("range", "rnage"), ":5: inputs.x.rnage: unknown key. Did you mean 'range'?"),
    "duplicate": (SPEC + "op: other\n", ':9: found duplicate key "op"'),
    "empty": ("# nothing\n", ":1: the file is empty"),
    "not a mapping": ("- op\n", ":1: should be a valid mapping"),
    "missing": (SPEC.replace("reference: numpy.exp\n", ""), ":1: the key 'reference' is missing"),
    "no function": (SPEC.replace("numpy.exp", "numpy.expp"), ":2: reference: cannot import 'numpy.expp'"),
    "no module": (SPEC.replace("numpy.exp", "nupmy.exp"), ":2: reference: cannot import"),
    "no file": (SPEC.replace("numpy.exp", "ref.py:f"), ":2: reference: cannot import 'ref.py:f': there is no file"),
    "reversed": (SPEC.replace("[-5, 5]", "[5, -5]"), ":5: inputs.x.range: is reversed"),
    "negative": (SPEC.replace("rtol: 1e-5", "ulp: -1"), ":8: tolerance.ulp: cannot be negative"),
    "boolean": (SPEC.replace("rtol: 1e-5", "ulp: true"), ":8: tolerance.ulp: should be a number"),
    "dtype": (SPEC.replace("bfloat16", "bflot16"), ":7: dtypes[2]: unknown dtype 'bflot16'. Did you mean 'bfloat16'?"),
    "wrt": (SPEC + "gradient: {wrt: [y]}\n", ":9: gradient.wrt: 'y' is not an input"),
    "tab": (SPEC.replace("  x:", "\tx:"), "Indent with spaces"),
    "latin-1": (f"{SPEC}# café".encode("latin-1"), "Save the file as UTF-8"),
    "code": ("op: !!python/object/apply:os.getcwd []\n", ":1: not valid YAML"),
    "case size": (SPEC + "shapes: [[100000, 100000]]\n", ":9: shapes[0]: shape [100000, 100000] is past the limit"),
    "flat shapes": (SPEC + "shapes: [5, 32]\n", "Did you mean [[5, 32]]?"),
    "file size": (SPEC + "#" * 300_000, "limit of 256 KiB"),
    "nesting": (SPEC + "shapes: " + "[" * 100_000, "nested more than 32 deep"),
    "aliases": (BOMB, "once aliases are expanded"),
    "endless alias": ("op: &a [*a]\n", "once aliases are expanded"),
}


@pytest.mark.parametrize(("text", "message"), MISTAKES.values(), ids=list(MISTAKES))
def test_a_mistake_in_a_spec_is_located(project, text, message):
    with pytest.raises(optest.UsageError) as error:
        optest.load_spec(project.write("mine.yaml", text))
    assert "mine.yaml" in str(error.value)
    assert message in str(error.value)


RESULTS = json.dumps(
    {"format": 1, "results": [dict.fromkeys(["id", "op", "backend", "dtype", "check"], "x") | {"status": "pass"}]}
)
COMMANDS = {
    "spec": ({"s/a.yaml": SPEC + "oracel: x"}, "run --specs s", "a.yaml:9"),
    "two specs": ({"s/a.yaml": SPEC, "s/b.yml": SPEC}, "list --specs s", "b.yml:1: op: 'mine' already has a spec"),
    "no folder": ({}, "lint nowhere", "no spec folder"),
    "op": ({}, "run --op sofmax", "Did you mean 'softmax'"),
    "backend": ({}, "run --backend cpuu", "Did you mean 'cpu'"),
    "dtype": ({}, "run --dtype flot32", "Did you mean 'float32'"),
    "check": ({}, "run --check gradients", "Did you mean 'gradient'"),
    "shard": ({}, "run --shard 0/3", "from 1 to N"),
    "timeout": ({}, "run --timeout 0", "more than 0"),
    "out": ({"taken": ""}, "run --backend cpu --op relu --out taken", "cannot write"),
    "no spec": ({"b.py": "import optest\nb = optest.Backend('b')\nb.op('epx')(abs)"}, "run --backend b.py", "'exp'?"),
    "import": ({"b.py": "\nimport nothing"}, "run --backend b.py", "b.py, line 1"),
    "no backend": ({"b.py": ""}, "run --backend b.py", "defines no backend"),
    "setting": ({"pyproject.toml": "[tool.optest]\nbackend = 'cpu'"}, "run", "pyproject.toml:2: tool.optest.backend"),
    "cut short": ({"r/results.json": RESULTS[:-9]}, "merge r", "results.json is damaged"),
    "bad status": ({"r/results.json": RESULTS.replace("pass", "ok")}, "diff r r", "at results.0.status"),
    "too deep": ({"r/results.json": "[" * 100_000}, "report r", "damaged"),
    "newer": ({"r/results.json": '{"format": 2}'}, "report r", "Upgrade optest"),
}


@pytest.mark.parametrize(("files", "command", "message"), COMMANDS.values(), ids=list(COMMANDS))
def test_bad_usage_exits_2_without_a_traceback(project, files, command, message):
    for name, text in files.items():
        project.write(name, text)
    output = project.optest(*command.split(), status=2)
    assert message in output
    assert "Traceback" not in output


def test_a_reference_with_its_inputs_in_another_order_is_refused(project):
    project.write("r.py", "def f(w, x):\n    return x / w")
    with pytest.raises(optest.UsageError, match=r"f\.yaml:3: inputs: .* takes w, x"):
        optest.load_spec(project.write("f.yaml", "op: f\nreference: r.py:f\ninputs: [x, w]"))
