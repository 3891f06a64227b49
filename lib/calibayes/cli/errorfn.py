"""``calibayes errorfn``: the precision of a set of measurements."""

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
            help="The measurements. By default 'value', or the only numeric column.",
        ),
    ] = None,
    centre: Annotated[
        float | None,
        typer.Option("--centre", "--center", metavar="X", help="The true value, if it is not zero."),
    ] = None,
    unknown_centre: Annotated[
        bool,
        typer.Option(
            "--unknown-centre", "--unknown-center", help="Measure the scatter about the data's own mean."
        ),
    ] = False,
    censored: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A column that is 1 where the error is at least as large as recorded. "
            "By default 'censored', if there is one.",
        ),
    ] = None,
    prior: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="jeffreys (the default), uniform, maxwell, rayleigh, chi or half-normal."
        ),
    ] = None,
    hyper: Annotated[
        float | None,
        typer.Option(metavar="X", help="The constant of a maxwell, rayleigh, chi or half-normal prior."),
    ] = None,
    elicit: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="LOW HIGH", help="Use the prior with these 5% and 95% quantiles of omega."),
    ] = None,
    loss: Annotated[
        str, typer.Option(metavar="NAME", help="entropy, squared-error, quadratic or precautionary.")
    ] = "entropy",
    level: Annotated[float, typer.Option(metavar="P", help="The level of the intervals.")] = 0.95,
    sheet: Sheet = None,
    decimal: Decimal = None,
    sep: Sep = None,
    header: Header = None,
    json: Json = False,
    out: Out = None,
    report: Report = None,
) -> None:
    """Estimate the precision of measurements, and check the fit.

    An error is a measurement less the centre. The errors should be independent, with mean zero and standard
    deviation sigma. The precision constant is omega = 1 / (sigma sqrt 2). Intervals allow for heavy tails.

    \b
    Example:
      calibayes errorfn bundled:cavendish --centre 5.514
    """
    from calibayes.analysis.errorfn import Request, run

    request = Request(
        file=file,
        column=column,
        centre=centre,
        unknown_centre=unknown_centre,
        censored=censored,
        prior=prior,
        hyper=hyper,
        elicit=list(elicit) if elicit else None,
        loss=loss,
        level=level,
        sheet=sheet,
        decimal=decimal,
        sep=sep,
        header=header,
    )
    deliver(run(request).findings, json=json, out=out, report=report, request=request, inputs=[file])
