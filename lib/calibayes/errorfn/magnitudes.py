"""Errors and precisions, kept within the range where their squares are ordinary floats."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from calibayes.arguments import as_floats, finite
from calibayes.errors import InputError
from calibayes.results import Floats

# Squares of magnitudes in this range, and their reciprocals, are ordinary floats.
SMALLEST, LARGEST = 1e-140, 1e140


def positives(values: ArrayLike, name: str) -> Floats:
    array = as_floats(values, name)
    bad = ~((array >= SMALLEST) & (array <= LARGEST))
    if bad.any():
        raise InputError(
            f"{name} must be positive (between {SMALLEST:g} and {LARGEST:g}), not {array[bad].flat[0]:g}"
        )
    return array


def positive(value: float, name: str) -> float:
    if np.ndim(value):
        raise InputError(f"{name} must be one number, not {value!r}")
    return float(positives(value, name))


def errors_of(x: ArrayLike, centre: float = 0.0) -> Floats:
    """Finite deviations from ``centre``, with the observations of a sample on the last axis."""
    # A frame's observations run down its rows, each of which would otherwise pass for a sample.
    if isinstance(x, pd.DataFrame):
        if x.shape[1] != 1:
            raise InputError(
                f"the data are a frame of {x.shape[1]} columns: pass one column, or an array with a sample "
                "in each row, such as frame.to_numpy().T"
            )
        x = x.iloc[:, 0]
    errors = np.atleast_1d(finite(x, "the data") - finite(centre, "the centre"))
    if errors.size == 0:
        raise InputError("there are no data: at least one value is needed")
    largest = np.maximum(errors.max(axis=-1), -errors.min(axis=-1))
    extreme = (largest > LARGEST) | ((largest > 0) & (largest < SMALLEST))
    if extreme.any():
        raise InputError(
            f"the largest error, {largest[extreme].flat[0]:g}, is outside {SMALLEST:g} to {LARGEST:g}; "
            "change the unit"
        )
    return errors
