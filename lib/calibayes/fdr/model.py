"""Candidate mixtures for a histogram of scores, and the local false discovery rate that averages them.

The manual's "Method" lists every constant here, and ``tests/fdr/test_safeguards.py`` shows what each is for.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import softmax

from calibayes.fdr.binning import Groups, Histogram, Peak
from calibayes.fdr.mixture import Mixture, Penalty, maximise
from calibayes.fdr.null import SplitNull
from calibayes.fdr.rates import adjust_sorted
from calibayes.results import Floats

# Each candidate lets signal come this near to the null's mode, in null widths. The first has no signal.
EMPIRICAL_GAPS = (np.inf, 6.0, 2.6)
KNOWN_GAPS = (np.inf, 6.0, 1.4)
# Correlation bends a histogram by an amount that does not shrink as tests are added, so charges grow with n.
DENSE_SIGNAL_CHARGE = 0.2
# The weight against signal within a gap is at least this many times Simes's p-value for the scores there.
EMPIRICAL_SIMES_FACTOR = 4.0
KNOWN_SIMES_FACTOR = 20.0
# Large t statistics give z-scores that crowd together. Wider shapes alone would spill into the null.
SHARP_CENTRES, SHARP_WIDTH = np.arange(3.4, 6, 0.5), 0.55
LAYOUTS = 8

# In peak widths. Beyond the last point a null is too rare for floating point.
_CURVE = 40 * np.sinh(np.linspace(-3, 3, 801)) / np.sinh(3)


def empirical_penalty(count: float) -> Penalty:
    return Penalty(share=10 + 0.004 * count, skew=25 + 0.005 * count, flatness=3 + 0.003 * count)


def known_penalty(count: float) -> Penalty:
    return Penalty(share=4 + 0.4 * np.sqrt(count))


@dataclass(frozen=True)
class Model:
    """Fitted candidates, in units of the peak, and their model weights."""

    peak: Peak
    histogram: Histogram
    candidates: list[Mixture]
    weights: Floats
    floor: Floats  #: q-values under normal tails, along the curve. No local rate falls below them.
    piled_share: float = 0.0  #: of the scores, which were left out of the fit

    @property
    def best(self) -> Mixture:
        return self.candidates[np.argmax(self.weights)]

    @property
    def null_proportion(self) -> float:
        signal = self.weights @ [mixture.signal_share for mixture in self.candidates]
        return float(np.clip(1 - signal * (1 - self.piled_share), 0, 1))

    @cached_property
    def null_moments(self) -> tuple[float, float, float]:
        """The null's mean, standard deviation and skewness."""
        mass = self.weights @ [mixture.null.density(_CURVE) for mixture in self.candidates]
        mass *= np.gradient(_CURVE)
        mass /= mass.sum()
        mean = mass @ _CURVE
        variance, third = (mass @ (_CURVE - mean) ** order for order in (2, 3))
        centre, width = self.peak.centre + self.peak.width * mean, self.peak.width * np.sqrt(variance)
        return float(centre), float(width), float(third / variance**1.5)

    def density(self, scores: Floats, *, signal: bool = True) -> Floats:
        """The fitted density of all the scores, or the nulls' part of it."""
        x = np.clip(self.peak.standardise(scores), _CURVE[0], _CURVE[-1])
        parts = [mixture.density(x) if signal else mixture.null_part(x) for mixture in self.candidates]
        return self.weights @ np.array(parts) * (1 - self.piled_share) / self.peak.width

    def lfdr(self, scores: Floats) -> Floats:
        """The probability that each score is null. It never rises with the distance from the null's mode."""
        return np.exp(np.interp(self.peak.standardise(scores), _CURVE, self._log_lfdr))

    @cached_property
    def _log_lfdr(self) -> Floats:
        nulls = np.array([mixture.null_part(_CURVE) for mixture in self.candidates])
        signals = np.array([mixture.signal_part(_CURVE) for mixture in self.candidates])
        curve = np.maximum(self.weights @ (nulls / (nulls + signals)), self.floor)
        mode = np.argmin(np.abs(_CURVE - self.best.null.mode))
        curve[mode:] = np.minimum.accumulate(curve[mode:])
        curve[mode::-1] = np.minimum.accumulate(curve[mode::-1])
        return np.log(np.clip(curve, 1e-300, 1))


def fit_empirical(groups: Groups) -> Model:
    """Fit each candidate with a null of its own."""
    peak = groups.peak()
    kept = groups.without_piles(peak)
    histogram = kept.histogram(peak).discounted()
    fits = [_fit_candidate(histogram, gap) for gap in EMPIRICAL_GAPS]
    model = _weigh(kept, peak, histogram, fits, EMPIRICAL_GAPS, EMPIRICAL_SIMES_FACTOR)
    return replace(model, piled_share=1 - kept.counts.sum() / groups.counts.sum())


