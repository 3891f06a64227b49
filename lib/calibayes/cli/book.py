"""The commands that make a book: ``build``, ``run``, ``compare`` and ``new``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from calibayes.book.build import Plan

Profile = Annotated[
    str, typer.Option(metavar="quick|paper|precise", help="How many replications the studies get.")
]
Assignments = Annotated[
    list[str] | None,
    typer.Option(
        "-p",
        "--param",
        metavar="[NOTEBOOK.]NAME=VALUE",
        help="Set a parameter in one notebook, in one part, or wherever it occurs. Write a list as [1, 2].",
    ),
]
Params = Annotated[Path | None, typer.Option(metavar="FILE", help="A YAML or JSON file of parameters.")]
Folder = Annotated[Path, typer.Option(metavar="DIR", help="Where everything is written, the cache included.")]
Jobs = Annotated[int | None, typer.Option(metavar="N", min=1, help="How many cores to use.  [default: all]")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run simulations on this Dask scheduler.")
]


def _plan(
    out: Path,
    profile: str,
    params: Path | None,
    assignments: list[str] | None,
    jobs: int | None,
    scheduler: str | None,
) -> Plan:
    from calibayes.book import parameters
    from calibayes.book.build import Plan

    layers = [parameters.from_file(params) if params else {}, parameters.from_options(assignments or [])]
    return Plan(out, profile, layers, jobs, scheduler)


def build(
    profile: Profile = "paper",
    assignments: Assignments = None,
    params: Params = None,
    out: Folder = Path("_build"),
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Execute every notebook, check every claim and render the site.

    \b
    Example:
      calibayes build --profile quick -p seed=7 -p pareto/coverage.replications=5000
    """
    from calibayes.book.build import build_book

    typer.echo(build_book(_plan(out, profile, params, assignments, jobs, scheduler)))


def run(
    notebook: Annotated[str, typer.Argument(metavar="NOTEBOOK", help="Such as pareto/coverage.")],
    profile: Profile = "paper",
    assignments: Assignments = None,
    params: Params = None,
    out: Folder = Path("_build/run"),
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Execute one notebook, and write its page, tables and figures.

    \b
    Example:
      calibayes run pareto/coverage -p replications=2000 -p "sizes=[[5, 5], [50, 50]]"
    """
    from calibayes.book.build import run_chapter

    typer.echo(run_chapter(notebook, _plan(out, profile, params, assignments, jobs, scheduler)))


def compare(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The --out folder of a build or a run.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="That of another.")],
) -> None:
    """Say whether one run reproduces another. The exit status is 1 if a table or a verdict differs.

    \b
    Example:
      calibayes compare _build other-seed
    """
    from calibayes.book.compare import Run, compare

    comparison = compare(Run.read(old), Run.read(new))
    typer.echo(comparison)
    raise typer.Exit(1 if comparison.differences else 0)


def new(folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new or empty folder.")]) -> None:
    """Start a book of your own, with one chapter that builds at once.

    \b
    Example:
      calibayes new my-book && cd my-book && calibayes build
    """
    from calibayes.book import sources

    sources.start_book(folder)
    typer.echo(folder)
    typer.echo("Go into that folder, and run: calibayes build", err=True)
