"""`index.html`: one offline page."""

from jinja2 import Environment, PackageLoader

from ..results import FAILING, STATUSES, Result, Run
from . import summary
from .text import inert

_SEVERITY = sorted(STATUSES, key=lambda status: (status not in FAILING, status != "xfail", STATUSES.index(status)))


def render(run: Run) -> str:
    cells: dict[tuple[str, str, str], list[Result]] = {}
    for result in run.results:
        cells.setdefault((result.op, result.backend, result.dtype), []).append(result)
    environment = Environment(loader=PackageLoader("optest.report"), autoescape=True, finalize=inert)
    return environment.get_template("index.html").render(
        headline=summary.headline(run),
        remarks=summary.remarks(run),
        ops=list(dict.fromkeys(op for op, _, _ in cells)),
        columns=sorted({(backend, dtype) for _, backend, dtype in cells}),
        statuses={key: min((each.status for each in results), key=_SEVERITY.index) for key, results in cells.items()},
        failures=[each for each in run.results if each.failed],
    )
