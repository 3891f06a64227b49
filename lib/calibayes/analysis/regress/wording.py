"""The answer of a regression in sentences, and the meaning of its terms."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from calibayes.analysis.findings import limits
from calibayes.display import with_interval
from calibayes.display.values import rounded
from calibayes.errors import listing
from calibayes.regression import LOW_WEIGHT, Fit

WILD_LOG_SCORE = 1
EFFECTS_TOLD = 2
_LAWS = {"t": "Student's t", "nig": "normal inverse Gaussian"}


def _factors(fit: Fit, term: Hashable) -> list[str]:
    """What a term is the product of, without their levels. Only a formula makes interactions."""
    bare = re.sub(r"\[.*?\](?=:|$)", "", str(term))
    return [bare] if term in fit.inputs or bare in fit.inputs else re.split(r":(?![^()]*\))", bare)


def _cause(fit: Fit, term: Hashable, baselines: Mapping[Any, Any]) -> str:
    """The subject of a sentence about a coefficient. One that interacts holds only at a baseline."""
    own = _factors(fit, term)
    if len(own) > 1:
        return f"The interaction {term}"
    is_level = str(term).endswith("]")
    cause = str(term) if is_level else f"each {'day' if term in fit.dates else 'unit'} of {term!r}"
    products = [names for other in fit.coefficients.index if own[0] in (names := _factors(fit, other))]

    def at_baseline(factor: str) -> str:
        name = re.sub(r"^C\((.*)\)$", r"\1", factor)
        return f"{name} = {baselines[name]}" if name in baselines else f"{factor} at zero or its baseline"

    if partners := dict.fromkeys(name for names in products for name in names if name not in own):
        return f"With {' and '.join(map(at_baseline, partners))}, {cause}"
    return f"Against {at_baseline(own[0])}, {cause}" if is_level else cause[0].upper() + cause[1:]


def answer(fit: Fit, tables: Mapping[str, pd.DataFrame], level: float, baselines: Mapping[Any, Any]) -> str:
    """The curves and the clearest effects, in two or three sentences."""
    coefficients, means = tables["coefficients"], tables.get("mean_coefficients")
    curved = fit.log_bayes_factor.index[fit.log_bayes_factor > math.log(10)]
    intercept = coefficients["term"] == coefficients["term"].iloc[0]
    effects = coefficients[~intercept & ~coefficients["term"].isin(curved)]
    clear = effects[(effects["lower"] > 0) | (effects["upper"] < 0)]
    strength = clear["estimate"].abs() / (clear["upper"] - clear["lower"])
    strongest = clear.loc[strength.sort_values(ascending=False, kind="stable").index]

    def subject(response: Hashable) -> str:
        return f"the typical {response!r}" if fit.skewed else repr(response)

    def interval(row: pd.Series) -> str:
        text = with_interval(row["estimate"], row["lower"], row["upper"], level)
        if means is None:
            return text
        mean = with_interval(*means.loc[row.name, ["estimate", "lower", "upper"]])
        return f"{text}; for the mean it is {mean}"

    if intercept.all():
        rows = (row for _, row in coefficients.head(EFFECTS_TOLD).iterrows())
        sentences = [f"The estimate of {subject(row['response'])} is {interval(row)}." for row in rows]
        return " ".join([*sentences, f"{_basis(fit)}."])
    sentences = [_on_curves(fit, curved)] if len(curved) else []
    for _, row in strongest.drop_duplicates("term").head(EFFECTS_TOLD - len(sentences)).iterrows():
        cause = _cause(fit, row["term"], baselines)
        sentences.append(f"{cause} changes {subject(row['response'])} by {interval(row)}.")
    if len(effects) and clear.empty:
        sentences.append(
            f"No {'other ' * bool(len(curved))}term has a clear effect: every interval includes zero."
        )
    share = f"{len(clear)} of its {len(effects)}" if len(clear) < len(effects) else "all its"
    count = f", and the interval excludes zero for {share} straight effects"
    return " ".join([*sentences, f"{_basis(fit)}{count * (len(effects) > 1 and not clear.empty)}."])


def _on_curves(fit: Fit, curved: pd.Index) -> str:
    if len(curved) > 1:
        return f"The effects of {listing(curved)} are curved."
    curves = fit.curve(curved[0]).query("upper > lower")
    clearest = curves["response"][(curves["estimate"].abs() / (curves["upper"] - curves["lower"])).idxmax()]
    curve = curves[curves["response"] == clearest].sort_values("estimate")
    values = curve["value"]
    ends = values.iloc[[0, -1]]
    low, high = ends.dt.date if values.dtype.kind == "M" else rounded(list(ends), values.min(), values.max())
    return (
        f"The effect of {curved[0]!r} is curved: values near {low} give the lowest {clearest!r}, and values "
        f"near {high} the highest."
    )


def _basis(fit: Fit) -> str:
    """How many rows count."""
    weights, total = fit.weights.drop(fit.set_aside), len(fit.used) + len(fit.dropped)
    light = (weights < LOW_WEIGHT).sum()
    rows = f"{len(weights):,} of the {total:,} rows" if len(weights) < total else f"{total:,} rows"
    return f"The fit rests on {rows}" + f" ({light:,} of them with little weight)" * int(light > 0)


def on_validation(validation: pd.DataFrame, rows: int) -> str:
    """How the chosen model did against straight least squares."""
    chosen = validation.iloc[-1]
    unscored = f" {rows - chosen['rows']:,} rows could not be scored." * int(chosen["rows"] < rows)
    if len(validation) == 1:
        return (
            f"This model is straight least squares, so validation has nothing simpler to compare.{unscored}"
        )
    gain, se = chosen["gain"], chosen["se"]
    if abs(gain) > 2 * se:
        verdict = f"This model predicts held-out rows {'better' if gain > 0 else 'worse'} than"
    elif se > WILD_LOG_SCORE:
        verdict = "A few wild rows dominate the validation against"
    else:
        verdict = "Validation does not clearly separate this model from"
    return (
        f"{verdict} straight least squares: the log score differs by {gain:+,.2f} a row, with a standard "
        f"error of {se:,.2f}.{unscored}"
    )


def labels(fit: Fit, tables: Mapping[str, pd.DataFrame], level: float) -> dict[str, str]:
    """Headings that keep the typical row and the mean apart. The user's columns keep their names."""
    found = limits(level) | {
        "mean_coefficients": "Coefficients for the mean",
        "least_weights": "The rows of least weight",
        "log_bayes_factor": "log Bayes factor",
        "rows_used": "Complete rows",
        "rows_dropped": "Rows with a blank",
        "errors": "Law of the errors",
    }
    found |= {f"rmse {name}": f"RMS error of {name}" for name in fit.responses}
    own = tables["predictions"].loc[:, "spreadsheet_row":].columns[1:] if "predictions" in tables else []
    typical = {"coefficients": "Coefficients for the typical row"} if fit.skewed else {}
    return {name: name for name in own} | found | typical


