"""From any number of scores to a histogram of a few hundred bins, and back."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from calibayes.errors import InputError
from calibayes.results import Floats

WINDOW = 12
"""The histogram reaches this many peak widths each way. A score beyond it is counted in the last bin."""

LEAST_DISPERSION = 2.0
"""Chance seldom makes a histogram this many times as rough as it should be."""

_EDGES = np.linspace(-WINDOW - 0.05, WINDOW + 0.05, 20 * WINDOW + 2)
_POSITIONS = (_EDGES[1:] + _EDGES[:-1]) / 2
_MIDDLE = 2.5
_SMOOTH_DEGREE = 6
_CELLS = 2**16
_CELLS_PER_WIDTH = 700
_PEAK_SHARE = 0.4
_FEWEST_VALUES = 3
# Differences of scores stay finite below this.
_HUGE = 1e300


@dataclass(frozen=True)
class Peak:
    """The rough centre and standard deviation of the densest part of the scores."""

    centre: float
    width: float

    def standardise(self, scores: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return (scores - self.centre) / self.width


STANDARD = Peak(0, 1)


@dataclass(frozen=True)
class Histogram:
    """The occupied bins, in peak widths from the peak.

    ``dispersion`` is the variance of the middle bins' counts about a smooth curve, over that of independent
    scores. It is 1 unless it is clearly larger.
    """

    positions: Floats
    counts: Floats
    dispersion: float = 1.0

    @property
    def inside(self) -> NDArray[np.bool_]:
        """All but the bins that hold the scores beyond the window."""
        return np.abs(self.positions) < _EDGES[-2]

    def discounted(self) -> Histogram:
        """The counts of a quasi-likelihood, in which ten copies of each score count as one."""
        return replace(self, counts=self.counts / self.dispersion)

    def mirrored(self) -> Histogram:
        """Half of each count on either side of 0, since a p-value does not show the sign of its score."""
        return replace(
            self, positions=np.append(-self.positions, self.positions), counts=np.tile(self.counts / 2, 2)
        )


@dataclass(frozen=True)
class Groups:
    """Scores grouped by value, in rising order. Score ``i`` belongs to the group with slot ``index[i]``."""

    values: Floats
    counts: Floats
    slots: NDArray[np.intp]
    index: NDArray[np.intp]

    def expand(self, per_group: Floats) -> Floats:
        """Give each score its group's number, in input order."""
        table = np.zeros(self.slots[-1] + 1)
        table[self.slots] = per_group
        return table.take(self.index, mode="wrap")

    def mirrored(self) -> Groups:
        """Half of each count on either side of 0. These groups can be fitted, but not expanded."""
        values, index = np.unique(np.append(-self.values, self.values), return_inverse=True)
        counts = np.bincount(index, np.tile(self.counts, 2)) / 2
        return replace(self, values=values, counts=counts)

    def peak(self) -> Peak:
        """The normal law whose central 40% is the shortest interval that holds 40% of the scores."""
        finite = np.abs(self.values) < _HUGE
        if np.count_nonzero(finite) < _FEWEST_VALUES:
            raise InputError(
                f"The scores take only {np.count_nonzero(finite)} distinct finite values, and an empirical "
                f"null needs at least {_FEWEST_VALUES}. If they are z-scores, ask for the theoretical null."
            )
        counts = _without_piles(self.counts)[finite]
        below = (np.cumsum(counts) - counts / 2) / counts.sum()
        starts = np.linspace(below[0], below[-1] - _PEAK_SHARE, 61)
        lower, upper = np.interp(np.stack([starts, starts + _PEAK_SHARE]), below, self.values[finite])
        best = np.argmin(upper - lower)
        span = upper[best] - lower[best]
        return Peak(float(lower[best] + span / 2), float(span / (2 * ndtri(0.5 + _PEAK_SHARE / 2))))

    def without_piles(self, peak: Peak) -> Groups:
        """The same groups with their piles cut down. A pile at a far end is of capped scores, and stays."""
        kept, ends = _without_piles(self.counts), np.array([0, -1])
        capped = ends[np.abs(peak.standardise(self.values[ends])) > _MIDDLE]
        kept[capped] = self.counts[capped]
        return replace(self, counts=kept)

    def histogram(self, peak: Peak) -> Histogram:
        """Count the scores in bins a tenth of the peak's width."""
        positions = np.clip(peak.standardise(self.values), -WINDOW, WINDOW)
        near = np.abs(positions) < WINDOW
        binned = np.zeros(_POSITIONS.size)
        if near.any():
            below = np.interp(_EDGES[1:-1], *_cumulative(positions[near], self.counts[near]))
            binned += np.diff(below, prepend=0, append=self.counts[near].sum())
        binned[[0, -1]] += self.counts[positions == -WINDOW].sum(), self.counts[positions == WINDOW].sum()
        occupied = binned > 1e-6
        return Histogram(_POSITIONS[occupied], binned[occupied], _dispersion(binned))


