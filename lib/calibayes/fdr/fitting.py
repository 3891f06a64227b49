"""Local false discovery rates from z-scores or p-values."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, xlogy

from calibayes.errors import CalibrationWarning, InputError
from calibayes.fdr import diagnostics
from calibayes.fdr.binning import STANDARD, Groups, Peak, group
from calibayes.fdr.model import Model, fit_empirical, fit_known
from calibayes.fdr.rates import as_probabilities, as_vector, benjamini_hochberg, qvalues
from calibayes.fdr.result import Null, Result
from calibayes.fdr.scores import z_from_p
from calibayes.results import Caution, Floats, warn_of

FEWEST_FOR_NULL = 50
FEWEST_FOR_SHARE = 100


class DoubtfulNullWarning(CalibrationWarning):
    """The scores leave it in doubt which of them are null, so the calls may be wrong."""


def fit(z: ArrayLike, null: Literal["empirical", "theoretical"] = "empirical") -> Result:
    r"""Local false discovery rates and q-values from scores that are normal when there is no effect.

    .. math:: \mathrm{lfdr}(z) = \frac{\pi_0 f_0(z)}{f(z)}

    The density :math:`f` is a mixture of the null :math:`f_0` and of signal on either side of it.
    An empirical null may be lopsided or flat-topped, as correlated tests make it. Mixtures with near signal,
    with distant signal and with none are fitted, and averaged by their evidence.

    Parameters
    ----------
    z : array_like
        One score for each test. A NaN is left out and gets NaN; an infinite score is a certain signal.
    null : {"empirical", "theoretical"}
        Fit :math:`f_0` to the scores (at least 50 of them), or take it to be :math:`N(0, 1)`.

    Returns
    -------
    Result
        With ``lfdr`` and ``qvalue`` in input order, ``null_proportion``, and the fitted densities.

    Warns
    -----
    DoubtfulNullWarning
        If the main peak is far from 0 or has a rival, if a heavy-tailed null would explain the calls, or
        if the model does not fit. The result's notes say which.

    Examples
    --------
    >>> z = 1.3 * np.random.default_rng(1).normal(size=3000)
    >>> z[:100] += 8
    >>> result = fit(z)
    >>> round(result.null_width, 1), round(result.null_proportion, 2)
    (1.3, 0.97)
    >>> bool(np.mean(result.lfdr[:100] < 0.2) > 0.95)
    True
    """
    if null not in ("empirical", "theoretical"):
        raise InputError(f"The null must be 'empirical' or 'theoretical', not {null!r}.")
    scores = as_vector(z, "scores")
    present = _present(scores, "scores")
    if null == "empirical":
        result = _with_empirical_null(present)
    elif present.size < FEWEST_FOR_SHARE:
        result = replace(_fit_pvalues(2 * ndtr(-np.abs(present))), null="theoretical")
    else:
        groups = group(present, 1)
        model = fit_known(groups, STANDARD)
        result = _tabulate(present, groups, model, "theoretical", diagnostics.of_known_null(groups, model))
    warn_of(result.notes, DoubtfulNullWarning)
    return _in_place_of(scores, result)


def fit_pvalues(p: ArrayLike) -> Result:
    r"""Local false discovery rates and q-values from p-values that are uniform when there is no effect.

    .. math:: \mathrm{lfdr}(p) = \pi_0 / f(p), \qquad q_{(i)} = \pi_0 \min_{j \ge i} m\,p_{(j)}/j

    Nothing has a local rate below 0.2 unless Benjamini and Hochberg's procedure at 1% finds something, so
    correlated noise seldom gets a call.

    Discrete or conservative p-values give conservative results. With fewer than 100 p-values, or with a list
    that lacks its large ones, :math:`\pi_0` cannot be estimated. It is then 1, which gives Benjamini and
    Hochberg's q-values; :math:`-e\,q \ln q` stands in for the local rate, and the notes say so.

    Parameters
    ----------
    p : array_like
        One p-value for each test. A NaN is left out and gets NaN.

    Returns
    -------
    Result
        With ``lfdr`` and ``qvalue`` in input order, ``null_proportion``, and the fitted densities.

    Examples
    --------
    >>> result = fit_pvalues([0.01, float("nan"), 0.04, 0.5])
    >>> result.qvalue, result.null_proportion
    (array([0.03,  nan, 0.06, 0.5 ]), 1.0)
    """
    pvalues = as_probabilities(p, "p-values")
    result = _fit_pvalues(_present(pvalues, "p-values"))
    warn_of(result.notes)
    return _in_place_of(pvalues, result)


def _present(values: Floats, name: str) -> Floats:
    missing = np.isnan(values)
    if missing.all():
        raise InputError(f"There are no {name}: the input is empty or all missing.")
    return values[~missing] if missing.any() else values


def _in_place_of(values: Floats, result: Result) -> Result:
    """Put NaN back wherever the input had it."""
    missing = values.size - result.lfdr.size
    if not missing:
        return replace(result, scores=values)
    lfdr, qvalue = np.full((2, values.size), np.nan)
    present = ~np.isnan(values)
    lfdr[present], qvalue[present] = result.lfdr, result.qvalue
    note = f"Missing values were left out of the fit and have no result: {missing:,} of {values.size:,}."
    return replace(result, scores=values, lfdr=lfdr, qvalue=qvalue, _notes=(*result.notes, note))


def _with_empirical_null(scores: Floats) -> Result:
    if scores.size < FEWEST_FOR_NULL:
        raise InputError(
            f"An empirical null needs at least {FEWEST_FOR_NULL} scores, and there are {scores.size}. "
            "If they are z-scores, ask for the theoretical null."
        )
    groups = group(scores)
    if groups.values[0] >= 0 and groups.values[-1] <= 1.001 and np.ptp(groups.values) > 0.9:
        raise InputError(
            "The scores fill the range from 0 to 1, as p-values do. Give p-values to fit_pvalues "
            "(on the command line, with --kind p)."
        )
    model = fit_empirical(groups)
    if doubt := diagnostics.peak_is_signal(groups, model):
        # A peak of signal is at least as wide as the noise, so its width is a cautious one for the null.
        null = Peak(0, model.null_moments[1])
        groups = group(scores, null.width)
        return _tabulate(scores, groups, fit_known(groups, null), "centred", (doubt,))
    return _tabulate(scores, groups, model, "empirical", diagnostics.of_empirical_null(groups, model))


def _tabulate(scores: Floats, groups: Groups, model: Model, kind: Null, notes: tuple[str, ...]) -> Result:
    lfdr = model.lfdr(groups.values)
    qvalue = qvalues(lfdr, groups.counts)
    null = model.null_moments if kind == "empirical" else (0.0, float(model.peak.width), 0.0)
    return Result(
        groups.expand(lfdr), groups.expand(qvalue), model.null_proportion, kind, *null, scores, notes, model
    )


def _fit_pvalues(pvalues: Floats) -> Result:
    adjusted = benjamini_hochberg(pvalues)
    fallback = "so it was set to 1 and the q-values are those of Benjamini–Hochberg."
    if pvalues.size < FEWEST_FOR_SHARE:
        note = f"Fewer than {FEWEST_FOR_SHARE} tests cannot tell the share of nulls, {fallback}"
    else:
        groups = group(z_from_p(pvalues), 1)
        model = fit_known(groups, STANDARD, mirrored=True)
        share = model.null_proportion
        # Among k uniform p-values, the largest falls below x with probability x^k. Copies do not count.
        if pvalues.max() ** max(groups.counts.size * share, 20) > 1e-6:
            qvalue = adjusted * max(share, 1 / pvalues.size)
            lfdr = np.maximum(groups.expand(model.lfdr(groups.values)), qvalue)
            notes = diagnostics.of_pvalues(pvalues, groups, model)
            return Result(lfdr, qvalue, share, "uniform", 0.0, 1.0, 0.0, pvalues, notes, model)
        note = Caution(
            f"No p-value exceeds {pvalues.max():.3g}. If the list was filtered, these rates are too low: "
            f"supply every test. Such a list cannot tell the share of nulls, {fallback}"
        )
    lfdr = np.where(adjusted < 1 / np.e, np.minimum(np.abs(np.e * xlogy(adjusted, adjusted)), 1), 1)
    return Result(lfdr, adjusted, 1.0, "uniform", 0.0, 1.0, 0.0, pvalues, (note,), None)
