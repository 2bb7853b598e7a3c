"""`junit.xml`, for CI systems."""

from xml.etree import ElementTree

from ..results.records import Result, Run, left_out
from .causes import replay_command
from .text import inert

_TAGS = {"fail": "failure", "crash": "failure", "timeout": "failure", "error": "error"}
_TAGS |= dict.fromkeys(["xfail", "unsupported", "skip"], "skipped")


def _text(run: Run, result: Result, folder: object) -> str:
    commands = (replay_command(run, result, each, folder) for each in result.findings)
    return "\n".join([result.message, *(f"Replay: {each}" for each in commands if each)])


def render(run: Run, folder: object) -> str:
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="optest")
    rows = [(f"{r.backend}.{r.op}", r.id, str(r.status), _text(run, r, folder), left_out([r])) for r in run.results]
    if not run.complete:
        rows.append(("optest", "run-completed", "error", "The run ended before every check had a result.", ""))
    for group, name, status, message, partial in rows:
        case = ElementTree.SubElement(suite, "testcase", classname=inert(group), name=inert(name))
        if status in _TAGS:
            text = inert(message)
            ElementTree.SubElement(case, _TAGS[status], type=status, message=text.partition("\n")[0]).text = text
        if partial:
            ElementTree.SubElement(case, "system-out").text = inert(partial)
    suite.set("tests", str(len(rows)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(sum(_TAGS.get(row[2]) == tag for row in rows)))
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=False) + "\n"
