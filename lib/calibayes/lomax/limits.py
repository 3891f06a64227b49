r"""How right censoring changes the matching prior.

With :math:`V = 1/(1 + \lambda x)` and :math:`m_k = E[V^k; \text{uncensored}]`, one value carries
information :math:`m_2 - m_1^2/m_0` on the log rate.
First-order matching constrains only the prior's slope along the ridge
:math:`\alpha_g = r_g/S_g` of the likelihood, so a factor that depends on the rate alone restores it.
Matching is a property of large samples. Heavy censoring hides the tail, and the matching prior then leans
towards very heavy tails, so it gives way to a prior that leaves room for light ones too.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from calibayes.lomax.groups import Group
from calibayes.lomax.priors import log_information
from calibayes.lomax.shapes import softplus
from calibayes.results import Floats

_MAX_LIMITS = 24
_MAX_LOG_SHAPE = 28.0  # beyond it the law is exponential to twelve digits
_LARGE_SHAPE = 30.0
#: The hidden shares of the tail between which the matching prior gives way.
HANDOVER = (0.25, 0.45)
_LIGHTEST_SHAPE = 1000.0  # the wider prior falls as Jeffreys' does beyond this


@dataclass(frozen=True)
class Limits:
    """A law for the censoring limit, along the last axis. An infinite limit never censors."""

    log_limits: Floats
    probabilities: Floats

    @classmethod
    def estimate(cls, group: Group) -> Limits:
        """The Kaplan–Meier estimate, with the roles of observed and censored values exchanged."""
        limits, counts = np.unique(group.limits, return_counts=True)
        beyond = len(group.values) - np.searchsorted(np.sort(group.values), limits, side="right")
        # A value is at risk only above its deductible.
        beyond -= len(group.entries) - np.searchsorted(group.entries, limits, side="right")
        survival = np.append(1, np.cumprod(beyond / (beyond + counts)))
        masses = -np.diff(survival)
        limits, masses = limits[masses > 0], masses[masses > 0]
        # Neighbouring limits are merged when there are many.
        bins = np.arange(len(limits)) * min(len(limits), _MAX_LIMITS) // max(len(limits), 1)
        merged = np.bincount(bins, masses)
        log_limits = np.bincount(bins, masses * np.log(limits)) / merged
        return cls(np.append(log_limits, np.inf), np.append(merged, survival[-1]))

    def effect(self, log_rate: Floats, log_shape: Floats) -> tuple[Floats, Floats]:
        """The share of the information w(α) that is left, and the slope that censoring adds to the prior."""
        # A huge shape is lowered with the cumulative hazard kept, which changes nothing but the range.
        surplus = np.maximum(log_shape - _MAX_LOG_SHAPE, 0)
        shape = np.exp(log_shape - surplus)
        alpha = shape[..., None]
        reach = np.minimum(softplus((log_rate + surplus)[..., None] + self.log_limits), 300 / alpha)
        hazard = alpha * reach

        def mean(terms: Floats) -> Floats:
            return (terms * self.probabilities).sum(axis=-1)

        m0, m1, m2 = (mean(-np.expm1(-hazard - k * reach)) * shape / (shape + k) for k in range(3))
        m0 = np.maximum(m0, np.finfo(float).tiny)
        left = m2 - m1**2 / m0
        # V is close to one for large shapes, and its variance is lost unless taken from 1 - V.
        large = shape > _LARGE_SHAPE
        tails = np.zeros((2, *reach.shape))
        tails[:, large] = special.betainc([[[2]], [[3]]], alpha[large], -np.expm1(-reach[large]))
        d1, d2 = mean(tails[0]) / (1 + shape), 2 * mean(tails[1]) / ((1 + shape) * (2 + shape))
        left = np.maximum(np.where(large, d2 - d1**2 / m0, left), 0)
        edge = hazard * np.exp(-hazard)
        slope = (shape / (1 + shape) * mean(edge * np.exp(-reach)) - m1 / m0 * mean(edge)) / m0
        return left / np.exp(log_information(log_shape - surplus)), slope


def hidden_share(groups: Sequence[Group]) -> float:
    """The share of values that lie beyond their group's greatest limit, by the Kaplan–Meier estimate."""
    hidden = sum(
        len(group.values) * np.prod(1 - 1 / group.at_risk()[group.observed <= group.limits[-1]])
        for group in groups
        if len(group.limits)
    )
    return float(hidden) / sum(len(group.values) for group in groups)


def hidden_tail_factor(log_shapes: NDArray[Any]) -> Floats:
    """The logarithm of what turns the matching prior into the one for a hidden tail. Groups lie along axis 0.

    The data then say little about the shapes, so the prior must put more than 2.5% of its mass beyond any
    shape that intervals are to hold. Jeffreys' prior (the first term) has only 3% beyond 20. The second term
    widens it on both sides, and the sum is never positive.
    """
    excess = softplus(-log_shapes)  # ln(1 + 1/α)
    wider = 2 * excess - softplus(math.log(_LIGHTEST_SHAPE) - log_shapes)
    return -excess.sum(axis=0) + wider.mean(axis=0) / 2


def matching_factor(
    log_rate: Floats,
    log_sums: Floats,
    groups: Sequence[Group],
    limits: Sequence[Limits],
) -> tuple[Floats, Floats]:
    """The logarithm of the factor for the matching prior, in two parts: one directly, one by its slope."""
    log_shapes = np.log([[group.events] for group in groups]) - log_sums
    slope = np.zeros_like(log_rate)
    censored, plain = [], []
    for log_shape, group, law in zip(log_shapes, groups, limits, strict=True):
        size, count = len(group.values), group.events
        share, own_slope = law.effect(log_rate, log_shape)
        slope += own_slope
        log_w = log_information(log_shape)
        censored.append(log_w + np.log(size * np.maximum(share, np.finfo(float).tiny)))
        plain.append(log_w + np.log(count))
    to_matching = (np.logaddexp.reduce(censored) - np.logaddexp.reduce(plain)) / 2
    weight = np.interp(hidden_share(groups), HANDOVER, [1, 0])
    return weight * to_matching + (1 - weight) * hidden_tail_factor(log_shapes), weight * slope
