"""Short grids in v = ln(λ / stated rate), which give the CDF at v = 0 and an estimate of its error.

The nodes are evenly spaced in s, where v = centre + bend · sinh(s), so that a few reach both long tails.
The CDF is the integral of the density's sinc interpolant in s. That is exact when the density has no
frequencies above the grid's own, so its spectrum near that frequency measures the error.
The log density is far smoother than the density. It is found at about half of the nodes, the knots, and
interpolated to the rest.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.special import sici

from calibayes.lomax.fast.polynomials import Reals
from calibayes.lomax.priors import information
from calibayes.lomax.shapes import softplus
from calibayes.results import Floats

# These five set only how often a sample needs a finer grid. The checks below decide what is accepted.
_SPACING = 0.64  # between the central nodes, in posterior widths
_BEND = 4.5  # where the spacing starts to grow, in posterior widths
_WIDEST = 0.77  # however little the data say, the density has an edge about this sharp
_LOG_TAIL = 12.5  # the grid aims to leave out a share of exp(-_LOG_TAIL)
_LEFT_TAIL = 7.75  # how far a tail that falls as e^v is followed before it is extrapolated

# The error is about a tenth of the spectrum's share of the mass, or all of it if an edge falls between nodes.
_SPECTRUM_IF_SMOOTH, _SPECTRUM_IF_EDGED = 6e-4, 4e-5
_TAIL_ALLOWED, _EXTRAPOLATION_ALLOWED = 2e-5, 5e-3
_EXTRAPOLATED = 2.0  # the length in s of the left tail that is extrapolated
_NEGLIGIBLE = 1e-7

# With these, interpolation adds an error of about 1e-5 to the CDF.
_CLOSE = 0.38  # where nodes lie further apart than this, not many can be left out
_MOST_TO_CHOOSE_FROM = 600  # nodes, since the choice takes cubic time
_MISFIT_ALLOWED = 1.1
_PRIOR_WORTH = 20  # values, whose terms would bend as much as the prior does
_SHARPNESS = 1.5  # and it bends this much more sharply


@dataclass(frozen=True)
class Grid:
    """Where the posterior density is evaluated, and how it is integrated."""

    #: The knots in ascending order, and then the other nodes.
    nodes: Floats
    spacing: Floats
    #: For each prior, rows for the mass, its part below 0, each side's plain sum, and the checks.
    weights: NDArray[np.float32]
    #: Takes a function at the knots to its values at the other nodes.
    interpolation: Floats

    @property
    def knots(self) -> Floats:
        return self.nodes[: self.interpolation.shape[1]]

    @cached_property
    def antiderivative(self) -> NDArray[np.float32]:
        """Takes a function at the knots to its integral over v, at the knots."""
        from scipy.interpolate import make_interp_spline

        slopes = self.spacing[:, None] * np.vstack([np.eye(len(self.knots)), self.interpolation])
        order = self.nodes.argsort()
        spline = make_interp_spline(np.arange(len(order)), slopes[order], 7).antiderivative()
        return spline(order.argsort()[: len(self.knots)]).astype(np.float32)

    def integrals(self, log_likelihood: Reals, log_priors: NDArray[np.float32]) -> NDArray[np.float32]:
        """The weighted sums by prior and sample, from the two parts of the log density by knot and sample."""
        knots, count = log_likelihood.shape
        logs = np.empty((len(log_priors), len(self.nodes), count), log_likelihood.dtype)
        known = np.add(log_likelihood, log_priors, out=logs[:, :knots])
        known -= known.max(axis=1, keepdims=True)
        np.matmul(self.interpolation.astype(logs.dtype), known, out=logs[:, knots:])
        # The floor avoids subnormal numbers, which are slow.
        singles = logs.clip(-60, 60, out=logs).astype(np.float32, copy=False)
        return self.weights @ np.exp(singles, out=singles)


def checked_cdf(integrals: NDArray[np.float32]) -> Floats:
    """The CDF at 0 by prior and sample, or NaN where the grid cannot vouch for it."""
    mass, below, left, right = integrals[:, :4].swapaxes(0, 1)
    cdf = (below / mass).clip(0, 1).astype(float)
    cdf[~(np.abs(integrals[:, 4:]).max(axis=1) < mass)] = np.nan
    cdf[left < _NEGLIGIBLE * mass] = 0
    cdf[right < _NEGLIGIBLE * mass] = 1
    return cdf


def design(shapes: Floats, sizes: NDArray[np.intp], tails: Floats, refinements: int, kept: Floats) -> Grid:
    """A grid for samples of the given shapes and sizes. Each refinement halves the step and widens the range.

    ``tails`` has a row of :meth:`Prior.tail_powers` for each prior, and ``kept`` is the share of each group's
    information that censoring leaves.
    """
    left_slopes, right_power = tails[:, :1], tails[:, 1].min() - 1
    sd = float(kept * sizes @ information(shapes)) ** -0.5
    width = 1 / math.hypot(1 / sd, 1 / _WIDEST)
    # Light-tailed samples say only that λ lies below some bound, and the mode sits near that bound.
    centre = math.log1p(4 / np.sum(kept * sizes / (2 + shapes) ** 2)) / 2
    # Very heavy-tailed samples put the mode near their smallest value, about 1 / Σ nα away.
    left = centre - math.log(max(1 - 5.5 * sd, math.exp(-_LEFT_TAIL))) + 2 * width + 8 / (sizes @ shapes)
    tail_scale = 2 + sizes @ (1 / shapes) / sizes.sum()
    right = 6.5 * width + tail_scale * math.expm1(_LOG_TAIL / max(right_power, 0.5))

    bend, step = _BEND * width, _SPACING / _BEND / 2**refinements
    first = math.floor(-math.asinh(left * 2**refinements / bend) / step)
    last = math.ceil(math.asinh(right * 2**refinements / bend) / step)
    # Left of the first node the density is taken to be exponential, so those nodes cost nothing.
    index = np.arange(first - math.ceil(_EXTRAPOLATED / step), last + 1)
    start = first - index[0]
    nodes = centre + bend * np.sinh(step * index)
    spacing = bend * step * np.cosh(step * index)
    from_zero = index + math.asinh(centre / bend) / step

    sides = [np.ones_like(nodes), 0.5 - sici(np.pi * from_zero)[0] / np.pi, from_zero < 1, from_zero > -1]
    # The grid cannot see a sine at its own frequency, so it also looks just below.
    waves = [np.cos(np.pi * index), np.cos(0.95 * np.pi * index), np.sin(0.95 * np.pi * index)]
    edged = refinements or np.min(sizes * shapes) < 3
    allowed = _SPECTRUM_IF_EDGED if edged else _SPECTRUM_IF_SMOOTH
    rows = np.vstack([spacing * sides, spacing * waves / allowed])
    weights = np.zeros((len(tails), len(rows) + 3, len(nodes) - start), np.float32)
    weights[:, :-3] = rows[:, start:]
    weights[:, :-3, 0] += np.exp(left_slopes * (nodes[:start] - nodes[start])) @ rows[:, :start].T
    nodes, spacing = nodes[start:], spacing[start:]
    # The left tail must be small, and must fall as it was taken to. The right tail must be negligible.
    weights[:, -3, :1] = 1 / left_slopes / _EXTRAPOLATION_ALLOWED
    decay = np.exp(left_slopes * (nodes[0] - nodes[1]))
    weights[:, -2, :2] = np.hstack([1 / (1 - decay), decay / (decay - 1)]) / left_slopes / _TAIL_ALLOWED
    weights[:, -1, -1] = (width + (nodes[-1] + tail_scale) / right_power) / _TAIL_ALLOWED

    if bend * step > _CLOSE or len(nodes) > _MOST_TO_CHOOSE_FROM:
        return Grid(nodes, spacing, weights, np.empty((0, len(nodes))))
    # A smooth density that passes the checks has little mass where the nodes are far apart. An edge may
    # lie anywhere, and needs more care.
    share = np.full_like(nodes, 4) if edged else ((_CLOSE / spacing) ** 4).clip(1e-3, 1)
    order, interpolation = _choose_knots(nodes, (sizes.sum() + _PRIOR_WORTH) ** 1.5 * share)
    return Grid(nodes[order], spacing[order], weights.take(order, axis=-1), interpolation)


def _choose_knots(nodes: Floats, importance: Floats) -> tuple[NDArray[np.intp], Floats]:
    """An order of the nodes that puts the knots first, and the best interpolation from them to the rest.

    The knots are every second node, and as many more as it takes to follow ln(1 + e^v z) for any z.
    """
    bends = np.concatenate([nodes, nodes[0] - np.arange(1, 4), nodes[-1] + np.arange(1, 4)])
    # Straight lines must be all but exact, and rounding errors must not be amplified.
    lines, noise = 1e3 * np.vander(nodes, 2).T, 1e-2 / importance.max() * np.eye(len(nodes))
    curves = np.vstack([softplus(_SHARPNESS * (nodes - bends[:, None])), lines, noise])
    # Pivoting takes these nodes first, and then each time the one that is worst predicted.
    importance[::2] = importance[-1] = 1e12 * importance.max()
    triangle, order = linalg.qr(curves * importance, mode="r", pivoting=True)
    count = np.count_nonzero(np.abs(triangle.diagonal()) > _MISFIT_ALLOWED)
    triangle = triangle[:count] / importance[order]
    shares = linalg.solve_triangular(triangle[:, :count], triangle[:, count:])
    ascending = order[:count].argsort()
    return np.append(order[ascending], order[count:]), shares[ascending].T.round(12)
