"""Running means with their Monte Carlo errors, and the tolerances that follow from them."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

#: The chance that one correct claim fails. A hundred such claims fail fewer than one build in a thousand.
FALSE_ALARM = 1e-5


@dataclass(frozen=True)
class Tally:
    """The mean of a quantity over replications, kept without the replications.

    Attributes
    ----------
    count
        The number of replications.
    mean
        Their mean: a float, or an array when each replication gives an array.
    squares
        Their sum of squared deviations from the mean.
    """

    count: int
    mean: Any
    squares: Any

    @classmethod
    def of(cls, values: ArrayLike) -> Tally:
        """Tally an array whose first axis runs over replications."""
        values = np.asarray(values)
        if values.dtype == bool:
            return cls.of_hits(np.count_nonzero(values, axis=0), len(values))
        mean = values.mean(axis=0, dtype=float)
        return cls(len(values), mean, np.square(values - mean).sum(axis=0))

    @classmethod
    def of_hits(cls, hits: ArrayLike, count: int) -> Tally:
        """Tally an event that happened ``hits`` times in ``count`` replications."""
        share = np.asarray(hits) / count
        return cls(count, share, count * share * (1 - share))

    @property
    def se(self) -> Any:
        """The standard error of the mean; NaN after a single replication."""
        if self.count < 2:
            return self.squares * np.nan
        return np.sqrt(self.squares / (self.count * (self.count - 1)))

    def __add__(self, other: Tally) -> Tally:
        count = self.count + other.count
        gap = other.mean - self.mean
        return Tally(
            count,
            self.mean + gap * (other.count / count),
            self.squares + other.squares + gap**2 * (self.count * other.count / count),
        )


def tolerance(comparisons: int = 1) -> float:
    """How many standard errors a correct claim may stray, over so many two-sided comparisons.

    Bonferroni's bound holds the chance of a false alarm to ``FALSE_ALARM`` for the claim as a whole.

    >>> round(tolerance(), 2), round(tolerance(100), 2)
    (4.42, 5.33)
    """
    return -NormalDist().inv_cdf(FALSE_ALARM / (2 * max(comparisons, 1)))
