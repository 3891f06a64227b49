"""A smooth density on the real line, resolved by adaptive Gauss–Legendre panels."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import ArrayLike, NDArray

from calibayes.errors import InputError
from calibayes.lomax.distribution import Flags, Law, invert
from calibayes.lomax.priors import NEARLY_IMPROPER
from calibayes.lomax.quadrature import panels_between
from calibayes.results import Floats

_ORDER = 20
_NODES, _WEIGHTS = legendre.leggauss(_ORDER)
_TO_SERIES = np.linalg.inv(legendre.legvander(_NODES, _ORDER - 1)).T
_TO_INTEGRAL = _TO_SERIES @ legendre.legval(_NODES, legendre.legint(np.eye(_ORDER), lbnd=-1))
_CHECK_NODES, _CHECK_WEIGHTS = legendre.leggauss(2 * _ORDER)
_TO_CHECK = _TO_SERIES @ legendre.legvander(_CHECK_NODES, _ORDER - 1).T
_BARYCENTRIC = (-1.0) ** np.arange(_ORDER) * np.sqrt((1 - _NODES**2) * _WEIGHTS)
_TOLERANCE = 2e-9
_NEGLIGIBLE = 1e-12
_STRETCH = 2.0
_MAX_REACH = 600.0  # sinh overflows soon after
_MAX_ROUNDS = 100

# Gives a log density in two parts: one directly, and one by its slope.
LogDensity = Callable[[Floats], tuple[Floats, Floats]]


def _panel_nodes(edges: Floats) -> Floats:
    """The Gauss nodes of each panel, from rows of (start, end)."""
    return edges[:, :1] + np.diff(edges) * (_NODES + 1) / 2


def _cumulative(slope: Floats, half_widths: Floats) -> Floats:
    """Integrate from the left, at every node of consecutive panels (the last two axes)."""
    slope = slope * half_widths[:, None]
    totals = slope @ _WEIGHTS
    return slope @ _TO_INTEGRAL + (np.cumsum(totals, axis=-1) - totals)[..., None]


class Density(Law):
    """A normalised density, held as polynomials for its logarithm in s, where u = centre + 2 sinh(s).

    The substitution turns tails that fall like a power of u into exponential ones.
    Panels are split, and new ones added at the ends, until what they could hide is negligible.
    """

    block = 512

    def __init__(self, log_density: LogDensity, centre: float, low: float, high: float) -> None:
        self._centre = centre
        first, last = self._to_s(np.array([low, high]))
        pending = panels_between(np.linspace(first, last, int(np.ceil(last - first)) + 1))
        edges, parts = np.empty((0, 2)), np.empty((0, 2, _ORDER))
        for _ in range(_MAX_ROUNDS):
            edges = np.concatenate([edges, pending])
            parts = np.concatenate([parts, self._evaluate(log_density, pending)])
            order = np.argsort(edges[:, 0])
            edges, parts = edges[order], parts[order]
            logs = parts[:, 0] + _cumulative(parts[:, 1], np.diff(edges)[:, 0] / 2)
            rough, pending = _refinements(edges, logs)
            if not len(pending) or np.abs(pending).max() > _MAX_REACH:
                break
            edges, parts = edges[~rough], parts[~rough]
        if len(pending):
            raise InputError(NEARLY_IMPROPER)
        self._edges, self._half = edges, np.diff(edges)[:, 0] / 2
        peak = logs.max()
        logs -= peak
        masses = np.exp(logs) @ _WEIGHTS * self._half
        self._logs = logs - np.log(masses.sum())
        self._below = np.concatenate([[0], np.cumsum(masses)]) / masses.sum()
        self._above = np.concatenate([np.cumsum(masses[::-1])[::-1], [0]]) / masses.sum()
        self.log_total = float(peak + np.log(masses.sum()))

    def mass_and_pdf(self, at: Floats, upper: Flags) -> Floats:
        s = self._to_s(at)
        inside = np.clip(s, self._edges[0, 0], self._edges[-1, 1])
        panel = np.searchsorted(self._edges[:-1, 1], inside)
        x = (inside - self._edges[panel, 0]) / self._half[panel] - 1
        mass, height = self._within(panel, x, np.where(upper, 1.0, -1.0))
        mass += np.where(upper, self._above[panel + 1], self._below[panel])
        pdf = height / (_STRETCH * np.cosh(inside))
        return np.where(s == inside, [mass, pdf], [(s < inside) == upper, 0 * pdf])

    def _quantile(self, probability: Floats) -> Floats:
        steps = np.exp(self._logs) * _WEIGHTS * self._half[:, None]
        nodes = _panel_nodes(self._edges).ravel()
        start = np.interp(probability, np.cumsum(steps) - steps.ravel() / 2, nodes)

        def in_s(s: Floats, upper: Flags) -> Floats:
            mass, pdf = self.mass_and_pdf(self._to_u(s), upper)
            return np.array([mass, pdf * _STRETCH * np.cosh(s)])

        return self._to_u(invert(in_s, probability, start, self._edges[0, 0], self._edges[-1, 1]))

    def panels(self) -> Floats:
        """The ends, in u, of the panels that hold all but a negligible mass."""
        return self._to_u(self._edges[self._matter()])

    def rule(self, pieces: ArrayLike = 1) -> tuple[Floats, Floats]:
        """Nodes and probabilities for expectations, with each of `panels` cut into so many pieces."""
        edges = self._edges[self._matter()]
        counts = np.broadcast_to(pieces, len(edges))
        cuts = np.concatenate(
            [np.linspace(a, b, n + 1)[:-1] for (a, b), n in zip(edges, counts, strict=True)]
        )
        edges = panels_between(np.append(cuts, edges[-1, 1]))
        s = _panel_nodes(edges)
        u = self._to_u(s).ravel()
        weight = self.pdf(u) * (np.cosh(s) * np.diff(edges) * _WEIGHTS).ravel()
        weight /= weight.sum()
        keep = weight > _NEGLIGIBLE / 10
        return u[keep], weight[keep]

    def _matter(self) -> NDArray[np.bool_]:
        return (self._below[1:] > _NEGLIGIBLE) & (self._below[:-1] < 1 - _NEGLIGIBLE)

    def _within(self, panel: NDArray[np.intp], x: Floats, end: Floats) -> tuple[Floats, Floats]:
        """The mass between a panel's local coordinate x and its end at ±1, and the density in s at x."""
        points = (x - end)[:, None] * np.append((_NODES + 1) / 2, 1) + end[:, None]
        gaps = points[..., None] - _NODES
        ratios = _BARYCENTRIC / np.where(gaps == 0, 1e-100, gaps)
        height = np.exp((ratios @ self._logs[panel, :, None])[..., 0] / ratios.sum(axis=-1))
        return height[:, :-1] @ _WEIGHTS * self._half[panel] * np.abs(x - end) / 2, height[:, -1]

    def _evaluate(self, log_density: LogDensity, edges: Floats) -> Floats:
        s = _panel_nodes(edges)
        value, slope = (part.reshape(s.shape) for part in log_density(self._to_u(s).ravel()))
        jacobian = _STRETCH * np.cosh(s)
        return np.stack([value + np.log(jacobian), slope * jacobian], axis=1)

    def _to_s(self, u: Floats) -> Floats:
        return np.arcsinh((u - self._centre) / _STRETCH)

    def _to_u(self, s: Floats) -> Floats:
        return self._centre + _STRETCH * np.sinh(s)


