"""Standard errors that hold when the model of the noise is wrong, and their degrees of freedom."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from calibayes.regression import em
from calibayes.regression.algebra import pieces, squared_lengths, upper_triangle
from calibayes.regression.groups import Groups, by_unit
from calibayes.results import Floats

_STEP = 1e-4
# A unit with less leverage than this holds too small a share of any variance to cost degrees of freedom.
_NEGLIGIBLE = 0.004
# Rows whose leverages add up to less than this fit next to nothing among themselves.
_FEW_PARAMETERS = 0.1
# A sum of squares is clear of chance once it is this many times its mean.
_BEYOND_CHANCE = 2
#: The model's own variance is pooled with the sandwich, as if it had this many degrees of freedom.
#: Not so for groups, whose rows may be alike in ways that the model does not know, nor where noisy rows
#: have an equal say, for the model's variance is then known to be wrong.
PRIOR_DF = 4


def _residual_df(problem: em.Problem, solution: em.Solution) -> float:
    return max(float(len(problem.design) - solution.posterior.leverage.sum()), 1.0)


@dataclass(frozen=True)
class MatrixT:
    """The exact posterior under normal errors of one size."""

    problem: em.Problem
    solution: em.Solution

    @property
    def df(self) -> float:
        """The degrees of freedom of one response's margin."""
        return max(_residual_df(self.problem, self.solution) - len(self.solution.scale) + 1, 1)

    @property
    def error_scales(self) -> Floats:
        """The scale of each response's error in a new row."""
        return np.sqrt(self.solution.scale.diagonal() * _residual_df(self.problem, self.solution) / self.df)

    def spread(self, combinations: Floats) -> tuple[Floats, Floats]:
        """For each row's combination of the coefficients: the scale by response, and degrees of freedom."""
        lengths = np.sqrt(squared_lengths(combinations @ self.solution.posterior.root.T))
        return np.outer(lengths, self.error_scales), np.full(len(combinations), self.df)


