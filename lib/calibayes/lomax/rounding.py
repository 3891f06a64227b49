"""Rounded values. Each stands for the amounts within half a step of it, so a tail begins between two."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from calibayes.lomax.groups import Group
from calibayes.results import Floats

_FLOAT_NOISE = 1e-9
#: A start that moves the mean excess by fewer standard errors than this changes no interval's coverage.
_NEGLIGIBLE = 0.2


def step_of(values: Floats) -> float:
    """The spacing of the least three distinct sorted values, if it is even and most small values are tied."""
    half = len(values) // 2
    gaps = np.diff(values)
    rises = np.flatnonzero(gaps > _FLOAT_NOISE * values[1:])
    if len(rises) < 2 or 2 * np.count_nonzero(rises < half) > half:
        return 0.0
    narrow, wide = np.sort(gaps[rises[:2]])
    return float(narrow + wide) / 2 if wide < 1.6 * narrow else 0.0


def start_of(groups: Sequence[Group]) -> float:
    """The excess at which the amounts begin: half a step below the least, if rounding alone keeps that off 0.

    Values of 4.6, 4.7, ... above a threshold of 4.5 are amounts above 4.55. A fit from 4.5 would find no
    small excesses, and take the tail for a lighter one than it is.
    """
    values = np.sort(np.concatenate([group.observed for group in groups]))
    step, least = step_of(values), min(group.values.min() for group in groups)
    start = least - step / 2
    # The median stands in for the mean excess, which may be infinite.
    matters = abs(start) * math.sqrt(len(values)) > _NEGLIGIBLE * np.median(values) / math.log(2)
    return float(start) if least < 1.5 * step and matters else 0.0


def untied(values: Floats) -> Floats:
    """Sorted values, with each run of equal ones spread evenly over its rounding step."""
    if not (step := step_of(values)):
        return values
    _, first, counts = np.unique(np.round(values / step, 6), return_index=True, return_counts=True)
    places = (np.arange(len(values)) - first.repeat(counts) + 0.5) / counts.repeat(counts)
    return np.maximum(values + step * (places - 0.5), 0)
