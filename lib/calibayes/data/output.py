"""Writing result tables, so that labels stay text and no file is left half written."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import pandas as pd

from calibayes.errors import InputError
from calibayes.files import replacing

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SHEET_ROWS = 1_048_575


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
            _defused(frame).to_csv(scratch, sep=separator, index=False, lineterminator="\n")
        else:
            _write_sheet(frame, scratch)


def as_csv(frame: pd.DataFrame) -> str:
    """The text that `write_table` puts in a CSV file."""
    return _defused(frame).to_csv(index=False, lineterminator="\n")


def _as_text(value: Any) -> Any:
    if not isinstance(value, str) or not value.lstrip(" ").startswith(_FORMULA_STARTS):
        return value
    try:
        float(value)
    except ValueError:
        return f"'{value}"
    return value


def _defused(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.rename(columns=_as_text)
    for place, (_, column) in enumerate(frame.items()):
        if not pd.api.types.is_numeric_dtype(column):
            changed = {
                label: text for label in column.dropna().unique() if (text := _as_text(label)) is not label
            }
            if changed:
                frame.isetitem(place, column.astype(object).map(changed).fillna(column.astype(object)))
    return frame


def _write_sheet(frame: pd.DataFrame, path: Path) -> None:
    from openpyxl.utils.exceptions import IllegalCharacterError

    if len(frame) > _SHEET_ROWS:
        raise InputError(
            f"A worksheet holds {_SHEET_ROWS:,} rows and the result has {len(frame):,}. Write CSV."
        )
    with path.open("wb") as stream, pd.ExcelWriter(stream, engine="openpyxl") as writer:
        try:
            frame.to_excel(writer, index=False, sheet_name="calibayes")
        except IllegalCharacterError as error:
            raise InputError(
                f"A label holds a control character, which xlsx forbids: {str(error)!r}"
            ) from error
        for row in writer.sheets["calibayes"].iter_rows():
            for cell in row:
                # openpyxl takes any text that starts with "=" for a formula.
                if isinstance(cell.value, str):
                    cell.data_type = "s"
