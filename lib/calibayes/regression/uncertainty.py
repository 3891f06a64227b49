"""From the EM solution to standard errors that hold their level."""

from dataclasses import dataclass

import numpy as np

from calibayes.regression import em
from calibayes.regression.algebra import quadratic_forms, squared_lengths
from calibayes.results import Floats

_STEP = 1e-4


@dataclass(frozen=True)
class Uncertainty:
    """A combination cᵀθ of response j's coefficients is Student's t with squared scale κⱼ cᵀFc Σⱼⱼ.

    `inflation` holds κ. `widening` is the part of it that comes from estimating Σ for several responses.
    """

    inflation: Floats
    widening: float
    freedom: float
    leverage: Floats


def assess(problem: em.Problem, solution: em.Solution) -> Uncertainty:
    """Correct F ⊗ Σ, which treats the weights as known, by the sandwich of score variance and curvature."""
    posterior, weights = solution.posterior, solution.weights
    rows, dimension = problem.responses.shape
    fit_variance = quadratic_forms(problem.design, posterior.root)
    leverage = weights * fit_variance
    freedom = max(rows - leverage.sum() - dimension + 1, 1)
    widening = (freedom + dimension - 1) / freedom
    if not problem.tails or solution.exact.any():
        return Uncertainty(np.full(dimension, widening), widening, freedom, leverage)

    whiten = em.whitener(solution.scale)
    errors = posterior.residuals @ whiten
    distance = squared_lengths(errors) + dimension * fit_variance

    def mean_square(factors: Floats) -> Floats:
        """The mean over the rows of a factor times eeᵀ, which is itself averaged over θ."""
        return ((errors.T * factors) @ errors + factors @ fit_variance * np.eye(dimension)) / rows

    here, further = (problem.tails.weights(distance * by, solution.tail, dimension) for by in (1, 1 + _STEP))
    mean_weight = here.mean()
    bends, axes = np.linalg.eigh(2 * mean_square((further - here) / (_STEP * distance)))
    curvature = np.maximum(mean_weight + bends, mean_weight / 20)
    # Matrices, not their traces: one response may have far heavier tails than another.
    sensitivity = axes / curvature @ axes.T @ whiten.T @ solution.scale
    variances = mean_weight * (sensitivity.T @ mean_square(here**2) @ sensitivity).diagonal()
    return Uncertainty(widening * variances / solution.scale.diagonal(), widening, freedom, leverage)
