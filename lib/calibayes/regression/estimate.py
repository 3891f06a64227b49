"""A finished fit, still in standard units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calibayes.regression import em, evidence
from calibayes.regression.algebra import quadratic_forms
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
        """The variance of each row's combination of the coefficients, in units of Σ."""
        return self.uncertainty.inflation * quadratic_forms(combinations, self.solution.posterior.root)

    def log_bayes_factors(self) -> list[float]:
        """For each curve. Without noise there is no scale to measure a bend by, and the factor is one."""
        if not (self.noisy.size and self.problem.blocks):
            return [0.0] * len(self.problem.blocks)
        return evidence.log_bayes_factors(self.problem, self.solution)
