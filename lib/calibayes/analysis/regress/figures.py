"""Which figures a regression's report shows."""

from __future__ import annotations

import pandas as pd

from calibayes.analysis.findings import Plot, drawing
from calibayes.display import percent
from calibayes.regression import LOW_WEIGHT, Fit

MOST_CURVES = 3
MOST_RESPONSES = 2


def plots(fit: Fit, frame: pd.DataFrame, level: float) -> list[Plot]:
    """The fit among the data, and then the residuals."""
    share, shown = percent(level), fit.responses[:MOST_RESPONSES]
    marks = f" Hollow marks have a weight under {LOW_WEIGHT}, and any triangles are off the scale."
    marks *= bool((fit.weights < LOW_WEIGHT).any())
    marks += f" Only the first {MOST_RESPONSES} responses are drawn." * (len(fit.responses) > len(shown))
    if (
        len(fit.inputs) == 1
        and frame[fit.inputs[0]].dtype.kind in "fM"
        and frame[fit.inputs[0]].nunique() > 12
    ):
        caption = f"The fit, and the band that should hold {share} of new rows.{marks}"
        found = [
            Plot(
                drawing("regression", "surface", fit, frame, shown, level),
                caption,
                "The data, the fit and its band.",
            )
        ]
    elif fit.knots.empty:
        caption = f"Each row against its fitted value. The line marks agreement.{marks}"
        found = [
            Plot(drawing("regression", "agreement", fit, shown), caption, "Observed against fitted values.")
        ]
    else:
        found = [
            Plot(
                drawing("regression", "curves", fit, term, shown, level),
                f"The effect of {term!r} about its mean, with a pointwise {share} band. Each mark is a row, "
                f"with the other terms' effects removed.{marks}",
                f"The fitted curve in {term} and its band, among the rows.",
            )
            for term in fit.log_bayes_factor.nlargest(MOST_CURVES).index
        ]
    if noisy := [name for name in fit.drifting + fit.skewed + fit.responses if name not in fit.exact]:
        order = bool(fit.drifting)
        caption = (
            f"Residuals of {noisy[0]!r}, adjusted for the size of their noise. Left: "
            f"{'in the order of the file' if order else 'against the fitted values'}, where they should form "
            "an even band. Right: normal errors would follow the line."
        )
        found.append(
            Plot(
                drawing("regression", "residuals", fit, noisy[0], order),
                caption,
                "Two plots of the residuals.",
            )
        )
    return found
