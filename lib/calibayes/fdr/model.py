"""Rival accounts of a histogram of scores, and the local false discovery rate that averages them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, gamma, softmax

from calibayes.fdr.binning import Histogram, Peak
from calibayes.fdr.mixture import Mixture, maximise, normal_density
from calibayes.results import Floats

# Effects nearer than this, in null widths, cannot be told from a wider null. A known null needs less room.
_EMPIRICAL_GAP = 2.2
_KNOWN_GAP = 1.4
_SCATTERED = np.zeros(6), np.array([2.2, 2.7, 3.3, 4.2, 5.5, 8])
_OUTLYING = np.outer([1, -1], [5, 6.2, 7.5, 9.5, 13]).ravel(), np.tile([1, 1.1, 1.25, 1.6, 2.4], 2)
# Charged against a null with lighter tails than the normal.
_FLATNESS_CHARGE = 2.0
# Charged against any signal, on top of one unit of log likelihood for each component in use.
_SIGNAL_CHARGE = 1.0
# A fitted null is widened by this over the root of the count, about half a standard error.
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
        return float(
            self.peak.centre + self.peak.width * (self.chances @ [m.centres[0] for m in self.mixtures])
        )

    @property
    def width(self) -> float:
        return float(self.peak.width * (self.chances @ [m.widths[0] for m in self.mixtures]))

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
        centre = mixture.centres[0]
        width = mixture.widths[0] * (1 + self.width_margin / np.sqrt(count))
        signal = count * np.maximum(mixture.components(_CURVE)[:, 1:] @ mixture.weights[1:], 0)
        signal *= signal / (signal + _OWN_SHARE / width)
        signal += _UNSEEN_COUNT * normal_density(_CURVE, centre, _UNSEEN_SPREAD * width) + 1e-100
        null = max(count * mixture.weights[0], 1) / (np.sqrt(2 * np.pi) * width)
        return expit(np.log(null / signal) - 0.5 * ((_CURVE - centre) / width) ** 2)


def fit_empirical(histogram: Histogram, peak: Peak) -> Model:
    """Weigh four accounts, each with its own null: no signal, outliers, effects set apart or scattered."""
    x, counts = histogram.positions, histogram.counts
    mean = np.average(x, weights=counts)
    nothing = _no_signal(histogram, mean, np.sqrt(np.average((x - mean) ** 2, weights=counts)))
    # Narrow components side by side can mimic one normal law, so signal must pay for its share.
    penalty = 14 + 0.004 * counts.sum()
    outliers, apart = _fit_outliers(histogram, penalty), _fit_apart(histogram, penalty)
    if not _stands_out(apart[0]):
        apart = nothing[0], -np.inf
    best = max(outliers, apart, key=lambda fitted: _evidence(*fitted))[0]
    centre, width = best.centres[0], best.widths[0]
    # This account has the larger signal share for the same data, and cannot mimic a null, so it pays less.
    scattered = maximise(histogram, _lay_out(_SCATTERED, centre, width, width), 7 + 0.001 * counts.sum())
    signals = [outliers, apart, scattered]
    evidence = [nothing[1] + _flatness(x, counts), *(_evidence(*fitted) for fitted in signals)]
    mixtures = [nothing[0], *(_largest_null(mixture) for mixture, _ in signals)]
    return Model(peak, histogram, mixtures, softmax(evidence), _WIDTH_MARGIN)


def _flatness(positions: Floats, counts: Floats) -> float:
    """The log evidence gained, if any, by a flat-topped null whose density falls as exp(-|x/a|^power).

    Without this allowance, noise with light tails would be cut into a narrow null and humps of signal.
    """
    powers = np.array([2, 4, 16])
    distances = np.abs(positions - np.average(positions, weights=counts))[:, None] + 1e-9
    scales = (powers * np.average(distances**powers, axis=0, weights=counts)) ** (1 / powers)
    normal, *flat = -counts.sum() * (np.log(2 * scales * gamma(1 + 1 / powers)) + 1 / powers)
    return float(max(max(flat) - normal - _FLATNESS_CHARGE, 0))


def _fit_outliers(histogram: Histogram, penalty: float) -> tuple[Mixture, float]:
    """Fit the null beside distant shapes only, starting from the quartiles.

    One far score rules out the account with no signal. This one then guards the rest of the scores, whose
    chance humps would otherwise pass for effects.
    """
    x, counts = histogram.positions, histogram.counts
    lower, centre, upper = np.interp([0.25, 0.5, 0.75], (np.cumsum(counts) - counts / 2) / counts.sum(), x)
    width = max((upper - lower) / 1.349, 1)
    mixture, objective = maximise(histogram, _lay_out(_OUTLYING, centre, width, width), penalty)
    shares = mixture.components(x) * mixture.weights
    null = (np.abs(x - centre) < 3 * width) | (2 * shares[:, 0] > shares.sum(axis=1))
    return mixture, objective + _flatness(x[null], counts[null])


def _fit_apart(histogram: Histogram, penalty: float) -> tuple[Mixture, float]:
    """Fit the null beside fixed signal shapes, lay the shapes out afresh about it, and repeat.

    If the shapes moved with the null in one fit, a sharp hump of signal would pull the null's width down.
    """
    shapes = _set_apart(_EMPIRICAL_GAP)
    # The first layout is narrow, because dense signal makes the peak wider than the null.
    centre, width, unit = 0.0, 0.8, 0.6
    for _ in range(8):
        mixture, objective = maximise(histogram, _lay_out(shapes, centre, width, unit), penalty)
        moved = max(abs(mixture.centres[0] - centre) / 2, abs(mixture.widths[0] - unit)) / unit
        if moved < 0.03:
            break
        centre, width, unit = mixture.centres[0], mixture.widths[0], mixture.widths[0]
    return mixture, objective


def _stands_out(mixture: Mixture) -> bool:
    """Whether the null is a peak of the density. A slice of a plateau is not a null, however well it fits."""
    points = mixture.centres[0] + mixture.widths[0] * np.array([0, -1.5, 1.5])
    middle, *flanks = mixture.components(points) @ mixture.weights
    return bool(max(flanks) < 0.85 * middle)


def fit_known(histogram: Histogram, null: Peak, *, mirrored: bool = False) -> Model:
    """Weigh no signal against signal, for a given null. A `mirrored` histogram has each score twice."""
    nothing = _no_signal(histogram, 0, 1)
    if not histogram.counts.size:
        return Model(null, histogram, [nothing[0]] * 2, np.array([0.0, 1.0]), 0)
    penalty = 4 + 0.4 * np.sqrt(histogram.counts.sum())
    signal = maximise(histogram, _lay_out(_set_apart(_KNOWN_GAP), 0, 1, 1), penalty, move_null=False)
    evidence = [nothing[1], _evidence(*signal, charge=0.5 if mirrored else 1)]
    return Model(null, histogram, [nothing[0], _largest_null(signal[0])], softmax(evidence), 0)


def _set_apart(gap: float) -> tuple[Floats, Floats]:
    """The centres and widths of signal shapes on either side of a standard normal null.

    Most are the null moved sideways. Sharper ones suit z-scores made from t statistics, whose large values
    are squeezed together. Broad ones cover the far tails, where the exact shape no longer matters.
    """
    near, sharp = np.arange(gap, 5.5, 0.4), np.arange(3.4, 6, 0.5)
    centres = np.concatenate([near, sharp, [6.2, 7.5, 9.5, 13]])
    widths = np.concatenate([np.ones(near.size), np.full(sharp.size, 0.55), [1.1, 1.25, 1.6, 2.4]])
    return np.append(centres, -centres), np.tile(widths, 2)


def _lay_out(shapes: tuple[Floats, Floats], centre: float, width: float, unit: float) -> Mixture:
    """A starting mixture: a null, and the signal shapes about its centre in the given unit."""
    centres, widths = shapes
    weights = np.append(0.9, np.full(centres.size, 0.1 / centres.size))
    return Mixture(centre + unit * np.append(0, centres), np.append(width, unit * widths), weights)


def _no_signal(histogram: Histogram, centre: float, width: float) -> tuple[Mixture, float]:
    mixture = Mixture(np.array([centre], dtype=float), np.array([width], dtype=float), np.ones(1))
    if histogram.far:
        return mixture, -np.inf
    return mixture, float(histogram.counts @ np.log(normal_density(histogram.positions, centre, width)))


def _evidence(mixture: Mixture, objective: float, charge: float = 1) -> float:
    """Log evidence in the manner of Akaike's criterion, with a charge for each signal component in use."""
    return objective - _SIGNAL_CHARGE - charge * (mixture.weights.size - 1)


def _largest_null(mixture: Mixture) -> Mixture:
    """The same density, with as much of it as possible counted as null.

    Only this upper bound on the null share can be learnt from data. The excess is taken back from the
    signal by a component of negative weight.
    """
    centre, width = mixture.centres[0], mixture.widths[0]
    parts = mixture.components(centre + width * np.linspace(-3, 3, 61))
    excess = np.min(parts[:, 1:] @ mixture.weights[1:] / parts[:, 0])
    weights = np.append(mixture.weights, -excess)
    weights[0] += excess
    return Mixture(np.append(mixture.centres, centre), np.append(mixture.widths, width), weights)
