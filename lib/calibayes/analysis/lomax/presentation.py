"""The words and figures that go with the tables of a tail fit."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from calibayes import lomax
from calibayes.analysis.findings import Plot
from calibayes.analysis.lomax.figures import RiskFigure
from calibayes.analysis.lomax.request import Request
from calibayes.display import with_interval
from calibayes.errors import listing
from calibayes.lomax import notes, thresholds

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LABELS = {
    "estimates": "The paper's model: Lomax laws with a shared scale",
    "prior": "Prior of the paper's model",
    "xi": "ξ",
    "tail": "The tail of each group",
    "p_bands": "p-value of the bands",
    "p_largest": "p-value of the largest value",
}
_MOST_NAMED = 3


def title(posterior: lomax.Posterior) -> str:
    if posterior.risk == "shared":
        return "Tail risk under Lomax laws with a shared scale"
    return "Tail risk under a generalised Pareto law" + " for each group" * (len(posterior.groups) > 1)


def answer(tables: Mapping[str, pd.DataFrame], lead: RiskFigure, level: float) -> str:
    """The leading figure in each group, and the kind of tail."""
    rows = tables["risk"][tables["risk"]["quantity"] == lead.label].drop_duplicates("group")
    if len(rows) > _MOST_NAMED:
        ends = _phrases(rows.sort_values("median").iloc[[0, -1]], level)
        said = f"Over {len(rows):,} groups, the {lead.label} runs from {ends[0]} to {ends[1]}."
    else:
        said = f"The {lead.label} is {_joined(_phrases(rows, level))}."
    if "tail" not in tables:
        return f"{said} This assumes heavy tails that share a scale."
    return f"{said} {_kinds(tables['tail'][tables['tail']['parameter'] == 'xi'])}"


def _kinds(xi: pd.DataFrame) -> str:
    kinds = {
        "is heavy": xi["lower"] > 0,
        "is bounded": xi["upper"] < 0,
        "could be heavy or bounded": (xi["lower"] <= 0) & (xi["upper"] >= 0),
    }
    found = {kind: xi["group"][chosen] for kind, chosen in kinds.items() if chosen.any()}
    if len(xi) == 1:
        return f"The tail {next(iter(found))}: ξ is {_phrases(xi)[0]}."
    if len(found) == 1:
        return f"In every group the tail {next(iter(found))}."
    return (
        f"The tail {_joined([f'{kind} in {listing(names, _MOST_NAMED)}' for kind, names in found.items()])}."
    )


def _phrases(rows: pd.DataFrame, level: float | None = None) -> list[str]:
    return [
        with_interval(row["median"], row["lower"], row["upper"], None if place else level)
        + f" for {listing([row['group']])}" * (len(rows) > 1)
        for place, row in enumerate(rows.to_dict("records"))
    ]


def _joined(parts: list[str]) -> str:
    return ", and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def plots(posterior: lomax.Posterior, request: Request) -> list[Plot]:
    """The tail or the return levels, any drift, and the effect of the threshold."""
    level = request.level
    band = f"with its {level * 100:g}% interval"
    largest = " Only the largest groups are drawn." * (len(posterior.groups) > notes.MOST_NAMED)
    if request.return_periods:
        main = Plot(
            _drawing("return_levels", posterior, max(request.return_periods), level),
            f"The level that is exceeded once in so many years, {band}. Dots are the data.{largest}",
            "For each group, a rising curve of level against return period, with a band and the observed "
            "levels.",
        )
    else:
        main = Plot(
            _drawing("tails", posterior, level),
            f"The fitted chance of a larger value, {band}. Dots are the data, which should follow "
            f"it.{largest}",
            "For each group, the observed tail against the fitted curve and its band.",
        )
    shown = [main]
    if names := [group.name for group, _ in notes.drifting(posterior)]:
        shown.append(
            Plot(
                _drawing("drift", posterior, names),
                "The values in the order of the file, and their median in each stretch. It should stay "
                "level.",
                "For each group that drifts, its values against their place in the file, with a line of "
                "medians.",
            )
        )
    if len(thresholds.rises(posterior.groups)) > 1:
        shown.append(
            Plot(
                _drawing("stability", posterior, level),
                f"Each group's ξ above higher thresholds, {band}. Choose a threshold beyond which it stays "
                "level.",
                "A line with a band for each group: ξ against the threshold.",
            )
        )
    return shown


def _drawing(name: str, *given: Any) -> Callable[[], Figure]:
    def draw() -> Figure:
        from calibayes.plots import lomax as drawings

        figure: Figure = getattr(drawings, name)(*given)
        return figure

    return draw


def definitions(posterior: lomax.Posterior, request: Request) -> dict[str, str]:
    """The terms that these findings use."""
    terms = [
        (
            True,
            "Median, lower, upper",
            "The posterior median, and the ends of an equal-tailed interval.",
        ),
        (
            True,
            "Predictive",
            "The figure for the next value, averaged over the uncertainty of the fit. Use it to set a price "
            "or a limit.",
        ),
        (
            request.return_periods,
            "T-year level",
            "The amount that is exceeded once in T years on average. Its interval allows for the uncertain "
            "frequency.",
        ),
        (request.layers, "Cost of a layer", "The expected part of one value that lies between its two ends."),
        (
            request.yearly,
            "Values a year",
            "How often a value exceeds the threshold and every deductible. Values are taken to arrive "
            "independently.",
        ),
        (
            posterior.risk == "own",
            "xi (ξ), sigma (σ)",
            "The chance of an excess above x is (1 + ξx/σ) to the power −1/ξ. The tail is heavy if ξ is "
            "positive, exponential at zero and bounded below zero.",
        ),
        (
            any(len(group.limits) for group in posterior.groups),
            "Events",
            "The values that are not censored.",
        ),
        (
            True,
            "Tail checks",
            "Bands compares the counts in ranges of size with the fit. Largest asks whether the largest "
            "value is too large for it. A small p-value speaks against the fit.",
        ),
        (
            True,
            "Rate, scale, shape",
            "In the paper's model the chance of more than x is (1 + x/scale) to the power −shape, and all "
            "groups have one scale. The rate is its inverse.",
        ),
        (
            request.coverage,
            "Coverage",
            "The share of simulated samples whose interval held the truth, which otherwise lay below or "
            "above it.",
        ),
    ]
    return {term: meaning for applies, term, meaning in terms if applies}
