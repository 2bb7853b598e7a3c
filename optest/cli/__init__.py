"""The command line. Commands import what they need when they run, so `--help` stays quick."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..errors import UsageError
from ..report.text import inert
from ..runner.workers.machine import single_threaded

app = typer.Typer(
    help="A conformance harness for tensor ops.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Backends = Annotated[list[str] | None, typer.Option("--backend", metavar="NAME|FILE", help="Default: cpu and cuda.")]
Specs = Annotated[list[str] | None, typer.Option("--specs", metavar="DIR", help="Specs to add to the catalogue.")]
Ops = Annotated[list[str] | None, typer.Option("--op", metavar="NAME", help="Only this op.")]
ShardOption = Annotated[str | None, typer.Option(metavar="I/N", help="Only this part, counted from 1.")]
Baseline = Annotated[Path | None, typer.Option(metavar="DIR", help="An earlier run for the report to compare with.")]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder that a run wrote.")]
LastRun = Annotated[Path | None, typer.Argument(metavar="[DIR]", help="A run's folder. Default: reports.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Where the report goes. Default: reports.")]
Jobs = Annotated[int | None, typer.Option("-j", "--jobs", min=1, help="Worker processes. Default: the usable cores.")]
Timeout = Annotated[float | None, typer.Option(metavar="SECONDS", help="For one call of a kernel. Default: 60.")]


@app.command()
def run(
    backends: Backends = None,
    specs: Specs = None,
    ops: Ops = None,
    dtypes: Annotated[list[str] | None, typer.Option("--dtype", metavar="DTYPE", help="Only this dtype.")] = None,
    checks: Annotated[list[str] | None, typer.Option("--check", metavar="CHECK", help="Only this check.")] = None,
    seed: Annotated[int | None, typer.Option(help="Default: 0.")] = None,
    effort: Annotated[str | None, typer.Option(help="quick, standard or thorough. Default: standard.")] = None,
    jobs: Jobs = None,
    timeout: Timeout = None,
    memory_limit: Annotated[float | None, typer.Option(metavar="GIB", help="For one worker.")] = None,
    in_process: Annotated[bool, typer.Option("--in-process", help="No workers, so that pdb works.")] = False,
    shard: ShardOption = None,
    out: Out = None,
    baseline: Baseline = None,
) -> None:
    """Hold backends to their specs, and write a report. Options that select can be repeated."""
    from .options import merged
    from .running import run_suite

    settings = merged(
        backends=backends,
        specs=specs,
        ops=ops,
        dtypes=dtypes,
        checks=checks,
        seed=seed,
        effort=effort,
        jobs=jobs,
        timeout=timeout,
        memory_limit=memory_limit,
        out=out and str(out),
    )
    raise typer.Exit(run_suite(settings, in_process, shard, baseline))


@app.command()
def sweep(
    op: str,
    backends: Annotated[list[str] | None, typer.Option("--backend", metavar="NAME|FILE", help="Default: cpu.")] = None,
    specs: Specs = None,
    dtype: Annotated[str, typer.Option(help="32 bits or fewer for one input, and 16 or fewer for two.")] = "float32",
    jobs: Jobs = None,
    timeout: Timeout = None,
    shard: ShardOption = None,
    out: Out = None,
) -> None:
    """Judge an elementwise op on every bit pattern."""
    from .options import merged
    from .sweeping import sweep_op

    settings = merged(backends=backends, specs=specs, jobs=jobs, timeout=timeout, out=out and str(out))
    raise typer.Exit(sweep_op(settings, op, dtype, shard))


@app.command()
def replay(
    source: Folder,
    result: Annotated[str, typer.Argument(metavar="ID", help="Such as exp-mine-float32-values.")],
    finding: Annotated[int, typer.Option(min=1, help="Which of the result's findings.")] = 1,
    backends: Backends = None,
    specs: Specs = None,
    test: Annotated[str | None, typer.Option(metavar="FILE::NAME", help="The pytest test that ran it.")] = None,
    script: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a script in place of running.")] = None,
) -> None:
    """Run one failure's saved case again, in this process. Exit 1 while it fails."""
    from . import replaying
    from .options import merged

    raise typer.Exit(replaying.replay(source, result, finding, merged(backends=backends, specs=specs), test, script))


@app.command()
def merge(
    sources: Annotated[list[Path], typer.Argument(metavar="DIR...", help="The folder of every shard.")],
    out: Out = None,
    baseline: Baseline = None,
) -> None:
    """Put shards together into one report."""
    from . import stored
    from .options import stored_folder

    raise typer.Exit(stored.merge(sources, stored_folder(out), baseline))


@app.command()
def report(source: LastRun = None, out: Out = None, baseline: Baseline = None) -> None:
    """Write a folder's report again, from its results or from what a killed run left."""
    from . import stored
    from .options import stored_folder

    raise typer.Exit(stored.report(stored_folder(source), out, baseline))


@app.command()
def diff(old: Path, new: Path) -> None:
    """List new failures, lost coverage, lost accuracy and fixes. Exit 1 on a regression."""
    from . import stored

    raise typer.Exit(stored.diff(old, new))


@app.command()
def known(
    sources: Annotated[list[Path] | None, typer.Argument(metavar="[DIR]...", help="Runs. Default: reports.")] = None,
    backend: Annotated[str | None, typer.Option(metavar="NAME", help="Only this backend's failures.")] = None,
    tighten: Annotated[Path | None, typer.Option(metavar="FILE", help="Rewrite this file, keeping reasons.")] = None,
    redraw: Annotated[bool, typer.Option("--redraw", help="Let its entries take in new ways of failing.")] = False,
    seeds: Annotated[int, typer.Option(min=0, help="Run the failing checks on this many more seeds.")] = 8,
    jobs: Jobs = None,
) -> None:
    """Print a draft known-failures file for the failures of some runs, or tighten a file by them."""
    from . import knowing
    from .options import merged, stored_folder

    knowing.known(merged(jobs=jobs), sources or [stored_folder(None)], backend, tighten, redraw, seeds)


@app.command("list")
def list_ops(backends: Backends = None, specs: Specs = None) -> None:
    """List the ops and the backends. With --backend, list what that backend implements."""
    from .listing import show
    from .options import merged

    show(merged(specs=specs).specs, backends or [])


@app.command()
def lint(
    folders: Annotated[list[str] | None, typer.Argument(metavar="[DIR]...", help="Default: the project's.")] = None,
    ops: Ops = None,
    jobs: Jobs = None,
) -> None:
    """Check specs against themselves and against generic wrong kernels."""
    from .linting import lint_specs
    from .options import merged

    settings = merged(jobs=jobs)
    chosen = {"specs": tuple(folders or settings.specs), "ops": tuple(ops or ())}
    raise typer.Exit(lint_specs(settings.model_copy(update=chosen)))


@app.command()
def schema() -> None:
    """Print the JSON Schema of a spec, for editors."""
    import json

    from ..spec import schema

    print(json.dumps(schema.schema(), indent=2))


@app.command()
def init(folder: Annotated[Path, typer.Argument(help="Where the project goes.")] = Path()) -> None:
    """Start a working project: a spec, a backend, a test and a CI workflow."""
    from .scaffold import create

    create(folder)


def main() -> None:
    os.environ.update(single_threaded())  # before NumPy loads its BLAS
    try:
        app(prog_name="optest")
    except (UsageError, OSError) as error:
        print(f"optest: {inert(error)}", file=sys.stderr)
        sys.exit(2)
