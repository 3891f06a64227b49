"""Tail false discovery rates, from p-values or from local rates."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from calibayes.arguments import as_floats
from calibayes.errors import InputError
from calibayes.results import Floats

LARGEST_INPUT = 200_000_000
# Sums of probabilities overshoot 0 and 1 by rounding; anything further out is a mistake.
_ROUNDING = 1e-9


def as_vector(values: ArrayLike, name: str) -> Floats:
    """The values as a flat array of floats, or a refusal that calls them by `name`."""
    vector = np.atleast_1d(as_floats(values, f"The {name}"))
    if vector.size > LARGEST_INPUT:
        raise InputError(f"There are {vector.size:,} {name}, and the limit is {LARGEST_INPUT:,}.")
    if vector.ndim != 1:
        raise InputError(f"The {name} must be one list, not an array of shape {vector.shape}.")
    return vector


def not_probabilities(values: Floats) -> NDArray[np.bool_]:
    """Which values lie outside [0, 1] by more than rounding."""
    return (values < -_ROUNDING) | (values > 1 + _ROUNDING)


def as_probabilities(values: ArrayLike, name: str) -> Floats:
    """The values as a flat array within [0, 1], with NaN kept."""
    vector = as_vector(values, name)
    outside = np.flatnonzero(not_probabilities(vector))
    if outside.size:
        raise InputError(
            f"The {name} must lie between 0 and 1, but {outside.size:,} of {vector.size:,} "
            f"do not; the first is {vector[outside[0]]}, at index {outside[0]}."
        )
    return np.clip(vector, 0, 1)


def _ascending(values: Floats) -> NDArray[np.intp]:
    """The positions of the values that are not NaN, smallest value first."""
    return np.argsort(values)[: np.count_nonzero(~np.isnan(values))]


def adjust_sorted(pvalues: Floats, counts: Floats) -> Floats:
    """Benjamini and Hochberg's adjustment of rising p-values, each of which stands for so many tests."""
    return np.minimum.accumulate((pvalues * counts.sum() / np.cumsum(counts))[::-1])[::-1]


def benjamini_hochberg(pvalues: ArrayLike) -> Floats:
    r"""Benjamini–Hochberg adjusted p-values, :math:`q_{(i)} = \min_{j \ge i} m\,p_{(j)}/j`.

    Parameters
    ----------
    pvalues : array_like
        One p-value for each test. A NaN is not a test: it stays NaN and does not count in :math:`m`.

    Returns
    -------
    ndarray
        The adjusted values, in input order.

    Examples
    --------
    >>> benjamini_hochberg([0.01, float("nan"), 0.04, 0.5])
    array([0.03,  nan, 0.06, 0.5 ])
    """
    pvalues = as_probabilities(pvalues, "p-values")
    order = _ascending(pvalues)
    adjusted = np.full(pvalues.size, np.nan)
    adjusted[order] = adjust_sorted(pvalues[order], np.ones(order.size))
    return adjusted


def qvalues(lfdr: ArrayLike, counts: ArrayLike | None = None) -> Floats:
    r"""The expected share of false calls in the shortest list that includes each test.

    .. math:: q_i = \operatorname{mean}\{\mathrm{lfdr}_j : \mathrm{lfdr}_j \le \mathrm{lfdr}_i\}

    Parameters
    ----------
    lfdr : array_like
        Local false discovery rates. A NaN stays NaN and is left out of the means.
    counts : array_like, optional
        The positive number of tests that share each rate; one each by default.

    Returns
    -------
    ndarray
        The q-values, in input order. Equal rates get equal q-values.

    Examples
    --------
    >>> qvalues([0.5, 0.1, 0.3])
    array([0.3, 0.1, 0.2])
    """
    lfdr = as_probabilities(lfdr, "local false discovery rates")
    order = _ascending(lfdr)
    ranked = lfdr[order]
    sizes = np.ones(order.size) if counts is None else np.asarray(counts)[order]
    means = np.cumsum(ranked * sizes) / np.cumsum(sizes)
    last_of_tie = np.flatnonzero(np.diff(ranked, append=np.inf))
    result = np.full(lfdr.size, np.nan)
    result[order] = np.minimum(np.repeat(means[last_of_tie], np.diff(last_of_tie, prepend=-1)), ranked)
    return result
