"""``calibayes lomax``: the tail risk of losses, lifetimes or extremes."""

from typing import Annotated

import typer

from calibayes.cli.common import Decimal, File, Header, Json, Out, Report, Sep, Sheet, deliver
from calibayes.errors import InputError


def command(
    file: File,
    value: Annotated[
        list[str] | None,
        typer.Option(
            "--value",
            "--column",
            metavar="NAME",
            help="The values. By default 'value'. Repeat it if each group has a column of its own.",
        ),
    ] = None,
    wide: Annotated[bool, typer.Option("--wide", help="Take every numeric column as a group.")] = False,
    group: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The group labels. By default 'group', if there is one."),
    ] = None,
    censored: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A column that is 1 where the real value is larger than recorded. "
            "By default 'censored', if there is one.",
        ),
    ] = None,
    observed: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The opposite coding: a column that is 0 where censored."),
    ] = None,
    deductible: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A column with the amount below which each value would have gone unrecorded. "
            "By default 'deductible', if there is one.",
        ),
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="GROUP", help="Fit this group without the others. Repeatable.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="X", help="Fit only the excesses over X.")
    ] = None,
    prior: Annotated[
        str, typer.Option(metavar="NAME", help="For the shared model: matching or jeffreys.")
    ] = "matching",
    level: Annotated[float, typer.Option(metavar="P", help="The level of the intervals.")] = 0.95,
    quantile: Annotated[
        list[float] | None,
        typer.Option(metavar="P", help="Estimate this quantile. Repeatable. [default: 0.99]"),
    ] = None,
    exceed: Annotated[
        list[float] | None,
        typer.Option(metavar="X", help="Estimate the chance of a value above X. Repeatable."),
    ] = None,
    layer: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LOW:HIGH", help="Estimate the expected part of a value in this layer. Repeatable."
        ),
    ] = None,
    years: Annotated[
        float | None,
        typer.Option(
            metavar="Y", help="The length of the record. Chances and layers are then given a year too."
        ),
    ] = None,
    per_year: Annotated[
        float | None,
        typer.Option(metavar="N", help="In place of --years: a group's rows in a year, such as 365.25."),
    ] = None,
    return_period: Annotated[
        list[float] | None,
        typer.Option(metavar="T", help="Estimate the level that is exceeded once in T years. Repeatable."),
    ] = None,
    risk: Annotated[
        str,
        typer.Option(
            metavar="MODEL",
            help="Take the risk figures from each group's own tail, or from the shared model.",
        ),
    ] = "own",
    stability: Annotated[
        bool, typer.Option("--stability", help="List fits at higher thresholds. A report always plots them.")
    ] = False,
    coverage: Annotated[
        bool,
        typer.Option("--coverage", help="Simulate how often these intervals are right for such data."),
    ] = False,
    replications: Annotated[
        int, typer.Option(metavar="N", min=2, help="Samples from each tail for --coverage.")
    ] = 500,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The seed for --coverage.")] = 0,
    sheet: Sheet = None,
    decimal: Decimal = None,
    sep: Sep = None,
    header: Header = None,
    json: Json = False,
    out: Out = None,
    report: Report = None,
) -> None:
    """Estimate tail risk: high quantiles, chances, layers and return levels.

    Each group gets a generalised Pareto law of its own, which may be heavy-tailed or bounded. The paper's
    Lomax laws with a shared scale are fitted too. A file with the columns group, value and, optionally,
    censored and deductible needs no options.

    \b
    Examples:
      calibayes lomax bundled:danish_excess5
      calibayes lomax bundled:danish_raw_with_zeros --threshold 5 --years 11 --layer 20:50
      calibayes lomax bundled:rain --threshold 30 --years 48 --return-period 100
      calibayes lomax bundled:lossalae --coverage --replications 100
    """
    from calibayes.analysis.lomax import Request, run

    request = Request(
        file=file,
        values=value or [],
        wide=wide,
        group=group,
        censored=censored,
        observed=observed,
        deductible=deductible,
        only=only or [],
        threshold=threshold,
        prior=prior,
        level=level,
        quantiles=quantile or [0.99],
        exceed=exceed or [],
        layers=[_ends(text) for text in layer or []],
        years=years,
        per_year=per_year,
        return_periods=return_period or [],
        risk=risk,
        stability=stability,
        coverage=coverage,
        replications=replications,
        seed=seed,
        sheet=sheet,
        decimal=decimal,
        sep=sep,
        header=header,
    )
    deliver(run(request), json=json, out=out, report=report, request=request, inputs=[file])


def _ends(layer: str) -> list[float]:
    try:
        low, high = map(float, layer.split(":"))
    except ValueError:
        raise InputError(f"A layer is two numbers joined by a colon, such as 20:50, not {layer!r}.") from None
    return [low, high]
