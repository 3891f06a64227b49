"""The count table: the one layout to which tables, alignments and VCF files are all brought."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibayes.data import locate, tables
from calibayes.data.sequencing.pieces import LargeTable, narrowed, read_in_pieces
from calibayes.data.sequencing.regions import check_names_agree
from calibayes.errors import InputError, listing
from calibayes.mutations.counts import (
    BASES,
    END_COLUMNS,
    MAX_DEPTH,
    MAX_POSITION,
    REVERSE_COLUMNS,
    UNKNOWN_BASE,
    slices,
)

MOST_ROWS = 100_000_000
# A larger file is read in pieces, which needs a plain layout.
LARGEST_WHOLE_FILE = 50_000_000

_log = logging.getLogger("calibayes")
_REQUIRED = ("chrom", "pos", *BASES)
_ROLES = ("sample", "chrom", "pos", "ref", *BASES, *REVERSE_COLUMNS, *END_COLUMNS)
_LABELS = ("sample", "chrom", "ref")
# VCF 4.3 reduces an ambiguous base to the first in the alphabet of those that it stands for.
_LETTERS = "ADHMRVW", "CBSY", "GK", "T"
_CODES = np.full(256, UNKNOWN_BASE, dtype=np.int8)
for _code, _letters in enumerate(_LETTERS):
    _CODES[list((_letters + _letters.lower()).encode())] = _code


def base_codes(letters: NDArray[np.uint8]) -> NDArray[np.int8]:
    """0 to 3 for the ASCII letters of bases in either case, and 4 for N or any other."""
    return _CODES.take(letters)


def check_size(rows: int) -> None:
    """Refuse a count table that has outgrown `MOST_ROWS`."""
    if rows > MOST_ROWS:
        raise InputError(
            f"The counts pass the limit of {MOST_ROWS:,} rows (samples times positions). "
            "Call one part of the genome at a time: give --region or --bed for alignments, "
            "and split other files."
        )


def count_frame(
    sample: pd.Categorical,
    chrom: pd.Categorical,
    pos: NDArray[np.integer],
    ref: NDArray[np.int8],
    reads: Iterable[NDArray[np.integer]],
    columns: Sequence[str],
) -> pd.DataFrame:
    """A count table, from ``ref`` as base codes and one row of ``reads`` for each of ``columns``."""
    letters = pd.Categorical.from_codes(ref, [*BASES, "N"])
    named = {"sample": sample, "chrom": chrom, "pos": pos, "ref": letters}
    return pd.DataFrame(named | dict(zip(columns, reads, strict=True)), copy=False)


def read_counts(
    file: str | os.PathLike[str],
    *,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    sep: str | None = None,
    header: int | None = None,
    compact: bool = False,
) -> pd.DataFrame:
    """Read a count table from CSV, TSV (gzipped too) or xlsx.

    Parameters
    ----------
    file
        It needs ``chrom``, ``pos``, ``A``, ``C``, ``G`` and ``T``. It may have ``ref``, ``sample``
        (without which the file's name is the sample's), all of ``A_rev`` to ``T_rev``, and all of
        ``A_end`` to ``T_end``.
    columns
        The file's own name for any of those columns, such as ``{"chrom": "contig"}``.
    sheet, decimal, sep, header
        As for any table. A text file of more than 50 MB must have one header and plain whole numbers.
    compact
        Keep numbers in the smallest unsigned type that holds them. Beware of overflow in adding them up.
    """
    path = locate(file)
    renamed = dict(columns or {})
    if unknown := [role for role in renamed if role not in _ROLES]:
        raise InputError(f"A count table has no use for {listing(unknown)}. It has {', '.join(_ROLES)}.")
    names = {role: renamed.get(role, role) for role in _ROLES}
    is_large = path.is_file() and path.stat().st_size > LARGEST_WHOLE_FILE and path.suffix.lower() != ".xlsx"
    table = (
        read_in_pieces(path, names.values(), [names[role] for role in _LABELS], sep, header, check_size)
        if is_large
        else tables.read(path, [names[role] for role in _REQUIRED], sheet, decimal, sep, header)
    )
    matches = {role: table.find(name) for role, name in names.items()}
    found = {role: column for role, column in matches.items() if column}
    optional = [group for group in (REVERSE_COLUMNS, END_COLUMNS) if found.keys() & group]
    counted = [*BASES, *chain.from_iterable(optional)]
    if missing := [
        names[role] for role in _ROLES if role in (*_REQUIRED, *counted, *renamed) and role not in found
    ]:
        raise InputError(
            f"{path.name} lacks {listing(missing)}. Its columns are {listing(table.columns, most=20)}. "
            "To use a column of another name, give --column ROLE=NAME."
        )
    if len(set(found.values())) < len(found):
        raise InputError(f"One column of {path.name} is given two roles.")
    check_size(len(table))

    def whole_numbers(role: str, lowest: int, highest: int) -> NDArray[np.integer]:
        values = _whole_numbers(table, found[role], lowest, highest)
        return narrowed(values) if compact else values.astype(np.int64)

    samples = pd.Categorical(table.labels(found["sample"]) if "sample" in found else [stem(path)])
    return count_frame(
        samples if "sample" in found else samples.repeat(len(table)),
        pd.Categorical(table.labels(found["chrom"])),
        whole_numbers("pos", 1, MAX_POSITION),
        _genome_codes(table, found["ref"]) if "ref" in found else np.full(len(table), UNKNOWN_BASE, np.int8),
        [whole_numbers(role, 0, MAX_DEPTH) for role in counted],
        counted,
    )


def stem(path: Path) -> str:
    """A file's name without its format's extension."""
    return Path(path.stem if path.suffix.lower() in (".gz", ".bgz") else path.name).stem


def combine(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One count table from several, with the columns that they share."""
    if len(frames) == 1:
        return frames[0]
    if len({REVERSE_COLUMNS[0] in frame for frame in frames}) > 1:
        _log.warning("Only some of the files give counts by strand, so strands are not used.")
    # A file without counts of read ends has none to hold against its alleles.
    if any(END_COLUMNS[0] in frame for frame in frames):
        frames = [frame.assign(**{n: np.uint8(0) for n in END_COLUMNS if n not in frame}) for frame in frames]
    for name in ("sample", "chrom"):
        labels = pd.Index(chain.from_iterable(frame[name].cat.categories for frame in frames)).unique()
        frames = [
            frame.assign(**{name: frame[name].cat.set_categories(labels.sort_values())}) for frame in frames
        ]
    return pd.concat(frames, join="inner", ignore_index=True)


