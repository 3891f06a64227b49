"""From a file of losses or lifetimes to a checked Lomax fit."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import starmap
from typing import Any

import numpy as np
import pandas as pd

from calibayes import lomax
from calibayes.analysis.findings import Findings
from calibayes.analysis.lomax import remarks as remark
from calibayes.analysis.lomax.reading import long_form, select
from calibayes.data import tables
from calibayes.errors import InputError
from calibayes.lomax.distribution import check_level
from calibayes.lomax.fast import SHAPE_RANGE


@dataclass(frozen=True)
class Request:
    """The options of ``calibayes lomax``."""

    file: str
    values: list[str] = field(default_factory=list)
    wide: bool = False
    group: str | None = None
    censored: str | None = None
    observed: str | None = None
    only: list[str] = field(default_factory=list)
    threshold: float | None = None
    prior: str = "matching"
    level: float = 0.95
    quantiles: list[float] = field(default_factory=lambda: [0.99])
    exceed: list[float] = field(default_factory=list)
    layers: list[list[float]] = field(default_factory=list)
    stability: bool = False
    coverage: bool = False
    replications: int = 4000
    seed: int = 0
    sheet: str | None = None
    decimal: str | None = None
    sep: str | None = None
    header: int | None = None


@dataclass(frozen=True)
class Analysis:
    """The fit, and what it shows."""

    request: Request
    posterior: lomax.Posterior
    findings: Findings


def run(request: Request) -> Analysis:
    """Read the file, fit it, and check the fit."""
    check_level(request.level)
    rows = _read(request)
    # In a fixed order, so that a file's layout and order cannot change even the last digit.
    by_group = dict(iter(rows.sort_values(["value", "censored"]).groupby("group")))
    posterior = lomax.fit(
        {name: part["value"] for name, part in by_group.items()},
        request.prior,
        {name: part["censored"] for name, part in by_group.items()},
        threshold=request.threshold,
    )
    groups = _describe(posterior, [len(part) for part in by_group.values()])
    estimates, risks = posterior.summary(request.level), _risks(posterior, request)
    shapes = estimates[estimates["parameter"] == "shape"]
    export = pd.concat([estimates.rename(columns={"parameter": "quantity"}), risks], ignore_index=True)
    heavy, tails = lomax.heavy_tail(posterior), lomax.tail_fit(posterior)

    facts: dict[str, Any] = {"prior": posterior.prior.name, "level": request.level}
    found = {"groups": groups, "estimates": estimates, "risk": risks, "tail_checks": tails}
    remarks = []
    if request.threshold is not None:
        facts["threshold"] = request.threshold
        remarks.append(remark.on_threshold(request.threshold, groups))
    facts["p_exponential_tail"] = heavy.p_value
    remarks.append(remark.on_heaviness(heavy, shapes))
    if len(groups) > 1:
        shared = lomax.shared_scale(posterior)
        facts["p_shared_scale"] = shared.p_value
        remarks.append(remark.on_scale(shared))
    remarks += remark.on_form(tails) + remark.on_sizes(groups["events"]) + remark.on_range(export)
    if request.stability:
        found["stability"] = lomax.stability(posterior, level=request.level)
    if request.coverage:
        found["coverage"] = _coverage(posterior, shapes["median"], groups, request)
        remarks.append(remark.on_coverage(found["coverage"], request.level, request.replications))
    title = "Lomax laws with a shared scale" if len(groups) > 1 else "A Lomax law"
    return Analysis(request, posterior, Findings(title, facts, found, remarks, export))


def _read(request: Request) -> pd.DataFrame:
    named = [*request.values, request.group, request.censored, request.observed]
    expect = [*filter(None, named), "group", "value", "censored"]
    table = tables.read(request.file, expect, request.sheet, request.decimal, request.sep, request.header)
    rows = long_form(table, request.values, request.wide, request.group, request.censored, request.observed)
    if request.only:
        rows = select(rows, request.only, table.name)
    if request.threshold is None and len(bad := rows[rows["value"] <= 0]):
        zeros = int((bad["value"] == 0).sum())
        raise InputError(
            f"{table.where(bad['row'].iloc[0])}: the value {bad['value'].iloc[0]:g} is not positive. In all, "
            f"{len(bad)} are not: {zeros} zero and {len(bad) - zeros} negative. "
            "Give --threshold X (0 will do) to fit the values above X."
        )
    return rows


def _describe(posterior: lomax.Posterior, totals: list[int]) -> pd.DataFrame:
    described = pd.DataFrame(
        {
            "group": group.name,
            "values": len(group.values),
            "events": group.events,
            "censored": len(group.values) - group.events,
            "median": np.median(group.values) + (posterior.threshold or 0.0),
        }
        for group in posterior.groups
    )
    return (
        described if posterior.threshold is None else described.assign(left_out=totals - described["values"])
    )


def _risks(posterior: lomax.Posterior, request: Request) -> pd.DataFrame:
    """Each quantity's posterior, beside its value under the predictive law, which averages over the fit."""
    quantiles = [(f"{p * 100:.10g}% quantile", posterior.quantile(p)) for p in request.quantiles]
    chances = [(f"chance above {x:.15g}", posterior.exceedance(x)) for x in request.exceed]
    costs = [
        (f"cost of {low:.15g} to {high:.15g}", posterior.layer_cost(low, high))
        for low, high in request.layers
    ]
    rows = []
    for name, law in posterior.predictive.items():
        predicted = [
            *law.ppf(request.quantiles),
            *law.sf(request.exceed),
            *starmap(law.layer_mean, request.layers),
        ]
        for (label, laws), value in zip([*quantiles, *chances, *costs], predicted, strict=True):
            rows.append(
                {"quantity": label, "group": name, **laws[name].estimate(request.level), "predictive": value}
            )
    return pd.DataFrame(rows, columns=["quantity", "group", "median", "lower", "upper", "predictive"])


def _coverage(
    posterior: lomax.Posterior, shapes: pd.Series, groups: pd.DataFrame, request: Request
) -> pd.DataFrame:
    return lomax.coverage(
        shapes.clip(*SHAPE_RANGE).tolist(),
        groups["values"].tolist(),
        request.replications,
        request.seed,
        priors=[posterior.prior],
        probabilities=[(1 - request.level) / 2, (1 + request.level) / 2],
        censoring=(groups["censored"] / groups["values"]).tolist(),
    ).drop(columns="prior")
