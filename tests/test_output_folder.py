"""The output folder loses nothing: not a user's files, not the last report, and not a killed run's results."""

import json
import os
import resource
import shutil
import signal

import pytest
from conftest import Project

BACKEND = """
import os, signal, numpy as np, optest
backend = optest.Backend("mine")
backend.op("abs", "int8")(np.abs)

@backend.op("negative", "int8")
def negative(x):
    exec(compile(os.environ.get("HABIT", ""), "habit", "exec"))
    return x if os.environ.get("WRONG") else -x
"""
TEST = "import optest\n@optest.parametrize('mine.py', dtypes='int8')\ndef test(op_test):\n    op_test.verify()"
RUN = ("run", "--backend", "mine.py", "--dtype", "int8", "--check", "memory", "--in-process")
FILES = ("index.html", "junit.xml", "results.json", "summary.md")
KILLED = {"env": {"HABIT": "os.kill(os.getpid(), signal.SIGKILL)"}, "status": -signal.SIGKILL}
WRONG = {"env": {"WRONG": "1"}, "status": 1}


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("template"))
    project.write("mine.py", BACKEND)
    project.write("test_mine.py", TEST)
    project.optest(*RUN)
    return project.path


@pytest.fixture
def reported(project, template):
    """A project with a passing report."""
    shutil.copytree(template, project.path, dirs_exist_ok=True)
    return project


def contents(folder, pattern="*"):
    return {each.name: each.read_bytes() for each in folder.glob(pattern)}


def journals(project):
    return list(project.path.glob("reports/.optest-journal-*"))


def test_no_command_overwrites_a_user_s_files(reported):
    for name in FILES:
        reported.write(f"site/{name}", "mine")
    before, habit = contents(reported.path / "site"), {"HABIT": "open('worked', 'w').close()"}
    for command in (RUN, ("sweep", "negative", "--backend", "mine.py", "--dtype", "int8"), ("merge", "reports")):
        assert "did not write" in reported.optest(*command, "--out", "site", status=2, env=habit)
    assert "did not write" in reported.optest("report", "reports", "--out", "site", status=2)
    assert "did not write" in reported.pytest("--optest-out", "site", status=4, env=habit)
    assert contents(reported.path / "site") == before
    assert not (reported.path / "worked").exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("index.html", '<!doctype html>\n<html lang="en">\n<head>\n<title>On my optest report</title>'),
        ("summary.md", "## optest: Passed\n\nand here is what I make of that"),
        ("junit.xml", '<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="optest" tests="1"/>'),
        ("results.json", '{"results":[{"id":"matmul","seconds":1}]}'),
        ("results.json", '{"step": 1}\n{"step": 2}\n'),
        ("results.json", "my notes"),
    ],
)
def test_one_file_of_the_user_s_in_a_report_is_kept(reported, name, text):
    shutil.copytree(reported.path / "reports", reported.path / "out")
    file = reported.write(f"out/{name}", text)
    assert f"out holds {name}," in reported.optest("merge", "reports", "--out", "out", status=2)
    assert file.read_text() == text


def test_a_file_that_appears_during_the_run_is_kept_and_so_are_the_results(reported):
    habit = {"HABIT": "open('new/summary.md', 'w').write('mine')"}
    assert "optest report new --out DIR" in reported.optest(*RUN, "--out", "new", status=2, env=habit)
    assert contents(reported.path / "new", "[!.]*") == {"summary.md": b"mine"}
    reported.optest("report", "new", "--out", "other")
    assert reported.results("other") == reported.results()


DAMAGE = {
    "emptied": lambda name, content: b"",
    "cut early": lambda name, content: content[:25],
    "cut late": lambda name, content: content[:330],
    "zeroed": lambda name, content: bytes(len(content)),
    "CRLF": lambda name, content: content.replace(b"\n", b"\r\n"),
    "reformatted": lambda name, content: json.dumps(json.loads(content), indent=1).encode() if "json" in name else None,
    "garbled": lambda name, content: b"{oops" if "json" in name else content,
    "half deleted": lambda name, content: None if "json" in name else content,
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=list(DAMAGE))
def test_our_own_damaged_report_is_replaced(reported, damage):
    for name, content in contents(reported.path / "reports").items():
        if (left := damage(name, content)) is not None:
            reported.write(f"out/{name}", left)
    reported.optest("merge", "reports", "--out", "out")
    assert reported.results("out") == reported.results()


