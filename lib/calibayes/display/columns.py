"""A table's cells as text."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from calibayes.display.values import DIGITS, exact, readable, rounded

# Arithmetic leaves 15 digits or more. A number with no more than this was typed or measured.
_TYPED_DIGITS = 12
_ESTIMATES = ("estimate", "median", "mean", "predictive", "prediction", "fitted", "coverage")


def as_given(value: Any, digits: int = DIGITS) -> str:
    """As `readable`, but a number as short as people type is not rounded."""
    if isinstance(value, list):
        return ", ".join(as_given(item, digits) for item in value)
    if isinstance(value, float) and float(f"{value:.{_TYPED_DIGITS}g}") == value:
        return exact(value)
    return readable(value, digits)


def cells(frame: pd.DataFrame, digits: int | None = None, given: bool = False) -> list[tuple[Any, list[str]]]:
    """Each column's name and texts. A column ``X_se`` is joined to ``X``, after ±.

    Unless ``digits`` are fixed, ``estimate, lower, upper`` and ``X, X_lower, X_upper`` get the digits that
    each row's interval needs. With ``given``, the table may hold the user's numbers, which stay unrounded.
    """
    intervals = {} if digits else _intervals(frame)
    errors = {f"{name}_se" for name in frame.columns}
    shown = []
    for name, column in frame.items():
        if name in errors:
            continue
        if name in intervals:
            texts = intervals[name]
        elif given:
            needed = _digits_to_tell_apart(column)
            texts = [as_given(value, needed) for value in column]
        else:
            texts = [readable(value, digits or DIGITS) for value in column]
        if f"{name}_se" in frame.columns:
            pairs = zip(texts, frame[f"{name}_se"], strict=True)
            texts = [f"{text} ± {readable(error, 2)}" if error > 0 else text for text, error in pairs]
        shown.append((name, texts))
    return shown


def _intervals(frame: pd.DataFrame) -> dict[Hashable, list[str]]:
    floats = [name for name, column in frame.items() if isinstance(name, str) and column.dtype.kind == "f"]
    texts: dict[Hashable, list[str]] = {}
    for prefix in [name.removesuffix("lower") for name in floats if name.endswith("lower")]:
        if f"{prefix}upper" in floats:
            inside = [prefix.rstrip("_ "), *(prefix + word for word in _ESTIMATES)]
            names = [f"{prefix}lower", f"{prefix}upper", *(name for name in inside if name in floats)]
            rows = [rounded(row, row[0], row[1]) for row in frame[names].to_numpy().tolist()]
            texts |= {name: [row[place] for row in rows] for place, name in enumerate(names)}
    return texts


def _digits_to_tell_apart(column: pd.Series) -> int:
    """Lengths from 1000.01 to 1000.04 would all read 1000 with the usual digits."""
    values = column.dropna().to_numpy(dtype=float) if column.dtype.kind == "f" else np.empty(0)
    values = values[np.isfinite(values)]
    if not len(values) or not (ratio := np.ptp(values) / (np.abs(values).max() or 1)) > 10**-_TYPED_DIGITS:
        return DIGITS
    return max(DIGITS, 2 - math.floor(math.log10(ratio)))
