"""From a count table to blocks of reads that are aligned by position."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibayes.errors import InputError, listing
from calibayes.progress import Progress

BASES = ("A", "C", "G", "T")
REVERSE_COLUMNS = tuple(f"{base}_rev" for base in BASES)
END_COLUMNS = tuple(f"{base}_end" for base in BASES)
UNKNOWN_BASE = len(BASES)
MAX_DEPTH = 2 * 10**9
MAX_POSITION = 10**12
# Enough positions to learn the pattern of errors from, and few enough to need little memory.
BLOCK_POSITIONS = 2**16
# Chromosomes are laid end to end on one axis, this far apart.
_CHROMOSOME_SPACING = 2**40
_MAX_CHROMOSOMES = 2**22
# Work on whole columns goes this many rows at a time, so that it needs little memory of its own.
_CHUNK = 2**20

Integers = NDArray[np.int64]
Counts = NDArray[np.int32]
Column = NDArray[np.integer]


@dataclass(frozen=True)
class Block:
    """The reads of some positions, by sample, strand, base and position. Unstranded data have one strand.

    ``place`` rises along the genome, and neighbouring positions differ in it by one.
    """

    place: Integers
    genome: NDArray[np.int8]
    reads: Counts

    @property
    def chromosome(self) -> Integers:
        """Each position's index in ``Pileup.chromosomes``."""
        return self.place // _CHROMOSOME_SPACING

    @property
    def pos(self) -> Integers:
        return self.place % _CHROMOSOME_SPACING


