"""Read allele depths from a VCF file into a count table. Only the standard library parses it."""

from __future__ import annotations

import logging
import os
import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibayes.data import locate
from calibayes.data.sequencing.counts import check_size, count_frame
from calibayes.data.sequencing.pieces import GrowingColumn, narrowed
from calibayes.data.sequencing.regions import text_lines
from calibayes.data.sequencing.vcf_dialects import Format, Reads
from calibayes.errors import InputError, listing
from calibayes.mutations.counts import BASES, MAX_POSITION, REVERSE_COLUMNS

INDELS = "indels_and_other_alleles_not_tested"
MISSING = "sample_records_without_depths"

_log = logging.getLogger("calibayes")
_FORMAT_COLUMN = 8
_ROW_WIDTH = 12
_PIECE_ROWS = 2**16
_CODE = {base: code for code, base in enumerate(BASES)}
_NOT_ALLELES = {".", "*", "<*>", "<X>", "<NON_REF>"}

_Site = tuple[int, int, tuple[tuple[int, int], ...]]
"""An offset from POS, the genome's base there, and (allele, base) for each allele that is a base there."""

_Record = tuple[tuple[str, ...], list[tuple[Reads, Reads]]]
"""Alleles, the reference first, and for each sample their depths and reverse depths."""


@dataclass(frozen=True)
class Header:
    """A VCF file's samples, those that it declares tumour or normal (as Mutect2 does), and contig lengths."""

    samples: list[str]
    tumors: list[str]
    normals: list[str]
    lengths: dict[str, int]


@dataclass(frozen=True)
class Depths:
    """A count table, and how much of the file it could not hold, by kind."""

    counts: pd.DataFrame
    left_out: dict[str, int]


def read_header(file: str | os.PathLike[str]) -> Header:
    """The samples of a VCF file, plain or gzipped."""
    path = locate(file)
    if not path.is_file():
        raise InputError(f"{file} is a pipe, and a VCF file is read twice. Save it first.")
    return _header(path, enumerate(text_lines(path), start=1))


def read_vcf(
    file: str | os.PathLike[str], samples: Sequence[str] | None = None, *, compact: bool = False
) -> Depths:
    """Read the depths of substitutions, whatever their FILTER, for some samples or for all.

    Depths and strands are read as bcftools, GATK, Mutect2, VarScan, VarDict, FreeBayes or Strelka2 writes
    them; strands are kept if every record has them. Consecutive records of one POS are read as one, and a
    substitution of several bases is split into single ones. Where other records overlap, each base keeps
    its largest depth. A sample whose depths are missing, wholly or in part, has no reads at that record.
    `compact` keeps numbers in the smallest unsigned type that holds them; beware of overflow in adding them.

    Examples
    --------
    >>> read_vcf("bundled:mutect2").counts.iloc[0].tolist()[:4]
    ['EU_It', 'chr1', np.int64(17614), 'G']
    """
    path = locate(file)
    lines = enumerate(text_lines(path), start=1)
    known = _header(path, lines).samples
    samples = known if samples is None else list(samples)
    if unknown := [name for name in samples if name not in known]:
        raise InputError(f"{path.name} has no sample {listing(unknown)}. It has {listing(known)}.")
    columns = [_FORMAT_COLUMN + 1 + known.index(name) for name in samples]
    records = _Records(columns, width=_FORMAT_COLUMN + 1 + len(known))
    for number, line in lines:
        try:
            if not line.isspace():
                records.add(line.rstrip("\n").split("\t"))
        except ValueError as error:
            raise InputError(f"{path.name}, line {number}: {error}") from error
    records.flush()
    records.pack()
    if not records.rows:
        formats = listing(records.formats, most=3)
        raise InputError(
            f"{path.name} gives no allele depths (AD, RO with AO, or AU to TU) for any substitution. "
            f"Its FORMAT fields are: {formats}."
        )
    if 0 < records.unstranded < records.rows:
        _log.warning("Only some records of %s give depths by strand, so strands are not used.", path.name)
    left_out = {kind: records.left_out[kind] for kind in (INDELS, MISSING)}
    return Depths(records.frame(samples, compact), left_out)


