"""The likelihood of an allele's reads in one library, under each kind of error and each size of variant."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln, expit, logit

from calibayes.mutations.alleles import Flags
from calibayes.mutations.counts import Integers
from calibayes.mutations.likelihood import mode, refined_log_kernel
from calibayes.results import Floats

# Standard deviations of a library's logit error rate about the expected one, and their correlation between
# the strands where the strands share their noise. Wide noise outweighs counting, so its steps are short:
# a blend of two distant widths has far heavier tails than the width between them.
NOISE_WIDTHS = np.array([0.05, 0.1, 0.2, 0.28, 0.4, 0.56, 0.8])
STRAND_CORRELATION = 0.8
# A library may have this many times fewer reads of an allele than expected, on one strand or both,
# when the others hold a variant or an artefact.
DEFICITS = np.array([2, 6, 50])
_DEFICIT_VARIATION = np.array([0.05, 0.2, 1])
# Fractions from 17 in a million to 98%, each blurred enough to meet its neighbours, and four more for a
# complete change of base at great depth.
FRACTIONS = expit(np.append(np.arange(-11, 4, 0.4), [5, 7, 10, 14]))
FRACTION_SPREAD = 0.2
# The standard deviation of the logit fraction on each strand, for an error that reaches both unevenly.
UNEVEN_SPREAD = 0.55
# A skewed error is about this many times weaker on one strand.
SKEW = 7
# A strand cannot contradict the other if it has at most this share of the reads, and an excess like the
# other's would give it no more than MINIMUM_READS.
THIN_STRAND = 0.1
MINIMUM_READS = 3
# Variant callers list a site once it has a few alternative reads, so listed errors pile up at these counts.
LISTING_THRESHOLDS = np.arange(2, 6)
_ONE_MORE_READ = 0.25
# Keeps products of likelihoods clear of zero.
_LOWEST_LOG_LIKELIHOOD = -100

_SIZES = {
    "noise": len(NOISE_WIDTHS),
    "shared noise": len(NOISE_WIDTHS),
    "deficit": len(DEFICITS),
    "listed": len(LISTING_THRESHOLDS),
    "one strand": len(FRACTIONS),
    "skewed": len(FRACTIONS),
    "uneven": len(FRACTIONS),
    "even": len(FRACTIONS),
}
KINDS = np.repeat(list(_SIZES), list(_SIZES.values()))
"""The kind of each column of `likelihoods`."""


@dataclass(frozen=True)
class Evidence:
    """`x` reads out of `n`, where errors have the `odds` and `uncertainty` given.

    The last two axes are the strand and the allele. An axis before them is the library.
    """

    x: NDArray[Any]
    n: NDArray[Any]
    odds: NDArray[Any]
    uncertainty: NDArray[Any]

    @property
    def rate(self) -> NDArray[Any]:
        return self.odds / (1 + self.odds)

    def take(self, index: Integers | slice) -> Evidence:
        """Some alleles, in double precision."""
        return Evidence(*(getattr(self, field.name)[..., index].astype(float) for field in fields(self)))

    def libraries(self) -> list[Evidence]:
        return [Evidence(*own) for own in zip(self.x, self.n, self.odds, self.uncertainty, strict=True)]

    def pooled(self) -> Evidence:
        """The libraries as one."""
        odds = np.average(self.odds, axis=0, weights=self.n + np.float32(1e-3))
        return Evidence(self.x.sum(axis=0), self.n.sum(axis=0), odds, self.uncertainty[0])

    @staticmethod
    def join(parts: list[Evidence]) -> Evidence:
        names = [field.name for field in fields(Evidence)]
        return Evidence(*(np.concatenate([getattr(part, name) for part in parts], axis=-1) for name in names))

    @property
    def lopsided(self) -> Flags:
        """Whether one strand has only a small share of the reads."""
        return self.n.min(axis=-2) <= THIN_STRAND * self.n.sum(axis=-2)

    def on_one_strand(self) -> Flags:
        """Whether the thinner strand could not be expected to show the allele's excess."""
        thinner, depth = self.n.min(axis=-2), self.n.sum(axis=-2)
        excess = (self.x - self.n * self.rate).sum(axis=-2)
        thin = self.lopsided & (thinner * excess <= MINIMUM_READS * depth)
        return thin | (self.n.shape[-2] == 1)


