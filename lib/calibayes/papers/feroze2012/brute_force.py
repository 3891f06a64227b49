"""Bayes' theorem by quadrature, with no use of conjugacy: the yardstick for the closed forms."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import integrate, optimize, special, stats

from calibayes.errorfn import law, losses
from calibayes.results import Floats

LogPrior = Callable[[Floats], ArrayLike]
_STEP = 0.02


def typical_sample(size: int, omega: float) -> Floats:
    """Evenly spaced quantiles of the law: a sample with no chance in it."""
    return law.sigma(omega) * special.ndtri((np.arange(size) + 0.5) / size)


class BruteForce:
    """Prior times likelihood on a grid in ln ω from ``floor`` to 5, for a few hundred values at most.

    Examples
    --------
    >>> direct = BruteForce([0.31, -0.74, 1.12, -0.05, 0.48], lambda omega: -np.log(omega))
    >>> estimate, risk = direct.minimise("entropy")
    >>> print(f"{estimate:.4f} {risk:.4f}")
    0.9106 0.0669
    """

    def __init__(self, x: ArrayLike, log_prior: LogPrior, floor: float = -50.0) -> None:
        self._x, self._log_prior = np.asarray(x, dtype=float), log_prior
        self.omega = np.exp(np.arange(floor, 5, _STEP))
        log_terms = self._log_joint(self.omega) + np.log(self.omega * _STEP)
        self.log_evidence = special.logsumexp(log_terms)
        self.weights = np.exp(log_terms - self.log_evidence)

    def _log_joint(self, omega: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            log_likelihood = np.log(law.density(self._x, np.expand_dims(omega, -1))).sum(axis=-1)
        return log_likelihood + np.asarray(self._log_prior(omega))

    def pdf(self, omega: Floats) -> Floats:
        """The posterior density."""
        return np.exp(self._log_joint(omega) - self.log_evidence)

    def mass(self, lower: float, upper: float) -> float:
        """The posterior probability between two values of ω."""
        return integrate.quad(self.pdf, lower, upper, epsabs=1e-12, epsrel=1e-12)[0]

    def expected_loss(self, loss: str, estimate: complex) -> Floats:
        """The posterior expected loss of any estimate."""
        return losses.loss(loss, estimate, self.omega) @ self.weights

    def minimise(self, loss: str) -> tuple[float, float]:
        """The estimate with the least expected loss, and that loss. All four losses are convex."""

        def slope(estimate: float) -> float:
            # A tiny imaginary step gives the derivative with no rounding error.
            return float(self.expected_loss(loss, estimate + 1e-30j).imag) * 1e30

        best = optimize.brentq(slope, 1e-6, self.omega[-1], xtol=1e-15)
        return best, float(self.expected_loss(loss, best))


def binomial_pvalues(simulated: ArrayLike, exact: ArrayLike, replications: int) -> Floats:
    """Two-sided p-values for simulated shares. They use exact tails, since a coverage may be nearly zero."""
    hits, binomial = np.round(np.asarray(simulated) * replications), stats.binom(replications, exact)
    return np.minimum(2 * np.minimum(binomial.cdf(hits), binomial.sf(hits - 1)), 1.0)
