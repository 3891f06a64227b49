"""The integral over the shapes, tabulated once for each prior and group size.

The integral is proportional to Π S^-n times a gentle function J of the groups' "levels" ln(n / S),
each roughly the log of a shape. The tables hold ln J. Two groups share one table. Any other number have one
each, because √z ∝ ∫ (1 - exp(-t z)) t^(-3/2) dt turns the prior's root of a sum into products over groups.
Whatever a table does not reach goes to the next slower method.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from calibayes.lomax.priors import Prior
from calibayes.lomax.shapes import GroupShape, log_inner
from calibayes.results import Floats

Singles = NDArray[np.float32]
Sizes = tuple[int, ...]
Priors = tuple[Prior, ...]
_Method = Callable[[list[Singles], Sizes, Priors], Singles]

_ROWS_PER_UNIT = 32
_PAIR_RANGE = (-7, 17)
_GROUP_RANGE = (-30, 30)
_DEPTH = 13.0
_POINTS_AT_ONCE = 512
_TABLES_KEPT = 128

# Unit steps in ln t are good to 1e-5. The two end weights carry the geometric series beyond them.
_T = np.exp(np.arange(-20, 67, dtype=np.float32))
_T_WEIGHTS = (4 * np.pi * _T) ** -0.5
_T_WEIGHTS[[0, -1]] /= 1 - np.exp(-0.5)


def log_prior_factors(levels: list[Singles], sizes: Sizes, priors: Priors) -> Singles:
    """ln J for each prior (first axis), from an array of levels for each group."""
    too_many = len(set(sizes)) * len(priors) > _TABLES_KEPT
    if too_many or any(prior.c != 0.5 or min(sizes) < prior.a for prior in priors):
        return _by_quadrature(levels, sizes, priors)
    return (_from_pair if len(sizes) == 2 else _from_groups)(levels, sizes, priors)


def _from_pair(levels: list[Singles], sizes: Sizes, priors: Priors) -> Singles:
    (row, down), (column, across) = (_locate(level, _PAIR_RANGE) for level in levels)
    width = len(_pair_table(sizes, priors[0]))
    row *= width
    row += column
    index = row.astype(np.intp)
    values, spare = np.empty((len(priors), *index.shape), np.float32), np.empty((3, *index.shape), np.float32)
    for prior, value in zip(priors, values, strict=True):
        flat, corners = _pair_table(sizes, prior).ravel(), (*spare, value)
        for offset, corner in zip((0, 1, width, width + 1), corners, strict=True):
            # The indices are in range, and "wrap" is the mode that checks them fastest.
            flat[offset:].take(index, out=corner, mode="wrap")
        _between(_between(spare[0], spare[1], across), _between(spare[2], value, across), down)
    return _mend(values, _PAIR_RANGE, _from_groups, levels, sizes, priors)


def _from_groups(levels: list[Singles], sizes: Sizes, priors: Priors) -> Singles:
    values = np.empty((len(priors), levels[0].size), np.float32)
    places = [_locate(level.ravel(), _GROUP_RANGE) for level in levels]
    for prior, value in zip(priors, values, strict=True):
        tables = [_group_table(size, prior) for size in sizes]
        for start in range(0, len(value), _POINTS_AT_ONCE):
            part = slice(start, start + _POINTS_AT_ONCE)
            logs = np.zeros((len(value[part]), 1 + len(_T)), np.float32)
            for table, (row, fraction) in zip(tables, places, strict=True):
                index = row[part].astype(np.intp)
                logs += _between(
                    table.take(index, axis=0), table.take(index + 1, axis=0), fraction[part, None]
                )
            value[part] = logs[:, 0] + np.log(np.expm1(logs[:, 1:]) @ -_T_WEIGHTS)
    return _mend(values.reshape(-1, *levels[0].shape), _GROUP_RANGE, _by_quadrature, levels, sizes, priors)


def _by_quadrature(levels: list[Singles], sizes: Sizes, priors: Priors) -> Singles:
    log_sums = [math.log(size) - level.astype(float) for size, level in zip(sizes, levels, strict=True)]
    values = [
        log_inner(np.array(log_sums), sizes, prior, _DEPTH)
        - sum(_log_leading(size, log_sum, prior) for size, log_sum in zip(sizes, log_sums, strict=True))
        for prior in priors
    ]
    return np.array(values, np.float32)


def _log_leading(size: int, log_sum: Floats, prior: Prior) -> Floats:
    """ln S^-n, and a constant that keeps ln J small enough for single precision."""
    return math.lgamma(max(size - prior.a + 1, 1)) + (prior.a - 1) * math.log(size) - size * log_sum


def _locate(levels: Singles, limits: tuple[int, int]) -> tuple[Singles, Singles]:
    """The table row below each level, and how far the level lies towards the next row."""
    position = levels.clip(*limits)
    position -= limits[0]
    position *= _ROWS_PER_UNIT
    row = np.floor(position)
    position -= row
    return row, position


def _between(low: Singles, high: Singles, fraction: Singles) -> Singles:
    """Linear interpolation, which overwrites ``high``."""
    high -= low
    high *= fraction
    high += low
    return high


def _mend(
    values: Singles,
    limits: tuple[int, int],
    slower: _Method,
    levels: list[Singles],
    sizes: Sizes,
    priors: Priors,
) -> Singles:
    """Recompute the values whose levels lie outside a table."""
    if any(level.min() < limits[0] or level.max() > limits[1] for level in levels):
        outside = (np.min(levels, axis=0) < limits[0]) | (np.max(levels, axis=0) > limits[1])
        values[:, outside] = slower([level[outside] for level in levels], sizes, priors)
    return values


@lru_cache(maxsize=_TABLES_KEPT)
def _group_table(size: int, prior: Prior) -> Singles:
    """By level: the group's own factor of J, then E exp(-t n w(α)) for each t; all as logarithms."""
    lowest, highest = _GROUP_RANGE
    log_sum = math.log(size) - lowest - np.arange((highest - lowest) * _ROWS_PER_UNIT + 2) / _ROWS_PER_UNIT
    shape = GroupShape(size, log_sum, prior, _DEPTH)
    lost = np.empty((len(log_sum), len(_T)), np.float32)
    weights, terms = shape.weight.astype(np.float32), np.exp(shape.log_term).astype(np.float32)
    for start in range(0, len(lost), _ROWS_PER_UNIT):
        part = slice(start, start + _ROWS_PER_UNIT)
        exponents = (terms[part, :, None] * -_T).clip(-20, -1e-25)
        lost[part] = -(weights[part, None] @ np.expm1(exponents, out=exponents))[:, 0]
    own = shape.log_total - _log_leading(size, log_sum, prior)
    return np.column_stack([own, np.log1p(-lost.clip(0, 1 - 1e-7))]).astype(np.float32)


@lru_cache(maxsize=16)
def _pair_table(sizes: Sizes, prior: Prior) -> Singles:
    """ln J for two groups at every pair of levels, by one matrix product."""
    start, stop = ((limit - _GROUP_RANGE[0]) * _ROWS_PER_UNIT for limit in _PAIR_RANGE)
    first, second = (_group_table(size, prior)[start : stop + 2] for size in sizes)
    # 1 - L L' = (1 - L) + L (1 - L'), in which nothing cancels.
    table = np.matmul(np.exp(first[:, 1:]) * _T_WEIGHTS, -np.expm1(second[:, 1:]).T, dtype=np.float32)
    table -= (np.expm1(first[:, 1:]) @ _T_WEIGHTS)[:, None]
    np.log(table, out=table)
    table += first[:, :1]
    table += second[:, 0]
    return table
