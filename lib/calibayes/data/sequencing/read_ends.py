"""Count, at a few sites, the reads that show each base near one of their ends."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from calibayes.data import locate
from calibayes.data.sequencing.counts import rows_at
from calibayes.data.sequencing.reads import Filters, open_alignments
from calibayes.mutations.counts import BASES, END_COLUMNS

if TYPE_CHECKING:
    from pysam import AlignedSegment, AlignmentFile

END_BASES = 10
"""A base is near an end if it is among this many at either end of the aligned part of its read."""

# Sites closer than this share one pass over the reads.
_WIDEST_GAP = 500
_NEVER_COUNTED = 0x4 | 0x100 | 0x200
_DUPLICATE = 0x400
# CIGAR operations that move along the read, and along the genome.
_IN_READ, _IN_GENOME = {0, 1, 4, 7, 8}, {0, 2, 3, 7, 8}
_KEY = ["sample", "chrom", "pos"]


def count_read_ends(
    files: Mapping[str, str], sites: pd.DataFrame, fasta: str | None, filters: Filters
) -> pd.DataFrame:
    """``sample, chrom, pos`` and ``A_end`` to ``T_end``, for files that `count_reads` has accepted.

    `sites` needs ``chrom`` and ``pos``, and ``genome_ref`` for bases that are written as "=".
    """
    rows = []
    for sample, file in files.items():
        with open_alignments(locate(file), locate(fasta) if fasta else None) as alignments:
            for chrom, own in sites.groupby("chrom", sort=False):
                if alignments.get_tid(chrom) < 0:
                    continue
                genome = dict(zip(own["pos"] - 1, own["genome_ref"], strict=True))
                offsets = np.array(sorted(genome))
                for near in np.split(offsets, np.flatnonzero(np.diff(offsets) > _WIDEST_GAP) + 1):
                    # Overlapping mates are one molecule.
                    molecules = set(_near_ends(alignments, chrom, near.tolist(), filters))
                    seen = Counter((at, genome[at] if base == "=" else base) for at, base, _ in molecules)
                    rows += [(sample, chrom, at + 1, *(seen[at, base] for base in BASES)) for at in near]
    return pd.DataFrame(rows, columns=[*_KEY, *END_COLUMNS]).astype(
        dict.fromkeys(["pos", *END_COLUMNS], np.int64)
    )


def with_read_ends(counts: pd.DataFrame, read_ends: pd.DataFrame) -> pd.DataFrame:
    """A count table with the columns of `count_read_ends`, which are 0 at the sites not examined."""
    examined = rows_at(counts, read_ends)[_KEY].reset_index(names="row").merge(read_ends, on=_KEY)
    rows, columns = counts.index.get_indexer(examined["row"]), {}
    for name in END_COLUMNS:
        columns[name] = np.zeros(
            len(counts), dtype=np.min_scalar_type(examined[name].to_numpy().max(initial=0))
        )
        columns[name][rows] = examined[name]
    return counts.assign(**columns)


def _near_ends(
    alignments: AlignmentFile, chrom: str, offsets: list[int], filters: Filters
) -> Iterator[tuple[int, str, str | None]]:
    """The offset, the base and the read's name, wherever a read that counts has a site near an end."""
    skipped = _NEVER_COUNTED | (0 if filters.keep_duplicates else _DUPLICATE)
    for read in alignments.fetch(chrom, offsets[0], offsets[-1] + 1):
        start, end = read.reference_start, read.reference_end or 0
        covered = offsets[bisect_left(offsets, start) : bisect_left(offsets, end)]
        if not covered or (covered[0] >= start + END_BASES and covered[-1] < end - END_BASES):
            continue
        is_orphan = read.is_paired and not read.is_proper_pair and not filters.keep_orphans
        if read.flag & skipped or is_orphan or read.mapping_quality < filters.min_mapping_quality:
            continue
        bases, qualities = read.query_sequence, read.query_qualities
        for at in covered:
            if bases and not start + END_BASES <= at < end - END_BASES:
                index = _index_in(read, at)
                if index is not None and (qualities is None or qualities[index] >= filters.min_base_quality):
                    yield at, bases[index], read.query_name


def _index_in(read: AlignedSegment, offset: int) -> int | None:
    """Where a read has the base at an offset of the genome, unless that is deleted or skipped."""
    index, left = 0, offset - read.reference_start
    for operation, length in read.cigartuples or ():
        if operation in _IN_GENOME:
            if left < length:
                return index + left if operation in _IN_READ else None
            left -= length
        index += length * (operation in _IN_READ)
    return None
