"""`optest known`: drafts that hold on other seeds and hide no new bug, and tightening a file."""

import pytest

HEAD = "import os, numpy as np, optest\nbackend = optest.Backend('mine')\nNEW = os.environ.get('NEW')\n"
RUN = ("run", "--backend", "mine.py", "--dtype", "float32")
# Each has an old bug, and with NEW set a gross one in the same place.
KERNELS = {
    "exp": """
def kernel(x):
    1 / x.size
    y = np.where(x > 80, 12345 if NEW else 1, np.exp(x.astype(float)))
    return np.where(x == x, y, 0).astype(x.dtype)
""",
    "softmax": """
def kernel(x, axis=-1):
    if NEW and x.size and np.isfinite(x).all() and 500 < x.min() and x.max() < 1e6:
        return np.full_like(x, 123)
    terms = np.exp(x.astype(float) - x.max(axis, keepdims=True, initial=0))
    return (terms / terms.sum(axis, keepdims=True)).astype(x.dtype)
""",
    "max": """
def kernel(x, axis=None, keepdims=False):
    return np.asarray(np.where(x == x, x, np.float32(1e9 if NEW else -np.inf)).max(axis, keepdims=keepdims))
""",
    "sigmoid": """
def kernel(x):
    y = np.tanh(x / 2) / 2 + np.float32(0.5)
    return np.where(x < -5, y + np.float32(0.01), y) if NEW else y
""",
    "normal": """
def kernel(mean, std, seed):
    noise = np.random.default_rng(seed).standard_normal(mean.shape)
    return np.asarray(mean + std * (np.sign(noise) if NEW else np.clip(noise, -3, 3))).astype(mean.dtype)
""",
    "log": """
def kernel(x):
    if x.size == 33:
        raise KeyError("no plan") if NEW else ValueError(f"no tile for {x.shape}")
    return np.log(x.astype(float)).astype(x.dtype)
""",
}


def write_backend(project, *ops):
    project.write("mine.py", HEAD + "".join(f"{KERNELS[op]}backend.op('{op}', 'f32')(kernel)\n" for op in ops))


@pytest.mark.parametrize("op", KERNELS)
def test_a_draft_holds_on_another_seed_and_hides_no_new_bug(project, op):
    write_backend(project, op)
    project.optest(*RUN, status=1)
    project.write("mine.known.yaml", project.optest("known", "--seeds", "3"))
    assert "Stale" not in project.optest(*RUN, "--seed", "41")
    assert "xfail" in project.statuses().values()
    project.optest(*RUN, env={"NEW": "1"}, status=1)


def test_a_kernel_that_changed_since_the_run_adds_nothing_to_its_draft(project):
    write_backend(project, "exp")
    project.optest(*RUN, "--check", "values", status=1)
    draft = project.optest("known", env={"NEW": "1"})
    assert "no longer fails as it did" in draft
    project.write("mine.known.yaml", draft)
    project.optest(*RUN, "--check", "values")
    project.optest(*RUN, "--check", "values", env={"NEW": "1"}, status=1)


LOOSE = """
# Ours.
failures:
  - &clamp
    op: exp
    checks: values
    where: {x: [80, inf]}  # the unit's range
    reason: "It saturates."

  # Not run below.
  - {<<: *clamp, op: log, where: {x: 0, got: 0}}
"""


def test_tightening_keeps_reasons_and_comments_and_takes_in_no_new_bug(project):
    write_backend(project, "exp")
    file, run = project.write("mine.known.yaml", LOOSE), (*RUN, "--check", "values")
    tighten = ("known", "--tighten", file, "--seeds", "1")
    project.optest(*run, status=1)
    assert "1 entries tightened, and 1 drafted" in project.optest(*tighten)
    for kept in ("# Ours.", "# the unit's range", '"It saturates."', "# Not run below.", "{x: [80, inf]}"):
        assert kept in file.read_text()
    project.optest(*run, "--seed", "9")
    assert "It saturates." in project.results()["exp-mine-float32-values"]["known"]

    assert "wrong in another way" in project.optest(*run, env={"NEW": "1"}, status=1)
    before = file.read_text() + "  # The end.\n"
    file.write_text(before)
    assert "and 1 drafted" in project.optest(*tighten, env={"NEW": "1"})
    file.write_text(before)
    assert "and 0 drafted" in project.optest(*tighten, "--redraw", env={"NEW": "1"})
    assert all(kept in file.read_text() for kept in ("# Not run below.", "# The end."))
    project.optest(*run, env={"NEW": "1"})
    project.optest(*run, status=1)


def test_a_file_of_a_thousand_entries_loads(project):
    write_backend(project, "log")
    entry = f"  - {{op: log, checks: shapes, kind: raised, message: no tile, reason: {'why ' * 80}}}\n"
    project.write("mine.known.yaml", "failures:\n" + entry * 1000)
    assert "1 known failures" in project.optest(*RUN, "--check", "shapes", "-j", "1")
    project.write("mine.known.yaml", "#" * (8 << 20) + "\n")
    assert "limit of 8,192 KiB" in project.optest(*RUN, status=2)
