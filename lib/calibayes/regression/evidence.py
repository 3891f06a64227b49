"""The Bayes factor for a curve against a straight line."""

from collections import deque
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from calibayes.regression import em
from calibayes.regression.algebra import upper_triangle
from calibayes.results import Floats

# The trapezoidal rule converges geometrically here, and the prior has mass 1e-9 beyond these ends.
_STEP = 0.25
_LOG_ROUGHNESS = np.arange(-40, 40 + _STEP, _STEP)
_ROUGHNESS = np.exp(_LOG_ROUGHNESS)


def _log_prior(log_roughness: Floats) -> Floats:
    """The density of ln g when √g is half-Cauchy."""
    return -np.log(2 * np.pi * np.cosh(log_roughness / 2))


def _given_roughness(stacked: Floats, shared: int, splines: int, df: int, roughness: Floats) -> Floats:
    """ln BF(g) from the columns [shared, splines, responses], which may have been rotated together."""
    triangle = upper_triangle(stacked)[shared:, shared:]
    directions, lengths, _ = np.linalg.svd(triangle[:splines, :splines], full_matrices=False)
    responses = triangle[:, splines:]
    # In these units RᵀR is the identity. Adding the pieces of S avoids any subtraction.
    responses = np.linalg.qr(responses)[0]
    along, beyond = directions.T @ responses[:splines], responses[splines:]
    dimension = responses.shape[1]
    shrinkage = 1 / (1 + roughness[:, None] * lengths**2)
    scatter = shrinkage @ (along[:, :, None] * along[:, None, :]).reshape(len(along), -1)
    scatter = scatter.reshape(-1, dimension, dimension) + beyond.T @ beyond
    # A supple curve can tie the responses of a tiny sample, and rounding must not make that exact.
    np.einsum("gii->gi", scatter)[:] *= 1 + 1e-15
    return (dimension * np.log(shrinkage).sum(axis=1) - df * np.linalg.slogdet(scatter)[1]) / 2


def _averaged(log_factors: Floats) -> float:
    terms = log_factors + _log_prior(_LOG_ROUGHNESS) + np.log(_STEP)
    return float(terms.max() + np.log(np.exp(terms - terms.max()).sum()))


def curvature_log_bayes_factor(
    straight: ArrayLike, bends: ArrayLike, responses: ArrayLike, roughness: float | None = None
) -> float:
    r"""Exact log Bayes factor for Y = Xβ + Bγ + E against γ = 0, under normal errors.

    The rows of γ are N(0, gΣ). With the residuals of B on X written as U diag(d) Vᵀ, those of Y as R,
    and the rows of UᵀR as aⱼ,

    .. math:: \mathrm{BF}(g) = \prod_j (1 + g d_j^2)^{-k/2} \, (|S_g| / |R^\top R|)^{-(n-r)/2}, \qquad
              S_g = R^\top R - \sum_j \frac{g d_j^2}{1 + g d_j^2} a_j a_j^\top.

    Parameters
    ----------
    straight, bends, responses : array_like
        X (n × r, of full rank), B (n × J, used as given) and Y (n × k).
    roughness : float, optional
        A fixed g. By default the factor is averaged over a standard half-Cauchy prior on √g.

    Examples
    --------
    >>> t = np.linspace(-1, 1, 40)[:, None]
    >>> curved = t**2 + np.cos(50 * t) / 10
    >>> curvature_log_bayes_factor(np.hstack([t**0, t]), t**2, curved) > 10
    True
    """
    x, b, y = (np.column_stack([np.asarray(part, dtype=float)]) for part in (straight, bends, responses))
    grid = _ROUGHNESS if roughness is None else np.array([roughness])
    log_factors = _given_roughness(np.hstack([x, b, y]), x.shape[1], b.shape[1], len(x) - x.shape[1], grid)
    return _averaged(log_factors) if roughness is None else float(log_factors[0])


def log_evidence(problem: em.Problem, solution: em.Solution) -> float:
    """A lower bound on ln p(Y, ln g), less a constant, at the solution's weights and roughness."""
    rows, dimension = problem.responses.shape
    penalty, posterior = problem.penalty(solution.roughness), solution.posterior
    bound = dimension * (np.log(posterior.root.diagonal()).sum() + np.log(penalty[penalty > 0]).sum() / 2)
    bound -= (rows - problem.straight) * np.linalg.slogdet(posterior.scatter)[1] / 2
    if problem.tails and solution.distance is not None:
        bound += problem.tails.log_likelihood(solution.distance, solution.tail, dimension)
        bound += solution.distance @ solution.weights / 2
    if problem.groups:
        totals = problem.groups.sums(problem.precision(solution.weights))
        bound -= dimension * np.log1p(solution.group_variance * totals).sum() / 2
        bound += _log_prior(np.log([solution.group_variance]))[0]
    return float(bound + _log_prior(np.log(solution.roughness)).sum())


def _gain_from_refitting(problem: em.Problem, solution: em.Solution, index: int) -> float:
    """How much better the straight model does with its own weights than with those of the curved one."""
    straight = problem.straightened(index)
    borrowed = replace(solution, roughness=solution.roughness[:index] + solution.roughness[index + 1 :])
    steps = em.steps(straight, solution.weights, borrowed, em.ROUGH_TOLERANCE / 2)
    first = next(steps)
    before = log_evidence(straight, replace(borrowed, posterior=first.posterior))
    return max(log_evidence(straight, deque(chain([first], steps), maxlen=1)[0]) - before, 0)


def log_bayes_factors(problem: em.Problem, solution: em.Solution) -> list[float]:
    """For each curve: the exact factor given the weights and the other curves' roughness, then corrected.

    Those were chosen to suit the curve, so the straight model is credited with what it gains by choosing
    its own. Otherwise one outlier at the end of the range would pass for strong evidence of a bend.
    """
    rows, columns = problem.design.shape
    precision = problem.precision(solution.weights)
    weighted = np.hstack([problem.design, problem.responses])
    weighted = problem.decorrelated(weighted, precision, solution.group_variance)
    weighted *= np.sqrt(precision)[:, None]
    triangle = upper_triangle(weighted)
    prior = np.eye(columns, triangle.shape[1]) * np.sqrt(problem.penalty(solution.roughness))[:, None]
    factors = []
    for index, block in enumerate(problem.blocks):
        tested = np.arange(block.start, block.stop)
        shared = np.r_[: block.start, block.stop : columns]
        stacked = np.vstack([triangle, prior[shared]])[:, np.r_[shared, tested, columns : triangle.shape[1]]]
        given = _given_roughness(stacked, len(shared), len(tested), rows - problem.straight, _ROUGHNESS)
        factors.append(_averaged(given) - _gain_from_refitting(problem, solution, index))
    return factors


def prefers_taper(design: Floats, responses: Floats, blocks: list[slice], tapers: list[Floats]) -> list[bool]:
    """For each curve, whether the odds exceed three to one for scaling its columns by its taper.

    The errors are taken as normal, and the other curves as free.
    """
    triangle, columns = upper_triangle(np.hstack([design, responses])), design.shape[1]
    verdicts = []
    for block, taper in zip(blocks, tapers, strict=True):
        shared = np.delete(triangle[:, :columns], block, axis=1)
        df = len(design) - shared.shape[1]
        stacks = (np.hstack([shared, triangle[:, block] * by, triangle[:, columns:]]) for by in (1, taper))
        plain, tapered = (
            _averaged(_given_roughness(stack, shared.shape[1], len(taper), df, _ROUGHNESS))
            for stack in stacks
        )
        verdicts.append(tapered - plain > np.log(3))
    return verdicts
