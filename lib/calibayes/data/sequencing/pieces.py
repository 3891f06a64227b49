"""Large tables in little memory: narrow columns, and text that is read a million rows at a time."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import union_categoricals

from calibayes.data import layout
from calibayes.data.sequencing.regions import text_lines
from calibayes.errors import InputError

_ROWS = 2**20
_SEPARATORS = {"tab": "\t", "space": " "}


def narrowed(values: NDArray[Any]) -> NDArray[Any]:
    """Whole numbers from 0 up, in the smallest type that holds them."""
    kind = np.min_scalar_type(int(values.max(initial=0)))
    return values.astype(kind if kind.itemsize < 8 else np.int64, copy=False)


class GrowingColumn:
    """Whole numbers in a buffer that grows in place. Joining pieces would need twice the memory."""

    def __init__(self) -> None:
        self._bytes = bytearray()
        self._type: np.dtype[Any] = np.dtype(np.uint8)

    @property
    def values(self) -> NDArray[Any]:
        return np.frombuffer(self._bytes, self._type)

    def append(self, values: NDArray[Any]) -> None:
        """Add values that `narrowed` has made."""
        if values.itemsize > self._type.itemsize:
            self._bytes, self._type = bytearray(self.values.astype(values.dtype).data), values.dtype
        self._bytes += np.ascontiguousarray(values, self._type).data


class LargeTable:
    """Columns of labels and of whole numbers, with the part of `tables.Table` that count tables need."""

    def __init__(self, name: str, columns: list[str], first_row: int) -> None:
        self.name, self.columns, self.first_row = name, columns, first_row
        self.pieces: defaultdict[str, list[pd.Categorical]] = defaultdict(list)
        self.counts: defaultdict[str, GrowingColumn] = defaultdict(GrowingColumn)
        self.rows = 0

    def __len__(self) -> int:
        return self.rows

    def where(self, row: int) -> str:
        return f"{self.name}, row {self.first_row + row}"

    def find(self, name: str) -> str | None:
        return next((column for column in self.columns if layout.key(column) == layout.key(name)), None)

    def numbers(self, name: str, counts: bool) -> NDArray[Any]:
        """A column, which can be asked for once."""
        return self.counts.pop(name).values

    def labels(self, name: str, allow_blank: bool = False) -> pd.Categorical:
        """A column, which can be asked for once."""
        pieces = [piece.rename_categories(piece.categories.astype(str)) for piece in self.pieces.pop(name)]
        labels = union_categoricals(pieces, sort_categories=True)
        if not allow_blank and "" in labels.categories:
            raise InputError(f"{self.where(int((labels == '').argmax()))}: column {name} is blank.")
        return labels


def read_in_pieces(
    path: Path,
    wanted: Iterable[str],
    labels: Sequence[str],
    sep: str | None,
    header: int | None,
    check_size: Callable[[int], None],
) -> LargeTable:
    """The `wanted` columns that a file has. Those that are not `labels` must be plain whole numbers."""
    above = (header or 1) - 1
    line = "".join(islice(text_lines(path), above, above + 1))
    sep = _SEPARATORS.get(sep or "", sep) or max("\t,; ", key=line.strip().count)
    options: dict[str, Any] = {"sep": sep, "skiprows": above, "na_filter": False, "index_col": False}
    try:
        table = LargeTable(path.name, list(pd.read_csv(path, nrows=0, **options)), above + 2)
        used = [column for column in map(table.find, wanted) if column]
        kinds = {column: "category" for column in map(table.find, labels) if column}
        with pd.read_csv(path, dtype=kinds, chunksize=_ROWS, low_memory=False, **options) as pieces:
            for piece in pieces:
                for name in used:
                    if name in kinds:
                        table.pieces[name].append(piece[name].array)
                    else:
                        table.counts[name].append(_counts(table, piece[name]))
                table.rows += len(piece)
                check_size(table.rows)
    except (
        pd.errors.ParserError,
        pd.errors.EmptyDataError,
        UnicodeError,
        OSError,
        EOFError,
        zlib.error,
    ) as error:
        raise InputError(f"{path.name} cannot be read as a large table: {error}") from error
    return table


def _counts(table: LargeTable, column: pd.Series) -> NDArray[Any]:
    values = pd.to_numeric(column, errors="coerce").to_numpy()
    if (unsound := ~((values >= 0) & (values < 2**53) & (values == np.floor(values)))).any():
        row = int(unsound.argmax())
        raise InputError(
            f"{table.where(table.rows + row)}: column {column.name} has {str(column.iloc[row])!r}, "
            "which is not a plain whole number."
        )
    return narrowed(values)
