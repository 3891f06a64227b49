"""The law of the null scores: a normal law that may be lopsided, and may have lighter tails."""

from __future__ import annotations

from math import cosh, exp, lgamma, log, tanh
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, ndtr

from calibayes.results import Floats

# The floor keeps every likelihood positive, and their products clear of slow subnormal numbers.
_LEAST_LOG = -200


def normal_density(x: Floats, centre: Floats | float, width: Floats | float) -> Floats:
    return np.exp(np.maximum(-0.5 * ((x - centre) / width) ** 2, _LEAST_LOG)) / (np.sqrt(2 * np.pi) * width)


class SplitNull(NamedTuple):
    """The density proportional to ``exp(-|u|^k / k)``, with ``k = 2 exp(flatness)``.

    ``u`` is the distance from the mode, in the width of its own side: ``exp(log_width - skew)`` on the left
    and ``exp(log_width + skew)`` on the right. The defaults give the standard normal law.
    """

    mode: float = 0.0
    log_width: float = 0.0
    skew: float = 0.0
    flatness: float = 0.0

    @property
    def power(self) -> float:
        return 2 * exp(self.flatness)

    @property
    def spread(self) -> float:
        """The root mean square of ``u``: 1 for normal tails, and less for lighter ones."""
        power = self.power
        return exp(log(power) / power + (lgamma(3 / power) - lgamma(1 / power)) / 2)

    def width(self, side: Floats) -> Floats:
        """The width to the left where `side` is negative, and to the right where it is positive."""
        return np.exp(self.log_width + self.skew * np.sign(side))

    def standardise(self, x: Floats) -> Floats:
        return (x - self.mode) / self.width(x - self.mode)

    def _distance(self, x: Floats) -> Floats:
        return np.minimum(np.abs(self.standardise(x)), (-_LEAST_LOG * self.power) ** (1 / self.power))

    def density(self, x: Floats) -> Floats:
        power = self.power
        area = 2 * cosh(self.skew) * exp(self.log_width + log(power) / power + lgamma(1 + 1 / power))
        return np.exp(-(self._distance(x) ** power) / power) / area

    def normal_pvalues(self, x: Floats) -> Floats:
        """Two-sided p-values under the split normal law that has the same variance on each side."""
        return 2 * ndtr(-np.abs(self.standardise(x)) / self.spread)

    def log_slopes(self, x: Floats) -> Floats:
        """The derivatives of the log density by the four parameters, one in each column."""
        power = self.power
        side = np.sign(x - self.mode)
        u = self._distance(x) + 1e-12
        raised = u**power
        area_slope = (1 - log(power) - digamma(1 + 1 / power)) / power
        return np.column_stack(
            [
                side * raised / (u * self.width(side)),
                raised - 1,
                side * raised - tanh(self.skew),
                raised * (1 / power - np.log(u)) - area_slope,
            ]
        )
