"""The interval for a high quantile, against a bootstrap of the generalised Pareto fit that SciPy makes."""

from __future__ import annotations

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special, stats

from calibayes import CalibrationWarning, arguments, lomax, simulate
from calibayes.results import Floats

SIZE, LEVEL, PROBABILITY = 100, 0.95, 0.99
_RESAMPLES = 199
_ROUTINES = ("calibayes.lomax", "scipy.stats.genpareto's estimate, bootstrapped")


class _Tail(NamedTuple):
    """The excesses of a law over one of its quantiles, of which the largest may be censored."""

    law: Any
    above: float = 0.0
    censored: float = 0.0

    def isf(self, chance: float | Floats) -> Any:
        return self.law.isf((1 - self.above) * chance) - self.law.ppf(self.above)


DEPARTURES = {
    "none": _Tail(stats.genpareto(0.5)),
    "exponential tail": _Tail(stats.expon()),
    "bounded tail": _Tail(stats.genpareto(-0.3)),
    "the top tenth of a lognormal law": _Tail(stats.lognorm(1), above=0.9),
    "the top tenth of a normal law": _Tail(stats.norm(), above=0.9),
    "a third of the values censored": _Tail(stats.genpareto(0.5), censored=1 / 3),
}


def likeliest_quantiles(x: Floats, censored: NDArray[np.bool_], counts: Floats) -> Floats:
    """The maximum-likelihood quantile, with ξ ≥ -1, for each row of counts of the values.

    This is the estimate of ``scipy.stats.genpareto.fit``, which is too slow to call for every resample.
    """
    # Rates ξ/σ, which crowd towards the least that each likely maximum of a resample allows.
    negative = np.outer(np.expm1(-np.arange(0.05, 6, 0.2)), 1 / np.unique(x)[-4:]).ravel()
    rates = np.append(negative, np.expm1(np.arange(0.025, 9, 0.05)) / x.max())
    terms = np.log1p(np.maximum(np.outer(x, rates), -1 + 1e-15))
    events = counts @ ~censored
    xi = counts @ terms / events[:, None]
    profile = events[:, None] * np.log(rates / xi) - (counts * ~censored) @ terms
    allowed = (xi >= -1) & (np.outer(((counts > 0) * x).max(axis=1), rates) > -1)
    best = np.where(allowed, profile, -np.inf).argmax(axis=1)
    return special.powm1(1 - PROBABILITY, -xi[np.arange(len(counts)), best]) / rates[best]


def _trial(departure: str, count: int, generator: np.random.Generator) -> dict[str, Floats]:
    tail, ends = DEPARTURES[departure], arguments.tails(LEVEL)
    limit, truth = tail.isf(tail.censored), tail.isf(1 - PROBABILITY)
    intervals = []
    for values in tail.isf(generator.random((count, SIZE))):
        x, censored = np.minimum(values, limit), values > limit
        with warnings.catch_warnings(action="ignore", category=CalibrationWarning):
            ours = lomax.fit([x], censored=[censored]).quantile(PROBABILITY)[0].ppf(ends)
        picks = generator.integers(SIZE, size=(_RESAMPLES, SIZE)) + SIZE * np.arange(_RESAMPLES)[:, None]
        counts = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(float)
        intervals.append(
            [ours, np.quantile(likeliest_quantiles(x, censored, counts), ends, method="weibull")]
        )
    lower, upper = np.transpose(intervals, (2, 0, 1))
    return {"covered": (lower <= truth) & (truth <= upper), "width": upper - lower}


def rows(replications: int, seed: int) -> pd.DataFrame:
    """Coverage and median width for each departure and routine, on the same samples of 100."""
    count = max(3 * replications // 4, 2)
    cells = simulate.collect(_trial, list(DEPARTURES), count, seed, chunk=50)
    # A median's standard error is half the gap between the quantiles that lie a standard error from it.
    around = 0.5 + np.array([-0.5, 0, 0.5]) / np.sqrt(count)
    table = []
    for departure, cell in zip(DEPARTURES, cells, strict=True):
        covered, widths = simulate.Tally.of(cell["covered"]), np.quantile(cell["width"], around, axis=0)
        table += [
            {
                "task": "95% interval for the 99% quantile",
                "departure": departure,
                "routine": routine,
                "ours": place == 0,
                "measure": "coverage",
                "nominal": LEVEL,
                "achieved": covered.mean[place],
                "achieved_se": covered.se[place],
                "replications": count,
                "sharpness": widths[1, place],
                "sharpness_se": (widths[2, place] - widths[0, place]) / 2,
            }
            for place, routine in enumerate(_ROUTINES)
        ]
    return pd.DataFrame(table)
