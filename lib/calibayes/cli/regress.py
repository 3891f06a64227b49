"""``calibayes regress``: regression with curves, which outliers do not drag."""

from typing import Annotated

import typer

from calibayes.cli.common import Decimal, File, Header, Json, Out, Report, Sep, Sheet, deliver


def command(
    file: File,
    response: Annotated[
        list[str] | None,
        typer.Option("--response", "--responses", metavar="NAME", help="A column to explain."),
    ] = None,
    linear: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A column with a straight effect. Text is taken as categories."),
    ] = None,
    smooth: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A column of numbers or dates whose effect may be curved."),
    ] = None,
    categorical: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A column of categories, even if coded as numbers."),
    ] = None,
    formula: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT",
            help="The model in place of --response, --linear and --smooth, as in 'log(y) ~ a * b + s(x)'. "
            "It is run as Python.",
        ),
    ] = None,
    errors: Annotated[str, typer.Option(metavar="LAW", help="t, nig, or normal for least squares.")] = "t",
    level: Annotated[float, typer.Option(metavar="P", help="The level of the intervals.")] = 0.95,
    validate: Annotated[
        bool, typer.Option("--validate", help="Cross-validate the model against simpler ones.")
    ] = False,
    group: Annotated[
        str | None,
        typer.Option(
            "--group",
            "--groups",
            metavar="NAME",
            help="A column that labels rows which belong together. The intervals allow for it, and the model "
            "is validated on whole groups.",
        ),
    ] = None,
    predict: Annotated[
        str | None, typer.Option(metavar="FILE", help="Predict the rows of this file, with intervals.")
    ] = None,
    export: Annotated[
        str | None,
        typer.Option(
            metavar="TABLE",
            help="What --out writes: coefficients (the default), rows, curves, or predictions (the default "
            "with --predict).",
        ),
    ] = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    sep: Sep = None,
    header: Header = None,
    json: Json = False,
    out: Out = None,
    report: Report = None,
) -> None:
    """Fit a regression with curves, which outliers do not drag.

    It learns how the size of the noise changes, and the intervals allow for that.
    To name several columns, repeat an option or separate the names with commas.

    \b
    Examples:
      calibayes regress bundled:mcycle --formula "accel ~ s(times)"
      calibayes regress bundled:mpg --response cty,hwy --linear year,drv --smooth displ
    """
    from calibayes.analysis.regress import Request, run

    request = Request(
        file=file,
        responses=response or [],
        linear=linear or [],
        smooth=smooth or [],
        categorical=categorical or [],
        formula=formula,
        errors=errors,
        level=level,
        validate=validate,
        group=group,
        predict=predict,
        export=export,
        sheet=sheet,
        decimal=decimal,
        sep=sep,
        header=header,
    )
    deliver(
        run(request).findings,
        json=json,
        out=out,
        report=report,
        request=request,
        inputs=[file, predict] if predict else [file],
    )
