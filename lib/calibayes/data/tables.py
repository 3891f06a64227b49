"""Reading a table from CSV, TSV or xlsx, as people really save it. No row with anything in it is dropped."""

from __future__ import annotations

import logging
import os
import re
import unicodedata
from collections.abc import Callable, Hashable, Sequence
from difflib import get_close_matches
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibayes import data
from calibayes.data import delimited, layout, numerals, text
from calibayes.errors import InputError, listing
from calibayes.results import Floats

MAX_COLUMNS = 20_000

_FLAGS = dict.fromkeys(("1", "1.0", "1,0", "true", "t", "yes", "y"), True)
_FLAGS |= dict.fromkeys(("0", "0.0", "0,0", "false", "f", "no", "n"), False)
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
_TOTALS = ("total", "totals", "grand total", "sum", "mean", "average")
_SUMMARY_ROWS = 8

_log = logging.getLogger(__name__)


def read(
    path: str | os.PathLike[str],
    expect: Sequence[str] = (),
    sheet: str | None = None,
    decimal: str | None = None,
    sep: str | None = None,
    header: int | None = None,
) -> Table:
    """Read a file, a pipe, ``-`` for standard input, or ``bundled:NAME``.

    Parameters
    ----------
    expect
        Column names that help to tell the header from a title above it. They need not all be there.
    sheet
        The worksheet, if several could hold the table.
    decimal
        The decimal mark, ``"."`` or ``","``, if the file's numbers could be read either way.
    sep
        What separates the cells: one character, ``"tab"`` or ``"space"``.
    header
        The number of the row that names the columns, from 1; 0 if there is none.
    """
    file = data.locate(path)
    if decimal not in (None, *numerals.MARKS):
        raise InputError(f"The decimal mark is '.' or ',', not {decimal!r}.")
    if file.suffix.lower() in (".xlsx", ".xlsm"):
        from calibayes.data import workbook

        grid = workbook.grid(file, sheet, expect, header)
    elif sheet:
        raise InputError(f"{file.name} is not a workbook, so it has no sheet {sheet!r}.")
    else:
        grid = delimited.grid(text.of_file(file), file.name, expect, sep, header)
    if not any(map(any, grid.layout.rows)):
        raise InputError(f"{file.name} is empty.")
    if header is None and not grid.names and not _is_bare_column(grid.layout.data):
        raise InputError(
            f"{file.name} has no header that can be told from its data. Put a row of names above the "
            "values, or give --header with the number of the row that has them, or --header 0 for none."
        )
    skipped = sum(any(map(numerals.is_number, row)) for row in grid.layout.rows[: grid.layout.header or 0])
    if header is None and skipped > len(grid.cells):
        raise InputError(
            f"{file.name} has more rows of numbers above row {grid.layout.first_data_row} than below it. "
            "Keep one table in the file, or give --header with the number of its row of names."
        )
    return Table(file.name, grid, decimal)


def _is_bare_column(rows: Sequence[layout.Row]) -> bool:
    cells = [cell for row in rows for cell in row if cell]
    mostly_numbers = 2 * sum(map(numerals.is_value, cells)) > len(cells)
    # pandas writes 0 above a column without a name, and gives each of its floats a point.
    named_zero = cells[0] == "0" and all("." in cell or "e" in cell for cell in cells[1:])
    return len(cells) == len(rows) and not named_zero and mostly_numbers and layout.is_datum(cells[0])


def counts_up(values: NDArray[Any]) -> bool:
    """Whether a column is 0, 1, 2 and so on, or 1, 2, 3 and so on."""
    return values.dtype.kind in "iuf" and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


