"""Finding a table's separator and its header among the first rows of a file."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from calibayes.data import numerals
from calibayes.errors import InputError

SEPARATORS = "\t;,|"

_SAMPLE_ROWS = 300
# A number with a sign, bound or unit is still data: taken for a header, it would vanish.
_DATUM = re.compile(r"\W*\d[\d\W]*([eE][-+]?\d+| ?[^\W\d]{1,3}\.?)?")
_SPOILT_NUMBER = re.compile(r"#[A-Z/0]+[!?]|.*(?<!\w)\d+[.,]\d.*")
_UNIT = re.compile(r"[(\[](\D*|\d*[^\d\s.,-].*)[)\]]")
_NO_UNIT = ("", "-", "–")

Row = list[str]


def key(name: str) -> str:
    """A column's name without the differences that people do not mean."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("_", " ").split()).casefold()


@dataclass(frozen=True)
class Layout:
    separator: str
    #: The first rows, and the byte at which each ends.
    rows: list[Row]
    ends: list[int]
    #: The index of the header in ``rows``; None for a bare column of numbers.
    header: int | None

    @property
    def has_units(self) -> bool:
        """Whether the row below the header holds nothing but units, such as ``(kg)``, ``[-]`` or a dash."""
        return self.header is not None and any(map(_is_units, self.rows[self.header + 1 : self.header + 2]))

    @property
    def first_data_row(self) -> int:
        return 0 if self.header is None else self.header + 1 + self.has_units


def find(content: bytes, name: str, expected: Sequence[str], separators: str = SEPARATORS) -> Layout:
    """The layout under which the first rows look most like a table with a header."""
    keys = {key(column) for column in expected}
    candidates = []
    for separator in separators:
        rows, ends = _sample(content, separator, name)
        if not any(map(any, rows)):
            raise InputError(f"{name} is empty.")
        widths = Counter(len(row) for row in rows if any(row))
        width, agreeing = max(widths.items(), key=lambda item: (item[1], item[0]))
        header = _header(rows, keys)
        splits = header is not None and len(rows[header]) > 1
        # A separator that never occurs leaves whole lines, which is right only if they are single values.
        single = all(_is_datum(row[0]) and len(row) == 1 for row in [row for row in rows if any(row)][-2:])
        rank = (splits and (width > 1 or _matches(rows[header or 0], keys) > 0), single, width > 1, agreeing)
        candidates.append((rank, Layout(separator, rows, ends, header)))
    layout = max(candidates, key=lambda candidate: candidate[0])[1]
    if layout.header is None:
        filled = [row for row in layout.rows if any(row)]
        if _width(filled) > 1 or not _is_datum(next(filter(None, filled[0]))):
            raise InputError(
                f"{name} has no header that can be told from its data. Above the values, put one "
                "row with a name for each column; a name cannot be a bare number."
            )
    return layout


def _sample(content: bytes, separator: str, name: str) -> tuple[list[Row], list[int]]:
    position = 0

    def counted(line: str) -> str:
        nonlocal position
        position += len(line.encode())
        return line

    lines = map(counted, io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline=""))
    rows, ends = [], []
    try:
        for row in islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), _SAMPLE_ROWS):
            rows.append([cell.strip() for cell in row])
            ends.append(position)
    except csv.Error as error:
        raise InputError(f"{name}, row {len(rows) + 1}: {error}. Is a quotation mark left open?") from error
    return rows, ends


def _is_datum(cell: str) -> bool:
    return bool(cell) and (numerals.is_word_for_a_value(cell) or _DATUM.fullmatch(cell) is not None)


def _is_units(row: Row) -> bool:
    # In a table of one column, a dash is a missing value.
    marked = any(row) if len(row) > 1 else any(map(_UNIT.fullmatch, row))
    return marked and all(cell in _NO_UNIT or _UNIT.fullmatch(cell) for cell in row)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _width(rows: Sequence[Row]) -> int:
    return max(map(_filled, rows), default=0)


def _matches(row: Row, keys: set[str]) -> int:
    return len(keys & set(map(key, row)))


def _header(rows: Sequence[Row], keys: set[str]) -> int | None:
    holds_data = [any(map(_is_datum, row)) for row in rows]
    width = _width([row for row, data in zip(rows, holds_data, strict=True) if data]) or _width(rows)
    # An index column may have no name.
    named = [_filled(row) >= max(1, width - 1) for row in rows]
    by_name = [
        (found, named[place], -place)
        for place, row in enumerate(rows)
        if (found := _matches(row, keys)) > holds_data[place]
    ]
    if by_name:
        return -max(by_name)[2]
    body = next(
        (place for place, row in enumerate(rows) if holds_data[place] and 2 * _filled(row) > width), None
    )
    above = [
        place
        for place in range(len(rows) if body is None else body)
        if named[place] and not holds_data[place]
    ]
    if body is None:
        return next(iter(above), None)
    # Titles come before the header, and are seldom as wide.
    header = max(above, key=lambda place: (min(_filled(rows[place]), width), place), default=None)
    while header and header - 1 in above and _filled(rows[header - 1]) >= _filled(rows[header]):
        if not _is_poor_header(rows[header], rows[header + 1 :]):
            break
        header -= 1
    return header


def _is_poor_header(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row without a number is more likely units, or data whose number is spoilt, than names."""
    recurs = any(name and name == cell for other in below for name, cell in zip(row, other, strict=False))
    return recurs or _is_units(row) or any(map(_SPOILT_NUMBER.fullmatch, row))
