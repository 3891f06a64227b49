"""The sums S(v) = Σ ln(1 + e^v z) of many samples at many nodes v, with few logarithms.

The product of d factors 1 + t z is a polynomial in t with positive coefficients. These are found once for
each sample, one matrix product evaluates them at every node, and one logarithm then serves d values.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from calibayes.lomax.shapes import inverse_softplus, softplus
from calibayes.results import Floats

#: Single or double precision.
Reals = NDArray[np.floating[Any]]

# Coefficients cost d operations a value, and the logarithms left are in proportion to 1/d.
_BEST_DEGREE = 10
_TERMS_AT_ONCE = 100_000


class Sums:
    """S at ascending nodes, for groups of ``size`` values whose ln(1 + z) is about ``mean`` on average."""

    def __init__(self, nodes: Floats, size: int, mean: float, precision: type) -> None:
        self._nodes, self._precision = nodes, precision
        tiny = np.finfo(precision).tiny
        degrees = np.arange(1, _BEST_DEGREE + 1)
        # Few products should overflow.
        reach = degrees * (max(nodes[-1], 0) + mean) + 5 * mean * np.sqrt(degrees)
        # A power of t may underflow only if a coefficient large enough to matter would overflow at the top.
        if nodes[-1] < -nodes[0] / 5:
            reach = np.maximum(reach, -nodes[0] * degrees)
        self._pieces = -(-size // max(int(np.sum(reach < -np.log(tiny))), 1))
        degree = -(-size // self._pieces)
        self._powers: Reals | None = None
        if degree > 1:
            powers = np.exp(nodes[:, None] * degrees[:degree])
            self._powers = np.where(powers < tiny, 0, powers).astype(precision)

    def of(self, log_terms: Reals) -> Reals:
        """S by node and sample, from ln(1 + z) by value and sample."""
        if self._powers is None:
            return _value_by_value(log_terms.astype(self._precision), self._nodes)
        with np.errstate(over="ignore", invalid="ignore"):
            totals = self._by_polynomials(log_terms, self._powers)
        if not (totals[-1].max() < np.inf and totals[0].min() > 0):
            spoilt = ~(np.isfinite(totals[-1]) & (totals[0] > 0))
            totals[:, spoilt] = _value_by_value(log_terms[:, spoilt].astype(self._precision), self._nodes)
        return totals

    def _by_polynomials(self, log_terms: Reals, powers: Reals) -> Reals:
        (size, count), (nodes, degree) = log_terms.shape, powers.shape
        ratios = np.empty((degree * self._pieces, count), self._precision)
        ratios[size:] = 0
        np.expm1(log_terms, out=ratios[:size], dtype=self._precision)
        coefficients = _coefficients(ratios.reshape(degree, self._pieces * count))
        # Without its constant term the polynomial keeps its digits when t z is tiny.
        terms = powers @ coefficients
        np.log1p(terms, out=terms)
        return terms if self._pieces == 1 else terms.reshape(nodes, self._pieces, count).sum(axis=1)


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
        log_ratios = inverse_softplus(log_terms)
    parts = np.array_split(nodes, min(len(nodes), 1 + len(nodes) * log_terms.size // _TERMS_AT_ONCE))
    totals = np.concatenate([softplus(log_ratios + part[:, None, None]).sum(axis=1) for part in parts])
    return np.maximum(totals, np.finfo(log_terms.dtype).tiny).astype(log_terms.dtype)
