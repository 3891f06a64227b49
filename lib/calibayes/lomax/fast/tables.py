"""The integral over the shapes, tabulated once for each prior and group size.

The integral is proportional to Π S^-n times a gentle function J of the groups' "levels" ln(n / S), each
roughly the log of a shape. Each group has a table of its own, because √z ∝ ∫ (1 - exp(-t z)) t^(-3/2) dt
turns the prior's root of a sum z into products over groups. Two groups of fixed sizes also share a table of
ln J itself. What the tables do not reach is found by quadrature.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import sparse

from calibayes.lomax.priors import Prior, information
from calibayes.lomax.shapes import log_inner
from calibayes.results import Floats

Singles = NDArray[np.float32]
Integers = NDArray[np.intp]
Priors = tuple[Prior, ...]

ROWS_PER_UNIT = 32
_RANGE = (-10, 17)
_PAIR_LOWEST = -4
_PAIR_START = (_PAIR_LOWEST - _RANGE[0]) * ROWS_PER_UNIT
_POWER_LAW = 12  # above this level, w(α) is α^-2 and 1 + α is α
_DEPTH = 13.0
_T_STEP = 1.25  # in ln t, which is good to 1e-4 in J
# Unless a group is tiny, z varies so little that a window of the t serves. It starts below this ln t z.
_WINDOW, _WINDOW_STRIDE, _WINDOW_START = 11, 3, -5.0
_LEAST_FOR_A_WINDOW = 5
_WORTH_WINDOWS = 200  # samples for each table that must be cut into windows
_ENTRIES_AT_ONCE = 200_000


class PriorFactors:
    """ln J for a batch of samples, from each group's number of uncensored values.

    ``events`` runs by group and sample. One column serves when all samples are alike.
    """

    def __init__(self, events: Integers, priors: Priors) -> None:
        self._events, self._priors = events, priors
        sizes, table_of = np.unique(events, return_inverse=True)
        self._sizes, self._table_of = tuple(sizes.tolist()), table_of.reshape(events.shape).astype(np.int32)
        tilt = max(max(1, abs(prior.a - 1), abs(prior.b)) for prior in priors)
        too_few = 1 < events.shape[1] < _WORTH_WINDOWS * len(sizes)
        self._windowed = (events.min(axis=0) >= _LEAST_FOR_A_WINDOW * tilt) & (not too_few)
        # z is at most a tenth of Σ n, and at least the smallest group's term at the largest shape.
        first = math.floor((-1 - math.log(events.sum(axis=0).max())) / _T_STEP)
        last = (2 * _POWER_LAW + 3 - math.log(sizes[0])) / _T_STEP
        strides = math.ceil((last + 1 - first - _WINDOW) / _WINDOW_STRIDE)
        self._t_range = range(first, first + _WINDOW + strides * _WINDOW_STRIDE)

    @staticmethod
    @lru_cache
    def of_sizes(sizes: tuple[int, ...], priors: Priors) -> PriorFactors:
        """For samples without censoring."""
        return PriorFactors(np.array(sizes)[:, None], priors)

    def at(self, levels: Singles, samples: slice | Integers) -> Singles:
        """ln J by prior, knot and sample, from the levels of these samples by group, knot and sample."""
        columns = np.arange(self._events.shape[1])[samples if self._events.shape[1] > 1 else slice(1)]
        if any(prior.c != 0.5 or self._sizes[0] < prior.a for prior in self._priors):
            return self._by_quadrature(levels, columns)
        least = levels.min(axis=0)
        lowest = least.min()
        paired = self._events.shape == (2, 1) and lowest >= _PAIR_LOWEST
        lookup = self._from_pair if paired else self._from_groups
        if lowest >= _RANGE[0] and least.max() <= _POWER_LAW and levels.max() <= _RANGE[1]:
            return lookup(levels, columns)
        # Past the tables J is a power of the shapes, and one far above the least adds nothing to the root.
        down = (least - _POWER_LAW).clip(0, np.inf)
        moved = levels - down
        beyond = (moved - _RANGE[1]).clip(0, np.inf).sum(axis=0) + len(levels) * down
        values = lookup(moved.clip(*_RANGE), columns)
        for prior, value in zip(self._priors, values, strict=True):
            value += (1 - prior.a + prior.b) * beyond - down
        nodes, low = np.nonzero(least < _RANGE[0])
        if len(low):
            own = columns[low] if len(columns) > 1 else columns
            values[:, nodes, low] = self._by_quadrature(levels[:, None, nodes, low], own)[:, 0]
        return values

    def _from_pair(self, levels: Singles, columns: Integers) -> Singles:
        (row, column), (down, across) = locate(levels, _PAIR_LOWEST)
        width = len(_LEVELS) - _PAIR_START
        row *= width
        row += column
        index = row.astype(np.intp)
        values = np.empty((len(self._priors), *index.shape), np.float32)
        # Two priors travel as one complex number, since a lookup costs the same for eight bytes as for four.
        across, down = across.astype(np.complex64), down.astype(np.complex64)
        for first in range(0, len(values), 2):
            flat = _pair_table(*self._events[:, 0].tolist(), self._priors[first : first + 2], self._t_range)
            # The indices are in range, and "wrap" is the mode that checks them fastest.
            a, b, c, d = (flat[offset:].take(index, mode="wrap") for offset in (0, 1, width, width + 1))
            both = between(between(a, b, across), between(c, d, across), down)
            for value, part in zip(values[first : first + 2], (both.real, both.imag), strict=False):
                value[...] = part
        return values

    def _from_groups(self, levels: Singles, columns: Integers) -> Singles:
        windowed, every = self._windowed[columns], len(self._t_range)
        values = self._from_windows(levels, columns, _WINDOW if windowed.any() else every)
        if windowed.any() and len(rest := np.flatnonzero(~windowed)):
            values[..., rest] = self._from_windows(levels[..., rest], columns[rest], every)
        return values

    def _from_windows(self, levels: Singles, columns: Integers, width: int) -> Singles:
        """A sparse product interpolates every group's table and adds the results."""
        table = _windows(self._sizes, self._priors, self._t_range, width)
        z = (self._events[:, None, columns].astype(np.float32) * information(np.exp(levels))).sum(axis=0)
        place = (_WINDOW_START - _T_STEP * self._t_range[0] - np.log(z)) / (_T_STEP * _WINDOW_STRIDE)
        window = np.floor(place).clip(0, table.shape[1] - 1)
        below, fractions = locate(levels, _RANGE[0])
        below += len(_LEVELS) * window
        rows = below.astype(np.int32) + self._table_of[:, None, columns] * (table.shape[1] * len(_LEVELS))
        rows, fractions = rows.reshape(len(levels), -1), fractions.reshape(len(levels), -1)
        table = table.reshape(-1, len(self._priors) * (1 + width))
        weights = np.append(np.float32(0), -_t_rule(self._t_range[:width])[1])
        values = np.empty((len(self._priors), z.size), np.float32)
        block = _ENTRIES_AT_ONCE // table.shape[1] + 1
        for start in range(0, z.size, block):
            row, fraction = rows[:, start : start + block], fractions[:, start : start + block]
            points = np.tile(np.arange(row.shape[1], dtype=np.int32), 2 * len(row))
            entries = np.append(1 - fraction, fraction), (points, np.append(row, row + 1))
            logs = (sparse.coo_array(entries, (row.shape[1], len(table))) @ table).reshape(-1, 1 + width)
            own, logs[:, 0] = logs[:, 0].copy(), 0
            own += np.log(np.expm1(logs, out=logs) @ weights)
            values[:, start : start + block] = own.reshape(-1, len(values)).T
        return values.reshape(-1, *z.shape) - _T_STEP * _WINDOW_STRIDE / 2 * window

    def _by_quadrature(self, levels: Singles, columns: Integers) -> Singles:
        values = np.empty((len(self._priors), *levels.shape[1:]), np.float32)
        kinds, kind_of = np.unique(self._events[:, columns].T, axis=0, return_inverse=True)
        for kind, sizes in enumerate(kinds):
            alike = np.broadcast_to(kind_of.ravel() == kind, levels.shape[-1])
            log_sums = np.log(sizes)[:, None, None] - levels[..., alike]
            for prior, value in zip(self._priors, values, strict=True):
                constant = sum(
                    math.lgamma(max(n - prior.a + 1, 1)) + (prior.a - 1) * math.log(n) for n in sizes
                )
                inner = log_inner(log_sums, sizes.tolist(), prior, _DEPTH)
                value[:, alike] = inner + np.tensordot(sizes, log_sums, 1) - constant
        return values


