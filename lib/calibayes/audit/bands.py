"""A band that holds the whole distribution function of a uniform sample, at equally spaced points.

As in Säilynoja, Bürkner and Vehtari (2022), each point gets binomial quantiles of one common level,
which is lowered until the chance of leaving the band anywhere is the risk.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.fft import irfft, next_fast_len, rfft
from scipy.special import bdtr, gammaln, xlogy

from calibayes.results import Floats

BINS = 100
#: The inner edges of the bins.
POINTS = np.arange(1, BINS) / BINS

Counts = NDArray[np.int64]


@lru_cache(maxsize=256)
def band(count: int, risk: float) -> tuple[Counts, Counts]:
    """The fewest and the most of ``count`` values that may lie below each of ``POINTS``."""
    # Bonferroni's level is safe and the pointwise one is not. The chance is a step function between them.
    safe, unsafe = risk / BINS, risk
    for _ in range(8):
        middle = (safe * unsafe) ** 0.5
        if chance_inside(count, *_pointwise(count, middle)) >= 1 - risk:
            safe = middle
        else:
            unsafe = middle
    return _pointwise(count, safe)


def _pointwise(count: int, risk: float) -> tuple[Counts, Counts]:
    # A binomial quantile by bisection, since importing scipy.stats would cost more than most audits.
    low, high = np.zeros(len(POINTS), int), np.full(len(POINTS), count)
    for _ in range(count.bit_length()):
        middle = (low + high) // 2
        rare = bdtr(middle, count, POINTS) <= risk / 2
        low, high = np.where(rare, middle + 1, low), np.where(rare, high, middle)
    return low, count - low[::-1]


def chance_inside(count: int, fewest: Counts, most: Counts) -> float:
    """The exact chance of staying in a band.

    A uniform sample is a Poisson process, given its total. So the chances of the counts in the band pass
    from one point to the next by convolution with a Poisson law.
    """
    start, chances = 0, np.ones(1)
    for low, high in zip([*fewest, count], [*most, count], strict=True):
        least_step = max(low - (start + len(chances) - 1), 0)
        steps = _poisson(np.arange(least_step, high - start + 1), count / BINS)
        size = next_fast_len(len(chances) + len(steps), real=True)
        reached = irfft(rfft(chances, size) * rfft(steps, size), size)
        first = start + least_step
        start, chances = low, reached[low - first : high - first + 1]
    return float(chances[0] / _poisson(count, count))


def _poisson(counts: Counts | int, mean: float) -> Floats:
    return np.exp(xlogy(counts, mean) - mean - gammaln(counts + 1))
