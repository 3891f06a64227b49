"""Local false discovery rates from z-scores or p-values."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, stdtr, xlogy

from calibayes.errors import CalibrationWarning, InputError
from calibayes.fdr.binning import Groups, Histogram, Peak, group
from calibayes.fdr.model import Model, fit_empirical, fit_known
from calibayes.fdr.rates import as_probabilities, as_vector, benjamini_hochberg, qvalues
from calibayes.fdr.result import Null, Result, z_from_p
from calibayes.results import Floats

FEWEST_FOR_NULL = 50
FEWEST_FOR_SHARE = 100
_STANDARD = Peak(0, 1)


class DoubtfulNullWarning(CalibrationWarning):
    """The scores do not have the one dominant peak near 0 that an empirical null takes for granted."""


def fit(z: ArrayLike, null: Literal["empirical", "theoretical"] = "empirical") -> Result:
    r"""Local false discovery rates and q-values from scores that are normal when there is no effect.

    .. math:: \mathrm{lfdr}(z) = \frac{\pi_0 N(z; \mu, \sigma^2)}{f(z)}

    The density :math:`f` is a mixture of the null and of signal on either side of it. Several such
    mixtures, one of them with no signal at all, are fitted and averaged by their evidence.

    Parameters
    ----------
    z : array_like
        One score for each test. A NaN is left out and gets NaN; an infinite score is a certain signal.
    null : {"empirical", "theoretical"}
        Estimate :math:`\mu` and :math:`\sigma` from the scores (at least 50 of them), or fix them at 0 and 1.

    Returns
    -------
    Result
        With ``lfdr`` and ``qvalue`` in input order, ``null_proportion``, and the fitted densities.

    Warns
    -----
    DoubtfulNullWarning
        If the main peak is far from 0 or has a rival. The result's notes say what was done.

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
        result = _with_known_null(present, _STANDARD, "theoretical")
    return _in_place_of(scores, result)