def fit_known(groups: Groups, null: Peak, *, mirrored: bool = False) -> Model:
    """Fit each candidate with this normal null. `mirrored` scores have lost their signs."""
    histogram = groups.histogram(null)
    histogram = histogram.mirrored() if mirrored else histogram
    penalty, standard = known_penalty(histogram.counts.sum()), SplitNull()
    fits = [
        maximise(histogram, standard, *_signal_shapes(histogram, standard, gap), penalty, move_null=False)
        for gap in KNOWN_GAPS
    ]
    bounded = [(fit.with_largest_null(), value) for fit, value in fits]
    return _weigh(groups, null, histogram, bounded, KNOWN_GAPS, KNOWN_SIMES_FACTOR)


def _fit_candidate(histogram: Histogram, gap: float) -> tuple[Mixture, float]:
    """Fit the null beside fixed shapes, lay the shapes out afresh about it, and repeat until it settles.

    If the shapes moved with the null in one fit, a sharp hump of signal would pull the null's width down.
    """
    count = histogram.counts.sum()
    # Dense signal makes the peak wider than the null, so the nearer it may come, the narrower the start.
    null = SplitNull(log_width=-1 / gap)
    for _ in range(LAYOUTS):
        shapes = _signal_shapes(histogram, null, gap)
        mixture, value = maximise(histogram, null, *shapes, empirical_penalty(count), move_null=True)
        moved, null = np.abs(np.subtract(mixture.null, null)[:3]).max(), mixture.null
        if moved < 0.05 or not mixture.centres.size:
            break
    return mixture, value - DENSE_SIGNAL_CHARGE * count * mixture.signal_share**2


def _signal_shapes(histogram: Histogram, null: SplitNull, gap: float) -> tuple[Floats, Floats]:
    """The centres and widths of normal shapes, from `gap` null widths out to the last score on each side."""
    if np.isinf(gap):
        return np.empty(0), np.empty(0)
    ladder, sharp = gap * 1.15 ** np.arange(30), SHARP_CENTRES[gap <= SHARP_CENTRES]
    distances = np.append(ladder, sharp)
    offsets = np.append(-distances, distances)
    spreads = np.tile(np.append(np.maximum(ladder / 6, 1), np.full(sharp.size, SHARP_WIDTH)), 2)
    low, high = null.standardise(np.array([histogram.positions.min(), histogram.positions.max()]))
    needed = (offsets + spreads > low) & (offsets - spreads < high)
    units = null.width(offsets[needed])
    return null.mode + units * offsets[needed], units * spreads[needed]


def _weigh(
    groups: Groups,
    peak: Peak,
    histogram: Histogram,
    fits: list[tuple[Mixture, float]],
    gaps: tuple[float, ...],
    simes_factor: float,
) -> Model:
    """Weigh the candidates by Akaike's criterion, but believe in nearer signal only if the tails show it."""
    weights = softmax([value - fit.centres.size for fit, value in fits])
    best = fits[np.argmax(weights)][0]
    pvalues, counts, distances = _ranked(groups, peak, best.null)
    # Simes's p-value is the least adjusted one. It tests for any signal, and survives positive correlation.
    simes = [
        adjust_sorted(pvalues[distances < gap], counts[distances < gap]).min(initial=1) for gap in gaps[:-1]
    ]
    least = np.minimum(np.append(simes_factor * np.array(simes), 1), 1)
    cumulative = np.maximum.accumulate(np.maximum(np.cumsum(weights), least))
    qvalues = (1 - best.signal_share) * adjust_sorted(pvalues, counts)
    floor = np.interp(best.null.normal_pvalues(_CURVE), np.append(0, pvalues), np.append(0, qvalues))
    return Model(peak, histogram, [fit for fit, _ in fits], np.diff(cumulative, prepend=0), floor)


def _ranked(groups: Groups, peak: Peak, null: SplitNull) -> tuple[Floats, Floats, Floats]:
    """The p-values in rising order, with their counts and distances from the mode.

    Scores within 1.5 standard deviations never lead to a call, so they are pooled at p = 1 to save time.
    """
    x = np.clip(peak.standardise(groups.values), _CURVE[0], _CURVE[-1])
    sides = np.array([-1.0, 1.0])
    start, stop = np.searchsorted(x, null.mode + 1.5 * sides * null.spread * null.width(sides))
    x = np.concatenate([x[:start], [null.mode], x[stop:]])
    counts = np.concatenate([groups.counts[:start], [groups.counts[start:stop].sum()], groups.counts[stop:]])
    pvalues = null.normal_pvalues(x)
    order = np.argsort(pvalues, kind="stable")
    return pvalues[order], np.maximum(counts[order], 1e-9), np.abs(null.standardise(x))[order]
