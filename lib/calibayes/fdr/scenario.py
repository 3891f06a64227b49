"""Simulated scores whose truth is known, for judging a method against the best possible one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from calibayes.fdr.null import normal_density
from calibayes.results import Floats


@dataclass(frozen=True)
class Scenario:
    r"""Scores :math:`z = \mu + \sigma(\theta + \varepsilon)`, with standard normal :math:`\varepsilon`.

    Parameters
    ----------
    share
        The probability that a test has an effect. Otherwise :math:`\theta = 0`.
    effects
        The mean of an effect is one of these, each equally likely.
    spread
        The standard deviation of an effect about its mean.
    centre, width
        The null's :math:`\mu` and :math:`\sigma`.

    Examples
    --------
    >>> Scenario(share=0.5, effects=(3,)).lfdr(np.array([1.5]))
    array([0.5])
    """

    share: float
    effects: tuple[float, ...] = (-3, 3)
    spread: float = 0
    centre: float = 0
    width: float = 1

    def draw(self, size: int, generator: np.random.Generator) -> tuple[Floats, NDArray[np.bool_]]:
        """Draw scores, and say which of them have an effect."""
        real = generator.random(size) < self.share
        z = generator.standard_normal(size)
        z[real] += generator.normal(generator.choice(self.effects, real.sum()), self.spread)
        return self.centre + self.width * z, real

    def lfdr(self, z: Floats) -> Floats:
        """The true local false discovery rate, as an oracle that knows the scenario would give it."""
        standard = (z - self.centre) / self.width
        null = (1 - self.share) * normal_density(standard, 0, 1)
        signal = sum(normal_density(standard, effect, np.hypot(1, self.spread)) for effect in self.effects)
        return null / (null + self.share / len(self.effects) * signal)
