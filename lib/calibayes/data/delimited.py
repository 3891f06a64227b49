"""The cells of a text file. Its separator is the one that gives rows of one width, and pandas parses it."""

from __future__ import annotations

import csv
import io
import logging
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import islice, zip_longest
from typing import Any

import pandas as pd

from calibayes.data import layout, numerals, quoting
from calibayes.errors import InputError

MAX_ROWS = 100_000_000
MAX_CELLS = 500_000_000

_SPELT = {"tab": "\t", "\\t": "\t", "space": " "}
_SAMPLE_BYTES = 4 * 1024**2

_log = logging.getLogger(__name__)

# The default of 128 KiB is less than one line of a wide table.
csv.field_size_limit(2**31 - 1)


def grid(
    content: bytes, name: str, expected: Sequence[str], sep: str | None, header: int | None
) -> layout.Grid:
    """The cells of UTF-8 text, under the separator ``sep`` or else the one that fits."""
    if sep is None:
        sep = _best([_Split(content[:_SAMPLE_BYTES], name, mark, expected, header) for mark in "\t;,| "])
    if len(separator := _SPELT.get(sep.lower(), sep)) != 1 or not separator.isascii() or separator in '"\r\n':
        raise InputError(f"The separator is one character, 'tab' or 'space', not {sep!r}.")
    split = _Split(content, name, separator, expected, header)
    rows = max(content.count(b"\n"), content.count(b"\r")) - split.layout.first_data_row
    if rows > MAX_ROWS or rows * split.width > MAX_CELLS:
        raise InputError(
            f"{name} has {rows:,} rows of {split.width:,} cells. "
            f"The limits are {MAX_ROWS:,} rows and {MAX_CELLS:,} cells."
        )
    if split.quoted and b'\\"' in content and not quoting.is_standard(split.content, separator):
        raise InputError(
            f"{name} has a backslash before a quotation mark both within a label and at the end of one. "
            "In R, save it with write.csv, or with qmethod = 'double'."
        )
    cells = split.parse(na_values=[""])
    split.check_quotes(cells)
    split.check_widths(cells)
    if split.has_row_names:
        _log.info("%s: the header is one short, so each row's first cell is taken as its name", name)
    return layout.Grid(
        split.layout,
        split.names,
        cells,
        lambda places: split.parse(dtype=dict.fromkeys(places, str))[list(places)],
        usual_mark="," if separator == ";" else ".",
        quoted=split.quoted,
    )


def _best(splits: Sequence[_Split]) -> str:
    """The separator that finds most requested names, and then most rows as wide as the header."""
    *marked, spaced = splits
    # Tabs come first, and leave a lone column whole.
    lone = marked[0]
    # Labels and grouped digits hold spaces, so spaces are the last resort.
    if spaced.fit < lone.fit or any(split.divides and split.fit > 0.5 for split in marked):
        splits = marked
    best = max(splits, key=lambda split: (split.requested, split.divides, split.fit))
    rests_on_one_name = len(best.layout.names) <= 1 or (best is spaced and best.requested == 1)
    if rests_on_one_name and lone.width == lone.fit == 1:
        # A lone "1 295" or "1,295" is two cells if the first ones count up, and one number otherwise.
        # A few decimals can count up by chance.
        marks = "[ ,]" if len(lone.layout.data) >= 10 else " "
        starts = [re.split(marks, cell)[:-1] for (cell,) in lone.layout.data]
        counts_up = any(starts == [[str(first + n)] for n in range(len(starts))] for first in (0, 1))
        if len(starts) > 1 and counts_up != (best is spaced):
            raise best.fault(
                0,
                f"{lone.layout.data[0][0]!r} could be one number, or two. For one give --sep tab; "
                "for two, give --sep with the mark between them, and a name above each.",
            )
    return best.separator


