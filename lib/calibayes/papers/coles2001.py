"""The generalised Pareto posterior by brute force, in Coles's parameters and with no code of the library."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import integrate, special

from calibayes.results import Floats

#: A function of ξ and σ.
Figure = Callable[[Floats, Floats], Floats]

_DEPTH = 24.0


def log_sf(x: ArrayLike, xi: Floats, sigma: Floats) -> Floats:
    """The logarithm of the chance of more than x."""
    with np.errstate(divide="ignore"):
        return -np.log1p(np.maximum(xi * np.asarray(x) / sigma, -1)) / xi


def quantile(p: float) -> Figure:
    return lambda xi, sigma: sigma * special.powm1(1 - p, -xi) / xi


def chance(x: float) -> Figure:
    return lambda xi, sigma: np.exp(log_sf(x, xi, sigma))


def cost(low: float, high: float) -> Figure:
    """The integral of the chance over a layer."""

    def figure(xi: Floats, sigma: Floats) -> Floats:
        start, end = (chance(x)(xi, sigma) * (sigma + xi * x) for x in (low, high))
        return (start - end) / (1 - xi)

    return figure


class Grid:
    """The posterior under the prior 1/σ times a Cauchy law for ξ above -1, with a row of σ for each ξ.

    Attributes
    ----------
    xi, sigma, weight
        The grid and its probabilities.
    edges
        The values of ξ between the rows.
    """

    def __init__(
        self,
        values: ArrayLike,
        censored: ArrayLike = False,
        deductibles: ArrayLike = 0.0,
        rows: int = 200,
        columns: int = 121,
    ) -> None:
        values, censored, deductibles = np.broadcast_arrays(values, censored, deductibles)
        self._events, self._limits, self._entries = (
            np.unique(x, return_counts=True) for x in (values[~censored], values[censored], deductibles)
        )
        self._largest, self._typical = values.max(), np.log(np.median(values))
        ends = np.arcsinh([[-4.0, 4e4]])
        for _ in range(3):
            points = np.linspace(ends[0, 0], ends[0, 1], 30)
            ends = _narrowed(points[None], self._rows(np.sinh(points) / 4, 20)[1].max(axis=1)[None])
        cuts = np.linspace(ends[0, 0], ends[0, 1], rows + 1)
        self.edges, xi = np.sinh(cuts) / 4, np.sinh((cuts[1:] + cuts[:-1]) / 2) / 4
        self._places, logs = self._rows(xi, columns)
        self.xi = xi[:, None]
        self.sigma = self._sigma(self.xi, self._places)
        height = np.exp(logs - logs.max()) * np.diff(self._places[:, :2]) * np.hypot(1, 4 * self.xi)
        self.weight = height / height.sum()
        self._below = integrate.cumulative_simpson(self.weight, initial=0)

    def mean(self, figure: Figure) -> float:
        return float((self.weight * figure(self.xi, self.sigma)).sum())

    def cdf(self, figure: Figure, at: ArrayLike) -> Floats:
        """The probability that a figure which rises with σ is at most each value."""
        at = np.asarray(at, dtype=float)
        start, step = self._places[:, :1], np.diff(self._places[:, :2])
        place, jump = np.zeros((len(start), at.size)), self._places.shape[1] - 1.0
        for _ in range(32):
            jump /= 2
            place += jump * (
                figure(self.xi, self._sigma(self.xi, start + step * (place + jump))) <= at.ravel()
            )
        cell, x = place.astype(int), place % 1
        row = np.arange(len(start))[:, None]
        left, right = self._below[row, cell], self._below[row, cell + 1]
        bend = self.weight[row, cell + 1] - self.weight[row, cell]
        return (left + x * (right - left) - x * (1 - x) * bend / 2).sum(axis=0).reshape(at.shape)

    def _sigma(self, xi: Floats, place: Floats) -> Floats:
        # A bounded tail must reach the largest value.
        return np.maximum(-xi * self._largest, 0) + np.exp(place)

    def _rows(self, xi: Floats, columns: int) -> tuple[Floats, Floats]:
        """For each ξ, evenly spaced places that hold its mass, and the log density there."""
        ends = np.tile([self._typical - 25, self._typical + 25], (len(xi), 1))
        for count in (20, 20, 20, columns):
            places = np.linspace(ends[:, 0], ends[:, 1], count, axis=1)
            logs = self._log_density(xi[:, None], self._sigma(xi[:, None], places)) + places
            ends = _narrowed(places, logs)
        return places, logs

    def _log_density(self, xi: Floats, sigma: Floats) -> Floats:
        events, limits, entries = (
            log_sf(x, xi[..., None], sigma[..., None]) @ counts
            for x, counts in (self._events, self._limits, self._entries)
        )
        log_likelihood = (1 + xi) * events - self._events[1].sum() * np.log(sigma) + limits - entries
        return log_likelihood - np.log(sigma + xi * self._entries[0][0]) - np.log1p(xi**2)


def _narrowed(places: Floats, logs: Floats) -> Floats:
    """For each row, the places just outside those where the density matters."""
    matters = logs > logs.max(axis=1, keepdims=True) - _DEPTH
    last = places.shape[1] - 1
    ends = np.column_stack([matters.argmax(axis=1) - 1, last + 1 - matters[:, ::-1].argmax(axis=1)])
    return np.take_along_axis(places, np.clip(ends, 0, last), axis=1)