def likelihoods(reads: Evidence, width: float = NOISE_WIDTHS[0]) -> Floats:
    """Alleles by the components that `KINDS` names, scaled so that each allele's largest is 1.

    The errors that lie beneath an excess have noise of this `width`.
    """
    x, n, rate, uncertainty = (v[..., None] for v in (reads.x, reads.n, reads.rate, reads.uncertainty))
    # The noise is centred on the median. On the mean, each width would have a centre of its own.
    own_variance = np.log1p(uncertainty)
    mean, variance = np.log(reads.odds)[..., None] - own_variance / 2, own_variance + NOISE_WIDTHS**2
    noise = refined_log_kernel(x, n, mean, variance)
    deficit = _with_rate(x, n, rate / DEFICITS, uncertainty + _DEFICIT_VARIATION)

    total = FRACTIONS + (1 - FRACTIONS) * rate
    added = FRACTIONS / total
    variation = (1 - added) ** 2 * (uncertainty + width**2) + (added * FRACTION_SPREAD) ** 2
    excess = _with_rate(x, n, total, variation)
    if len(x) == 2:
        coupling = log_coupling(x, n, mean, variance, STRAND_CORRELATION * NOISE_WIDTHS**2)
        largest = excess.max(axis=-1, keepdims=True)
        scaled = np.exp(np.maximum(excess - largest, _LOWEST_LOG_LIKELIHOOD))
        uneven = (np.log(blur(scaled, UNEVEN_SPREAD)) + largest).sum(axis=0)
        weaker = np.log(blur(scaled, UNEVEN_SPREAD, -np.log(SKEW))) + largest
        one_strand, skewed = (_either_strand(excess, other) for other in (noise[..., :1], weaker))
        # One strand alone cannot show that the two differ by so much and no more.
        skewed[reads.on_one_strand()] = uneven[reads.on_one_strand()] = -np.inf
        deficit = np.logaddexp(deficit.sum(axis=0), _either_strand(deficit, noise[..., :1]))[None] - np.log(2)
    else:
        coupling = np.zeros(len(NOISE_WIDTHS))
        one_strand = skewed = uneven = np.full(excess.shape[1:], -np.inf)
    noise = noise.sum(axis=0)
    listed = _listed_by_chance(x.sum(axis=0), n.sum(axis=0))
    logs = np.hstack(
        [noise, noise + coupling, deficit.sum(0), listed, one_strand, skewed, uneven, excess.sum(0)]
    )
    return np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), _LOWEST_LOG_LIKELIHOOD))


def blur(likelihood: Floats, spread: float, shift: float = 0) -> Floats:
    """Each fraction's likelihood (last axis), if the real logit is normal about its own plus `shift`."""
    kernel = np.exp(-((np.subtract.outer(logit(FRACTIONS), logit(FRACTIONS) + shift) / spread) ** 2) / 2)
    return likelihood @ (kernel / kernel.sum(axis=0))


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


def _either_strand(one: Floats, other: Floats) -> Floats:
    """The log likelihood that a strand (axis 0) is like `one`, and the other strand like `other`."""
    return np.logaddexp(*(one + other[::-1])) - np.log(2)


def _with_rate(x: Floats, n: Floats, rate: Floats, variation: Floats) -> Floats:
    """Each strand's log likelihood, for a rate with this mean and squared coefficient of variation."""
    variance = np.log1p(variation)
    return refined_log_kernel(x, n, np.log(rate / np.maximum(1 - rate, 1e-15)) - variance / 2, variance)


def _listed_by_chance(x: Floats, n: Floats) -> Floats:
    """Errors given that they reached a threshold: geometric from there, and scattered among the reads."""
    extra = x - LISTING_THRESHOLDS
    log_count = np.log1p(-_ONE_MORE_READ) + extra * np.log(_ONE_MORE_READ)
    return np.where(extra >= 0, log_count + np.log1p(n) + betaln(x + 1, n - x + 1), -np.inf)