class _Split:
    """A file as one separator divides it."""

    def __init__(
        self, content: bytes, name: str, separator: str, expected: Sequence[str], header: int | None
    ) -> None:
        self.name, self.separator = name, separator
        if separator == " " and b'"' not in content:
            content = content.replace(b"\t", b" ")
        self.content = quoting.standardised(content, separator)
        lines = self.content[:_SAMPLE_BYTES].splitlines(keepends=True)
        if len(self.content) >= _SAMPLE_BYTES and len(lines) > 1:
            lines.pop()
        texts = (line.decode(errors="replace") for line in lines)
        reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
        rows, ends = [], [0]
        for row in islice(reader, (header or 0) + layout.SAMPLE_ROWS):
            rows.append([cell.strip() for cell in row])
            ends.append(reader.line_num)
        self.layout = found = layout.find(rows, expected, header)
        top, first = (ends[min(row, len(rows))] for row in (found.header or 0, found.first_data_row))
        heading, body = b"".join(lines[top:first]), b"".join(lines[first : ends[-1]])
        self._start = sum(map(len, lines[:first]))

        # NumPy puts a # before the names.
        names = [cell for cell in found.names if separator != " " or cell not in ("", "#")]
        self.quoted = bool(names) and heading.count(b'"') >= 2 * len(names)
        self._slips = (
            _slips(heading + body) if separator == " " and found.names[:1] != ["#"] and names else set()
        )
        self.has_row_names = _is_one_short(names, found.data) and (
            (self.quoted and body.startswith(b'"'))
            or self._slips == {1}
            or all(self._is_row_name(row[0]) for row in found.data)
        )
        self.names = [""] * self.has_row_names + names
        self.width = max(1, *map(len, [self.names, *rows[found.first_data_row :]]))

        self.requested = layout.matches(names, set(map(layout.key, expected)))
        self.divides = len(self.names) > 1 and any(len(row) > 1 for row in found.data)
        runs_on = quoting.runs_on(heading, separator) or quoting.runs_on(body, separator)
        self.fit = 0 if runs_on else sum(map(self._fits, found.data)) / max(len(found.data), 1)

    def _is_row_name(self, cell: str) -> bool:
        # A comma may be a decimal mark, a space part of a label, and a last column may lack its name.
        is_label = self.separator == "\t" and not numerals.is_number(cell)
        return self.separator != "," and (cell.isdecimal() or is_label)

    def _fits(self, row: layout.Row) -> bool:
        """Whether each of a row's cells has a name. A lone column must be numbers."""
        names = self.names or self.layout.data[0]
        if len(names) == 1 or len(row) == 1:
            return len(names) == 1 and not any(row[1:]) and numerals.is_value(row[0])
        # Some programs leave out the blank cells that end a row, but between spaces they could be anywhere.
        is_whole = self.separator != " " or len(row) >= len(names)
        return is_whole and all(name or not cell for name, cell in zip_longest(names[1:], row[1:]))

    def parse(self, **options: Any) -> pd.DataFrame:
        stream = io.BytesIO(self.content)
        stream.seek(self._start)
        try:
            # A column of mixed types is read again as text when it is used.
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                return pd.read_csv(
                    stream,
                    sep=self.separator,
                    names=range(self.width),
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    keep_default_na=False,
                    **options,
                )
        except pd.errors.ParserError as error:
            if long_row := re.search(r"in line (\d+), saw", str(error)):
                raise self._too_long(int(long_row[1]) - 1) from error
            raise InputError(f"Cannot read {self.name}. Is a quotation mark left open? ({error})") from error

    def check_widths(self, cells: pd.DataFrame) -> None:
        width = len(self.names) or self.width
        if (long := cells.iloc[:, width:].notna().any(axis=1)).any():
            raise self._too_long(int(long.argmax()))
        # Between spaces a blank cell leaves no trace, and those after it would slip into the wrong columns.
        if self._slips - {self.has_row_names}:
            raise self.fault(
                -1, "the names do not line up with the columns. Put any text with a space in double quotes."
            )
        if self.separator == " " and (short := cells[width - 1].isna() & cells.notna().any(axis=1)).any():
            raise self.fault(
                int(short.argmax()),
                "it has fewer cells than the header has names. Between spaces, write NA for a missing "
                "value and put a name with a space in double quotes.",
            )

    def check_quotes(self, cells: pd.DataFrame) -> None:
        if b'"' in self.content:
            for _, column in cells.select_dtypes(exclude=["number", "bool"]).items():
                for cell in column.unique():
                    if quoting.holds_rows(str(cell), self.separator, len(self.names)):
                        problem = "a cell in quotes holds further rows. Is a quotation mark left open?"
                        raise self.fault(int((column == cell).argmax()), problem)

    def fault(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.name}, row {self.layout.first_data_row + row + 1}: {problem}")

    def _too_long(self, row: int) -> InputError:
        return self.fault(
            row,
            f"it has more cells than the header has names. If a value holds {self.separator!r}, put it in "
            "double quotes. Otherwise name every column (row names too), or give --sep or --header.",
        )


def _is_one_short(names: layout.Row, rows: Sequence[layout.Row]) -> bool:
    """Whether each row has a cell more than the header, and starts with one of its own, as R writes it."""
    longer = all(len(row) > len(names) for row in rows) and any(any(row[len(names) :]) for row in rows)
    return bool(names) and all(names) and longer and len({row[0] for row in rows}) == len(rows)


def _slips(text: bytes) -> set[int]:
    """In text padded with spaces, by how many places the names differ from the columns flush with them."""
    # A ditto mark has been doubled and quoted.
    lines = [
        line for line in text.replace(b'""""', b"'").decode(errors="replace").splitlines() if line.strip()
    ]
    if not any("  " in line.rstrip() for line in lines):
        return set()
    names, *rows = ([word.span() for word in re.finditer(r'(?:"[^"]*"|\S)+', line)] for line in lines)
    edges = Counter(
        (edge, place) for row in rows for place, span in enumerate(row) for edge in enumerate(span)
    )
    flush = {edge: place for (edge, place), count in edges.items() if 2 * count > len(rows)}
    return {flush[edge] - own for own, span in enumerate(names) for edge in enumerate(span) if edge in flush}
