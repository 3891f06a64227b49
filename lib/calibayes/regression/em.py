"""The deterministic fit: an EM iteration in which the coefficients are integrated out, not maximised."""

import math
from dataclasses import dataclass, replace

import numpy as np

from calibayes.errors import InputError
from calibayes.regression.algebra import cross_products, inverse_root, quadratic_forms, squared_lengths
from calibayes.regression.tails import LIGHTEST, Tails
from calibayes.results import Floats

MOST_STEPS = 500
TOLERANCE = 1e-3
# Curves start supple. A stiff start can settle on calling a sharp feature a cluster of outliers.
FIRST_ROUGHNESS = 1e4
LARGEST_ROUGHNESS = math.exp(25)
TIED = 1e-7
ILL_CONDITIONED = 1e3


class TiedResponses(InputError):
    """The errors of response number `last` are a linear function of those of the earlier responses."""

    def __init__(self, last: int) -> None:
        super().__init__("The responses are collinear, given the terms.")
        self.last = last


@dataclass(frozen=True)
class Problem:
    """Standardised data. Columns in `blocks` have a normal prior; those before them a flat one."""

    design: Floats
    responses: Floats
    blocks: list[slice]
    tails: Tails | None
    heaviest: float
    resolution: Floats

    @property
    def straight(self) -> int:
        """The number of columns with a flat prior."""
        return self.blocks[0].start if self.blocks else self.design.shape[1]

    def rows(self, keep: np.ndarray) -> "Problem":
        """The same model for some of the rows."""
        return replace(self, design=self.design[keep], responses=self.responses[keep])

    def straightened(self, index: int) -> "Problem":
        """The same data, with one curve made straight."""
        gone = self.blocks[index]
        size = gone.stop - gone.start
        later = [slice(block.start - size, block.stop - size) for block in self.blocks[index + 1 :]]
        return replace(self, design=np.delete(self.design, gone, axis=1), blocks=self.blocks[:index] + later)

    def penalty(self, roughness: list[float]) -> Floats:
        """The diagonal of the prior precision P."""
        penalty = np.zeros(self.design.shape[1])
        for block, variance in zip(self.blocks, roughness, strict=True):
            penalty[block] = 1 / variance
        return penalty


@dataclass(frozen=True)
class Conditional:
    """The posterior given the weights and the roughness: θ ~ N(mean, F ⊗ Σ), with F = rootᵀ root."""

    mean: Floats
    root: Floats
    residuals: Floats
    scatter: Floats


@dataclass(frozen=True)
class Solution:
    """Where the iteration stopped. `exact` marks responses whose noise vanished, which also stops it.

    `distance` holds the distances from which the weights came, once there are any.
    """

    posterior: Conditional
    scale: Floats
    weights: Floats
    distance: Floats | None
    roughness: list[float]
    tail: float
    exact: np.ndarray
    converged: bool


def condition(problem: Problem, weights: Floats, penalty: Floats) -> Conditional:
    """Weighted ridge regression, which is the exact posterior once the mixing variables are known."""
    design = problem.design
    precision, moments = cross_products(design, problem.responses, weights)
    precision.flat[:: len(penalty) + 1] += penalty
    root, status = inverse_root(precision)
    if status:
        raise InputError("The terms are collinear in the rows that the fit relies on. Leave one out.")
    mean = root.T @ (root @ moments)
    residuals = problem.responses - design @ mean
    # With nearly collinear columns, one refinement wins back the digits that the normal equations lose.
    if (root.diagonal() ** 2 * precision.diagonal()).max() > ILL_CONDITIONED:
        mean += root.T @ (root @ (design.T @ (residuals * weights[:, None]) - penalty[:, None] * mean))
        residuals = problem.responses - design @ mean
    scatter = (residuals.T * weights) @ residuals + (mean.T * penalty) @ mean
    return Conditional(mean, root, residuals, scatter)


def whitener(scale: Floats) -> Floats:
    """The matrix that gives a row of errors unit scale and no correlation, from the right."""
    root, status = inverse_root(scale)
    amplification = (root.diagonal() ** 2 * scale.diagonal()).tolist()
    if status or max(amplification) > TIED**-2:
        raise TiedResponses(status - 1 if status else int(np.argmax(amplification)))
    return root.T


def expected_distances(problem: Problem, posterior: Conditional, whiten: Floats) -> Floats:
    """Each row's eᵀΣ⁻¹e, averaged over θ, so that a row cannot gain weight by pulling the fit to itself."""
    uncertainty = quadratic_forms(problem.design, posterior.root)
    return squared_lengths(posterior.residuals @ whiten) + len(whiten) * uncertainty


def _next_roughness(variance: float, bends: Floats, root: Floats) -> float:
    """MacKay's fixed-point step towards the mode of ln g, with a half-Cauchy prior on √g."""
    size, dimension = bends.shape
    freedom = max(size - float(np.vdot(root, root)) / variance, 0)
    update = (float(np.vdot(bends, bends)) + variance) / (dimension * freedom + 2 * variance / (1 + variance))
    return min(update, LARGEST_ROUGHNESS)


def solve(
    problem: Problem, weights: Floats, start: Solution | None = None, tolerance: float = TOLERANCE
) -> Solution:
    """Iterate from `weights` until they, and the roughness of every curve, stop changing."""
    rows, dimension = problem.responses.shape
    tails = problem.tails
    roughness = start.roughness if start else [FIRST_ROUGHNESS] * len(problem.blocks)
    tail = start.tail if start else min(max(4.0, problem.heaviest), LIGHTEST) if tails else math.inf
    distance = None
    for _ in range(MOST_STEPS):
        posterior = condition(problem, weights, problem.penalty(roughness))
        scale = posterior.scatter / (rows - problem.straight)
        exact = scale.diagonal() <= problem.resolution**2
        state = Solution(posterior, scale, weights, distance, roughness, tail, exact, converged=True)
        if exact.any():
            return state
        whiten = whitener(scale)

        roughness = [
            _next_roughness(variance, posterior.mean[block] @ whiten, posterior.root[:, block])
            for block, variance in zip(problem.blocks, roughness, strict=True)
        ]
        changes = [abs(math.log(new / old)) / 10 for new, old in zip(roughness, state.roughness, strict=True)]
        if tails:
            distance = expected_distances(problem, posterior, whiten)
            tail, factor = tails.improve(distance, tail, dimension, problem.heaviest)
            distance /= factor
            weights = tails.weights(distance, tail, dimension)
            # Changes add up over the rows to about the move of a coefficient in standard errors.
            change = weights / state.weights - 1
            changes.append(max(math.sqrt(change @ change / rows), float(np.abs(change).max()) / 100))
        if max(changes, default=0) < tolerance and (not tails or state.distance is not None):
            return state
    return replace(state, converged=False)