@dataclass(frozen=True)
class Sandwich:
    """The fit as a linear one, in coordinates where its curvature is the identity.

    A combination cᵀθ errs by the sum over the rows of (`design` `root` c) times `residuals`, plus what
    smoothing costs. The rows of a group have been rotated to be orthogonal, so that the correction for
    a row's leverage serves for groups too. `typical` is the residuals' variance, by response. A
    response whose own curvature is clearly not the identity has the inverse of that among the `breads`.
    """

    root: Floats
    breads: list[Floats | None]
    design: Floats
    residuals: Floats
    typical: Floats
    leverage: Floats
    groups: Groups | None
    penalty: Floats
    scale: Floats
    tail: float
    residual_df: float
    prior_df: float

    def influence(self, combinations: Floats, response: int) -> Floats:
        """What each independent unit adds to the error of each combination."""
        corrected = self.residuals[:, response] * np.sqrt(1 + self.leverage)
        return by_unit(self.design @ (self.root @ combinations.T) * corrected[:, None], self.groups)

    @cached_property
    def _meats(self) -> list[Floats]:
        # As in `em.distances`, the model speaks for a row as far as its leverage hides its error.
        hidden = (self.design.T * self.leverage**2) @ self.design
        meats = []
        for residuals, typical, bread in zip(self.residuals.T, self.typical, self.breads, strict=True):
            scores = by_unit(self.design * (residuals * np.sqrt(1 + self.leverage))[:, None], self.groups)
            meat = scores.T @ scores + typical * hidden
            meats.append(meat if bread is None else bread @ meat @ bread)
        return meats

    def _inverse_df(self, directions: Floats) -> Floats:
        """Satterthwaite's sums of the units' squared shares in each variance: those seen, and the hidden."""
        heavy = by_unit(self.leverage, self.groups) > _NEGLIGIBLE
        rows = heavy[self.groups.codes] & (self.leverage > 0) if self.groups else heavy
        leverage = self.leverage[rows]
        design, visible = self.design[rows], (1 + leverage) * np.sqrt(1 - leverage)
        groups = self.groups.rows(rows) if self.groups and rows.any() else None
        hiding = leverage**2
        units = directions / np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-300)
        inverse = np.empty((2, len(units)))
        for piece in pieces(len(units), max(2**17 // max(len(design), 1), design.shape[1])):
            shares = np.square(design @ units[piece].T)
            squares = np.square(shares)
            seen = (groups.sums(shares, visible) ** 2).sum(axis=0) if groups else visible**2 @ squares
            # An error that cannot be seen has the tails of the error law.
            unseen = hiding**2 @ squares / self.tail + (hiding @ shares) ** 2 / self.residual_df
            inverse[:, piece] = seen, unseen
        return inverse

    def spread(self, combinations: Floats) -> tuple[Floats, Floats]:
        """For each row's combination of the coefficients: the scale by response, and degrees of freedom."""
        directions = combinations @ self.root.T
        smoothing = (directions @ self.root) ** 2 @ self.penalty
        model = np.outer(np.maximum(squared_lengths(directions) - smoothing, 0), self.typical)
        robust = np.column_stack(
            [np.einsum("ij,ij->i", directions @ meat, directions) for meat in self._meats]
        )
        seen, hidden = self._inverse_df(directions)
        trust = 1 / (1 + self.prior_df * seen)
        variance = model + trust[:, None] * (np.maximum(robust, 0) - model) + np.outer(smoothing, self.scale)
        # Weights bound the residuals, whose squares then vary less than a normal law's.
        steadiness = 1 if self.groups else 1 - 4 / (self.tail + 5)
        inverse_df = trust * seen * steadiness + (1 - trust) / self.residual_df + hidden
        return np.sqrt(variance), 1 / np.clip(inverse_df, 1 / self.residual_df, 1)


def margin(uncertainty: MatrixT | Sandwich, combinations: Floats, probability: float) -> Floats:
    """The distance from each combination's estimate up to this quantile, by response."""
    scales, df = uncertainty.spread(combinations)
    return special.stdtrit(df, probability)[:, None] * scales


def _curvature(problem: em.Problem, solution: em.Solution) -> tuple[float, Floats, Floats]:
    """How much flatter the likelihood is than its weights suggest.

    That is overall, between responses, and in each row and response beside that response's average.
    """
    dimension = len(solution.scale)
    if not problem.tails or solution.distance is None:
        return 1.0, np.eye(dimension), np.zeros(problem.responses.shape)
    whiten, weights = em.whitener(solution.scale), solution.weights
    errors = solution.posterior.residuals @ whiten
    errors /= np.sqrt(squared_lengths(errors) + 1e-300)[:, None]
    slopes = (
        problem.tails.weights(solution.distance * (1 + _STEP), solution.tail, dimension) - weights
    ) / _STEP
    # A matrix, not its trace: one response may have far heavier tails than another.
    losses, axes = np.linalg.eigh(2 * (errors.T * slopes) @ errors / weights.sum())
    curvatures = np.maximum(1 + losses, 0.05)
    overall = curvatures.mean()
    between = whiten @ (axes * (overall / curvatures)) @ axes.T @ whiten.T @ solution.scale
    shares = (errors @ whiten.T) * (errors @ whiten.T @ solution.scale)
    own = 1 + 2 * (slopes / np.maximum(weights, 1e-300))[:, None] * shares
    average = np.average(own, axis=0, weights=problem.precision(weights))
    return overall, between, (own - average) / np.maximum(average, 0.05)


def _unevenness(design: Floats, excess: Floats) -> Floats | None:
    """The inverse of the curvature, if that differs from the identity by clearly more than chance.

    Where the noise is larger than the model allows, more rows are discounted and the likelihood is flatter.
    `excess` is each row's curvature over the average, less one.
    """
    departure = (design.T * excess) @ design
    chance, seen = _BEYOND_CHANCE * excess**2 @ squared_lengths(design) ** 2, np.vdot(departure, departure)
    if seen <= chance:
        return None
    values, axes = np.linalg.eigh(departure * np.sqrt(1 - chance / seen))
    return (axes / np.maximum(1 + values, 0.5)) @ axes.T


def _rotate_groups(design: Floats, residuals: Floats, groups: Groups) -> None:
    """Make the rows of each group that matters orthogonal, in place."""
    for rows in groups.members(groups.sums(squared_lengths(design)) > _NEGLIGIBLE):
        left, lengths, right = np.linalg.svd(design[rows], full_matrices=False)
        along = left.T @ residuals[rows]
        design[rows], residuals[rows] = 0, 0
        design[rows[: len(lengths)]], residuals[rows[: len(lengths)]] = lengths[:, None] * right, along


def _contested(design: Floats, variance: Floats) -> Floats:
    """The share of each row's influence that falls on rows of another variance.

    Only that share depends on the variances. A category's mean is the same whatever weight its rows share.
    """
    cells = Groups(np.unique(np.log(variance).round(9), return_inverse=True)[1])
    leverage, share = squared_lengths(design), np.ones(len(design))
    for rows in cells.members((np.bincount(cells.codes) > 1) & (cells.sums(leverage) > _FEW_PARAMETERS)):
        own = leverage[rows]
        within = squared_lengths(design[rows] @ upper_triangle(design[rows]).T) - own**2
        share[rows] = 1 - np.clip(within / np.maximum(own - own**2, 1e-12), 0, 1)
    return share


def linearise(problem: em.Problem, solution: em.Solution, variance_error: Floats | None = None) -> Sandwich:
    """The sandwich at a solution. `variance_error` is the variance of each row's estimated log variance."""
    overall, between, excess = _curvature(problem, solution)
    groups, penalty = problem.groups, problem.penalty(solution.roughness)
    precision = overall * problem.precision(solution.weights)
    roots = np.sqrt(precision)[:, None]
    design = problem.decorrelated(problem.design, precision, solution.group_variance) * roots
    root = em.precision_root(design.T @ design, penalty)
    design = design @ root.T

    residuals = solution.posterior.residuals @ between / overall
    if groups:
        growth = np.sqrt(1 + solution.group_variance * groups.sums(precision)) - 1
        residuals += (growth[:, None] * groups.means(residuals, precision))[groups.codes]
    residuals *= roots
    if variance_error is not None:
        # A row's own error has a hand in its variance, which flattens the likelihood further.
        residuals *= 1 + (np.minimum(variance_error, 1) * _contested(design, problem.variance))[:, None]
    df = _residual_df(problem, solution)
    typical = (residuals**2).sum(axis=0) / max(len(design) - np.vdot(design, design), 1)
    breads = [_unevenness(design, column) for column in excess.T]
    if groups:
        _rotate_groups(design, residuals, groups)
    leverage = np.minimum(squared_lengths(design), 1)
    tail = max(solution.tail, 1)
    scale = solution.scale.diagonal()
    prior_df = 0 if groups or problem.equal_say else PRIOR_DF
    return Sandwich(
        root, breads, design, residuals, typical, leverage, groups, penalty, scale, tail, df, prior_df
    )
