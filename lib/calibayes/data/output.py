"""Writing result tables, so that labels stay text and no file is left half written."""

from __future__ import annotations

import csv
import gzip
import math
import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from calibayes.errors import InputError
from calibayes.files import replacing
from calibayes.progress import Progress

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# In labels joined by NUL. It spares a column of plain negative numbers the look at each.
_ANY_FORMULA = re.compile(rf"\0(?!-\d+\.?\d*\0) *[{re.escape(''.join(_FORMULA_STARTS))}]")
_TRUTHS, _NUMBERS = (bool, np.bool_), (float, int, np.number)
_CELLS_AT_ONCE, _FEWEST_ROWS = 200_000, 500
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
        if not separator:
            _write_sheet(frame, scratch)
            return
        # Digits compress hardly better at gzip's top level, which takes six times as long.
        with gzip.open(scratch, "wb", 4) if name.endswith(".gz") else scratch.open("wb") as stream:
            stream.writelines(text.encode() for text in _texts(frame, separator))


def as_csv(frame: pd.DataFrame) -> str:
    """The text that `write_table` puts in a CSV file."""
    return "".join(_texts(frame, ","))


def _pieces(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The rows, some at a time. There is always one piece."""
    step = max(_CELLS_AT_ONCE // max(frame.shape[1], 1), _FEWEST_ROWS)
    with Progress("writing", len(frame)) as progress:
        for start in range(0, max(len(frame), 1), step):
            yield (piece := frame.iloc[start : start + step])
            progress.advance(len(piece))


def _as_text(value: Any) -> Any:
    if not isinstance(value, str) or not value.lstrip(" ").startswith(_FORMULA_STARTS):
        return value
    try:
        float(value)
    except ValueError:
        return f"'{value}"
    return value


def _texts(frame: pd.DataFrame, separator: str) -> Iterator[str]:
    """The file in pieces, with labels that a spreadsheet will not run, each in one cell."""
    for number, rows in enumerate(_pieces(frame)):
        piece = rows.rename(columns=_as_text)
        has_return = any("\r" in str(name) for name in piece.columns)
        for place, (_, column) in enumerate(rows.items()):
            if column.dtype.kind == "O":
                cells = column.tolist()
                joined = "\0".join(["", *[cell for cell in cells if isinstance(cell, str)], ""])
                has_return |= "\r" in joined
                if _ANY_FORMULA.search(joined):
                    piece.isetitem(place, np.fromiter(map(_as_text, cells), object))
            elif column.dtype == float:
                # Python prints a float twice as fast as NumPy does.
                piece.isetitem(place, column.astype(object))
        # Minimal quoting may leave a carriage return bare, and readers would end the row there.
        quoting = csv.QUOTE_NONNUMERIC if has_return else csv.QUOTE_MINIMAL
        yield piece.to_csv(
            sep=separator, header=not number, index=False, lineterminator="\n", quoting=quoting
        )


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
        rows = (row for piece in _pieces(frame) for row in piece.itertuples(index=False, name=None))
        for number, row in enumerate(chain([frame.columns], rows)):
            for place, cell in enumerate(row):
                if isinstance(cell, _TRUTHS):
                    sheet.write_boolean(number, place, cell)
                elif isinstance(cell, _NUMBERS) and math.isfinite(cell):
                    sheet.write_number(number, place, cell)
                elif isinstance(cell, pd.Timestamp):
                    sheet.write_datetime(number, place, cell)
                elif not pd.isna(cell) and sheet.write_string(number, place, str(cell)):
                    raise InputError(f"Row {number + 1} has a text too long for a worksheet. Write CSV.")