def test_a_run_with_no_results_leaves_the_folder_as_it_was(reported):
    before = contents(reported.path / "reports")
    reported.pytest("--optest-out", "reports", "-k", "flaot32", status=5)
    reported.pytest("--optest-out", "new/deep", "--fixtures")
    reported.optest(*RUN, "--op", "negative", env={"HABIT": "os.kill(os.getpid(), signal.SIGINT)"}, status=130)
    assert contents(reported.path / "reports") == before
    assert not (reported.path / "new").exists()

    reported.optest(*RUN, "--op", "negative", **KILLED)
    assert "Incomplete" in reported.optest("report", "reports", status=1)
    assert contents(reported.path / "reports", "[!.]*") == before


@pytest.mark.parametrize("is_from_the_first_release", [False, True])
def test_the_latest_run_is_found_without_file_times(reported, is_from_the_first_release):
    stored = reported.report()
    stored["environment"]["started"] = f"{2001 if is_from_the_first_release else 2999}-01-01 00:00:00 UTC"
    reported.write("reports/results.json", json.dumps(stored))
    reported.optest(*RUN, **KILLED)
    (journal,) = journals(reported)
    lines = journal.read_bytes().splitlines(keepends=True)
    saved = b"".join(line for line in lines if not (is_from_the_first_release and line.startswith(b"place")))
    journal.write_bytes(saved)
    os.utime(journal, (0, 0))
    assert "Incomplete: 1 passed" in reported.optest("report", "reports", "--out", "seen", status=1)

    reported.optest(*RUN, **WRONG)
    assert not journals(reported)
    journal.write_bytes(saved)  # as when one artifact is unpacked over another
    assert "Failed: 1 passed, 1 failed" in reported.optest("report", "reports", status=1)


def test_a_killed_run_s_journal_lasts_until_a_later_run_finishes(reported):
    reported.optest(*RUN, "--seed", "1", **KILLED)
    reported.optest(*RUN, "--seed", "2", **KILLED)
    reported.optest(*RUN, "--op", "negative", **KILLED)
    reported.optest("report", "reports/results.json")
    reported.optest("report", "reports", "--out", "seen", status=1)
    assert reported.report("seen")["seed"] == 2

    reported.optest(*RUN, "--out", "elsewhere", "--op", "abs")
    reported.optest("merge", "elsewhere", "--out", "reports")
    reported.optest("report", "reports")
    assert len(journals(reported)) == 3
    reported.optest(*RUN)
    assert not journals(reported)


@pytest.mark.parametrize("room", [100, 4_000, 20_000])
def test_a_full_disk_leaves_the_earlier_report_whole(reported, room):
    """A limit on the size of a file stands in for it: too small for the journal's start, its end, and the page."""
    before = contents(reported.path / "reports")
    output = reported.optest(
        *RUN,
        "--seed=1",
        env={"WRONG": "1", "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        status=2,
    )
    (line,) = output.splitlines()
    assert "cannot write to reports: File too large" in line
    assert contents(reported.path / "reports", "[!.]*") == before
    assert not list(reported.path.glob("reports/*.tmp"))
    verdict = {100: "Passed", 4_000: "Incomplete: 1 passed", 20_000: "Failed: 1 passed, 1 failed"}[room]
    assert verdict in reported.optest("report", "reports", status=int(room > 100))


def test_a_kernel_that_changes_folder_does_not_move_the_report(reported):
    (reported.path / "away").mkdir()
    reported.optest(*RUN, env={"WRONG": "1", "HABIT": f"os.chdir({str(reported.path / 'away')!r})"}, status=1)
    assert not list((reported.path / "away").iterdir())
    assert "optest replay reports negative" in (reported.path / "reports/junit.xml").read_text()


def test_names_that_are_not_utf_8_reach_every_file(reported):
    out = os.fsdecode(b"caf\xe9")
    reported.optest(*RUN, "--out", out, env={"HABIT": r"raise OSError(os.fsdecode(b'/caf\xe9/k.so'))"}, status=1)
    assert all(content.decode() for content in contents(reported.path / out).values())
    assert r"/caf\udce9/k.so" in reported.optest("merge", out, "--out", "merged", status=1)
