"""Checks of what a fit assumes: a heavy tail, the Lomax form, a shared scale and a fitting threshold."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from calibayes.errors import InputError
from calibayes.lomax.fitting import fit
from calibayes.lomax.groups import Group
from calibayes.lomax.likelihood import group_maximum, group_profile
from calibayes.lomax.posterior import Posterior
from calibayes.lomax.shapes import softplus
from calibayes.results import Floats

if TYPE_CHECKING:
    import pandas as pd

_BAND_SURVIVALS = np.array([0.8, 0.5, 0.25, 0.1, 0.03, 0.01, 0.003, 0.001])
_LEAST_EXPECTED = 5.0
_LEAST_ABOVE = 5
_LAST_ABOVE = 20


class Check(NamedTuple):
    """A test statistic, its degrees of freedom and its p-value (NaN if nothing can be tested)."""

    statistic: float
    degrees: int
    p_value: float


def heavy_tail(posterior: Posterior) -> Check:
    """The likelihood-ratio test of exponential laws, the limit as the rate tends to zero.

    A small p-value shows a heavy tail. The limit is an edge of the model, which halves the usual p-value.

    Examples
    --------
    >>> heavy_tail(fit([[1, 2, 3, 4, 5]])).p_value
    1.0
    """
    groups = posterior.groups
    limit = group_profile(groups, np.array([-max(group.log_range[1] for group in groups) - 40]))
    statistic = max(2 * float((group_maximum(groups).log_likelihood - limit)[0]), 0.0)
    return Check(statistic, 1, float(special.chdtrc(1, statistic)) / 2 if statistic > 1e-6 else 1.0)


def shared_scale(posterior: Posterior) -> Check:
    """The likelihood-ratio test of one scale against one for each group. A small p-value speaks against one.

    Examples
    --------
    >>> x = np.expm1(np.random.default_rng(1).exponential(size=200))
    >>> shared_scale(fit([x, 10 * x])).p_value < 0.001
    True
    """
    groups = posterior.groups
    apart = sum(float(group_maximum([group]).log_likelihood[0]) for group in groups)
    return _chi_squared(2 * (apart - float(group_maximum(groups).log_likelihood[0])), len(groups) - 1)


def tail_fit(posterior: Posterior) -> pd.DataFrame:
    """For each group, two checks of the Lomax form. Small p-values speak against it.

    Returns
    -------
    DataFrame
        ``p_bands`` compares the uncensored values in ``bands`` of size, which narrow towards the tail, with
        the fitted hazard accumulated there (Akritas's χ² test); it is NaN for too few values.
        ``p_largest`` is the chance that the ``largest`` value stands so far above the rest.

    Examples
    --------
    >>> uniform = np.random.default_rng(1).uniform(size=200)
    >>> bool(tail_fit(fit([uniform]))["p_bands"][0] < 0.001)
    True
    """
    import pandas as pd

    log_rate, rows = posterior.log_rate.median(), []
    nodes, weights = posterior.log_rate.rule()
    for group in posterior.groups:
        bands = _band_test(cumulative_hazards(group, log_rate), ~group.censored)
        rows.append(
            {
                "group": group.name,
                "bands": bands.degrees + 1,
                "p_bands": bands.p_value,
                "largest": group.values.max() + (posterior.threshold or 0.0),
                "p_largest": float(weights @ _chance_of_largest(group, nodes)),
            }
        )
    return pd.DataFrame(rows)


def cumulative_hazards(group: Group, log_rate: float) -> Floats:
    """Each value's fitted cumulative hazard, at the best shape for this rate. They should be exponential."""
    terms = softplus(log_rate + np.log(group.values))
    return terms * group.events / terms.sum()


def stability(
    posterior: Posterior, thresholds: Sequence[float] | None = None, level: float = 0.95
) -> pd.DataFrame:
    """Refit above higher thresholds. In a Lomax tail the shapes and the scale less the threshold stay put.

    Parameters
    ----------
    thresholds
        By default up to eight, which thin the largest group evenly down to 20 uncensored values.
        A group drops out once a threshold leaves it fewer than five.

    Returns
    -------
    DataFrame
        With ``threshold``, ``parameter``, ``group``, ``values``, ``median``, ``lower`` and ``upper``.

    Examples
    --------
    >>> x = np.random.default_rng(1).pareto(1, 500)
    >>> stability(fit([x]), [0, 2])["parameter"].tolist()
    ['scale less threshold', 'shape', 'scale less threshold', 'shape']
    """
    import pandas as pd

    origin = posterior.threshold or 0.0
    rows = []
    for rise in _rises(posterior.groups) if thresholds is None else np.subtract(thresholds, origin):
        kept = [
            g for g in posterior.groups if (g.values[~g.censored] > rise).sum() >= _LEAST_ABOVE or not rise
        ]
        if rise < 0 or not kept:
            raise InputError(
                f"The threshold {origin + rise:g} must be at least {origin:g} and leave some group "
                f"{_LEAST_ABOVE} uncensored values."
            )
        values, flags = {g.name: g.values for g in kept}, {g.name: g.censored for g in kept}
        above = fit(values, posterior.prior, flags, threshold=rise)
        sizes = {group.name: len(group.values) for group in above.groups}
        scale = {key: value - rise - origin for key, value in above.scale.estimate(level).items()}
        shared = {"threshold": origin + rise, "parameter": "scale less threshold", "group": ""}
        rows.append({**shared, "values": sum(sizes.values()), **scale})
        for name, law in above.shape.items():
            rows.append(
                {**shared, "parameter": "shape", "group": name, "values": sizes[name], **law.estimate(level)}
            )
    return pd.DataFrame(rows)


def _rises(groups: Sequence[Group]) -> Floats:
    largest = max(groups, key=lambda group: group.events)
    if largest.events <= _LAST_ABOVE:
        return np.zeros(1)
    observed = np.sort(largest.values[~largest.censored])
    cuts = observed[-np.geomspace(largest.events, _LAST_ABOVE, 8)[1:].round().astype(int)]
    levels = np.unique(np.concatenate([group.values for group in groups]))
    # A threshold just below a value would leave a tiny excess, so each lies midway between two values.
    places = np.unique(np.searchsorted(levels, cuts))
    places = places[places > 0]
    return np.append(0.0, (levels[places - 1] + levels[places]) / 2)


def _band_test(hazards: Floats, observed: NDArray[np.bool_]) -> Check:
    total, cuts, exposures = hazards.sum(), [], [0.0]
    for cut in -np.log(_BAND_SURVIVALS):
        below = np.minimum(hazards, cut).sum()
        if min(below - exposures[-1], total - below) >= _LEAST_EXPECTED:
            cuts.append(cut)
            exposures.append(below)
    expected = np.diff([*exposures, total])
    counts = np.bincount(np.searchsorted(cuts, hazards[observed]), minlength=len(expected))
    return _chi_squared(float(((counts - expected) ** 2 / expected).sum()), len(cuts))


def _chance_of_largest(group: Group, log_rate: Floats) -> Floats:
    """At each rate, the chance that the largest of n exponential hazards takes so great a share of their sum.

    The share does not depend on the shape. This is the first term of Fisher's series, a tight upper bound.
    """
    share = softplus(log_rate + group.log_range[1]) / np.exp(group.sums(log_rate)[0])
    return np.minimum(len(group.values) * np.maximum(1 - share, 0) ** (group.events - 1), 1)


def _chi_squared(statistic: float, degrees: int) -> Check:
    statistic = max(statistic, 0.0)
    return Check(statistic, degrees, float(special.chdtrc(degrees, statistic)) if degrees else np.nan)