def rows_at(counts: pd.DataFrame, sites: pd.DataFrame) -> pd.DataFrame:
    """The rows of a count table at the ``chrom`` and ``pos`` of another frame's."""
    pos, wanted = counts["pos"].to_numpy(), pd.Index(sites["pos"].unique())
    near = counts[np.concatenate([pd.Index(pos[some]).isin(wanted) for some in slices(len(pos), 2**20)])]
    places = (pd.MultiIndex.from_frame(frame[["chrom", "pos"]]) for frame in (near, sites))
    return near[next(places).isin(next(places))]


def check_samples_agree(counts: pd.DataFrame) -> None:
    """Refuse samples that name their chromosomes differently."""
    sample, chrom = counts["sample"].array, counts["chrom"].array
    present = np.zeros((len(sample.categories), len(chrom.categories)), dtype=bool)
    present[sample.codes, chrom.codes] = True
    named = [
        (name, chrom.categories[own])
        for name, own in zip(sample.categories, present, strict=True)
        if own.any()
    ]
    for (first, names), (second, others) in combinations(named, 2):
        check_names_agree(f"sample {first!r}", list(names), f"sample {second!r}", list(others))


def _whole_numbers(table: tables.Table | LargeTable, column: str, lowest: int, highest: int) -> NDArray[Any]:
    values = table.numbers(column, counts=True)
    unsound = (values < lowest) | (values > highest)
    if values.dtype.kind == "f":
        unsound |= values != np.floor(values)
    if unsound.any():
        row = int(unsound.argmax())
        raise InputError(
            f"{table.where(row)}: column {column} has {values[row]:g}, "
            f"which is not a whole number from {lowest} to {highest:,}."
        )
    return values


def _genome_codes(table: tables.Table | LargeTable, column: str) -> NDArray[np.int8]:
    labels = pd.Categorical(table.labels(column, allow_blank=True))
    rows, letters = labels.codes, [*(label or "N" for label in labels.categories), "N"]
    for number, letter in enumerate(letters):
        if len(letter) > 1 or not letter.isascii():
            raise InputError(
                f"{table.where(int((rows == number).argmax()))}: column {column} has {letter!r}, "
                "which is not a single base. Only substitutions are called."
            )
    return base_codes(np.frombuffer("".join(letters).encode(), dtype=np.uint8))[rows]
