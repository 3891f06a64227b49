"""The interval for a high quantile, against SciPy's generalised Pareto fit with a bootstrap."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from calibayes import arguments, audit, lomax
from calibayes.results import Floats

_SIZE = 100
_PROBABILITY = 0.99
_RESAMPLES = 199
_REFITS = np.linspace(-8, 20, 57)  # values of ln(1 + max x ξ/σ)


class _Tail(NamedTuple):
    """The excesses of a law over one of its quantiles, of which the largest may be censored."""

    law: Any
    above: float = 0.0
    censored: float = 0.0

    def isf(self, chance: float | Floats) -> Any:
        return self.law.isf((1 - self.above) * chance) - self.law.ppf(self.above)


_TAILS = {
    "none": _Tail(stats.genpareto(0.5)),
    "exponential tail": _Tail(stats.expon()),
    "bounded tail": _Tail(stats.genpareto(-0.3)),
    "lognormal, above its 90% point": _Tail(stats.lognorm(1), above=0.9),
    "normal, above its 90% point": _Tail(stats.norm(), above=0.9),
    "half of the values censored": _Tail(stats.genpareto(0.5), censored=0.5),
}


def rows(replications: int, seed: int) -> pd.DataFrame:
    """Each routine's coverage under each departure from heavy-tailed generalised Pareto data."""
    routines = {"calibayes.lomax": _posterior, "scipy.stats.genpareto, bootstrapped": _bootstrap}
    # SciPy's fit is dear, so it has only the first of the same samples.
    counts = replications, max(replications // 10, 2)
    grid = {"departure": list(_TAILS)}
    study = pd.concat(
        audit.coverage(_draw, {name: routine}, grid, replications=count, rng=seed).summary()
        for (name, routine), count in zip(routines.items(), counts, strict=True)
    )
    return pd.DataFrame(
        {
            "task": "95% interval for the 99% quantile",
            "departure": study["departure"],
            "routine": study["method"],
            "ours": study["method"] == "calibayes.lomax",
            "measure": "coverage",
            "nominal": 0.95,
            "achieved": study["coverage"],
            "achieved_se": study["coverage_se"],
            "replications": study["replications"],
            "sharpness": study["width"],
            "sharpness_se": study["width_se"],
        }
    ).reset_index(drop=True)
