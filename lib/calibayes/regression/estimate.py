"""The whole fit in standard units: a robust start, then the surface and the noise in turn."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from calibayes.regression import em, evidence, start
from calibayes.regression.algebra import squared_lengths
from calibayes.regression.noise import CONSTANT, Distances, Feature, Noise, Ranked, learn
from calibayes.regression.sandwich import MatrixT, Sandwich, linearise
from calibayes.regression.scores import missed_curves
from calibayes.results import Floats

MOST_ROUNDS = 4
SETTLED = 0.25
FALSE_DISAGREEMENT = 0.02


@dataclass(frozen=True)
class Layout:
    """What the straight columns are: `numeric` linear terms, `indicators`, and the noise's `features`."""

    numeric: list[int]
    indicators: list[int]
    features: list[Feature]


@dataclass(frozen=True)
class FittedValue:
    """The name, among the features of the noise, of a response's fitted value."""

    response: Hashable

    def __str__(self) -> str:
        return f"fitted {self.response}"


@dataclass(frozen=True)
class Estimate:
    """`problem` and `solution` cover the `kept` rows. `features` are what the `noise` was chosen from."""

    problem: em.Problem
    solution: em.Solution
    noise: Noise
    features: list[Feature]
    kept: np.ndarray

    @cached_property
    def sandwich(self) -> Sandwich:
        """The fit as a linear one."""
        weighted = self.noise.components and not self.problem.equal_say
        error = self.noise.uncertainty(self.problem.design) if weighted else None
        return linearise(self.problem, self.solution, error)

    @property
    def uncertainty(self) -> MatrixT | Sandwich:
        """What stands behind every interval."""
        if self.problem.tails or self.problem.groups:
            return self.sandwich
        return MatrixT(self.problem, self.solution)

    @cached_property
    def least_squares(self) -> "Estimate":
        """The fit to the same rows that follows their mean."""
        if not self.problem.tails:
            return self
        ones = np.ones(len(self.problem.design))
        problem = replace(self.problem, tails=None, variance=ones, equal_say=bool(self.noise.components))
        return Estimate(problem, em.solve(problem, ones, self.solution), CONSTANT, self.features, self.kept)

    @property
    def weighted(self) -> tuple[em.Problem, em.Solution]:
        """The model proper, in which noisy rows count for less, as its evidence and its posterior need."""
        if not self.problem.equal_say:
            return self.problem, self.solution
        problem = replace(self.problem, equal_say=False)
        return problem, em.solve(problem, self.solution.weights, self.solution)

    def features_for(self, response: int) -> list[Feature]:
        """The features without the other responses' fitted values."""
        fitted = [feature for feature in self.features if isinstance(feature.name, FittedValue)]
        return self.features[: len(self.features) - len(fitted)] + fitted[response : response + 1]

    def flexibilities(self) -> list[float]:
        """Each curve's effective number of parameters."""
        penalty = self.problem.penalty(self.solution.roughness)
        shares = 1 - squared_lengths(self.solution.posterior.root.T) * penalty
        return [1 + shares[block].sum() for block in self.problem.blocks]

    def log_bayes_factors(self) -> list[float]:
        """For each curve, against a straight line."""
        return evidence.log_bayes_factors(*self.weighted) if self.problem.blocks else []


def learn_noise(
    features: Sequence[Feature], problem: em.Problem, solution: em.Solution, noise: Noise = CONSTANT
) -> Noise:
    """The noise that a solution's residuals show."""
    dimension = len(solution.scale)
    values = em.distances(solution.posterior, em.whitener(solution.scale))
    tail = min(max(solution.tail, 1), 4 + dimension)
    return learn(features, problem.design, Distances(values, dimension, tail, problem.groups), noise)


def _alternate(
    problem: em.Problem, solution: em.Solution, noise: Noise, features: list[Feature], tolerance: float
) -> tuple[em.Problem, em.Solution, Noise]:
    """Fit the surface given the noise, and the noise given the surface, until the noise has settled."""
    problem = replace(problem, variance=noise.variance(problem.design))
    for _ in range(MOST_ROUNDS - 1):
        solution = em.solve(problem, _reweighted(problem, solution), solution, 3 * em.ROUGH_TOLERANCE)
        if solution.exact.any():
            break
        noise = learn_noise(features, problem, solution, noise)
        before, problem = problem, replace(problem, variance=noise.variance(problem.design))
        if np.log(problem.variance / before.variance).std() < SETTLED:
            break
    return problem, em.solve(problem, solution.weights, solution, tolerance), noise


