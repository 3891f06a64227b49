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
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import ArrayLike, NDArray
from scipy import special

from calibayes.errors import InputError
from calibayes.lomax import quadrature
from calibayes.lomax.distribution import Flags
from calibayes.lomax.groups import LEAST_FOR_A_TAIL, Group
from calibayes.lomax.joint import Cut, Joint, Nodes, Rates, outcomes
from calibayes.results import Floats
from calibayes.sums import condense

_RANGE = np.arcsinh([-30.0, 700.0])  # where 1 + λ max x is a float with some digits
_APART = 16.0  # the ranges of a batch's samples lie this far apart along the outer integral's axis
_SCAN = np.linspace(0, 1, 40)
_CORE = np.linspace(0, 1, 7)
_OUTER_DEPTH, _INNER_DEPTH = 21.0, 14.0  # how far the log density falls before a range ends
_FEW_EVENTS = 12
_WORTH_CONDENSING = 400  # values
_RULES = {few: legendre.leggauss(32 if few else 16) for few in (True, False)}


class _Rows(NamedTuple):
    """What is known at each rate before the shape is integrated out. y stands for ln(g / (d - 1))."""

    rates: Rates
    offset: Floats  # ln |ξ| + y
    floor: Floats  # the y at which ξ = -1, if λ < 0
    log_weight: Floats
    power: Floats  # d - 1


