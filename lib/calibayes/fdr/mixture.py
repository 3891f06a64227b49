"""A mixture of one free normal law, the null, and fixed normal shapes, fitted to a histogram."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtrs
from scipy.optimize import nnls

from calibayes.fdr.binning import Histogram
from calibayes.fdr.weights import mixture_weights
from calibayes.results import Floats

# In one step, as a share of the null's width.
_LARGEST_MOVE = 0.2


def normal_density(x: Floats, centre: Floats | float, width: Floats | float) -> Floats:
    # The floor keeps every likelihood positive, and their products clear of slow subnormal numbers.
    return np.exp(np.maximum(-0.5 * ((x - centre) / width) ** 2, -200)) / (np.sqrt(2 * np.pi) * width)


@dataclass(frozen=True)
class Mixture:
    """A weighted sum of normal densities. Component 0 is the null."""

    centres: Floats
    widths: Floats
    weights: Floats

    def components(self, x: Floats) -> Floats:
        """The unweighted densities, points by components."""
        return normal_density(x[:, None], self.centres, self.widths)


def maximise(
    histogram: Histogram, start: Mixture, penalty: float, *, move_null: bool = True
) -> tuple[Mixture, float]:
    r"""Maximise :math:`\sum_j y_j \log f(x_j) - \lambda \sum_{k>0} w_k` over the weights and the null.

    Returns the mixture, without the signal components that get no weight, and the maximum.
    Charging :math:`n` for each unit of weight stands in for the constraint that the weights sum to 1.
    Each Newton step is then a non-negative least-squares problem, and about four are needed.
    """
    x, counts = histogram.positions, histogram.counts
    total = counts.sum()
    costs = np.full(start.weights.size, total + penalty)
    costs[0] = total
    # A narrower null could take one rounded value for itself and leave its neighbours to the signal.
    narrowest = max(0.2, 0.7 * histogram.step) if move_null else 0
    centre, width = start.centres[0], max(start.widths[0], narrowest)
    likelihood = start.components(x)
    likelihood[:, 0] = normal_density(x, centre, width)
    weights = mixture_weights(likelihood, start.weights, 4, counts=counts, discount=costs / total)
    density = likelihood @ weights
    objective = counts @ np.log(density) - costs @ weights
    for _ in range(100):
        # The slopes of the density in the null's centre (counted in widths), its log width, and the weights.
        standard, null = (x - centre) / width, move_null * weights[0] * likelihood[:, 0]
        slopes = np.column_stack([null * standard, null * (standard**2 - 1), likelihood]) / density[:, None]
        gradient = counts @ slopes - np.concatenate([[0, 0], costs])
        step = _newton_step(gradient, slopes.T @ (slopes * counts[:, None]), weights, total)
        gain = gradient @ step
        for length in _LARGEST_MOVE / max(_LARGEST_MOVE, *np.abs(step[:2])) * 0.5 ** np.arange(12):
            moved = centre + length * step[0] * width, max(width * np.exp(length * step[1]), narrowest)
            trial_weights = np.maximum(weights + length * step[2:], 0)
            likelihood[:, 0] = normal_density(x, *moved)
            trial_density = likelihood @ trial_weights
            # Newton's method is slow to restore a bin whose density it has let collapse.
            if np.all(trial_density > 0.1 * density):
                value = counts @ np.log(trial_density) - costs @ trial_weights
                if value >= objective + 0.1 * length * gain:
                    break
        else:
            break
        (centre, width), weights, density, objective = moved, trial_weights, trial_density, value
        if gain < 0.05 and length == 1:
            break
    used = np.flatnonzero(weights[1:]) + 1
    fitted = Mixture(
        np.append(centre, start.centres[used]),
        np.append(width, start.widths[used]),
        np.append(weights[0], weights[used]) / weights.sum(),
    )
    return fitted, float(objective + total)


def _newton_step(gradient: Floats, curvature: Floats, weights: Floats, total: float) -> Floats:
    """The best step of the quadratic model that leaves no weight negative. Its first two entries are free."""
    scale = 1 / np.sqrt(curvature.diagonal() + 1e-3 * total)
    root = dpotrf(curvature * scale * scale[:, None] + 1e-7 * np.eye(scale.size))[0]
    target = dtrtrs(root, gradient * scale, trans=1)[0]
    scaled = weights / scale[2:]
    moved = nnls(root[2:, 2:], target[2:] + root[2:, 2:] @ scaled, maxiter=50 * scale.size)[0]
    free = dtrtrs(root[:2, :2], target[:2] - root[:2, 2:] @ (moved - scaled))[0]
    return np.concatenate([free * scale[:2], moved * scale[2:] - weights])
