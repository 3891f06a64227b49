"""The profile likelihood of the rate and its maximum, for the model checks and for comparison."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from calibayes.lomax.groups import Group
from calibayes.results import Floats

_REACH = 12.0  # in log rate beyond the largest value, where the law is all but exponential


@dataclass(frozen=True)
class Maximum:
    """The peak of the profile likelihood of each sample.

    Attributes
    ----------
    log_rate, se
        The estimate and its standard error. Where the likelihood rises all the way to the exponential
        limit, no estimate exists: they are then minus infinity and infinity.
    log_likelihood
        The height of the peak, up to a constant.
    """

    log_rate: Floats
    se: Floats
    log_likelihood: Floats


def profile(samples: Floats, log_rate: Floats) -> Floats:
    r"""The profile log likelihood :math:`n \ln(\lambda/S) - S` of each sample (row) at its own log rate."""
    sums = np.log1p(np.exp(log_rate)[..., None] * samples) @ np.ones(samples.shape[-1])
    return samples.shape[-1] * (log_rate - np.log(sums)) - sums


def maximum_likelihood(samples: Floats) -> Maximum:
    """The maximum-likelihood log rate of many uncensored samples of one group, each along the last axis.

    Examples
    --------
    >>> maximum_likelihood(np.array([[1.0, 2, 3, 4, 5], [1, 2, 3, 40, 500]])).log_rate.round(2)
    array([ -inf, -0.66])
    """
    low, high = -np.log(samples.max(axis=-1)) - _REACH, 3 - np.log(samples.min(axis=-1))
    return _maximise(lambda u: profile(samples, u), low, high, points=16, halvings=6)


def group_profile(groups: Sequence[Group], log_rate: Floats) -> Floats:
    """The profile log likelihood of groups that share a rate, censoring included, up to a constant."""
    sums = [group.sums(log_rate) for group in groups]
    return np.sum(
        [odds - g.events * log_sum for g, (log_sum, odds) in zip(groups, sums, strict=True)], axis=0
    )


def group_maximum(groups: Sequence[Group]) -> Maximum:
    """The peak of :func:`group_profile`."""
    ranges = np.array([group.log_range for group in groups])
    low, high = np.array([-ranges.max() - 2 * _REACH]), np.array([3 - ranges.min()])
    # One call finds the highest hill, which is far quicker than a call for each point.
    grid = np.linspace(low[0], high[0], 2 * int(high[0] - low[0]))
    best = grid[[group_profile(groups, grid).argmax()]]
    return _maximise(lambda u: group_profile(groups, u), best - 0.5, best + 0.5, points=3, halvings=6)


def _maximise(
    function: Callable[[Floats], Floats], low: Floats, high: Floats, points: int, halvings: int
) -> Maximum:
    """Scan a grid, close in on its best point by halving, and end with a parabola."""
    step = (high - low) / (points - 1)
    heights = np.array([function(low + i * step) for i in range(points)])
    best, top = low + heights.argmax(axis=0) * step, heights.max(axis=0)
    for _ in range(halvings):
        step = step / 2
        heights = np.array([function(best - step), top, function(best + step)])
        best, top = best + (heights.argmax(axis=0) - 1) * step, heights.max(axis=0)
    left, right = function(best - step), function(best + step)
    bend = 2 * top - left - right
    exists = (best > low) & (bend > 0)
    bend = np.where(exists, bend, np.inf)
    move = np.clip((right - left) / (2 * bend), -1, 1)
    return Maximum(
        log_rate=np.where(exists, best + move * step, -np.inf),
        se=np.where(exists, step / np.sqrt(bend), np.inf),
        log_likelihood=top + move * (right - left) / 4,
    )
