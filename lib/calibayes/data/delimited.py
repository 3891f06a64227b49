"""The cells of a text file. Its separator is the one that gives rows of one width, and pandas parses it."""

from __future__ import annotations

import csv
import io
import logging
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice, pairwise
from typing import Any

import numpy as np
import pandas as pd

from calibayes.data import layout, numerals
from calibayes.errors import InputError

MAX_ROWS = 200_000_000
MAX_CELLS = 500_000_000

_SEPARATORS = "\t;,|"
_SPELT = {"tab": "\t", "\\t": "\t", "space": " "}
_WORD = re.compile(r'(?:"[^"]*"|[^ ])+')
_SAMPLE_BYTES = 4 * 1024**2

_log = logging.getLogger(__name__)

# The default of 128 KiB is less than one line of a wide table.
csv.field_size_limit(2**31 - 1)


def grid(
    content: bytes, name: str, expected: Sequence[str], sep: str | None, header: int | None
) -> layout.Grid:
    """The cells of UTF-8 text, under the separator ``sep`` or else the one that fits."""
    # Parsing cannot tell R's label "NA" from its bare NA, unless the label ends in a space.
    content = re.sub(rb'"NA"(?<!""NA")(?!")', b'"NA "', content)
    if sep is None:
        split = _best_split(content, name, expected, header)
    elif len(mark := _SPELT.get(sep.lower(), sep)) == 1 and mark.isascii() and mark not in '"\r\n':
        split = _split(content, name, mark, expected, header)
    else:
        raise InputError(f"The separator is one character, 'tab' or 'space', not {sep!r}.")
    lines = max(content.count(b"\n"), content.count(b"\r")) - split.layout.first_data_row
    if lines > MAX_ROWS or lines * split.width > MAX_CELLS:
        raise InputError(
            f"{name} has {lines:,} rows of {split.width:,} cells. "
            f"The limits are {MAX_ROWS:,} rows and {MAX_CELLS:,} cells."
        )
    if b'\\"' in content and split.quoted and not _is_well_quoted(split.content, split.separator):
        raise InputError(
            f"{name} has a backslash before a quotation mark both within a label and at the end of one. "
            "In R, save it with write.csv, or with qmethod = 'double'."
        )
    cells = split.parse(na_values=[""])
    _check_widths(split, cells)
    _check_quotes(split, cells)
    if len(split.names) > len(split.layout.names):
        _log.info("%s: the header is one short, so each row's first cell is taken as its name", name)
    return layout.Grid(
        split.layout,
        split.names,
        cells,
        lambda place: split.parse(dtype={place: str})[place],
        usual_mark="," if split.separator == ";" else ".",
        quoted=split.quoted,
    )


