"""What the diagnostics of a Lomax fit mean, in sentences."""

from __future__ import annotations

import numpy as np
import pandas as pd

from calibayes.analysis.lomax.reading import UNGROUPED
from calibayes.errors import listing
from calibayes.lomax.checks import Check

SIGNIFICANCE = 0.05
_COVERAGE_SLACK = 0.015
_BIAS_LIMIT = 0.3


def on_threshold(threshold: float, groups: pd.DataFrame) -> str:
    return (
        f"The fit uses the {groups['values'].sum():,} values above {threshold:.15g} and leaves out the other "
        f"{groups['left_out'].sum():,}. The rate and scale are those of the excesses. Quantiles, "
        "chances and costs are in the original units, for one value that exceeds the threshold."
    )


def on_heaviness(check: Check, shapes: pd.DataFrame) -> str:
    if check.p_value >= SIGNIFICANCE:
        return (
            f"The data show no heavy tail: exponential laws fit about as well ({_p(check.p_value)}). The "
            "posterior is proper, but the upper bounds of the scale and the shapes rest mostly on the prior."
        )
    remark = f"The tail is heavier than an exponential one ({_p(check.p_value)})."
    if len(heaviest := shapes["group"][shapes["lower"] <= 1]):
        remark += f" The shape may be 1 or less, and the mean infinite, in {_names(heaviest)}."
    return remark


def on_scale(check: Check) -> str:
    if check.p_value >= SIGNIFICANCE:
        return f"The data agree with one shared scale ({_p(check.p_value)})."
    strength = "strong" if check.p_value < SIGNIFICANCE / 5 else "some"
    return (
        f"There is {strength} evidence that the groups do not share a scale ({_p(check.p_value)}), so these "
        "estimates may mislead. Compare them with a fit of each group alone (--only NAME)."
    )


def on_form(tails: pd.DataFrame) -> list[str]:
    # Each group has two checks, and one false alarm among them all should stay rare.
    limit = SIGNIFICANCE / tails[["p_bands", "p_largest"]].notna().to_numpy().sum()
    remarks = []
    if len(misfits := tails["group"][tails["p_bands"] < limit]):
        remarks.append(
            f"The fitted law does not describe {_names(misfits)}: some ranges hold too many values and "
            "others too few. Do not rely on the intervals; a higher threshold may help."
        )
    if len(outliers := tails["group"][tails["p_largest"] < limit]):
        remarks.append(
            f"The largest value of {_names(outliers)} is too large for the fitted tail. Check it; "
            "if it is real, high quantiles are probably understated."
        )
    if not remarks and tails["p_bands"].notna().any():
        remarks.append("The tail checks find no clear departure from the Lomax form.")
    if len(few := tails["group"][tails["p_bands"].isna()]):
        remarks.append(f"There are too few values in {_names(few)} to check the Lomax form.")
    return remarks


def on_sizes(events: pd.Series) -> list[str]:
    # Each shape adds a bias of order 1/n, while the rate's standard error falls only as 1/√N.
    if len(events) < 3 or (1 / events).sum() / np.sqrt(events.sum()) < _BIAS_LIMIT:
        return []
    return [
        "The groups are small for their number, which tends to put the scale's interval too low. "
        "Check it with --coverage, or merge similar groups."
    ]


def on_range(export: pd.DataFrame) -> list[str]:
    if np.isfinite(export[["median", "lower", "upper"]].to_numpy()).all():
        return []
    return [
        "Some bounds lie beyond the range of floating-point numbers, because the data barely limit them. "
        "They are shown as inf (null in JSON) or 0."
    ]


def on_coverage(study: pd.DataFrame, level: float, replications: int) -> str:
    lower, upper = study["coverage"]
    excess = (study["coverage"] - study["probability"]) * [1, -1]
    # A few samples may hold no failure at all, and so a standard error of zero.
    se = np.maximum(study["se"], np.sqrt(study["probability"] * (1 - study["probability"]) / replications))
    doubtful = excess.abs() > _COVERAGE_SLACK + 2 * se
    if (doubtful & (excess > 0)).any():
        verdict = "A bound fails more often than it claims, so treat the interval as too narrow."
    elif doubtful.any():
        verdict = "A bound fails less often than it claims, so the interval is on the safe side."
    else:
        verdict = "Neither bound is clearly more than 1.5 points from its stated level."
    return (
        f"In samples simulated at the fitted shapes, sizes and censoring, the {level * 100:g}% interval "
        f"for the rate (and so the scale) held the truth {upper - lower:.1%} of the time. {verdict}"
    )


def _names(groups: pd.Series) -> str:
    return "the data" if groups.tolist() == [UNGROUPED] else listing(groups, most=5)


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.2g}"
