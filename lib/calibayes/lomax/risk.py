"""The posterior laws of a group's parameters and risk figures, from its joint posterior.

Each figure falls as the shape rises, so the event that it lies below a point is a bound on the shape at each
rate. Amounts are excesses, given by their logarithms. A figure refers to one value above a *base*.
"""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from calibayes.lomax.distribution import LOG_RANGE, Flags, Law, invert
from calibayes.lomax.joint import Cut, Joint, Rates
from calibayes.lomax.quadrature import TOLERANCE
from calibayes.results import Floats

_MAX_STEPS = 60


@dataclass(repr=False, eq=False)
class Figure(Law):
    """The law of a function of the rate and the shape: for a positive quantity, that of its logarithm."""

    joint: Joint

    @abstractmethod
    def value(self, rates: Rates, log_shape: Floats) -> Floats:
        """The function."""

    @abstractmethod
    def bound(self, rates: Rates, at: Floats) -> tuple[Floats, Floats]:
        """The log shape above which the function is at most `at`, and how fast that moves with `at`."""

    @cached_property
    def values(self) -> Floats:
        """The function at the posterior's nodes, within the range of a float's logarithm."""
        with np.errstate(all="ignore"):
            return np.clip(self.value(*self.joint.nodes[:2]), -LOG_RANGE, LOG_RANGE)

    def mass_and_pdf(self, at: Floats, upper: Flags) -> Floats:
        def event(rates: Rates) -> Cut:
            bound, speed = self.bound(rates, at[:, None])
            return Cut(bound, ~upper[:, None], speed)

        with np.errstate(all="ignore"):
            return self.joint.probability(event)

    def _quantile(self, probability: Floats) -> Floats:
        return invert(self.mass_and_pdf, probability, rough_quantiles(self.values, self.joint, probability))


def rough_quantiles(values: Floats, joint: Joint, probability: Floats) -> Floats:
    """Quantiles of a function given at the posterior's nodes, to about a point of probability."""
    matters = joint.nodes.weight > 1e-9
    values, weight = values[matters], joint.nodes.weight[matters]
    order = np.argsort(values)
    return np.interp(probability, np.cumsum(weight[order]) - weight[order] / 2, values[order])


class LogInverseShape(Figure):
    """ln(1/α), in the paper's model."""

    def value(self, rates: Rates, log_shape: Floats) -> Floats:
        return -log_shape

    def bound(self, rates: Rates, at: Floats) -> tuple[Floats, Floats]:
        return -at, np.ones(1)


class LogSigma(Figure):
    """ln σ, where σ = 1/(αλ) is the generalised Pareto scale."""

    def value(self, rates: Rates, log_shape: Floats) -> Floats:
        return -log_shape - rates.log_size

    def bound(self, rates: Rates, at: Floats) -> tuple[Floats, Floats]:
        return -at - rates.log_size, np.ones(1)


class Xi(Figure):
    """The generalised Pareto shape ξ = 1/α, which has the sign of the rate."""

    lowest = -1.0

    def value(self, rates: Rates, log_shape: Floats) -> Floats:
        return rates.sign * np.exp(-log_shape)

    def bound(self, rates: Rates, at: Floats) -> tuple[Floats, Floats]:
        return np.where(rates.sign * at > 0, -np.log(np.abs(at)), np.inf), 1 / np.abs(at)

    def mass_and_pdf(self, at: Floats, upper: Flags) -> Floats:
        at = np.where(np.abs(at) < 1e-8, 1e-8, at)

        def event(rates: Rates) -> Cut:
            bound, speed = self.bound(rates, at[:, None])
            return Cut(bound, (rates.sign > 0) != upper[:, None], speed)

        # Near zero the rate alone decides, and the density lies within a step that holds a mass of about |ξ|.
        return self.joint.probability(event, TOLERANCE * np.minimum(10 * np.abs(at), 1))


@dataclass(repr=False, eq=False)
class LogQuantile(Figure):
    """The amount at which the cumulative hazard has risen by `hazard` since the base."""

    hazard: float
    log_base: float = -math.inf

    def value(self, rates: Rates, log_shape: Floats) -> Floats:
        return rates.log_amount(rates.reach(self.log_base) + self.hazard * np.exp(-log_shape))

    def bound(self, rates: Rates, at: Floats) -> tuple[Floats, Floats]:
        return hazard_bound(rates, at, self.log_base, np.array(self.hazard))


