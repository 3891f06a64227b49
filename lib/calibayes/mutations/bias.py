"""How the test's error rates differ from the control's: by systematic factors, and by noise."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from calibayes.mutations.alleles import Alleles, blocks
from calibayes.mutations.background import Background, Singles
from calibayes.mutations.counts import BASES, UNKNOWN_BASE, Counts
from calibayes.mutations.parts import Part, Parts
from calibayes.results import Floats

# An allele has no say in the bias beyond this many standard deviations, allowing it this much noise.
OUTLIER_SCORE = 4.0
ALLOWED_NOISE = 0.3
# A region reaches this many bases each way.
REGION_REACH = 25
# Most rows of a candidate list may be variants, so an excess above this factor is not taken for bias.
CANDIDATE_BIAS_LIMIT = 3.0
# The noise is measured on alleles that expect this many errors. Without enough of them it is assumed, and
# generously, since a table so small cannot show its bias either.
INFORMATIVE_READS = 5
ASSUMED_NOISE = 0.3
_FEWEST_FOR_NOISE = 10
_FEWEST_FOR_MEDIAN = 6
_NOISE_GRID = np.geomspace(0.03, 1, 70)
_ALLELES_FITTED = 4000
_BLOCK = 2**13
_MEDIAN_SITES = 50_000

Groups = NDArray[np.uint8]


def score(x: Counts | Singles, expected: Singles, variation: Singles) -> Singles:
    """Anscombe's residual, for a count whose mean has the squared coefficient of variation given."""
    root = np.sqrt(x.astype(np.float32) + 3 / 8) - np.sqrt(expected + 3 / 8)
    return 2 * root / np.sqrt(1 + variation * expected)


def remove_bias(alleles: Alleles, control: Background, candidates: bool, parts: Parts) -> Background:
    """The error rates to expect in the test: the control's, times one fitted factor for each grouping."""
    if candidates:
        control = Background(control.odds * _evident_bias(alleles), control.uncertainty)
    current = Background(control.odds.copy(), control.uncertainty)

    def multiply(factors: Floats | Singles) -> None:
        np.multiply(current.odds, factors, out=current.odds)
        if candidates:
            np.minimum(current.odds, CANDIDATE_BIAS_LIMIT * control.odds, out=current.odds)

    groupings = list(_groupings(alleles, control, parts))
    # Medians come first, so that a bias of any size is not mistaken for outliers.
    if not candidates:
        for groups in groupings:
            multiply(_median_ratios(alleles, current, groups)[groups])
    for groups in groupings:
        seen, expected = np.array(
            [np.bincount(groups.ravel(), reads.ravel()) for reads in _weighted(alleles, current)]
        )
        multiply(_shrunk_ratios(seen, expected, expected).astype(np.float32)[groups])
    if Part.REGION_BIAS in parts:
        own = np.einsum("kspa->ksp", _weighted(alleles, current)).astype(float)
        seen, expected = _neighbours(alleles, own)
        multiply(_shrunk_ratios(seen, expected, own[1])[..., None])
    return current


