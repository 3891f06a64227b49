"""From a frame to a fitted model."""

import logging
from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from calibayes.errors import InputError, listing
from calibayes.regression import em, evidence
from calibayes.regression.columns import as_frame, column, numbers, numbers_or_categories, standardise
from calibayes.regression.design import Design, build
from calibayes.regression.estimate import Estimate, Layout, estimate
from calibayes.regression.groups import Groups
from calibayes.regression.model import Model, Names, Specification, specify
from calibayes.regression.noise import Feature, Levels, Ranked
from calibayes.regression.result import Fit
from calibayes.regression.sample import Sample
from calibayes.regression.tails import LIGHTEST, family
from calibayes.regression.ties import heaviest_tail, tail_for_rounding
from calibayes.results import Floats, warn_of

FEWEST_GROUPS = 3
# Fewer rows than this can seldom tell one order of smoothness from the next.
FEWEST_TO_TAPER = 1000
# Noise below this share of a response's size is the rounding of its digits, or of the arithmetic.
ROUNDING = 32 * np.finfo(float).eps

_log = logging.getLogger(__name__)


def _complete_rows(frame: pd.DataFrame, names: list[Hashable]) -> np.ndarray:
    blanks = {values.name: values.array.isna() for values in (column(frame, name) for name in names)}
    complete = ~np.logical_or.reduce([np.zeros(len(frame), dtype=bool), *blanks.values()])
    if not complete.all():
        where = ", ".join(f"{blank.sum()} in {name!r}" for name, blank in blanks.items() if blank.any())
        if not complete.any():
            raise InputError(f"Every one of the {len(frame)} rows has a blank: {where}.")
        _log.warning("Used %d rows and dropped %d with blanks: %s.", complete.sum(), (~complete).sum(), where)
    return complete


def _groups(labels: pd.Series) -> Groups | None:
    codes, found = pd.factorize(labels)
    if len(found) < FEWEST_GROUPS:
        raise InputError(f"Column {labels.name!r} must make at least three groups, not {len(found)}.")
    return Groups(codes) if len(found) < len(codes) else None


def _smoother(design: Design, matrix: Floats, responses: Floats) -> Design:
    """Give the smoother prior to each curve whose evidence prefers it. `matrix` is rescaled in place."""
    splines = dict(design.splines)
    verdicts = evidence.prefers_taper(
        matrix, responses, design.blocks, [basis.taper for basis in splines.values()]
    )
    for (name, basis), block, preferred in zip(design.splines.items(), design.blocks, verdicts, strict=True):
        if preferred:
            matrix[:, block] *= basis.taper
            splines[name] = basis.tapered()
    return replace(design, splines=splines)


def _layout(model: Model, design: Design, matrix: Floats) -> Layout:
    straight = matrix[:, : len(design.terms)]
    lowest, highest = straight.min(axis=0), straight.max(axis=0)
    two_valued = ((straight == lowest) | (straight == highest)).all(axis=0)
    features: list[Feature] = []
    first = 1
    for name, width in (model.widths or design.widths).items():
        span = slice(first, first + width)
        if width > 1 and two_valued[span].all() and (straight[:, span] > lowest[span]).sum(axis=1).max() == 1:
            features.append(Levels(name, span, lowest[span]))
        else:
            features += [Ranked.of(design.terms[place], place, matrix) for place in range(first, span.stop)]
        first += width
    # A smooth term is no source of leverage points, for its curve can bend to a far row.
    linear = range(1, len(design.terms) - len(design.splines))
    return Layout([i for i in linear if not two_valued[i]], [i for i in linear if two_valued[i]], features)


def _solve(problem: em.Problem, layout: Layout, names: list[Hashable]) -> tuple[Estimate, np.ndarray, Floats]:
    """The fit of the noisy responses, which those are, and the coefficients of all.

    Whenever a response turns out to have no noise, it is recorded and the others are fitted afresh.
    """
    mean = np.zeros((problem.design.shape[1], len(names)))
    noisy, rounding = np.arange(len(names)), 0.0
    while True:
        responses = problem.responses[:, noisy]
        heaviest = max(heaviest_tail(problem.tails, responses), rounding)
        part = replace(problem, responses=responses, heaviest=heaviest, resolution=problem.resolution[noisy])
        try:
            found = estimate(part, layout, [names[index] for index in noisy])
        except em.TiedResponses as tied:
            *others, last = (names[index] for index in noisy[: tied.last + 1])
            raise InputError(
                f"The responses are collinear: given the terms, {last!r} is a linear function of "
                f"{listing(others)} in all or most rows. Leave it out, or fit it separately."
            ) from None
        if (needed := tail_for_rounding(responses[found.kept], found.solution)) > heaviest:
            rounding = needed
            continue
        mean[:, noisy] = found.solution.posterior.mean
        noisy = noisy[~found.solution.exact]
        if not (found.solution.exact.any() and noisy.size):
            return found, noisy, mean