def locate(levels: Singles, lowest: int) -> tuple[Singles, Singles]:
    """The table row below each level, and how far the level lies towards the next row."""
    position = levels - lowest
    position *= ROWS_PER_UNIT
    row = np.floor(position)
    position -= row
    return row, position


def between(low: NDArray[Any], high: NDArray[Any], fraction: NDArray[Any]) -> NDArray[Any]:
    """Linear interpolation, which overwrites ``high``."""
    high -= low
    high *= fraction
    high += low
    return high


def row_levels(limits: tuple[int, int]) -> Floats:
    """The level of each row of a table that covers these limits."""
    return limits[0] + np.arange((limits[1] - limits[0]) * ROWS_PER_UNIT + 2) / ROWS_PER_UNIT


_LEVELS = row_levels(_RANGE)


@lru_cache
def _t_rule(t_range: range) -> tuple[Singles, Singles]:
    """The trapezoid rule in ln t. The weights at the ends carry the geometric series beyond them."""
    t = np.exp(_T_STEP * np.array(t_range))
    weights = _T_STEP * (4 * np.pi * t) ** -0.5
    # Before the first t the integrand is taken to be a t + b t², and after the last to be constant.
    powers = np.array([1, 2])
    series = weights[0] / np.expm1(_T_STEP * (powers - 0.5))
    weights[:2] += np.linalg.solve((t[:2] / t[0]) ** powers[:, None], series)
    weights[-1] /= -math.expm1(-_T_STEP / 2)
    return t.astype(np.float32), weights.astype(np.float32)


