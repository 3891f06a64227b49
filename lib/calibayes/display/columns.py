"""A table's cells as text."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from calibayes.display.values import DIGITS, exact, readable, rough, rounded
from calibayes.results import Floats

# Arithmetic leaves 15 digits or more. A number with no more than this was typed or measured.
_TYPED_DIGITS = 12
_ESTIMATES = ("estimate", "median", "mean", "predictive", "prediction", "fitted", "coverage")


def as_given(value: Any) -> str:
    """As `readable`, but a number as short as people type is not rounded, and any other is `rough`."""
    if isinstance(value, list):
        return ("; " if any(isinstance(item, list) for item in value) else ", ").join(map(as_given, value))
    if isinstance(value, float):
        return exact(value) if _is_typed(value) else rough(value)
    return readable(value)


def cells(frame: pd.DataFrame, digits: int | None = None, given: bool = False) -> list[tuple[Any, list[str]]]:
    """Each column's name and texts. A column ``X_se`` is joined to ``X``, after ±.

    Unless ``digits`` are fixed, ``estimate, lower, upper`` and ``X, X_lower, X_upper`` get the digits that
    each row's interval needs. With ``given``, the table may hold the user's numbers, which stay unrounded.
    """
    intervals = {} if digits else _intervals(frame)
    errors = {f"{name}_se" for name in frame.columns} & set(frame.select_dtypes("number").columns)
    shown = []
    for name, column in frame.items():
        if name in errors:
            continue
        if name in intervals:
            texts = intervals[name]
        elif given and f"{name}_se" in errors:
            texts = [
                rounded([x], x - se, x + se)[0] for x, se in zip(column, frame[f"{name}_se"], strict=True)
            ]
        elif given and column.dtype.kind == "f":
            texts = _measurements(column.to_numpy(dtype=float, na_value=np.nan))
        else:
            texts = [readable(value, digits or DIGITS) for value in column]
        if f"{name}_se" in errors:
            pairs = zip(texts, frame[f"{name}_se"], strict=True)
            texts = [
                f"{text} ± {(rough if given else readable)(error, 2)}" if error > 0 else text
                for text, error in pairs
            ]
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


def _is_typed(number: float) -> bool:
    return float(f"{number:.{_TYPED_DIGITS}g}") == number


def _measurements(values: Floats) -> list[str]:
    """Unrounded if all were typed. Otherwise lengths from 1000.01 to 1000.04 must not all read 1000."""
    finite = values[np.isfinite(values)]
    if all(map(_is_typed, finite)):
        return [as_given(value) for value in values]
    spread = np.ptp(finite) / np.abs(finite).max()
    digits = 2 - math.floor(math.log10(spread)) if 10**-_TYPED_DIGITS < spread < 0.1 else 3
    return [rough(value, digits) for value in values]
