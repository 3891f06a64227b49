"""From data to the posterior."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from calibayes.errors import InputError
from calibayes.lomax import rounding
from calibayes.lomax.groups import Group, Samples, as_groups
from calibayes.lomax.posterior import Posterior
from calibayes.lomax.priors import MATCHING, Prior, as_prior, require_proper
from calibayes.lomax.shared import marginal
from calibayes.results import Floats, warn_of


def fit(
    groups: Samples,
    prior: str | Prior = "matching",
    censored: Samples | None = None,
    *,
    threshold: float | None = None,
    deductibles: Samples | None = None,
    years: float | Mapping[Any, float] | None = None,
    risk: str = "own",
) -> Posterior:
    r"""Fit the tail of each group, by deterministic quadrature.

    Risk figures come from each group's own generalised Pareto law, in which ξ may have either sign:

    .. math:: P(X > x) = (1 + \xi_g x/\sigma_g)^{-1/\xi_g}

    ``rate``, ``scale`` and ``shape`` are those of the paper's model, Lomax laws that share a rate:

    .. math:: P(X > x) = (1 + \lambda x)^{-\alpha_g}

    Parameters
    ----------
    groups
        Positive values by group name, in the order in which they arose. The groups of a list are named 0, 1,
        and so on.
    prior
        For the paper's model: ``"matching"``, ``"jeffreys"`` or a :class:`Prior`. The matching prior allows
        for censoring.
    censored
        By group name, True where the real value is larger than the one given.
    threshold
        Fit the excesses of the values above it. The parameters are then those of the excesses,
        and risk figures are for a value, in its own units, that exceeds the threshold.
        Among coarsely rounded values it is moved to half a step below the least that exceeds it.
    deductibles
        By group name, the amount below which each value would not have been recorded. Values include it.
    years
        How long the record is, for all groups or by group name. Return levels and yearly figures need it.
    risk
        ``"shared"`` takes the risk figures from the paper's model.

    Raises
    ------
    InputError
        If the data are not valid or the posterior is improper.

    Warns
    -----
    CalibrationWarning
        If the data contradict the model of the risk figures.

    Examples
    --------
    >>> posterior = fit({"a": [0.2, 31.0, 1.1, 4.0, 0.5], "b": [0.1, 0.9, 0.4, 0.3, 2.5]})
    >>> posterior.scale.ppf([0.05, 0.5, 0.95]).round(2)
    array([0.1 , 0.67, 6.03])
    >>> round(posterior.shape["a"].median(), 2)
    0.54
    """
    if risk not in ("own", "shared"):
        raise InputError(f"The risk figures come from the model 'own' or 'shared', not {risk!r}.")
    prior, checked = as_prior(prior), as_groups(groups, censored, threshold, deductibles, years)
    events = [group.events for group in checked]
    if not (min(events) and prior.is_proper(events)):
        _require_events(checked, prior, threshold)
        require_proper(prior, events)
    if threshold is not None and (start := rounding.start_of(checked)):
        moved = float(f"{threshold + start:.15g}")  # 4.55, not 4.549999999999999
        checked = as_groups(groups, censored, moved, deductibles, years)
        posterior = Posterior(checked, prior, moved, risk, threshold)
    else:
        posterior = Posterior(checked, prior, threshold, risk)
    if prior != MATCHING:
        # Another prior may prove too nearly improper to compute, which should not wait for the first use.
        posterior.log_rate  # noqa: B018
    warn_of(posterior.cautions)
    return posterior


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
    return marginal(checked, np.ravel(log_rate).astype(float), prior)[0].reshape(np.shape(log_rate))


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
