"""From a count table to aligned arrays of the test's and the controls' reads."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibayes.errors import InputError, listing

BASES = ("A", "C", "G", "T")
REVERSE_COLUMNS = tuple(f"{base}_rev" for base in BASES)
UNKNOWN_BASE = len(BASES)
MAX_DEPTH = 2 * 10**9
MAX_POSITION = 10**12
# Chromosomes are laid end to end on one axis, this far apart.
_CHROMOSOME_SPACING = 2**40
_MAX_CHROMOSOMES = 2**22

Integers = NDArray[np.int64]
Counts = NDArray[np.int32]


@dataclass(frozen=True)
class Pileup:
    """Reads at each position, in genome order.

    ``test`` and ``control`` are indexed by strand, position and base. Unstranded data have one strand.
    ``place`` rises along the genome, and neighbouring positions differ in it by one.
    """

    chromosomes: list[object]
    place: Integers
    genome: NDArray[np.int8]
    test: Counts
    control: Counts

    @property
    def chromosome(self) -> Integers:
        """Each position's index in ``chromosomes``."""
        return self.place // _CHROMOSOME_SPACING

    @property
    def pos(self) -> Integers:
        return self.place % _CHROMOSOME_SPACING


def pile_up(counts: pd.DataFrame, test: str, references: Sequence[str]) -> Pileup:
    """Check a count table, align its samples by position and add up the references."""
    _check_columns(counts)
    sample = _sample_codes(counts, [test, *references])
    rows = np.flatnonzero(sample >= 0)
    sample = sample[rows]
    chromosomes, place = _places(counts, rows)
    index, place = pd.factorize(place, sort=True)

    stranded = REVERSE_COLUMNS[0] in counts
    reads = np.zeros((2, 1 + stranded, len(place), len(BASES)), dtype=np.int64)
    for code in range(1 + len(references)):
        own = sample == code
        _check_no_repeats(counts, rows[own], index[own])
        _add_reads(reads[min(code, 1)], counts, rows[own], index[own])
    depth = np.einsum("gspb->gp", reads)
    if depth.max() > MAX_DEPTH:
        raise InputError(f"A position has {depth.max():,} reads; the limit is {MAX_DEPTH:,}.")
    if not depth.all(axis=0).any():
        names = [listing(counts["chrom"].iloc[rows[side]].unique()) for side in (sample == 0, sample > 0)]
        raise InputError(
            f"No position has reads in both the test and the control. The test's chromosomes are "
            f"{names[0]}; the control's are {names[1]}."
        )
    genome = _genome(counts, rows, index, len(place))
    return Pileup(chromosomes, place, genome, reads[0].astype(np.int32), reads[1].astype(np.int32))


def _check_columns(counts: pd.DataFrame) -> None:
    needed = ["sample", "chrom", "pos", *BASES]
    if any(name in counts for name in REVERSE_COLUMNS):
        needed += REVERSE_COLUMNS
    if missing := [name for name in needed if name not in counts]:
        raise InputError(f"The count table lacks {listing(missing)}. It has {listing(counts.columns, 20)}.")
    if repeated := [name for name in counts.columns[counts.columns.duplicated()] if name in [*needed, "ref"]]:
        raise InputError(f"The count table has more than one column named {listing(repeated)}.")


def _sample_codes(counts: pd.DataFrame, wanted: list[str]) -> Integers:
    """Each row's index in `wanted`, or -1."""
    if len(wanted) < 2:
        raise InputError("At least one control sample is needed.")
    if len(set(wanted)) < len(wanted):
        raise InputError(f"The test and its controls must be different samples; got {listing(wanted)}.")
    codes, names = pd.factorize(counts["sample"])
    if (codes < 0).any():
        raise InputError(f"The sample is blank at {_where(counts, int(codes.argmin()))}.")
    if missing := [name for name in wanted if name not in names]:
        raise InputError(f"There is no sample {listing(missing)}. The samples are {listing(names)}.")
    return pd.Index(wanted).get_indexer(names)[codes]


def _places(counts: pd.DataFrame, rows: Integers) -> tuple[list[object], Integers]:
    codes, names = pd.factorize(counts["chrom"].iloc[rows])
    if (codes < 0).any():
        raise InputError(f"The chromosome is blank at {_where(counts, rows[codes.argmin()])}.")
    if len(names) > _MAX_CHROMOSOMES:
        raise InputError(f"The table names {len(names):,} chromosomes; the limit is {_MAX_CHROMOSOMES:,}.")
    chromosomes = sorted(names, key=_natural_order)
    rank = pd.Index(chromosomes).get_indexer(names)[codes]
    return chromosomes, rank * _CHROMOSOME_SPACING + _whole_numbers(counts, "pos", rows, MAX_POSITION)


def _natural_order(name: object) -> tuple[list[str], str]:
    """A key that puts chr2 before chr10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(name))], str(name)


def _check_no_repeats(counts: pd.DataFrame, rows: Integers, index: Integers) -> None:
    repeated = np.bincount(index)[index] > 1
    if repeated.any():
        raise InputError(f"There is more than one row for {_where(counts, rows[repeated.argmax()])}.")


def _add_reads(reads: Integers, counts: pd.DataFrame, rows: Integers, index: Integers) -> None:
    for column, (base, reverse_name) in enumerate(zip(BASES, REVERSE_COLUMNS, strict=True)):
        forward = _whole_numbers(counts, base, rows, MAX_DEPTH)
        if len(reads) == 2:
            reverse = _whole_numbers(counts, reverse_name, rows, MAX_DEPTH)
            forward = forward - reverse
            if (forward < 0).any():
                raise InputError(
                    f"{reverse_name} exceeds {base} at {_where(counts, rows[forward.argmin()])}. "
                    f"{base} counts both strands, and {reverse_name} is the reverse strand's part of it."
                )
            reads[1, index, column] += reverse
        reads[0, index, column] += forward


def _whole_numbers(counts: pd.DataFrame, column: str, rows: Integers, limit: int) -> Integers:
    written = counts[column].iloc[rows]
    values = pd.to_numeric(written, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    sound = (values >= 0) & (values <= limit) & (values == np.floor(values))
    if not sound.all():
        first = int(sound.argmin())
        raise InputError(
            f"Column {column} must hold whole numbers from 0 to {limit:,}, but has "
            f"'{written.iloc[first]}' at {_where(counts, rows[first])}."
        )
    return values.astype(np.int64)


def _genome(counts: pd.DataFrame, rows: Integers, index: Integers, size: int) -> NDArray[np.int8]:
    """The genome's base at each position: unknown where no row gives it, or rows disagree."""
    stated = np.zeros((size, UNKNOWN_BASE + 1), dtype=bool)
    if "ref" in counts:
        codes, letters = pd.factorize(counts["ref"].iloc[rows], use_na_sentinel=False)
        base = pd.Index(BASES).get_indexer([str(letter).strip().upper() for letter in letters])
        stated[index, base[codes]] = True
    known = stated[:, :UNKNOWN_BASE]
    return np.where(known.sum(axis=1) == 1, known.argmax(axis=1), UNKNOWN_BASE).astype(np.int8)


def _where(counts: pd.DataFrame, row: int) -> str:
    sample, chrom, pos = (counts[name].iloc[row] for name in ("sample", "chrom", "pos"))
    return f"{chrom}:{pos} of sample '{sample}'"