def _reweighted(problem: em.Problem, solution: em.Solution) -> Floats:
    """The weights that a solution's residuals have under new relative variances."""
    assert problem.tails
    distance = em.distances(solution.posterior, em.whitener(solution.scale)) / problem.variance
    dimension = len(solution.scale)
    return problem.tails.weights(distance * dimension / (1.5 * np.median(distance)), solution.tail, dimension)


def _disagree(sharp: Estimate, even: Estimate, columns: list[int]) -> bool:
    """Hausman's test of whether weighting by the noise moves these coefficients by more than chance."""
    contrasts = np.eye(sharp.problem.design.shape[1])[columns]
    gaps = np.abs(contrasts @ (sharp.solution.posterior.mean - even.solution.posterior.mean))
    df = even.sandwich.spread(contrasts)[1]
    limit = special.stdtrit(df, 1 - FALSE_DISAGREEMENT / (2 * gaps.size))
    for response, (gap, error) in enumerate(zip(gaps.T, sharp.sandwich.spread(contrasts)[0].T, strict=True)):
        apart = sharp.sandwich.influence(contrasts, response) - even.sandwich.influence(contrasts, response)
        if (gap > np.maximum(limit * np.linalg.norm(apart, axis=0), 2 * error)).any():
            return True
    return False


def _features(
    layout: Layout, problem: em.Problem, solution: em.Solution, names: list[Hashable]
) -> list[Feature]:
    """The terms and, where several of them add up, the fitted values."""
    if len(layout.features) < 2:
        return layout.features
    means = zip(names, solution.posterior.mean.T, strict=True)
    return layout.features + [Ranked.of(FittedValue(name), mean, problem.design) for name, mean in means]


def _kept(problem: em.Problem, first: start.Start, layout: Layout) -> np.ndarray:
    """All rows but the bad leverage points. A suspect is cleared if the noise is simply large there."""
    kept, suspects = np.ones(len(first.weights), dtype=bool), first.suspects
    if not suspects.any():
        return kept
    rest = problem.rows(~suspects)
    bulk = em.solve(rest, first.weights[~suspects], tolerance=em.ROUGH_TOLERANCE)
    wild = start.contradicted(problem, suspects, bulk, problem.variance[suspects])
    if wild.any() and not bulk.exact.any():
        noise = learn_noise(layout.features, rest, bulk)
        if noise.components:
            _, bulk, noise = _alternate(rest, bulk, noise, layout.features, em.ROUGH_TOLERANCE)
            # Beyond the other rows the noise is unknown, so they get the benefit of two standard errors.
            doubt = np.exp(2 * np.sqrt(noise.uncertainty(problem.design)))
            wild = start.contradicted(
                problem, suspects, bulk, (noise.variance(problem.design) * doubt)[suspects]
            )
    kept[suspects] = ~wild
    return kept


def estimate(problem: em.Problem, layout: Layout, names: list[Hashable]) -> Estimate:
    """Fit the responses of these `names`, and stop early if one of them proves to have no noise."""
    if not problem.tails:
        solution = em.solve(problem, problem.variance)
        features = _features(layout, problem, solution, names)
        return Estimate(problem, solution, CONSTANT, features, np.ones(len(problem.design), dtype=bool))

    first = start.start(problem, layout.numeric)
    kept = _kept(problem, first, layout)
    problem = problem.rows(kept)
    rough = em.solve(problem, first.weights[kept], tolerance=em.ROUGH_TOLERANCE)
    features = _features(layout, problem, rough, names)
    noise = CONSTANT if rough.exact.any() else learn_noise(features, problem, rough)
    if not noise.components:
        return Estimate(problem, em.solve(problem, rough.weights, rough), noise, features, kept)

    def finished(equal_say: bool) -> Estimate:
        weighting = replace(problem, equal_say=equal_say)
        return Estimate(*_alternate(weighting, rough, noise, features, em.TOLERANCE), features, kept)

    # Weighting by the noise is for a surface that fits. One that misses a curve, or a category's effect
    # that differs from row to row, would be made to describe only the quiet rows.
    if missed_curves(problem, rough, layout.numeric):
        return finished(equal_say=True)
    sharp = finished(equal_say=False)
    if not (layout.indicators and sharp.noise.names) or sharp.solution.exact.any():
        return sharp
    even = finished(equal_say=True)
    return even if _disagree(sharp, even, layout.indicators) else sharp
