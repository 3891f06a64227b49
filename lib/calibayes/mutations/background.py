"""Error rates from the control, shrunk towards those of the same substitution elsewhere."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import digamma, expit, gammaln

from calibayes.mutations.alleles import Alleles
from calibayes.mutations.parts import Part, Parts
from calibayes.results import Floats

# The beta law of the error rate at a noisy site: mean 4%, and spread over several powers of ten.
NOISY_SITE_PRIOR = (0.2, 5.0)
# Bounds on the log shape, the log odds of the mean rate, and the logit of the share of noisy sites.
_BOUNDS = ((-2.0, 6.0), (-16.0, 0.0), (-7.0, -2.0))
_SITES_FITTED = 2000

Singles = NDArray[np.float32]


@dataclass(frozen=True)
class Background:
    """The odds of an error, and their squared coefficient of variation, shaped like the counts."""

    odds: Singles
    uncertainty: Singles

    @property
    def rate(self) -> Singles:
        return self.odds / (1 + self.odds)

    def at(self, sites: slice) -> Background:
        """A view of some positions."""
        return Background(self.odds[:, sites], self.uncertainty[:, sites])


def control_background(alleles: Alleles, parts: Parts) -> Background:
    """Each rate's beta posterior, under a prior fitted to its substitution and strand."""
    # Where the control lacks a strand, its other strand is a better guide than the prior alone.
    missing = alleles.m == 0
    counts, depths = (np.where(missing, reads[::-1], reads) for reads in (alleles.y, alleles.m))
    odds, uncertainty = np.empty((2, *counts.shape), dtype=np.float32)
    for strand, codes in enumerate(alleles.substitution):
        for code in np.flatnonzero(np.bincount(codes.ravel())):
            sites, columns = np.nonzero(codes == code)
            y, m = counts[strand, sites, columns].astype(float), depths[strand, sites, 0].astype(float)
            a, b = _prior(y, m, alleles.tested[sites, columns], parts)
            odds[strand, sites, columns] = (y + a) / (m - y + b)
            uncertainty[strand, sites, columns] = 1 / (y + a) + 1 / (m - y + b)
    return Background(odds, uncertainty)


def _prior(y: Floats, m: Floats, tested: NDArray[np.bool_], parts: Parts) -> tuple[Floats | float, ...]:
    """The parameters of each site's beta prior."""
    if Part.SHRINKAGE not in parts or not tested.any():
        return 0.5, 0.5
    fitted = np.flatnonzero(tested)
    fitted = fitted[:: -(-len(fitted) // _SITES_FITTED)]
    a, b, noisy_logit = _fit(y[fitted], m[fitted])
    if Part.NOISY_SITES not in parts:
        return a, b
    noisy = expit(noisy_logit + _log_marginal(y, m, *NOISY_SITE_PRIOR) - _log_marginal(y, m, a, b))
    # Matching the moments of the two-part posterior instead would let its wide part hide weak variants.
    return a * (NOISY_SITE_PRIOR[0] / a) ** noisy, b * (NOISY_SITE_PRIOR[1] / b) ** noisy


def _fit(y: Floats, m: Floats) -> tuple[float, float, float]:
    """The ordinary sites' beta law and the logit of the noisy share, by penalised maximum likelihood."""
    if_noisy = _log_marginal(y, m, *NOISY_SITE_PRIOR)

    def loss(point: Floats) -> tuple[float, Floats]:
        log_shape, log_odds, noisy_logit = point
        a, b = np.exp(log_shape), np.exp(log_shape - log_odds)
        ordinary = _log_marginal(y, m, a, b)
        either = np.logaddexp(ordinary, noisy_logit + if_noisy)
        share = np.exp(ordinary - either)
        common = digamma(a + b) - digamma(m + a + b)
        by_a = a * share @ (digamma(y + a) - digamma(a) + common)
        by_b = b * share @ (digamma(m - y + b) - digamma(b) + common)
        by_noisy = len(y) * expit(-noisy_logit) - share.sum()
        # The log shape has a N(0, 2²) prior. Half an error keeps a spotless control from a rate of zero.
        value = either.sum() - len(y) * np.logaddexp(0, noisy_logit) - log_shape**2 / 8 + log_odds / 2
        return -value, -np.array([by_a + by_b - log_shape / 4, 0.5 - by_b, by_noisy])

    start = np.clip([0, np.log((y.sum() + 1) / (m.sum() + 2)), -5], *np.transpose(_BOUNDS))
    log_shape, log_odds, noisy_logit = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=_BOUNDS).x
    return np.exp(log_shape), np.exp(log_shape - log_odds), noisy_logit


def _log_marginal(y: Floats, m: Floats, a: float, b: float) -> Floats:
    """The beta-binomial log probability, without the binomial coefficient."""
    constant = gammaln(a + b) - gammaln(a) - gammaln(b)
    return gammaln(y + a) + (gammaln(m - y + b) - gammaln(m + a + b)) + constant