def _refinements(edges: Floats, logs: Floats) -> tuple[NDArray[np.bool_], Floats]:
    """Which panels are too rough, and the panels to evaluate next."""
    # Large samples give large log densities, whose rounding error no splitting can remove.
    tolerance = max(_TOLERANCE, 2e-15 * abs(logs.max()))
    logs = logs - logs.max()
    half = np.diff(edges)[:, 0] / 2
    height = np.exp(logs)
    mass = height @ _WEIGHTS * half
    check = np.exp(np.minimum(logs @ _TO_CHECK, 100)) @ _CHECK_WEIGHTS * half
    wobble = np.abs(logs @ _TO_SERIES[:, -2:]).max(axis=1)
    rough = np.abs(mass - check) + wobble * np.maximum(mass, check) > tolerance * mass.sum()
    cuts = edges[rough, :1] + 2 * half[rough, None] * np.linspace(0, 1, 4)
    cuts[:, -1] = edges[rough, 1]
    pending = [panels_between(cuts)]
    first, last = edges[0, 0], edges[-1, 1]
    if height[0, 0] > _TOLERANCE * mass.sum():
        pending.append(np.array([[first - 0.5, first]]))
    if height[-1, -1] > _NEGLIGIBLE * mass.sum():
        pending.append(np.array([[last, 1.6 * last]]))
    return rough, np.concatenate(pending)
