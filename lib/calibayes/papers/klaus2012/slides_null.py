"""Null laws of error counts in Klaus's (2012) slides: their tails and randomized p-values."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaln, expit, log_expit, ndtr

from calibayes.arguments import as_floats, generator_of
from calibayes.errors import InputError
from calibayes.mutations import likelihood
from calibayes.results import Floats
from calibayes.simulate import Rng

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(24)
_MINOR = 0.5 - 12**-0.5  # the weight at which a mixture of two normals has no excess kurtosis


def as_reads(counts: ArrayLike, depths: ArrayLike) -> tuple[Floats, Floats]:
    """Counts and their depths as arrays of one shape, refused unless they can be numbers of reads."""
    counts, depths = as_floats(counts, "Counts"), as_floats(depths, "Depths")
    try:
        counts, depths = np.broadcast_arrays(counts, depths)
    except ValueError:
        raise InputError(
            f"Counts of shape {counts.shape} do not match depths of shape {depths.shape}."
        ) from None
    sound = (counts >= 0) & (counts <= depths) & (depths <= 1e12) & (counts == np.rint(counts))
    sound &= depths == np.rint(depths)
    if not sound.all():
        first = np.argmin(sound)
        raise InputError(
            "Counts must be whole numbers from 0 to their depth, and depths at most 1e12; "
            f"found {counts.flat[first]:g} of {depths.flat[first]:g}."
        )
    return counts, depths


def randomize(above: ArrayLike, at: ArrayLike, rng: Rng = None) -> Floats:
    r"""Randomized p-values, which are exactly uniform under the null whatever each count's law is.

    .. math:: r = P(X > x) + U \, P(X = x), \qquad U \sim \mathrm{Uniform}(0, 1)

    Parameters
    ----------
    above, at : array_like
        For each observation x, the null probabilities of a larger count and of that very count.
    rng : int or Generator, optional

    Examples
    --------
    >>> randomize(above=[0.0, 0.25, 0.75], at=[0.25, 0.5, 0.25], rng=1).round(2)
    array([0.13, 0.73, 0.79])
    """
    above, at = np.broadcast_arrays(np.asarray(above, dtype=float), np.asarray(at, dtype=float))
    if not ((above >= 0) & (at >= 0) & (above + at <= 1.001)).all():
        raise InputError("P(X > x) and P(X = x) must be probabilities whose sum is at most 1.")
    return np.minimum(above + generator_of(rng).random(above.shape) * at, 1)


class Noise(NamedTuple):
    """How a sample's logit rates stray from their baseline: the slides' δ and σ, or η and τ."""

    bias: float
    spread: float


@dataclass(frozen=True, eq=False)
class LogitNormal:
    """A normal law for the logit of each position's rate. A count is binomial given that rate.

    Examples
    --------
    >>> law = LogitNormal(np.log(1 / 999), 0.1**2)
    >>> print(f"{law.above(1300, 1_000_000):.4f}")
    0.0056
    """

    mean: Floats | float
    variance: Floats | float = 0.0
    third_cumulant: Floats | float = 0.0  #: zero except in a posterior, which is slightly skewed

    def plus(self, noise: Noise) -> LogitNormal:
        """The law after a sample's bias and noise are added."""
        return LogitNormal(self.mean + noise.bias, self.variance + noise.spread**2, self.third_cumulant)

    @property
    def moments(self) -> tuple[Floats, Floats]:
        """The mean, and a variance that can be divided by: 1e-16 is a point mass at any depth."""
        return np.asarray(self.mean, dtype=float), np.maximum(self.variance, 1e-16)

    def _average(self, probability: Callable[..., Floats], counts: ArrayLike, depths: ArrayLike) -> Floats:
        """A probability under this law. A skewed law becomes two normals with the same cumulants."""
        reads, (mean, variance) = as_reads(counts, depths), self.moments
        if not np.any(self.third_cumulant):
            return probability(*reads, mean, variance)
        gap = np.cbrt(6 * np.sqrt(3) * self.third_cumulant)
        rest = variance - gap**2 / 6
        minor = probability(*reads, mean + (1 - _MINOR) * gap, rest)
        return _MINOR * minor + (1 - _MINOR) * probability(*reads, mean - _MINOR * gap, rest)

    def at(self, counts: ArrayLike, depths: ArrayLike) -> Floats:
        """P(X = x)."""
        return self._average(lambda *arguments: np.exp(likelihood.log_pmf(*arguments)), counts, depths)

    def above(self, counts: ArrayLike, depths: ArrayLike) -> Floats:
        """P(X > x), accurate far into the tail."""
        return self._average(_above, counts, depths)

    def pvalues(self, counts: ArrayLike, depths: ArrayLike, rng: Rng = None) -> Floats:
        """Randomized p-values; a small one means a count that is too large."""
        above = self.above(counts, depths)
        # The two are integrated separately, so at a count of zero their sum is 1 only up to their errors.
        return randomize(above, np.minimum(self.at(counts, depths), 1 - above), rng)

    def given(self, counts: ArrayLike, depths: ArrayLike) -> LogitNormal:
        """The posterior of the logit rates after these counts, from an expansion about its mode."""
        x, n = as_reads(counts, depths)
        t, curvature = likelihood.mode(x, n, *self.moments)
        rate, width = expit(t), curvature**-0.5
        share = n * rate * (1 - rate) / curvature  # the counts' part of the precision
        # The expansion needs a modest skewness; only a count near 0 under a very wide prior exceeds this.
        skewness = np.clip(share * (2 * rate - 1) * width, -0.9, 0.9)
        flatness = np.minimum(share * (1 - 6 * rate * (1 - rate)) * width**2, 1)
        variance = width**2 * (1 + skewness**2 - flatness / 2)
        return LogitNormal(t + skewness * width / 2, variance, skewness * width**3)


