"""Stretches of a genome, from ``chr1:100-200`` strings and BED files, and checks on chromosome names."""

from __future__ import annotations

import gzip
import re
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from calibayes.errors import InputError, listing

if TYPE_CHECKING:
    import pandas as pd

Interval = tuple[int, int]
"""Start and end as in a BED file: counted from 0, the end excluded."""

Regions = dict[str, list[Interval]]
"""For each chromosome, intervals in order that do not touch."""

CHROMOSOME_END = 2**62
_SPAN = re.compile(r"(?P<chrom>.+):(?P<first>\d[\d,]*)(?P<dash>-(?P<last>\d[\d,]*)?)?")


def text_lines(path: Path) -> Iterator[str]:
    """The lines of a text file, gzipped if its name says so."""
    opener = gzip.open if path.suffix.lower() in (".gz", ".bgz") else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as lines:
            yield from lines
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path.name} cannot be read: {error}.") from error


def check_names_agree(first: str, names: Collection[str], second: str, others: Collection[str]) -> None:
    """Refuse two sources that share no chromosome, or that spell one as ``chr1`` and as ``1``."""

    def bare(spellings: set[str]) -> set[str]:
        return {name.lower().removeprefix("chr") for name in spellings}

    ours, theirs = set(names), set(others)
    if ours.isdisjoint(theirs) or bare(ours - theirs) & bare(theirs - ours):
        raise InputError(
            f"The chromosome names do not match: {first} has {listing(names)}; "
            f"{second} has {listing(others)}."
        )


def read_regions(regions: Sequence[str], bed: Path | None, chromosomes: Collection[str]) -> Regions:
    """Merge region strings and a BED file's intervals; with neither, take every chromosome whole.

    Parameters
    ----------
    regions
        Each is ``chrom``, ``chrom:first-last`` (from 1, both ends included), ``chrom:first-`` or
        ``chrom:position``.
    bed
        A BED file, or None.
    chromosomes
        The names that the data know. Any other name is refused.

    Examples
    --------
    >>> read_regions(["chr2:101-200", "chr2:151-1,000", "chr1:7"], None, ["chr1", "chr2"])
    {'chr1': [(6, 7)], 'chr2': [(100, 1000)]}
    """
    if not regions and bed is None:
        return {chrom: [(0, CHROMOSOME_END)] for chrom in chromosomes}
    found: Regions = {chrom: [] for chrom in chromosomes}
    for source, asked in (
        ("--region", [_parse(text.strip(), found) for text in regions]),
        *([(bed.name, _read_bed(bed))] if bed else []),
    ):
        if unknown := dict.fromkeys(chrom for chrom, _ in asked if chrom not in found):
            raise InputError(
                f"The chromosome names do not match: {source} has {listing(unknown)}; "
                f"the data have {listing(chromosomes)}."
            )
        for chrom, interval in asked:
            found[chrom].append(interval)
    return {chrom: _merged(intervals) for chrom, intervals in found.items() if intervals}


def inside(counts: pd.DataFrame, regions: Mapping[str, Sequence[Interval]]) -> NDArray[np.bool_]:
    """Which rows of a frame with ``chrom`` and ``pos`` lie in the regions."""
    keep = np.zeros(len(counts), dtype=bool)
    offsets = counts["pos"].to_numpy() - 1
    for chrom, rows in counts.groupby("chrom", observed=True).indices.items():
        edges = np.ravel(regions.get(chrom, []))
        keep[rows] = np.searchsorted(edges, offsets[rows], side="right") % 2 == 1
    return keep


def _parse(text: str, chromosomes: Collection[str]) -> tuple[str, Interval]:
    # A name may itself hold a colon, as HLA alleles do.
    if text in chromosomes or ":" not in text:
        return text, (0, CHROMOSOME_END)
    if span := _SPAN.fullmatch(text):
        first = int(span["first"].replace(",", ""))
        open_end = CHROMOSOME_END if span["dash"] else first
        last = int(span["last"].replace(",", "")) if span["last"] else open_end
        if 1 <= first <= last <= CHROMOSOME_END:
            return span["chrom"], (first - 1, last)
    raise InputError(f"The region {text!r} is not of the form chr1:100-200, with 1 <= first <= last.")


def _read_bed(path: Path) -> list[tuple[str, Interval]]:
    intervals = []
    for number, line in enumerate(text_lines(path), start=1):
        fields = line.split()
        if not fields or fields[0] in ("track", "browser") or fields[0].startswith("#"):
            continue
        ends = [int(field) for field in fields[1:3] if field.isdecimal()]
        if len(ends) < 2 or not ends[0] <= ends[1] <= CHROMOSOME_END:
            raise InputError(
                f"{path.name}, line {number}: {line.strip()[:60]!r} is not a BED interval "
                "(chromosome, start counted from 0, and an end not before the start)."
            )
        # An empty interval marks an insertion point, and holds no base.
        if ends[0] < ends[1]:
            intervals.append((fields[0], (ends[0], ends[1])))
    if not intervals:
        raise InputError(f"{path.name} holds no intervals with a base in them.")
    return intervals


def _merged(intervals: list[Interval]) -> list[Interval]:
    merged: list[Interval] = []
    for start, end in sorted(intervals):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
