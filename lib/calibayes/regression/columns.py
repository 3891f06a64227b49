"""Reading the model's columns out of a frame, and refusing those that cannot be used."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from pandas.api import types

from calibayes.errors import InputError, listing
from calibayes.results import Floats

FARTHEST = 1e60
NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}

# A text column with more distinct numbers than this is a numeric column with a stray word in it.
MOST_NUMERIC_LEVELS = 12


def column(frame: pd.DataFrame, name: Hashable) -> pd.Series:
    """The one column of this name."""
    if name not in frame.columns:
        raise InputError(f"There is no column {name!r}. The columns are {listing(frame.columns)}.")
    found = frame[name]
    if isinstance(found, pd.DataFrame):
        raise InputError(f"More than one column is named {name!r}.")
    return found


def is_numeric(series: pd.Series) -> bool:
    """Whether the column holds real numbers or truth values, blanks aside."""
    return types.infer_dtype(series, skipna=True) in NUMBER_KINDS


def numbers(series: pd.Series) -> Floats:
    """The column as floats, with NaN for blanks."""
    if not is_numeric(series):
        text = series[series.notna() & pd.to_numeric(series, errors="coerce").isna()]
        found = f"row {text.index[0]} holds {text.iloc[0]!r}" if len(text) else f"its type is {series.dtype}"
        raise InputError(f"Column {series.name!r} must hold numbers, but {found}.")
    values = series.to_numpy(dtype=float, na_value=np.nan)
    infinite = np.isinf(values)
    if infinite.any():
        raise InputError(f"Column {series.name!r} is infinite in row {series.index[infinite.argmax()]}.")
    return values


def numbers_or_categories(series: pd.Series) -> Floats | pd.Categorical:
    """A linear term's column. Text is a set of categories, unless it looks like damaged numbers."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        return series.array
    if is_numeric(series) or series.dtype.kind in "mMc":
        return numbers(series)
    categories = pd.Categorical(series)
    numeric = pd.to_numeric(categories.categories.astype(str), errors="coerce").notna()
    if numeric.sum() > max(MOST_NUMERIC_LEVELS, len(numeric) / 2):
        return numbers(series)
    return categories


def _centre_and_spread(values: Floats) -> tuple[Floats, Floats]:
    """For each column, the median and a robust standard deviation, which is zero only for a constant."""
    centre = np.sort(values, axis=0)[len(values) // 2]
    distance = np.sort(np.abs(values - centre), axis=0)
    typical = 1.4826 * distance[len(values) // 2]
    # A column that mostly holds one value, such as an indicator, is measured by its other values.
    ties = (distance <= 1e-9 * np.abs(centre)).sum(axis=0)
    others = distance[(ties + len(values) - 1) // 2, np.arange(len(centre))]
    return centre, np.where(ties <= len(values) // 2, typical, others)


def standardise(values: Floats, names: Sequence[Hashable]) -> tuple[Floats, Floats, Floats]:
    """Columns in robust standard units, with their centres and spreads. A constant becomes zero."""
    centre, spread = _centre_and_spread(values)
    spread[spread == 0] = 1
    deviations = values - centre
    wild = np.abs(deviations) / FARTHEST > spread
    if wild.any():
        row, place = np.argwhere(wild)[0]
        raise InputError(
            f"Column {names[place]!r} holds {values[row, place]:g}, too far from its other values to compute "
            "with. If that is a code for a missing value, make it blank."
        )
    return deviations / spread, centre, spread
