"""The answer of a regression in sentences, and the meaning of its terms."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Mapping

import pandas as pd

from calibayes.display import with_interval
from calibayes.errors import listing
from calibayes.regression import Fit

WILD_LOG_SCORE = 1
EFFECTS_TOLD = 2


def _factors(fit: Fit, term: Hashable) -> list[str]:
    """What a term is the product of, without their levels. Only a formula makes interactions."""
    bare = re.sub(r"\[.*?\](?=:|$)", "", str(term))
    return [bare] if term in fit.inputs or bare in fit.inputs else re.split(r":(?![^()]*\))", bare)


def _cause(fit: Fit, term: Hashable) -> str:
    """The subject of a sentence about a coefficient. One that interacts holds only at a baseline."""
    own = _factors(fit, term)
    if len(own) > 1:
        return f"The interaction {term}"
    is_level = str(term).endswith("]")
    cause = str(term) if is_level else f"each {'day' if term in fit.dates else 'unit'} of {term!r}"
    products = [names for other in fit.coefficients.index if own[0] in (names := _factors(fit, other))]
    if partners := dict.fromkeys(name for names in products for name in names if name not in own):
        return f"With {listing(partners)} at zero or the baseline level, {cause}"
    return f"Against its baseline, {cause}" if is_level else cause[0].upper() + cause[1:]


def answer(fit: Fit, tables: Mapping[str, pd.DataFrame], level: float) -> str:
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
        return " ".join(f"The estimate of {subject(row['response'])} is {interval(row)}." for row in rows)
    sentences = [f"The effect of {listing(curved)} is curved."] if len(curved) else []
    for _, row in strongest.drop_duplicates("term").head(EFFECTS_TOLD - len(sentences)).iterrows():
        sentences.append(f"{_cause(fit, row['term'])} changes {subject(row['response'])} by {interval(row)}.")
    if len(effects) and clear.empty:
        sentences.append(
            f"No {'other ' * bool(len(curved))}term has a clear effect: every interval includes zero."
        )
    count = f", and {len(clear)} of its {len(effects)} straight effects have intervals that exclude zero"
    sentences.append(
        f"The fit rests on {len(fit.used):,} rows{count * (len(effects) > 1 and not clear.empty)}."
    )
    return " ".join(sentences)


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


def labels(fit: Fit) -> dict[str, str]:
    """Headings that keep the typical row and the mean apart."""
    typical = {"coefficients": "Coefficients for the typical row"} if fit.skewed else {}
    return typical | {
        "mean_coefficients": "Coefficients for the mean",
        "least_weights": "Rows of least weight",
    }


def definitions(fit: Fit, tables: Mapping[str, pd.DataFrame]) -> dict[str, str]:
    """Only those that these findings use."""
    found = {
        "Coefficient": "The change in the response for one unit of a term, with the others held fixed. A "
        "category is compared with its baseline. The intercept is the fit where every term is zero."
    }
    if "smooth_terms" in tables:
        found["Flexibility"] = "The number of parameters that a curve is worth. A straight line has one."
        found["Log Bayes factor"] = "Above 2.3, the odds for a curve against a straight line exceed 10 to 1."
    if fit.errors == "t":
        found["Degrees of freedom"] = (
            "How light the errors' tails are. Above about 30 they are no heavier than normal."
        )
    if fit.errors != "normal":
        found["Weight"] = (
            "How much a row counts beside others of like noise: about one, or near zero for an outlier."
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
            "model. Rmse is the root mean squared error of those predictions."
        )
    return found