def group(scores: Floats, width: float | None = None) -> Groups:
    """Group equal scores. Long inputs are first rounded to about 1/700 of `width`, which avoids a sort.

    Without a `width`, the scores' own main peak sets the rounding.
    """
    if scores.size <= _CELLS:
        values, index, counts = np.unique(
            np.clip(scores, -_HUGE, _HUGE), return_inverse=True, return_counts=True
        )
        return Groups(values, counts.astype(float), np.arange(values.size), index)
    peak = _rough_peak(scores) if width is None else Peak(0, width)
    # A power of two, so that the order of the scores does not move the cells.
    step = 2.0 ** np.round(np.log2(max(peak.width / _CELLS_PER_WIDTH, 1 / _HUGE)))
    first = np.round(peak.centre / step) - _CELLS // 2
    index = np.empty(scores.size, dtype=np.intp)
    for start in range(0, scores.size, _CELLS // 2):  # in blocks that fit the processor's cache
        block = slice(start, start + _CELLS // 2)
        cells = np.clip(scores[block], first * step, (first + _CELLS) * step)
        cells *= 1 / step
        cells -= first
        index[block] = np.rint(cells, out=cells)
    counts = np.bincount(index)
    slots = np.flatnonzero(counts)
    return Groups((slots + first) * step, counts[slots].astype(float), slots, index)


def _rough_peak(scores: Floats) -> Peak:
    """The peak of a subsample, or of everything when ties leave the subsample too few values."""
    # Multiples of the golden ratio fall in step with no periodic pattern in the input.
    picks = (np.arange(4096) * (np.sqrt(5) - 1) / 2 % 1 * scores.size).astype(np.intp)
    sample = np.unique(scores[picks])
    if sample.size < picks.size // 8:
        sample = np.unique(scores)
        sample = sample[:: sample.size // _CELLS + 1]
    return group(sample).peak()


def _without_piles(counts: Floats) -> Floats:
    """Cut down any value far commoner than its neighbours, such as a 0 given to every untested gene."""
    padded = np.concatenate([[0], counts, [0]])
    neighbours = np.maximum(padded[:-2], padded[2:])
    return np.where(counts > 5 * neighbours + 5, np.maximum(neighbours, 1), counts)


def _dispersion(binned: Floats) -> float:
    below = np.cumsum(binned) / binned.sum()
    middle = (below > 0.02) & (below < 0.98) & (np.abs(_POSITIONS) <= _MIDDLE)
    df = np.count_nonzero(middle) - _SMOOTH_DEGREE - 1
    if df < _SMOOTH_DEGREE:
        return 1.0
    # Twice the root of a Poisson count has variance 1.
    residual = np.polyfit(_POSITIONS[middle], 2 * np.sqrt(binned[middle] + 0.25), _SMOOTH_DEGREE, full=True)[
        1
    ]
    ratio = residual.sum() / df
    return float(ratio) if ratio > LEAST_DISPERSION else 1.0


def _rounding_step(values: Floats, counts: Floats) -> float:
    """The gap between the commonest neighbouring values, if most scores are tied."""
    if counts.size < 2 or counts.sum() <= 2 * counts.size:
        return 0.0
    pairs = np.minimum(counts[1:], counts[:-1])
    return float(np.median(np.diff(values)[2 * pairs >= pairs.max()]))


def _cumulative(values: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """The knots of a continuous cumulative count, with rounded values spread over their rounding step."""
    reach = np.minimum(np.diff(values, prepend=-np.inf, append=np.inf), _rounding_step(values, counts)) / 2
    total = np.cumsum(counts)
    return (
        np.column_stack([values - reach[:-1], values + reach[1:]]).ravel(),
        np.column_stack([total - counts, total]).ravel(),
    )
