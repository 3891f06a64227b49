"""Tests of what a fit takes for granted. Each gives a sentence if it fails, and otherwise none."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, chdtrc, stdtr, xlogy

from calibayes.fdr.binning import STANDARD, WINDOW, Groups, Histogram, Peak
from calibayes.fdr.model import Model, fit_empirical, fit_known
from calibayes.fdr.scores import z_from_t
from calibayes.results import Caution, Floats

THRESHOLD = 0.2
"""The local fdr below which a note counts a test as called."""

# A departure is mentioned when it is both this unlikely by chance and large enough to matter.
_SURPRISE = 0.001
_MATERIAL = 0.1
# A null with less than this share of the scores has a rival.
_MAJORITY = 0.7
_FEWEST_IN_THE_MIDDLE = 20
_T_DEGREES = np.geomspace(1, 64, 19)[:, None]
_T_PARAMETERS, _NULL_PARAMETERS = 3, 4


class HeavyTails(Caution):
    """The caution that a null with heavy tails would explain the scores as well as signal does."""


class UnlikeZScores(str):
    """The note that the fitted null is not N(0, 1), with the calls that N(0, 1) would give."""


def of_empirical_null(groups: Groups, model: Model) -> tuple[str, ...]:
    calls = _calls(groups, model)
    cautions = (_heavy_tails(groups, model, calls), _misfit(model)) if calls else ()
    notes = (
        _odd_peak(model),
        _unlike_z_scores(groups, model),
        _repeats(model.histogram),
        _piles(groups, model),
    )
    return tuple(filter(None, (*cautions, *notes)))


def of_known_null(groups: Groups, model: Model) -> tuple[str, ...]:
    return tuple(filter(None, (_much_signal(model), _wider_null(groups, model))))


def of_pvalues(pvalues: Floats, groups: Groups, model: Model) -> tuple[str, ...]:
    top = np.count_nonzero(pvalues > 0.8)
    below = np.count_nonzero(pvalues > 0.6) - top
    if top - below <= max(3 * np.sqrt(top + below), _MATERIAL * below):
        return of_known_null(groups, model)
    return (
        *of_known_null(groups, model),
        "The p-values pile up towards 1, as discrete, one-sided or conservative tests make them do. "
        "The rates then err on the high side.",
    )


def peak_is_signal(groups: Groups, model: Model) -> str:
    """Whether the main peak is far from 0, with many more scores at or across 0 than as far beyond it."""
    centre, width, _ = model.null_moments
    if abs(centre) <= width * (1 if model.null_proportion < _MAJORITY else 2.5):
        return ""
    outward = np.sign(centre) * groups.values
    inner, outer = (
        groups.counts[outward < width].sum(),
        groups.counts[outward > 2 * abs(centre) - width].sum(),
    )
    if inner <= 1.5 * outer + 2 * np.sqrt(inner + outer) + 0.005 * groups.counts.sum():
        return ""
    return Caution(
        f"{_describe_peak(model)} Others lie near 0 or across it, so the peak was taken as signal and the "
        "null put at 0. If the peak is the null after all, subtract its centre from the scores."
    )


def _calls(groups: Groups, model: Model) -> float:
    return float(groups.counts[model.lfdr(groups.values) < THRESHOLD].sum())


def _describe_peak(model: Model) -> str:
    centre, width, _ = model.null_moments
    return (
        f"The main peak lies at {centre:.3g}, has width {width:.3g} "
        f"and holds {model.null_proportion:.0%} of the scores."
    )


def _odd_peak(model: Model) -> str:
    centre, width, _ = model.null_moments
    if abs(centre) <= 1.5 * width and model.null_proportion >= _MAJORITY:
        return ""
    return Caution(
        f"{_describe_peak(model)} It was taken as the null, though a null normally lies near 0 and has no "
        "rival. If the peak may be signal, ask for the theoretical null."
    )


def _much_signal(model: Model) -> str:
    if model.null_proportion > 0.75:
        return ""
    return (
        f"About {1 - model.null_proportion:.0%} of the tests depart from the assumed null. "
        "If most tests should be null, compare with an empirical null, which needs signed scores."
    )


def _wider_null(groups: Groups, model: Model) -> str:
    """Whether a null fitted to the scores without their signs is wider than the assumed one."""
    if model.null_proportion > 1 - _MATERIAL / 2 or not (calls := _calls(groups, model)):
        return ""
    unsigned = groups.mirrored()
    if np.count_nonzero(np.abs(unsigned.values) < 1) < _FEWEST_IN_THE_MIDDLE:
        return ""
    centre, width, _ = fit_empirical(unsigned).null_moments
    if abs(centre) > width / 2 or np.log(width) < _leeway(model):
        return ""
    if (fewer := _calls(unsigned, fit_known(unsigned, Peak(0, width)))) > (1 - _MATERIAL) * calls:
        return ""
    return Caution(
        f"The middle of the histogram is that of a null {width:.2f} times as wide as the assumed one. "
        "Correlated tests, a hidden factor or many small effects can cause this, and the list alone cannot "
        f"tell which. At a local fdr of {THRESHOLD} the number of calls is {calls:,.0f}, and against the "
        f"wider null it would be {fewer:,.0f}: believe the rest only if the design rules out the first two "
        "causes."
    )


def _leeway(model: Model) -> float:
    """How far a fitted null's centre or log width may stray before it is mentioned."""
    return float(_MATERIAL + 3 / np.sqrt(model.histogram.counts.sum()))


