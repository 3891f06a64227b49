"""The interval for σ, on errors that are not independent draws from a normal law."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy import signal, stats

from calibayes import errorfn, simulate
from calibayes.results import Floats
from calibayes.trial import tabulate

SIZE, LEVEL = 50, 0.95
Draw = Callable[[np.random.Generator, tuple[int, int]], Floats]


def _autocorrelated(rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
    shocks = rng.normal(0, np.sqrt(0.75), (shape[0], shape[1] + 30))
    return signal.lfilter([1], [1, -0.5], shocks)[:, 30:]


#: Each has standard deviation one.
DEPARTURES: dict[str, Draw] = {
    "none": lambda rng, shape: rng.standard_normal(shape),
    "t₅ errors": lambda rng, shape: rng.standard_t(5, shape) * np.sqrt(0.6),
    "Laplace errors": lambda rng, shape: rng.laplace(0, np.sqrt(0.5), shape),
    "5% of errors three times as large": lambda rng, shape: (
        rng.normal(0, np.where(rng.random(shape) < 0.05, 3, 1)) / np.sqrt(1.4)
    ),
    "skewed errors": lambda rng, shape: rng.gamma(4, 0.5, shape),
    "uniform errors": lambda rng, shape: rng.uniform(0, np.sqrt(12), shape),
    "autocorrelation of 0.5": _autocorrelated,
}


def _ours(x: Floats, rng: np.random.Generator) -> Floats:
    return errorfn.sigma(errorfn.fit(x, centre=None).robust_interval(LEVEL))[::-1]


def _chi_squared(x: Floats, rng: np.random.Generator) -> Floats:
    quantiles = np.array(stats.chi2.interval(LEVEL, SIZE - 1))[::-1, None]
    return np.sqrt(SIZE * x.var(axis=-1) / quantiles)


def _bootstrap(x: Floats, rng: np.random.Generator) -> Floats:
    found = stats.bootstrap(
        (x,), partial(np.std, ddof=1), n_resamples=999, axis=-1, confidence_level=LEVEL, rng=rng
    )
    return np.array(found.confidence_interval)


_ROUTINES = {"calibayes.errorfn": _ours, "χ² interval": _chi_squared, "scipy.stats.bootstrap": _bootstrap}


def _trial(departure: str, count: int, generator: np.random.Generator) -> dict[str, Floats]:
    x = DEPARTURES[departure](generator, (count, SIZE))
    lower, upper = np.transpose([routine(x, generator) for routine in _ROUTINES.values()], (1, 2, 0))
    return {"covered": (lower <= 1) & (upper >= 1), "width": upper - lower}


def rows(replications: int, seed: int) -> pd.DataFrame:
    """Coverage and mean width for each departure and routine, on the same samples of 50."""
    cells = simulate.summarize(_trial, list(DEPARTURES), replications, seed, chunk=50)
    task = "95% interval for a standard deviation"
    return tabulate(task, DEPARTURES, _ROUTINES, cells, "coverage", LEVEL, replications)
