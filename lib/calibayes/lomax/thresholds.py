"""The fit above higher and higher thresholds, which shows where the tail begins."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from calibayes.errors import InputError
from calibayes.lomax.distribution import estimates_frame
from calibayes.lomax.groups import Group
from calibayes.lomax.posterior import Posterior
from calibayes.results import Floats

if TYPE_CHECKING:
    import pandas as pd

_LEAST_ABOVE = 5
_LAST_ABOVE = 20


def stability(
    posterior: Posterior, thresholds: Sequence[float] | None = None, level: float = 0.95
) -> pd.DataFrame:
    """Refit above higher thresholds. Where the law holds, every parameter listed stays put.

    Parameters
    ----------
    thresholds
        By default up to eight, which thin the largest group evenly down to 20 uncensored values.
        A group drops out once a threshold leaves it fewer than five.

    Returns
    -------
    DataFrame
        With ``threshold``, ``parameter``, ``group``, ``values``, ``median``, ``lower`` and ``upper``.
        The parameters are the paper's ``scale less threshold`` and ``shape``, and each group's own ``xi``.

    Examples
    --------
    >>> from calibayes.lomax import fit
    >>> x = np.random.default_rng(1).pareto(1, 500)
    >>> stability(fit([x]), [2])["parameter"].tolist()
    ['scale less threshold', 'shape', 'xi']
    """
    rows = []
    for above in refits(posterior, thresholds):
        sizes = {group.name: len(group.values) for group in above.groups}
        scale = {key: value - above.origin for key, value in above.scale.estimate(level).items()}
        shared = {"threshold": above.origin, "parameter": "scale less threshold", "group": ""}
        rows.append({**shared, "values": sum(sizes.values()), **scale})
        for group in above.groups:
            row = {**shared, "group": group.name, "values": sizes[group.name]}
            rows.append({**row, "parameter": "shape", **above.shape[group.name].estimate(level)})
            if group.has_tail:
                rows.append({**row, "parameter": "xi", **above.tail[group.name].xi.estimate(level)})
    return estimates_frame(rows)


def refits(posterior: Posterior, thresholds: Sequence[float] | None = None) -> Iterator[Posterior]:
    """The posterior above each threshold."""
    origin = posterior.origin
    for rise in rises(posterior.groups) if thresholds is None else np.subtract(thresholds, origin):
        kept = [
            g.above(rise) for g in posterior.groups if (g.observed > rise).sum() >= _LEAST_ABOVE or not rise
        ]
        if rise < 0 or not kept:
            raise InputError(
                f"The threshold {origin + rise:g} must be at least {origin:g} and leave some group "
                f"{_LEAST_ABOVE} uncensored values."
            )
        yield Posterior(kept, posterior.prior, float(origin + rise), posterior.risk)


def rises(groups: Sequence[Group]) -> Floats:
    """How far the default thresholds lie above the fit's own."""
    largest = max(groups, key=lambda group: group.events)
    if largest.events <= _LAST_ABOVE:
        return np.zeros(1)
    cuts = largest.observed[-np.geomspace(largest.events, _LAST_ABOVE, 8)[1:].round().astype(int)]
    levels = np.unique(np.concatenate([group.values for group in groups]))
    # A threshold just below a value would leave a tiny excess, so each lies midway between two values.
    places = np.unique(np.searchsorted(levels, cuts))
    places = places[places > 0]
    return np.append(0.0, (levels[places - 1] + levels[places]) / 2)