@dataclass(frozen=True)
class _Split:
    """A file as one separator divides it."""

    name: str
    content: bytes
    separator: str
    layout: layout.Layout
    #: The byte at which each row of the layout starts, and at which the last one ends.
    starts: list[int]

    @cached_property
    def quoted(self) -> bool:
        names = self.layout.names
        return bool(names) and self.content.count(b'"', self.header_start, self.start) >= 2 * len(names)

    @cached_property
    def names(self) -> list[str]:
        """The header. R and pandas leave it one short when each row starts with a name of its own."""
        names, rows = self.layout.names, self.layout.data
        if self.separator == " ":
            names = list(filter(None, names))
        one_short = all(len(row) > len(names) for row in rows) and any(any(row[len(names) :]) for row in rows)
        if not (names and all(names) and one_short) or len({row[0] for row in rows}) < len(rows):
            return names
        if self.quoted and self.content.startswith(b'"', self.start):
            marked = True
        elif self.separator == " ":
            marked = self.indented or all(row[0].isdecimal() for row in rows)
        else:
            # The extra cell may be the decimals after a comma, or belong to a last column without a name.
            marked = self.separator != "," and all(
                row[0].isdecimal() or not numerals.is_number(row[0]) for row in rows
            )
        return ["", *names] if marked else names

    @property
    def indented(self) -> bool:
        """Whether the header has only spaces above the first cell, as aligned text has above row names."""
        first_cell = re.compile(rb" *\S+").match(self.content, self.start)
        return first_cell is not None and self.content.startswith(
            b" " * len(first_cell[0]), self.header_start
        )

    @cached_property
    def agreement(self) -> float:
        """The share of rows that are as wide as the header. A lone column must be numbers to agree."""
        # Under the wrong separator, text runs on after a quoted cell.
        runs_on = re.compile(rb'"[^"]*(?:""[^"]*)*"(?!")' + _inner(self.separator))
        if runs_on.match(self.content, self.header_start) or runs_on.match(self.content, self.start):
            return 0
        rows, width = self.layout.data, len(self.names)
        if width > 1:
            agree = [len(row) >= width and not any(row[width:]) for row in rows]
        else:
            agree = [not any(row[1:]) and numerals.is_value(row[0]) for row in rows]
        return sum(agree) / max(len(rows), 1)

    @property
    def divides(self) -> bool:
        return len(self.names) > 1 and any(len(row) > 1 for row in self.layout.data)

    @property
    def header_start(self) -> int:
        return self.starts[min(self.layout.header or 0, len(self.starts) - 1)]

    @property
    def start(self) -> int:
        return self.starts[min(self.layout.first_data_row, len(self.starts) - 1)]

    @property
    def width(self) -> int:
        return max(1, *map(len, [self.names, *self.layout.rows[self.layout.first_data_row :]]))

    def parse(self, **options: Any) -> pd.DataFrame:
        stream = io.BytesIO(self.content)
        stream.seek(self.start)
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
                raise self.too_long(int(long_row[1]) - 1) from error
            raise InputError(f"Cannot read {self.name}. Is a quotation mark left open? ({error})") from error

    def fault(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.name}, row {self.layout.first_data_row + row + 1}: {problem}")

    def too_long(self, row: int) -> InputError:
        return self.fault(
            row,
            f"it has more cells than the header has names. If a value holds {self.separator!r}, put it in "
            "double quotes. Otherwise name every column, or give --sep or --header.",
        )


def _best_split(content: bytes, name: str, expected: Sequence[str], header: int | None) -> _Split:
    splits = [_split(content, name, separator, expected, header) for separator in _SEPARATORS]
    # Labels and grouped digits hold spaces, so spaces are the last resort.
    if not any(split.divides and split.agreement > 0.5 for split in splits):
        spaced = _split(content, name, " ", expected, header)
        if not spaced.divides or spaced.agreement >= splits[0].agreement:
            splits.append(spaced)
    keys = set(map(layout.key, expected))

    def rank(split: _Split) -> tuple[float, ...]:
        rows = split.layout.data
        return (
            # Some programs leave out blank cells at the end of a row.
            split.agreement > 0.5 or (split.divides and split.separator != " "),
            layout.matches(split.names, keys),
            split.divides,
            split.agreement,
            split.names == split.layout.names,
            sum(map(numerals.is_number, rows[-1])) if rows else 0,
        )

    best = max(splits, key=rank)
    _refuse_numbers_or_row_numbers(splits, best)
    return best


def _refuse_numbers_or_row_numbers(splits: Sequence[_Split], best: _Split) -> None:
    """A lone ``1 295`` is usually a row's number and a value, and ``1,295`` usually one number."""
    # The first split is by tabs, which leaves a lone column whole.
    if len(best.layout.names) > 1 or splits[0].divides or splits[0].agreement < 1:
        return
    for split in splits:
        rows = split.layout.data
        if split.separator in ", " and len(rows) > 1 and all(len(row) == 2 for row in rows):
            numbers = [row[0] for row in rows]
            counts_up = numbers in ([str(first + n) for n in range(len(rows))] for first in (0, 1))
            if counts_up != (split is best):
                raise split.fault(
                    0,
                    f"{split.separator.join(rows[0])!r} could be one number, or a row's number and a value. "
                    "For one number give --sep tab; for two, put a name above each column.",
                )