def _header(path: Path, lines: Iterator[tuple[int, str]]) -> Header:
    declared: dict[str, list[str]] = {"tumor": [], "normal": []}
    lengths = {}
    for _, line in lines:
        if role := re.fullmatch(r"##(tumor|normal)_sample=(.+)", line.strip()):
            declared[role[1]].append(role[2])
        elif contig := re.match(r"##contig=<ID=([^,>]+).*?,length=(\d+)", line):
            lengths[contig[1]] = int(contig[2])
        elif line.startswith("#CHROM"):
            samples = line.rstrip().split("\t")[_FORMAT_COLUMN + 1 :]
            if not samples:
                raise InputError(f"{path.name} has no tab-separated sample columns, and so no allele depths.")
            if repeated := [name for name, count in Counter(samples).items() if count > 1]:
                raise InputError(f"{path.name} has more than one sample called {listing(repeated)}.")
            return Header(samples, declared["tumor"], declared["normal"], lengths)
        elif line.strip() and not line.startswith("##"):
            break
    raise InputError(f"{path.name} is not a VCF file: its header has no #CHROM line.")


class _Records:
    """Rows of sample, chromosome, position, genome base, four depths and their four reverse parts."""

    def __init__(self, columns: list[int], width: int) -> None:
        self.rows = 0
        self.left_out: Counter[str] = Counter()
        self.formats: dict[str, Format] = {}
        self.unstranded = 0
        self._chromosomes: dict[str, int] = {}
        self._columns = columns
        self._width = width
        self._place = (0, 0)
        self._waiting: list[_Record] = []
        self._piece = array("q")
        self._packed = [GrowingColumn() for _ in range(_ROW_WIDTH)]

    def add(self, record: list[str]) -> None:
        if len(record) != self._width:
            raise ValueError(f"there are {len(record)} columns where the header has {self._width}.")
        chrom, pos, _, ref, alt = record[:5]
        if not pos.isdecimal() or int(pos) > MAX_POSITION:
            raise ValueError(f"POS is {pos!r}, which is not a position.")
        listed, untested = _alleles(ref, alt)
        if untested:
            self.left_out[INDELS] += untested
        if not _sites(listed):
            return
        keys = record[_FORMAT_COLUMN]
        fields = self.formats.get(keys) or self.formats.setdefault(keys, Format(keys))
        alleles = fields.alleles(listed)
        samples = [fields.depths(record[column], alleles) for column in self._columns]
        self.left_out[MISSING] += samples.count(((), ()))
        place = self._chromosomes.setdefault(chrom, len(self._chromosomes)), int(pos)
        if place != self._place or not all(_same_start(alleles[0], other[0]) for other, _ in self._waiting):
            self.flush()
        self._place = place
        self._waiting.append((alleles, samples))

    def flush(self) -> None:
        """Turn the records of one position into rows."""
        if not self._waiting:
            return
        alleles, samples = _joined(self._waiting) if len(self._waiting) > 1 else self._waiting[0]
        self._waiting = []
        (code, pos), sites = self._place, _sites(alleles)
        for sample, (depths, reverse) in enumerate(samples):
            for offset, genome, bases in sites if depths else ():
                row = [sample, code, pos + offset, genome, 0, 0, 0, 0, 0, 0, 0, 0]
                for allele, base in bases:
                    row[4 + base] += depths[allele]
                    if reverse:
                        row[8 + base] += reverse[allele]
                self.unstranded += not reverse and any(depths)
                self._piece.fromlist(row)
        if len(self._piece) >= _PIECE_ROWS * _ROW_WIDTH:
            self.pack()

    def pack(self) -> None:
        """Move the latest rows into narrow columns."""
        piece, self._piece = np.frombuffer(self._piece, dtype=np.int64).reshape(-1, _ROW_WIDTH), array("q")
        for column, values in zip(self._packed, piece.T, strict=True):
            column.append(narrowed(values))
        self.rows += len(piece)
        check_size(self.rows)

    def frame(self, samples: Sequence[str], compact: bool) -> pd.DataFrame:
        """The count table, which can be asked for once."""
        columns = [column.values for column in self._packed]
        self._packed.clear()
        _merge_overlaps(columns, len(samples))
        sample, chrom, pos, ref, *reads = columns
        names = [*BASES, *(() if self.unstranded else REVERSE_COLUMNS)]
        pos, *reads = (
            values if compact else values.astype(np.int64) for values in (pos, *reads[: len(names)])
        )
        return count_frame(
            pd.Categorical.from_codes(sample, samples),
            pd.Categorical.from_codes(chrom, list(self._chromosomes)),
            pos,
            ref,
            reads,
            names,
        )


