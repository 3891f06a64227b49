"""Sums of a smooth function over many points, at the cost of a few."""

import numpy as np
from numpy.polynomial import chebyshev

from calibayes.results import Floats

_NODES = chebyshev.chebpts1(12)
_TO_WEIGHTS = np.linalg.inv(chebyshev.chebvander(_NODES, len(_NODES) - 1))


def condense(points: Floats, counts: Floats | None = None) -> tuple[Floats, Floats]:
    """Fewer points, with weights, that give the same sum of any function as smooth as ln(1 + exp(t)).

    Within each unit interval the function equals its Chebyshev interpolant to rounding error,
    so the cost of a likelihood no longer depends on the size of the sample.
    """
    current = np.ones(len(points)) if counts is None else counts
    if len(points) <= 10 * len(_NODES) or len(points) <= len(_NODES) * (np.ptp(points) + 1):
        return points, current
    offset = points - points.min()
    bins = offset.astype(np.intp)
    x = 2 * (offset - bins) - 1
    previous, moments = x * current, []
    for _ in _NODES:
        moments.append(np.bincount(bins, current))
        previous, current = current, 2 * x * current - previous
    used = np.flatnonzero(moments[0])
    nodes = points.min() + used[:, None] + (_NODES + 1) / 2
    return nodes.ravel(), (np.transpose(moments)[used] @ _TO_WEIGHTS).ravel()