def noise_level(alleles: Alleles, background: Background) -> float:
    """The standard deviation of the log error rate between samples.

    Variants only add reads, so it is measured on the alleles that fall short of expectation.
    """
    expected = alleles.n * background.rate
    short = np.flatnonzero(alleles.tested & (expected >= INFORMATIVE_READS) & (alleles.x <= expected))
    if len(short) < _FEWEST_FOR_NOISE:
        return ASSUMED_NOISE
    short = short[:: -(-len(short) // _ALLELES_FITTED)]
    x, mean, uncertainty = (v.ravel()[short, None] for v in (alleles.x, expected, background.uncertainty))
    variance = 1 / mean + uncertainty + _NOISE_GRID**2
    density = np.exp(-(np.log((x + 0.5) / (mean + 0.5)) ** 2) / (2 * variance)) / np.sqrt(variance)
    # The floor under the density stops a few wild alleles from setting the width.
    return float(_NOISE_GRID[np.log(density + 0.01).sum(axis=0).argmax()])


def _evident_bias(alleles: Alleles) -> float:
    """The test's common factor of bias in a table that only looks like a list of candidates, or else 1.

    Deep counts of reference and other reads also show one allele at every site. But most of their positions
    are adjacent, and the test's rates rise in proportion to the control's, as variants' fractions would not.
    """
    x, n, y, m = (reads.sum(axis=0) for reads in (alleles.x, alleles.n, alleles.y, alleles.m))
    site, allele = np.nonzero(alleles.tested & (y >= INFORMATIVE_READS))
    sites = len(alleles.place)
    if len(site) < max(sites / 2, _FEWEST_FOR_NOISE) or np.sum(np.diff(alleles.place) == 1) < sites / 2:
        return 1.0
    control = np.log(y[site, allele] / m[site, 0])
    ratio = np.log((x[site, allele] + 0.5) / n[site, 0]) - control
    distance = np.abs(ratio - np.median(ratio))
    ordinary = distance <= OUTLIER_SCORE * np.median(distance)
    # The ratio's slope on the control's rate is 0 for bias and -1 for variants: is it clearly above -1/2?
    centred = control[ordinary] - control[ordinary].mean()
    rest = ratio[ordinary] + centred / 2
    proportional = centred @ rest > 2 * np.linalg.norm(centred) * rest.std()
    return float(np.exp(np.median(ratio))) if proportional else 1.0


def _median_ratios(alleles: Alleles, background: Background, groups: Groups) -> Singles:
    """Each group's median of seen / expected reads, drawn towards 1 in small groups."""
    sites = slice(None, None, -(-len(alleles.place) // _MEDIAN_SITES))
    sample = alleles.at(sites)
    # The two added reads keep a median count of zero from looking like a bias.
    ratios = ((sample.x + 2) / (sample.n * background.at(sites).rate + 2))[:, sample.tested]
    codes = groups[:, sites][:, sample.tested]
    medians = np.ones(int(groups.max()) + 1, dtype=np.float32)
    for code in np.flatnonzero(np.bincount(codes.ravel()) >= _FEWEST_FOR_MEDIAN):
        members = ratios[codes == code]
        # The end of the median's 95% interval nearest to 1, lest a small group's variants decide it.
        reach = 1 / np.sqrt(len(members))
        medians[code] = np.clip(1, *np.quantile(members, [0.5 - reach, 0.5 + reach]))
    return medians


def _groupings(alleles: Alleles, control: Background, parts: Parts) -> Iterator[Groups]:
    substitution = alleles.substitution
    yield np.zeros_like(substitution)
    if Part.SUBSTITUTION_BIAS in parts:
        yield substitution
    if Part.CONTEXT_BIAS in parts:
        for step in (1, -1):
            adjacent = np.roll(alleles.place, step) == alleles.place - step
            neighbour = np.where(adjacent, np.roll(alleles.base, step), UNKNOWN_BASE).astype(np.uint8)
            yield substitution * np.uint8(len(BASES) + 1) + neighbour[:, None]
    if Part.LEVEL_BIAS in parts:
        # Half a power of ten in each level. Strands with like rates share one: a step between their factors
        # would hide that their noise is shared, and make it look like a variant.
        level = -2 * np.log10(control.rate)
        middle = level.mean(axis=0)
        yield np.where(np.abs(level - middle) < 0.25, middle, level).astype(np.uint8)


def _weighted(alleles: Alleles, background: Background) -> Singles:
    """Seen and expected reads (axis 0), weighted by their precision and by Tukey's biweight."""
    reads = np.empty((2, *alleles.x.shape), dtype=np.float32)
    for sites in blocks(len(alleles.place), _BLOCK):
        reads[:, :, sites] = _weighted_block(alleles.at(sites), background.at(sites))
    return reads


def _weighted_block(alleles: Alleles, background: Background) -> tuple[Singles, Singles]:
    x = alleles.x.astype(np.float32)
    expected = alleles.n.astype(np.float32) * background.rate
    variation = background.uncertainty + ALLOWED_NOISE**2
    pooled_variation = background.uncertainty.mean(axis=0) / len(x) + ALLOWED_NOISE**2
    pooled = score(x.sum(axis=0), expected.sum(axis=0), pooled_variation)
    distance = np.maximum(np.abs(score(x, expected, variation)), pooled) / OUTLIER_SCORE
    weight = alleles.tested * np.maximum(1 - distance**2, 0) ** 2 / (1 + variation * expected)
    return weight * x, weight * expected


def _neighbours(alleles: Alleles, values: Floats) -> Floats:
    """Sums over each position's region, along the last axis, without the position itself."""
    first = np.searchsorted(alleles.place, alleles.place - REGION_REACH)
    last = np.searchsorted(alleles.place, alleles.place + REGION_REACH, side="right") - 1
    running = np.cumsum(values, axis=-1)
    return np.maximum(running[..., last] - (running - values)[..., first] - values, 0)


def _shrunk_ratios(seen: Floats, expected: Floats, weight: Floats) -> Floats:
    """Posterior means of seen / expected, under a gamma prior with mean 1 and a variance from moments."""
    weight = weight / (1 + expected)
    excess = ((seen - expected) ** 2 - expected) / np.maximum(expected, 1e-6)
    variance = max(0, (weight * excess).sum() / max((weight * expected).sum(), 1e-6))
    return (1 + variance * seen) / (1 + variance * expected)
