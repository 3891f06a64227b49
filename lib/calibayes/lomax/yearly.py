"""Figures for a year, which are uncertain both in the tail and in how often values arrive."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.polynomial import hermite_e
from scipy import special

from calibayes.errors import InputError
from calibayes.lomax.distribution import Flags, Law, invert
from calibayes.lomax.groups import Group
from calibayes.lomax.joint import Cut, Joint, Rates
from calibayes.lomax.risk import Figure, hazard_bound, rough_quantiles
from calibayes.results import Floats


@dataclass(repr=False, eq=False)
class LogFrequency(Law):
    """The number of values a year, from a Poisson count under Jeffreys' prior: a gamma law."""

    count: int
    years: float

    @classmethod
    def of(cls, group: Group) -> LogFrequency:
        """For the values above a group's greatest deductible, where its record is complete."""
        if group.years is None:
            raise InputError("Return levels and yearly figures need the length of the record, in years.")
        return cls(int((group.values >= group.greatest_deductible).sum()), group.years)

    @property
    def mean(self) -> float:
        """Of the frequency itself."""
        return (self.count + 0.5) / self.years

    @property
    def spread(self) -> float:
        """The standard deviation of its logarithm."""
        return math.sqrt(special.zeta(2, self.count + 0.5))

    def rule(self, size: int) -> tuple[Floats, Floats]:
        """Gauss–Hermite nodes and probabilities, through the normal scores."""
        below, weight = _normal_rule(size)
        return self._quantile(below), weight

    def mass_and_pdf(self, at: Floats, upper: Flags) -> Floats:
        power, log_count = self.count + 0.5, np.clip(at + math.log(self.years), -1e4, 700)
        count = np.exp(log_count)
        mass = np.where(upper, special.gammaincc(power, count), special.gammainc(power, count))
        return np.array([mass, np.exp(power * log_count - count - math.lgamma(power))])

    def _quantile(self, probability: Floats) -> Floats:
        return np.log(special.gammaincinv(self.count + 0.5, probability) / self.years)


@dataclass(repr=False, eq=False)
class Yearly(Law):
    """The law of a function of the tail and the frequency, which are independent.

    The event that it lies below a point is a bound on either, given the other. The less uncertain of the
    two is the one summed over nodes, since the other's probability is then a smooth function of it.
    """

    joint: Joint
    frequency: LogFrequency

    @abstractmethod
    def value(self, rates: Rates, log_shape: Floats, log_frequency: Floats) -> Floats:
        """The function."""

    @property
    @abstractmethod
    def _ratio(self) -> float:
        """The uncertainty that comes from the tail, over that from the frequency."""

    @abstractmethod
    def _shape_bound(self, rates: Rates, at: Floats, log_frequency: Floats) -> tuple[Floats, Floats]:
        """As :meth:`Figure.bound`, at each frequency."""

    @abstractmethod
    def _frequency_bound(self, at: Floats) -> tuple[Floats, Floats]:
        """The log frequency below which the function is at most `at`, at each node, and its speed."""

    def mass_and_pdf(self, at: Floats, upper: Flags) -> Floats:
        with np.errstate(all="ignore"):
            if self._ratio < 0.6:
                bound, speed = self._frequency_bound(at[:, None, None])
                mass, pdf = self.frequency.mass_and_pdf(bound, upper[:, None, None])
                parts = np.array([mass, np.where(pdf > 0, pdf * speed, 0)])
                return (parts * self.joint.nodes.weight).sum(axis=(2, 3))
            nodes, weights = self._rule

            def event(rates: Rates) -> Cut:
                bound, speed = self._shape_bound(rates, at[:, None, None], nodes[:, None])
                speed = np.broadcast_to(speed, bound.shape).reshape(-1, len(rates.sign))
                return Cut(bound.reshape(speed.shape), ~upper.repeat(len(nodes))[:, None], speed)

            return self.joint.probability(event).reshape(2, len(at), -1) @ weights

    @cached_property
    def _rule(self) -> tuple[Floats, Floats]:
        # The smoother the probability is in the frequency, the fewer nodes it takes.
        return self.frequency.rule(
            3 if self._ratio > 4 and self.frequency.count > 50 else 8 if self._ratio > 2 else 20
        )

    def _quantile(self, probability: Floats) -> Floats:
        rates, log_shape, _ = self.joint.nodes
        # For a start each node takes a frequency of its own, in a pattern that has the right spread.
        signs = (-1) ** np.add.outer(*map(np.arange, log_shape.shape))
        log_frequency = math.log(self.frequency.mean) + self.frequency.spread * signs
        with np.errstate(all="ignore"):
            values = np.maximum(self.value(rates, log_shape, log_frequency), -1e3)
        return invert(self.mass_and_pdf, probability, rough_quantiles(values, self.joint, probability))


@dataclass(repr=False, eq=False)
class LogYearlyTotal(Yearly):
    """The frequency times a figure for one value."""

    each: Figure

    def value(self, rates: Rates, log_shape: Floats, log_frequency: Floats) -> Floats:
        return self.each.value(rates, log_shape) + log_frequency

    @cached_property
    def _ratio(self) -> float:
        lower, upper = rough_quantiles(self.each.values, self.joint, np.array([0.25, 0.75]))
        return float(upper - lower) / 1.35 / self.frequency.spread if lower > -700 else math.inf

    def _shape_bound(self, rates: Rates, at: Floats, log_frequency: Floats) -> tuple[Floats, Floats]:
        return self.each.bound(rates, at - log_frequency)

    def _frequency_bound(self, at: Floats) -> tuple[Floats, Floats]:
        return at - self.each.values, np.ones(1)


@dataclass(repr=False, eq=False)
class LogReturnLevel(Yearly):
    """The excess that is exceeded once in `period` years on average, or the base if that is rarer still."""

    period: float
    log_base: float

    def value(self, rates: Rates, log_shape: Floats, log_frequency: Floats) -> Floats:
        hazard = np.maximum(log_frequency + math.log(self.period), 0)
        return rates.log_amount(rates.reach(self.log_base) + hazard * np.exp(-log_shape))

    @cached_property
    def _ratio(self) -> float:
        # At a given rate the hazard of an amount is as uncertain as the shape, in relative terms.
        _, log_shape, weight = self.joint.nodes
        column = weight.sum(axis=0).argmax()
        y, weight = log_shape[:, column], weight[:, column] / weight[:, column].sum()
        spread = math.sqrt(weight @ (y - weight @ y) ** 2)
        return math.log(self.frequency.mean * self.period) * spread / self.frequency.spread

    def _shape_bound(self, rates: Rates, at: Floats, log_frequency: Floats) -> tuple[Floats, Floats]:
        bound, speed = hazard_bound(rates, at, self.log_base, log_frequency + math.log(self.period))
        return np.where(at < self.log_base, np.inf, bound), speed

    def _frequency_bound(self, at: Floats) -> tuple[Floats, Floats]:
        rates, log_shape, _ = self.joint.nodes
        reach, shape = rates.reach(at), np.exp(log_shape)
        bound = shape * (reach - rates.reach(self.log_base)) - math.log(self.period)
        return np.where(at < self.log_base, -np.inf, bound), shape * rates.growth(reach)


@lru_cache
def _normal_rule(size: int) -> tuple[Floats, Floats]:
    scores, weights = hermite_e.hermegauss(size)
    return special.ndtr(scores), weights / weights.sum()
