"""Calls among many scores, ours and the peers', when the scores depart from independent normal noise."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr
from statsmodels.stats.multitest import local_fdr, multipletests

from calibayes import data, fdr, simulate
from calibayes.results import Floats
from calibayes.trial import tabulate

_SIZE = 3000
_OURS = "calibayes.fdr"
# Calls at a local fdr of 0.2 are about 5% false for effects of this size, so every routine aims at 5%.
_SHARE, _EFFECT, _NOMINAL = 0.03, 4.0, 0.05
# One replication fits thousands of tests with each routine, so fewer of them are needed, and affordable.
_THINNING = 4


def _statsmodels(z: Floats) -> NDArray[np.bool_]:
    try:
        return np.asarray(local_fdr(z) < 0.2)
    except ValueError:  # its Poisson regression now and then diverges, and then nothing is called
        return np.zeros(z.size, dtype=bool)


_ROUTINES: dict[str, Callable[[Floats], NDArray[np.bool_]]] = {
    _OURS: lambda z: fdr.fit(z).lfdr < 0.2,
    "statsmodels local_fdr": _statsmodels,
    "statsmodels Benjamini–Hochberg": lambda z: multipletests(2 * ndtr(-np.abs(z)), _NOMINAL, "fdr_bh")[0],
}


@cache
def _one_diagnosis() -> Floats:
    return np.asarray(data.load("golub").filter(like="ALL_"), dtype=float)


def _patients_split(generator: np.random.Generator) -> Floats:
    levels = _one_diagnosis()
    first, second = np.array_split(generator.permutation(levels, axis=1), 2, axis=1)
    return fdr.z_from_t(fdr.pooled_t(first, second), levels.shape[1] - 2)


def _hidden_factor(generator: np.random.Generator) -> Floats:
    loadings = generator.beta(2, 5, _SIZE) * 1.2 - 0.3
    return loadings * 2 * generator.normal() + np.sqrt(1 - loadings**2) * generator.normal(size=_SIZE)


_NOISES: dict[str, Callable[[np.random.Generator], Floats]] = {
    "none": lambda generator: generator.normal(size=_SIZE),
    "noise 1.3 times as wide": lambda generator: generator.normal(0, 1.3, _SIZE),
    "a hidden factor": _hidden_factor,
    "real genes, patients split at random": _patients_split,
    "each row ten times": lambda generator: generator.normal(size=_SIZE // 10),
    "heavy tails (t, 5 degrees of freedom)": lambda generator: generator.standard_t(5, _SIZE),
}


def _trial(departure: str, count: int, generator: np.random.Generator) -> dict[str, Floats]:
    false, power = np.empty((2, count, len(_ROUTINES)))
    for replication in range(count):
        noise = _NOISES[departure](generator)
        real = np.arange(noise.size) < _SHARE * noise.size
        generator.shuffle(real)
        z = noise + real * generator.choice([-_EFFECT, _EFFECT], noise.size)
        z, real = z.repeat(max(_SIZE // z.size, 1)), real.repeat(max(_SIZE // z.size, 1))
        with warnings.catch_warnings(action="ignore"):
            called = np.array([routine(z) for routine in _ROUTINES.values()])
        false[replication] = (called & ~real).sum(axis=1) / np.maximum(called.sum(axis=1), 1)
        power[replication] = called[:, real].mean(axis=1)
    return {"false": false, "power": power}


def rows(replications: int, seed: int) -> pd.DataFrame:
    """The false discovery rate and the power of each routine under each departure, on the same draws."""
    count = max(replications // _THINNING, 2)
    tallies = simulate.summarize(_trial, list(_NOISES), count, seed)
    task = "discoveries among 3,000 scores, 3% of them moved by 4"
    return tabulate(task, _NOISES, _ROUTINES, tallies, "error rate", _NOMINAL, count)
