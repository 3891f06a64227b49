"""Simulated data with known slopes and curves, for studying the fit."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from calibayes.arguments import Rng, generator_of
from calibayes.errors import InputError, listing
from calibayes.regression.bessel import sample_gig
from calibayes.results import Floats

RESPONSES = ["y1", "y2"]
LINEAR = ["x1", "x2"]
SLOPES = np.array([[1.0, -0.5], [0.5, 2.0]])
_NOISE_ROOT = np.linalg.cholesky([[1.0, 0.5], [0.5, 1.0]])

MIXING: dict[str, Callable[[int, np.random.Generator], Floats]] = {
    "normal": lambda rows, generator: np.ones(rows),
    "t3": lambda rows, generator: 3 / generator.chisquare(3, rows),
    "contaminated": lambda rows, generator: np.where(generator.permutation(rows) < rows / 20, 100.0, 1.0),
    "nig": lambda rows, generator: sample_gig(-0.5, 0.2, 0.2, rows, generator),
    "cauchy": lambda rows, generator: 1 / generator.chisquare(1, rows),
}


#: One covariate and its noise: the designs on which the slope's interval is tried.
DESIGNS: dict[str, Callable[[Floats, np.random.Generator], tuple[Floats, Floats]]] = {
    "constant, normal": lambda x, rng: (x, rng.standard_normal(len(x))),
    "constant, t3": lambda x, rng: (x, rng.standard_t(3, len(x))),
    "proportional, normal": lambda x, rng: (x, x * rng.standard_normal(len(x))),
    "proportional, t3": lambda x, rng: (x, x * rng.standard_t(3, len(x))),
    "noisy small group": lambda x, rng: (small := _tenth(x), rng.normal(0, 1 + 2 * small)),
    "quiet small group": lambda x, rng: (small := _tenth(x), rng.normal(0, 3 - 2 * small)),
}


def _tenth(x: Floats) -> Floats:
    return (x.argsort().argsort() < len(x) / 10).astype(float)


def simulate_line(rows: int, design: str, generator: np.random.Generator) -> pd.DataFrame:
    """Rows of y = x + noise, where x is lognormal with σ = 0.5, or marks a group of one row in ten."""
    x, noise = DESIGNS[design](generator.lognormal(0, 0.5, rows), generator)
    return pd.DataFrame({"x": x, "y": x + noise})


def _surface(covariates: Floats, bend: float) -> Floats:
    t = covariates[:, 2:]
    return covariates[:, :2] @ SLOPES + bend * np.hstack([np.sin(2 * t), t**2 / 2]) + t / 2


def true_surface(frame: pd.DataFrame, bend: float = 1.0) -> Floats:
    """The mean of the two responses at the rows of a frame from :func:`simulate_rows`."""
    return _surface(frame[[*LINEAR, "t"]].to_numpy(), bend)


def simulate_rows(rows: int = 200, noise: str = "t3", bend: float = 1.0, rng: Rng = None) -> pd.DataFrame:
    r"""Draw two responses, y1 and y2, with linear terms x1 and x2 and a smooth term t.

    .. math:: y = \beta^\top x + t/2 + \text{bend} \cdot (\sin 2t, \; t^2/2) + \sqrt{z} \, u

    The slopes are (1, 0.5) for y1 and (-0.5, 2) for y2. The covariate t is uniform on (-2, 2), x1
    follows one of its curves in part, and x2 follows x1. The normal pair u has correlation one half.

    Parameters
    ----------
    rows : int
    noise : {"normal", "t3", "contaminated", "nig", "cauchy"}
        The law of z. "contaminated" gives one row in twenty tenfold noise; "nig" has η = 0.2.
    bend : float
        The size of the curves. Zero makes the model straight.
    rng : int or numpy.random.Generator, optional

    Examples
    --------
    >>> simulate_rows(50, rng=1).columns.tolist()
    ['x1', 'x2', 't', 'y1', 'y2']
    """
    if noise not in MIXING:
        raise InputError(f"noise must be one of {listing(MIXING)}, not {noise!r}.")
    generator = generator_of(rng)
    t = generator.uniform(-2, 2, rows)
    x1 = generator.standard_normal(rows) + np.sin(2 * t) / 2
    covariates = np.column_stack([x1, generator.standard_normal(rows) + x1 / 2, t])
    sizes = np.sqrt(MIXING[noise](rows, generator))[:, None]
    observed = _surface(covariates, bend) + sizes * generator.standard_normal((rows, 2)) @ _NOISE_ROOT.T
    return pd.DataFrame(np.hstack([covariates, observed]), columns=[*LINEAR, "t", *RESPONSES])
