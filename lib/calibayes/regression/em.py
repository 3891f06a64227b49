"""The fit for given relative variances: an EM iteration in which the coefficients are integrated out."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from calibayes.errors import InputError
from calibayes.regression.algebra import cross_products, inverse_root, quadratic_forms, squared_lengths
from calibayes.regression.groups import Groups
from calibayes.regression.tails import LIGHTEST, Tails
from calibayes.results import Floats

MOST_STEPS = 500
TOLERANCE = 5e-3
ROUGH_TOLERANCE = 0.04
# Curves start supple. A stiff start can settle on calling a sharp feature a cluster of outliers.
FIRST_ROUGHNESS = 1e4
LARGEST_ROUGHNESS = math.exp(25)
TIED = 1e-7
ILL_CONDITIONED = 1e3
NEARLY_EXACT = 1e-16


class TiedResponses(InputError):
    """The errors of response number `last` are a linear function of those of the earlier responses."""

    def __init__(self, last: int) -> None:
        super().__init__("The responses are collinear, given the terms.")
        self.last = last


@dataclass(frozen=True)
class Problem:
    """Standardised data. Columns in `blocks` have a normal prior; those before them a flat one.

    `variance` holds the rows' relative variances. It always decides what counts as an outlier, and
    unless `equal_say` is set it also makes noisy rows count for less.
    """

    design: Floats
    responses: Floats
    blocks: list[slice]
    tails: Tails | None
    heaviest: float
    resolution: Floats
    variance: Floats
    groups: Groups | None = None
    equal_say: bool = False

    @property
    def straight(self) -> int:
        """The number of columns with a flat prior."""
        return self.blocks[0].start if self.blocks else self.design.shape[1]

    def rows(self, keep: np.ndarray) -> "Problem":
        """The same model for some of the rows."""
        if keep.all():
            return self
        kept = {name: getattr(self, name)[keep] for name in ("design", "responses", "variance")}
        return replace(self, **kept, groups=self.groups.rows(keep) if self.groups else None)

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

    def precision(self, weights: Floats) -> Floats:
        """The diagonal of Ω."""
        return weights if self.equal_say else weights / self.variance

    def decorrelated(self, matrix: Floats, precision: Floats, group_variance: float) -> Floats:
        """Rows whose errors are independent."""
        return self.groups.decorrelate(matrix, precision, group_variance) if self.groups else matrix


@dataclass(frozen=True)
class Conditional:
    """The posterior given the weights and the variances: θ ~ N(mean, F ⊗ Σ), with F = rootᵀ root.

    `residuals` are what is left after the groups' `intercepts`, and `fit_variance` is the variance of
    each row's fitted value in units of Σ. `intercept_variance` is the same for the intercepts.
    """

    mean: Floats
    root: Floats
    scatter: Floats
    residuals: Floats
    fit_variance: Floats
    leverage: Floats
    intercepts: Floats
    intercept_variance: Floats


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
    group_variance: float
    tail: float
    exact: np.ndarray
    converged: bool


def precision_root(gram: Floats, penalty: Floats) -> Floats:
    """A root of F = (gram + P)⁻¹."""
    root, status = inverse_root(gram + np.diag(penalty))
    if status:
        raise InputError("The terms are collinear in the rows that the fit relies on. Leave one out.")
    return root


def condition(problem: Problem, weights: Floats, penalty: Floats, group_variance: float) -> Conditional:
    """Weighted ridge regression, which is the exact posterior once the mixing variables are known."""
    precision, groups = problem.precision(weights), problem.groups
    design = problem.decorrelated(problem.design, precision, group_variance)
    responses = problem.decorrelated(problem.responses, precision, group_variance)
    gram, moments = cross_products(design, responses, precision)
    root = precision_root(gram, penalty)
    mean = root.T @ (root @ moments)
    residuals = responses - design @ mean
    # One refinement wins back the digits that the normal equations lose, where those digits matter.
    collinear = (root.diagonal() ** 2 * (gram.diagonal() + penalty)).max() > ILL_CONDITIONED
    if collinear or (precision @ residuals**2).min() < NEARLY_EXACT * len(design):
        mean += root.T @ (root @ (design.T @ (residuals * precision[:, None]) - penalty[:, None] * mean))
        residuals = responses - design @ mean
    scatter = (residuals.T * precision) @ residuals + (mean.T * penalty) @ mean
    if not groups:
        spread = quadratic_forms(design, root)
        return Conditional(mean, root, scatter, residuals, spread, precision * spread, mean[:0], spread[:0])

    own = group_variance / (1 + group_variance * groups.sums(precision))
    shrinkage = (1 - own / group_variance)[:, None]
    residuals = problem.responses - problem.design @ mean
    intercepts = shrinkage * groups.means(residuals, precision)
    centres = shrinkage * groups.means(problem.design, precision)
    spread = quadratic_forms(groups.less(problem.design, centres), root) + own[groups.codes]
    residuals -= intercepts[groups.codes]
    uncertainty = own + quadratic_forms(centres, root)
    return Conditional(mean, root, scatter, residuals, spread, precision * spread, intercepts, uncertainty)


def whitener(scale: Floats) -> Floats:
    """The matrix that gives a row of errors unit scale and no correlation, from the right."""
    root, status = inverse_root(scale)
    amplification = (root.diagonal() ** 2 * scale.diagonal()).tolist()
    if status or max(amplification) > TIED**-2:
        raise TiedResponses(status - 1 if status else int(np.argmax(amplification)))
    return root.T


def distances(posterior: Conditional, whiten: Floats) -> Floats:
    """Each row's eᵀΣ⁻¹e, restored to the size that it had before the row pulled the fit to itself.

    Dividing by 1 - h would do that, but fails as the leverage h nears one. This has the same mean, and
    passes smoothly from the row's own residual to what the model expects.
    """
    squares, leverage = squared_lengths(posterior.residuals @ whiten), posterior.leverage
    return squares + leverage * (squares + len(whiten) * posterior.fit_variance)


def _next_variance(variance: float, effects: Floats, uncertainty: float) -> float:
    """MacKay's fixed-point step towards the mode of ln g, with a half-Cauchy prior on √g."""
    size, dimension = effects.shape
    effective = dimension * max(size - uncertainty / variance, 0)
    update = (float(np.vdot(effects, effects)) + variance) / (effective + 2 * variance / (1 + variance))
    return min(update, LARGEST_ROUGHNESS)


