"""``calibayes audit``: is a method of your own calibrated?"""

from enum import StrEnum
from typing import Annotated

import typer

from calibayes.cli.common import Json, Out, Report, deliver


class Allowed(StrEnum):
    TOO_WIDE = "too-wide"
    UNDECIDED = "undecided"


def command(
    study: Annotated[str, typer.Argument(metavar="STUDY.py", help="A Python script, which is run.")],
    allow: Annotated[
        list[Allowed] | None, typer.Option(help="A verdict that passes too. Give it once for each.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The number of local processes. By default one.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, whose workers do the fits.")
    ] = None,
    checkpoints: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Save progress there, and resume from it.")
    ] = None,
    json: Json = False,
    out: Out = None,
    report: Report = None,
) -> None:
    """Test whether a method of your own is right as often as it says.

    The script leaves results of audit.coverage, audit.ranks or audit.worst_case in its variables.
    The exit status is 0 if all is calibrated, 3 if something is not, and 4 if something is undecided.

    \b
    An example of STUDY.py:
      from calibayes import audit
      def simulate(rng, n):
          return rng.normal(0, 1, n), 0
      def normal(x, level):
          half = 1.96 * x.std(ddof=1) / len(x) ** 0.5
          return x.mean() - half, x.mean() + half
      result = audit.coverage(simulate, normal, {"n": [5, 100]}, rng=1)
    """
    from calibayes.analysis.audit import Request, run

    allowed = tuple(verdict.replace("-", " ") for verdict in allow or ())
    request = Request(study, allowed, jobs, scheduler, checkpoints)
    findings = run(request)
    deliver(findings, json=json, out=out, report=report, request=request, inputs=[study])
    raise typer.Exit(findings.facts["exit_status"])