def fit_pvalues(p: ArrayLike) -> Result:
    r"""Local false discovery rates and q-values from p-values that are uniform when there is no effect.

    .. math:: \mathrm{lfdr}(p) = \pi_0 / f(p), \qquad q_{(i)} = \pi_0 \min_{j \ge i} m\,p_{(j)}/j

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
    return _in_place_of(pvalues, _fit_pvalues(_present(pvalues, "p-values")))


def z_from_t(t: ArrayLike, df: float) -> Floats:
    r"""The z-scores with the same tail areas as these t statistics, :math:`\Phi^{-1}(F_{df}(t))`.

    Examples
    --------
    >>> z_from_t([-2.571, 0, 2.571], df=5).round(2)
    array([-1.96,  0.  ,  1.96])
    """
    if not df > 0:
        raise InputError(f"The degrees of freedom must be positive, not {df}.")
    statistics = np.asarray(t, dtype=float)
    # The lower tail keeps its precision where the upper one would round to 1.
    return np.copysign(ndtri(stdtr(df, -np.abs(statistics))), statistics)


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
    return replace(result, scores=values, lfdr=lfdr, qvalue=qvalue, notes=(*result.notes, note))


def _with_empirical_null(scores: Floats) -> Result:
    if scores.size < FEWEST_FOR_NULL:
        raise InputError(
            f"An empirical null needs at least {FEWEST_FOR_NULL} scores, and there are {scores.size}. "
            "If they are z-scores, ask for the theoretical null."
        )
    groups = group(scores)
    peak = groups.peak()
    if groups.values[0] >= 0 and groups.values[-1] <= 1.001 and np.ptp(groups.values) > 0.9:
        raise InputError(
            "The scores fill the range from 0 to 1, as p-values do. Give p-values to fit_pvalues "
            "(on the command line, with --kind p)."
        )
    model = fit_empirical(groups.histogram(peak, drop_piles=True), peak)
    distance = abs(model.centre) / model.width
    crowded = model.null_proportion < 0.7
    where = f"The main peak lies at {model.centre:.3g}, has width {model.width:.3g}"
    where += f" and holds {model.null_proportion:.0%} of the scores."
    if distance > (1 if crowded else 2.5) and _leans_to_zero(scores, model):
        # A peak of signal is at least as wide as the noise, so its width is a cautious one for the null.
        result = _with_known_null(scores, Peak(0, model.width), "centred")
        doubt = (
            f"{where} Others lie near 0 or across it, so the peak was taken as signal and the null put at 0."
        )
        doubt += " If the peak is the null after all, subtract its centre from the scores."
    else:
        result = _tabulate(scores, groups, model, "empirical")
        if distance <= 1.5 and not crowded:
            return result
        doubt = f"{where} It was taken as the null, though a null normally lies near 0 and has no rival."
        doubt += " If the peak may be signal, ask for the theoretical null."
    warnings.warn(doubt, DoubtfulNullWarning, stacklevel=3)
    return replace(result, notes=(doubt, *result.notes))


def _leans_to_zero(scores: Floats, model: Model) -> bool:
    """Whether many more scores lie at or across 0 than equally far out on the other side of the peak."""
    outward = np.sign(model.centre) * scores
    inner = np.count_nonzero(outward < model.width)
    outer = np.count_nonzero(outward > 2 * abs(model.centre) - model.width)
    return bool(inner > 1.5 * outer + 2 * np.sqrt(inner + outer) + 0.005 * scores.size)


def _with_known_null(scores: Floats, null: Peak, kind: Null) -> Result:
    groups = group(scores, null.width)
    return _tabulate(scores, groups, fit_known(groups.histogram(null, drop_piles=False), null), kind)


def _tabulate(scores: Floats, groups: Groups, model: Model, kind: Null) -> Result:
    lfdr = model.lfdr(groups.values)
    notes = []
    if model.histogram.piled:
        piled = f"About {model.histogram.piled:,.0f} scores are piled on single values near the centre."
        notes.append(f"{piled} They were counted as null, but did not shape the null.")
    return Result(
        lfdr=groups.expand(lfdr),
        qvalue=groups.expand(qvalues(lfdr, groups.counts)),
        null_proportion=model.null_proportion,
        null=kind,
        null_centre=model.centre,
        null_width=model.width,
        notes=tuple(notes),
        scores=scores,
        _model=model,
    )


def _fit_pvalues(pvalues: Floats) -> Result:
    adjusted = benjamini_hochberg(pvalues)
    if pvalues.size < FEWEST_FOR_SHARE:
        reason = f"Fewer than {FEWEST_FOR_SHARE} tests cannot tell the share of nulls"
    else:
        groups = group(z_from_p(pvalues), 1)
        model = fit_known(_mirrored(groups.histogram(_STANDARD, drop_piles=False)), _STANDARD, mirrored=True)
        # Among k uniform p-values, the largest falls below x with probability x^k.
        if pvalues.max() ** max(pvalues.size * model.null_proportion, 20) > 1e-6:
            qvalue = adjusted * max(model.null_proportion, 1 / pvalues.size)
            lfdr = np.maximum(groups.expand(model.lfdr(groups.values)), qvalue)
            return Result(lfdr, qvalue, model.null_proportion, "uniform", 0.0, 1.0, (), pvalues, model)
        reason = (
            f"No p-value exceeds {pvalues.max():.3g}. If the list was filtered, these rates are too low: "
        )
        reason += "supply every test. Such a list cannot tell the share of nulls"
    note = f"{reason}, so it was set to 1 and the q-values are those of Benjamini–Hochberg."
    lfdr = np.where(adjusted < 1 / np.e, np.minimum(np.abs(np.e * xlogy(adjusted, adjusted)), 1), 1)
    return Result(lfdr, adjusted, 1.0, "uniform", 0.0, 1.0, (note,), pvalues, None)


def _mirrored(histogram: Histogram) -> Histogram:
    """Half of each count on either side of 0, since a p-value does not show the sign of its score."""
    return replace(
        histogram,
        positions=np.concatenate([-histogram.positions, histogram.positions]),
        counts=np.tile(histogram.counts / 2, 2),
    )
