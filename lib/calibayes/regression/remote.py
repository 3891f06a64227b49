"""A start that outliers in the covariates cannot capture.

Heavy tails discount a row by its residual. A row with a wild covariate tilts the fit until its
residual is small, and so escapes. Such rows are therefore judged by a fit that has not seen them.
"""

import numpy as np
from scipy import special

from calibayes.regression import em
from calibayes.regression.algebra import squared_lengths
from calibayes.regression.design import collinear_columns
from calibayes.results import Floats

REMOTE = 3.0
FALSE_SURPRISE = 0.01
ROUGH_TOLERANCE = 0.05


def _first_weights(problem: em.Problem) -> Floats:
    """Small for rows whose responses are far out, and all but zero for a lone exception to an exact fit."""
    responses = problem.responses
    rows, dimension = responses.shape
    weights = 1 / (1 + squared_lengths(responses) / (REMOTE**2 * dimension))
    if rows >= problem.straight + 3:
        basis = np.linalg.qr(problem.design[:, : problem.straight])[0]
        squares = (responses - basis @ (basis.T @ responses)) ** 2
        # Deleting a row takes this much off the residual sum of squares.
        savings = squares / np.maximum(1 - squared_lengths(basis), 1e-9)[:, None]
        lone = (savings > (1 - 1e-9) * squares.sum(axis=0) + problem.resolution**2).any(axis=1)
        if lone.sum() <= dimension:
            weights[lone] *= 1e-30
    return weights


def solve_robustly(problem: em.Problem) -> tuple[em.Solution, np.ndarray]:
    """The fit, and which rows it kept.

    Rows are set aside only if they lie over three robust standard deviations out in a linear covariate,
    the other rows fail to predict them, and together they would move the fit by a standard error.
    """
    rows, dimension = problem.responses.shape
    everything = np.ones(rows, dtype=bool)
    if not problem.tails:
        return em.solve(problem, np.ones(rows)), everything

    weights = _first_weights(problem)
    # The straight parts of smooth terms come last. They are exempt: a curve can bend to a far row.
    linear = problem.design[:, : problem.straight - len(problem.blocks)]
    central = np.abs(linear).max(axis=1) <= REMOTE
    few = central.sum() < max(rows / 2, 3 * (problem.straight + dimension))
    if central.all() or few or collinear_columns(problem.design[central, : problem.straight]):
        return em.solve(problem, weights), everything

    bulk = em.solve(problem.rows(central), weights[central], tolerance=ROUGH_TOLERANCE)
    if bulk.exact.any():
        misses = np.abs(problem.responses - problem.design @ bulk.posterior.mean)[:, bulk.exact]
        keep = central | (misses <= 1e3 * problem.resolution[bulk.exact]).all(axis=1)
        weights[central] = bulk.weights
        return em.solve(problem.rows(keep), weights[keep], bulk), keep

    whiten = em.whitener(bulk.scale)
    design = problem.design[~central] @ bulk.posterior.root.T
    errors = (problem.responses[~central] - problem.design[~central] @ bulk.posterior.mean) @ whiten
    distance = squared_lengths(errors)
    weights[central] = bulk.weights
    weights[~central] = problem.tails.weights(distance, bulk.tail, dimension)

    surprising = distance / (1 + squared_lengths(design)) > special.chdtri(
        dimension, FALSE_SURPRISE / len(errors)
    )
    pull = (design.T * (weights[~central] * surprising)) @ errors
    if np.vdot(pull, pull) <= 1:
        return em.solve(problem, weights, bulk), everything
    keep = central.copy()
    keep[~central] = ~surprising
    return em.solve(problem.rows(keep), weights[keep], bulk), keep