def hazard_bound(rates: Rates, log_x: Floats, log_base: float, hazard: Floats) -> tuple[Floats, Floats]:
    """The log shape above which the cumulative hazard from the base to x exceeds `hazard`, and its speed."""
    whole = rates.reach(log_x)
    reach = np.maximum(whole - rates.reach(log_base), 0) if log_base > -math.inf else whole
    return np.where(hazard > 0, np.log(hazard / reach), -np.inf), rates.growth(whole) / reach


@dataclass(repr=False, eq=False)
class LogChance(Figure):
    """The chance of a value above x. Where a bounded tail ends before x, it is zero."""

    log_x: float
    log_base: float = -math.inf

    def value(self, rates: Rates, log_shape: Floats) -> Floats:
        return -np.exp(log_shape) * self._reach(rates)

    def bound(self, rates: Rates, at: Floats) -> tuple[Floats, Floats]:
        reach = self._reach(rates)
        return np.where((at < 0) & (reach < np.inf), np.log(-at / reach), -np.inf), -1 / at

    def _reach(self, rates: Rates) -> Floats:
        return rates.reach(self.log_x) - rates.reach(self.log_base)


@dataclass(repr=False, eq=False)
class LogCost(Figure):
    """The expected part of a value that lies in a layer. Where a bounded tail ends before it, it is zero."""

    log_lower: float
    log_upper: float
    log_base: float = -math.inf

    def value(self, rates: Rates, log_shape: Floats) -> Floats:
        return self._cost_and_slope(rates, self._ends(rates), np.exp(np.minimum(log_shape, 600)))[0]

    def bound(self, rates: Rates, at: Floats) -> tuple[Floats, Floats]:
        # The log cost is convex in |α|, so Newton's method rises to the root from zero.
        ends, shape = self._ends(rates), np.zeros(np.broadcast(at, rates.sign).shape)
        for _ in range(_MAX_STEPS):
            cost, slope = self._cost_and_slope(rates, ends, shape)
            gap = np.where(cost > at, cost - at, 0)
            shape = shape + np.where(gap > 0, gap / slope, 0)
            if not (gap[shape < 1e300] > 1e-7).any():
                break
        return np.log(shape), 1 / (slope * shape)

    def _ends(self, rates: Rates) -> tuple[Floats, Floats, Floats]:
        """The reach at the layer's start, how far that lies beyond the base, and its span of reach."""
        start = rates.reach(self.log_lower)
        span = np.minimum(rates.reach(self.log_upper) - start, 1e100)
        return start, start - rates.reach(self.log_base), span

    def _cost_and_slope(
        self, rates: Rates, ends: tuple[Floats, Floats, Floats], shape: Floats
    ) -> tuple[Floats, Floats]:
        """ln cost, and its fall for each unit of |α|. The integrand is exponential in the reach."""
        start, lead, span = ends
        decay = (shape - rates.sign) * span
        integral = np.log(span * special.exprel(-np.abs(decay))) + np.maximum(-decay, 0)
        cost = integral + rates.sign * start - shape * lead - rates.log_size
        mean = np.where(np.abs(decay) < 1e-6, 0.5, 1 / decay - 1 / np.expm1(decay))
        return np.where(start < np.inf, cost, -np.inf), lead + span * mean


@dataclass(repr=False, eq=False)
class LogPredictive(Law):
    """The law of the logarithm of a group's next value above a base."""

    joint: Joint
    log_base: float = -math.inf

    def mass_and_pdf(self, at: Floats, upper: Flags) -> Floats:
        mass, pdf = self.joint.predict(at, self.log_base, upper)
        return np.array([mass, np.where(at > self.log_base, pdf, 0)])

    def _quantile(self, probability: Floats) -> Floats:
        rates, log_shape, weight = self.joint.nodes
        node, column = np.unravel_index(weight.argmax(), weight.shape)
        likely = Rates(rates.log_size[column], rates.sign[column])
        reach = likely.reach(self.log_base) - np.log1p(-probability) * np.exp(-log_shape[node, column])
        return invert(self.mass_and_pdf, probability, likely.log_amount(reach))
