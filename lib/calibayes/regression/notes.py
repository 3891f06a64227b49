"""What a regression's diagnostics mean for the data at hand, in plain sentences."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from calibayes.display import readable
from calibayes.errors import listing
from calibayes.regression.diagnostics import Diagnostics
from calibayes.regression.sample import Sample
from calibayes.results import Floats

if TYPE_CHECKING:
    from calibayes.regression.result import Fit

#: Summaries and figures single out the rows whose weight is below this.
LOW_WEIGHT = 0.25
HIGH_LEVERAGE = 0.5
MANY_TIES = 0.3
# Fewer rows than this say nothing of the errors' law.
FEWEST_TO_JUDGE = 20


def _rows(rows: pd.Index) -> str:
    return f"{'row' if len(rows) == 1 else 'rows'} {listing(rows)}"


def cautions(fit: Fit, sample: Sample, tests: Diagnostics) -> Iterator[str]:
    """The findings that undermine the answer."""
    for name in fit.exact:
        off = fit.used[fit.exceptions[name]]
        yield (
            f"The fit of {name!r} is exact{f', apart from {_rows(off)}' if len(off) else ''}. With no "
            "noise to measure, its intervals have no width. Check that it is not a constant, or computed "
            "from the terms."
        )
    if not fit.converged:
        yield "The iteration did not settle, so treat the estimates as rough. Try fewer terms."
    if not tests.estimate.kept.all():
        yield (
            f"No weight was given to {_rows(fit.set_aside)}, far out in the linear terms and at odds with "
            "the other rows. Look for recording errors there, or for a curve that the model lacks."
        )
    yield from _on_ties(fit, sample)
    if tests.drifting:
        yield (
            f"The residuals of {listing(tests.drifting)} drift along the file, or resemble their neighbours. "
            "The rows are then not independent, or a term is missing, and the intervals may be too narrow. "
            "Name the rows that belong together as groups, or add time as a smooth term."
        )
    if tests.curved:
        yield (
            f"The effect of {listing([sample.design.terms[column] for column in tests.curved])} is not "
            "straight, so its slope depends on which rows count most. Make it a smooth term."
        )
    if fit.errors == "normal":
        yield from _on_least_squares(fit, tests)
    for name, standardised in tests.displaced.items():
        gap, side = standardised * sample.spread[fit.responses.index(name)], tests.skew[name]
        yield (
            f"The errors of {name!r} are skewed, with a long {side} tail. The estimates describe the typical "
            f"row, and the mean lies {readable(abs(gap), 3)} {'higher' if gap > 0 else 'lower'} on average. "
            "For totals and averages, use the figures for the mean."
        )


def _on_ties(fit: Fit, sample: Sample) -> Iterator[str]:
    for name, values in zip(fit.responses, sample.observed.T, strict=True):
        share = np.unique(values, return_counts=True)[1].max() / len(values)
        if share > MANY_TIES and len(values) >= FEWEST_TO_JUDGE and name not in fit.exact:
            yield (
                f"{share:.0%} of the values of {name!r} are the same. The model is for continuous "
                "measurements; counts, ratings and yes-or-no outcomes need another."
            )


def _on_least_squares(fit: Fit, tests: Diagnostics) -> Iterator[str]:
    if names := tests.unmodelled_noise:
        yield (
            f"The noise changes with {listing(map(str, names))}, which normal errors do not allow for. "
            "The intervals may be too narrow or too wide; those of t errors are not."
        )
    if (far := tests.too_far_for_normal).any():
        yield f"Normal errors cannot explain {_rows(fit.used[far])}, which may drag this fit. Try t errors."


def remarks(fit: Fit, sample: Sample, tests: Diagnostics) -> Iterator[str]:
    """The findings that describe the data."""
    if len(fit.dropped):
        yield (
            f"A blank in one of the model's columns keeps {len(fit.dropped):,} of the "
            f"{len(fit.used) + len(fit.dropped):,} rows out of the fit ({_rows(fit.dropped)})."
        )
    if dates := sample.dates:
        yield f"The dates in {listing(dates)} count in days from 1 January 1970, so a slope is per day."
    if not tests.names:
        return
    yield from _on_the_noise(fit, tests)
    yield from _on_the_shape(fit, tests)
    yield from _on_the_curves(fit)
    leverage = fit.leverage
    if len(rows := fit.used[leverage > max(HIGH_LEVERAGE, 2 * leverage.mean())]):
        yield f"Leverage is high in {_rows(rows)}: the fit follows such a row, so an error would not show."


def _on_the_noise(fit: Fit, tests: Diagnostics) -> Iterator[str]:
    problem = tests.estimate.problem
    if problem.groups:
        share = tests.estimate.solution.group_variance / (1 + tests.estimate.solution.group_variance)
        yield (
            f"The intervals count the {len(problem.groups):,} groups of {fit.groups!r} as the independent "
            f"units. Differences between the groups make about {share:.0%} of the unexplained variance."
        )
    if fit.noise_terms:
        low, high = np.quantile(fit.noise, [0.05, 0.95])
        low, high = (low, high) if high > 1.2 * low else (fit.noise.min(), fit.noise.max())
        yield (
            f"The noise changes with {listing(fit.noise_terms)}: it is about {readable(high / low, 2)} "
            "times as large in the noisy rows as in the quiet ones. The intervals allow for that."
        )
    if problem.equal_say and fit.noise_terms:
        yield (
            "An effect differs between the quiet rows and the noisy ones. All were given an equal say, so "
            "the coefficients are average effects. An interaction or a curve may be missing."
        )


def _on_the_shape(fit: Fit, tests: Diagnostics) -> Iterator[str]:
    weights = tests.estimate.solution.weights
    low = fit.used[tests.estimate.kept][weights < LOW_WEIGHT]
    words = {
        "two humps": "fall into two or more humps. A category may be missing from the model",
        "heavy": "have heavier tails than a normal law",
        "light": "have lighter tails than a normal law, as if bounded. That does the intervals no harm",
        "normal": "show no clear departure from a normal law"
        + " in the rows that count" * bool(len(fit.set_aside)),
    }
    words["skewed"] = "are skewed, " + (
        "so prediction intervals miss more on one side than on the other"
        if fit.errors == "normal"
        else "but the fit passes close to their mean"
    )
    for shape, text in words.items():
        names = [name for name, found in tests.shapes.items() if found == shape]
        names = [name for name in names if not (shape == "skewed" and name in tests.displaced)]
        if names and not (shape == "normal" and (len(low) or len(weights) < FEWEST_TO_JUDGE)):
            yield f"The errors of {listing(names)} {text}."
    if len(low):
        yield (
            f"Rows far from the fit count for less: {len(low):,} of the {len(weights):,} "
            f"{'has' if len(low) == 1 else 'have'} a weight under {LOW_WEIGHT} ({_rows(low)})."
        )


def _on_the_curves(fit: Fit) -> Iterator[str]:
    slopes = fit.summary()
    for term, log_factor in fit.log_bayes_factor.items():
        size = abs(log_factor)
        odds = f"{float(f'{math.exp(size):.2g}'):g}" if size < math.log(1000) else "over 1000"
        own = slopes[slopes["term"] == term]
        if log_factor < math.log(3) and ((own["lower"] <= 0) & (own["upper"] >= 0)).all():
            yield f"No effect of {term!r} was found, straight or curved."
        elif size < math.log(3):
            yield f"The data cannot tell whether the effect of {term!r} is curved or straight."
        else:
            strength = "strong" if size > math.log(10) else "modest"
            shape = "curved" if log_factor > 0 else "straight"
            average = " Its coefficient is the curve's average slope." * (log_factor > 0)
            yield (
                f"There is {strength} evidence that the effect of {term!r} is {shape}: the odds are "
                f"{odds} to 1.{average}"
            )
        if fit.knots[term] >= 10 and fit.flexibility[term] > 0.9 * fit.knots[term]:
            yield (
                f"The curve in {term!r} uses nearly all of its {fit.knots[term]} knots, so it may miss "
                "jumps or finer detail, and its band may be too narrow."
            )


def on_new_rows(sample: Sample, frame: pd.DataFrame) -> Iterator[str]:
    """The findings about rows to predict."""
    straight = slice(len(sample.design.terms))
    low, high = sample.matrix[:, straight].min(axis=0) - 1e-9, sample.matrix[:, straight].max(axis=0) + 1e-9

    def faults(rows: Floats) -> np.ndarray:
        new = rows[:, straight]
        return np.column_stack([((new < low) | (new > high)).any(axis=1), np.isnan(new).any(axis=1)])

    beyond, blank = (frame.index[found] for found in sample.over_rows(frame, faults).T)
    if len(beyond):
        yield (
            f"Predictions for {_rows(beyond)} extend the effects straight on, beyond the data, and take the "
            "noise to stay as it is at the edge."
        )
    if len(blank):
        yield f"There is no prediction for {_rows(blank)}, where a term is blank."
