"""A mixture of one free null and fixed normal shapes of signal, fitted to a histogram."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtrs
from scipy.optimize import nnls

from calibayes.fdr.binning import Histogram
from calibayes.fdr.null import SplitNull, normal_density
from calibayes.fdr.weights import mixture_weights
from calibayes.results import Floats

# The null's mode, width and skew may take any value. Its flatness, like the weights, is never negative.
_FREE = 3
_LARGEST_MOVE = 0.2


class Penalty(NamedTuple):
    """The log likelihood charged for each unit of signal share, of squared skew and of flatness."""

    share: float
    skew: float = 0.0
    flatness: float = 0.0


@dataclass(frozen=True)
class Mixture:
    """A null and normal shapes of signal. The first weight is the null's, and `ceded` more counts as null."""

    null: SplitNull
    centres: Floats
    widths: Floats
    weights: Floats
    ceded: float = 0.0

    @property
    def signal_share(self) -> float:
        return float(self.weights[1:].sum() - self.ceded)

    def with_largest_null(self) -> Mixture:
        """The same density, with as much as possible counted as null. Only this bound can be learnt."""
        x = np.linspace(-3, 3, 61)
        return replace(self, ceded=float(np.min(self.signal_part(x) / self.null.density(x))))

    def null_part(self, x: Floats) -> Floats:
        return np.asarray((self.weights[0] + self.ceded) * self.null.density(x))

    def signal_part(self, x: Floats) -> Floats:
        shapes = normal_density(x[:, None], self.centres, self.widths) @ self.weights[1:]
        return np.maximum(shapes - self.ceded * self.null.density(x), 0) if self.ceded else shapes

    def density(self, x: Floats) -> Floats:
        return self.null_part(x) + self.signal_part(x)


def maximise(
    histogram: Histogram,
    null: SplitNull,
    centres: Floats,
    widths: Floats,
    penalty: Penalty,
    *,
    move_null: bool,
) -> tuple[Mixture, float]:
    """Maximise the penalised log likelihood over the weights and, starting from `null`, over the null.

    Returns the mixture, without the shapes that get no weight, and the maximum.
    Charging n for each unit of weight stands in for the constraint that the weights sum to 1.
    Each Newton step is then a non-negative least-squares problem, and about four are needed.
    """
    x, counts = histogram.positions, histogram.counts
    total = counts.sum()
    costs = np.concatenate([[0, 0, 0, penalty.flatness, total], np.full(centres.size, total + penalty.share)])
    likelihood = np.column_stack([null.density(x), normal_density(x[:, None], centres, widths)])
    start = np.append(0.9, np.full(centres.size, 0.1 / max(centres.size, 1)))
    weights = mixture_weights(likelihood, start, 4, counts=counts, discount=costs[4:] / total)

    def objective(point: Floats, density: Floats) -> float:
        return float(counts @ np.log(density) - costs @ point - penalty.skew * point[2] ** 2 + total)

    point, density = np.concatenate([null, weights]), likelihood @ weights
    value = objective(point, density)
    for _ in range(100):
        null_slopes = null.log_slopes(x) * (move_null * point[4] * likelihood[:, :1])
        slopes = np.hstack([null_slopes, likelihood]) / density[:, None]
        gradient, curvature = counts @ slopes - costs, slopes.T @ (slopes * counts[:, None])
        gradient[2] -= 2 * penalty.skew * point[2]
        curvature[2, 2] += 2 * penalty.skew
        step = _newton_step(gradient, curvature, point[_FREE:], total)
        gain = gradient @ step
        for length in (
            _LARGEST_MOVE / max(_LARGEST_MOVE, *np.abs(step[:_FREE]), step[_FREE] / 2) * 0.5 ** np.arange(12)
        ):
            trial = point + length * step
            moved = SplitNull(*trial[:4].tolist())
            likelihood[:, 0] = moved.density(x)
            trial_density = likelihood @ trial[4:]
            # Newton's method is slow to restore a bin whose density it has let collapse.
            if np.all(trial_density > 0.1 * density):
                trial_value = objective(trial, trial_density)
                if trial_value >= value + 0.1 * length * gain:
                    break
        else:
            break
        null, point, density, value = moved, trial, trial_density, trial_value
        if gain < 0.05 + 1e-5 * total and length == 1:
            break
    used = point[5:] > 0
    weights = np.append(point[4], point[5:][used])
    return Mixture(null, centres[used], widths[used], weights / weights.sum()), value


def _newton_step(gradient: Floats, curvature: Floats, bounded: Floats, total: float) -> Floats:
    """The best step of the quadratic model that leaves none of the `bounded` parameters negative."""
    free, rest = slice(_FREE), slice(_FREE, None)
    scale = 1 / np.sqrt(curvature.diagonal() + 1e-3 * total)
    root = dpotrf(curvature * scale * scale[:, None] + 1e-7 * np.eye(scale.size))[0]
    target = dtrtrs(root, gradient * scale, trans=1)[0]
    scaled = bounded / scale[rest]
    moved = nnls(root[rest, rest], target[rest] + root[rest, rest] @ scaled, maxiter=50 * scale.size)[0]
    head = dtrtrs(root[free, free], target[free] - root[free, rest] @ (moved - scaled))[0]
    return np.concatenate([head * scale[free], moved * scale[rest] - bounded])