def _split(content: bytes, name: str, separator: str, expected: Sequence[str], header: int | None) -> _Split:
    if separator == " " and b'"' not in content:
        content = content.replace(b"\t", b" ")
    content = _with_standard_quotes(content, separator)
    wanted = (header or 0) + layout.SAMPLE_ROWS
    lines = content[:_SAMPLE_BYTES].splitlines(keepends=True)
    if len(content) > _SAMPLE_BYTES and len(lines) > 1:
        lines.pop()
    texts = (line.decode(errors="replace") for line in lines)
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    rows, ends = [], [0]
    for row in islice(reader, wanted):
        rows.append([cell.strip() for cell in row])
        ends.append(reader.line_num)
    offsets = list(accumulate(map(len, lines[: ends[-1]]), initial=0))
    found = layout.find(rows, expected, header)
    return _Split(name, content, separator, found, [offsets[end] for end in ends])


def _with_standard_quotes(content: bytes, separator: str) -> bytes:
    """Text in which a quotation mark that belongs to a cell is doubled, as RFC 4180 has it."""
    inner = _inner(separator)
    # If every mark is a cell by itself, they are ditto marks.
    if not re.search(rb'"(?:%b|(?<=%b"))' % (inner, inner), content):
        return content.replace(b'"', b'""""')
    # R's write.table puts a backslash before it.
    if b'\\"' in content and not _is_well_quoted(content, separator):
        return content.replace(b'\\"', b'""')
    return content


def _is_well_quoted(content: bytes, separator: str) -> bool:
    """Whether quotation marks stand only around whole cells, or doubled within them."""
    inner = _inner(separator)
    return b'"' not in re.sub(rb'"(?<!%b")[^"]*(?:""[^"]*)*"(?!%b)' % (inner, inner), b"", content)


def _inner(separator: str) -> bytes:
    """The pattern of a character that does not end a cell."""
    return rb"[^%b\r\n]" % re.escape(separator.encode())


def _check_widths(split: _Split, cells: pd.DataFrame) -> None:
    width = len(split.names) or max(map(len, split.layout.data), default=0)
    if (long := cells.iloc[:, width:].notna().any(axis=1)).any():
        raise split.too_long(int(np.argmax(long)))
    # Between spaces a blank cell leaves no trace, and those after it would slip into the wrong columns.
    if split.separator == " " and split.names:
        if (split.indented and split.names[0]) or _is_misaligned(split):
            raise split.fault(
                -1, "the names do not line up with the columns. Put any text with a space in double quotes."
            )
        if (short := cells[width - 1].isna() & cells.notna().any(axis=1)).any():
            raise split.fault(
                int(np.argmax(short)),
                "it has fewer cells than the header has names. Between spaces, write NA for a missing "
                "value and put a name with a space in double quotes.",
            )


def _is_misaligned(split: _Split) -> bool:
    """Whether, in text padded with spaces, a name is flush with every cell of another column."""
    starts = split.starts[split.layout.header :]
    lines = [split.content[start:end].decode().rstrip() for start, end in pairwise(starts)]
    if not any("  " in line for line in lines):
        return False
    names, *rows = ([word.span() for word in _WORD.finditer(line)] for line in lines if line)
    for edge in (0, 1):
        edges = [{cell[edge] for cell in column} for column in zip(*rows, strict=False)]
        flush = {min(places): column for column, places in enumerate(edges) if len(places) == 1}
        if any(flush.get(name[edge], own) != own for own, name in enumerate(names, not split.names[0])):
            return True
    return False


def _check_quotes(split: _Split, cells: pd.DataFrame) -> None:
    """Refuse a cell that has swallowed rows between two stray quotation marks."""
    for row, cell in _cells_of_several_lines(split, cells):
        lines = cell.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        pieces = [piece.strip() for line in lines for piece in line.split(split.separator)]
        row_like = len(pieces) - len(lines) >= (len(lines) - 1) * (len(split.names) - 1)
        if row_like and any(map(numerals.is_number, pieces)):
            raise split.fault(row, "a cell in quotes holds further rows. Is a quotation mark left open?")


def _cells_of_several_lines(split: _Split, cells: pd.DataFrame) -> Iterator[tuple[int, str]]:
    if b'"' in split.content:
        for _, column in cells.select_dtypes(exclude=["number", "bool"]).items():
            for cell in column.unique():
                if isinstance(cell, str) and ("\n" in cell or "\r" in cell):
                    yield int(np.argmax(column == cell)), cell