def _merge_overlaps(columns: list[NDArray[Any]], samples: int) -> None:
    """Keep, in place, each base's largest depth in records that overlap: they count the same reads."""
    sample, chrom, pos = columns[:3]
    # Keys may wrap around, since they only pick the rows that are compared in full.
    keys = (chrom.astype(np.int64) * MAX_POSITION + pos) * samples + sample
    ordered = np.sort(keys)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(repeated):
        return
    rows = np.flatnonzero(pd.Index(keys, copy=False).isin(repeated))
    del keys, ordered
    groups = pd.DataFrame({n: values[rows] for n, values in enumerate(columns)}).groupby([0, 1, 2, 3])
    for number, largest in groups.transform("max").items():
        columns[number][rows] = largest
    surplus = rows[groups.cumcount() > 0]
    for number, values in enumerate(columns):
        columns[number] = np.delete(values, surplus)


@lru_cache(maxsize=4096)
def _alleles(ref: str, alt: str) -> tuple[tuple[str, ...], int]:
    """A record's alleles, and how many of the alternatives are not substitutions."""
    alleles = (ref.upper(), *(() if alt == "." else alt.upper().split(",")))
    plain = _plain(alleles).values()
    return alleles, sum(allele not in plain and allele not in _NOT_ALLELES for allele in alleles[1:])


def _plain(alleles: tuple[str, ...]) -> dict[int, str]:
    """By number, the reference and its substitutions; nothing if the reference is not all bases."""
    plain = {
        n: one for n, one in enumerate(alleles) if len(one) == len(alleles[0]) and set(one) <= set(BASES)
    }
    return plain if 0 in plain else {}


@lru_cache(maxsize=4096)
def _sites(alleles: tuple[str, ...]) -> tuple[_Site, ...]:
    """A record's single-base sites."""
    if not (plain := _plain(alleles)):
        return ()
    offsets = [at for at in range(len(alleles[0])) if len({allele[at] for allele in plain.values()}) > 1]
    # A record without alternatives still says that the position was read, and what was seen.
    return tuple(
        (at, _CODE[plain[0][at]], tuple((number, _CODE[allele[at]]) for number, allele in plain.items()))
        for at in ([0] if _NOT_ALLELES.issuperset(alleles[1:]) else offsets)
    )


def _same_start(first: str, second: str) -> bool:
    return first.startswith(second) or second.startswith(first)


def _joined(records: list[_Record]) -> _Record:
    """The multi-allelic record from which these were split. Each of them repeats the reference's depth."""
    ref = max((alleles[0] for alleles, _ in records), key=len)
    numbers = {ref: 0}
    found: list[dict[int, tuple[int, int]]] = [{} for _ in records[0][1]]
    unstranded = set()
    for alleles, samples in records:
        for own, allele in _plain(alleles).items():
            number = numbers.setdefault(allele + ref[len(allele) :], len(numbers))
            for sample, (depths, reverse) in enumerate(samples):
                if depths:
                    reads = depths[own], reverse[own] if reverse else 0
                    found[sample][number] = max(reads, found[sample].get(number, reads))
                    if not reverse:
                        unstranded.add(sample)
    joined = []
    for sample, known in enumerate(found):
        pairs = [known.get(number, (0, 0)) for number in numbers.values()] if known else []
        joined.append(
            (tuple(depth for depth, _ in pairs), tuple(part for _, part in pairs if sample not in unstranded))
        )
    return tuple(numbers), joined
