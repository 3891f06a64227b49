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
from operator import add
from pathlib import Path

import numpy as np
import pandas as pd

from calibayes.data import locate
from calibayes.data.sequencing.counts import check_size, count_frame
from calibayes.data.sequencing.regions import text_lines
from calibayes.errors import InputError, listing
from calibayes.mutations.counts import BASES, MAX_DEPTH, MAX_POSITION, REVERSE_COLUMNS

INDELS = "indels_and_other_alleles_not_tested"
MISSING = "sample_records_without_depths"

_log = logging.getLogger("calibayes")
_FORMAT_COLUMN = 8
_CODE = {base: code for code, base in enumerate(BASES)}
_NOT_ALLELES = {".", "*", "<*>", "<X>", "<NON_REF>"}
# The fields whose values, end to end, give one depth for each allele: in all, forward and reverse.
# VarScan comes first because its AD, unlike the standard's, leaves out the reference allele.
_DIALECTS = (
    (("RD", "AD"), ("RDF", "ADF"), ("RDR", "ADR")),
    (("AD",), ("ADF",), ("ADR",)),
    (("RO", "AO"), ("SRF", "SAF"), ("SRR", "SAR")),
)

_Fields = tuple[int, ...]
_Site = tuple[int, int, tuple[tuple[int, int], ...]]
"""An offset from POS, the genome's base there, and (allele, base) for each allele that is a base there."""


@dataclass(frozen=True)
class Header:
    """A VCF file's samples, and those that it declares to be the tumour and the normal (as Mutect2 does)."""

    samples: list[str]
    tumors: list[str]
    normals: list[str]


@dataclass(frozen=True)
class Depths:
    """A count table, and how much of the file it could not hold, by kind."""

    counts: pd.DataFrame
    left_out: dict[str, int]


def read_header(file: str | os.PathLike[str]) -> Header:
    """The samples of a VCF file, plain or gzipped."""
    path = locate(file)
    return _header(path, enumerate(text_lines(path), start=1))