class OwnJoint(Joint):
    """The posterior above. Each probability is an integral over its own event, so keeps its digits.

    Simulations pass a batch of samples, since one sample's time is mostly Python's overhead. A batch offers
    only :meth:`probability`, which gives each point's figures for one sample after another.
    """

    def __init__(self, *samples: Group) -> None:
        condensed, constants = [], []
        for group in samples:
            if not group.has_tail:
                raise InputError(
                    f"Group {group.name!r} has {group.events} uncensored value, and a tail of its own needs "
                    f"{LEAST_FOR_A_TAIL}. Leave it out, or take the risk figures from the shared model."
                )
            largest = group.values.max()
            condensed.append(group.condensed(partial(_condense, largest)))
            constants.append((group.events - 1, math.log(largest), group.least_deductible / largest, 0))
        self._constants = np.array(constants).T
        self._rule = _RULES[self._constants[0].min() + 1 < _FEW_EVENTS]
        self._points = np.zeros((len(samples), 1, max(len(points) for points, _ in condensed)))
        self._weights = np.zeros((len(samples), self._points.shape[-1], 2))
        for index, (points, weights) in enumerate(condensed):
            self._points[index, 0, : len(points)], self._weights[index, : len(points)] = points, weights
        self._settle_on(quadrature.panels_between(self._locate()))
        total, panels = quadrature.integrate(self._marginal, self._panels, membership=self._membership)
        if len(panels) > len(self._panels):
            self._settle_on(panels[np.argsort(panels[:, 0])])
        self._totals = total[0, 0]

    @cached_property
    def nodes(self) -> Nodes:
        rows, (y, weight) = self._first_rows, self._first_rule
        weight = weight * quadrature.weights_of(self._panels)
        return Nodes(rows.rates, y - rows.offset, weight / weight.sum())

    @cached_property
    def central(self) -> Rates:
        """The rate at the posterior mean of ln(1 + λ max x)."""
        mean = self.nodes.weight.sum(axis=0) @ np.sinh(quadrature.nodes_of(self._panels))
        return _rates(np.expm1([mean]), self._constants[1])

    @property
    def exposure(self) -> Floats:
        return self._first_rows.power * np.exp(self._first_rows.offset)

    def probability(
        self, event: Callable[[Rates], Cut], tolerance: ArrayLike = quadrature.TOLERANCE
    ) -> Floats:
        def integrands(panels: Floats) -> Floats:
            rows = self._rows_of(panels)
            bound, above, speed = event(rows.rates)
            cut = bound + rows.offset
            y = np.minimum(np.maximum(cut, np.maximum(rows.floor, -300)), 300)
            low, high = np.where(above, y, rows.floor), np.where(above, np.inf, y)
            mass = self._inner(rows, low, high)[1].sum(axis=0)
            density = np.where(y == cut, self._density(rows, y) * speed, 0)
            return np.array([mass, density])

        return self._integrate(integrands, tolerance)

    def predict(self, log_x: Floats, log_base: float, upper: Flags) -> Floats:
        def integrands(panels: Floats) -> Floats:
            rows = self._rows_of(panels)
            whole = rows.rates.reach(log_x[:, None])
            reach = np.clip(whole - rows.rates.reach(log_base), 1e-300, 1e100)
            # Survival multiplies g by this much in the exponent, which moves the mass of a small chance.
            tilt = np.where(upper[:, None], np.log1p(reach * np.exp(-rows.offset) / rows.power), 0)
            tilted = rows._replace(log_weight=rows.log_weight - rows.power * tilt, offset=rows.offset + tilt)
            y, weight = self._inner(tilted, rows.floor + tilt, np.inf)
            hazard = reach * np.exp(y - tilt - rows.offset)
            mass, slope = np.where(
                upper[:, None], [np.ones_like(y), hazard], outcomes(hazard, np.array(False))
            )
            inside = whole < np.inf
            density = (weight * slope).sum(axis=0) * rows.rates.growth(whole) / reach
            return np.array([(weight * mass).sum(axis=0) * (inside | ~upper[:, None]), density * inside])

        return self._integrate(integrands)

    def _integrate(
        self, integrands: Callable[[Floats], Floats], tolerance: ArrayLike = quadrature.TOLERANCE
    ) -> Floats:
        integrals = quadrature.integrate(integrands, self._panels, tolerance, self._membership)[0]
        return (integrals / self._totals).reshape(2, -1)

    def _membership(self, panels: Floats) -> Floats:
        return 1.0 * (_owners(panels)[:, None] == np.arange(len(self._points)))

    def _locate(self) -> Floats:
        """For each sample, cuts that put most panels where the mass is, from ever finer scans of a ridge."""
        active = np.arange(len(self._points))
        whole = _RANGE + _APART * active[:, None]
        ends, peaks, last_point = whole.copy(), np.zeros(len(active)), len(_SCAN) - 1
        while len(active):
            low, span = ends[active, :1], np.diff(ends[active])
            rows = self._rows(low + span * _SCAN)
            y = np.maximum(rows.floor, 0)
            ridge = rows.log_weight + rows.power * (y - np.expm1(y)) - np.logaddexp(0, 2 * (rows.offset - y))
            ridge = ridge.reshape(len(active), -1)
            peaks[active] = ridge.max(axis=1)
            high = ridge > peaks[active, None] - _OUTER_DEPTH
            first, last = high.argmax(axis=1), last_point - high[:, ::-1].argmax(axis=1)
            ends[active] = low + span * _SCAN.take([first - 1, last + 1], mode="clip").T
            active = active[last - first <= len(_SCAN) // 4]
        self._constants[3] = peaks
        return np.hstack([whole[:, :1], ends[:, :1] + np.diff(ends) * _CORE, whole[:, 1:]])

    def _rows(self, points: Floats) -> _Rows:
        """The points come as a table, each row of which belongs to one sample."""
        owners = _owners(points)
        power, log_largest, deductible, log_peak = self._constants[:, owners.repeat(points.shape[1])]
        own = (points - _APART * owners[:, None]).ravel()
        own[own == 0] = 1e-14
        s = np.sinh(own)
        scaled = np.expm1(s)
        terms = scaled.reshape(*points.shape, 1) * self._points[owners]
        total, events = (np.log1p(terms, out=terms) @ self._weights[owners]).reshape(-1, 2).T
        offset = np.log(np.abs(total) / power)
        log_weight = s + np.log(np.cosh(own)) - events - power * np.log(total / scaled)
        # The prior's σ is the scale at the least deductible, or it would be improper.
        log_weight -= np.log1p(scaled * deductible) + log_peak
        return _Rows(_rates(scaled, log_largest), offset, np.where(s < 0, offset, -np.inf), log_weight, power)

    def _rows_of(self, panels: Floats) -> _Rows:
        return self._first_rows if panels is self._panels else self._at_nodes(panels)

    def _at_nodes(self, panels: Floats) -> _Rows:
        return self._rows(quadrature.nodes_of(panels).reshape(len(panels), -1))

    def _settle_on(self, panels: Floats) -> None:
        """Keep what every integral over these panels would otherwise compute again."""
        self._panels, self._first_rows = panels, self._at_nodes(panels)
        self._first_rule = self._whole(self._first_rows)

    def _marginal(self, panels: Floats) -> Floats:
        _, weight = self._first_rule if panels is self._panels else self._whole(self._at_nodes(panels))
        return weight.sum(axis=0)[None, None]

    def _whole(self, rows: _Rows) -> tuple[Floats, Floats]:
        return self._inner(rows, rows.floor, np.inf)

    def _density(self, rows: _Rows, y: Floats) -> Floats:
        g = np.exp(y)
        exponent = rows.power * (y - g) + (rows.log_weight + rows.power)
        return np.exp(exponent) / (1 + (np.exp(rows.offset) / g) ** 2)

    def _inner(self, rows: _Rows, low: Floats, high: ArrayLike) -> tuple[Floats, Floats]:
        """Gauss nodes in y (a new first axis) for the part of a range that holds its mass, and weights."""
        # The prior adds between 0 and 2 to the power of g, so these bounds hold for any T.
        k, depth = rows.power, _INNER_DEPTH
        left = np.minimum(np.maximum(low, 0), high)
        b = 2 * k * (1 - np.exp(np.minimum(left, 0))) - depth
        start = np.maximum(low, left - (np.sqrt(b * b + 8 * k * depth) - b) / (2 * k))
        right = np.maximum(low, np.log1p(2 / k))
        g = k * np.exp(right)
        fall = g - (k + 2)
        width = 2 * depth / (fall + np.sqrt(fall * fall + 2 * g * depth))
        half = (
            np.minimum(high, right + np.minimum(width, np.log1p((depth + (k + 2) * width) / g))) - start
        ) / 2
        nodes, weights = self._rule
        y = start + np.multiply.outer(nodes + 1, half)
        return y, self._density(rows, y) * np.multiply.outer(weights, half)


def _owners(points: Floats) -> NDArray[np.intp]:
    """Which sample of a batch each row of points belongs to."""
    return np.rint(points[:, 0] / _APART).astype(np.intp)


def _rates(scaled: Floats, log_largest: Floats) -> Rates:
    """From λ max x."""
    return Rates(np.log(np.abs(scaled)) - log_largest, np.sign(scaled))


def _condense(largest: float, amounts: Floats) -> tuple[Floats, Floats]:
    """:func:`condense` for shares of the largest value. ln(1 + λx) is smooth in their logits, for any λ."""
    shares = amounts / largest
    if len(shares) < _WORTH_CONDENSING:
        return shares, np.ones(len(shares))
    inner = shares[shares < 1]
    logits, weights = condense(special.logit(inner))
    return np.append(special.expit(logits), 1), np.append(weights, len(shares) - len(inner))
