"""How far a new row may lie from the fitted surface, on each side."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from calibayes.regression import em
from calibayes.regression.algebra import pieces, quadratic_forms, squared_lengths
from calibayes.regression.estimate import Estimate
from calibayes.regression.noise import Distances, Noise, learn
from calibayes.results import Floats

#: With fewer rows than this, the residuals' order says too little, and the fitted law speaks alone.
FEWEST_ORDERED = 20


@dataclass(frozen=True)
class ErrorLaw:
    """One response's error in a new row of a new group: a size from `noise`, and the shape of `ordered`.

    Each response has a law of its own, and its two sides may differ. `ordered` holds the residuals over
    their sizes.
    """

    estimate: Estimate
    noise: Noise
    scale: float
    ordered: Floats

    @classmethod
    def of(cls, estimate: Estimate, response: int) -> "ErrorLaw":
        """Learn the law from the residuals, each restored to what it would be in a row not yet seen."""
        problem, solution = estimate.problem, estimate.solution
        scale = float(np.sqrt(solution.scale[response, response]))
        errors = (
            problem.responses[:, response] - problem.design @ solution.posterior.mean[:, response]
        ) / scale
        total = 1 / problem.precision(solution.weights) + solution.group_variance
        leverage = quadratic_forms(problem.design, solution.posterior.root) / total
        # A row that is fitted by itself alone shows nothing of its error.
        seen = leverage < max(0.9, np.median(leverage) + 1e-9)
        design, errors = problem.design[seen], errors[seen] / np.sqrt(np.maximum(1 - leverage[seen], 1e-9))
        groups = problem.groups.rows(seen) if problem.groups else None
        level = 1 + solution.group_variance
        distances = Distances(errors**2 / level, 1, min(max(solution.tail, 1), 5), groups)
        noise = learn(estimate.features_for(response), design, distances)
        variance = noise.variance(design)
        if noise.components:
            # Take the row's own hand out of its variance too.
            relative = errors**2 / variance
            scores = distances.scores(np.log(variance * 2 * np.median(relative) / level + 1e-300))
            variance *= np.exp(-np.minimum(noise.uncertainty(design), 1) * (scores - scores.mean()))
        return cls(estimate, noise, scale, np.sort(errors / np.sqrt(variance)))

    def reach(self, design: Floats, probability: float) -> tuple[Floats, Floats]:
        """The errors' quantiles at one minus `probability` and at `probability`, for each row."""
        size = self.scale * np.sqrt(self.noise.variance(design))
        return -size * self._upper(-self.ordered[::-1], probability), size * self._upper(
            self.ordered, probability
        )

    def _fitted(self, probability: float) -> float:
        tails, solution = self.estimate.problem.tails, self.estimate.solution
        df = self.estimate.sandwich.residual_df
        return tails.quantile(probability, solution.tail, df) if tails else special.stdtrit(df, probability)

    def _upper(self, ordered: Floats, probability: float) -> float:
        """A new error exceeds the j-th of n with chance 1 - j/(n + 1), whatever their law.

        The largest residual may be a blunder, so beyond the next one the fitted law takes over, scaled
        to the residuals of this side.
        """
        rows = len(ordered)
        if rows < FEWEST_ORDERED:
            return self._fitted(probability) * np.sqrt(1 + self.estimate.solution.group_variance)
        ranks = np.arange(1, rows + 1) / (rows + 1)
        if probability <= ranks[-2]:
            return float(np.interp(probability, ranks, ordered))
        inner = 2 * rows // 3
        near, last, wanted = map(self._fitted, (ranks[inner], ranks[-2], probability))
        return float(ordered[-2] + (ordered[-2] - ordered[inner]) * (wanted - last) / (last - near))


def log_density(estimate: Estimate, design: Floats, errors: Floats) -> Floats:
    """The model's predictive density of these errors, for new rows of new groups."""
    solution, tails, dimension = estimate.solution, estimate.problem.tails, errors.shape[1]
    whiten = em.whitener(solution.scale)
    distance, own = squared_lengths(errors @ whiten), estimate.noise.variance(design)
    shared = solution.group_variance + quadratic_forms(design, solution.posterior.root)
    if tails and estimate.problem.groups:
        # A group's intercept is normal, so only part of the error has the heavy tails.
        z, mass = tails.nodes(solution.tail)
        parts = []
        for piece in pieces(len(errors), 2048):
            variance = own[piece, None] * z + shared[piece, None]
            terms = distance[piece, None] / variance + dimension * np.log(2 * np.pi * variance)
            parts.append(special.logsumexp(-terms / 2, axis=1, b=mass))
        density = np.concatenate(parts)
    else:
        distance /= own + shared
        normal = -(distance + dimension * np.log(2 * np.pi)) / 2
        density = tails.mixing(solution.tail).log_mixture(distance, dimension) if tails else normal
        density -= dimension * np.log(own + shared) / 2
    return density + np.log(whiten.diagonal()).sum()
