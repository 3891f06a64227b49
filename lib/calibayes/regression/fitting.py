"""From a frame to a fitted model."""

import logging
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from calibayes.errors import InputError, listing
from calibayes.regression import em
from calibayes.regression.columns import column, numbers, numbers_or_categories, standardise
from calibayes.regression.design import build
from calibayes.regression.estimate import Estimate
from calibayes.regression.remote import solve_robustly
from calibayes.regression.result import OFF_THE_FIT, Fit
from calibayes.regression.tails import FAMILIES, LIGHTEST, Tails
from calibayes.results import Floats

MOST_RESPONSES = 100
EXACT = 1e-10

_log = logging.getLogger(__name__)


def _names(given: str | Sequence[Hashable] | None) -> list[Hashable]:
    return [] if given is None else [given] if isinstance(given, str) else list(given)


def _refuse_options(responses: list[Hashable], covariates: list[Hashable], errors: str) -> None:
    if errors not in FAMILIES:
        raise InputError(f"errors must be one of {listing(FAMILIES)}, not {errors!r}.")
    if not 1 <= len(responses) <= MOST_RESPONSES:
        raise InputError(f"Name between 1 and {MOST_RESPONSES} responses, not {len(responses)}.")
    if repeated := [name for name, count in Counter(responses + covariates).items() if count > 1]:
        raise InputError(
            f"Column {listing(repeated)} is named more than once, and would be collinear with itself. "
            "Give each column one role; a smooth term already includes its straight line."
        )


def _safe_tail(tied: int, rows: int) -> float:
    """Twice the η below which fitting only the `tied` rows would make the likelihood infinite."""
    return min(2 * tied / (rows - tied), LIGHTEST)


