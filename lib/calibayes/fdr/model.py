"""Rival accounts of a histogram of scores, and the local false discovery rate that averages them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from calibayes.fdr.binning import Histogram, Peak
from calibayes.fdr.mixture import Mixture, maximise, normal_density
from calibayes.results import Floats

# Effects nearer than this, in null widths, cannot be told from a wider null. A known null needs less room.
_EMPIRICAL_GAP = 2.2
_KNOWN_GAP = 1.5
_SCATTERED_SPREADS = np.array([1, 2.2, 2.7, 3.3, 4.2, 5.5, 8])
# Charged against any signal, on top of one unit of log likelihood for each component in use.
_SIGNAL_CHARGE = 0.5
# A fitted null is widened by this over the root of the count: about half the standard error of its width.
_WIDTH_MARGIN = 0.6
# Each score lends density to its own neighbourhood; this many scores per null width are discounted.
_OWN_SHARE = 0.5
# Half a score's worth of very broad signal, so that no region is ruled out for lack of examples.
_UNSEEN_COUNT, _UNSEEN_SPREAD = 0.5, 5.0
# In peak widths. Beyond the last point a null is too rare for floating point.
_CURVE = 40 * np.sinh(np.linspace(-3, 3, 801)) / np.sinh(3)


@dataclass(frozen=True)
class Model:
    """Fitted mixtures with their probabilities. The mixtures are in units of the peak."""

    peak: Peak
    histogram: Histogram
    mixtures: list[Mixture]
    chances: Floats
    width_margin: float

    @property
    def centre(self) -> float:
        return float(self.peak.centre + self.peak.width * (self.chances @ [m.centre for m in self.mixtures]))

    @property
    def width(self) -> float:
        return float(self.peak.width * (self.chances @ [m.width for m in self.mixtures]))

    @property
    def null_proportion(self) -> float:
        nulls = self.histogram.counts.sum() * (self.chances @ [m.weights[0] for m in self.mixtures])
        return min(1.0, float((nulls + self.histogram.piled) / self._count))

    @property
    def _count(self) -> float:
        return self.histogram.counts.sum() + self.histogram.far + self.histogram.piled

    def density(self, scores: Floats, components: slice = slice(None)) -> Floats:
        """The fitted density of all the scores, or the part of it that some components make up."""
        x = np.clip(self.peak.standardise(scores), _CURVE[0], _CURVE[-1])
        parts = [m.components(x)[:, components] @ m.weights[components] for m in self.mixtures]
        return self.chances @ np.array(parts) * self.histogram.counts.sum() / self._count / self.peak.width

    def lfdr(self, scores: Floats) -> Floats:
        """The probability that each score is null. It never rises with the distance from its maximum."""
        curve = self.chances[0] + self.chances[1:] @ np.array(
            [self._lfdr_under(m) for m in self.mixtures[1:]]
        )
        top = np.argmax(curve)
        curve[top:] = np.minimum.accumulate(curve[top:])
        curve[top::-1] = np.minimum.accumulate(curve[top::-1])
        logs = np.log(np.clip(curve, 1e-300, 1))
        return np.exp(np.interp(self.peak.standardise(scores), _CURVE, logs))

    def _lfdr_under(self, mixture: Mixture) -> Floats:
        count = max(self.histogram.counts.sum(), 1)
        width = mixture.width * (1 + self.width_margin / np.sqrt(count))
        signal = count * mixture.components(_CURVE)[:, 1:] @ mixture.weights[1:]
        signal *= signal / (signal + _OWN_SHARE / width)
        signal += _UNSEEN_COUNT * normal_density(_CURVE, mixture.centre, _UNSEEN_SPREAD * width) + 1e-100
        null = max(count * mixture.weights[0], 1) / (np.sqrt(2 * np.pi) * width)
        return expit(np.log(null / signal) - 0.5 * ((_CURVE - mixture.centre) / width) ** 2)


def fit_empirical(histogram: Histogram, peak: Peak) -> Model:
    """Weigh three accounts, each with its own null: no signal, effects set apart from 0, effects scattered about 0."""
    x, counts = histogram.positions, histogram.counts
    mean = np.average(x, weights=counts)
    nothing = _no_signal(histogram, mean, np.sqrt(np.average((x - mean) ** 2, weights=counts)))
    # Narrow components side by side can mimic one normal law, so signal must pay for its share.
    penalty = 14 + 0.4 * np.sqrt(counts.sum())
    apart = _weigh(histogram, _set_apart(_EMPIRICAL_GAP, 1.1), penalty)
    if _misses_peak(histogram, apart[0]):
        apart = max(
            apart, _weigh(histogram, _set_apart(_EMPIRICAL_GAP, 0.55), penalty), key=lambda fit: fit[1]
        )
    start = _start(apart[0].centre, apart[0].width, np.zeros(_SCATTERED_SPREADS.size), _SCATTERED_SPREADS)
    # This account has the larger signal share for the same data, and no narrow components.
    scattered = _weigh(histogram, start, 0.6 * penalty)
    mixtures, evidence = zip(nothing, apart, scattered, strict=True)
    return Model(peak, histogram, list(mixtures), softmax(np.array(evidence) - [0, 0, 1]), _WIDTH_MARGIN)


def fit_known(histogram: Histogram, null: Peak, *, mirrored: bool = False) -> Model:
    """Weigh no signal against signal, for a given null. A `mirrored` histogram holds each score on both sides."""
    nothing = _no_signal(histogram, 0, 1)
    if not histogram.counts.size:
        return Model(null, histogram, [nothing[0]] * 2, np.array([0.0, 1.0]), 0)
    penalty = 4 + 0.4 * np.sqrt(histogram.counts.sum())
    signal = _weigh(
        histogram, _set_apart(_KNOWN_GAP, 1), penalty, move_null=False, charge=0.5 if mirrored else 1
    )
    return Model(null, histogram, [nothing[0], signal[0]], softmax([nothing[1], signal[1] - 1]), 0)


def _no_signal(histogram: Histogram, centre: float, width: float) -> tuple[Mixture, float]:
    mixture = Mixture(centre, width, np.zeros(1), np.ones(1), np.ones(1))
    if histogram.far:
        return mixture, -np.inf
    return mixture, float(histogram.counts @ np.log(mixture.components(histogram.positions)[:, 0]))


def _weigh(
    histogram: Histogram, start: Mixture, penalty: float, *, move_null: bool = True, charge: float = 1
) -> tuple[Mixture, float]:
    """A fit, and its log evidence in the manner of Akaike's criterion."""
    mixture, objective = maximise(histogram, start, penalty, move_null=move_null)
    return mixture, objective - _SIGNAL_CHARGE - charge * (mixture.weights.size - 1)