def read_vcf(file: str | os.PathLike[str], samples: Sequence[str] | None = None) -> Depths:
    """Read the depths of substitutions, whatever their FILTER, for some samples or for all.

    Depths come from ``AD``, from ``RD`` and ``AD`` (VarScan) or from ``RO`` and ``AO`` (FreeBayes), and
    strands from ``ADF`` and ``ADR`` if every record has them. A substitution of several bases is split
    into single ones. Where records repeat a position, each base keeps its largest depth. A sample whose
    depths are missing, wholly or in part, has no reads at that record.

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
    if not records.rows:
        formats = listing(records.formats, most=3)
        raise InputError(
            f"{path.name} gives no allele depths (AD, RD with AD, or RO with AO) for any substitution. "
            f"Its FORMAT fields are: {formats}."
        )
    if 0 < records.unstranded < len(records.rows) // _Records.WIDTH:
        _log.warning("Only some records of %s give depths by strand, so strands are not used.", path.name)
    return Depths(records.frame(samples), {kind: records.left_out[kind] for kind in (INDELS, MISSING)})


def _header(path: Path, lines: Iterator[tuple[int, str]]) -> Header:
    declared: dict[str, list[str]] = {"tumor": [], "normal": []}
    for _, line in lines:
        if role := re.fullmatch(r"##(tumor|normal)_sample=(.+)", line.strip()):
            declared[role[1]].append(role[2])
        elif line.startswith("#CHROM"):
            samples = line.rstrip().split("\t")[_FORMAT_COLUMN + 1 :]
            if not samples:
                raise InputError(f"{path.name} has no tab-separated sample columns, and so no allele depths.")
            if repeated := [name for name, count in Counter(samples).items() if count > 1]:
                raise InputError(f"{path.name} has more than one sample called {listing(repeated)}.")
            return Header(samples, declared["tumor"], declared["normal"])
        elif line.strip() and not line.startswith("##"):
            break
    raise InputError(f"{path.name} is not a VCF file: its header has no #CHROM line.")


class _Records:
    """Rows of sample, chromosome, position, genome base, four depths and their four reverse parts."""

    WIDTH = 12

    def __init__(self, columns: list[int], width: int) -> None:
        self.rows = array("q")
        self.left_out: Counter[str] = Counter()
        self.formats: dict[str, list[_Fields]] = {}
        self.unstranded = 0
        self._chromosomes: dict[str, int] = {}
        self._columns = columns
        self._width = width

    def add(self, record: list[str]) -> None:
        if len(record) != self._width:
            raise ValueError(f"there are {len(record)} columns where the header has {self._width}.")
        chrom, pos, _, ref, alt = record[:5]
        if not pos.isdecimal() or int(pos) > MAX_POSITION:
            raise ValueError(f"POS is {pos!r}, which is not a position.")
        sites, alleles, untested = _sites(ref, alt)
        if untested:
            self.left_out[INDELS] += untested
        if not sites:
            return
        keys = record[_FORMAT_COLUMN]
        layout = self.formats.get(keys) or self.formats.setdefault(keys, _layout(keys.split(":")))
        code = self._chromosomes.setdefault(chrom, len(self._chromosomes))
        for sample, column in enumerate(self._columns):
            depths, reverse = _depths(record[column].split(":"), layout, alleles)
            if not depths:
                self.left_out[MISSING] += 1
                continue
            for offset, genome, bases in sites:
                row = [sample, code, int(pos) + offset, genome, 0, 0, 0, 0, 0, 0, 0, 0]
                for allele, base in bases:
                    row[4 + base] += depths[allele]
                    if reverse:
                        row[8 + base] += reverse[allele]
                self.unstranded += not reverse and any(depths)
                self.rows.fromlist(row)
        check_size(len(self.rows) // self.WIDTH)

    def frame(self, samples: Sequence[str]) -> pd.DataFrame:
        rows = pd.DataFrame(np.frombuffer(self.rows, dtype=np.int64).reshape(-1, self.WIDTH), copy=False)
        # Splitting a multi-allelic record repeats its reference depth, so adding up would double it.
        if rows.duplicated([0, 1, 2, 3]).any():
            rows = rows.groupby([0, 1, 2, 3], as_index=False, sort=False).max()
        sample, chrom, pos, ref, *reads = rows.to_numpy().T
        columns = [*BASES, *(() if self.unstranded else REVERSE_COLUMNS)]
        return count_frame(
            pd.Categorical.from_codes(sample, samples),
            pd.Categorical.from_codes(chrom, list(self._chromosomes)),
            pos,
            ref,
            reads[: len(columns)],
            columns,
        )


@lru_cache(maxsize=4096)
def _sites(ref: str, alt: str) -> tuple[tuple[_Site, ...], int, int]:
    """A record's single-base sites, its number of alleles, and how many of them are not substitutions."""
    alleles = [ref.upper(), *(() if alt == "." else alt.upper().split(","))]
    real = {number: allele for number, allele in enumerate(alleles) if allele not in _NOT_ALLELES}
    plain = {n: allele for n, allele in real.items() if len(allele) == len(ref) and set(allele) <= set(BASES)}
    if 0 not in plain:
        return (), len(alleles), len(real.keys() - {0})
    # A record without alternatives still says that the position was read, and what was seen.
    offsets = [at for at in range(len(ref)) if len({allele[at] for allele in plain.values()}) > 1]
    sites = tuple(
        (at, _CODE[plain[0][at]], tuple((number, _CODE[allele[at]]) for number, allele in plain.items()))
        for at in (offsets if len(real) > 1 else [0])
    )
    return sites, len(alleles), len(real) - len(plain)


def _layout(keys: list[str]) -> list[_Fields]:
    """Where the total, forward and reverse depths stand among a sample's fields; empty if absent."""
    for dialect in _DIALECTS:
        total, forward, reverse = (
            tuple(map(keys.index, names)) if set(names) <= set(keys) else () for names in dialect
        )
        if total or (forward and reverse):
            return [total, forward, reverse]
    return [(), (), ()]


def _depths(values: list[str], layout: list[_Fields], alleles: int) -> tuple[list[int], list[int]]:
    """Each allele's depth and its reverse part. Either is empty if the record does not give it."""
    total = _numbers(values, layout[0], alleles)
    if layout[1] and layout[2]:
        forward, reverse = _numbers(values, layout[1], alleles), _numbers(values, layout[2], alleles)
        if forward and reverse and (both := list(map(add, forward, reverse))) == (total or both):
            return both, reverse
    return total, []


def _numbers(values: list[str], fields: _Fields, alleles: int) -> list[int]:
    if not fields or max(fields) >= len(values):
        return []
    split = len(fields) > 1
    # VarScan writes an AD of 0 even where there is no alternative allele.
    text = f"{values[fields[0]]},{values[fields[1]]}" if split and alleles > 1 else values[fields[0]]
    parts = text.split(",")
    if "." in parts or not text:
        return []
    if len(parts) != alleles:
        raise ValueError(
            f"the depths {text!r} are not one for each of the {alleles} alleles. AD must start with the "
            "reference's depth, unless RD holds that, as in VarScan's dialect."
        )
    numbers = [int(part) for part in parts if part.isdecimal()]
    if len(numbers) < alleles or max(numbers) > MAX_DEPTH:
        raise ValueError(f"the depths {text!r} are not whole numbers from 0 to {MAX_DEPTH:,}.")
    return numbers