def _heaviest_tail(tails: Tails | None, responses: Floats) -> float:
    """The least η, which keeps the fit from collapsing onto a value that many responses share."""
    if tails is None:
        return LIGHTEST
    ordered = np.sort(responses, axis=0)
    rows = len(ordered)
    if not (ordered[rows // 5 :] == ordered[: rows - rows // 5]).any():
        return tails.heaviest
    counts = [np.unique(values, return_counts=True)[1].max() for values in ordered.T]
    # A constant, even with one stray value, is an exact fit and is meant to be found.
    safe = [_safe_tail(count, rows) for count in counts if rows / 5 < count < rows - 1]
    return max([tails.heaviest, *safe])


def _tail_for_rounding(responses: Floats, solution: em.Solution) -> float:
    """The least η for responses that seem exact only because they are rounded, or zero if none does.

    The sign is that many of the rows off the fit miss it by just one step of the response's own grid.
    """
    least = 0.0
    for index in np.flatnonzero(solution.exact):
        values, misses = responses[:, index], np.abs(solution.posterior.residuals[:, index])
        step = np.diff(np.unique(values)).min(initial=np.inf)
        off = misses > OFF_THE_FIT
        if np.sum(off & (misses < 1.5 * step)) >= max(3, len(values) / 20):
            # Heavy tails pull rounded data towards their commonest value, but outliers, or another
            # response, may need them.
            needs_tails = misses.max() > 3.5 * step or not solution.exact.all()
            least = max(least, _safe_tail(int((~off).sum()), len(values)) if needs_tails else LIGHTEST)
    return least


def _estimate(problem: em.Problem, names: list[Hashable]) -> Estimate:
    """Fit; whenever a response turns out to have no noise, record it and fit the others afresh."""
    mean = np.zeros((problem.design.shape[1], len(names)))
    noisy, rounding = np.arange(len(names)), 0.0
    while True:
        responses = problem.responses[:, noisy]
        heaviest = max(_heaviest_tail(problem.tails, responses), rounding)
        part = replace(problem, responses=responses, heaviest=heaviest, resolution=problem.resolution[noisy])
        try:
            solution, kept = solve_robustly(part)
        except em.TiedResponses as tied:
            *others, last = (names[index] for index in noisy[: tied.last + 1])
            raise InputError(
                f"The responses are collinear: given the terms, {last!r} is a linear function of "
                f"{listing(others)} in all or most rows. Leave it out, or fit it separately."
            ) from None
        if (needed := _tail_for_rounding(responses[kept], solution)) > heaviest:
            rounding = needed
            continue
        mean[:, noisy] = solution.posterior.mean
        noisy = noisy[~solution.exact]
        if not (solution.exact.any() and noisy.size):
            return Estimate(part if kept.all() else part.rows(kept), solution, kept, noisy, mean)


def fit(
    frame: pd.DataFrame,
    responses: str | Sequence[Hashable],
    linear: str | Sequence[Hashable] | None = (),
    smooth: str | Sequence[Hashable] | None = (),
    errors: str = "t",
) -> Fit:
    r"""Fit a partial linear regression that learns its curves' smoothness and its errors' tails.

    .. math:: y_i = \beta^\top x_i + \sum_s f_s(t_{is}) + e_i, \qquad e_i \mid z_i \sim N(0, z_i \Sigma)

    Each row has its own mixing variable, so an outlier is given a large one and little weight. The fit
    is deterministic, and does not depend on the units of any column.

    Parameters
    ----------
    frame : pandas.DataFrame
        The data. Rows with a blank in any of the named columns are dropped, logged, and listed in
        ``Fit.dropped``.
    responses : str or list of str
        The numeric columns to explain.
    linear : str or list of str, optional
        Columns with straight effects. Text and categorical columns are compared with their first level.
    smooth : str or list of str, optional
        Numeric columns whose effects may be curved.
    errors : {"t", "nig", "normal"}
        Student's t or normal inverse Gaussian errors, with the tail weight learned; or normal errors.

    Returns
    -------
    Fit

    Raises
    ------
    InputError
        If a column is missing or unusable, terms are collinear, or there are too few rows.

    Examples
    --------
    >>> from calibayes import data
    >>> cars = fit(data.load("mpg"), ["cty", "hwy"], linear=["year", "drv"], smooth=["displ"])
    >>> list(cars.coefficients.index)
    ['Intercept', 'year', 'drv[f]', 'drv[r]', 'displ']
    >>> bool(cars.log_bayes_factor["displ"] > 10)
    True
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The data must be a pandas DataFrame, not {type(frame).__name__}.")
    responses, linear, smooth = _names(responses), _names(linear), _names(smooth)
    _refuse_options(responses, linear + smooth, errors)
    values = {name: numbers_or_categories(column(frame, name)) for name in linear}
    values |= {name: numbers(column(frame, name)) for name in smooth + responses}

    blanks = {name: pd.isna(value) for name, value in values.items()}
    complete = ~np.logical_or.reduce(list(blanks.values()))
    if not complete.all():
        where = ", ".join(f"{blank.sum()} in {name!r}" for name, blank in blanks.items() if blank.any())
        if not complete.any():
            raise InputError(f"Every one of the {len(frame)} rows has a blank: {where}.")
        _log.warning("Used %d rows and dropped %d with blanks: %s.", complete.sum(), (~complete).sum(), where)
        values = {name: value[complete] for name, value in values.items()}
    for name, value in values.items():
        if isinstance(value, pd.Categorical):
            values[name] = value.remove_unused_categories()

    observed = np.column_stack([values.pop(name) for name in responses])
    design, matrix = build(values, smooth, *observed.shape)
    standardised, centre, spread = standardise(observed, responses)
    # Noise this small is the rounding of the arithmetic, or of the responses themselves.
    resolution = EXACT + np.spacing(np.abs(centre)) / spread * 4
    problem = em.Problem(matrix, standardised, design.blocks, FAMILIES[errors], LIGHTEST, resolution)
    result = Fit(errors, responses, frame.index, complete, observed, centre, spread, design, matrix,
                 _estimate(problem, responses))  # fmt: skip
    if result.exact:
        _log.warning("The fit of %s is exact, so its intervals have no width.", listing(result.exact))
    return result
