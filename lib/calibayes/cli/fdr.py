"""``calibayes fdr``: which of many tests are discoveries."""

from typing import Annotated

import typer

from calibayes.cli.common import Decimal, File, Header, Json, Out, Report, Sep, Sheet, deliver


def command(
    file: File,
    column: Annotated[
        str | None,
        typer.Option(
            "--column",
            "--value",
            metavar="NAME",
            help="The scores or p-values. By default a column with a usual name (z, p, pvalue, t...), "
            "or the only numeric column.",
        ),
    ] = None,
    kind: Annotated[
        str | None,
        typer.Option(metavar="z|t|p", help="What the column holds, if its name and values do not tell."),
    ] = None,
    df: Annotated[
        float | None, typer.Option(metavar="X", help="The degrees of freedom of t statistics.")
    ] = None,
    null: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="For scores: empirical (the default) fits the null to them, and theoretical takes N(0, 1).",
        ),
    ] = None,
    threshold: Annotated[
        float, typer.Option(metavar="P", help="Call the tests whose local fdr is below this.")
    ] = 0.2,
    label: Annotated[
        str | None, typer.Option(metavar="NAME", help="The tests' names. By default the first text column.")
    ] = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    sep: Sep = None,
    header: Header = None,
    json: Json = False,
    out: Out = None,
    report: Report = None,
) -> None:
    """Find the discoveries among many scores or p-values.

    The file has a z-score, a t statistic or a p-value in each row.
    Each test gets a local false discovery rate (the probability that it is null) and a q-value.

    \b
    Examples:
      calibayes fdr bundled:golub_scores
      calibayes fdr bundled:golub_scores --column p
    """
    from calibayes.analysis.fdr import Request, run

    request = Request(
        file=file,
        column=column,
        kind=kind,
        df=df,
        null=null,
        threshold=threshold,
        label=label,
        sheet=sheet,
        decimal=decimal,
        sep=sep,
        header=header,
    )
    deliver(run(request).findings, json=json, out=out, report=report, request=request, inputs=[file])