def _above(x: Floats, n: Floats, mean: Floats, variance: Floats) -> Floats:
    """The upper tail of the logit-normal binomial.

    A count exceeds x when the (x + 1)-th smallest of n uniforms, a beta variable, is below the rate.
    So this is the chance that one variable exceeds another. We integrate the density of the narrower
    against the distribution function of the wider, on nodes placed where the two densities overlap.
    """
    x, n, mean, variance = np.broadcast_arrays(x, n, mean, variance)
    result = np.zeros(x.shape)
    open_ended = x < n
    a, b, mean, variance = (values[open_ended] for values in (x + 1, n - x, mean, variance))
    side = np.where(np.log(a / b) > mean, 1.0, -1.0)  # whichever tail is the smaller is integrated
    centre, curvature = likelihood.mode(a, a + b, mean, variance)
    step = 1.15 / np.sqrt(curvature)
    nodes = centre + step * _NODES[:, None]
    narrow = variance * curvature < 2  # the normal is the narrower
    integrand = np.empty(nodes.shape)
    for part, terms in ((narrow, _normal_against_beta), (~narrow, _beta_against_normal)):
        integrand[:, part] = terms(nodes[:, part], *np.array([a, b, mean, np.sqrt(variance), side])[:, part])
    tail = step * ((_WEIGHTS * np.exp(_NODES**2 / 2)) @ integrand)
    result[open_ended] = np.where(side > 0, tail, 1 - tail).clip(0, 1)
    return result


def _normal_against_beta(
    t: Floats, a: Floats, b: Floats, mean: Floats, spread: Floats, side: Floats
) -> Floats:
    density = np.exp(-(((t - mean) / spread) ** 2) / 2) / (spread * np.sqrt(2 * np.pi))
    return density * betainc(np.where(side > 0, a, b), np.where(side > 0, b, a), expit(side * t))


def _beta_against_normal(
    t: Floats, a: Floats, b: Floats, mean: Floats, spread: Floats, side: Floats
) -> Floats:
    density = np.exp(a * log_expit(t) + b * log_expit(-t) - betaln(a, b))
    return density * ndtr(side * (mean - t) / spread)
