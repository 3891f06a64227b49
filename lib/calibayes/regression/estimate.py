"""A finished fit, still in standard units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from calibayes.regression import em, evidence
from calibayes.regression.algebra import quadratic_forms, squared_lengths
from calibayes.regression.uncertainty import Uncertainty, assess
from calibayes.results import Floats


@dataclass(frozen=True)
class Estimate:
    """`problem` and `solution` cover the `kept` rows and `noisy` responses; `mean` covers all responses."""

    problem: em.Problem
    solution: em.Solution
    kept: np.ndarray
    noisy: np.ndarray
    mean: Floats

    @cached_property
    def uncertainty(self) -> Uncertainty:
        """The corrections behind every interval."""
        return assess(self.problem, self.solution)

    @cached_property
    def scale(self) -> Floats:
        """Σ, with zeros for the responses that are fitted exactly."""
        scale = np.zeros((self.mean.shape[1],) * 2)
        if self.noisy.size:
            scale[np.ix_(self.noisy, self.noisy)] = self.solution.scale
        return scale

    def relative_variance(self, combinations: Floats) -> Floats:
        """The variance of each row's combination of the coefficients, by response, in units of Σⱼⱼ."""
        inflation = np.ones(self.mean.shape[1])
        if self.noisy.size:
            inflation[self.noisy] = self.uncertainty.inflation
        return np.outer(quadratic_forms(combinations, self.solution.posterior.root), inflation)

    def error_quantiles(self, probability: float) -> Floats:
        """An upper quantile of each response's error in a new row.

        One wild row can make the fitted tails far too heavy. So a heavy-tailed law's quantile is kept
        between two order statistics of the residuals, which bracket the true one whatever the law.
        """
        tails, uncertainty = self.problem.tails, self.uncertainty
        scales = np.sqrt(self.scale.diagonal() * uncertainty.widening)
        if not tails or not self.noisy.size:
            return special.stdtrit(uncertainty.freedom, probability) * scales
        quantiles = tails.quantile(probability, self.solution.tail, uncertainty.freedom) * scales

        remaining = np.sqrt(np.maximum(1 - uncertainty.leverage, 1e-9))[:, None]
        sizes = np.sort(np.abs(self.solution.posterior.residuals) / remaining, axis=0)
        rows, level = len(sizes), 2 * probability - 1
        slack = 2 * np.sqrt(rows * level * (1 - level)) + 1
        low, high = int(rows * level - slack), int(rows * level + slack)
        least, most = sizes[low] if low >= 0 else 0, sizes[high] if high < rows else np.inf
        quantiles[self.noisy] = np.clip(quantiles[self.noisy], least, most)
        return quantiles

    def flexibilities(self) -> list[float]:
        """Each curve's effective number of parameters. An exact fit is a straight one."""
        penalty = self.problem.penalty(self.solution.roughness)
        shares = (1 - squared_lengths(self.solution.posterior.root.T) * penalty) * bool(self.noisy.size)
        return [1 + shares[block].sum() for block in self.problem.blocks]

    def log_bayes_factors(self) -> list[float]:
        """For each curve. Without noise there is no scale to measure a bend by, and the factor is one."""
        if not (self.noisy.size and self.problem.blocks):
            return [0.0] * len(self.problem.blocks)
        return evidence.log_bayes_factors(self.problem, self.solution)
