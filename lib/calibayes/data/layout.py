"""Which of a table's first rows is its header. The rules are the same for text files and worksheets."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from calibayes.data import numerals

if TYPE_CHECKING:
    import pandas as pd

SAMPLE_ROWS = 300

# A number with a sign, bound or unit is still data: taken for a name, it would vanish.
_DATUM = re.compile(r"\W*\d[\d\W]*([eE][-+]?\d+| ?[^\W\d]{1,3}\.?)?")
_SPOILT_NUMBER = re.compile(r"#[A-Z/0]+[!?]|[<>?].*|(?i:n\.?d\.?)|.*(?<!\w)\d+[.,]\d.*")
_UNIT = re.compile(r"[(\[](\D*|\d*[^\d\s.,-].*)[)\]]")
_NO_UNIT = ("", "-", "–")

Row = list[str]


def key(name: str) -> str:
    """A column's name without the differences that people do not mean."""
    return (
        " ".join(unicodedata.normalize("NFKC", name).replace("_", " ").split()).casefold().removeprefix("# ")
    )


@dataclass(frozen=True)
class Layout:
    """A table's first rows, and the index among them of its header, if it has one."""

    rows: list[Row]
    header: int | None

    @property
    def names(self) -> Row:
        return [] if self.header is None or self.header >= len(self.rows) else self.rows[self.header]

    @property
    def has_units(self) -> bool:
        """Whether the row below the header holds nothing but units, such as ``(kg)``, ``[-]`` or a dash."""
        return self.header is not None and any(map(_is_units, self.rows[self.header + 1 : self.header + 2]))

    @property
    def first_data_row(self) -> int:
        return 0 if self.header is None else self.header + 1 + self.has_units

    @property
    def data(self) -> list[Row]:
        """The first rows of data, without blank ones."""
        return [row for row in self.rows[self.first_data_row :] if any(row)]


@dataclass(frozen=True)
class Grid:
    """All the cells below a header, as a reader of one format hands them over."""

    layout: Layout
    #: The header, with an empty name above any row names.
    names: Row
    #: One row for each row of the file, blank ones too. Columns are numbered, and a blank is NaN.
    cells: pd.DataFrame
    #: Some columns as they are written, where parsing has lost that: 007 is not the label 7.
    spelling: Callable[[range], pd.DataFrame]
    #: The decimal mark that goes with the separator.
    usual_mark: str = "."
    #: Whether numbers are stored as numbers, to which no decimal mark applies.
    typed: bool = False
    #: Whether all text is quoted, as R writes it, so that a bare NA is a missing label.
    quoted: bool = False


def find(rows: list[Row], expected: Sequence[str], header: int | None = None) -> Layout:
    """The layout of ``rows``. A ``header`` that the user gave counts from 1, and is 0 if there is none."""
    if header is not None:
        return Layout(rows, header - 1 if header else None)
    return Layout(rows, _header(rows, {key(name) for name in expected}))


def matches(row: Row, keys: set[str]) -> int:
    """How many of the requested names a row holds."""
    return len(keys.intersection(map(key, row)))


def is_datum(cell: str) -> bool:
    return bool(cell) and (numerals.is_word_for_a_value(cell) or _DATUM.fullmatch(cell) is not None)


def _header(rows: list[Row], keys: set[str]) -> int | None:
    """A header puts words above numbers. It holds a requested name, or else it comes before the data."""
    filled = {place: row for place, row in enumerate(rows) if any(row)}
    body = list(filled.values())[len(filled) // 2 :]
    numeric = _numeric_columns(body)
    if not numeric:
        return max(filled, key=lambda place: (matches(rows[place], keys), _size(rows[place])), default=None)
    width = max(map(_size, body))
    above_numbers: dict[int, Row] = {}
    first_data = max(filled)
    for place, row in filled.items():
        is_word = [not is_datum(cell) or key(cell) in keys for cell in row]
        # R writes no cell above its row names.
        shift = place < first_data and len(row) == len(body[-1]) - 1 and all(is_word)
        used = [column for column, cell in enumerate(row) if cell and column + shift in numeric]
        above_numbers[place] = [row[column] for column in used if is_word[column]]
        if 2 * len(above_numbers[place]) < len(used) and width / 2 < _size(row) <= width:
            first_data = min(first_data, place)

    def merit(place: int) -> tuple[int, ...]:
        row = rows[place]
        return (
            matches(row, keys),
            # Requested names that recur start a second table.
            -place if matches(above_numbers[place], keys) else -len(rows),
            # Row names need no name above them.
            min(_size(row), width - 1),
            -sum(map(is_datum, row)),
            not (_is_units(row) or _is_spoilt(rows, place)),
            # A title comes before the header.
            place,
        )

    rivals = [p for p, words in above_numbers.items() if matches(words, keys) or (words and p < first_data)]
    return max(rivals, key=merit, default=first_data if matches(rows[first_data], keys) else None)


def _numeric_columns(rows: Sequence[Row]) -> set[int]:
    votes = Counter((column, is_datum(cell)) for row in rows for column, cell in enumerate(row) if cell)
    return {column for column, _ in votes if votes[column, True] >= votes[column, False]}


def _size(row: Row) -> int:
    return sum(map(bool, row))


def _is_units(row: Row) -> bool:
    # In a table of one column, a dash is a missing value.
    marked = any(row) if len(row) > 1 else any(map(_UNIT.fullmatch, row))
    return marked and all(cell in _NO_UNIT or _UNIT.fullmatch(cell) for cell in row)


def _is_spoilt(rows: list[Row], place: int) -> bool:
    """Whether a row without a number looks like the first row of data all the same."""
    row, below = rows[place], rows[place + 1 :]
    recurs = any(name and name == cell for other in below for name, cell in zip(row, other, strict=False))
    has_header = place > 0 and _size(rows[place - 1]) >= _size(row)
    return has_header and (recurs or any(map(_SPOILT_NUMBER.fullmatch, row)))
