"""From data to the posterior."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from calibayes.errors import InputError
from calibayes.lomax.density import Density
from calibayes.lomax.groups import Group, Samples, as_groups
from calibayes.lomax.limits import Limits, matching_factor
from calibayes.lomax.posterior import Posterior
from calibayes.lomax.priors import MATCHING, Prior, as_prior, require_proper
from calibayes.lomax.shapes import log_inner
from calibayes.results import Floats


def fit(
    groups: Samples,
    prior: str | Prior = "matching",
    censored: Samples | None = None,
    *,
    threshold: float | None = None,
) -> Posterior:
    r"""Fit Lomax laws that share a rate and have a shape each, by deterministic quadrature.

    .. math:: f(x \mid \alpha_g, \lambda) = \alpha_g \lambda (1 + \lambda x)^{-\alpha_g - 1}, \quad x > 0

    Parameters
    ----------
    groups
        Positive values by group name. The groups of a list are named 0, 1, and so on.
    prior
        ``"matching"``, ``"jeffreys"`` or a :class:`Prior`. The matching prior allows for censoring.
    censored
        By group name, True where the real value is larger than the one given.
    threshold
        Fit the excesses of the values above it. The rate and scale are then those of the excesses,
        and predictions are for a value, in its own units, that exceeds the threshold.

    Raises
    ------
    InputError
        If the data are not valid or the posterior is improper.

    Examples
    --------
    >>> posterior = fit({"a": [0.2, 0.5, 1.1, 4.0, 31.0], "b": [0.1, 0.3, 0.4, 0.9, 2.5]})
    >>> posterior.scale.ppf([0.05, 0.5, 0.95]).round(2)
    array([0.1 , 0.67, 6.03])
    >>> round(posterior.shape["a"].median(), 2)
    0.54
    """
    prior, checked = as_prior(prior), as_groups(groups, censored, threshold)
    events = [group.events for group in checked]
    if not (min(events) and prior.is_proper(events)):
        _require_events(checked, prior, threshold)
        require_proper(prior, events)
    adjust = prior == MATCHING and any(group.censored.any() for group in checked)
    limits = [Limits.estimate(group) for group in checked] if adjust else []

    def log_density(log_rate: Floats) -> tuple[Floats, Floats]:
        value, log_sums = _marginal(checked, log_rate, prior)
        if not adjust:
            return value, np.zeros_like(value)
        sizes = [len(group.values) for group in checked]
        factor, slope = matching_factor(log_rate, log_sums, sizes, events, limits)
        return value + factor, slope

    # Outside the range of the data the density only falls.
    ranges = np.array([group.log_range for group in checked])
    low = -ranges.max() - 26 / np.clip(prior.tail_powers(events)[0], 0.1, 2)
    centre = -float(
        np.log(np.quantile(np.concatenate([g.values[:: 1 + g.events // 1000] for g in checked]), 0.5))
    )
    return Posterior(checked, prior, Density(log_density, centre, low, 30 - ranges.min()), threshold)


def log_marginal(groups: Samples, log_rate: ArrayLike, prior: str | Prior = "matching") -> Floats:
    r"""The log posterior density of :math:`u = \ln\lambda`, up to a constant. The posterior may be improper.

    Examples
    --------
    Under the reference prior it levels off as the rate tends to zero:

    >>> far, farther = log_marginal([[1, 2, 9], [3, 40]], [-30, -60], "reference")
    >>> bool(abs(far - farther) < 1e-6)
    True
    """
    prior, checked = as_prior(prior), as_groups(groups)
    _require_events(checked, prior, None)
    return _marginal(checked, np.ravel(log_rate).astype(float), prior)[0].reshape(np.shape(log_rate))


def _marginal(groups: Sequence[Group], log_rate: Floats, prior: Prior) -> tuple[Floats, Floats]:
    log_sums, odds = np.stack([group.sums(log_rate) for group in groups], axis=1)
    return odds.sum(axis=0) + log_inner(log_sums, [group.events for group in groups], prior), log_sums


def _require_events(groups: Sequence[Group], prior: Prior, threshold: float | None) -> None:
    group = min(groups, key=lambda group: group.events)
    if group.events >= prior.least_size:
        return
    above = "" if threshold is None else f" above the threshold {threshold:.15g}"
    found = f"{len(group.values)} value(s){above}"
    if group.censored.any():
        found += ", all censored" if group.events == 0 else f", only {group.events} uncensored"
    raise InputError(
        f"Group {group.name!r} has {found}. The {prior.name} prior needs at least {prior.least_size} "
        f"{'uncensored ' if group.censored.any() else ''}in each group, or the posterior is improper."
    )
