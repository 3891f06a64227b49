"""Each allele's error rate, from the samples that do not carry it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from calibayes.mutations.alleles import Alleles, Flags, Singles, carries

# However clean the other sites are, a rate is not shrunk by more than this many standard errors.
SHRINKAGE_LIMIT = 0.5
# The degrees of freedom of the prior belief that the controls differ by chance alone.
AGREEMENT_DF = 2
# The prior describes ordinary sites: those below this error rate.
_ORDINARY_RATE = 0.05
_SHAPES = 2.0 ** np.arange(-2, 4.5, 0.5)
_SITES_FOR_MEANS = 8000
_ALLELES_FOR_SHAPE = 2000


@dataclass(frozen=True)
class Background:
    """The odds of an error and their squared coefficient of variation, by strand, allele and position."""

    odds: Singles
    uncertainty: Singles

    @property
    def rate(self) -> Singles:
        return self.odds / (1 + self.odds)


def carriers(y: Singles, m: Singles) -> Flags:
    """Which of some samples (axis 0) carry an allele that another of them clearly lacks."""
    y, m = y.sum(axis=1), m.sum(axis=1)
    return carries(y, m, ((y + 2) / (m + 2)).min(axis=0)) & (m > 0)


def background_of(alleles: Alleles, y: Singles, m: Singles) -> Background:
    """The pooled rate of `y` reads in `m` of some samples (axis 0), shrunk towards the substitution's."""
    disagreement = _disagreement(y, m) if len(y) > 1 else np.float32(0)
    y, m = np.broadcast_arrays(y.sum(axis=0), m.sum(axis=0))
    # Where the controls lack a strand, their other strand is a better guide than the prior alone.
    y, m = (np.where(m == 0, reads[::-1], reads) for reads in (y, m))
    # A few reads may displace a base by chance, so its share is no error rate, and has a flat prior.
    a, b = (np.where(alleles.displaced, np.float32(1), reads) for reads in _prior(alleles, y, m))
    errors = np.maximum((y + a) / (m + a + b) * m, y - SHRINKAGE_LIMIT * np.sqrt(y))
    odds = np.maximum((y + a) / (m - y + b), errors / (m - errors + 1))
    return Background(odds, (1 / (y + a) + 1 / (m - y + 1) + disagreement).astype(np.float32))


def _disagreement(y: Singles, m: Singles) -> Singles:
    """The squared coefficient of variation between the samples at each site, beyond that of counting."""
    level = (np.minimum(y, m / 100 + 1).sum(axis=(1, 2, 3)) + 1) / (m.sum(axis=(1, 2, 3)) + 1)
    exposure, total = m * (level / level.mean())[:, None, None, None], y.sum(axis=0)
    expected = exposure * (total / np.maximum(exposure.sum(axis=0), 1))
    df = np.maximum((m > 0).sum(axis=0, dtype=np.float32) - 1, 0)
    pearson = ((y - expected) ** 2 / (expected + 0.5)).sum(axis=0)
    return np.maximum(pearson - df, 0) / (total + 1) * df / (df + AGREEMENT_DF)


def _prior(alleles: Alleles, y: Singles, m: Singles) -> tuple[np.float32, Singles]:
    """A beta prior with one shape, and a mean for each substitution and strand."""
    sites = np.s_[..., :: -(-y.shape[-1] // _SITES_FOR_MEANS)]
    ordinary = alleles.tested[sites] & (m[sites] > 0) & (y[sites] <= _ORDINARY_RATE * m[sites] + 1)
    code = alleles.substitution[sites][ordinary].astype(np.intp)
    y, m = y[sites][ordinary].astype(float), m[sites][ordinary].astype(float)
    classes = int(alleles.substitution.max()) + 1
    mean = np.full(classes, (y.sum() + 0.5) / (m.sum() + 100))
    for _ in range(3):
        # Deep sites and noisy ones have a bounded say, and one read's worth comes from all the classes.
        expected = mean[code] * m
        errors, reads = np.minimum(y, 3 + 8 * expected) / (1 + expected), m / (1 + expected)
        overall = (errors.sum() + 0.5) / (reads.sum() + 100)
        mean = (np.bincount(code, errors, classes) + 1) / (np.bincount(code, reads, classes) + 1 / overall)

    some = np.s_[:: len(y) // _ALLELES_FOR_SHAPE + 1, None]
    y, share = y[some], _SHAPES / (_SHAPES + (mean[code] * m)[some])
    negative_binomial = gammaln(y + _SHAPES) - gammaln(_SHAPES) - gammaln(y + 1)
    negative_binomial += _SHAPES * np.log(share) + y * np.log1p(-share)
    # The floor stops a few wild sites from setting the shape, whose log has a N(0, 2²) prior.
    fit = np.log(np.exp(negative_binomial) + 0.003 / (y + 1)).sum(axis=0) - np.log(_SHAPES) ** 2 / 8
    shape = np.float32(_SHAPES[fit.argmax()])
    return shape, (shape / mean).astype(np.float32)[alleles.substitution]
