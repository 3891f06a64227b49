"""Calls of rare variants, ours and Fisher's test's, when sequencing errors depart from a fixed rate."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from calibayes import mutations, simulate
from calibayes.mutations import Experiment, Flaws
from calibayes.results import Floats
from calibayes.trial import tabulate

_VARIANTS = 20
_OURS, _PEER = "calibayes.mutations", "SciPy's Fisher test, Benjamini–Hochberg"
# Calls at a local fdr of 0.2 are about 5% false for effects of this size, so both routines aim at 5%.
_NOMINAL = 0.05
# One replication tests 1,200 alleles, so fewer of them are needed, and affordable.
_THINNING = 20

DEPARTURES: dict[str, dict[str, Any]] = {
    "none": {"noise": 0, "bias": 0},
    "noise between samples": {"noise": 0.3, "flaws": Flaws(correlation=0.5)},
    "bias by context and region": {"flaws": Flaws(context=0.6, drift=0.5)},
    "noisy sites": {"flaws": Flaws(noisy_sites=0.02)},
    "artefacts of one strand": {"artefacts": 20},
    "errors of one library": {"flaws": Flaws(library_errors=0.02), "fraction": (0.005, 0.1)},
}
"""How each setting differs from the defaults of ``simulate_counts``."""


def experiment_with(departure: str, generator: np.random.Generator) -> Experiment:
    """400 positions at depth 20,000, with three controls and 20 variants, mostly of 0.2% to 2%."""
    design: dict[str, Any] = {"fraction": (0.002, 0.02), "references": 3} | DEPARTURES[departure]
    return mutations.simulate_counts(400, _VARIANTS, rng=generator, **design)


def _trial(departure: str, count: int, generator: np.random.Generator) -> dict[str, Floats]:
    scores = []
    for _ in range(count):
        experiment = experiment_with(departure, generator)
        with warnings.catch_warnings(action="ignore"):
            ours = mutations.call(experiment.counts, "test", experiment.references)
        x, n, y, m = (ours[name].to_numpy() for name in ("count", "depth", "control_count", "control_depth"))
        # One-sided p-values. Those of alleles without an excess are near 1, and slow to compute.
        p, excess = np.ones(len(x)), x / n > y / m
        p[excess] = stats.hypergeom.sf(*(values[excess] for values in (x - 1, n + m, x + y, n)))
        fisher = stats.false_discovery_control(p)
        both = ours, ours.assign(called=fisher < _NOMINAL)
        scores.append([mutations.score_calls(calls, experiment.truth) for calls in both])
    true, false, _ = np.moveaxis(np.array(scores), -1, 0)
    return {"false": false / np.maximum(true + false, 1), "power": true / _VARIANTS}


def rows(replications: int, seed: int) -> pd.DataFrame:
    """The false discovery rate and the power of each routine under each departure, on the same draws."""
    count = max(replications // _THINNING, 2)
    tallies = simulate.summarize(_trial, list(DEPARTURES), count, seed)
    task = "20 rare variants among 400 positions, against three controls"
    return tabulate(task, DEPARTURES, (_OURS, _PEER), tallies, "error rate", _NOMINAL, count)