def fit_specified(
    frame: pd.DataFrame, wanted: Specification, errors: str, groups: Hashable | None, *, curved: bool = True
) -> Fit:
    """:func:`fit` without its warnings. Unless `curved`, the smooth terms are taken as straight."""
    complete = _complete_rows(frame, wanted.columns + ([] if groups is None else [groups]))
    used = frame if complete.all() else frame[complete]
    model = wanted.learn(used)
    terms, responses = model.right(used), model.left(used)
    values = {name: numbers_or_categories(column(terms, name)) for name in model.linear}
    values |= {name: numbers(column(terms, name)) for name in model.smooth}
    observed = np.column_stack([numbers(column(responses, name)) for name in model.responses])
    design, matrix = build(values, model.smooth if curved else [], *observed.shape)

    standardised, centre, spread = standardise(observed, model.responses)
    if design.splines and len(matrix) >= max(FEWEST_TO_TAPER, 2 * matrix.shape[1]):
        design = _smoother(design, matrix, standardised)
    problem = em.Problem(
        matrix,
        standardised,
        design.blocks,
        family(errors),
        LIGHTEST,
        resolution=ROUNDING * (np.abs(centre) / spread + 4),
        variance=np.ones(len(matrix)),
        groups=None if groups is None else _groups(column(used, groups)),
    )
    layout = _layout(model, design, matrix)
    sample = Sample(frame.copy(deep=False), complete, model, design, layout, matrix, observed, centre, spread)
    return Fit(errors, model.responses, groups, sample, *_solve(problem, layout, model.responses))


def usable_columns(frame: pd.DataFrame, groups: Hashable | None) -> list[Hashable]:
    """The columns that a formula's dot stands for."""
    return [name for name in as_frame(frame).columns if not (isinstance(groups, str) and name == groups)]


def fit(
    frame: pd.DataFrame,
    responses: Names = None,
    linear: Names = (),
    smooth: Names = (),
    errors: str = "t",
    *,
    formula: str | None = None,
    groups: Hashable | None = None,
) -> Fit:
    r"""Fit a regression that learns its curves' smoothness, its errors' tails, and how its noise changes.

    .. math:: y_i = \beta^\top x_i + \sum_s f_s(t_{is}) + e_i, \qquad e_i \mid z_i \sim N(0, v_i z_i \Sigma)

    The relative variance vᵢ may depend on the terms and on the fitted value. Each row also has its own
    mixing variable zᵢ, so an outlier gets little weight. The intervals hold even if this account of the
    noise is wrong. The fit is deterministic, and does not depend on the units of any column.

    Parameters
    ----------
    frame : pandas.DataFrame
        The data. Rows with a blank in any of the named columns are dropped, logged, and listed in
        ``Fit.dropped``.
    responses : str or list of str
        The numeric columns to explain.
    linear : str or list of str, optional
        Columns with straight effects. Text and categorical columns are compared with their first level.
        Dates, and text in ISO 8601 form, count in days.
    smooth : str or list of str, optional
        Columns of numbers or dates whose effects may be curved.
    errors : {"t", "nig", "normal"}
        Student's t or normal inverse Gaussian errors, with the tail weight learned. ``"normal"`` is
        classical least squares: every vᵢ and zᵢ is one.
    formula : str, optional
        The model in formulaic's notation, in place of the three lists, with ``s(x)`` for a smooth term:
        ``"log(y) ~ a * b + s(x)"``. It is run as Python, so never take one from a source you distrust.
    groups : str, optional
        A column that labels rows which belong together, such as those of one subject. Each group gets a
        random intercept, and the intervals count the groups as the independent units.

    Returns
    -------
    Fit

    Raises
    ------
    InputError
        If a column is missing or unusable, terms are collinear, or there are too few rows.

    Warns
    -----
    CalibrationWarning
        For each note that undermines the answer.

    Examples
    --------
    >>> from calibayes import data
    >>> crash = fit(data.load("mcycle"), formula="accel ~ s(times)")
    >>> crash.noise_terms
    ['times']
    >>> bool(crash.log_bayes_factor["times"] > 10)
    True
    """
    wanted = specify(usable_columns(frame, groups), responses, linear, smooth, formula)
    result = fit_specified(frame, wanted, errors, groups)
    warn_of(result.cautions)
    return result