class _TLaw(NamedTuple):
    df: float
    centre: float
    scale: float
    log_likelihood: float


def _fit_t(histogram: Histogram) -> _TLaw:
    """The likeliest t law, by EM for each number of degrees of freedom on a grid."""
    x, counts, inside, df = histogram.positions, histogram.counts, histogram.inside, _T_DEGREES
    centre, variance = np.zeros_like(df), np.ones_like(df)
    for _ in range(8):
        weights = counts / (df + (x - centre) ** 2 / variance)
        weights /= weights.sum(axis=1, keepdims=True)
        centre = weights @ x[:, None]
        variance = np.sum(weights * (x - centre) ** 2, axis=1, keepdims=True) + 1e-9
    logs = -(df + 1) / 2 * np.log1p((x - centre) ** 2 / (df * variance))
    logs -= np.log(df * variance) / 2 + betaln(0.5, df / 2)
    totals = np.where(inside, logs, np.log(2 * stdtr(df, -WINDOW / np.sqrt(variance)) + 1e-300)) @ counts
    best = np.argmax(totals)
    return _TLaw(df[best, 0], centre[best, 0], np.sqrt(variance[best, 0]), totals[best])


def _heavy_tails(groups: Groups, model: Model, calls: float) -> str:
    """Whether one t law explains the whole list as well as the mixture does, by Akaike's criterion."""
    inside = model.histogram.inside
    x, counts = model.histogram.positions[inside], model.histogram.counts[inside]
    beyond, total = model.histogram.counts[~inside].sum(), model.histogram.counts.sum()
    law, mixture = _fit_t(model.histogram), model.best
    # The mixture knows only the share of the scores that lie beyond the window.
    grid, step = np.linspace(0.1 - WINDOW, WINDOW - 0.1, 20 * WINDOW - 1, retstep=True)
    rescale = (1 - beyond / total) / (step * mixture.density(grid).sum())
    ours = counts @ np.log(rescale * mixture.density(x)) + xlogy(beyond, beyond / total)
    if law.log_likelihood - _T_PARAMETERS < ours - _NULL_PARAMETERS - mixture.centres.size:
        return ""
    standard = (model.peak.standardise(groups.values) - law.centre) / law.scale
    rescored = replace(groups, values=z_from_t(standard, law.df))
    return HeavyTails(
        f"The scores cannot tell signal from heavy-tailed noise: a t law with {law.df:.2g} degrees of "
        f"freedom explains them as well as signal does. At a local fdr of {THRESHOLD}, the number of "
        "calls is "
        f"{calls:,.0f} if the null's tails are no heavier than normal, as assumed here, and "
        f"{_calls(rescored, fit_known(rescored, STANDARD)):,.0f} if the null is that t law. "
        "If these are t statistics, convert them to z-scores first (--df, or z_from_t)."
    )


def _misfit(model: Model) -> str:
    """Compare the middle of the histogram, which decides the null, with the fit, in eight bands."""
    mixture, histogram = model.best, model.histogram
    middle = np.abs(mixture.null.standardise(histogram.positions)) < 2
    x = histogram.positions[middle]
    if x.size < 16:
        return ""
    starts = np.arange(8) * x.size // 8
    observed = np.add.reduceat(histogram.counts[middle], starts)
    expected = np.add.reduceat(mixture.density(x), starts)
    expected *= observed.sum() / expected.sum()
    gap = np.max(np.abs(observed / expected - 1))
    if gap < 2 * _MATERIAL or chdtrc(5, np.sum((observed - expected) ** 2 / expected)) > _SURPRISE:
        return ""
    return Caution(
        f"Within two widths of the null, the histogram departs from the fit by up to {gap:.0%}. "
        "Read the rates as a ranking more than as probabilities."
    )


def _unlike_z_scores(groups: Groups, model: Model) -> str:
    centre, width, skewness = model.null_moments
    if max(abs(centre), abs(np.log(width)), abs(skewness) / 2) < _leeway(model):
        return ""
    return UnlikeZScores(
        f"The fitted null has centre {centre:z.3g}, width {width:.3g} and skewness {skewness:z.3g}, where a "
        "z-score would have 0, 1 and 0. Correlated tests, a hidden factor or many small effects can cause "
        f"this, and the scores alone cannot tell which. Against N(0, 1) the number of calls at {THRESHOLD} "
        f"would be {_calls(groups, fit_known(groups, STANDARD)):,.0f} (the theoretical null): believe those "
        "only if the design rules out the first two causes."
    )


def _repeats(histogram: Histogram) -> str:
    if histogram.dispersion == 1:
        return ""
    return (
        f"The histogram is {histogram.dispersion:,.1f} times as rough as that of independent tests, as "
        "repeated rows, coarse rounding or a sharp spike make it. The scores were given the weight of "
        f"{histogram.counts.sum():,.0f} independent ones."
    )


def _piles(groups: Groups, model: Model) -> str:
    piled = model.piled_share * groups.counts.sum()
    if piled < 1:
        return ""
    return f"About {piled:,.0f} scores are piled on single values. Those piles did not shape the fit."
