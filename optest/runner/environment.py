"""The facts about a run that a reader needs to repeat it."""

import datetime
import platform
import subprocess
from importlib.metadata import version


def _commit() -> str:
    try:
        command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
        return subprocess.run(command, capture_output=True, text=True, timeout=10).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""


def environment() -> dict[str, str]:
    facts = {
        "started": datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%d %H:%M:%S UTC"),
        "commit": _commit(),
        "platform": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        **{name: version(name) for name in ("optest", "numpy", "scipy", "ml_dtypes")},
    }
    return {name: value for name, value in facts.items() if value}
