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


def _laplace(x: Floats, n: Floats, mean: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
    """Laplace's approximation to each log likelihood, and its derivatives in the mean and in the variance."""
    t, curvature = likelihood.mode(x, n, mean, variance)
    odds, pull, ratio = np.exp(t), (t - mean) / variance, variance * curvature
    information = curvature - 1 / variance
    skew = information * (1 - odds) / ((1 + odds) * 2 * ratio * curvature)
    value = x * t - n * np.log1p(odds) - (pull * (t - mean) + np.log(ratio)) / 2
    return value, pull - skew, (pull**2 - information / ratio) / 2 - skew * pull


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


def _loss(parameters: Floats, data: Floats) -> tuple[float, Floats]:
    """Minus the log likelihood of the bias, log spread and log odds of an outlier, and its gradient."""
    (bias, log_spread, odds), (x, n, centre, known, wide) = parameters, data
    added = np.exp(2 * log_spread)
    narrow, by_mean, by_variance = _laplace(x, n, centre + bias, known + added)
    log_odds = narrow - wide - odds  # that a position is ordinary
    ordinary = expit(log_odds)
    gradient = [
        ordinary @ by_mean,
        2 * added * ordinary @ by_variance,
        x.size * expit(-odds) - ordinary.sum(),
    ]
    return float(log_expit(-log_odds).sum() - x.size * log_expit(odds)), -np.array(gradient)


def _maximise(start: Floats, bounds: Floats, errors: Floats, data: Floats) -> Floats:
    """The search runs in units of the parameters' rough standard errors, where it needs few steps."""

    def scaled(point: Floats) -> tuple[float, Floats]:
        loss, gradient = _loss(point * errors, data)
        return loss, gradient * errors

    limits, options = bounds / errors[:, None], {"gtol": 0.01, "ftol": 0}
    found = optimize.minimize(
        scaled, start / errors, (), "L-BFGS-B", jac=True, bounds=limits, options=options
    )
    return errors * found.x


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
    scatter = 1.48 * np.median(np.abs(residuals - start))
    reach = max(_LEAST_REACH, 4 * scatter)
    data = np.array([x, n, centre, known, _laplace(x, n, centre + start, known + reach**2)[0]])
    bounds = np.array([(start - 10, start + 10), np.log([_LEAST_SPREAD, 3]), logit([1e-4, 0.2])])
    guess = np.clip(scatter, 0.05, 1)
    errors = np.array([guess, 1, 6]) / np.sqrt(x.size)
    best = _maximise(np.array([start, np.log(guess), -4]), bounds, errors, data)
    # Distant outliers swell the wide law, which then takes the tails of the noise. So refit without them.
    log_odds = _laplace(x, n, centre + best[0], known + np.exp(2 * best[1]))[0] - data[-1] - best[2]
    near = (log_odds > -10) | (np.abs(residuals - start) < reach)
    if not near.all():
        best = _maximise(best, bounds, errors, data[:, near])
    return Noise(float(best[0]), float(np.exp(best[1])))
