"""``calibayes lomax``: heavy-tailed losses or lifetimes in groups that share a scale."""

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
    only: Annotated[
        list[str] | None, typer.Option(metavar="GROUP", help="Fit this group without the others. Repeatable.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="X", help="Fit only the excesses over X.")
    ] = None,
    prior: Annotated[str, typer.Option(metavar="NAME", help="matching or jeffreys.")] = "matching",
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
    stability: Annotated[
        bool, typer.Option("--stability", help="List fits at higher thresholds. A report always plots them.")
    ] = False,
    coverage: Annotated[
        bool,
        typer.Option("--coverage", help="Simulate how often the rate's interval is right for such data."),
    ] = False,
    replications: Annotated[int, typer.Option(metavar="N", min=2, help="Samples for --coverage.")] = 4000,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The seed for --coverage.")] = 0,
    sheet: Sheet = None,
    decimal: Decimal = None,
    sep: Sep = None,
    header: Header = None,
    json: Json = False,
    out: Out = None,
    report: Report = None,
) -> None:
    """Fit heavy-tailed losses or lifetimes, and check the fit.

    The chance of a value above x is (1 + x / scale) ^ -shape. Each group has its own shape, and all share
    the scale. A file with the columns group, value and, optionally, censored needs no options.

    \b
    Examples:
      calibayes lomax bundled:danish_excess5
      calibayes lomax bundled:danish_raw_with_zeros --threshold 5 --exceed 100 --layer 20:50
      calibayes lomax bundled:lossalae --coverage --replications 500
    """
    from calibayes.analysis.lomax import Request, run

    request = Request(
        file=file,
        values=value or [],
        wide=wide,
        group=group,
        censored=censored,
        observed=observed,
        only=only or [],
        threshold=threshold,
        prior=prior,
        level=level,
        quantiles=quantile or [0.99],
        exceed=exceed or [],
        layers=[_ends(text) for text in layer or []],
        stability=stability,
        coverage=coverage,
        replications=replications,
        seed=seed,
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
        inputs=[file],
    )


def _ends(layer: str) -> list[float]:
    try:
        low, high = map(float, layer.split(":"))
    except ValueError:
        raise InputError(f"A layer is two numbers joined by a colon, such as 20:50, not {layer!r}.") from None
    return [low, high]
