"""Short grids in v = ln(λ / stated rate), which give the CDF at v = 0 and an estimate of its error.

The nodes are evenly spaced in s, where v = centre + bend · sinh(s), so that a few reach both long tails.
The CDF is the integral of the density's sinc interpolant in s. That is exact when the density has no
frequencies above the grid's own, so its spectrum near that frequency measures the error.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import sici

from calibayes.lomax.priors import information
from calibayes.results import Floats

# These four set only how often a sample needs a finer grid. The checks below decide what is accepted.
_SPACING = 0.64  # between the central nodes, in posterior widths
_BEND = 4.5  # where the spacing starts to grow, in posterior widths
_WIDEST = 0.77  # however little the data say, the density has an edge about this sharp
_LOG_TAIL = 12.5  # the grid aims to leave out a share of exp(-_LOG_TAIL)

# The error is about a tenth of the spectrum's share of the mass, or all of it if an edge falls between nodes.
_SPECTRUM_IF_SMOOTH, _SPECTRUM_IF_EDGED = 6e-4, 4e-5
_TAIL_ALLOWED = 2e-5
_NEGLIGIBLE = 1e-7


@dataclass(frozen=True)
class Grid:
    """Nodes, with rows of weights for: the mass, its part below 0, each side's plain sum, and the checks."""

    nodes: Floats
    weights: NDArray[np.float32]

    def cdf(self, log_density: NDArray[np.float32]) -> Floats:
        """The CDF at 0, or NaN where this grid cannot vouch for it.

        The argument runs by prior, node and sample, and is overwritten.
        """
        log_density -= log_density.max(axis=1, keepdims=True)
        # The floor avoids subnormal numbers, which are slow.
        density = np.exp(log_density.clip(-60, 0, out=log_density), out=log_density)
        sums = (self.weights @ density).swapaxes(0, 1)
        shares = sums[1:] / sums[0]
        (below, left, right), checks = shares[:3], shares[3:]
        cdf = np.where(np.abs(checks).max(axis=0) < 1, below.clip(0, 1), np.nan)
        cdf[left < _NEGLIGIBLE] = 0
        cdf[right < _NEGLIGIBLE] = 1
        return cdf


def design(shapes: Floats, sizes: Floats, tail_power: float, refinements: int) -> Grid:
    """A grid for samples of the given shapes and sizes. Each refinement halves the step and widens the range.

    The posterior mass beyond a large v falls like v^-tail_power.
    """
    sd = (sizes @ information(shapes)) ** -0.5
    width = 1 / np.hypot(1 / sd, 1 / _WIDEST)
    # Light-tailed samples say only that λ lies below some bound, and the mode sits near that bound.
    centre = np.log1p(4 / np.sum(sizes / (2 + shapes) ** 2)) / 2
    # Very heavy-tailed samples put the mode near their smallest value, about 1 / Σ nα away.
    left = centre - np.log(max(1 - 5.5 * sd, np.exp(-_LOG_TAIL))) + 2 * width + 8 / (sizes @ shapes)
    tail_scale = 2 + np.average(1 / shapes, weights=sizes)
    right = 6.5 * width + tail_scale * np.expm1(_LOG_TAIL / max(tail_power, 0.5))

    bend, step = _BEND * width, _SPACING / _BEND / 2**refinements
    first = np.floor(-np.arcsinh(left * 1.5**refinements / bend) / step)
    last = np.ceil(np.arcsinh(right * 2**refinements / bend) / step)
    index = np.arange(first, last + 1)
    nodes = centre + bend * np.sinh(step * index)
    spacing = bend * step * np.cosh(step * index)
    from_zero = index + np.arcsinh(centre / bend) / step

    sides = [np.ones_like(nodes), 0.5 - sici(np.pi * from_zero)[0] / np.pi, from_zero < 1, from_zero > -1]
    # The grid cannot see a sine at its own frequency, so it also looks just below.
    waves = [np.cos(np.pi * index), np.cos(0.95 * np.pi * index), np.sin(0.95 * np.pi * index)]
    allowed = _SPECTRUM_IF_EDGED if refinements or np.min(sizes * shapes) < 3 else _SPECTRUM_IF_SMOOTH
    tails = [(index == first) * width, (index == last) * (width + (nodes[-1] + tail_scale) / tail_power)]
    weights = np.vstack([spacing * sides, spacing * waves / allowed, np.divide(tails, _TAIL_ALLOWED)])
    return Grid(nodes, weights.astype(np.float32))
