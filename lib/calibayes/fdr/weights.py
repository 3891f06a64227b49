"""The weights of a mixture whose components are known."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from calibayes.results import Floats


def mixture_weights(
    likelihood: NDArray[np.floating],
    start: Floats,
    steps: int,
    *,
    counts: Floats | float = 1.0,
    discount: Floats | float = 1.0,
    pseudocount: Floats | float = 0.0,
) -> Floats:
    r"""Fit mixture weights by a fixed number of EM steps.

    Each step sums the posterior probabilities of every component and normalises:

    .. math:: w_k \propto \frac{1}{d_k} \sum_i c_i \frac{w_k L_{ik}}{\sum_j w_j L_{ij}} + a

    Parameters
    ----------
    likelihood : ndarray
        :math:`L`, observations by components. Each row may carry any positive factor.
        The work is done in this array's precision.
    start : ndarray
        Positive starting weights.
    steps : int
        The number of steps.
    counts : ndarray or float
        :math:`c`, how many observations each row stands for.
    discount : ndarray or float
        :math:`d`. A value above 1 makes a component earn its weight against the others.
    pseudocount : ndarray or float
        :math:`a`, which keeps every weight positive.

    Returns
    -------
    ndarray
        Weights that sum to 1.

    Examples
    --------
    >>> mixture_weights(np.eye(2), np.array([0.5, 0.5]), 5, counts=np.array([3.0, 1.0]))
    array([0.75, 0.25])
    """
    precision = likelihood.dtype
    rows = np.asarray(counts, dtype=precision)
    weights = start
    for _ in range(steps):
        support = (rows / (likelihood @ weights.astype(precision))) @ likelihood
        weights = weights * support / discount + pseudocount
        weights /= weights.sum()
    return weights