def solve(
    problem: Problem, weights: Floats, start: Solution | None = None, tolerance: float = TOLERANCE
) -> Solution:
    """The last of the `steps`."""
    return deque(steps(problem, weights, start, tolerance), maxlen=1)[0]


def steps(problem: Problem, weights: Floats, start: Solution | None, tolerance: float) -> Iterator[Solution]:
    """Iterate from `weights` until they, the curves' roughness and the groups' variance stop changing."""
    rows, dimension = problem.responses.shape
    tails = problem.tails
    roughness = start.roughness if start else [FIRST_ROUGHNESS] * len(problem.blocks)
    group_variance = start.group_variance if start else float(bool(problem.groups))
    tail = math.inf if not tails else start.tail if start else min(max(4.0, problem.heaviest), LIGHTEST)
    distance = None
    for _ in range(MOST_STEPS):
        posterior = condition(problem, weights, problem.penalty(roughness), group_variance)
        scale = posterior.scatter / (rows - problem.straight)
        exact = scale.diagonal() <= problem.resolution**2
        state = Solution(posterior, scale, weights, distance, roughness, group_variance, tail, exact, True)
        yield state
        if exact.any():
            return
        whiten = whitener(scale)

        roughness = [
            _next_variance(variance, posterior.mean[block] @ whiten, (posterior.root[:, block] ** 2).sum())
            for block, variance in zip(problem.blocks, roughness, strict=True)
        ]
        changes = [abs(math.log(new / old)) / 10 for new, old in zip(roughness, state.roughness, strict=True)]
        if problem.groups:
            uncertainty = posterior.intercept_variance.sum()
            group_variance = _next_variance(group_variance, posterior.intercepts @ whiten, uncertainty)
            changes.append(abs(math.log(group_variance / state.group_variance)) / 3)
        if tails:
            distance = distances(posterior, whiten) / problem.variance
            tail, factor = tails.improve(distance, tail, dimension, problem.heaviest)
            distance /= factor
            weights = tails.weights(distance, tail, dimension)
            # Changes add up over the rows to about the move of a coefficient in standard errors.
            change = weights / state.weights - 1
            changes.append(max(math.sqrt(change @ change / rows), float(np.abs(change).max()) / 100))
        if max(changes, default=0) < tolerance and (not tails or state.distance is not None):
            return
    yield replace(state, converged=False)
