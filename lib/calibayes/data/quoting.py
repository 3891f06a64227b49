"""Quotation marks in a text table: around a cell, within one, or astray."""

from __future__ import annotations

import re

from calibayes.data import numerals

_REST_OF_CELL = rb'[^"]*(?:""[^"]*)*"(?!")'


def standardised(content: bytes, separator: str) -> bytes:
    """Text in which a quotation mark that belongs to a cell is doubled, as RFC 4180 has it."""
    inner = _inner(separator)
    # If every mark is a cell by itself, they are ditto marks.
    if not re.search(rb'"(?:%b|(?<=%b"))' % (inner, inner), content):
        return content.replace(b'"', b'""""')
    # R's write.table puts a backslash before it.
    if b'\\"' in content and not is_standard(content, separator):
        content = content.replace(b'\\"', b'""')
    # Parsing cannot tell R's label "NA" from its bare NA, unless the label ends in a space.
    return re.sub(rb'"NA"(?<!""NA")(?!")', b'"NA "', content)


def is_standard(content: bytes, separator: str) -> bool:
    """Whether quotation marks stand only around whole cells, or doubled within them."""
    inner = _inner(separator)
    return b'"' not in re.sub(rb'"(?<!%b")%b(?!%b)' % (inner, _REST_OF_CELL, inner), b"", content)


def runs_on(line: bytes, separator: str) -> bool:
    """Whether text follows a first cell in quotes, as it does under the wrong separator."""
    return re.match(b'"' + _REST_OF_CELL + _inner(separator), line) is not None


def holds_rows(cell: str, separator: str, width: int) -> bool:
    """Whether a cell looks like rows that were swallowed between two stray quotation marks."""
    lines = re.split(r"\r\n?|\n", cell)
    if len(lines) == 1 or cell.count(separator) < (len(lines) - 1) * (width - 1):
        return False
    return any(numerals.is_number(piece.strip()) for line in lines for piece in line.split(separator))


def _inner(separator: str) -> bytes:
    """The pattern of a character that does not end a cell."""
    return rb"[^%b\r\n]" % re.escape(separator.encode())
