"""The size of an allele's excess, and whether the two strands agree on it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from calibayes.mutations.bias import variation_of_sum
from calibayes.mutations.components import FRACTION_SPREAD, Evidence
from calibayes.results import Floats

STRAND_STATUSES = ("balanced", "biased", "untestable")
# The strands disagree when their fractions are this many standard errors apart.
STRAND_BIAS_SCORE = 3.0
_Z95 = ndtri(0.975)


def fraction_with_interval(reads: Evidence, noise: float) -> Floats:
    """The share of molecules that carry the allele, and its 95% limits; NaN where there are no reads.

    The limits join Wilson's interval for the allele's rate and a logit-normal one for its background by
    adding their squared half-widths (Zou and Donner's recovery of variance estimates).
    """
    n = reads.n.sum(axis=0)
    n = np.where(n > 0, n, np.nan)
    seen = reads.x.sum(axis=0) / n
    centre = (seen * n + _Z95**2 / 2) / (n + _Z95**2)
    reach = _Z95 * np.sqrt(n * seen * (1 - seen) + _Z95**2 / 4) / (n + _Z95**2)

    errors = reads.n * reads.rate / n
    background = errors.sum(axis=0)
    variation = variation_of_sum(errors, reads.uncertainty)
    median = background / (1 - background) / np.sqrt(1 + variation)
    factor = np.exp(_Z95 * np.sqrt(np.log1p(variation) + noise**2))
    lowest, highest = (odds / (1 + odds) for odds in (median / factor, median * factor))
    # The fraction is 1 - (1 - seen) / (1 - background), so the background matters less as it nears 1.
    sensitivity = np.minimum((1 - seen) / (1 - background), 1)
    below = np.hypot(seen - centre + reach, sensitivity * (highest - background))
    above = np.hypot(centre + reach - seen, sensitivity * (background - lowest))
    return np.clip((np.stack([seen, seen - below, seen + above]) - background) / (1 - background), 0, 1)


def strand_status(reads: Evidence, noise: float) -> NDArray[np.int8]:
    """Each allele's index in `STRAND_STATUSES`."""
    n, errors = np.maximum(reads.n, 1), reads.rate
    excess = np.maximum(reads.x / n - errors, 0)
    common = (n * excess).sum(axis=0) / n.sum(axis=0)
    rate = np.minimum(common + errors, 1)
    background = (errors * (1 - errors)) ** 2 * (reads.uncertainty + noise**2)
    variance = rate * (1 - rate) / n + background + (FRACTION_SPREAD * common * (1 - common)) ** 2
    biased = (excess[0] - excess[-1]) ** 2 > STRAND_BIAS_SCORE**2 * variance.sum(axis=0)
    return np.where(reads.on_one_strand(), STRAND_STATUSES.index("untestable"), biased).astype(np.int8)
