"""Estimates for the models of Klaus's (2012) slides: baselines by position, bias and noise by sample."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize
from scipy.special import expit, log_expit, logit

from calibayes.errors import InputError
from calibayes.mutations import likelihood
from calibayes.papers.klaus2012.slides_null import LogitNormal, Noise, as_reads
from calibayes.results import Floats

FEWEST_POSITIONS = 50
_LEAST_SPREAD = 1e-3
_LEAST_REACH = 2.0  # of the outliers' law, on the logit scale


def _slopes(x: Floats, n: Floats, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """The derivatives of `likelihood.log_kernel` in the mean and in the variance."""
    t, curvature = likelihood.mode(x, n, mean, variance)
    rate = expit(t)
    information, pull = n * rate * (1 - rate), (t - mean) / variance
    skew = information * (1 - 2 * rate) / (2 * variance * curvature**2)
    return pull - skew, (pull**2 - information / (variance * curvature)) / 2 - skew * pull


def baseline(counts: ArrayLike, depths: ArrayLike) -> Floats:
    r"""Each position's error rate :math:`\mu_i`: the mean of x/N over the samples (rows) that cover it.

    Half a read is added to the position's total, so that a count of zero leaves the logit finite.

    Examples
    --------
    >>> baseline([[10, 0], [60, 0]], [[1000], [2000]]).round(4)
    array([0.0202, 0.0002])
    """
    counts, depths = np.atleast_2d(*as_reads(counts, depths))
    total = depths.sum(axis=0)
    mean = (counts / np.maximum(depths, 1)).sum(axis=0) / np.maximum(np.count_nonzero(depths, axis=0), 1)
    return (mean * total + 0.5) / (total + 1)


def _log_odds(parameters: Floats, data: Floats) -> Floats:
    """Each position's log odds of being ordinary, given the bias, log spread and log odds of an outlier."""
    (bias, log_spread, odds), (x, n, centre, known, wide) = parameters, data
    return likelihood.log_kernel(x, n, centre + bias, known + np.exp(2 * log_spread)) - wide - odds


def _loss(parameters: Floats, data: Floats) -> tuple[float, Floats]:
    """Minus the mean log likelihood, up to a constant, and its gradient."""
    (bias, log_spread, odds), (x, n, centre, known, _) = parameters, data
    added, log_odds = np.exp(2 * log_spread), _log_odds(parameters, data)
    ordinary, (by_mean, by_variance) = expit(log_odds), _slopes(x, n, centre + bias, known + added)
    gradient = [ordinary @ by_mean, 2 * added * ordinary @ by_variance, np.sum(expit(-odds) - ordinary)]
    return float(np.mean(log_expit(-log_odds)) - log_expit(odds)), -np.array(gradient) / x.size


def fit_noise(counts: ArrayLike, depths: ArrayLike, around: LogitNormal) -> Noise:
    """A sample's bias and spread about the law `around`, by maximum likelihood over its positions.

    Mutations would inflate the spread, so up to a fifth of the positions may come from a much wider law.

    Examples
    --------
    >>> generator = np.random.default_rng(1)
    >>> counts = generator.binomial(10_000, expit(generator.normal(-6.0 + 0.5, 0.2, 5000)))
    >>> np.round(fit_noise(counts, 10_000, LogitNormal(-6.0)), 1)
    array([0.5, 0.2])
    """
    x, n, centre, known = np.broadcast_arrays(*as_reads(counts, depths), *around.moments)
    x, n, centre, known = (values[n > 0] for values in (x, n, centre, known))
    if x.size < FEWEST_POSITIONS:
        raise InputError(f"A sample's noise needs {FEWEST_POSITIONS} positions with reads, not {x.size}.")
    residuals = logit((x + 0.5) / (n + 1)) - centre
    start = np.median(residuals)
    reach = max(_LEAST_REACH, 6 * np.median(np.abs(residuals - start)))  # four standard deviations
    wide = likelihood.log_kernel(x, n, centre + start, known + reach**2)
    bounds = [(start - 10, start + 10), (np.log(_LEAST_SPREAD), np.log(3)), (logit(1e-4), logit(0.2))]
    best, data = np.array([start, np.log(0.3), -4]), np.array([x, n, centre, known, wide])
    best = optimize.minimize(_loss, best, (data,), "L-BFGS-B", jac=True, bounds=bounds).x
    # Distant outliers swell the wide law, which then takes the tails of the noise. So refit without them.
    near = (_log_odds(best, data) > -10) | (np.abs(residuals - start) < reach)
    if not near.all():
        best = optimize.minimize(_loss, best, (data[:, near],), "L-BFGS-B", jac=True, bounds=bounds).x
    return Noise(float(best[0]), float(np.exp(best[1])))
