"""Checks of the arguments that every function of the package shares."""

from __future__ import annotations

from numbers import Integral, Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from calibayes.errors import InputError
from calibayes.results import Floats

# Squares of magnitudes in this range, and their reciprocals, are ordinary floats.
SMALLEST, LARGEST = 1e-140, 1e140


def as_floats(values: ArrayLike, name: str) -> Floats:
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        if isinstance(values, np.ma.MaskedArray):
            return np.ma.filled(values.astype(float), np.nan)
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be real numbers, in rows of equal length: {error}") from error


def finite(values: ArrayLike, name: str) -> Floats:
    array = as_floats(values, name)
    bad = ~np.isfinite(array)
    if bad.any():
        first = ", ".join(map(str, np.argwhere(np.atleast_1d(bad))[0]))
        raise InputError(
            f"{name} must be finite, but {bad.sum()} of {bad.size} are missing or infinite "
            f"(the first at index {first})"
        )
    return array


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


def whole(value: float, name: str, least: int) -> int:
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not is_whole or value < least:
        raise InputError(f"{name} must be a whole number, at least {least}, not {value!r}")
    return int(value)


def probabilities(values: ArrayLike) -> Floats:
    array = as_floats(values, "probabilities")
    bad = ~((array >= 0) & (array <= 1))
    if bad.any():
        raise InputError(f"a probability must lie between 0 and 1, not {array[bad].flat[0]:g}")
    return array


def tails(level: float) -> tuple[float, float]:
    """The probabilities at the two ends of an equal-tailed interval."""
    if not isinstance(level, Real) or not 0 < level < 1:
        raise InputError(f"the level must lie strictly between 0 and 1, such as 0.95, not {level!r}")
    return (1 - level) / 2, (1 + level) / 2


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
