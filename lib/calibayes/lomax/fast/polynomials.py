"""The sums S(v) = Σ ln(1 + e^v z) of many samples at many nodes v, with few logarithms.

The product of d factors 1 + t z is a polynomial in t with positive coefficients. These are found once for
each sample, one matrix product evaluates them at every node, and one logarithm then serves d values.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from calibayes.lomax.shapes import softplus
from calibayes.results import Floats

#: Single or double precision.
Reals = NDArray[np.floating[Any]]

# Coefficients cost d operations a value, and the logarithms left are in proportion to 1/d.
_BEST_DEGREE = 15
_TERMS_AT_ONCE = 100_000


def sums(log_terms: Reals, nodes: Floats) -> Reals:
    """S at each ascending node (rows) for each sample (columns), in the precision of ``log_terms``.

    These are ln(1 + z), by value (rows) and sample.
    """
    room = -np.log(np.finfo(log_terms.dtype).tiny)
    # No power of t may underflow, and few products should overflow.
    degree = int(room / max(-nodes[0], nodes[-1] + 3 * log_terms.mean(), room / _BEST_DEGREE))
    if degree < 2:
        return _value_by_value(log_terms, nodes)
    with np.errstate(over="ignore", invalid="ignore"):
        totals = _by_polynomials(log_terms, nodes, degree)
    spoilt = ~(np.isfinite(totals[-1]) & (totals[0] > 0))
    if spoilt.any():
        totals[:, spoilt] = _value_by_value(log_terms[:, spoilt], nodes)
    return totals


def _by_polynomials(log_terms: Reals, nodes: Floats, highest_degree: int) -> Reals:
    size, count = log_terms.shape
    pieces = -(-size // highest_degree)
    degree = -(-size // pieces)
    ratios = np.empty((degree * pieces, count), log_terms.dtype)
    np.expm1(log_terms, out=ratios[:size])
    ratios[size:] = 0
    powers = np.exp(nodes[:, None] * np.arange(1, degree + 1)).astype(log_terms.dtype)
    # Without its constant term the polynomial keeps its digits when t z is tiny.
    terms = powers @ _coefficients(ratios.reshape(degree, pieces * count))
    np.log1p(terms, out=terms)
    return terms.reshape(len(nodes), pieces, count).sum(axis=1)


def _coefficients(ratios: Reals) -> Reals:
    """Overwrite each column z with the coefficients of t, t², ... in Π (1 + t z)."""
    scratch = np.empty_like(ratios)
    for done in range(1, len(ratios)):
        raised = np.multiply(ratios[:done], ratios[done], out=scratch[:done])
        ratios[0] += ratios[done]
        ratios[1:done] += raised[:-1]
        ratios[done] = raised[-1]
    return ratios


def _value_by_value(log_terms: Reals, nodes: Floats) -> Reals:
    """The same sums, for values too extreme to multiply."""
    with np.errstate(divide="ignore"):
        log_ratios = log_terms + np.log(-np.expm1(-log_terms))
    parts = np.array_split(nodes, min(len(nodes), 1 + len(nodes) * log_terms.size // _TERMS_AT_ONCE))
    totals = np.concatenate([softplus(log_ratios + part[:, None, None]).sum(axis=1) for part in parts])
    return np.maximum(totals, np.finfo(log_terms.dtype).tiny).astype(log_terms.dtype)
