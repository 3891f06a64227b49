"""The logit-normal binomial: x ~ Binomial(n, expit t) with t ~ Normal(mean, variance).

At a depth of a million the binomial is far narrower than the normal, so every integral over t is
centred on the mode of the integrand, never on the normal's mean.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, logsumexp

from calibayes.results import Floats

_MAX_STEPS = 50
_LONGEST_STEP = 2.0
# Newton's method converges quadratically: after a step this short the error is about its square.
_SETTLED = 1e-3


def mode(x: ArrayLike, n: ArrayLike, mean: ArrayLike, variance: ArrayLike) -> tuple[Floats, Floats]:
    """The most probable logit rate given the count, and the log posterior's curvature there.

    Parameters
    ----------
    x, n : array_like
        Reads of the allele, and all reads. All four arguments broadcast.
    mean, variance : array_like
        The normal law of the logit rate. The variance is positive.

    Examples
    --------
    >>> t, curvature = mode(500, 1000, mean=0.0, variance=1.0)
    >>> float(t), float(curvature)
    (0.0, 251.0)
    """
    x, n, mean, variance = _floats(x, n, mean, variance)
    precision = 1 / variance
    observed = (x + 0.5) / (n + 1)
    information = n * observed * (1 - observed) * (x > 0)
    t = (mean * precision + information * np.log(observed / (1 - observed))) / (precision + information)
    for _ in range(_MAX_STEPS):
        rate = _expit(t)
        expected = n * rate
        step = (x - expected - (t - mean) * precision) / (expected * (1 - rate) + precision)
        t = t + np.clip(step, -_LONGEST_STEP, _LONGEST_STEP)
        if np.abs(step).max(initial=0) < _SETTLED:
            break
    rate = _expit(t)
    return t, n * rate * (1 - rate) + precision


def refined_log_kernel(x: ArrayLike, n: ArrayLike, mean: ArrayLike, variance: ArrayLike) -> Floats:
    r"""Laplace's expansion of the log likelihood to its second term, without the binomial coefficient.

    With :math:`\hat t` and :math:`h` from :func:`mode`, the first term is

    .. math:: x\hat t - n\log(1 + e^{\hat t}) - (\hat t - m)^2 / 2v - \tfrac12 \log(vh).

    Without the second a wide normal gains 1% where there are few reads, which is enough to sway the
    weights of a mixture that is fitted to thousands of alleles.

    Examples
    --------
    >>> round(float(np.exp(refined_log_kernel(0, 300, -7.0, 1.0) - log_pmf(0, 300, -7.0, 1.0))), 2)
    1.0
    """
    x, n, mean, variance = _floats(x, n, mean, variance)
    t, curvature = mode(x, n, mean, variance)
    # The binomial's second, third and fourth derivatives are npq times 1, √(1 - 4pq) and 1 - 6pq.
    information = curvature - 1 / variance
    pq, share = information / np.maximum(n, 1), information / curvature
    next_term = share * (5 / 24 * share * (1 - 4 * pq) - (1 - 6 * pq) / 8) / curvature
    return _log_joint(t, x, n, mean, variance) - np.log(variance * curvature) / 2 + next_term


def log_pmf(x: ArrayLike, n: ArrayLike, mean: ArrayLike, variance: ArrayLike, nodes: int = 15) -> Floats:
    """The log probability of the count, by Gauss-Hermite quadrature centred on the mode.

    Examples
    --------
    >>> round(float(np.exp(log_pmf(np.arange(21), 20, mean=-1.0, variance=0.5)).sum()), 6)
    1.0
    """
    x, n, mean, variance = _floats(x, n, mean, variance)
    t, curvature = mode(x, n, mean, variance)
    points, weights = np.polynomial.hermite_e.hermegauss(nodes)
    grid = t[..., None] + points / np.sqrt(curvature)[..., None]
    terms = _log_joint(grid, x[..., None], n[..., None], mean[..., None], variance[..., None])
    integral = logsumexp(terms + points**2 / 2 + np.log(weights), axis=-1)
    log_coefficient = -np.log1p(n) - betaln(x + 1, n - x + 1)
    return log_coefficient + integral - np.log(2 * np.pi * variance * curvature) / 2


def _log_joint(t: Floats, x: Floats, n: Floats, mean: Floats, variance: Floats) -> Floats:
    return x * t - n * np.log1p(np.exp(t)) - (t - mean) ** 2 / (2 * variance)


def _expit(t: Floats) -> Floats:
    # Several times faster than scipy.special.expit, and logit rates are far from overflow.
    odds = np.exp(t)
    return odds / (1 + odds)


def _floats(*arrays: ArrayLike) -> tuple[Floats, ...]:
    return tuple(np.asarray(array, dtype=float) for array in arrays)
