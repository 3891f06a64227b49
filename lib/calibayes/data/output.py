"""Writing result tables, so that labels stay text and no file is left half written."""

from __future__ import annotations

import csv
import math
import os
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from calibayes.errors import InputError
from calibayes.files import replacing

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SHEET_ROWS = 1_048_575
_SHEET_COLUMNS = 16_384


def write_table(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write CSV or TSV (gzipped if the name ends in ``.gz``) or xlsx, by the file's name.

    In CSV and TSV, a label that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    name = Path(path).name.lower()
    separator = _SEPARATORS.get(Path(name.removesuffix(".gz")).suffix)
    if not separator and not name.endswith(".xlsx"):
        raise InputError(
            f"Cannot tell the format of {path}: end its name in .csv, .tsv, .csv.gz, .tsv.gz or .xlsx."
        )
    with replacing(path) as scratch:
        if separator:
            frame, options = _defused(frame)
            frame.to_csv(scratch, sep=separator, **options)
        else:
            _write_sheet(frame, scratch)


def as_csv(frame: pd.DataFrame) -> str:
    """The text that `write_table` puts in a CSV file."""
    frame, options = _defused(frame)
    return frame.to_csv(**options)


def _as_text(value: Any) -> Any:
    if not isinstance(value, str) or not value.lstrip(" ").startswith(_FORMULA_STARTS):
        return value
    try:
        float(value)
    except ValueError:
        return f"'{value}"
    return value


def _defused(frame: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A frame whose labels a spreadsheet will not run, and the options that keep each in one cell."""
    frame = frame.rename(columns=_as_text)
    has_return = any("\r" in str(name) for name in frame.columns)
    for place, (_, column) in enumerate(frame.items()):
        if column.dtype.kind == "O":
            labels = [label for label in column.unique() if isinstance(label, str)]
            has_return |= any("\r" in label for label in labels)
            if changed := {label: text for label in labels if (text := _as_text(label)) is not label}:
                frame.isetitem(place, column.astype(object).map(changed).fillna(column.astype(object)))
    # Minimal quoting may leave a carriage return bare, and readers would end the row there.
    quoting = csv.QUOTE_NONNUMERIC if has_return else csv.QUOTE_MINIMAL
    return frame, {"index": False, "lineterminator": "\n", "quoting": quoting}


def _write_sheet(frame: pd.DataFrame, path: Path) -> None:
    from xlsxwriter import Workbook

    if len(frame) > _SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS:
        raise InputError(
            f"A worksheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns, and the result has "
            f"{len(frame):,} and {frame.shape[1]:,}. Write CSV."
        )
    options = {
        "constant_memory": True,
        "tmpdir": path.parent,
        "use_zip64": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
        "remove_timezone": True,
    }
    with path.open("wb") as stream, Workbook(stream, options) as book:
        sheet = book.add_worksheet("calibayes")
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(chain([frame.columns], frame.itertuples(index=False, name=None))):
            for place, cell in enumerate(row):
                if isinstance(cell, bool | np.bool_):
                    sheet.write_boolean(number, place, cell)
                elif isinstance(cell, float | int | np.number) and math.isfinite(cell):
                    sheet.write_number(number, place, cell)
                elif isinstance(cell, pd.Timestamp):
                    sheet.write_datetime(number, place, cell)
                elif not pd.isna(cell) and sheet.write_string(number, place, str(cell)):
                    raise InputError(f"Row {number + 1} has a text too long for a worksheet. Write CSV.")
