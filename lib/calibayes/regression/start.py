"""A start that outliers cannot capture, and the test that sets bad leverage points aside.

Heavy tails discount a row by its residual. Rows with far-out covariates tilt the fit until their
residuals are small, and so mask each other. Least trimmed squares fits the best half of the rows, and
so sees them.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special

from calibayes.regression import em
from calibayes.regression.algebra import quadratic_forms, squared_lengths
from calibayes.results import Floats

SUBSETS = 48
SAMPLED_ROWS = 400
SPLINE_COLUMNS = 3
#: A residual is far beyond this many scales, and a leverage high beyond this many times the mean.
FAR, HIGH_LEVERAGE = 3.0, 3.0
#: The trimmed fit sees only rows within this many robust standard deviations in every covariate.
CENTRAL = 2.0
FALSE_ALARM = 0.002
_MOST_WORK = 2e8
_FINALISTS, _CONCENTRATIONS = 4, 2


@dataclass(frozen=True)
class Start:
    """The first weights, and the leverage points that the trimmed fit cannot explain."""

    weights: Floats
    suspects: np.ndarray


def _least_squares(design: Floats, responses: Floats) -> Floats:
    """For a stack of subsets. A trace of ridge lets a subset lack a category."""
    transposed = design.swapaxes(-1, -2)
    gram = transposed @ design
    diagonal = np.einsum("...ii->...i", gram)
    diagonal += 1e-13 * (diagonal + 1e-3)
    return np.asarray(np.linalg.solve(gram, transposed @ responses), dtype=float)


@lru_cache(maxsize=8)
def _subsets(count: int, rows: int, size: int) -> np.ndarray:
    """Always the same ones, so that the fit is deterministic."""
    return np.random.default_rng(0).random((count, rows)).argpartition(size - 1)[:, :size]


def _trimmed_fit(design: Floats, responses: Floats, resolution: Floats) -> Floats:
    """Least trimmed squares, by concentrating the best of many small subsets and the most central half."""
    rows, columns = design.shape
    half = (rows + columns + 1) // 2

    def ranked(coefficients: Floats) -> tuple[np.ndarray, Floats]:
        """The candidates from best to worst, and each one's distances."""
        fitted = coefficients.swapaxes(1, 2).reshape(-1, columns) @ design.T
        squares = (responses.T - fitted.reshape(len(coefficients), len(resolution), rows)) ** 2
        scales = np.partition(squares, half - 1)[..., :half].mean(axis=2) + resolution**2
        return np.log(scales).sum(axis=1).argsort(kind="stable"), (squares / scales[..., None]).sum(axis=1)

    count = int(min(SUBSETS, _MOST_WORK // (rows * columns * (columns + responses.shape[1]))))
    subsets = _subsets(count, rows, columns + 1)
    order, distance = ranked(_least_squares(design[subsets], responses[subsets]))
    distance = np.vstack([distance[order[:_FINALISTS]], squared_lengths(design) + squared_lengths(responses)])
    for _ in range(_CONCENTRATIONS):
        halves = distance.argpartition(half - 1)[:, :half]
        coefficients = _least_squares(design[halves], responses[halves])
        order, distance = ranked(coefficients)
    return coefficients[order[0]]


def _relative_squares(problem: em.Problem, residuals: Floats, columns: int) -> Floats:
    """Each row's largest squared residual, in units of the robust scale of its response."""
    rows = len(residuals)
    squares = residuals**2
    ordered = np.sort(squares, axis=0)
    # The factor makes up for the trimmed fit's flattery of a small sample.
    scales = ordered[(rows + columns) // 2] * (1.4826 * (1 + 2 / (rows - columns))) ** 2
    # Half of the rows can lie on a line by rounding alone, so an exact fit must hold for more.
    tiny = (1e3 * problem.resolution) ** 2 + 1e-20
    scales = np.where(scales > tiny, scales, ordered[min(max(4 * rows // 5, columns + 1), rows - 1)])
    if problem.tails and problem.heaviest > problem.tails.heaviest:
        scales = np.where(scales > tiny, scales, 1)
    return (squares / np.maximum(scales, tiny)).max(axis=1)


def _suspects(numeric: Floats, far: np.ndarray) -> np.ndarray:
    """The far rows among the leverage points, out to where they are still the most of those."""
    clean = numeric[~far]
    suspects = np.zeros(len(numeric), dtype=bool)
    if numeric.shape[1] == 1 or not far.any():
        return suspects
    gram = clean.T @ clean
    leverage = quadratic_forms(numeric, em.precision_root(gram, 1e-12 * (gram.diagonal() + 1)))
    points = np.flatnonzero(leverage > HIGH_LEVERAGE * numeric.shape[1] / len(clean))
    points = points[np.argsort(-leverage[points])]
    majority = np.flatnonzero(2 * np.cumsum(far[points]) > np.arange(1, len(points) + 1))
    suspects[points[: majority.max(initial=-1) + 1]] = True
    return suspects & far


def start(problem: em.Problem, numeric: list[int]) -> Start:
    """Start from the trimmed fit. Leverage is measured in the `numeric` columns of the design."""
    leading = [
        column for block in problem.blocks for column in range(block.start, block.stop)[:SPLINE_COLUMNS]
    ]
    rows, responses = len(problem.design), problem.responses
    spare = rows >= 4 * (problem.straight + len(leading))
    design = problem.design[:, [*range(problem.straight), *leading * spare]]
    columns = design.shape[1]
    if rows < columns + 3:
        return Start(1 / (1 + squared_lengths(responses) / FAR**2), np.zeros(rows, dtype=bool))

    # An order that depends only on the rows' values, so that shuffling the file changes nothing.
    order = np.argsort(responses[:, 0] + design @ np.sin(np.arange(columns)))
    # A tight cluster far out in a covariate can outbid the true line even for half of the rows.
    outlyingness = np.abs(problem.design[:, numeric]).max(axis=1, initial=0)
    enough = np.sort(outlyingness)[min(max(rows // 2, 4 * columns), rows - 1)]
    order = order[outlyingness[order] <= max(CENTRAL, enough)]
    sample = order[
        np.linspace(0, len(order) - 1, min(len(order), max(SAMPLED_ROWS, 10 * columns))).astype(int)
    ]
    coefficients = _trimmed_fit(design[sample], responses[sample], problem.resolution)
    # Least squares on the near rows is sharper. The far ones count just enough to place a lost category.
    squares = _relative_squares(problem, responses - design @ coefficients, columns)
    roots = np.where(squares <= FAR**2, 1, 1 / np.maximum(squares, FAR**2) ** 2)[:, None]
    # The trimmed fit is too rough to vouch for a row far beyond those that it saw.
    roots[outlyingness > max(FAR, enough)] = 0
    coefficients += _least_squares(design * roots, (responses - design @ coefficients) * roots)
    squares = _relative_squares(problem, responses - design @ coefficients, columns)
    suspects = _suspects(problem.design[:, [0, *numeric]], squares > FAR**2)
    return Start(1 / (1 + squares / FAR**2), suspects)


def contradicted(
    problem: em.Problem, suspects: np.ndarray, bulk: em.Solution, variance: Floats
) -> np.ndarray:
    """Which suspects to set aside, judged by `bulk`, the fit to the other rows, and their `variance` in it.

    Each must be badly predicted. Together they must be very surprising, and must
    pull on the fit by more than a standard error.
    """
    assert problem.tails
    errors = problem.responses[suspects] - problem.design[suspects] @ bulk.posterior.mean
    if bulk.exact.any():
        return (np.abs(errors) > 1e3 * problem.resolution)[:, bulk.exact].any(axis=1)
    dimension, spare = errors.shape[1], (~suspects).sum() - problem.straight
    roots = np.sqrt(variance + bulk.group_variance)[:, None]
    errors = errors @ em.whitener(bulk.scale) / roots
    design = problem.design[suspects] @ bulk.posterior.root.T / roots
    distance = squared_lengths(errors)
    wild = special.fdtrc(dimension, spare, distance / (1 + squared_lengths(design)) / dimension) < 0.02
    if not wild.any():
        return wild

    design, errors, count = design[wild], errors[wild], wild.sum()
    # The rows share the bulk's error, so the sum of squares is what is left when they may move its fit.
    directions, lengths, _ = np.linalg.svd(design, full_matrices=False)
    along = directions.T @ errors
    squares = squared_lengths(along) / (1 + lengths**2)
    total = ((errors - directions @ along) ** 2).sum() + squares.sum()
    # A cluster's surprise lies in the first direction, and that of scattered rows in all.
    sizes = np.array([1, count]) * dimension
    chance = special.fdtrc(sizes, spare * dimension, np.array([squares[0], total]) / sizes).min()
    pull = (design.T * problem.tails.weights(distance[wild], bulk.tail, dimension)) @ errors
    return wild & (chance <= FALSE_ALARM) & (np.vdot(pull, pull) > 1)
