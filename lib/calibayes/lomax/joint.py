r"""What the risk figures need from a group's posterior, whichever model gave it.

Both models have the survival function :math:`(1 + \lambda x)^{-\alpha}`. In a bounded tail the rate and the
shape are both negative. So the cumulative hazard is always :math:`|\alpha|` times the *reach*
:math:`|\ln(1 + \lambda x)|`, and at a given rate every risk figure falls as :math:`|\alpha|` rises.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from calibayes.lomax.distribution import Flags
from calibayes.lomax.quadrature import TOLERANCE
from calibayes.results import Floats

_LINEAR = 40.0  # beyond it ln(1 + exp(z)) is z


class Rates(NamedTuple):
    """Values of λ, as ln |λ| and a sign. They run along the last axis of every array made from them."""

    log_size: Floats
    sign: Floats

    def reach(self, log_x: float | Floats) -> Floats:
        """|ln(1 + λx)|, which is infinite beyond the end of a bounded tail."""
        z = self.log_size + log_x
        product = np.maximum(self.sign * np.exp(np.minimum(z, _LINEAR)), -1)
        with np.errstate(divide="ignore"):
            return np.abs(np.log1p(product)) + np.maximum(z - _LINEAR, 0)

    def growth(self, reach: Floats) -> Floats:
        """The derivative of the reach by ln x."""
        return np.abs(np.expm1(np.minimum(-self.sign * reach, _LINEAR)))

    def log_amount(self, reach: Floats) -> Floats:
        """The ln x that has this reach."""
        return np.log(-np.expm1(-reach)) + np.where(self.sign > 0, reach, 0) - self.log_size


class Nodes(NamedTuple):
    """A quadrature rule for a posterior: ln |α| and a probability, by node (rows) and rate (columns)."""

    rates: Rates
    log_shape: Floats
    weight: Floats


class Cut(NamedTuple):
    """An event, by point (rows) and rate: ln |α| lies `above` a `bound`, or else below it.

    `speed` is how fast the bound moves with the point, which gives a density.
    """

    bound: Floats
    above: Flags
    speed: Floats


class Joint(ABC):
    """The joint posterior of the rate and the shape of one group."""

    @property
    @abstractmethod
    def nodes(self) -> Nodes:
        """A rule for the expectations of smooth functions."""

    @property
    @abstractmethod
    def central(self) -> Rates:
        """One typical rate."""

    @property
    @abstractmethod
    def exposure(self) -> Floats:
        """The reaches of all values, less those of their deductibles, summed at each rate of the nodes."""

    @abstractmethod
    def probability(self, event: Callable[[Rates], Cut], tolerance: ArrayLike = TOLERANCE) -> Floats:
        """The probability and the density of the event at each of its points."""

    @abstractmethod
    def predict(self, log_x: Floats, log_base: float, upper: Flags) -> Floats:
        """For a next value above a base: the probability on one side of each x, and the density of ln x."""


def outcomes(hazard: Floats, upper: Flags) -> tuple[Floats, Floats]:
    """The probability on one side of a value with this cumulative hazard, and its derivative by ln hazard."""
    hazard = np.minimum(hazard, 700)
    survival = np.exp(-hazard)
    return np.where(upper, survival, -np.expm1(-hazard)), hazard * survival