def _set_apart(gap: float, width: float) -> Mixture:
    """Single effect sizes from the gap outwards, then ever broader ones where the exact size no longer matters."""
    near = np.arange(gap, 5.5, 0.4)
    offsets = np.concatenate([near, [6.2, 7.5, 9.5, 13]])
    spreads = np.concatenate([np.ones(near.size), [1.1, 1.25, 1.6, 2.4]])
    return _start(0, width, np.concatenate([[0], offsets, -offsets]), np.concatenate([[1], spreads, spreads]))


def _start(centre: float, width: float, offsets: Floats, spreads: Floats) -> Mixture:
    weights = np.full(offsets.size, 0.1 / (offsets.size - 1))
    weights[0] = 0.9
    return Mixture(centre, width, offsets, spreads, weights)


def _misses_peak(histogram: Histogram, mixture: Mixture) -> bool:
    """Whether the data stand well above the fit at their peak, as when dense signal has widened the null."""
    blur = 0.3
    observed = histogram.counts @ normal_density(histogram.positions, 0, blur)
    means = mixture.centre + mixture.width * mixture.offsets
    expected = histogram.counts.sum() * (
        mixture.weights @ normal_density(means, 0, np.hypot(mixture.width * mixture.spreads, blur))
    )
    return bool(observed - expected > max(0.08 * expected, 2 * np.sqrt(0.2 * expected / blur)))
