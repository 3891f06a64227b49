"""The cells of the worksheet that holds a table."""

from __future__ import annotations

import io
import logging
import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from calibayes.data import layout, numerals
from calibayes.errors import InputError, listing

MAX_WORKBOOK_BYTES = 500 * 1024**2
MAX_SHEET_CELLS = 100_000_000

_FORMULA = re.compile(
    rb'<c r="(?P<column>[A-Z]+)(?P<row>\d+)"(?![^>]*t="str")[^>]*><f\b[^>]*?(?:/>|>(?P<text>[^<]*)</f>)'
    rb"(?:<v ?/>|<v>(?P<result>[^<]*)</v>)?</c>"
)

_log = logging.getLogger(__name__)

_Rows = list[list[Any]]


def grid(path: Path, wanted: str | None, expected: Sequence[str], header: int | None) -> layout.Grid:
    """The named worksheet, or the only one that holds a table."""
    sheets = _sheets(path)
    if not sheets:
        raise InputError(f"{path.name} is empty.")
    layouts = {
        title: layout.find(
            [[_spelt(cell).strip() for cell in row] for row in rows[: (header or 0) + layout.SAMPLE_ROWS]],
            expected,
            header,
        )
        for title, rows in sheets.items()
    }
    if wanted:
        titles = [title for title in sheets if layout.key(title) == layout.key(wanted)]
    else:
        titles = [title for title in sheets if len(sheets) == 1 or _holds_a_table(layouts[title])]
    if len(titles) != 1:
        raise InputError(f"{path.name} has the sheets {listing(sheets, 20)}. Name one of them with --sheet.")
    if len(sheets) > 1:
        _log.info("%s: reading the sheet %r", path.name, titles[0])
    found = layouts[titles[0]]
    rows = [[_value(cell) for cell in row] for row in sheets[titles[0]][found.first_data_row :]]
    cells = pd.DataFrame(rows)
    return layout.Grid(
        found,
        found.names,
        cells,
        lambda places: cells[list(places)].map(_spelt, na_action="ignore"),
        typed=True,
    )


def _holds_a_table(found: layout.Layout) -> bool:
    """A sheet of notes beside the data has no numbers below a header."""
    columns = {place for row in found.data for place, cell in enumerate(row) if cell}
    has_numbers = any(numerals.is_number(cell) for row in found.data for cell in row)
    return has_numbers and (found.header is not None or len(columns) == 1)


def _spelt(cell: Any) -> str:
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _value(cell: Any) -> float | str | None:
    return float(cell) if type(cell) in (float, int) else _spelt(cell).strip() or None


def _sheets(path: Path) -> dict[str, _Rows]:
    """Each worksheet that holds anything, from its cell A1."""
    try:
        with CalamineWorkbook.from_filelike(_checked(path)) as book:
            sheets = {
                sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                    skip_empty_area=False, preserve_errors=True
                )
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet
            }
    except (zipfile.BadZipFile, KeyError, zlib.error, CalamineError) as error:
        raise InputError(f"{path.name} is not a readable xlsx workbook: {error}") from error
    return {title: rows for title, rows in sheets.items() if any(cell != "" for row in rows for cell in row)}


def _checked(path: Path) -> io.BytesIO:
    """A workbook of a safe size, in which a formula whose result is not data shows its text."""
    unpacked, extent = io.BytesIO(), 0
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(unpacked, "w") as copy:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(
                f"{path.name} unpacks to over {MAX_WORKBOOK_BYTES // 1024**2} MiB. Save it as CSV."
            )
        # XlsxWriter stores 0 for each formula, and asks the spreadsheet to compute them on opening.
        stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        for member in archive.namelist():
            content = archive.read(member)
            if member.startswith("xl/worksheets/"):
                if b"<f" in content:
                    content = _FORMULA.sub(lambda cell: _result_or_text(cell, stale), content)
                if (extent := extent + _extent(content)) > MAX_SHEET_CELLS:
                    raise InputError(
                        f"{path.name} has sheets that span over {MAX_SHEET_CELLS:,} cells. "
                        "Clear any stray cell far from the table, or save it as CSV."
                    )
            copy.writestr(member, content)
    unpacked.seek(0)
    return unpacked


def _result_or_text(cell: re.Match[bytes], stale: bool) -> bytes:
    column, row, text, result = cell.groups(b"")
    sums_own_column = re.fullmatch(rb"(SUM|AVERAGE)\(%b\d+:%b\d+\)" % (column, column), text)
    if result and not (stale and result == b"0") and not sums_own_column:
        return cell[0]
    return b'<c r="%b%b" t="str"><v>=%b</v></c>' % (column, row, text)


def _extent(sheet: bytes) -> int:
    """The cells from A1 to the last row and column in use, all of which calamine would allocate."""
    last_cell = sheet.rfind(b'<c r="', 0, max(sheet.rfind(b"</v>"), sheet.rfind(b"</is>"), 0))
    row = re.compile(rb'<c r="[A-Z]+(\d+)').match(sheet, max(last_cell, 0))
    columns = set(re.findall(rb'<c r="([A-Z]+)[^>]*[^/]>', sheet))
    widths = (sum(26**at * (letter - ord("@")) for at, letter in enumerate(name[::-1])) for name in columns)
    return int(row[1]) * max(widths, default=0) if row else 0