@lru_cache(maxsize=512)
def _group_table(size: int, prior: Prior, t_range: range) -> Singles:
    """By level: the group's own factor of J, then E exp(-t n w(α)) for each t; all as logarithms.

    ln α is the level plus the logarithm of a gamma variate, so each column is a convolution.
    """
    power, tilt, levels = size - prior.a + 1, abs(prior.b) + 1, _LEVELS
    stride = max(1, int(2 * np.pi * ROWS_PER_UNIT / math.sqrt(2 * _DEPTH * (power + tilt) + _DEPTH**2 / 2)))
    offsets = stride * np.arange(-32 * ROWS_PER_UNIT // stride, 4 * ROWS_PER_UNIT // stride)
    u = offsets / ROWS_PER_UNIT
    log_kernel = power * (u - np.expm1(u))
    kept = log_kernel + np.maximum((prior.b - 1) * u, max(prior.b, 0) * u).clip(0) > -_DEPTH - 2
    offsets, kernel = offsets[kept], np.exp(log_kernel[kept]) / np.exp(log_kernel[kept]).sum()

    lattice = levels[0] + np.arange(offsets[0], offsets[-1] + len(levels)) / ROWS_PER_UNIT
    shapes = power / size * np.exp(lattice)
    lost = -np.expm1(np.outer((size * information(shapes)).astype(np.float32), -_t_rule(t_range)[0]))
    integrands = np.column_stack([np.ones(len(shapes)), lost]) * ((1 + shapes) ** prior.b)[:, None]
    shifted = sliding_window_view(integrands, (len(levels), integrands.shape[1]))[::stride, 0]
    means = np.einsum("k,kij->ij", kernel, shifted)
    table = np.log1p(-(means / means[:, :1]).clip(1e-30, 1 - 1e-7).astype(np.float32))
    table[:, 0] = np.log(means[:, 0]) + (1 - prior.a) * levels
    return table


@lru_cache(maxsize=4)
def _windows(sizes: tuple[int, ...], priors: Priors, t_range: range, width: int) -> Singles:
    """The groups' tables by size, window, level and prior: the own factor, then ``width`` of the t."""
    starts = range(1, len(t_range) - width + 2, _WINDOW_STRIDE)
    stacked = np.empty((len(sizes), len(starts), len(_LEVELS), len(priors), 1 + width), np.float32)
    for size, windows in zip(sizes, stacked, strict=True):
        for index, prior in enumerate(priors):
            table = _group_table(size, prior, t_range)
            windows[:, :, index, 0] = table[:, 0]
            for start, window in zip(starts, windows, strict=True):
                window[:, index, 1:] = table[:, start : start + width]
    return stacked


@lru_cache(maxsize=16)
def _pair_table(n: int, m: int, priors: Priors, t_range: range) -> NDArray[np.complex64]:
    """ln J for two groups at every pair of levels, flat. A second prior's is the imaginary part."""
    weights, width = _t_rule(t_range)[1], len(_LEVELS) - _PAIR_START
    both = np.zeros(width**2, np.complex64)
    for prior, part in zip(priors, (both.real, both.imag), strict=False):
        first, second = (_group_table(size, prior, t_range)[_PAIR_START:] for size in (n, m))
        # 1 - L L' = (1 - L) + L (1 - L'), in which nothing cancels.
        table = (np.exp(first[:, 1:]) * weights) @ -np.expm1(second[:, 1:]).T
        table -= (np.expm1(first[:, 1:]) @ weights)[:, None]
        np.log(table, out=table)
        table += first[:, :1]
        table += second[:, 0].copy()
        part[:] = table.ravel()
    return both
