"""`optest replay`."""

import faulthandler
import sys
from functools import partial
from pathlib import Path
from typing import Any

from ..diagnosis import messages, saved, script
from ..errors import DeviceError, SpecFault, Unsupported, UsageError, describe, unknown
from ..formats import dtypes
from ..lookup import within_test
from ..paths import relative
from ..report import folder
from ..results.records import Finding, Result
from ..runner import execute
from ..runner.op_test import OpTest
from ..runner.settings import Settings
from .terminal import say


def _saved_finding(source: Path, name: str, number: int, test: str | None) -> tuple[Result, Finding]:
    run = folder.read(source)
    failed = {each.id: each for each in run.results if any(f.saved for f in each.findings)}
    # pytest prints a command before it knows that another item has the same key.
    variants = (each for each in failed.values() if each.key.id == name)
    result = failed.get(name) or next((r for r in variants if run.replay_options.get(r.id) == ["--test", test]), None)
    if result is None:
        raise unknown("failure", name, failed) if failed else UsageError(f"{source} holds no failure to replay")
    if number > len(result.findings) or result.findings[number - 1].saved is None:
        raise UsageError(f"{name} has no saved finding {number}; it has {len(result.findings)}")
    return result, result.findings[number - 1]


def replay(source: Path, name: str, number: int, settings: Settings, test: str | None, script_path: Path | None) -> int:
    result, finding = _saved_finding(source, name, number, test)
    work = partial(_replay, result, finding, settings, test, script_path and script_path.absolute())
    return within_test(result.key, settings.backends, settings.specs, test, work)


def _replay(
    result: Result, finding: Finding, settings: Settings, test: str | None, script_path: Path | None, found: OpTest
) -> int:
    assert finding.saved
    name, subject, case = result.id, found.subject(result.key), saved.load(finding.saved, result.dtype)
    if len(case.inputs) != len(subject.spec.inputs) or case.attributes.keys() - subject.spec.attributes.keys():
        raise UsageError(f"the saved case does not fit the spec of {result.op}, which must have changed since")
    if reason := execute.reason_not_to_run(subject, result.key) or execute.reason_the_device_gives(subject, result.key):
        raise UsageError(f"cannot replay {name}: {reason.message}")
    if script_path:
        sources = {"backends": list(map(relative, settings.backends)), "specs": list(map(relative, settings.specs))}
        origin: dict[str, Any] = {"test": test} if test else dict(sources)
        text = script.write(subject, case, finding, origin)
        try:
            with script_path.open("x", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise UsageError(f"cannot write {script_path}: {error.strerror}") from None
        say(f"wrote {relative(str(script_path))}")
        return 0
    if finding.kind in ("crash", "timeout"):
        faulthandler.enable(sys.__stderr__ or sys.stderr)
        say(f"This case {'hung' if finding.kind == 'timeout' else 'crashed'}, and now runs in this process.")
        sys.stdout.flush()
    try:
        failures = execute.replay(subject, case)
    except (DeviceError, SpecFault, Unsupported) as error:
        raise UsageError(f"cannot replay {name}: {describe(error)}") from None
    for failure in failures:
        say(messages.describe(subject, failure).replace("\n", "\n  "))
    shapes = ", ".join(f"{dtypes.of(x).name}{list(x.shape)}" for x in case.inputs)
    say(
        f"{name}: this case, {shapes}, {'still fails' if failures else 'now passes'}", fg="red" if failures else "green"
    )
    return int(bool(failures))
