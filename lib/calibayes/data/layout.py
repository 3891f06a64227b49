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
_SPOILT_NUMBER = re.compile(r"#[A-Z/0]+[!?]|.*(?<!\w)\d+[.,]\d.*")
_UNIT = re.compile(r"[(\[](\D*|\d*[^\d\s.,-].*)[)\]]")
_NO_UNIT = ("", "-", "–")

Row = list[str]


def key(name: str) -> str:
    """A column's name without the differences that people do not mean."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("_", " ").split()).casefold()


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
    #: A column as it is written, where parsing has lost that: 007 is not the label 7.
    spelling: Callable[[int], pd.Series]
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
    """The first row with a requested name above numbers, or else the best row of words above the data."""
    filled = {place: row for place, row in enumerate(rows) if any(row)}
    lower_half = list(filled.values())[len(filled) // 2 :]
    numeric = _numeric_columns(lower_half)
    if not numeric:
        return max(filled, key=lambda place: (matches(rows[place], keys), _size(rows[place])), default=None)

    width = Counter(map(len, lower_half)).most_common(1)[0][0]
    least_size = max(map(_size, lower_half)) / 2
    words: dict[int, Row] = {}
    first_data = None
    for place, row in filled.items():
        # R writes no cell above its row names.
        shift = first_data is None and len(row) == width - 1 and not any(map(is_datum, row))
        cells = [cell for column, cell in enumerate(row, shift) if cell and column in numeric]
        words[place] = [cell for cell in cells if not is_datum(cell)]
        if first_data is None and cells and not words[place] and _size(row) > least_size:
            first_data = place

    if named := [place for place in filled if matches(words[place], keys)]:
        # Below the first data, the same names start a second table.
        last = first_data or 0
        return max(named, key=lambda place: (matches(rows[place], keys), place < last, _size(rows[place])))
    if above := [place for place in filled if words[place] and (first_data is None or place < first_data)]:
        # Titles come before the header, and are seldom as wide.
        return max(
            above,
            key=lambda place: (
                matches(rows[place], keys),
                len(words[place]),
                _could_be_names(rows[place], rows[place + 1 :]),
                _size(rows[place]),
                place,
            ),
        )
    return next(
        (place for place in filled if place <= (first_data or 0) and matches(rows[place], keys)), None
    )


def _numeric_columns(rows: Sequence[Row]) -> set[int]:
    votes: Counter[int] = Counter()
    for row in rows:
        for column, cell in enumerate(row):
            if cell:
                votes[column] += 1 if is_datum(cell) else -1
    return {column for column, vote in votes.items() if vote >= 0}


def _size(row: Row) -> int:
    return sum(map(bool, row))


def _is_units(row: Row) -> bool:
    # In a table of one column, a dash is a missing value.
    marked = any(row) if len(row) > 1 else any(map(_UNIT.fullmatch, row))
    return marked and all(cell in _NO_UNIT or _UNIT.fullmatch(cell) for cell in row)


def _could_be_names(row: Row, below: Sequence[Row]) -> bool:
    """False for units, and for a row of data whose number is spoilt."""
    recurs = any(name and name == cell for other in below for name, cell in zip(row, other, strict=False))
    return not (recurs or _is_units(row) or any(map(_SPOILT_NUMBER.fullmatch, row)))
