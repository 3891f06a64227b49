"""The count table: the one layout to which tables, alignments and VCF files are all brought."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibayes.data import locate, tables
from calibayes.data.sequencing.regions import check_names_agree
from calibayes.errors import InputError, listing
from calibayes.mutations.counts import BASES, MAX_DEPTH, MAX_POSITION, REVERSE_COLUMNS, UNKNOWN_BASE

MOST_ROWS = 200_000_000

_log = logging.getLogger("calibayes")
_REQUIRED = ("chrom", "pos", *BASES)
_ROLES = ("sample", "chrom", "pos", "ref", *BASES, *REVERSE_COLUMNS)
_CODES = np.full(256, UNKNOWN_BASE, dtype=np.int8)
_CODES[list("".join(BASES).encode())] = _CODES[list("".join(BASES).lower().encode())] = range(len(BASES))


def base_codes(letters: NDArray[np.uint8]) -> NDArray[np.int8]:
    """0 to 3 for the ASCII letters A, C, G and T in either case, and 4 for any other."""
    return _CODES.take(letters)


def check_size(rows: int) -> None:
    """Refuse a count table that has outgrown `MOST_ROWS`."""
    if rows > MOST_ROWS:
        raise InputError(
            f"The counts pass the limit of {MOST_ROWS:,} rows (samples times positions). "
            "Call one part of the genome at a time, with --region or --bed."
        )


def count_frame(
    sample: pd.Categorical,
    chrom: pd.Categorical,
    pos: NDArray[np.int64],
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
) -> pd.DataFrame:
    """Read a count table from CSV, TSV (gzipped too) or xlsx.

    Parameters
    ----------
    file
        It needs ``chrom``, ``pos``, ``A``, ``C``, ``G`` and ``T``. It may have ``ref``, ``sample``
        (without which the file's name is the sample's), and all of ``A_rev`` to ``T_rev``.
    columns
        The file's own name for any of those columns, such as ``{"chrom": "contig"}``.
    sheet, decimal, sep, header
        As for any table.
    """
    path = locate(file)
    renamed = dict(columns or {})
    if unknown := [role for role in renamed if role not in _ROLES]:
        raise InputError(f"A count table has no use for {listing(unknown)}. It has {', '.join(_ROLES)}.")
    names = {role: renamed.get(role, role) for role in _ROLES}
    table = tables.read(path, [names[role] for role in _REQUIRED], sheet, decimal, sep, header)
    matches = {role: table.find(name) for role, name in names.items()}
    found = {role: column for role, column in matches.items() if column}
    counted = [*BASES, *(REVERSE_COLUMNS if found.keys() & REVERSE_COLUMNS else ())]
    if missing := [
        names[role] for role in _ROLES if role in (*_REQUIRED, *counted, *renamed) and role not in found
    ]:
        raise InputError(
            f"{path.name} lacks {listing(missing)}. Its columns are {listing(table.columns, most=20)}. "
            "To use a column of another name, give --column ROLE=NAME."
        )
    if len(set(found.values())) < len(found):
        raise InputError(f"One column of {path.name} is given two roles.")
    pos = _whole_numbers(table, found["pos"], 1, MAX_POSITION)
    check_size(len(pos))
    samples = table.labels(found["sample"]) if "sample" in found else np.repeat(stem(path), len(pos))
    ref = _genome_codes(table, found["ref"]) if "ref" in found else np.full(len(pos), UNKNOWN_BASE, np.int8)
    reads = [_whole_numbers(table, found[role], 0, MAX_DEPTH) for role in counted]
    return count_frame(
        pd.Categorical(samples), pd.Categorical(table.labels(found["chrom"])), pos, ref, reads, counted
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
    return pd.concat(frames, join="inner", ignore_index=True).astype(
        {"sample": "category", "chrom": "category"}
    )


def check_samples_agree(counts: pd.DataFrame) -> None:
    """Refuse samples that name their chromosomes differently, or disagree about a base of the genome."""
    named = counts[["sample", "chrom"]].drop_duplicates().groupby("sample", observed=True)["chrom"]
    for (first, names), (second, others) in combinations(named, 2):
        check_names_agree(f"sample {first!r}", list(names), f"sample {second!r}", list(others))
    stated = counts.loc[counts["ref"] != "N", ["chrom", "pos", "ref"]].drop_duplicates()
    if (clashes := stated.duplicated(["chrom", "pos"])).any():
        chrom, pos, _ = stated[clashes].iloc[0]
        bases = stated.loc[(stated["chrom"] == chrom) & (stated["pos"] == pos), "ref"]
        raise InputError(f"The genome's base at {chrom}:{pos} is given as {' and as '.join(bases)}.")


def _whole_numbers(table: tables.Table, column: str, lowest: int, highest: int) -> NDArray[np.int64]:
    values = table.numbers(column, counts=True)
    unsound = (values < lowest) | (values > highest) | (values != np.floor(values))
    if unsound.any():
        row = int(unsound.argmax())
        raise InputError(
            f"{table.where(row)}: column {column} has {values[row]:g}, "
            f"which is not a whole number from {lowest} to {highest:,}."
        )
    return values.astype(np.int64)


def _genome_codes(table: tables.Table, column: str) -> NDArray[np.int8]:
    rows, labels = pd.factorize(table.labels(column, allow_blank=True), use_na_sentinel=False)
    letters = [label if isinstance(label, str) and label else "N" for label in labels]
    for number, letter in enumerate(letters):
        if len(letter) > 1 or not letter.isascii():
            raise InputError(
                f"{table.where(int((rows == number).argmax()))}: column {column} has {letter!r}, "
                "which is not a single base. Only substitutions are called."
            )
    return base_codes(np.frombuffer("".join(letters).encode(), dtype=np.uint8))[rows]
