"""The risk figures that a request asks for: their table, and how often their intervals are right."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter, methodcaller
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from calibayes import arguments, lomax
from calibayes.analysis.lomax.request import Request
from calibayes.display import exact, percent
from calibayes.errors import InputError, listing
from calibayes.lomax.distribution import Distribution
from calibayes.lomax.fast import SHAPE_RANGE
from calibayes.lomax.posterior import ByGroup
from calibayes.lomax.reliability import TRUTHS, shares_missed
from calibayes.results import Caution

_RATE, _FREQUENCY = "rate", "values a year"
_COVERAGE_SLACK = 0.03


class RiskFigure(NamedTuple):
    """A row of the risk table.

    `predict` gives its predictive value from the law of the next value and, if it is `yearly`, the mean
    number of values a year.
    """

    label: str
    laws: Callable[[lomax.Posterior], ByGroup[Distribution]]
    predict: Callable[[Distribution, float], Any]
    yearly: bool = False


def for_readers(label: str) -> str:
    """A quantity's name, which programs match, as a reader sees it.

    >>> for_readers("chance above 25000000000")
    'chance of a value above 25,000,000,000'
    """
    label = label.replace("chance above", "chance of a value above").replace("cost of", "cost of the layer")
    return {"xi": "ξ", "sigma": "σ"}.get(label) or re.sub(
        r"(?<![\d.])\d{5,}(\.\d+)?", lambda n: exact(float(n[0])), label
    )


def asked_for(request: Request) -> list[RiskFigure]:
    """The figures, with the one that leads the answer first."""
    if request.return_periods and not request.yearly:
        raise InputError("A return period needs the length of the record: give --years or --per-year.")
    figures = [_return_level(period) for period in request.return_periods]
    figures += [_quantile(probability) for probability in request.quantiles]
    figures += [figure for x in request.exceed for figure in _chances(x)[: 1 + request.yearly]]
    figures += [figure for ends in request.layers for figure in _costs(*ends)[: 1 + request.yearly]]
    if request.yearly:
        figures.append(RiskFigure(_FREQUENCY, attrgetter("frequency"), lambda _, number: number, True))
    return figures


def _return_level(period: float) -> RiskFigure:
    return RiskFigure(
        f"{period:.15g}-year level",
        methodcaller("return_level", period),
        lambda law, number: law.ppf(1 - 1 / (number * period)),
        yearly=True,
    )


def _quantile(p: float) -> RiskFigure:
    return RiskFigure(f"{percent(p)} quantile", methodcaller("quantile", p), lambda law, _: law.ppf(p))


def _chances(x: float) -> tuple[RiskFigure, RiskFigure]:
    def predict(law: Distribution, number: float) -> Any:
        return number * law.sf(x)

    return (
        RiskFigure(f"chance above {x:.15g}", methodcaller("exceedance", x), predict),
        RiskFigure(f"values a year above {x:.15g}", methodcaller("yearly_exceedances", x), predict, True),
    )


def _costs(low: float, high: float) -> tuple[RiskFigure, RiskFigure]:
    def predict(law: Distribution, number: float) -> float:
        start = max(low, law.lowest)  # rounding may have moved the threshold into the layer
        return number * (start - low + law.layer_mean(start, high))

    label = f"cost of {low:.15g} to {high:.15g}"
    return (
        RiskFigure(label, methodcaller("layer_cost", low, high), predict),
        RiskFigure(f"{label} a year", methodcaller("yearly_cost", low, high), predict, True),
    )


def risk_table(posterior: lomax.Posterior, figures: Sequence[RiskFigure], level: float) -> pd.DataFrame:
    """Each figure's posterior, beside its value under the predictive law, which averages over the fit."""
    laws = [figure.laws(posterior) for figure in figures]
    each, counted = posterior.predictive, posterior.predictive_above_deductibles
    rows = []
    for index, name in enumerate(each):
        for figure, law in zip(figures, laws, strict=True):
            given = (counted[name], posterior.frequencies[index].mean) if figure.yearly else (each[name], 1.0)
            row = {"quantity": figure.label, "group": name, **law[name].estimate(level)}
            rows.append(row | {"predictive": float(figure.predict(*given))})
    return pd.DataFrame(rows)


def coverage_table(
    posterior: lomax.Posterior, figures: Sequence[RiskFigure], request: Request
) -> pd.DataFrame:
    """The coverage of each figure, and then of the shared rate."""
    laws = {figure.label: figure.laws for figure in figures if figure.label != _FREQUENCY}
    study = lomax.risk_coverage(posterior, laws, request.level, request.replications, request.seed)
    if any(group.greatest_deductible for group in posterior.groups):
        return study
    return pd.concat([study, pd.DataFrame(_rate_coverage(posterior, request))], ignore_index=True)


def _rate_coverage(posterior: lomax.Posterior, request: Request) -> Iterator[dict[str, object]]:
    groups = posterior.groups
    for tail, log_rate in zip(TRUTHS, posterior.log_rate.ppf(list(TRUTHS.values())), strict=True):
        shapes = [group.events * np.exp(-group.sums(np.array([log_rate]))[0][0]) for group in groups]
        at_most = lomax.coverage(
            np.clip(shapes, *SHAPE_RANGE).tolist(),
            [len(group.values) for group in groups],
            request.replications,
            request.seed,
            priors=[posterior.prior],
            probabilities=arguments.tails(request.level),
            censoring=[len(group.limits) / len(group.values) for group in groups],
        )["coverage"].to_numpy()
        missed = shares_missed(at_most[0], 1 - at_most[1], request.replications)
        yield {"quantity": _RATE, "group": "", "truth": tail, **missed}


def on_coverage(study: pd.DataFrame, level: float) -> Iterator[str]:
    """The least coverage of the risk figures and of the rate, and whether it falls clearly short."""
    # The error that the stated level would have, since a few samples may hold no miss at all.
    se = (level * (1 - level) / study["replications"]) ** 0.5
    study = study.assign(short=study["coverage"] < level - _COVERAGE_SLACK - 2 * se)
    for is_rate, rows in study.dropna(subset="coverage").groupby(study["quantity"] == _RATE):
        what = "the shared rate (and so the scale)" if is_rate else "the risk figures"
        least = rows["coverage"].min()
        said = (
            f"In samples like these, drawn from lighter and heavier tails as well as the fitted one, the "
            f"{level * 100:g}% intervals for {what} held the truth at least {least:.1%} of the time."
        )
        if rows["short"].any():
            worst = rows.sort_values("coverage").iloc[0]
            group = f" in {listing([worst['group']])}" * (rows["group"].nunique() > 1)
            said += (
                f" Under the {worst['truth']} tail, that for the {for_readers(worst['quantity'])}{group} "
                "fails more often than it claims, so treat it as too narrow."
            )
            yield said if is_rate else Caution(said)
        elif 2 * math.sqrt(level * (1 - level) / rows["replications"].min()) > _COVERAGE_SLACK:
            yield f"{said} So few samples could miss a real shortfall."
        else:
            yield f"{said} None is clearly more than {_COVERAGE_SLACK * 100:g} points short."
