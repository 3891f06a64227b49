"""What the commands share in reading a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibayes.data import tables
from calibayes.errors import InputError, listing


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """What settles a file that can be read in two ways."""

    sheet: str | None = None
    decimal: str | None = None
    sep: str | None = None
    header: int | None = None

    def read(self, file: str, expect: Sequence[str]) -> tables.Table:
        return tables.read(file, expect, self.sheet, self.decimal, self.sep, self.header)


def sole(table: tables.Table, candidates: Sequence[str]) -> str:
    """The column to read when none is named."""
    if not candidates:
        raise InputError(
            f"{table.name} has no column of numbers. It has {listing(table.columns, 20)}. "
            "Name one with --column to see which of its cells are not numbers."
        )
    if len(candidates) > 1:
        raise InputError(
            f"{table.name} has several columns of numbers: {listing(candidates, 20)}. Name one with --column."
        )
    return candidates[0]
