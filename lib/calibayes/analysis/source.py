"""The options with which every command reads a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibayes.data import tables


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """What settles a file that can be read in two ways."""

    sheet: str | None = None
    decimal: str | None = None
    sep: str | None = None
    header: int | None = None

    def read(self, file: str, expect: Sequence[str]) -> tables.Table:
        return tables.read(file, expect, self.sheet, self.decimal, self.sep, self.header)
