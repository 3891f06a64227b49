"""From the EM solution to standard errors that hold their level."""

from dataclasses import dataclass

from calibayes.regression import em
from calibayes.regression.algebra import quadratic_forms
from calibayes.results import Floats

_STEP = 1e-4


@dataclass(frozen=True)
class Uncertainty:
    """A combination cᵀθ of the coefficients is Student's t with squared scale `inflation` cᵀFc Σ.

    `widening` is the part of the inflation that comes from estimating Σ for several responses.
    """

    inflation: float
    widening: float
    freedom: float
    leverage: Floats


def assess(problem: em.Problem, solution: em.Solution) -> Uncertainty:
    """Correct F ⊗ Σ, which treats the weights as known, by Huber's ratio of score variance to curvature."""
    posterior, weights = solution.posterior, solution.weights
    rows, dimension = problem.responses.shape
    leverage = weights * quadratic_forms(problem.design, posterior.root)
    freedom = max(rows - leverage.sum() - dimension + 1, 1)
    widening = (freedom + dimension - 1) / freedom
    if not problem.tails or solution.exact.any():
        return Uncertainty(widening, widening, freedom, leverage)

    whiten = em.whitener(solution.scale)
    distance = em.expected_distances(problem, posterior, whiten)
    here, further = (problem.tails.weights(distance * by, solution.tail, dimension) for by in (1, 1 + _STEP))
    curvature = float((here + 2 * (further - here) / (_STEP * dimension)).mean())
    curvature = max(curvature, float(here.mean()) / 20)
    score_variance = float((here**2 * distance).mean()) / dimension
    inflation = widening * float(here.mean()) * score_variance / curvature**2
    return Uncertainty(inflation, widening, freedom, leverage)
