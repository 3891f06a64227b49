"""The paper's model: the posterior of the shared rate, and with it that of each group's shape."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from calibayes.lomax.density import Density
from calibayes.lomax.distribution import Flags
from calibayes.lomax.groups import Group
from calibayes.lomax.joint import Cut, Joint, Nodes, Rates, outcomes
from calibayes.lomax.limits import Limits, matching_factor
from calibayes.lomax.priors import MATCHING, Prior
from calibayes.lomax.quadrature import TOLERANCE
from calibayes.lomax.shapes import ShapeIntegral, log_inner, log_softplus, softplus
from calibayes.results import Floats

_PANEL_REACH = 10.0  # standard deviations of a log shape that one panel of rates may move it by
_SUBDIVISION = 6
_RARE = 1e-6  # the nodes leave out too much of a chance below this


def marginal(groups: Sequence[Group], log_rate: Floats, prior: Prior) -> tuple[Floats, Floats]:
    """The log posterior of the log rate under the prior as it stands, and each group's ln S."""
    log_sums, odds = np.stack([group.sums(log_rate) for group in groups], axis=1)
    return odds.sum(axis=0) + log_inner(log_sums, [group.events for group in groups], prior), log_sums


class SharedModel:
    """Lomax laws with one rate. `log_rate` is the posterior of its logarithm."""

    def __init__(self, groups: Sequence[Group], prior: Prior) -> None:
        self._groups, self._prior = groups, prior
        self._events = [group.events for group in groups]
        adjusted = prior == MATCHING and any(group.censored.any() for group in groups)
        self._limits = [Limits.estimate(group) for group in groups] if adjusted else []
        self._log_deductibles = np.log([g.least_deductible for g in groups if g.least_deductible])
        self.log_rate = self._resolve(self._log_density)
        self._latest: dict[int, SharedJoint] = {}

    def joint(self, index: int) -> SharedJoint:
        # Only the latest is kept, since the tables of many groups would not fit in memory together.
        if index not in (latest := self._latest):
            latest = self._latest = {index: SharedJoint(self, index)}
        return latest[index]

    @cached_property
    def mixture(self) -> tuple[Floats, Floats, ShapeIntegral]:
        """Rates so close together that no group's shape jumps from one to the next, and their weights."""
        panels = self.log_rate.panels()
        # ln S moves no faster than the term of the smallest value does.
        moves = [
            np.diff(log_softplus(panels + g.log_range[0]))[:, 0] * math.sqrt(g.events) for g in self._groups
        ]
        log_rate, weight = self.log_rate.rule(np.ceil(np.max(moves, axis=0) / _PANEL_REACH).astype(int))
        log_sums = np.array([group.sums(log_rate)[0] for group in self._groups])
        return log_rate, weight, ShapeIntegral(self._events, log_sums, self._prior)

    def survival(self, index: int, log_x: float, log_base: float) -> float:
        """A next value's chance above x, however small, as the evidence for one more censored value."""

        def with_value(log_rate: Floats) -> tuple[Floats, Floats]:
            value, slope = self._log_density(log_rate)
            log_sums = np.array([group.sums(log_rate)[0] for group in self._groups])
            before = log_inner(log_sums, self._events, self._prior)
            reach = softplus(log_rate + log_x) - softplus(log_rate + log_base)
            log_sums[index] = np.log(np.exp(log_sums[index]) + reach)
            return value - before + log_inner(log_sums, self._events, self._prior), slope

        return math.exp(self._resolve(with_value).log_total - self.log_rate.log_total)

    def _log_density(self, log_rate: Floats) -> tuple[Floats, Floats]:
        value, log_sums = marginal(self._groups, log_rate, self._prior)
        # The prior's scale is that at the least deductibles, or the posterior would be improper.
        value = value - softplus(log_rate[:, None] + self._log_deductibles).sum(axis=1) / len(self._groups)
        if not self._limits:
            return value, np.zeros_like(value)
        factor, slope = matching_factor(log_rate, log_sums, self._groups, self._limits)
        return value + factor, slope

    def _resolve(self, log_density: Callable[[Floats], tuple[Floats, Floats]]) -> Density:
        # Outside the range of the data the density only falls.
        ranges = np.array([group.log_range for group in self._groups])
        low = -ranges.max() - 26 / np.clip(self._prior.tail_powers(self._events)[0], 0.1, 2)
        sample = np.concatenate([g.observed[:: 1 + g.events // 1000] for g in self._groups])
        return Density(log_density, -math.log(np.sort(sample)[len(sample) // 2]), low, 30 - ranges.min())


class SharedJoint(Joint):
    """The shared rate and one group's shape, on a lattice of log shapes at each rate."""

    def __init__(self, model: SharedModel, index: int) -> None:
        self._model, self._index = model, index
        log_rate, weight, integral = model.mixture
        # Interpolating a density takes twice the nodes that integrating it does.
        group, self._conditional = integral.conditional(index, refinement=2)
        self._rates, self._weight = Rates(log_rate, np.ones_like(log_rate)), weight / weight.sum()
        self._log_shape = group.log_shape

    @cached_property
    def nodes(self) -> Nodes:
        weight = self._conditional.T * self._weight
        return Nodes(self._rates, self._log_shape.T, weight)

    @cached_property
    def central(self) -> Rates:
        """The posterior median."""
        return Rates(np.array([self._model.log_rate.median()]), np.ones(1))

    @property
    def exposure(self) -> Floats:
        return np.exp(self._model.mixture[2].log_sums[self._index])

    def probability(self, event: Callable[[Rates], Cut], tolerance: ArrayLike = TOLERANCE) -> Floats:
        step, cdf, slope = self._table
        rows, columns = cdf.shape
        bound, above, speed = event(self._rates)
        place = (bound - self._log_shape[:, 0]) / step
        held = np.clip(place, 0, columns - 1 - 1e-9)
        cell, x = held.astype(np.intp) + np.arange(rows) * columns, held % 1
        # A cubic through the CDF and its slope at both ends of the cell.
        base, d0, d1 = cdf.take(cell), slope.take(cell), slope.take(cell + 1)
        rise = cdf.take(cell + 1) - base
        square, cube = 3 * rise - 2 * d0 - d1, d0 + d1 - 2 * rise
        below = np.where(place == held, np.clip(base + x * (d0 + x * (square + x * cube)), 0, 1), place > 0)
        density = np.where(
            place == held, np.maximum(d0 + x * (2 * square + 3 * x * cube), 0) * speed / step, 0
        )
        return np.array([np.where(above, 1 - below, below), density]) @ self._weight

    def predict(self, log_x: Floats, log_base: float, upper: Flags) -> Floats:
        rates, log_shape, weight = self.nodes
        whole = rates.reach(log_x[:, None])
        reach = np.clip(whole - rates.reach(log_base), 1e-300, 1e100)
        hazard = np.exp(np.minimum(log_shape[:, None] + np.log(reach), 7))
        mass, slope = (np.einsum("ir,ipr->pr", weight, part) for part in outcomes(hazard, upper[:, None]))
        result = np.array([mass, slope * rates.growth(whole) / reach]).sum(axis=-1)
        for point in np.flatnonzero(upper & (result[0] < _RARE) & (log_x < np.inf)):
            result[0, point] = self._model.survival(self._index, log_x[point], log_base)
        return result

    @cached_property
    def _table(self) -> tuple[float, Floats, Floats]:
        """On a finer lattice: its step, the CDF of the log shape at each rate, and its slope by column."""
        to_cdf, to_slope = _sinc_matrices(self._log_shape.shape[1])
        step = (self._log_shape[0, 1] - self._log_shape[0, 0]) / _SUBDIVISION
        return step, self._conditional @ to_cdf, self._conditional @ to_slope


@lru_cache(maxsize=8)
def _sinc_matrices(nodes: int) -> tuple[Floats, Floats]:
    """Turn trapezoid weights into the CDF and its slope on a finer lattice, by sinc interpolation."""
    offsets = np.arange((nodes - 1) * _SUBDIVISION + 1) / _SUBDIVISION - np.arange(nodes)[:, None]
    return 0.5 + special.sici(np.pi * offsets)[0] / np.pi, np.sinc(offsets) / _SUBDIVISION
