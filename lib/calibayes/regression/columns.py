"""Reading the model's columns out of a frame, and refusing those that cannot be used."""

import re
from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import pandas as pd
from pandas.api import types

from calibayes.errors import InputError, listing
from calibayes.results import Floats

Covariates = Mapping[Hashable, Floats | pd.Categorical]

FARTHEST = 1e60
NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}

# A text column with more distinct numbers than this is a numeric column with a stray word in it.
MOST_NUMERIC_LEVELS = 12

EPOCH, DAY = pd.Timestamp("1970-01-01"), pd.Timedelta(days=1)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?)?")


def as_frame(data: object) -> pd.DataFrame:
    """The data, which must be a frame."""
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"The data must be a pandas DataFrame, not {type(data).__name__}.")
    return data


def column(frame: pd.DataFrame, name: Hashable) -> pd.Series:
    """The one column of this name."""
    if not isinstance(name, Hashable):
        raise InputError(f"Give the name of one column, not a {type(name).__name__}.")
    if name not in frame.columns:
        raise InputError(f"There is no column {name!r}. The columns are {listing(frame.columns)}.")
    found = frame[name]
    if isinstance(found, pd.DataFrame):
        raise InputError(f"More than one column is named {name!r}.")
    return found


def is_numeric(series: pd.Series) -> bool:
    """Whether the column holds real numbers or truth values, blanks aside."""
    return types.infer_dtype(series, skipna=True) in NUMBER_KINDS


def is_date(series: pd.Series) -> bool:
    """Whether the column holds dates or times: as such, or as ISO 8601 text."""
    if series.dtype.kind != "O" or isinstance(series.dtype, pd.CategoricalDtype):
        return series.dtype.kind == "M"
    known = series.dropna()
    return len(known) > 0 and all(_ISO_DATE.fullmatch(str(value)) for value in known)


def _days(series: pd.Series) -> pd.Series:
    dates = pd.to_datetime(series, format="ISO8601", utc=True, errors="coerce")
    if len(wrong := series[dates.isna() & series.notna()]):
        raise InputError(
            f"Column {series.name!r} holds {wrong.iloc[0]!r} in row {wrong.index[0]}: no such date."
        )
    return (dates.dt.tz_localize(None) - EPOCH) / DAY


def as_dates(days: Floats) -> pd.DatetimeIndex:
    """The dates of which these are the :func:`numbers`."""
    return pd.DatetimeIndex(EPOCH + pd.to_timedelta(days, "D")).round("ms")


def numbers(series: pd.Series) -> Floats:
    """The column as floats, with NaN for blanks. Durations are in days, and dates in days since 1970."""
    if is_date(series):
        series = _days(series)
    elif series.dtype.kind == "m":
        series = series / DAY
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
    """A linear term's column. Text is a set of categories, unless it looks like damaged numbers or dates."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        return series.array.remove_unused_categories()
    if is_numeric(series) or series.dtype.kind in "mc" or is_date(series):
        return numbers(series)
    categories = pd.Categorical(series)
    numeric = pd.to_numeric(categories.categories.astype(str), errors="coerce").notna()
    if numeric.sum() > max(MOST_NUMERIC_LEVELS, len(numeric) / 2):
        return numbers(series)
    dated = [bool(_ISO_DATE.fullmatch(str(label))) for label in categories.categories]
    if sum(dated) > max(MOST_NUMERIC_LEVELS, len(dated) / 2):
        stray = str(categories.categories[dated.index(False)])
        raise InputError(f"Column {series.name!r} holds dates, but also {stray!r}.")
    return categories


def levels_of(values: Covariates) -> dict[Hashable, pd.Index]:
    """The levels of those columns that are categories."""
    return {name: value.categories for name, value in values.items() if isinstance(value, pd.Categorical)}


def coded(frame: pd.DataFrame, names: Sequence[Hashable], levels: Mapping[Hashable, pd.Index]) -> Covariates:
    """New rows, read as the fitted ones were: as categories where there are `levels`, or else as numbers."""
    series = {name: column(frame, name) for name in names}
    return {
        name: _with_levels(values, levels[name]) if name in levels else numbers(values)
        for name, values in series.items()
    }


def _with_levels(series: pd.Series, levels: pd.Index) -> pd.Categorical:
    codes = levels.get_indexer(series)
    if len(unseen := series[(codes < 0) & series.notna()]):
        raise InputError(
            f"Column {series.name!r} holds {str(unseen.iloc[0])!r} in row {unseen.index[0]}, a level "
            f"that the fit has not seen. It knows {listing(levels)}."
        )
    return pd.Categorical.from_codes(codes, levels)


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
