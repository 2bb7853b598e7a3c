"""A kernel that declines some inputs is swept on the others, and no part of a sweep passes for the whole."""

import json

import pytest

CHUNK = 1 << 24
NOT_FINITE = 2 * 1024  # in float16


def backend(op, dtype, declines, answer):
    return f"""
import os, numpy as np, optest
backend = optest.Backend("mine")

@backend.op({op!r}, {dtype!r})
def kernel(x, y=None, /):
    os.write(calls, b".")
    if np.any({declines}):
        raise optest.Unsupported("not these")
    return {answer}

calls = os.open("calls", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
"""


def sweep(project, op, dtype, *more, out="reports", status=0):
    arguments = ("sweep", op, "--backend", "mine.py", "--dtype", dtype, "-j1", "--out", out)
    output = project.optest(*arguments, *more, status=status)
    return project.results(out)[f"{op}-mine-{dtype}-sweep"], output


@pytest.mark.parametrize(
    ("declines", "declined"),
    [
        ("~np.isfinite(x)", NOT_FINITE),
        ("~((x >= 65024) & (x <= 65504))", 65536 - 16),
        ("(x.view('u2') % 3 == 0) & (x.view('u2') < 3000)", 1000),
        ("x.size > 500", 0),
        ("x.size % 32 or np.isnan(x).any()", NOT_FINITE),
    ],
)
def test_a_wrong_value_beside_declined_inputs_is_found(project, declines, declined):
    project.write("mine.py", backend("abs", "float16", declines, "np.where(x == 65504, np.float16(7), abs(x))"))
    result, output = sweep(project, "abs", "float16", status=1)
    assert (result["values"], result["sweep"]["declined"], result["sweep"]["wrong"]) == (65536 - declined, declined, 1)
    assert "still fails" in project.optest(*output.partition("Replay: optest ")[2].splitlines()[0].split(), status=1)


def test_a_partly_declined_sweep_passes_and_says_so_and_a_wholly_declined_one_does_not(project):
    project.write("mine.py", backend("abs", "float16", "~np.isfinite(x)", "abs(x)"))
    result, output = sweep(project, "abs", "float16")
    assert (result["status"], result["not_run"]) == ("pass", {"not these": NOT_FINITE})
    assert "2,048 declined: not these" in output
    project.write("mine.py", backend("abs", "int8", "True", "x"))
    result, _ = sweep(project, "abs", "int8", status=5)
    assert (result["status"], result["values"], result["sweep"]["declined"]) == ("unsupported", 0, 256)


@pytest.mark.parametrize(
    ("op", "dtype", "declines", "answer", "shard", "declined"),
    [
        ("abs", "float32", "np.isnan(x)", "abs(x)", "128/256", (1 << 23) - 1),
        ("copysign", "float16", "~np.isfinite(y) | (y == 0)", "np.copysign(x, y)", "61/256", 256 * (NOT_FINITE + 2)),
        ("copysign", "float16", "~((y > 0.9) & (y < 1.1))", "np.copysign(x, y)", "61/256", 256 * (65536 - 306)),
        ("abs", "int32", "x % 2", "abs(x)", "1/256", None),
    ],
)
def test_large_sweeps_split_blocks_in_few_calls(project, op, dtype, declines, answer, shard, declined):
    project.write("mine.py", backend(op, dtype, declines, answer))
    result, _ = sweep(project, op, dtype, "--shard", shard, status=0 if declined else 5)
    assert result["values"] + result["sweep"]["declined"] == CHUNK
    assert result["sweep"]["declined"] == (declined or CHUNK)
    assert (project.path / "calls").stat().st_size < 25_000


def test_a_shard_with_no_inputs_exits_0_and_merges(project):
    project.write("mine.py", backend("abs", "float16", "~np.isfinite(x)", "abs(x)"))
    whole, _ = sweep(project, "abs", "float16", "--shard", "1/2", out="s1")
    sweep(project, "abs", "float16", "--shard", "2/2", out="s2")
    project.optest("merge", "s2", "s1")
    assert list(project.results().values()) == [whole]


def test_merge_adds_up_shards_and_never_passes_a_part(project):
    project.write("mine.py", backend("abs", "float16", "~np.isfinite(x)", "abs(x)"))
    first, _ = sweep(project, "abs", "float16", "--shard", "1/2", out="s1")
    stored = project.report("s1")

    def merged(results, status, **changes):
        second = stored | {"results": results, "shard": stored["shard"] | {"index": 2}} | changes
        project.write("s2/results.json", json.dumps(second))
        return project.optest("merge", "s1", "s2", status=status)

    merged([first | {"unjudged": 5}], 0)
    (whole,) = project.results().values()
    assert (whole["values"], whole["not_run"]) == (2 * first["values"], {"not these": 2 * NOT_FINITE})
    assert "5 unjudged; 4,096 declined" in whole["message"]

    given_up = {name: first[name] for name in ("id", "op", "backend", "dtype", "check")}  # as optest 0.1.0 did
    assert "s2 holds no figures" in merged([given_up | {"status": "unsupported", "message": "not these"}], 2)
    assert "different ways" in merged([first | {"cases": 4}], 2)
    merged([], 1, complete=False)
    (part,) = project.results().values()
    assert part["status"] == "skip"
    assert "did not finish in s2" in part["message"]

    sweep(project, "abs", "float16", "--shard", "1/1", out="again")
    merged([first], 0)
    assert "repeated" in project.optest("merge", "s1", "s2", "again", status=2)
