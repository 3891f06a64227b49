"""Our own methods on trial, beside the routines that a reader would otherwise use.

Each module has ``rows(replications, seed)``, which runs one method and its peers on the same draws, under
ordinary departures from the method's assumptions. Its frame has these columns:

- ``task``, ``departure`` and ``routine``, and whether the routine is ``ours``;
- the ``measure`` ("coverage" or "error rate"), with its ``nominal``, ``achieved`` and ``achieved_se``;
- ``replications``, which a module lowers for a dear routine;
- ``sharpness`` (a width or a power), and ``sharpness_se``.
"""

from collections.abc import Collection, Iterable, Mapping

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from calibayes.simulate import Tally

#: A cell fails if it is shown to be wrong more than this multiple of what it promises: 6.5% for 5%.
FAILS_ABOVE = 1.3
#: Otherwise it holds if it is shown to be wrong less than this multiple. A few hundred fits show no more.
HOLDS_BELOW = 2.0

# For each measure, the tallies that hold what is achieved and how sharply.
_TALLIES = {"coverage": ("covered", "width"), "error rate": ("false", "power")}


def tabulate(
    task: str,
    departures: Iterable[str],
    routines: Collection[str],
    cells: Iterable[Mapping[str, Tally]],
    measure: str,
    nominal: float,
    replications: int,
) -> pd.DataFrame:
    """A module's rows, from a study with a cell for each departure. The first routine is ours."""
    achieved, sharpness = _TALLIES[measure]
    return pd.DataFrame(
        {
            "task": task,
            "departure": departure,
            "routine": routine,
            "ours": place == 0,
            "measure": measure,
            "nominal": nominal,
            "achieved": cell[achieved].mean[place],
            "achieved_se": cell[achieved].se[place],
            "replications": replications,
            "sharpness": cell[sharpness].mean[place],
            "sharpness_se": cell[sharpness].se[place],
        }
        for departure, cell in zip(departures, cells, strict=True)
        for place, routine in enumerate(routines)
    )


def judged(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, with how often each is ``wrong``, what it ``promised``, 95% bounds and a ``verdict``.

    The bounds ``lower`` and ``upper`` are Wilson's, for the number of tosses that has the same standard
    error. So they serve for a mean of false discovery proportions too.
    """
    is_coverage = rows["measure"] == "coverage"
    wrong, promised = (rows[name].mask(is_coverage, 1 - rows[name]) for name in ("achieved", "nominal"))
    tosses = (wrong * (1 - wrong) / rows["achieved_se"] ** 2).where(
        rows["achieved_se"] > 0, rows["replications"]
    )
    weight = stdtrit(np.maximum(rows["replications"] - 1, 1), 0.975) ** 2 / tosses
    centre, half = wrong + weight / 2, np.sqrt(weight * wrong * (1 - wrong) + weight**2 / 4)
    lower, upper = (((centre + sign * half) / (1 + weight)).clip(0, 1) for sign in (-1, 1))
    cases = [lower > FAILS_ABOVE * promised, upper < HOLDS_BELOW * promised]
    verdict = np.select(cases, ["fails", "holds"], "undecided")
    return rows.assign(wrong=wrong, promised=promised, lower=lower, upper=upper, verdict=verdict)
