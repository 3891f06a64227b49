"""The curved part of a smooth term: a cubic spline with its straight line taken out."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import BSpline

from calibayes.results import Floats

MOST_KNOTS = 30
DEGREE = 3


@dataclass(frozen=True)
class SplineBasis:
    """Basis functions whose coefficients are independent and alike under the smoothness prior."""

    spline: BSpline
    lowest: float
    width: float

    @property
    def size(self) -> int:
        """The number of functions."""
        return self.spline.c.shape[1]

    @property
    def taper(self) -> Floats:
        """Factors that make the prior one order smoother. The functions run from coarse to fine."""
        return 2 / np.arange(2, self.size + 2)

    def tapered(self) -> "SplineBasis":
        """The basis of that smoother prior."""
        return replace(self, spline=BSpline.construct_fast(self.spline.t, self.spline.c * self.taper, DEGREE))

    def __call__(self, values: Floats) -> Floats:
        """One row for each value. Beyond the fitted range every function goes straight on."""
        position = (values - self.lowest) / self.width
        inside = np.clip(position, 0, 1)
        return self.spline(inside) + (position - inside)[:, None] * self.spline(inside, nu=1)


def _knots(position: Floats) -> Floats:
    """Quantiles of the distinct values, so that neither ties nor skewness waste a knot."""
    distinct = np.unique(position)
    count = min(round(5 * len(position) ** 0.25), MOST_KNOTS, len(distinct))
    inner = distinct[np.rint(np.arange(count) * ((len(distinct) - 1) / (count - 1))).astype(int)]
    return np.concatenate([np.zeros(DEGREE), inner, np.ones(DEGREE)])


def fit_basis(values: Floats) -> tuple[SplineBasis, Floats]:
    """The basis for a covariate, and its value at each row.

    The prior makes the changes of slope at the knots independent and alike; with equal knots that is
    the second-difference penalty of P-splines. The functions are uncorrelated with the covariate, and
    their squares add up to one in an average row.
    """
    lowest, width = values.min(), np.ptp(values)
    position = (values - lowest) / width
    knots = _knots(position)
    # A B-spline whose coefficients lie on a hinge over these sites is that hinge, rounded off.
    sites = (knots[1:-3] + knots[2:-2] + knots[3:-1]) / DEGREE
    hinges = np.maximum(sites[:, None] - sites[1:-1], 0)

    local = BSpline.construct_fast(knots, np.eye(len(sites)), DEGREE)(position)
    centre = position.mean()
    centred = position - centre
    slopes = centred @ local @ hinges / (centred @ centred)
    hinges -= local.mean(axis=0) @ hinges + np.outer(sites - centre, slopes)

    # A rotation leaves the prior as it is, and undoes the near collinearity of neighbouring hinges.
    directions, lengths, _ = np.linalg.svd(hinges, full_matrices=False)
    coefficients = directions * lengths
    columns = local @ coefficients
    size = np.linalg.norm(columns) / np.sqrt(len(values))
    columns /= size
    return SplineBasis(BSpline.construct_fast(knots, coefficients / size, DEGREE), lowest, width), columns
