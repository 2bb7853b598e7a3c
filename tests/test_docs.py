"""The docs' examples run, in order, in an empty folder for each page.

A block whose first line is a comment with a file name is saved as that file. Any other Python block is run. In a
console block, each command is run, and each line shown must be in its output.
"""

import json
import re
import shlex
from pathlib import Path

import jsonschema
import pytest

from optest.spec import yaml_file
from optest.spec.model import Spec

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if {"python", "console"} & dict(blocks(p)).keys()], ids=lambda p: p.name
)
def test_the_examples_run(project, page):
    for language, code in blocks(page):
        if name := re.match(r"# ([\w/.]+\.(py|yaml|toml))\n", code):
            project.write(name[1], code)
        elif language == "python":
            project.write("example.py", code)
            project.run("example")
        for command, *shown in (each.splitlines() for each in code.split("$ ")[1:] if language == "console"):
            program, *arguments = shlex.split(command)
            module = [arguments[0].removesuffix(".py")] if program == "python" else [program, *arguments]
            process = project.start(*module)
            output = process.communicate()[0]
            assert shown or process.returncode == 0, output
            for part in (part.strip() for line in shown for part in line.split("...")):
                assert part in output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [each for each in targets if not (page.parent / each).exists()] == []


def test_the_schema_is_current_and_fits_the_catalogue(project):
    schema = json.loads((ROOT / "docs/spec.schema.json").read_text())
    assert schema == json.loads(project.optest("schema"))
    validator = jsonschema.Draft202012Validator(schema)
    for path in ROOT.glob("specs/*/*.yaml"):
        validator.validate(yaml_file.read(path))
    assert not validator.is_valid({"op": "x", "reference": "numpy.exp", "inputs": {"x": {"rnage": [0, 1]}}})
    assert not validator.is_valid({"op": "x", "inputs": ["x"]})


def test_every_key_of_a_spec_is_documented():
    text = (ROOT / "docs/specs.md").read_text()
    assert [key for key in Spec.model_fields if f"`{key}`" not in text] == []
