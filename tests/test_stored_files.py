"""What users stored with each release still opens whole. The samples in stored/ are never changed."""

import json
import shutil
from pathlib import Path

import pytest

RUN = ("run", "--backend", "mine.py", "--specs", "specs", "--dtype", "float32", "--out", "new")


@pytest.fixture(params=sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda path: path.name)
def stored(request, project):
    shutil.copytree(request.param, project.path, dirs_exist_ok=True)
    return project


def holds(new, old):
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_results_are_reported_replayed_and_drafted_from(stored):
    output = stored.optest("report", "results.json", "--out", "again", status=1)
    assert "cases of l2_normalise were not run" in output
    assert holds(stored.report("again"), json.loads((stored.path / "results.json").read_text()))
    replay = ("replay", "results.json", "sigmoid-mine-float32-values", "--backend", "mine.py", "--specs", "specs")
    assert "still fails" in stored.optest(*replay, status=1)
    assert "op: sigmoid" in stored.optest("known", "results.json")
    assert "No regression" in stored.optest("diff", "results.json", "again")


def test_specs_and_known_failures_load_and_the_upgrade_step_works(stored):
    output = stored.optest(*RUN, status=1)
    changed = {name for name, status in stored.statuses("new").items() if status != stored.statuses(".")[name]}
    assert changed == {"exp-mine-float32-values"}
    assert "optest known DIR --tighten mine.known.yaml" in output
    stored.optest("known", "new", "--tighten", "mine.known.yaml", "--seeds", "1")
    stored.optest(*RUN, "--seed", "7")
    assert (
        stored.results("new")["exp-mine-float32-values"]["known"]
        == stored.results(".")["exp-mine-float32-values"]["known"]
    )
    assert "# Says where, but not how." in (stored.path / "mine.known.yaml").read_text()
