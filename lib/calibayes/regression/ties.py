"""Keeping heavy tails from collapsing onto responses that are equal, or equal but for rounding."""

import numpy as np

from calibayes.regression import em
from calibayes.regression.tails import LIGHTEST, Tails
from calibayes.results import Floats

#: A row misses an exact fit if its residual exceeds this share of the response's spread.
OFF_THE_FIT = 1e-6


def _safe_tail(tied: int, rows: int) -> float:
    """Twice the η below which fitting only the `tied` rows would make the likelihood infinite."""
    return min(2 * tied / (rows - tied), LIGHTEST)


def heaviest_tail(tails: Tails | None, responses: Floats) -> float:
    """The least η, which keeps the fit from collapsing onto a value that many responses share."""
    if tails is None:
        return LIGHTEST
    ordered = np.sort(responses, axis=0)
    rows = len(ordered)
    if not (ordered[rows // 5 :] == ordered[: rows - rows // 5]).any():
        return tails.heaviest
    counts = [np.unique(values, return_counts=True)[1].max() for values in ordered.T]
    # A constant, even with one stray value, is an exact fit and is meant to be found.
    safe = [_safe_tail(count, rows) for count in counts if rows / 5 < count < rows - 1]
    return max([tails.heaviest, *safe])


def tail_for_rounding(responses: Floats, solution: em.Solution) -> float:
    """The least η for responses that seem exact only because they are rounded, or zero if none does.

    The sign is that many of the rows off the fit miss it by just one step of the response's own grid.
    """
    least = 0.0
    for index in np.flatnonzero(solution.exact):
        values, misses = responses[:, index], np.abs(solution.posterior.residuals[:, index])
        step = np.diff(np.unique(values)).min(initial=np.inf)
        off = misses > OFF_THE_FIT
        if np.sum(off & (misses < 1.5 * step)) >= max(3, len(values) / 20):
            # Heavy tails pull rounded data towards their commonest value, but outliers, or another
            # response, may need them.
            needs_tails = misses.max() > 3.5 * step or not solution.exact.all()
            least = max(least, _safe_tail(int((~off).sum()), len(values)) if needs_tails else LIGHTEST)
    return least
