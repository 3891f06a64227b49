"""Reading a table from CSV, TSV or xlsx, as people really save it. No row with anything in it is dropped."""

from __future__ import annotations

import io
import logging
import os
import re
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibayes import data
from calibayes.data import layout, numerals, text, workbook
from calibayes.errors import InputError, listing
from calibayes.results import Floats

MAX_COLUMNS = 20_000

_FLAGS = dict.fromkeys(("1", "1.0", "1,0", "true", "t", "yes", "y"), True)
_FLAGS |= dict.fromkeys(("0", "0.0", "0,0", "false", "f", "no", "n"), False)
_WORD = re.compile(r"[^#\d].{0,11}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
_TOTALS = ("total", "totals", "grand total", "sum", "mean", "average")

_log = logging.getLogger(__name__)


def read(
    path: str | os.PathLike[str],
    expect: Sequence[str] = (),
    sheet: str | None = None,
    decimal: str | None = None,
    sep: str | None = None,
    header: int | None = None,
) -> Table:
    """Read a file, or ``bundled:NAME``.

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
        content, separators = workbook.sheet_as_text(file, sheet, expect), "\t"
    elif sheet:
        raise InputError(f"{file.name} is not a workbook, so it has no sheet {sheet!r}.")
    else:
        content, separators = (
            text.of_file(file),
            {"tab": "\t", "space": " "}.get(sep or "", sep) or layout.SEPARATORS,
        )
    found = layout.find(content, file.name, expect, separators)
    if header is not None:
        found = replace(found, header=header - 1 if header else None)
    return Table(file.name, content, found, decimal)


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

    def __init__(self, name: str, content: bytes, found: layout.Layout, decimal: str | None) -> None:
        self.name = name
        self._layout, self._decimal, self._content = found, decimal, content
        self._header = [] if found.header is None else found.rows[found.header]
        self._sample = found.rows[found.first_data_row :]
        self._width = max(len(row) for row in [self._header, *self._sample])
        if self._width > MAX_COLUMNS:
            raise InputError(f"{name} has {self._width:,} columns, and the limit is {MAX_COLUMNS:,}.")
        if not any(map(any, self._sample)):
            raise InputError(f"{name} has a header but no rows of data.")

        cells = self._parse(na_values=[""])
        filled = cells.notna()
        self._kept = filled.any(axis=1).to_numpy()
        self._cells = cells if self._kept.all() else cells[self._kept]
        self.lines = np.flatnonzero(self._kept) + found.first_data_row + 1
        self._places = self._name_columns(filled.to_numpy()[self._kept])
        self.columns = [column for column, _ in self._places]
        self._refuse_totals()
        self._refuse_bare_units()
        self._give_notices()

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, row: int) -> str:
        """The file and the row number of a row of data, for a message."""
        return f"{self.name}, row {self.lines[row]}"

    def find(self, name: str) -> str | None:
        """The column of that name, in whatever case and spacing the file has it."""
        alike = [column for column in self.columns if layout.key(column) == layout.key(name)]
        alike = [column for column in alike if column == name] or alike
        if len(alike) > 1:
            raise InputError(f"{self.name} has {len(alike)} columns called {name!r}. Rename all but one.")
        return next(iter(alike), None)

    def require(self, name: str) -> str:
        """As :meth:`find`, but a missing column is an error."""
        if (column := self.find(name)) is None:
            close = get_close_matches(name, self.columns, n=1)
            hint = f"Did you mean {close[0]!r}?" if close else f"It has {listing(self.columns, 20)}."
            raise InputError(f"{self.name} has no column {name!r}. {hint}")
        return column

    def is_numeric(self, name: str) -> bool:
        """Whether most of a column is numbers. A stray word then makes an error, not a column of labels."""
        if (column := self._cells[self._place(name)]).dtype.kind in "iuf":
            return bool(column.notna().any())
        cells = [cell for cell in self._text(name)[:5000] if cell.lower() not in numerals.MISSING]
        return 2 * sum(map(numerals.is_number, cells)) > len(cells)

    def numbers(
        self, name: str, allow_blank: bool = False, allow_infinite: bool = False, counts: bool = False
    ) -> Floats:
        """A column as floats. Blanks, and words such as NA, are NaN if allowed.

        In ``counts``, a mark that would leave a fraction is taken to group thousands.
        """
        column = self._cells[self._place(name)]
        dots_are_decimal = self._decimal == "." or (
            not self._decimal and self._layout.separator != ";" and "," not in self._marks_in_sample
        )
        if column.dtype.kind in "iu" or (column.dtype.kind == "f" and dots_are_decimal):
            values = column.to_numpy(dtype=float, copy=True)
        else:
            values = self._spelt_numbers(name, counts)
        if not allow_blank:
            self._refuse(name, np.isnan(values), "is blank or missing, where a number is needed")
        if not allow_infinite:
            self._refuse(name, np.isinf(values), "is not a finite number")
        return values

    def labels(self, name: str, allow_blank: bool = False, exact: bool = False) -> NDArray[np.object_]:
        """A column as text, with None for a blank if allowed.

        Labels that differ only in case or spacing are refused, since they may or may not mean one group.
        ``exact`` keeps them apart instead, which suits a column of identifiers.
        """
        labels = self._text(name)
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
        if self._cells[self._place(name)].dtype.kind in "iuf":
            return False
        cells = [cell for cell in self._text(name)[:5000] if cell.lower() not in numerals.MISSING]
        return 2 * sum(bool(_DATE.fullmatch(cell)) for cell in cells) > len(cells)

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

    def _parse(self, **options: Any) -> pd.DataFrame:
        stream = io.BytesIO(self._content)
        stream.seek([0, *self._layout.ends][self._layout.first_data_row])
        try:
            # A column of mixed types is read again as text when it is used.
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                return pd.read_csv(
                    stream,
                    sep=self._layout.separator,
                    names=range(self._width),
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    keep_default_na=False,
                    **options,
                )
        except pd.errors.ParserError as error:
            if long_row := re.search(r"in line (\d+), saw", str(error)):
                raise self._too_many_cells(int(long_row[1]) + self._layout.first_data_row) from error
            raise InputError(f"Cannot read {self.name}. Is a quotation mark left open? ({error})") from error

    def _too_many_cells(self, line: int) -> InputError:
        return InputError(
            f"{self.name}, row {line}: it has more cells than the header has names. "
            f"If a value holds {self._layout.separator!r}, put it in double quotes."
        )

    def _name_columns(self, filled: NDArray[np.bool_]) -> list[tuple[str, int]]:
        header = self._header or [""] * self._width
        if (
            self._layout.separator == "\t"
            and all(header)
            and len(header) == self._width - 1
            and filled[:, -1].any()
        ):
            # R writes no name above its row names.
            header = ["", *header] if all(len(row) in (0, self._width) for row in self._sample) else header
        if (beyond := filled[:, len(header) :].any(axis=1)).any():
            raise self._too_many_cells(self.lines[beyond.argmax()])
        used = np.count_nonzero(filled, axis=0)
        places = [(name, place) for place, name in enumerate(header) if name or used[place]]
        # pandas and R number the rows in a first column without a name.
        if len(places) > 1 and not places[0][0] and counts_up(self._cells[places[0][1]].to_numpy()):
            del places[0]
        return [(name or f"column {place + 1}", place) for name, place in places]

    def _refuse_totals(self) -> None:
        last = self._cells.iloc[-1]
        for place, label in last[last.map(lambda cell: isinstance(cell, str))].head(1).items():
            if layout.key(label).rstrip(":") in _TOTALS and (self._cells[place] == label).sum() == 1:
                raise InputError(
                    f"{self.where(len(self) - 1)}: {label!r} looks like a summary, not data. "
                    "Remove or rename it."
                )

    def _refuse_bare_units(self) -> None:
        """Without brackets, ``kg`` above a column of numbers could also be a value that went wrong."""
        first, *below = filter(any, self._sample)
        if any(map(numerals.is_number, first)):
            return
        for place, cell in enumerate(first):
            cells = [
                row[place] for row in below if len(row) > place and row[place].lower() not in numerals.MISSING
            ]
            if (
                _WORD.fullmatch(cell)
                and cell.lower() not in numerals.MISSING
                and cells
                and all(map(numerals.is_number, cells))
            ):
                raise InputError(
                    f"{self.where(0)}: {cell!r} is not a number, and the row has none. "
                    "If it is a row of units, remove it."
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

    def _place(self, name: str) -> int:
        column = self.require(name)
        return self._places[self.columns.index(column)][1]

    def _text(self, name: str) -> NDArray[np.object_]:
        place = self._place(name)
        column = self._cells[place]
        if not isinstance(column.dtype, pd.StringDtype):
            # Parsing has lost the spelling: 007 is not the label 7.
            column = self._parse(dtype={place: str})[place][self._kept]
        codes, cells = pd.factorize(column)
        return np.array([*(unicodedata.normalize("NFC", cell.strip()) for cell in cells), ""], dtype=object)[
            codes
        ]

    @cached_property
    def _marks_in_sample(self) -> set[str]:
        return numerals.marks_proved_by(
            {cell for row in self._sample for cell in row if "," in cell or "." in cell}
        )

    def _spelt_numbers(self, name: str, counts: bool) -> Floats:
        codes, cells = pd.factorize(self._text(name))
        if len(signs := set(re.findall(numerals.CURRENCY, "".join(cells)))) > 1:
            raise InputError(
                f"{self.name}: the column {name!r} mixes the currencies {' and '.join(sorted(signs))}."
            )
        readings = {mark: [numerals.value(cell, mark) for cell in cells] for mark in numerals.MARKS}
        misfits = {mark: np.array([value is None for value in readings[mark]])[codes] for mark in readings}
        values = {mark: np.array(readings[mark], dtype=float)[codes] for mark in readings}

        mark = self._decimal or min(numerals.MARKS, key=lambda mark: misfits[mark].sum())
        other = "," if mark == "." else "."
        self._refuse(name, misfits["."] & misfits[","], "is not a number")
        self._refuse(
            name, misfits[mark], f"is not a number with {mark!r} as the decimal mark, which this column uses"
        )
        if self._decimal or misfits[other].any():
            return values[mark]
        if counts and len(whole := [read for read in values.values() if (read % 1 == 0).all()]) == 1:
            return whole[0]
        differ = (values[mark] != values[other]) & ~np.isnan(values[mark])
        if len(self._marks_in_sample) == 1:
            return values[next(iter(self._marks_in_sample))]
        # Semicolons come with decimal commas, and other separators with points; the reverse is in doubt.
        usual, doubtful = (",", ".") if self._layout.separator == ";" else (".", ",")
        differ &= np.array([doubtful in cell for cell in cells])[codes]
        self._refuse(
            name,
            differ,
            "could hold a decimal mark or grouped thousands. Give --decimal '.' or --decimal ','",
        )
        return values[usual]

    def _refuse(self, name: str, faulty: NDArray[np.bool_], problem: str) -> None:
        if faulty.any():
            row, count = int(faulty.argmax()), int(faulty.sum())
            cell = repr(self._text(name)[row][:60]) if self._text(name)[row] else "the cell"
            others = f" {count:,} rows are like this." if count > 1 else ""
            raise InputError(f"{self.where(row)}, column {self.require(name)!r}: {cell} {problem}.{others}")
