"""Tests of what a fit assumes: the form of the tail, no drift, and for the paper's model a shared scale."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import special

from calibayes.lomax import rounding
from calibayes.lomax.groups import Group
from calibayes.lomax.joint import Joint, Rates
from calibayes.lomax.likelihood import group_maximum, group_profile
from calibayes.results import Floats

if TYPE_CHECKING:
    import pandas as pd

    from calibayes.lomax.posterior import Posterior

_BAND_HAZARDS = -np.log([0.8, 0.5, 0.25, 0.1, 0.03, 0.01, 0.003, 0.001])
_LEAST_EXPECTED = 5.0
_LEAST_FOR_ORDER = 10
LEAST_FOR_BANDS = 2 * _LEAST_EXPECTED


class Check(NamedTuple):
    """A test statistic, its degrees of freedom and its p-value (NaN if nothing can be tested)."""

    statistic: float
    degrees: int
    p_value: float


_UNTESTED = Check(math.nan, 0, math.nan)


def heavy_tail(posterior: Posterior) -> Check:
    """The likelihood-ratio test of exponential laws, the limit as the rate tends to zero.

    A small p-value shows a heavy tail. The limit is an edge of the model, which halves the usual p-value.

    Examples
    --------
    >>> from calibayes.lomax import fit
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
    >>> from calibayes.lomax import fit
    >>> x = np.expm1(np.random.default_rng(1).exponential(size=200))
    >>> shared_scale(fit([x, 10 * x])).p_value < 0.001
    True
    """
    groups = posterior.groups
    apart = sum(float(group_maximum([group]).log_likelihood[0]) for group in groups)
    return _chi_squared(2 * (apart - float(group_maximum(groups).log_likelihood[0])), len(groups) - 1)


def tail_fit(posterior: Posterior) -> pd.DataFrame:
    """For each group, two checks of the law behind the risk figures. Small p-values speak against it.

    Returns
    -------
    DataFrame
        ``p_bands`` compares the uncensored values in ``bands`` of size, which narrow towards the tail, with
        the fitted hazard accumulated there (Akritas's χ² test); it is NaN for too few values.
        ``p_largest`` is the chance that the ``largest`` value stands so far above the rest.

    Examples
    --------
    >>> from calibayes.lomax import fit
    >>> bool(tail_fit(fit([np.random.default_rng(1).uniform(size=200)]))["p_bands"][0] > 0.05)
    True
    """
    import pandas as pd

    rows = []
    for index, group in enumerate(posterior.groups):
        bands = band_test(group, posterior.joint(index))
        rows.append(
            {
                "group": group.name,
                "bands": bands.degrees + 1,
                "p_bands": bands.p_value,
                "largest": group.values.max() + posterior.origin,
                "p_largest": chance_of_largest(group, posterior.joint(index)),
            }
        )
    return pd.DataFrame(rows)


def drift(posterior: Posterior) -> pd.DataFrame:
    """For each group, the score test of a trend in the size of its values, in the order given.

    Returns
    -------
    DataFrame
        ``z`` is positive if the values grow. It and ``p_drift`` are NaN for under ten uncensored values,
        and for data that were sorted, whose order says nothing about time.

    Examples
    --------
    >>> from calibayes.lomax import fit
    >>> bool(drift(fit([np.random.default_rng(1).pareto(2, 200)]))["p_drift"][0] > 0.05)
    True
    """
    import pandas as pd

    return pd.DataFrame(
        {"group": group.name, "z": check.statistic, "p_drift": check.p_value}
        for group, check in drift_tests(posterior)
    )


def drift_tests(posterior: Posterior) -> list[tuple[Group, Check]]:
    tested = not _were_sorted(posterior.groups)
    return [
        (g, _trend(g, posterior.joint(i)) if tested and g.events >= _LEAST_FOR_ORDER else _UNTESTED)
        for i, g in enumerate(posterior.groups)
    ]


def band_test(group: Group, joint: Joint) -> Check:
    # Sorted values give the same digits whatever the order of the data.
    observed, limits, entries = (
        _reach(joint.central, x) for x in (group.observed, group.limits, group.entries)
    )
    exits = np.append(observed, limits)
    shape = group.events / (exits.sum() - entries.sum())
    cuts = _BAND_HAZARDS / shape + (entries[0] if group.least_deductible else 0)
    kept, exposures = [], [0.0]
    for cut in cuts:
        below = shape * (np.minimum(exits, cut).sum() - np.minimum(entries, cut).sum())
        if group.events - below < _LEAST_EXPECTED:
            break
        if below - exposures[-1] >= _LEAST_EXPECTED:
            kept.append(cut)
            exposures.append(below)
    expected = np.diff([*exposures, group.events])
    bands = np.searchsorted(kept, _reach(joint.central, rounding.untied(group.observed)))
    counts = np.bincount(bands, minlength=len(expected))
    return _chi_squared(float(((counts - expected) ** 2 / expected).sum()), len(kept))


def chance_of_largest(group: Group, joint: Joint) -> float:
    """The posterior chance that the largest of n exponential hazards takes so great a share of their sum.

    The share does not depend on the shape. This is the first term of Fisher's series, a tight upper bound.
    """
    deductible = group.deductibles[group.values == group.values.max()].min()
    with np.errstate(divide="ignore"):
        log_deductible = np.log(deductible)
    rates = joint.nodes.rates
    reach = np.minimum(rates.reach(group.log_range[1]), 1e100) - rates.reach(log_deductible)
    chance = len(group.values) * np.maximum(1 - reach / joint.exposure, 0) ** (group.events - 1)
    return float(joint.nodes.weight.sum(axis=0) @ np.minimum(chance, 1))


def _trend(group: Group, joint: Joint) -> Check:
    """The correlation of the martingale residuals with their places, as a normal score."""
    size = len(group.values)
    residuals = _cumulative_hazards(group, joint) - ~group.censored
    places = np.arange(size) - (size - 1) / 2
    variance = (places @ places) * (residuals @ residuals) / (size - 1)
    z = float(places @ residuals / math.sqrt(variance)) if variance > 0 else 0.0
    return Check(z, 1, math.erfc(abs(z) / math.sqrt(2)))


def _cumulative_hazards(group: Group, joint: Joint) -> Floats:
    """Each value's fitted cumulative hazard since its deductible. They should be standard exponential."""
    reach = _reach(joint.central, group.values)
    if group.greatest_deductible:
        reach -= _reach(joint.central, group.deductibles)
    return reach * group.events / reach.sum()


def _were_sorted(groups: Sequence[Group]) -> bool:
    """Whether some group is in order of its values or of its censoring, as chance would hardly leave it."""

    def monotone(x: Floats) -> bool:
        return bool(x[0] != x[-1] and ((x[1:] >= x[:-1]).all() or (x[1:] <= x[:-1]).all()))

    return any(
        monotone(g.values) or (len(g.limits) > 1 and monotone(g.censored.astype(float)))
        for g in groups
        if len(g.values) >= _LEAST_FOR_ORDER
    )


def _reach(rate: Rates, x: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return rate.reach(np.log(x)) if len(x) else x


def _chi_squared(statistic: float, degrees: int) -> Check:
    statistic = max(statistic, 0.0)
    return Check(statistic, degrees, float(special.chdtrc(degrees, statistic)) if degrees else np.nan)