def shown(fit: Fit, tables: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
    """The tables with one number for a row, and without the columns that repeat something."""
    found: dict[str, Any] = {
        "errors": _LAWS.get(fit.errors, fit.errors),
        "rows_dropped": len(fit.dropped) or None,
    }
    for key, rows in tables.items():
        if "row" in rows:
            rows = rows[["spreadsheet_row", *rows.columns.drop(["row", "spreadsheet_row"])]]
        repeats = ["typical"] + ["response"] * (len(fit.responses) == 1)
        found[key] = rows.drop(columns=repeats, errors="ignore")
    if "validation" in found:
        found["validation"] = found["validation"].rename(columns={"se": "gain_se"})
    return found


def definitions(fit: Fit, tables: Mapping[str, pd.DataFrame]) -> dict[str, str]:
    """Only those that these findings use."""
    found = {
        "Coefficient": "The change in the response for one unit of a term, with the others held fixed. A "
        "category is compared with its baseline. The intercept is the fit where every term is zero."
    }
    if "smooth_terms" in tables:
        found["Flexibility"] = "The number of parameters that a curve is worth. A straight line has one."
        found["Log Bayes factor"] = "Above 2.3, the odds for a curve against a straight line exceed 10 to 1."
    if fit.errors == "t" and fit.exact != fit.responses:
        found["Degrees of freedom"] = (
            "How light the errors' tails are. Above about 30 they are no heavier than normal."
        )
    if fit.errors == "nig" and fit.exact != fit.responses:
        found["Tail parameter"] = "How light the errors' tails are. As it grows to 200, they become normal."
    if (fit.weights < LOW_WEIGHT).any():
        found["Weight"] = (
            "How much a row counts beside others of like noise: about one, or near zero for an outlier. "
            f"Under {LOW_WEIGHT} is little."
        )
    if fit.skewed or "predictions" in tables:
        found["Typical and mean"] = (
            "The estimate is the typical value, near which rows are densest. The mean also counts the far "
            "rows in full, and is the one to use for totals. Symmetric errors make them agree."
        )
    if "predictions" in tables:
        found["Prediction interval"] = "The range for one new row. It misses equally often on each side."
    if "validation" in tables:
        found["Gain"] = (
            "A model's mean log predictive density on rows that it was not fitted to, less that of the first "
            "model, with its standard error. RMS error is the root mean squared error of those predictions."
        )
    return found
