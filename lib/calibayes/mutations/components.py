"""The likelihood of an allele's reads under each kind of error and each size of variant."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, expit, logit

from calibayes.mutations.alleles import Flags
from calibayes.mutations.likelihood import log_kernel, mode
from calibayes.mutations.parts import Part, Parts
from calibayes.results import Floats

# The widths of the noise components, as multiples of the measured noise.
NOISE_WIDTHS = np.array([0.5, 1.0, 2.0])
# Noise is independent between the strands, or has one of these correlations.
STRAND_CORRELATIONS = (0.7, 1.0)
# Variant fractions from 6 in a million to 99.97%, each blurred enough to meet its neighbours, and three
# more for a complete change of base at great depth.
FRACTIONS = expit(np.append(np.linspace(-12, 8, 41), [11, 14, 17]))
FRACTION_SPREAD = 0.2
# A variant adds at least this many noise widths to its background, and is expected to give this many reads.
GAP = 3.0
MINIMUM_READS = 3
# A strand cannot contradict the other if it has at most this share of the reads, and an excess like the
# other's would give it no more than MINIMUM_READS.
THIN_STRAND = 0.1
# Variant callers list a site once it has a few alternative reads, so listed errors pile up at these counts.
LISTING_THRESHOLDS = np.arange(2, 6)
_ONE_MORE_READ = 0.25


@dataclass(frozen=True)
class Evidence:
    """`x` reads out of `n`, where errors have the `rate` and `uncertainty` given. Axis 0 is the strand."""

    x: Floats
    n: Floats
    rate: Floats
    uncertainty: Floats

    def on_one_strand(self) -> Flags:
        """Whether the thinner strand could not be expected to show the allele's excess."""
        thinner, depth = self.n.min(axis=0), self.n.sum(axis=0)
        excess = (self.x - self.n * self.rate).sum(axis=0)
        thin = (thinner <= THIN_STRAND * depth) & (thinner * excess <= MINIMUM_READS * depth)
        return thin | (len(self.n) == 1)


@dataclass(frozen=True)
class Model:
    """The mixture's components: noise first, then the rarer errors, then one for each of `FRACTIONS`."""

    noise: float
    candidates: bool
    parts: Parts

    @property
    def noise_variances(self) -> Floats:
        return (self.noise * (NOISE_WIDTHS if Part.HEAVY_TAILS in self.parts else np.ones(1))) ** 2

    def log_likelihoods(self, reads: Evidence) -> Floats:
        """Alleles by components, for evidence of the shape (strands, alleles, 1)."""
        variant = self._with_fraction(reads, FRACTIONS)
        columns = self._noise(reads)
        if len(reads.x) == 2 and Part.ARTEFACTS in self.parts:
            untestable = reads.on_one_strand() & (Part.ONE_STRAND in self.parts)
            other_strand = self._with_fraction(reads, np.zeros(1))[::-1]
            columns.extend(np.where(untestable, -np.inf, variant + other_strand))
        if self.candidates:
            columns.append(_listed_by_chance(reads.x.sum(axis=0), reads.n.sum(axis=0)))
        # Without the gap, tiny fractions mimic the noise and gain weight from any misfit in its shape.
        smallest = GAP * self.noise * reads.rate.mean(axis=0) * (Part.GAP in self.parts)
        return np.hstack([*columns, np.where(smallest > FRACTIONS, -np.inf, variant.sum(axis=0))])

    def too_few_reads(self, reads: Evidence) -> Flags:
        """Alleles by fractions: those that would leave only a stray read or two, and so count as null."""
        return (FRACTIONS * reads.n.sum(axis=0) < MINIMUM_READS) & (Part.MINIMUM_READS in self.parts)

    def _noise(self, reads: Evidence) -> list[Floats]:
        """Noise of each width that is independent between the strands, then noise that they share."""
        # The noise is centred on the median. On the mean, each width would have a centre of its own.
        own_variance = np.log1p(reads.uncertainty)
        mean, variance = logit(reads.rate) - own_variance / 2, own_variance + self.noise_variances
        independent = log_kernel(reads.x, reads.n, mean, variance).sum(axis=0)
        if len(reads.x) == 1 or Part.SHARED_NOISE not in self.parts:
            return [independent]
        covariances = np.multiply.outer(STRAND_CORRELATIONS, self.noise_variances)[:, None]
        return [independent, *(independent + log_coupling(reads.x, reads.n, mean, variance, covariances))]

    def _with_fraction(self, reads: Evidence, fractions: Floats) -> Floats:
        """Each strand's log likelihood when a share of its molecules carries the allele."""
        rate = fractions + (1 - fractions) * reads.rate
        from_variant = fractions / rate
        background = (1 - from_variant) ** 2 * (reads.uncertainty + self.noise**2)
        variance = np.log1p(background + (from_variant * FRACTION_SPREAD) ** 2)
        return log_kernel(reads.x, reads.n, np.log(rate / (1 - rate)) - variance / 2, variance)


def log_coupling(x: Floats, n: Floats, mean: Floats, variance: Floats, covariance: Floats) -> Floats:
    """The change in the log likelihood when the logit rates of two strands (axis 0) have a covariance.

    Near its mode each strand's binomial acts as one normal observation, so the change is that of a
    bivariate normal density.
    """
    t, curvature = mode(x, n, mean, variance)
    slope = (t - mean) / variance
    precision = (1 - 1 / (variance * curvature)) / variance
    determinant = 1 - covariance**2 * precision.prod(axis=0)
    cross = slope.prod(axis=0) - covariance * (precision[::-1] * slope**2).sum(axis=0) / 2
    return covariance * cross / determinant - np.log(determinant) / 2


def _listed_by_chance(x: Floats, n: Floats) -> Floats:
    """Errors given that they reached a threshold: geometric from there, and scattered among the reads."""
    extra = x - LISTING_THRESHOLDS
    log_count = np.log1p(-_ONE_MORE_READ) + extra * np.log(_ONE_MORE_READ)
    return np.where(extra >= 0, log_count + np.log1p(n) + betaln(x + 1, n - x + 1), -np.inf)
