"""The words and figures that go with the tables of a tail fit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import pandas as pd

from calibayes import lomax
from calibayes.analysis.findings import Plot, drawing, limits
from calibayes.analysis.lomax.figures import RiskFigure, for_readers
from calibayes.analysis.lomax.request import Request
from calibayes.display import exact, percent, with_interval
from calibayes.errors import listing
from calibayes.lomax import notes, thresholds

_MOST_NAMED = 3


def _among(posterior: lomax.Posterior) -> str:
    """Quantiles, chances and costs are conditional on passing the threshold."""
    return "" if posterior.threshold is None else f" among values above {exact(posterior.threshold)}"


def labels(posterior: lomax.Posterior, level: float) -> dict[str, str]:
    several = len(posterior.groups) > 1
    return limits(level) | {
        "risk": f"Risk{_among(posterior)}",
        "estimates": "The paper's model: " + ("Lomax laws with a shared scale" if several else "a Lomax law"),
        "prior": "Prior of the paper's model",
        "tail": "The tail" + " of each group" * several,
        "groups": "The data",
        "largest": "largest value",
        "p_bands": "p-value of the bands",
        "p_largest": "p-value of the largest",
    }


def shown(posterior: lomax.Posterior, tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The tables in words, without the columns that tell these data nothing."""
    idle = ["group"] * (len(posterior.groups) == 1)
    idle += ["events", "censored"] * (not tables["groups"]["censored"].any())
    found = {key: rows.drop(columns=idle, errors="ignore") for key, rows in tables.items()}
    found["groups"] = found["groups"].rename(columns={"median": "middle value"})
    for rows in found.values():
        for name in {"quantity", "parameter"}.intersection(rows.columns):
            rows[name] = rows[name].map(for_readers)
    return found


def title(posterior: lomax.Posterior) -> str:
    if posterior.risk == "shared":
        return "Tail risk under Lomax laws with a shared scale"
    return "Tail risk under a generalised Pareto law" + " for each group" * (len(posterior.groups) > 1)


def answer(
    posterior: lomax.Posterior,
    tables: Mapping[str, pd.DataFrame],
    asked: Sequence[RiskFigure],
    request: Request,
) -> str:
    """The first figure that was asked for, in each group, and the kind of tail."""
    by_default = request.quantiles == Request("").quantiles and not request.return_periods
    lead = asked[1 if by_default and (request.exceed or request.layers) else 0]
    label, level = for_readers(lead.label), request.level
    rows = tables["risk"][tables["risk"]["quantity"] == lead.label].drop_duplicates("group")
    among = "" if lead.yearly else _among(posterior)
    if len(rows) > _MOST_NAMED:
        ends = _phrases(rows.sort_values("median").iloc[[0, -1]], level)
        said = f"Over {len(rows):,} groups, the {label}{among} runs from {ends[0]} to {ends[1]}."
    else:
        subject = f"{among.strip().capitalize()}, the" if among else "The"
        said = f"{subject} {label} is {_joined(_phrases(rows, level))}."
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
    band = f"with its {percent(level)} interval"
    largest = " Only the largest groups are drawn." * (len(posterior.groups) > notes.MOST_NAMED)
    if request.return_periods:
        main = Plot(
            drawing("lomax", "return_levels", posterior, max(request.return_periods), level),
            f"The level that is exceeded once in so many years, {band}. Dots are the data.{largest}",
            "For each group, a rising curve of level against return period, with a band and the observed "
            "levels.",
        )
    else:
        main = Plot(
            drawing("lomax", "tails", posterior, level),
            f"The fitted chance of a larger value, {band}. Dots are the data, which should follow "
            f"it.{largest}",
            "For each group, the observed tail against the fitted curve and its band.",
        )
    shown = [main]
    if names := [group.name for group, _ in notes.drifting(posterior)]:
        shown.append(
            Plot(
                drawing("lomax", "drift", posterior, names),
                "The values in the order of the file, and their median in each stretch. It should stay "
                "level.",
                "For each group that drifts, its values against their place in the file, with a line of "
                "medians.",
            )
        )
    if len(thresholds.rises(posterior.groups)) > 1:
        shown.append(
            Plot(
                drawing("lomax", "stability", posterior, level),
                f"The tail's ξ above higher thresholds, {band}. Choose a threshold beyond which it stays "
                f"level.{largest}",
                "A line with a band for each group: ξ against the threshold.",
            )
        )
    return shown


def definitions(posterior: lomax.Posterior, request: Request) -> dict[str, str]:
    """The terms that these findings use."""
    found = {
        "Median": "The posterior median, which is the estimate. Its interval is equal-tailed.",
        "Predictive": "The figure for the next value, averaged over the uncertainty of the fit. Use it to "
        "set a price or a limit.",
        "Quantile": "The amount that the given share of the values stays below.",
    }
    if request.return_periods:
        found["T-year level"] = (
            "The amount that is exceeded once in T years on average. Its interval allows for the uncertain "
            "frequency."
        )
    if request.layers:
        found["Cost of a layer"] = "The expected part of one value that lies between its two ends."
    if request.yearly:
        found["Values a year"] = (
            "How often a value exceeds any threshold and deductible. Values are taken to arrive "
            "independently."
        )
    if posterior.risk == "own":
        found["ξ (xi) and σ (sigma)"] = (
            "The chance of an excess above x is (1 + ξx/σ) to the power −1/ξ. The tail is heavy if ξ is "
            "positive, exponential at zero and bounded below zero."
        )
    if any(len(group.limits) for group in posterior.groups):
        found["Events"] = "The values that are not censored."
    if any(group.has_tail for group in posterior.groups):
        found["Tail checks"] = (
            "One compares the counts in bands of size with the fit. The other asks whether the largest "
            "value is too large for it. A small p-value speaks against the fit."
        )
    found["The paper's model"] = (
        "That of Kang, Kim and Kim (2012): the chance of more than x is (1 + x/scale) to the power −shape, "
        "with one scale for all groups. The rate is 1/scale."
    )
    if request.coverage:
        found["Coverage"] = (
            "The share of simulated samples whose interval held the truth, which otherwise lay below or "
            "above it."
        )
    return found
