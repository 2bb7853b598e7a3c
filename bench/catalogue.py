"""The whole catalogue, through each front."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from .timing import Row, process

_TEST = "import optest\n@optest.parametrize('cpu')\ndef test(op_test):\n    op_test.verify()"
_TWIN = """
import optest
from optest.ops import portable
from optest.ops.cpu import backend as cpu
backend = optest.Backend("twin", bfloat16="uint16", float8="uint8", validates=True, promotes=True)
portable.register(backend, "numpy", "scipy.special")
"""


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_all.py").write_text(_TEST)
        Path(folder, "twin.py").write_text(_TWIN)
        run = ("optest", "run", "--backend", "cpu")
        parallel = process(folder, *run, "-j", "2", repeats=1)
        yield Row("`optest report` of the catalogue", process(folder, "optest", "report"))
        yield Row("`optest merge` of the catalogue", process(folder, "optest", "merge", "reports", "--out", "merged"))
        yield Row("pytest's collection of the catalogue", process(folder, "pytest", "-q", "--collect-only"))
        yield Row(
            "The catalogue on `cpu`, `-j 2` beside `-j 1`", parallel, process(folder, *run, "-j", "1", repeats=1), 1.8
        )
        through_pytest = process(folder, "pytest", "-q", "-n", "2", "--optest-out", "reports", repeats=1)
        yield Row("The same through `pytest -n 2`, beside `-j 2`", through_pytest, parallel, round(1 / 1.15, 2))
        both = process(folder, "optest", "run", "--backend", "twin.py", "-j", "2", repeats=1)
        yield Row("A second backend in one file, beside the first", both - parallel, parallel, 1)
