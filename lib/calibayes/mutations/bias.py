"""The factors by which one library's error rates differ from those of the samples it is compared with."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from calibayes.mutations.alleles import Alleles, Codes, Singles
from calibayes.mutations.background import Background
from calibayes.results import Floats

# An allele has no say in the bias beyond this many standard deviations, allowing it this much noise.
OUTLIER_SCORE = 4.0
ALLOWED_NOISE = 0.3
# A region reaches this many bases each way.
REGION_REACH = 25
_FEWEST_FOR_MEDIAN = 6
_SITES_FOR_MEDIAN = 4000


def score(x: Singles, expected: Singles, variation: Singles) -> Singles:
    """Anscombe's residual, for a count whose mean has the squared coefficient of variation given."""
    return 2 * (np.sqrt(x + 3 / 8) - np.sqrt(expected + 3 / 8)) / np.sqrt(1 + variation * expected)


def variation_of_sum(means: NDArray[Any], variation: NDArray[Any]) -> NDArray[Any]:
    """The squared coefficient of variation of a sum (axis 0) of independent terms."""
    shares = means / np.maximum(means.sum(axis=0), 1e-30)
    return (shares**2 * variation).sum(axis=0)


def pooled_score(x: Singles, expected: Singles, uncertainty: Singles, noise: float) -> Singles:
    """The score of the strands (axis 0) together."""
    return score(x.sum(axis=0), expected.sum(axis=0), variation_of_sum(expected, uncertainty) + noise**2)


def remove_bias(alleles: Alleles, sample: int, others: Background) -> Background:
    """The error rates to expect in a sample: those of the others, times a factor for each grouping.

    The groupings are the substitution and strand, each neighbouring base, the level of the error rate and
    the region. Factors shrink to 1 unless the data show that they vary.
    """
    x, n = alleles.x[sample], alleles.n[sample]
    current = Background(others.odds.copy(), others.uncertainty)

    def multiply(factors: Floats | Singles) -> None:
        np.multiply(current.odds, factors, out=current.odds)

    def weighted() -> tuple[Singles, Singles]:
        """Seen and expected reads, weighted by their precision and by Tukey's biweight."""
        expected, variation = n * current.rate, others.uncertainty + ALLOWED_NOISE**2
        pooled = pooled_score(x, expected, others.uncertainty, ALLOWED_NOISE)
        distance = np.maximum(np.abs(score(x, expected, variation)), pooled) / OUTLIER_SCORE
        weight = alleles.tested * np.maximum(1 - distance**2, 0) ** 2 / (1 + variation * expected)
        return weight * x, weight * expected

    def factors_of(groups: Codes) -> Singles:
        codes = groups.ravel().astype(np.intp)
        seen, expected = (np.bincount(codes, reads.ravel()).astype(float) for reads in weighted())
        return _shrunk_ratios(seen, expected, expected)

    # Medians come first, so that a bias of any size is not mistaken for outliers.
    for groups in (np.zeros_like(alleles.substitution), alleles.substitution, *alleles.contexts):
        multiply(_median_ratios(alleles, sample, current, groups)[groups])
    for groups in (alleles.substitution, *alleles.contexts):
        multiply(factors_of(groups)[groups])
    # Levels are half a power of ten apart. Steps between their factors would look like strand bias.
    level = -2 * np.log10(current.rate)
    factors = factors_of(np.rint(level).astype(np.uint8))
    multiply(np.interp(level, np.arange(len(factors)), factors))
    own = np.array([reads.sum(axis=1) for reads in weighted()], dtype=float)
    seen, expected = _neighbours(alleles, own)
    multiply(_shrunk_ratios(seen, expected, own[1])[:, None])
    # The factors describe errors, and a displaced base may be none, so they cannot make it rarer.
    np.maximum(current.odds, others.odds, out=current.odds, where=alleles.displaced)
    return current


def _median_ratios(alleles: Alleles, sample: int, background: Background, groups: Codes) -> Singles:
    """Each group's median of seen / expected reads, drawn towards 1 in small groups."""
    sites = np.s_[..., :: -(-len(alleles.place) // _SITES_FOR_MEDIAN)]
    odds, tested = background.odds[sites], alleles.tested[sites]
    # The two added reads keep a median count of zero from looking like a bias.
    ratios = (alleles.x[sample][sites] + 2) / (alleles.n[sample][sites] * odds / (1 + odds) + 2)
    ratios, codes = ratios[:, tested].ravel(), groups[sites][:, tested].ravel()
    order = np.argsort(ratios)
    ratios = ratios[order[np.argsort(codes[order], kind="stable")]]
    sizes = np.bincount(codes, minlength=int(groups.max()) + 1)
    large = sizes >= _FEWEST_FOR_MEDIAN
    ends, size = np.cumsum(sizes)[large], sizes[large]
    # The end of the median's 95% interval nearest to 1, lest a small group's variants decide it.
    rank = (size / 2 - np.sqrt(size)).astype(int)
    medians = np.ones(len(sizes), dtype=np.float32)
    medians[large] = np.clip(1, ratios[ends - size + rank], ratios[ends - 1 - rank])
    return medians


def _neighbours(alleles: Alleles, values: Floats) -> Floats:
    """Sums over each position's region, along the last axis, without the position itself."""
    first = np.searchsorted(alleles.place, alleles.place - REGION_REACH)
    last = np.searchsorted(alleles.place, alleles.place + REGION_REACH, side="right") - 1
    running = np.cumsum(values, axis=-1)
    return np.maximum(running.take(last, axis=-1) - (running - values).take(first, axis=-1) - values, 0)


def _shrunk_ratios(seen: Floats, expected: Floats, weight: Floats) -> Singles:
    """Posterior means of seen / expected, under a gamma prior with mean 1 and a variance from moments."""
    weight = weight / (1 + expected)
    excess = ((seen - expected) ** 2 - expected) / np.maximum(expected, 1e-6)
    variance = max(0, (weight * excess).sum() / max((weight * expected).sum(), 1e-6))
    return ((1 + variance * seen) / (1 + variance * expected)).astype(np.float32)
