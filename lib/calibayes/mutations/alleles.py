"""The three alternative alleles of each position, and which samples carry them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from calibayes.mutations.counts import BASES, UNKNOWN_BASE, Block, Integers, Pileup

# Column b lists the bases other than b.
_OTHER_BASES = np.array([[1, 0, 0, 0], [2, 2, 1, 1], [3, 3, 3, 2]], dtype=np.int8)
# Fewer reads cannot say which base the controls have.
MINIMUM_CONTROL_DEPTH = 3
# A sample carries an allele that has this share of its reads, and this many times its odds in another.
# The share lies below a fifth, so that an allele in a fifth of the molecules seldom falls short by chance.
CARRIER_SHARE = 0.15
CARRIER_RATIO = 4
_SITES_INSPECTED = 20_000
# No platform has this error rate at most of its sites.
_BEYOND_ERRORS = 0.02

Flags = NDArray[np.bool_]
Singles = NDArray[np.float32]
Codes = NDArray[np.uint8]


@dataclass(frozen=True)
class Alleles:
    """Each sample has `x` reads of an allele out of `n`.

    `x` is indexed by sample, strand, allele and position, and `n` likewise with one allele. `alt`,
    `tested` and `displaced` are indexed by allele and position. A displaced allele is the genome's base
    where the controls seem to have another. If the genome is unknown, all samples' commonest stands for it.
    """

    place: Integers
    base: NDArray[np.int8]
    alt: NDArray[np.int8]
    x: Singles
    n: Singles
    tested: Flags
    displaced: Flags

    @cached_property
    def substitution(self) -> Codes:
        """A code for the strand, the base and the allele, shaped like one sample's `x`."""
        strand = np.arange(self.x.shape[1], dtype=np.int8)[:, None, None]
        return ((strand * len(BASES) + self.base) * len(BASES) + self.alt).astype(np.uint8)

    @cached_property
    def contexts(self) -> list[Codes]:
        """Codes for the substitution with the base before it, and with the base after it."""
        neighbours = (
            np.where(np.roll(self.place, step) == self.place - step, np.roll(self.base, step), UNKNOWN_BASE)
            for step in (1, -1)
        )
        return [self.substitution * np.uint8(len(BASES) + 1) + base.astype(np.uint8) for base in neighbours]


def commonest_base(block: Block, controls: slice) -> NDArray[np.int8]:
    """The controls' commonest base. The genome's base wins a tie, and then the commonest of all samples."""
    is_genome = np.arange(len(BASES))[:, None] == block.genome
    everyone = block.reads.sum(axis=(0, 1))
    tie_break = 2 * is_genome + (everyone == everyone.max(axis=0))
    return (4 * block.reads[controls].sum(axis=(0, 1)) + tie_break).argmax(axis=0).astype(np.int8)


def alleles_against(block: Block, base: NDArray[np.int8], libraries: int, candidates: bool) -> Alleles:
    """Every allele other than `base`. Those that the test and the controls cover are tested."""
    alt, reads = _OTHER_BASES[:, base], block.reads.astype(np.float32)
    x = np.where(alt > base, reads[:, :, 1:], reads[:, :, :-1])
    n = reads.sum(axis=2, keepdims=True)
    tested = n[:libraries].any(axis=(0, 1)) & (n[libraries:].sum(axis=(0, 1)) >= MINIMUM_CONTROL_DEPTH)
    # In a list of candidates, the zeros of the alleles that were not listed are not observations.
    tested = tested & (x.any(axis=(0, 1)) | (not candidates))
    return Alleles(block.place, base, alt, x, n, tested, alt == _usual_base(block))


def _usual_base(block: Block) -> Integers:
    return np.where(block.genome == UNKNOWN_BASE, block.reads.sum(axis=(0, 1)).argmax(axis=0), block.genome)


def carries(x: Singles, n: Singles, elsewhere: Singles) -> Flags:
    """Whether `x` reads of `n` are a sample's own allele, which another has at the rate `elsewhere`."""
    return (x >= CARRIER_SHARE * n) & (x * (1 - elsewhere) > CARRIER_RATIO * elsewhere * (n - x))


def are_candidates(pileup: Pileup) -> bool:
    """Whether a table looks like a list of sites that were chosen for their alternative reads.

    Most sites of such a list show one alternative allele, give or take stray reads. So do deep counts of
    reference and other reads, but there the positions are adjacent and the allele is as rare as errors are.
    """
    block = pileup.at(slice(None, None, -(-len(pileup.place) // _SITES_INSPECTED)))
    reads = block.reads.sum(axis=(0, 1))
    others = np.take_along_axis(reads, _OTHER_BASES[:, _usual_base(block)], axis=0)
    lead = others.max(axis=0)
    listed = (lead >= 2) & (others.sum(axis=0) - lead <= 1 + lead / 10)
    if np.count_nonzero(np.diff(pileup.place) == 1) > len(pileup.place) / 2:
        listed &= lead >= _BEYOND_ERRORS * reads.sum(axis=0)
    return bool(listed.mean() > 0.5)
