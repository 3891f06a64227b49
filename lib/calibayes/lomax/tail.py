r"""One group's own generalised Pareto posterior, with a shape ξ of either sign.

With :math:`\lambda = \xi/\sigma`, let :math:`T` sum :math:`\ln(1 + \lambda x)` over all values, less that
of their deductibles, and :math:`E` over the :math:`d` uncensored values. The prior is :math:`1/\sigma` times
a standard Cauchy law for ξ, cut at −1. With :math:`g = T/\xi` the posterior is

.. math::

    p(\lambda, g) \propto e^{-E} (\lambda/T)^{d - 1} \cdot \frac{g^{d - 2} e^{-g}}{1 + (T/g)^2},
    \quad g > \max(0, -T),

which is smooth through the exponential law at :math:`\lambda = 0`. The outer integral runs over
:math:`\operatorname{asinh} \ln(1 + \lambda \max x)` and the inner one over :math:`\ln g`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import ArrayLike
from scipy import special

from calibayes.errors import InputError
from calibayes.lomax import quadrature
from calibayes.lomax.distribution import Flags
from calibayes.lomax.groups import LEAST_FOR_A_TAIL, Group, condense
from calibayes.lomax.joint import Cut, Joint, Nodes, Rates, outcomes
from calibayes.results import Floats

_RANGE = np.arcsinh([-30.0, 700.0])  # where 1 + λ max x is a float with some digits
_SCAN = np.linspace(0, 1, 40)
_CORE = np.linspace(0, 1, 7)
_OUTER_DEPTH, _INNER_DEPTH = 21.0, 14.0  # how far the log density falls before a range ends
_FEW_EVENTS = 12
_RULES = {few: legendre.leggauss(32 if few else 16) for few in (True, False)}


class _Rows(NamedTuple):
    """What is known at each rate before the shape is integrated out. y stands for ln(g / (d - 1))."""

    rates: Rates
    offset: Floats  # ln |ξ| + y
    floor: Floats  # the y at which ξ = -1, if λ < 0
    log_weight: Floats


class OwnJoint(Joint):
    """The posterior above. Each probability is an integral over its own event, so keeps its digits."""

    def __init__(self, group: Group) -> None:
        if not group.has_tail:
            raise InputError(
                f"Group {group.name!r} has {group.events} uncensored value, and a tail of its own needs "
                f"{LEAST_FOR_A_TAIL}. Leave it out, or take the risk figures from the shared model."
            )
        self.events, self._power = group.events, group.events - 1
        largest = group.values.max()
        self._log_largest, self._least_deductible = math.log(largest), group.least_deductible / largest
        self._points, self._weights = group.condensed(lambda x: _condense(x / largest))
        self._log_total = 0.0
        self._settle_on(quadrature.panels_between(self._locate()))
        total, panels = quadrature.integrate(self._marginal, self._panels)
        if len(panels) > len(self._panels):
            self._settle_on(panels[np.argsort(panels[:, 0])])
        self._total = float(total[0, 0])

    @cached_property
    def nodes(self) -> Nodes:
        rows, (y, weight) = self._first_rows, self._first_rule
        weight = weight * quadrature.weights_of(self._panels)
        return Nodes(rows.rates, y - rows.offset, weight / weight.sum())

    @cached_property
    def central(self) -> Rates:
        """The rate at the posterior mean of ln(1 + λ max x)."""
        mean = self.nodes.weight.sum(axis=0) @ np.sinh(quadrature.nodes_of(self._panels))
        return self._rates(np.expm1([mean]))

    @property
    def exposure(self) -> Floats:
        return self._power * np.exp(self._first_rows.offset)

    def probability(
        self, event: Callable[[Rates], Cut], tolerance: ArrayLike = quadrature.TOLERANCE
    ) -> Floats:
        def integrands(panels: Floats) -> Floats:
            rows = self._rows_of(panels)
            bound, above, speed = event(rows.rates)
            cut = bound + rows.offset
            y = np.minimum(np.maximum(cut, np.maximum(rows.floor, -300)), 300)
            low, high = np.where(above, y, rows.floor), np.where(above, np.inf, y)
            mass = self._inner(rows.log_weight, rows.offset, low, high)[1].sum(axis=0)
            density = np.where(y == cut, self._density(rows.log_weight, rows.offset, y) * speed, 0)
            return np.array([mass, density])

        return quadrature.integrate(integrands, self._panels, tolerance)[0] / self._total

    def predict(self, log_x: Floats, log_base: float, upper: Flags) -> Floats:
        def integrands(panels: Floats) -> Floats:
            rows = self._rows_of(panels)
            whole = rows.rates.reach(log_x[:, None])
            reach = np.clip(whole - rows.rates.reach(log_base), 1e-300, 1e100)
            # Survival multiplies g by this much in the exponent, which moves the mass of a small chance.
            tilt = np.where(upper[:, None], np.log1p(reach * np.exp(-rows.offset) / self._power), 0)
            y, weight = self._inner(
                rows.log_weight - self._power * tilt, rows.offset + tilt, rows.floor + tilt, np.inf
            )
            hazard = reach * np.exp(y - tilt - rows.offset)
            mass, slope = np.where(
                upper[:, None], [np.ones_like(y), hazard], outcomes(hazard, np.array(False))
            )
            inside = whole < np.inf
            density = (weight * slope).sum(axis=0) * rows.rates.growth(whole) / reach
            return np.array([(weight * mass).sum(axis=0) * (inside | ~upper[:, None]), density * inside])

        return quadrature.integrate(integrands, self._panels)[0] / self._total

    def _locate(self) -> Floats:
        """Cuts that put most panels where the mass is, from ever finer scans of the density's ridge."""
        low, high = _RANGE
        while True:
            points = low + (high - low) * _SCAN
            rows = self._rows(points)
            y = np.maximum(rows.floor, 0)
            ridge = rows.log_weight + self._power * (y - np.expm1(y)) - np.logaddexp(0, 2 * (rows.offset - y))
            first, last = np.flatnonzero(ridge > ridge.max() - _OUTER_DEPTH)[[0, -1]]
            low, high = points[max(first - 1, 0)], points[min(last + 1, len(points) - 1)]
            if last - first > len(points) // 4:
                self._log_total = ridge.max()
                return np.concatenate([_RANGE[:1], low + (high - low) * _CORE, _RANGE[1:]])

    def _rates(self, scaled: Floats) -> Rates:
        """From λ max x."""
        return Rates(np.log(np.abs(scaled)) - self._log_largest, np.sign(scaled))

    def _rows(self, points: Floats) -> _Rows:
        points = np.where(points == 0, 1e-14, points)
        s = np.sinh(points)
        scaled = np.expm1(s)
        total, events = (np.log1p(scaled[:, None] * self._points) @ self._weights).T
        offset = np.log(np.abs(total) / self._power)
        log_weight = s + np.log(np.cosh(points)) - events - self._power * np.log(total / scaled)
        # The prior's σ is the scale at the least deductible, or it would be improper.
        log_weight -= np.log1p(scaled * self._least_deductible) + self._log_total
        return _Rows(self._rates(scaled), offset, np.where(s < 0, offset, -np.inf), log_weight)

    def _rows_of(self, panels: Floats) -> _Rows:
        return self._first_rows if panels is self._panels else self._rows(quadrature.nodes_of(panels))

    def _settle_on(self, panels: Floats) -> None:
        """Keep what every integral over these panels would otherwise compute again."""
        self._panels, self._first_rows = panels, self._rows(quadrature.nodes_of(panels))
        self._first_rule = self._whole(self._first_rows)

    def _marginal(self, panels: Floats) -> Floats:
        _, weight = self._first_rule if panels is self._panels else self._whole(self._rows_of(panels))
        return weight.sum(axis=0)[None, None]

    def _whole(self, rows: _Rows) -> tuple[Floats, Floats]:
        return self._inner(rows.log_weight, rows.offset, rows.floor, np.inf)

    def _density(self, log_weight: Floats, offset: Floats, y: Floats) -> Floats:
        g = np.exp(y)
        exponent = self._power * (y - g) + (log_weight + self._power)
        return np.exp(exponent) / (1 + (np.exp(offset) / g) ** 2)

    def _inner(
        self, log_weight: Floats, offset: Floats, low: Floats, high: ArrayLike
    ) -> tuple[Floats, Floats]:
        """Gauss nodes in y (a new first axis) for the part of a range that holds its mass, and weights."""
        # The prior adds between 0 and 2 to the power of g, so these bounds hold for any T.
        k, depth = self._power, _INNER_DEPTH
        left = np.minimum(np.maximum(low, 0), high)
        b = 2 * k * (1 - np.exp(np.minimum(left, 0))) - depth
        start = np.maximum(low, left - (np.sqrt(b * b + 8 * k * depth) - b) / (2 * k))
        right = np.maximum(low, math.log1p(2 / k))
        g = k * np.exp(right)
        fall = g - (k + 2)
        width = 2 * depth / (fall + np.sqrt(fall * fall + 2 * g * depth))
        half = (
            np.minimum(high, right + np.minimum(width, np.log1p((depth + (k + 2) * width) / g))) - start
        ) / 2
        nodes, weights = _RULES[self.events < _FEW_EVENTS]
        y = start + np.multiply.outer(nodes + 1, half)
        return y, self._density(log_weight, offset, y) * np.multiply.outer(weights, half)


def _condense(shares: Floats) -> tuple[Floats, Floats]:
    """:func:`condense` for shares of the largest value. ln(1 + λx) is smooth in their logits, for any λ."""
    inner = shares[shares < 1]
    logits, weights = condense(special.logit(inner))
    return np.append(special.expit(logits), 1), np.append(weights, len(shares) - len(inner))
