"""The interval for a slope, on noise that is not normal, not constant or not independent."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS
from statsmodels.robust.robust_linear_model import RLM

from calibayes import regression, simulate
from calibayes.errors import CalibrationWarning
from calibayes.regression.simulation import simulate_line
from calibayes.results import Floats
from calibayes.trial import tabulate

SIZE, LEVEL = 100, 0.95
Draw = Callable[[np.random.Generator], pd.DataFrame]


def _skewed(rng: np.random.Generator) -> pd.DataFrame:
    x = rng.lognormal(0, 0.5, SIZE)
    return pd.DataFrame({"x": x, "y": x + rng.exponential(1, SIZE)})


def _miscoded(rng: np.random.Generator) -> pd.DataFrame:
    frame = simulate_line(SIZE, "constant, normal", rng)
    return frame.assign(x=frame["x"] + 10 * (frame.index < SIZE / 20))


def _missed_curve(rng: np.random.Generator) -> pd.DataFrame:
    """By symmetry the closest straight line still has slope one."""
    x = rng.uniform(-1, 1, SIZE)
    return pd.DataFrame({"x": x, "y": x + x**2 + rng.normal(0, 0.5, SIZE)})


def _hidden_groups(rng: np.random.Generator) -> pd.DataFrame:
    x, shared = np.repeat(rng.standard_normal((2, SIZE // 5)), 5, axis=1)
    return pd.DataFrame({"x": x, "y": x + shared / 2 + rng.standard_normal(SIZE)})


#: In each, the slope is one.
DEPARTURES: dict[str, Draw] = {
    "none": partial(simulate_line, SIZE, "constant, normal"),
    "t₃ errors": partial(simulate_line, SIZE, "constant, t3"),
    "skewed errors": _skewed,
    "noise proportional to x": partial(simulate_line, SIZE, "proportional, normal"),
    "a small group with three times the noise": partial(simulate_line, SIZE, "noisy small group"),
    "5% of x miscoded": _miscoded,
    "a curve that is not modelled": _missed_curve,
    "groups that are not declared": _hidden_groups,
}


def _ours(frame: pd.DataFrame) -> Floats:
    with warnings.catch_warnings(action="ignore", category=CalibrationWarning):
        bounds = regression.fit(frame, "y", "x").interval(LEVEL)
    return np.array([bounds["lower"].iloc[1], bounds["upper"].iloc[1]])


def _peer(model: type[OLS] | type[RLM], frame: pd.DataFrame, **options: str) -> Floats:
    x, y = frame.to_numpy().T
    return model(y, np.vander(x, 2)).fit(**options).conf_int(1 - LEVEL)[0]


_ROUTINES: dict[str, Callable[[pd.DataFrame], Floats]] = {
    "calibayes.regression": _ours,
    "statsmodels OLS with HC3": partial(_peer, OLS, cov_type="HC3"),
    "statsmodels RLM": partial(_peer, RLM),
}


def _trial(departure: str, count: int, generator: np.random.Generator) -> dict[str, Floats]:
    frames = (DEPARTURES[departure](generator) for _ in range(count))
    ends = [[routine(frame) for routine in _ROUTINES.values()] for frame in frames]
    lower, upper = np.transpose(ends, (2, 0, 1))
    return {"covered": (lower <= 1) & (upper >= 1), "width": upper - lower}


def rows(replications: int, seed: int) -> pd.DataFrame:
    """Coverage and mean width for each departure and routine, on the same data sets of 100 rows.

    Three fits of each are dear, so there are two data sets for every five replications.
    """
    count = -(-2 * replications // 5)
    cells = simulate.summarize(_trial, list(DEPARTURES), count, seed, chunk=40)
    task = "95% interval for a slope"
    return tabulate(task, DEPARTURES, _ROUTINES, cells, "coverage", LEVEL, count)
