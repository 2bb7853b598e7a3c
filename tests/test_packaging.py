import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# The oldest runtime has no Attention, and holds bfloat16 only to move it.
ONNX_SAMPLE = ("--op", "add,concat,attention", "--dtype", "float32,bfloat16", "--check", "values")


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """A copy, so that no stale build folder of the checkout is shipped."""
    copy = tmp_path / "source"
    for name in ("optest", "ops", "specs"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    return copy


def wheel_of(source):
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", source / "dist", source)
    (wheel,) = (source / "dist").glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0].split("-")[0] for name in names} == {"optest"}
    for folder, prefix in (("optest", ""), ("ops", "optest/"), ("specs", "optest/")):
        files = [each for each in (source / folder).rglob("*") if each.is_file()]
        assert {prefix + str(each.relative_to(source)) for each in files} <= set(names)
    return wheel


def git_url_of(source):
    for command in (["init"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m."]):
        call("git", *command, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel_of, git_url_of])
def test_an_installed_copy_runs_outside_the_checkout(tmp_path, source, package):
    python = tmp_path / "env/bin/python"
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", package(source))
    shutil.rmtree(source)
    # The dependencies are borrowed through a path file, which does not bring the editable install along.
    packages = Path(call(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip())
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert not {"ops", "specs"} & set(os.listdir(packages))
    optest = python.with_name("optest")
    assert "Passed" in call(optest, "run", "--op", "digamma", "--op", "softmax", "--dtype", "bf16", cwd=tmp_path)
    assert "workflows" in call(optest, "init", cwd=tmp_path)


def floors(extra=None):
    """The dependencies, or those of one extra, each pinned to the oldest release that pyproject.toml admits."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    requirements = project["optional-dependencies"][extra] if extra else project["dependencies"]
    assert all(">=" in each for each in requirements), "a dependency has no floor"
    return [each.replace(">=", "==") for each in requirements]


@pytest.mark.skipif(not os.environ.get("OPTEST_REQUIRE_ALL"), reason="it downloads old releases, so it is left to CI")
@pytest.mark.skipif(sys.version_info >= (3, 13), reason="the oldest releases have no wheels for this Python")
def test_the_oldest_admitted_releases_work(tmp_path, source):
    python, project = tmp_path / "env/bin/python", tmp_path / "project"
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    install = (sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", "--only-binary", ":all:")
    call(*install, wheel_of(source), *floors(), *floors("onnxruntime"))
    project.mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "PYTHONPATH"))}

    def run(program, *arguments):
        return call(python.with_name(program), *arguments, cwd=project, env=environment)

    assert "--backend" in run("optest", "run", "--help")
    sample = ("--op", "digamma,softmax,normal,tanh", "--dtype", "float32,bfloat16", "-j", "1")
    assert "Passed" in run("optest", "run", *sample, "--out", "cpu")
    assert "Passed" in run("optest", "run", "--backend", "onnxruntime", *ONNX_SAMPLE, "-j", "1", "--out", "onnx")
    run("optest", "diff", "cpu", "cpu")
    run("optest", "schema")
    run("optest", "init")
    run("optest", "lint")
    assert "Passed" in run("optest", "run", "-j", "1")
    assert " passed" in run("pytest", "-n", "1", "--optest-out", "from-pytest")
    assert (project / "from-pytest/index.html").exists()
