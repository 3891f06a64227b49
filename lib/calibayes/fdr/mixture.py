"""A mixture of one null normal law and fixed signal shapes, fitted to a histogram."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtrs
from scipy.optimize import nnls

from calibayes.fdr.binning import Histogram
from calibayes.fdr.weights import mixture_weights
from calibayes.results import Floats

_LARGEST_MOVE = 0.2
_NARROWEST = 0.2


def normal_density(x: Floats, centre: Floats | float, width: Floats | float) -> Floats:
    return np.exp(-0.5 * ((x - centre) / width) ** 2) / (np.sqrt(2 * np.pi) * width)


@dataclass(frozen=True)
class Mixture:
    r"""The density :math:`\sum_k w_k N(\mu + \sigma a_k, \sigma^2 s_k^2)`. Component 0 is the null."""

    centre: float
    width: float
    offsets: Floats
    spreads: Floats
    weights: Floats

    def components(self, x: Floats) -> Floats:
        """The unweighted densities, points by components."""
        means = self.centre + self.width * self.offsets
        # The floor keeps every likelihood positive, and products of them clear of slow subnormal numbers.
        exponent = np.maximum(-0.5 * ((x[:, None] - means) / (self.width * self.spreads)) ** 2, -200)
        return np.exp(exponent) / (np.sqrt(2 * np.pi) * self.width * self.spreads)

    def pruned(self) -> Mixture:
        """The same shape, with unit mass and without the signal components that have no weight."""
        used = self.weights > 0
        used[0] = True
        return Mixture(
            self.centre,
            self.width,
            self.offsets[used],
            self.spreads[used],
            self.weights[used] / self.weights.sum(),
        )


def maximise(
    histogram: Histogram, start: Mixture, penalty: float, *, move_null: bool
) -> tuple[Mixture, float]:
    r"""Maximise :math:`\sum_j y_j \log f(x_j) - \lambda \sum_{k>0} w_k`, and return the maximum too.

    Charging :math:`n` for each unit of weight stands in for the constraint that the weights sum to 1.
    Each Newton step is then a non-negative least-squares problem, and about five are needed.
    """
    x, counts = histogram.positions, histogram.counts
    total = counts.sum()
    costs = np.full(start.weights.size, total + penalty)
    costs[0] = total
    likelihood = start.components(x)
    current = replace(
        start, weights=mixture_weights(likelihood, start.weights, 4, counts=counts, discount=costs / total)
    )
    density = likelihood @ current.weights
    objective = counts @ np.log(density) - costs @ current.weights
    for _ in range(100):
        slopes = (
            np.column_stack([_null_slopes(current, x, likelihood) * move_null, likelihood]) / density[:, None]
        )
        gradient = counts @ slopes - np.concatenate([[0, 0], costs])
        step = _newton_step(gradient, slopes.T @ (slopes * counts[:, None]), current.weights, total)
        gain = gradient @ step
        length = _LARGEST_MOVE / max(_LARGEST_MOVE, *np.abs(step[:2]))
        for _ in range(20):
            trial = replace(
                current,
                centre=current.centre + length * step[0] * current.width,
                width=max(current.width * np.exp(length * step[1]), _NARROWEST),
                weights=np.maximum(current.weights + length * step[2:], 0),
            )
            trial_likelihood = trial.components(x) if move_null else likelihood
            trial_density = trial_likelihood @ trial.weights
            # Newton's method is slow to restore a bin whose density it has let collapse.
            if np.all(trial_density > 0.1 * density):
                value = counts @ np.log(trial_density) - costs @ trial.weights
                if value >= objective + 0.1 * length * gain:
                    break
            length /= 2
        else:
            break
        current, likelihood, density, objective = trial, trial_likelihood, trial_density, value
        if gain < 0.02 and length == 1:
            break
    return current.pruned(), float(objective + total)


def _null_slopes(mixture: Mixture, x: Floats, likelihood: Floats) -> Floats:
    """The derivatives of the density in the null's centre (counted in widths) and in its log width."""
    standard = (x - mixture.centre) / mixture.width
    by_centre = (likelihood * (standard[:, None] - mixture.offsets)) @ (mixture.weights / mixture.spreads**2)
    return np.column_stack([by_centre, by_centre * standard - likelihood @ mixture.weights])


def _newton_step(gradient: Floats, curvature: Floats, weights: Floats, total: float) -> Floats:
    """The best step of the quadratic model, whose first two entries are free, that leaves no weight negative."""
    scale = 1 / np.sqrt(curvature.diagonal() + 1e-3 * total)
    root = dpotrf(curvature * scale * scale[:, None] + 1e-7 * np.eye(scale.size))[0]
    target = dtrtrs(root, gradient * scale, trans=1)[0]
    scaled = weights / scale[2:]
    moved = nnls(root[2:, 2:], target[2:] + root[2:, 2:] @ scaled, maxiter=50 * scale.size)[0]
    free = dtrtrs(root[:2, :2], target[:2] - root[:2, 2:] @ (moved - scaled))[0]
    return np.concatenate([free * scale[:2], moved * scale[2:] - weights])
