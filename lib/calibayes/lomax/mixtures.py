"""Posterior laws that mix over the rate: a group's shape, functions of it, and its next value."""

from __future__ import annotations

from functools import cached_property, lru_cache

import numpy as np
from scipy import special

from calibayes.lomax.distribution import Law, invert
from calibayes.lomax.shapes import ShapeIntegral, log_softplus
from calibayes.results import Floats

_SUBDIVISION = 6
_FLOAT_RANGE = 760.0  # of a logarithm


class Joint:
    """The joint posterior of the rate (rows) and one group's shape (columns), as weighted nodes."""

    def __init__(self, log_rate: Floats, row_weight: Floats, integral: ShapeIntegral, index: int) -> None:
        # Interpolating a density takes twice the nodes that integrating it does.
        group, self._conditional = integral.conditional(index, refinement=2)
        self.log_rate, self.row_weight = log_rate[:, None], row_weight
        self.log_shape = group.log_shape
        self.weight = row_weight[:, None] * self._conditional

    @cached_property
    def table(self) -> tuple[Floats, Floats, Floats]:
        """On a finer lattice: the log shape, its CDF in each row, and that CDF's slope by column."""
        to_cdf, to_slope = _sinc_matrices(self.log_shape.shape[1])
        step = (self.log_shape[0, 1] - self.log_shape[0, 0]) / _SUBDIVISION
        log_shape = self.log_shape[:, :1] + step * np.arange(to_cdf.shape[1])
        return log_shape, self._conditional @ to_cdf, self._conditional @ to_slope


class Derived(Law):
    """The law of a quantity that rises with the shape, from its values on a joint posterior's table."""

    def __init__(self, joint: Joint, values: Floats) -> None:
        self._joint, self._values = joint, values
        self.cost = 8 * len(values)

    def _cdf_and_pdf(self, at: Floats) -> tuple[Floats, Floats]:
        _, cdf, slope = self._joint.table
        rows, columns = self._values.shape
        values, at = self._values.ravel(), at[:, None]
        cell = np.tile(np.arange(rows) * columns, (len(at), 1))
        span = columns - 1
        while span > 1:  # a binary search in every row at once
            half = span // 2
            cell += half * (values[cell + half] <= at)
            span -= half
        gap = np.maximum(values[cell + 1] - values[cell], 1e-200)
        x = np.clip(at - values[cell], 0, gap) / gap
        # A cubic through the CDF and its slope at both ends of the cell.
        base, d0, d1 = cdf.take(cell), slope.take(cell), slope.take(cell + 1)
        rise = cdf.take(cell + 1) - base
        square, cube = 3 * rise - 2 * d0 - d1, d0 + d1 - 2 * rise
        inside = (at >= self._values[:, 0]) & (at < self._values[:, -1])
        below = np.where(inside, base + x * (d0 + x * (square + x * cube)), at >= self._values[:, -1])
        density = np.where(inside, (d0 + x * (2 * square + 3 * x * cube)) / gap, 0)
        weight = self._joint.row_weight / self._joint.row_weight.sum()
        return np.clip(below @ weight, 0, 1), np.maximum(density @ weight, 0)

    def _quantile(self, probability: Floats) -> Floats:
        coarse = self._values[:, ::_SUBDIVISION].ravel()
        order = np.argsort(coarse)
        weight = self._joint.weight.ravel()[order]
        start = np.interp(probability, np.cumsum(weight) - weight / 2, coarse[order])
        return invert(self._cdf_and_pdf, probability, start, coarse[order[0]], coarse[order[-1]])


class LogPredictive(Law):
    """The law of the logarithm of a group's next value: a mixture of Lomax laws."""

    def __init__(self, joint: Joint) -> None:
        self._log_rate, self._log_shape = joint.log_rate[:, 0], joint.log_shape[:, ::2]
        self._weight = joint.weight[:, ::2] / joint.weight[:, ::2].sum()
        self.cost = self._weight.size

    def _cdf_and_pdf(self, at: Floats) -> tuple[Floats, Floats]:
        z = at[:, None] + self._log_rate
        log_reach = log_softplus(z)
        hazard = np.exp(np.minimum(log_reach[..., None] + self._log_shape, 5))
        failed = -np.expm1(-hazard)
        elasticity = np.exp(special.log_expit(z) - log_reach)
        density = ((self._weight * hazard * np.exp(-hazard)).sum(axis=-1) * elasticity).sum(axis=-1)
        return np.minimum(failed.reshape(len(at), -1) @ self._weight.ravel(), 1), density

    def _quantile(self, probability: Floats) -> Floats:
        start = np.full_like(probability, -self._log_rate[self._weight.sum(axis=1).argmax()])
        return invert(self._cdf_and_pdf, probability, start, -_FLOAT_RANGE, _FLOAT_RANGE)


@lru_cache(maxsize=8)
def _sinc_matrices(nodes: int) -> tuple[Floats, Floats]:
    """Turn trapezoid weights into the CDF and its slope on a finer lattice, by sinc interpolation."""
    offsets = np.arange((nodes - 1) * _SUBDIVISION + 1) / _SUBDIVISION - np.arange(nodes)[:, None]
    return 0.5 + special.sici(np.pi * offsets)[0] / np.pi, np.sinc(offsets) / _SUBDIVISION
