"""From a file of losses, lifetimes or extremes to checked risk figures."""

from __future__ import annotations

import math
import warnings
from typing import Any

import numpy as np
import pandas as pd

from calibayes import arguments, lomax
from calibayes.analysis.findings import Findings
from calibayes.analysis.lomax import figures, presentation
from calibayes.analysis.lomax.reading import long_form, select
from calibayes.analysis.lomax.request import Request
from calibayes.errors import CalibrationWarning, InputError
from calibayes.lomax.groups import WHOLE_LOSS

__all__ = ["Request", "run"]


def run(request: Request) -> Findings:
    """Read the file, fit it, and check the fit."""
    arguments.tails(request.level)
    asked = figures.asked_for(request)
    posterior = _fit(_read(request), request)
    risks = figures.risk_table(posterior, asked, request.level)
    parameters = posterior.summary(request.level).drop(columns="estimate")
    own = parameters["parameter"].isin(["xi", "sigma"])

    found = {"risk": risks}
    remarks = list(posterior.notes)
    if request.coverage:
        found["coverage"] = figures.coverage_table(posterior, asked, request)
        remarks += figures.on_coverage(found["coverage"], request.level)
    if own.any():
        found["tail"] = parameters[own].reset_index(drop=True)
    found |= {"groups": _describe(posterior), "tail_checks": lomax.tail_fit(posterior)}
    found["estimates"] = parameters[~own]
    if request.stability:
        found["stability"] = lomax.stability(posterior, level=request.level).drop(columns="estimate")

    quantities = parameters.rename(columns={"parameter": "quantity"})
    export = pd.concat([quantities[~own], risks, quantities[own]], ignore_index=True)
    export["estimate"] = export["median"]
    if not np.isfinite(export[["median", "lower", "upper"]].to_numpy()).all():
        remarks.append(
            "Some bounds lie beyond the range of floating-point numbers, because the data barely limit them. "
            "They are shown as inf (null in JSON) or 0."
        )
    return Findings(
        presentation.title(posterior),
        _facts(posterior, request),
        found,
        remarks,
        export,
        presentation.answer(posterior, found, asked, request),
        presentation.plots(posterior, request),
        presentation.definitions(posterior, request),
        presentation.labels(posterior, request.level),
        presentation.shown(posterior, found),
    )


def _read(request: Request) -> pd.DataFrame:
    roles = request.group, request.censored, request.observed, request.deductible
    expect = [*request.values, *filter(None, roles), "group", "value", "censored"]
    table = request.read(request.file, expect)
    rows = long_form(table, request.values, request.wide, *roles)
    if request.only:
        rows = select(rows, request.only, table.name)
    if request.threshold is None and len(bad := rows[rows["value"] <= 0]):
        zeros = int((bad["value"] == 0).sum())
        raise InputError(
            f"{table.where(bad['row'].iloc[0])}: the value {bad['value'].iloc[0]:g} is not positive. In all, "
            f"{len(bad)} are not: {zeros} zero and {len(bad) - zeros} negative. "
            "Give --threshold X (0 will do) to fit the values above X."
        )
    if "deductible" in rows and len(bad := rows[rows["value"] < rows["deductible"]]):
        first = bad.iloc[0]
        raise InputError(
            f"{table.where(first['row'])}: the value {first['value']:.15g} is below its deductible, "
            f"{first['deductible']:.15g}. In all, {len(bad):,} of {len(rows):,} are. {WHOLE_LOSS}"
        )
    return rows


def _fit(rows: pd.DataFrame, request: Request) -> lomax.Posterior:
    parts = dict(iter(rows.groupby("group")))

    def column(name: str) -> dict[Any, pd.Series] | None:
        return {group: part[name] for group, part in parts.items()} if name in rows else None

    years: float | dict[Any, float] | None = request.years
    if request.per_year is not None:
        if years is not None or not 0 < request.per_year < math.inf:
            raise InputError("Give either --years or --per-year, as a positive number.")
        years = {group: len(part) / request.per_year for group, part in parts.items()}
    with warnings.catch_warnings(action="ignore", category=CalibrationWarning):  # they become the remarks
        return lomax.fit(
            column("value") or {},
            request.prior,
            column("censored"),
            threshold=request.threshold,
            deductibles=column("deductible"),
            years=years,
            risk=request.risk,
        )


def _facts(posterior: lomax.Posterior, request: Request) -> dict[str, Any]:
    facts: dict[str, Any] = {"level": request.level}
    if posterior.threshold is not None:
        facts["threshold"] = posterior.threshold
    facts |= {"prior": posterior.prior.name, "p_exponential_tail": lomax.heavy_tail(posterior).p_value}
    if len(posterior.groups) > 1:
        facts["p_shared_scale"] = lomax.shared_scale(posterior).p_value
    return facts


def _describe(posterior: lomax.Posterior) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "group": group.name,
            "values": len(group.values),
            "events": group.events,
            "censored": len(group.limits),
            "median": np.median(group.values) + posterior.origin,
        }
        | ({} if posterior.threshold is None else {"left_out": group.left_out})
        | ({} if group.years is None else {"years": group.years})
        for group in posterior.groups
    )
