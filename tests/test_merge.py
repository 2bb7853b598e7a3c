"""Merging runs from machines that differ in their devices."""

import json

import pytest

NO_DEVICE = "cupy is not installed"


def result(op, backend, status, variant=""):
    name = "-".join(filter(None, [op, backend, "float32", "values", variant]))
    fields = {"op": op, "backend": backend, "dtype": "float32", "check": "values", "variant": variant}
    return {"id": name, "status": status, **fields}


def store(project, folder, results, has_device=True, shard=None):
    backends = [{"name": "cpu"}, {"name": "cuda", "unavailable": "" if has_device else NO_DEVICE}]
    shard = shard and {"index": shard, "count": 2, "selection": "same"}
    run = {"format": 1, "results": results, "backends": backends, "shard": shard}
    project.write(f"{folder}/results.json", json.dumps(run))


@pytest.mark.parametrize("skipped", [["log"], ["log", "sin"]], ids=["one result", "one per key"])
def test_a_backend_must_run_on_every_shard_or_on_none(project, skipped):
    without = [result("log", "cpu", "pass"), *(result(op, "cuda", "skip") for op in skipped)]
    store(project, "s2", without, has_device=False, shard=2)
    store(project, "s1", [result("exp", "cpu", "pass"), result("exp", "cuda", "pass")], shard=1)
    output = project.optest("merge", "s1", "s2", status=2)
    assert "s2 (shard 2/2) skipped backend 'cuda'" in output
    assert NO_DEVICE in output

    store(project, "s1", [result("exp", "cpu", "pass"), result("exp", "cuda", "skip")], has_device=False, shard=1)
    project.optest("merge", "s2", "s1")
    assert [name for name in project.results() if "cuda" in name] == ["exp-cuda-float32-values"]
    assert f"so {1 + len(skipped)} checks were skipped" in project.results()["exp-cuda-float32-values"]["message"]


def test_whole_runs_with_and_without_the_device_merge(project):
    store(project, "laptop", [result("exp", "cpu", "pass"), result("exp", "cuda", "skip")], has_device=False)
    store(project, "server", [result("exp", "cuda", "pass"), result("log", "cuda", "pass")])
    for order in (("laptop", "server"), ("server", "laptop")):
        assert "skipped" not in project.optest("merge", *order)
        assert list(project.statuses().values()) == ["pass"] * 3


def test_variants_of_one_key_stay_apart(project):
    store(project, "a", [result("exp", "cpu", "pass", "fast"), result("exp", "cpu", "pass", "tiled")])
    store(project, "b", [result("exp", "cpu", "fail", "slow")])
    project.optest("merge", "a", "b", status=1)
    assert len(project.results()) == 3
