"""The three alternative alleles of each position, with their reads in the test and the control."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from calibayes.mutations.counts import BASES, Counts, Integers, Pileup

# Row b lists the bases other than b.
_OTHER_BASES = np.array([[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]], dtype=np.int8)
# A list of candidates has a second alternative allele at fewer than this share of its sites.
_MULTIALLELIC_SHARE = 0.1
# Fewer reads cannot say which base the control has.
MINIMUM_CONTROL_DEPTH = 3
# An allele is germline when it has this share of the control's reads, and this many.
GERMLINE_SHARE = 0.2
GERMLINE_READS = 3

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Alleles:
    """The test has `x` reads of an allele out of `n`, and the control `y` out of `m`.

    `x` and `y` are indexed by strand, position and allele; `n` and `m` by strand and position, with a last
    axis of length one. `alt` and `tested` are indexed by position and allele.
    """

    place: Integers
    base: NDArray[np.int8]
    alt: NDArray[np.int8]
    x: Counts
    n: Counts
    y: Counts
    m: Counts
    tested: Flags

    @property
    def substitution(self) -> NDArray[np.uint8]:
        """A code for the base, the allele and the strand, shaped like `x`."""
        strand = np.arange(len(self.x), dtype=np.int8)[:, None, None]
        return ((strand * len(BASES) + self.base[:, None]) * len(BASES) + self.alt).astype(np.uint8)

    @property
    def seen(self) -> Flags:
        """Whether either sample has a read of the allele."""
        return (self.x.max(axis=0) > 0) | (self.y.max(axis=0) > 0)

    @property
    def germline(self) -> Flags:
        """Whether the control itself carries the allele."""
        return is_germline(self.y.sum(axis=0), self.m.sum(axis=0))

    def at(self, sites: slice) -> Alleles:
        """A view of some positions."""
        x, n, y, m = (reads[:, sites] for reads in (self.x, self.n, self.y, self.m))
        return Alleles(self.place[sites], self.base[sites], self.alt[sites], x, n, y, m, self.tested[sites])

    def are_candidates(self) -> bool:
        """Whether most sites show an alternative allele but few show two, as in a VCF.

        Sequencing errors that are common enough to reach most sites give a second allele at many of them.
        """
        seen = np.count_nonzero(self.seen, axis=1)
        listed = np.count_nonzero(seen)
        return bool(listed > len(seen) / 2 and np.count_nonzero(seen > 1) < _MULTIALLELIC_SHARE * listed)


def is_germline(reads: NDArray[np.integer], depth: NDArray[np.integer]) -> Flags:
    """Whether a control has too many reads of an allele for them to be errors."""
    return (reads >= GERMLINE_READS) & (reads >= GERMLINE_SHARE * depth)


def commonest_base(pileup: Pileup) -> NDArray[np.int8]:
    """The control's commonest base. The genome's base wins a tie, and then the test's commonest."""
    is_genome = np.arange(len(BASES)) == pileup.genome[:, None]
    test = pileup.test.sum(axis=0)
    tie_break = is_genome / 2 + (test == test.max(axis=1, keepdims=True)) / 4
    return (pileup.control.sum(axis=0) + tie_break).argmax(axis=1).astype(np.int8)


def alleles_against(pileup: Pileup, base: NDArray[np.int8]) -> Alleles:
    """Every allele other than `base`. Those that both samples cover are tested."""
    alt = _OTHER_BASES[base]
    x, y = (np.take_along_axis(reads, alt[None], axis=2) for reads in (pileup.test, pileup.control))
    n, m = (reads.sum(axis=2, keepdims=True, dtype=np.int32) for reads in (pileup.test, pileup.control))
    covered = n.any(axis=0) & (m.sum(axis=0) >= MINIMUM_CONTROL_DEPTH)
    return Alleles(pileup.place, base, alt, x, n, y, m, np.repeat(covered, alt.shape[1], axis=1))


def blocks(total: int, size: int) -> Iterator[slice]:
    """Consecutive slices, for work whose temporary arrays should stay in the processor's cache."""
    return (slice(start, start + size) for start in range(0, total, size))
