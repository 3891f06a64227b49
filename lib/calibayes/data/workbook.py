"""Choosing and reading the worksheet that holds a table."""

from __future__ import annotations

import csv
import io
import logging
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from calibayes.data import layout, numerals
from calibayes.errors import InputError, listing

MAX_WORKBOOK_BYTES = 500 * 1024**2

_log = logging.getLogger(__name__)


def sheet_as_text(path: Path, wanted: str | None, expect: Sequence[str]) -> bytes:
    """The named worksheet, or the only one that holds a table, as tab-separated text."""
    sheets, name = _sheets(path), path.name
    if not sheets:
        raise InputError(f"{name} is empty.")
    if wanted:
        titles = [title for title in sheets if layout.key(title) == layout.key(wanted)]
    else:
        # A sheet of notes beside the data has no column of numbers.
        titles = [title for title in sheets if len(sheets) == 1 or _holds_a_table(sheets[title], expect)]
    if len(titles) != 1:
        raise InputError(f"{name} has the sheets {listing(sheets, 20)}. Name one of them with --sheet.")
    if len(sheets) > 1:
        _log.info("%s: reading the sheet %r", name, titles[0])
    return sheets[titles[0]]


def _holds_a_table(content: bytes, expect: Sequence[str]) -> bool:
    try:
        found = layout.find(content, "", expect, "\t")
    except InputError:
        return False
    rows = found.rows[found.first_data_row :]
    return any(cell and numerals.value(cell, ".") is not None for row in rows for cell in row)


def _sheets(path: Path) -> dict[str, bytes]:
    """Each worksheet of a workbook that holds anything, as tab-separated text."""
    import openpyxl

    sheets = {}
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise InputError(
                    f"{path.name} unpacks to over {MAX_WORKBOOK_BYTES // 1024**2} MiB. Save it as CSV."
                )
        with path.open("rb") as stream:
            computed = cache(partial(openpyxl.load_workbook, stream, read_only=True, data_only=True))
            for sheet in openpyxl.load_workbook(stream, read_only=True).worksheets:
                text = io.StringIO()
                csv.writer(text, delimiter="\t").writerows(_rows(sheet, computed))
                if text.getvalue().strip('"\t\r\n '):
                    sheets[sheet.title] = text.getvalue().encode()
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError) as error:
        raise InputError(f"{path.name} is not a readable xlsx workbook: {error}") from error
    return sheets


def _rows(sheet: Any, computed: Callable[[], Any]) -> Iterator[list[object]]:
    """A sheet's values. A formula that no program has computed stays as written, and so is no blank."""
    results = None
    # Some programs record the wrong extent, and cells beyond it would be lost.
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(), start=1):
        if results is None and any(cell.data_type == "f" for cell in row):
            twin = computed()[sheet.title]
            twin.reset_dimensions()
            results = twin.iter_rows(min_row=number)
        yield [
            cell.value if result.value is None and result.data_type == "n" else result.value
            for cell, result in zip(row, next(results) if results else row, strict=True)
        ]
