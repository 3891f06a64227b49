"""Bounds on a coverage that stay valid when a study stops early, and the verdict that follows from them.

A study looks at its counts only after numbers of replications that are fixed in advance. Each look at each
row gets an equal share of the risk, and spends it on an exact (Clopper and Pearson) interval. So the chance
that any of these intervals misses is below the risk, whatever decides at which look a row stops.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from numbers import Real
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv

from calibayes.arguments import tails, whole
from calibayes.audit.result import CALIBRATED, RISK, TOO_NARROW, TOO_WIDE, UNDECIDED
from calibayes.errors import InputError
from calibayes.results import Floats

_FIRST_LOOKS = (100, 200, 300)
_GROWTH = 1.4


@dataclass(frozen=True)
class Rule:
    """When to look at each of so many rows, and how to judge them."""

    level: float
    tolerance: float
    rows: int
    looks: tuple[int, ...]

    @classmethod
    def plan(
        cls, level: float, tolerance: float, rows: int, replications: int | None, most: int | None
    ) -> Rule:
        """One look after ``replications``, or else looks up to ``most`` or until a sound method is clear."""
        tails(level)
        if not isinstance(tolerance, Real) or not 1e-4 <= float(tolerance) < 0.5:
            raise InputError(
                f"the tolerance must lie between 0.0001 and 0.5, such as 0.015, not {tolerance!r}"
            )
        if replications is not None:
            if most is not None:
                raise InputError("Give replications or max_replications, not both.")
            return cls(level, tolerance, rows, (whole(replications, "replications", 1),))
        looks = list(_FIRST_LOOKS)
        last = math.inf if most is None else whole(most, "max_replications", 1)
        while looks[-1] < last:
            rule = cls(level, tolerance, rows, tuple(looks))
            if most is None and rule._clears_a_sound_method():
                return rule
            looks.append(int(float(f"{looks[-1] * _GROWTH:.2g}")))
        return cls(level, tolerance, rows, (*(look for look in looks if look < last), int(last)))

    def _clears_a_sound_method(self) -> bool:
        """Whether the last look clears a method that is off by a third of the tolerance, and unlucky too."""
        count = self.looks[-1]
        shares = np.clip(self.level + np.array([-1, 1]) * self.tolerance / 3, 0, 1)
        stray = NormalDist().inv_cdf(1 - RISK / (2 * self.rows)) * np.sqrt(shares * (1 - shares) / count)
        hits = count * np.clip(shares + np.array([-1, 1]) * stray, 0, 1)
        return bool((self.verdicts(hits, count) == CALIBRATED).all())

    def bounds(self, hits: ArrayLike, count: ArrayLike) -> tuple[Floats, Floats]:
        tail = RISK / (2 * self.rows * len(self.looks))
        hits, misses = np.asarray(hits), np.subtract(count, hits)
        lower = np.where(hits > 0, betaincinv(hits, misses + 1, tail), 0.0)
        upper = np.where(misses > 0, 1 - betaincinv(misses, hits + 1, tail), 1.0)
        return lower, upper

    def verdicts(self, hits: ArrayLike, count: ArrayLike) -> NDArray[np.str_]:
        lower, upper = self.bounds(hits, count)
        least, most = self.level - self.tolerance, self.level + self.tolerance
        cases = [upper < least, lower > most, (lower >= least) & (upper <= most)]
        return np.select(cases, [TOO_NARROW, TOO_WIDE, CALIBRATED], UNDECIDED)