@dataclass(frozen=True)
class Pileup:
    """A count table's own columns, and the row of each sample at each position, or -1.

    The first ``libraries`` samples are the test's, and the others are its controls.
    """

    chromosomes: list[object]
    place: Integers
    rows: Counts
    libraries: int
    genome: NDArray[np.int8]
    columns: list[Column]

    def at(self, sites: slice) -> Block:
        rows = self.rows[:, sites]
        reads = np.stack([column[rows] for column in self.columns], axis=1, dtype=np.int32, casting="unsafe")
        reads *= (rows >= 0)[:, None]
        reads = reads.reshape(len(rows), -1, len(BASES), rows.shape[1])
        if (deepest := reads[:, 0].sum(axis=(0, 1)).max()) > MAX_DEPTH:
            raise InputError(f"A position has {deepest:,} reads; the limit is {MAX_DEPTH:,}.")
        if reads.shape[1] == 2:
            reads[:, 0] -= reads[:, 1]
        stated = np.where(rows >= 0, self.genome[rows], np.int8(UNKNOWN_BASE))
        genome = stated.min(axis=0)
        for sample, site in np.argwhere((stated != genome) & (stated != UNKNOWN_BASE))[:1]:
            chromosome, pos = divmod(int(self.place[sites][site]), _CHROMOSOME_SPACING)
            raise InputError(
                f"The genome's base at {self.chromosomes[chromosome]}:{pos} is given as "
                f"{BASES[genome[site]]} and as {BASES[stated[sample, site]]}."
            )
        return Block(self.place[sites], genome, reads)

    def blocks(self, task: str) -> Iterator[Block]:
        """All positions, in stretches of about equal length. A long `task` shows its progress."""
        number = -(-len(self.place) // BLOCK_POSITIONS)
        with Progress(task, number) as progress:
            for sites in slices(len(self.place), -(-len(self.place) // number)):
                yield self.at(sites)
                progress.advance()


def slices(total: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, total, size))


def pile_up(counts: pd.DataFrame, tests: Sequence[str], controls: Sequence[str]) -> Pileup:
    """Check a count table and align its samples by position, without copying their reads."""
    _check_columns(counts)
    if not tests or not controls:
        raise InputError(f"At least one {'control' if tests else 'test'} sample is needed.")
    sample = _sample_codes(counts, [*tests, *controls])
    if sample.min() < 0:
        counts, sample = counts[sample >= 0], sample[sample >= 0]
    chromosomes, places = _places(counts)
    # A stable sort merges the runs that are in order already.
    place = np.empty(len(counts), dtype=np.int64)
    for chunk in slices(len(counts), _CHUNK):
        place[chunk] = places(chunk)
    place.sort(kind="stable")
    place = place[np.append(True, place[1:] != place[:-1])]

    rows = np.full((len(tests) + len(controls), len(place)), -1, dtype=np.int32)
    for chunk in slices(len(counts), _CHUNK):
        cell = sample[chunk], np.searchsorted(place, places(chunk))
        taken, own = rows[cell] >= 0, chunk.start + np.arange(len(cell[0]))
        rows[cell] = own
        if (repeated := taken | (rows[cell] != own)).any():
            raise InputError(f"There is more than one row for {_where(counts, own[repeated.argmax()])}.")
    if not ((rows[: len(tests)] >= 0).any(axis=0) & (rows[len(tests) :] >= 0).any(axis=0)).any():
        names = [
            listing(counts["chrom"][side].unique()) for side in (sample < len(tests), sample >= len(tests))
        ]
        raise InputError(
            f"No position has reads in both the test and the control. The test's chromosomes are "
            f"{names[0]}; the control's are {names[1]}."
        )
    return Pileup(chromosomes, place, rows, len(tests), _genome(counts), _reads(counts))


def _check_columns(counts: pd.DataFrame) -> None:
    needed = ["sample", "chrom", "pos", *BASES]
    for optional in (REVERSE_COLUMNS, END_COLUMNS):
        if any(name in counts for name in optional):
            needed += optional
    if missing := [name for name in needed if name not in counts]:
        raise InputError(f"The count table lacks {listing(missing)}. It has {listing(counts.columns, 20)}.")
    if repeated := [name for name in counts.columns[counts.columns.duplicated()] if name in [*needed, "ref"]]:
        raise InputError(f"The count table has more than one column named {listing(repeated)}.")


def _labels(column: pd.Series) -> tuple[Column, pd.Index]:
    """Codes, which are -1 for a blank, and the labels that they stand for."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes, column.cat.categories
    return pd.factorize(column)


def _sample_codes(counts: pd.DataFrame, wanted: list[str]) -> NDArray[np.int16]:
    """Each row's index in `wanted`, or -1."""
    if len(set(wanted)) < len(wanted):
        raise InputError(f"The test and its controls must be different samples; got {listing(wanted)}.")
    codes, names = _labels(counts["sample"])
    if (codes < 0).any():
        raise InputError(f"The sample is blank at {_where(counts, int(codes.argmin()))}.")
    present = names[pd.unique(codes)]
    if missing := [name for name in wanted if name not in present]:
        raise InputError(f"There is no sample {listing(missing)}. The samples are {listing(present)}.")
    return pd.Index(wanted).get_indexer(names).astype(np.int16)[codes]


def _places(counts: pd.DataFrame) -> tuple[list[object], Callable[[slice], Integers]]:
    """The chromosomes in order, and a function that gives the places of some rows."""
    codes, names = _labels(counts["chrom"])
    if (codes < 0).any():
        raise InputError(f"The chromosome is blank at {_where(counts, int(codes.argmin()))}.")
    if len(names) > _MAX_CHROMOSOMES:
        raise InputError(f"The table names {len(names):,} chromosomes; the limit is {_MAX_CHROMOSOMES:,}.")
    chromosomes = sorted(names, key=_natural_order)
    origin = pd.Index(chromosomes).get_indexer(names) * _CHROMOSOME_SPACING
    pos = whole_numbers(counts, "pos", MAX_POSITION)
    return chromosomes, lambda rows: origin[codes[rows]] + pos[rows].astype(np.int64)


def _natural_order(name: object) -> tuple[list[str], str]:
    """A key that puts chr2 before chr10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(name))], str(name)


def _reads(counts: pd.DataFrame) -> list[Column]:
    both = [whole_numbers(counts, base, MAX_DEPTH) for base in BASES]
    if REVERSE_COLUMNS[0] not in counts:
        return both
    reverse = [whole_numbers(counts, name, MAX_DEPTH) for name in REVERSE_COLUMNS]
    for base, whole, part in zip(BASES, both, reverse, strict=True):
        if (over := part > whole).any():
            raise InputError(
                f"{base}_rev exceeds {base} at {_where(counts, int(over.argmax()))}. "
                f"{base} counts both strands, and {base}_rev is the reverse strand's part of it."
            )
    return both + reverse


def whole_numbers(counts: pd.DataFrame, column: str, limit: int) -> Column:
    """A column of whole numbers from 0 to `limit`. One that holds integers is not copied."""
    values = counts[column].to_numpy()
    if values.dtype.kind in "iu" and values.min(initial=0) >= 0 and int(values.max(initial=0)) <= limit:
        return values
    values = pd.to_numeric(counts[column], errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    sound = (values >= 0) & (values <= limit) & (values == np.floor(values))
    if not sound.all():
        first = int(sound.argmin())
        raise InputError(
            f"Column {column} must hold whole numbers from 0 to {limit:,}, but has "
            f"'{counts[column].iloc[first]}' at {_where(counts, first)}."
        )
    return values.astype(np.int64)


def _genome(counts: pd.DataFrame) -> NDArray[np.int8]:
    """The code of the genome's base in each row."""
    if "ref" not in counts:
        return np.full(len(counts), UNKNOWN_BASE, dtype=np.int8)
    codes, letters = _labels(counts["ref"])
    base = pd.Index(BASES).get_indexer([*(str(letter).strip().upper() for letter in letters), ""])
    return np.where(base < 0, UNKNOWN_BASE, base).astype(np.int8)[codes]


def _where(counts: pd.DataFrame, row: int) -> str:
    sample, chrom, pos = (counts[name].iloc[row] for name in ("sample", "chrom", "pos"))
    return f"{chrom}:{pos} of sample '{sample}'"
