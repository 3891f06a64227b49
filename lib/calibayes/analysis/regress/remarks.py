"""What a regression's diagnostics mean for the data at hand, in plain sentences."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from calibayes.errors import listing
from calibayes.regression import LOW_WEIGHT, Fit

HIGH_LEVERAGE = 0.5
NEARLY_NORMAL = 30
FALSE_ALARM = 0.01
WILD_LOG_SCORE = 1


def remarks(
    fit: Fit,
    frame: pd.DataFrame,
    groups: pd.Series | None,
    validation: pd.DataFrame | None,
    new: pd.DataFrame | None,
) -> list[str]:
    """Every remark that applies. `frame` holds the rows that were used, and `new` those to predict."""
    found = list(_on_the_rows(fit))
    residuals = fit.residuals.drop(columns=fit.exact)
    if not residuals.empty:
        found += [_on_the_tails(fit, residuals), *_on_the_curves(fit), *_on_leverage(fit)]
        found += [*_on_ties(frame[residuals.columns]), *_on_the_spread(fit, frame, residuals)]
        found += [] if groups is None else _on_the_groups(residuals, groups[fit.used])
    found += [] if validation is None else [_on_validation(validation, len(frame))]
    found += [] if new is None else _on_new_rows(new, frame)
    if (fit.weights < LOW_WEIGHT).any() or re.search(r"\brows? \d", " ".join(found)):
        found.append("Rows are numbered from 1, starting below the header and not counting empty lines.")
    return found


def _rows(rows: pd.Index) -> str:
    return f"{'row' if len(rows) == 1 else 'rows'} {listing(rows)}"


def _on_the_rows(fit: Fit) -> Iterator[str]:
    if len(fit.dropped):
        yield (
            f"The fit used {len(fit.used):,} rows and dropped {len(fit.dropped):,} with a blank in one of "
            f"the model's columns ({_rows(fit.dropped)})."
        )
    for name in fit.exact:
        off = fit.used[fit.exceptions[name]]
        yield (
            f"The fit of {name!r} is exact{f', apart from {_rows(off)}' if len(off) else ''}. With no "
            "noise to measure, its intervals have no width. Check that it is not a constant, or computed "
            "from the terms."
        )
    if len(fit.set_aside):
        yield (
            f"No weight was given to {_rows(fit.set_aside)}, far out in a linear term and at odds with the "
            "other rows. Look for recording errors there; if the values are right, the term may need a "
            "curve."
        )
    if not fit.converged:
        yield "The iteration did not settle, so treat the estimates as rough. Try fewer terms."


def _on_the_tails(fit: Fit, residuals: pd.DataFrame) -> str:
    if fit.errors == "normal":
        distance = (residuals - residuals.median()).abs()
        far = special.ndtri(1 - FALSE_ALARM / (2 * residuals.size)) * 1.4826 * distance.median()
        outliers = residuals.index[(distance > far).any(axis=1)]
        if len(outliers):
            return f"Normal errors cannot explain {_rows(outliers)}, which may drag this fit. Try --errors t."
        return "No residual is too large for normal errors."
    low = int((fit.weights < LOW_WEIGHT).sum())
    if fit.tail >= NEARLY_NORMAL and not low:
        return "The errors look close to normal, so the rows count almost equally, as in least squares."
    strength = "much " if fit.tail < (5 if fit.errors == "t" else 1) else ""
    return (
        f"The errors have {strength}heavier tails than a normal law, and rows far from the fit count for "
        f"less: {low:,} of the {len(fit.used):,} {'has' if low == 1 else 'have'} a weight under "
        f"{LOW_WEIGHT}."
    )


def _on_the_curves(fit: Fit) -> Iterator[str]:
    for term, log_factor in fit.log_bayes_factor.items():
        size = abs(log_factor)
        odds = f"{math.exp(size):.2g}" if size < math.log(99) else f"about 10^{size / math.log(10):.0f}"
        shape = "curved" if log_factor > 0 else "straight"
        if size < math.log(3):
            yield f"The data cannot tell whether the effect of {term!r} is curved or straight."
        else:
            strength = "Strong" if size > math.log(10) else "Modest"
            average = " Its coefficient is the curve's average slope." * (log_factor > 0)
            yield f"{strength} evidence that the effect of {term!r} is {shape}: {odds} to 1.{average}"
        if fit.knots[term] >= 10 and fit.flexibility[term] > 0.9 * fit.knots[term]:
            yield (
                f"The curve in {term!r} uses nearly all of its {fit.knots[term]} knots, so it may miss "
                "jumps or finer detail, and its band may be too narrow."
            )


def _on_leverage(fit: Fit) -> Iterator[str]:
    rows = fit.used[fit.leverage > max(HIGH_LEVERAGE, 2 * fit.leverage.mean())]
    if len(rows):
        yield f"Leverage is high in {_rows(rows)}. The fit follows such a row, so an error would not show."


def _on_ties(responses: pd.DataFrame) -> Iterator[str]:
    for name, values in responses.items():
        share = values.value_counts(normalize=True).iloc[0]
        if share > 0.3 and len(values) >= 20:
            yield (
                f"{share:.0%} of the values of {name!r} are the same. The model is for continuous "
                "measurements; counts, ratings and yes-or-no outcomes need another."
            )


def _on_the_spread(fit: Fit, frame: pd.DataFrame, residuals: pd.DataFrame) -> Iterator[str]:
    """Rank correlations of the residuals' size with the fitted values and with each numeric term."""
    terms = frame.drop(columns=fit.responses).select_dtypes("number").rank()
    limit = special.ndtri(1 - FALSE_ALARM / (2 * residuals.shape[1] * (terms.shape[1] + 1)))
    uneven = []
    for name, values in residuals.items():
        ranks = np.column_stack([values.abs().rank(), fit.fitted[name].rank(), terms]) - (len(values) + 1) / 2
        lengths = np.linalg.norm(ranks, axis=0)
        if (
            np.abs(ranks[:, 0] @ ranks[:, 1:]) * math.sqrt(len(values) - 1) > limit * lengths[0] * lengths[1:]
        ).any():
            uneven.append(name)
    if uneven:
        yield (
            f"The scatter of {listing(uneven)} changes with the fitted value or with a term. The intervals "
            "assume that it does not, and may be too narrow where it is largest. Taking logarithms often "
            "helps."
        )


def _on_the_groups(residuals: pd.DataFrame, groups: pd.Series) -> Iterator[str]:
    """A one-way analysis of variance of the residuals' ranks."""
    ranks = residuals.rank()
    between, within = groups.nunique() - 1, len(groups) - groups.nunique()
    if within == 0:
        return
    share = (ranks.groupby(groups).transform("mean").var() / ranks.var()).max()
    if special.betaincc(between / 2, within / 2, min(share, 1)) < FALSE_ALARM / ranks.shape[1]:
        yield (
            "Rows of one group have similar residuals, so they are not independent. The intervals are "
            "then too narrow and the Bayes factors too strong; the validation by group is the better "
            "guide."
        )


def _on_validation(validation: pd.DataFrame, rows: int) -> str:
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


def _on_new_rows(new: pd.DataFrame, frame: pd.DataFrame) -> Iterator[str]:
    numeric = new.select_dtypes("number")
    known = frame[numeric.columns]
    beyond = new.index[((numeric < known.min()) | (numeric > known.max())).any(axis=1)]
    if len(beyond):
        yield f"Predictions for {_rows(beyond)} extend the effects straight on, beyond the data."
    if len(blank := new.index[new.isna().any(axis=1)]):
        yield f"There is no prediction for {_rows(blank)}, where a term is blank."
