"""The one place where a level, a seed or a sample is checked."""

from __future__ import annotations

from numbers import Integral, Real
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from calibayes.errors import InputError
from calibayes.results import Floats

Rng: TypeAlias = "int | np.random.Generator | None"


def as_floats(values: ArrayLike, name: str) -> Floats:
    """An array of floats, in which a masked value is NaN."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        if isinstance(values, np.ma.MaskedArray):
            return np.ma.filled(values.astype(float), np.nan)
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be real numbers, in rows of equal length: {error}") from error


def finite(values: ArrayLike, name: str) -> Floats:
    """A sample with nothing missing or infinite."""
    array = as_floats(values, name)
    bad = ~np.isfinite(array)
    if bad.any():
        first = ", ".join(map(str, np.argwhere(np.atleast_1d(bad))[0]))
        raise InputError(
            f"{name} must be finite, but {bad.sum()} of {bad.size} are missing or infinite "
            f"(the first at index {first})"
        )
    return array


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
    """The probabilities at the two ends of an equal-tailed interval of this level."""
    if not isinstance(level, Real) or not 0 < level < 1:
        raise InputError(f"the level must lie strictly between 0 and 1, such as 0.95, not {level!r}")
    return (1 - level) / 2, (1 + level) / 2


def generator_of(rng: Rng) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The seed must be a whole number from 0 up, or a generator, not {rng!r}."
        ) from error
