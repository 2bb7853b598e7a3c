"""Results do not depend on how a run is split up."""

import getpass
import os
import shutil
import socket
import subprocess
import sys
import time

import pytest
from requirements import needs_program

BACKEND = """
import numpy as np, optest
from scipy import special
backend = optest.Backend("mine")
backend.op("exp", ["float32", "float16"])(np.exp)
backend.op("softmax", "float32")(lambda x, axis=-1: special.softmax(x, axis) * np.float32(1.001))
backend.op("normal", "float64")(lambda mean, std, seed: np.asarray(np.random.default_rng(seed).normal(mean, std)))
"""
RUN = ("run", "--backend", "mine.py")


def shard(project, part, out, *more):
    process = project.start("optest", *RUN, "--shard", part, "--out", out, *more)
    process.communicate()
    assert process.returncode in (0, 1)


def test_merged_shards_equal_a_serial_run_and_bad_sets_are_refused(project):
    project.write("mine.py", BACKEND)
    project.optest(*RUN, "-j", "1", "--out", "serial", status=1)
    for i in (1, 2, 3):
        shard(project, f"{i}/3", f"s{i}")
    project.optest("merge", "s3", "s1", "s2", "--out", "all", status=1)
    assert project.report("all")["results"] == project.report("serial")["results"]

    project.optest(*RUN, "--op", "softmax", "--check", "memory", "--out", "few", status=1)
    assert project.results("few").items() <= project.results("serial").items()

    shutil.copytree(project.path / "s2", project.path / "copy")
    shard(project, "3/3", "seeded", "--seed", "1")
    shard(project, "3/3", "narrower", "--op", "exp")
    for sources, words in [
        (["s1", "s2"], "3/3 is missing"),
        (["s1", "s2", "s3", "copy"], "2/3 is repeated"),
        (["s1", "s2", "s3", "s3"], "repeated"),
        (["s1", "s2", "s3", "few"], "repeated"),
        (["s1", "s2", "seeded"], "differ in seed"),
        (["s1", "s2", "narrower"], "mismatched"),
    ]:
        assert words in project.optest("merge", *sources, "--out", "bad", status=2)
    assert not (project.path / "bad").exists()


def test_workers_get_one_blas_thread(project):
    check = "assert os.environ['OPENBLAS_NUM_THREADS'] == os.environ['OMP_NUM_THREADS'] == '1'"
    project.write(
        "b.py", f"import os, optest\n{check}\nb = optest.Backend('b')\nb.op('negative', 'int8')(lambda x: -x)"
    )
    clean = {name: value for name, value in os.environ.items() if not name.endswith("_THREADS")}
    subprocess.run(
        [sys.executable, "-m", "optest", "run", "--backend", "b.py"], cwd=project.path, env=clean, check=True
    )


@pytest.fixture
def ssh_config(tmp_path_factory):
    """A real sshd on the loopback address, which lets this user in with a key made for the test."""
    sshd = needs_program("sshd")
    folder = tmp_path_factory.mktemp("ssh")
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\n"
        "StrictModes no\nPasswordAuthentication no\nUsePAM no\nPidFile none\n"
    )
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "config").write_text(
        f"Host worker\nHostName 127.0.0.1\nPort {port}\nUser {getpass.getuser()}\nIdentityFile {folder}/user\n"
        f"UserKnownHostsFile {folder}/known_hosts\nBatchMode yes\n"
    )
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    server = subprocess.Popen([sshd, "-D", "-e", "-f", folder / "sshd_config"])
    try:
        for _ in range(100):
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        yield folder / "config"
    finally:
        server.terminate()
        server.wait()


def test_results_travel_from_ssh_workers_without_a_shared_disk(project, ssh_config):
    for copy in (".", "remote"):
        project.write(f"{copy}/mine.py", BACKEND)
        project.write(f"{copy}/pyproject.toml", '[tool.pytest.ini_options]\ntestpaths = ["tests"]')
        project.write(
            f"{copy}/tests/test_it.py",
            "import optest\n@optest.parametrize('../mine.py')\ndef test(op_test):\n    op_test.verify()",
        )
    worker = f"2*ssh=-F {ssh_config} worker//python={sys.executable}//chdir={project.path / 'remote'}"
    project.pytest("--dist", "load", "--tx", worker, "--optest-out", "gathered", status=1)
    project.optest(*RUN, status=1)
    assert project.results("gathered") == project.results()
    assert not (project.path / "remote/gathered").exists()
