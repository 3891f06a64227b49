r"""The integral over all the shapes at a given rate, in time linear in the number of groups.

Given the rate, the data enter only through :math:`S_g = \sum \ln(1 + \lambda x)`, and the shapes would be
independent but for the prior's factor :math:`z^c`, where :math:`z = \sum n_g w(\alpha_g)`. The identity

.. math:: z^c = \frac{z^m}{\Gamma(m - c)} \int_0^\infty t^{m - c - 1} e^{-tz}\,dt, \quad m = \lceil c \rceil

makes them independent at each :math:`t`, where the moments of :math:`z` follow from cumulants, which add.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from calibayes.errors import InputError
from calibayes.lomax.priors import NEARLY_IMPROPER, Prior, log_information
from calibayes.results import Floats

DEPTH = 21.0  # errors are of the order of exp(-DEPTH)
_MAX_SPREAD = 600.0  # of ln z within a row, so that t z stays finite
_MAX_NODES = 1200
_BLOCK = 1 << 17  # array elements that fit in cache


class GroupShape:
    """One group's shape at each of several rates (rows), before the groups are coupled.

    The nodes are a lattice in ``ln(shape * S)``, whose law barely changes from row to row.
    """

    def __init__(
        self, size: int, log_sum: Floats, prior: Prior, depth: float = DEPTH, refinement: int = 1
    ) -> None:
        power = size - prior.a + 1
        self.lattice = _lattice(power, float(log_sum.min()), prior, depth, refinement)
        self.log_shape = self.lattice - log_sum[:, None]
        log_weight = power * self.lattice - np.exp(self.lattice) + prior.b * softplus(self.log_shape)
        peak = log_weight.max(axis=1, keepdims=True)
        weight = np.exp(log_weight - peak)
        total = weight.sum(axis=1, keepdims=True)
        self.weight = weight / total
        step = self.lattice[1] - self.lattice[0]
        self.log_total = (peak + np.log(total * step))[:, 0] - power * log_sum
        self.log_term = math.log(size) + log_information(self.log_shape)


class ShapeIntegral:
    """The integral over the shapes at each of several rates (rows).

    Parameters
    ----------
    sizes
        Each group's number of uncensored values.
    log_sums
        ``ln S`` by group and row.
    """

    def __init__(self, sizes: Sequence[int], log_sums: Floats, prior: Prior, depth: float = DEPTH) -> None:
        self.sizes, self.log_sums, self.prior, self.depth = sizes, log_sums, prior, depth
        self._order = math.ceil(prior.c)
        groups = [GroupShape(n, log_sum, prior, depth) for n, log_sum in zip(sizes, log_sums, strict=True)]
        # z is measured in units of its largest value in each row.
        self._log_unit = np.logaddexp.reduce([group.log_term.max(axis=1) for group in groups])
        log_least = np.logaddexp.reduce([group.log_term.min(axis=1) for group in groups])
        spread = min(float((self._log_unit - log_least).max()), _MAX_SPREAD)
        self._t, self._t_weight = _laplace_rule(self._order - prior.c, spread, depth)
        self._cumulants = np.zeros((self._order + 1, len(self._log_unit), len(self._t)))
        for group in groups:
            self._cumulants += self._tilted_cumulants(group)
        mean_power = _moments(self._cumulants)[-1] @ self._t_weight
        self.log_value: Floats = (
            sum(group.log_total for group in groups) + prior.c * self._log_unit + np.log(mean_power)
        )

    def conditional(self, index: int, refinement: int) -> tuple[GroupShape, Floats]:
        """One group's nodes, and their posterior probabilities in each row with the coupling included."""
        size, log_sum = self.sizes[index], self.log_sums[index]
        own = self._tilted_cumulants(GroupShape(size, log_sum, self.prior, self.depth))
        others = np.stack(_moments(self._cumulants - own), axis=-1) * self._t_weight[:, None]
        group = GroupShape(size, log_sum, self.prior, self.depth, refinement)
        term = np.exp(group.log_term - self._log_unit[:, None])
        powers = np.arange(self._order, -1, -1)
        weight = group.weight.copy()
        for rows in self._blocks(term):
            binomial = special.binom(self._order, powers) * term[rows, :, None] ** powers
            weight[rows] *= (self._decay(term[rows]) @ others[rows] * binomial).sum(axis=-1)
        weight = np.maximum(weight, 0)
        return group, weight / weight.sum(axis=1, keepdims=True)

    def _tilted_cumulants(self, group: GroupShape) -> Floats:
        """ln E exp(-t z) for one group's term z, then the cumulants of z under that tilt."""
        term = np.exp(group.log_term - self._log_unit[:, None])
        weighted = np.stack([group.weight * term**j for j in range(self._order + 1)], axis=1)
        raw = np.concatenate([weighted[rows] @ self._decay(term[rows]) for rows in self._blocks(term)])
        mass = np.maximum(raw[:, 0], np.finfo(float).tiny)
        moments = raw.transpose(1, 0, 2) / mass
        cumulants = [np.log(mass)]
        for n in range(1, self._order + 1):
            lower = sum(math.comb(n - 1, j - 1) * cumulants[j] * moments[n - j] for j in range(1, n))
            cumulants.append(moments[n] - lower)
        return np.array(cumulants)

    def _decay(self, term: Floats) -> Floats:
        exponent = np.multiply.outer(term, -self._t)
        # Results near underflow are negligible, and many times slower to compute.
        return np.exp(np.maximum(exponent, -300.0, out=exponent), out=exponent)

    def _blocks(self, term: Floats) -> list[slice]:
        rows = max(1, _BLOCK // (term.shape[1] * len(self._t)))
        return [slice(start, start + rows) for start in range(0, len(term), rows)]


def log_inner(log_sums: Floats, sizes: Sequence[int], prior: Prior, depth: float = DEPTH) -> Floats:
    r"""The logarithm of the integral over the shapes, for ``ln S`` given by group (first axis).

    .. math::

        \int \prod_g \alpha_g^{n_g - a} (1 + \alpha_g)^b e^{-\alpha_g S_g}
        \Bigl[\sum_g n_g w(\alpha_g)\Bigr]^c d\alpha
    """
    flat = np.reshape(log_sums, (len(sizes), -1))
    rows = max(1, _BLOCK // len(sizes))
    blocks = [flat[:, start : start + rows] for start in range(0, flat.shape[1], rows)]
    values = [ShapeIntegral(sizes, block, prior, depth).log_value for block in blocks]
    return np.concatenate(values).reshape(np.shape(log_sums)[1:])


def softplus(x: Floats) -> Floats:
    """ln(1 + exp(x)), several times faster than ``numpy.logaddexp``."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def inverse_softplus(x: NDArray[Any]) -> NDArray[Any]:
    """ln(exp(x) - 1), without overflow."""
    return x + np.log(-np.expm1(-x))


def log_softplus(x: Floats) -> Floats:
    """ln ln(1 + exp(x)), without underflow."""
    held = np.maximum(x, -40)
    return np.log(softplus(held)) + (x - held)


def _moments(cumulants: Floats) -> list[Floats]:
    """E z^j exp(-t z) for each order j, from the tilted cumulants."""
    moments = [np.exp(cumulants[0])]
    for n in range(1, len(cumulants)):
        terms = [math.comb(n - 1, j - 1) * cumulants[j] * moments[n - j] for j in range(1, n + 1)]
        moments.append(np.sum(terms, axis=0))
    return moments


def _lattice(power: float, least_log_sum: float, prior: Prior, depth: float, refinement: int) -> Floats:
    """Trapezoid nodes for the logarithm of a gamma variate, wide enough for any tilt that the prior adds."""
    tail = math.exp(-depth - 2)

    def lowest(k: float) -> float:
        if k < 1:
            return (math.log(tail) + math.lgamma(k + 1)) / k if k > 0 else -math.inf
        return math.log(special.gammaincinv(k, tail))

    # The prior can cancel the decay among shapes above one, but never below one.
    # A lone group's own factor w^c adds to the decay there, which matters only if it has none.
    decay = power if power > 0 else power + prior.c
    low = max(
        lowest(min(decay, power + prior.b - 2 * prior.c)), min(least_log_sum, 0) + lowest(min(decay, 1))
    )
    highest = power + max(prior.b, 0) + prior.c
    high = math.log(special.gammainccinv(highest, tail))
    step = 2 * math.pi / math.sqrt(2 * depth * max(highest - 1, 1) + depth**2 / 2) / refinement
    if high - low > _MAX_NODES * step * refinement:
        raise InputError(NEARLY_IMPROPER)
    return high - step * np.arange(math.ceil((high - low) / step), -1, -1)


def _laplace_rule(power: float, spread: float, depth: float) -> tuple[Floats, Floats]:
    """Nodes and weights with sum(weight * exp(-t z)) = z^-power for exp(-spread) <= z <= 1."""
    if power == 0:
        return np.zeros(1), np.ones(1)
    step = 10.5 / (depth + 2)
    x = np.arange(-math.log(depth / power), math.log(depth) + spread + step, step)
    log_t = x - np.exp(-x)  # compresses the long tail towards t = 0
    return np.exp(log_t), step * (1 + np.exp(-x)) * np.exp(power * log_t) / math.gamma(power)
