"""Score tests that need no model of the noise, because each sum is divided by its own spread."""

import numpy as np
from scipy import special

from calibayes.regression import em
from calibayes.regression.groups import by_unit
from calibayes.results import Floats

FALSE_ALARM = 0.002


def limit(tests: int, false_alarm: float = FALSE_ALARM) -> float:
    """The size that the largest of so many normal scores rarely exceeds."""
    return float(-special.ndtri(false_alarm / (2 * max(tests, 1))))


def normal_scores(problem: em.Problem, contributions: Floats) -> Floats:
    """Each column's sum over its own standard error, on the normal scale. Groups count as units."""
    units = by_unit(contributions, problem.groups)
    spread = np.sqrt(np.maximum(((units - units.mean(axis=0)) ** 2).sum(axis=0), 1e-300))
    df = max(len(units) - (1 if problem.groups else problem.straight), 1)
    ratio = units.sum(axis=0) / spread * np.sqrt(df / len(units))
    return -np.sign(ratio) * special.ndtri(special.stdtr(df, -np.abs(ratio)))


def missed_curves(problem: em.Problem, solution: em.Solution, columns: list[int]) -> list[int]:
    """Those of the design's `columns` whose square would explain part of the residuals."""
    if not columns:
        return []
    precision, posterior = problem.precision(solution.weights)[:, None], solution.posterior
    design = problem.decorrelated(problem.design, precision[:, 0], solution.group_variance)
    squares = np.clip(problem.design[:, columns], -3, 3) ** 2
    whitened = problem.decorrelated(squares, precision[:, 0], solution.group_variance)
    squares -= problem.design @ (posterior.root.T @ (posterior.root @ (design.T @ (whitened * precision))))
    squares *= precision * (squares.std(axis=0) > 1e-6)
    scores = [normal_scores(problem, squares * residuals[:, None]) for residuals in posterior.residuals.T]
    found = np.abs(scores).max(axis=0) > limit(2 * len(columns) * len(scores))
    return [column for column, curves in zip(columns, found, strict=True) if curves]
