import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

from optest.runner.workers.machine import single_threaded

os.environ.update(single_threaded())


@dataclass
class Project:
    """A user's folder, with optest and pytest run in it as real processes."""

    path: Path

    def write(self, name, text):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return file

    def start(self, module, *arguments, **options):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        return subprocess.Popen(
            command,
            cwd=self.path,
            env=environment | options.pop("env", {}),
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options},
        )

    def run(self, module, *arguments, status=0, **options):
        process = self.start(module, *arguments, **options)
        try:
            output = process.communicate(timeout=600)[0]
        finally:
            process.kill()
        assert process.returncode == status, output
        return output

    def optest(self, *arguments, **options):
        return self.run("optest", *arguments, **options)

    def pytest(self, *arguments, **options):
        return self.run("pytest", "-q", "-p", "no:cacheprovider", *arguments, **options)

    def report(self, folder="reports"):
        def refuse(constant):
            raise AssertionError(f"{constant} is not strict JSON")

        return json.loads((self.path / folder / "results.json").read_text(), parse_constant=refuse)

    def results(self, folder="reports"):
        return {each["id"]: each for each in self.report(folder)["results"]}

    def statuses(self, folder="reports"):
        return {name: each["status"] for name, each in self.results(folder).items()}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