class Table:
    """The cells below a header. A column becomes numbers, labels or flags when asked, or its fault is named.

    Attributes
    ----------
    columns
        The names in the header.
    lines
        For each row of data, its number as a spreadsheet shows it.
    """

    def __init__(self, name: str, grid: layout.Grid, decimal: str | None) -> None:
        self.name = name
        self._grid, self._layout, self._decimal = grid, grid.layout, decimal
        filled = grid.cells.notna().to_numpy(dtype=bool)
        self._kept = filled.any(axis=1)
        if not self._kept.any():
            raise InputError(f"{name} has a header but no rows of data.")
        self._cells = grid.cells if self._kept.all() else grid.cells[self._kept]
        self.lines = np.flatnonzero(self._kept) + self._layout.first_data_row + 1
        columns = self._name_columns(filled.any(axis=0))
        if len(columns) > MAX_COLUMNS:
            raise InputError(f"{name} has {len(columns):,} columns, and the limit is {MAX_COLUMNS:,}.")
        self.columns = [column for column, _ in columns]
        self._places = dict(columns)
        self._spelt: dict[Hashable, pd.Series] = {}
        self._alike: dict[str, list[str]] = {}
        for column in self.columns:
            self._alike.setdefault(layout.key(column), []).append(column)
        self._refuse_totals()
        self._give_notices()

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, row: int) -> str:
        """The file and the row number of a row of data, for a message."""
        return f"{self.name}, row {self.lines[row]}"

    def find(self, name: str) -> str | None:
        """The column of that name, in whatever case and spacing the file has it."""
        alike = self._alike.get(layout.key(name), [])
        alike = [column for column in alike if column == name] or alike
        if len(alike) > 1:
            raise InputError(f"{self.name} has {len(alike)} columns called {name!r}. Rename all but one.")
        return next(iter(alike), None)

    def require(self, name: str) -> str:
        """As :meth:`find`, but a missing column is an error."""
        if (column := self.find(name)) is None:
            close = get_close_matches(name, self.columns, n=1)
            found = f"It has {listing(self.columns, 20)}. If those are not its names, give --sep or --header."
            hint = f"Did you mean {close[0]!r}?" if close else found
            raise InputError(f"{self.name} has no column {name!r}. {hint}")
        return column

    def is_numeric(self, name: str) -> bool:
        """Whether most of a column is numbers. A stray word then makes an error, not a column of labels."""
        if (column := self._cells[self._place(name)]).dtype.kind in "iuf":
            return bool(column.notna().any())
        return self._is_mostly(name, numerals.is_number)

    def numbers(
        self, name: str, allow_blank: bool = False, allow_infinite: bool = False, counts: bool = False
    ) -> Floats:
        """A column as floats. Blanks, and words such as NA, are NaN if allowed.

        In ``counts``, a mark that would leave a fraction is taken to group thousands.
        """
        column = self._cells[self._place(name)]
        points_are_decimal = self._grid.typed or (self._decimal or self._grid.usual_mark) == "."
        if column.dtype.kind in "iu" or (column.dtype.kind == "f" and points_are_decimal):
            values = column.to_numpy(dtype=float, copy=True)
        elif self._grid.typed:
            stored = np.array([isinstance(cell, float) for cell in column])
            values = self._spelt_numbers(name, np.where(stored, "", self._text(name)), counts)
            values[stored] = column[stored]
        else:
            values = self._spelt_numbers(name, self._text(name), counts)
        if not (self._decimal or self._grid.typed or counts):
            self._note_a_rival_mark(name)
        if not allow_blank:
            self._refuse(name, np.isnan(values), "is blank or missing, where a number is needed")
        if not allow_infinite:
            self._refuse(name, np.isinf(values), "is not a finite number")
        return values

    def labels(self, name: str, allow_blank: bool = False, exact: bool = False) -> NDArray[np.object_]:
        """A column as text, with None for a blank if allowed.

        Labels that differ only in case or spacing are refused, since they may or may not mean one group.
        ``exact`` keeps them apart instead, which suits a column of identifiers.
        A bare NA is a blank if the file quotes its text, as R does, or if the other labels are numbers.
        """
        labels = self._text(name)
        if (unsure := (labels == "NA") | (labels == "NaN")).any():
            if self._grid.quoted:
                labels[(self._spelling(name) == "NA").to_numpy()] = ""
            elif all(map(numerals.is_value, pd.unique(labels))):
                labels[unsure] = ""
            else:
                notice = "%s: %s in the column %r is taken as a label; leave the cell blank if it is missing"
                _log.warning(notice, self.name, labels[unsure][0], self.require(name))
        if not exact:
            spellings: dict[str, str] = {}
            for label in pd.unique(labels):
                if (first := spellings.setdefault(layout.key(label).rstrip(".") or label, label)) != label:
                    self._refuse(
                        name,
                        labels == label,
                        f"differs from {first!r} only in case, spacing or a full stop. Spell them alike",
                    )
        if not allow_blank:
            self._refuse(name, labels == "", "is blank, where a label is needed")
        return np.where(labels == "", np.array(None), labels)

    def flags(self, name: str) -> NDArray[np.bool_]:
        """A column of 1 and 0, true and false, or yes and no."""
        flags = pd.Series(self._text(name)).str.lower().map(_FLAGS)
        self._refuse(name, flags.isna().to_numpy(), "should be 1 or 0 (or true or false, yes or no)")
        return flags.to_numpy(dtype=bool)

    def is_date(self, name: str) -> bool:
        """Whether most of a column is ISO dates, such as 2024-03-01 or 2024-03-01 14:30."""
        parsed = self._cells[self._place(name)].dtype.kind in "iuf"
        return not parsed and self._is_mostly(name, _DATE.fullmatch)

    def dates(self, name: str, allow_blank: bool = False) -> NDArray[np.datetime64]:
        """A column of ISO dates, with NaT for a blank if allowed. A time with an offset is put in UTC."""
        cells = pd.Series(self._text(name), dtype=str)
        missing = cells.str.lower().isin(numerals.MISSING).to_numpy()
        iso = cells.where(cells.str.fullmatch(_DATE))
        dates = pd.to_datetime(iso, format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None)
        self._refuse(name, dates.isna().to_numpy() & ~missing, "is not a date of the form 2024-03-01")
        if not allow_blank:
            self._refuse(name, missing, "is blank or missing, where a date is needed")
        return dates.to_numpy(dtype="datetime64[us]")

    def _name_columns(self, used: NDArray[np.bool_]) -> list[tuple[str, int]]:
        names = enumerate(zip_longest(self._grid.names, used))
        places = [(name, place) for place, (name, is_used) in names if name or is_used]
        # pandas and R number the rows in a first column without a name.
        if len(places) > 1 and not places[0][0] and counts_up(self._cells[places[0][1]].to_numpy()):
            del places[0]
        return [(name or f"column {place + 1}", place) for name, place in places]

    def _refuse_totals(self) -> None:
        for row in range(len(self))[-_SUMMARY_ROWS:]:
            cells = self._cells.iloc[row]
            for place, label in cells[cells.map(lambda cell: isinstance(cell, str))].head(1).items():
                if layout.key(label).rstrip(":") in _TOTALS and (self._cells[place] == label).sum() == 1:
                    raise InputError(
                        f"{self.where(row)}: {label!r} looks like a summary, not data. Remove or rename it."
                    )

    def _give_notices(self) -> None:
        if self._layout.header is None:
            _log.info("%s: no header; the first row is taken as data", self.name)
        elif any(map(any, self._layout.rows[: self._layout.header])):
            _log.info(
                "%s: the header is row %d; the rows above it are skipped", self.name, self._layout.header + 1
            )
        if self._layout.has_units:
            _log.info("%s: row %d is taken for units and skipped", self.name, self._layout.first_data_row)
        if blank := int(self.lines[-1]) - self._layout.first_data_row - len(self):
            _log.info("%s: blank rows skipped: %d", self.name, blank)

    def _note_a_rival_mark(self, name: str) -> None:
        """Say so if a column's marks would group thousands under a neighbour's decimal mark."""
        place, mark = self._place(name), self._grid.usual_mark
        own = [cell for row in self._layout.data for cell in row[place : place + 1]]
        marked = [cell for cell in own if mark in cell and numerals.is_number(cell)]
        if marked and all(numerals.values(own, either) is not None for either in numerals.MARKS):
            cells = (cell for row in self._layout.data for cell in row)
            if rival := next(
                (c for c in cells if numerals.value(c, mark) is None and numerals.is_number(c)), ""
            ):
                notice = (
                    "%s: %s in the column %r is read as a decimal, though the file also has %s; see --decimal"
                )
                _log.warning(notice, self.name, marked[0], self.require(name), rival)

    def _place(self, name: str) -> int:
        return self._places[self.require(name)]

    def _spelling(self, name: str) -> pd.Series:
        column = self._cells[place := self._place(name)]
        if isinstance(column.dtype, pd.StringDtype):
            return column
        if place not in self._spelt:
            # Each request parses the file again, so each takes twice as many columns as the last.
            places = range(self._cells.shape[1])[place : place + len(self._spelt) + 1]
            self._spelt.update(self._grid.spelling(places)[self._kept].items())
        return self._spelt[place]

    def _text(self, name: str) -> NDArray[np.object_]:
        codes, cells = pd.factorize(self._spelling(name))
        texts = [unicodedata.normalize("NFC", cell.strip()) for cell in cells.to_numpy()]
        return np.array([*texts, ""], dtype=object)[codes]

    def _is_mostly(self, name: str, kind: Callable[[str], object]) -> bool:
        cells = (cell.strip() for cell in self._spelling(name).dropna().to_numpy())
        sample = list(islice((cell for cell in cells if cell.lower() not in numerals.MISSING), 5000))
        return 2 * sum(bool(kind(cell)) for cell in sample) > len(sample)

    def _spelt_numbers(self, name: str, texts: NDArray[np.object_], counts: bool) -> Floats:
        """Numbers under the one decimal mark that fits this column. No other column has a say."""
        codes, cells = pd.factorize(texts)
        if len(signs := set(re.findall(numerals.CURRENCY, "".join(cells)))) > 1:
            raise InputError(
                f"{self.name}: the column {name!r} mixes the currencies {' and '.join(sorted(signs))}."
            )
        marks = [self._decimal] if self._decimal else numerals.MARKS
        readings = {mark: read for mark in marks if (read := numerals.values(cells, mark)) is not None}
        if not readings:
            misfits = {
                mark: np.array([numerals.value(cell, mark) is None for cell in cells])[codes]
                for mark in numerals.MARKS
            }
            words = misfits["."] & misfits[","]
            only_first = words[0] and not words[1:].any()
            hint = ". If this is a row of units, remove it; if of names, give --header" if only_first else ""
            self._refuse(name, words, "is not a number" + hint)
            mark = min(marks, key=lambda mark: misfits[mark].sum())
            problem = f"is not a number with {mark!r} as the decimal mark, which this column uses"
            self._refuse(name, misfits[mark], problem)
        if counts:
            readings = {mark: read for mark, read in readings.items() if (read % 1 == 0).all()} or readings
        if len(readings) == 1:
            return readings.popitem()[1][codes]
        # Semicolons come with decimal commas, and other separators with points; the reverse is in doubt.
        doubtful = "." if self._grid.usual_mark == "," else ","
        self._refuse(
            name,
            np.array([doubtful in cell and numerals.is_number(cell) for cell in cells])[codes],
            "could hold a decimal mark or grouped thousands. Give --decimal '.' or --decimal ','",
        )
        return readings[self._grid.usual_mark][codes]

    def _refuse(self, name: str, faulty: NDArray[np.bool_], problem: str) -> None:
        if faulty.any():
            row, count = int(faulty.argmax()), int(faulty.sum())
            cell = repr(self._text(name)[row][:60]) if self._text(name)[row] else "the cell"
            others = f" {count:,} rows are like this." if count > 1 else ""
            raise InputError(f"{self.where(row)}, column {self.require(name)!r}: {cell} {problem}.{others}")
