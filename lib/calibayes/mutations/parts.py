"""The parts of the caller that can be left out, to measure what each is worth."""

from __future__ import annotations

from collections.abc import Collection
from enum import StrEnum

from calibayes.errors import InputError


class Part(StrEnum):
    """A part of the caller. Name it in the `without` argument of :func:`call` to run an ablation.

    Examples
    --------
    >>> str(Part.ARTEFACTS)
    'artefacts'
    """

    #: The control's error rates borrow strength from the same substitution elsewhere.
    SHRINKAGE = "shrinkage"
    #: A few positions may have error rates far above the rest.
    NOISY_SITES = "noisy_sites"
    #: The test's error rates differ from the control's by a factor for each substitution and strand.
    SUBSTITUTION_BIAS = "substitution_bias"
    #: That factor also depends on the two neighbouring bases.
    CONTEXT_BIAS = "context_bias"
    #: It also depends on how high the error rate is.
    LEVEL_BIAS = "level_bias"
    #: It also drifts along the genome.
    REGION_BIAS = "region_bias"
    #: Noise is a mixture of three widths.
    HEAVY_TAILS = "heavy_tails"
    #: Noise may move both strands together.
    SHARED_NOISE = "shared_noise"
    #: An excess on one strand only is an error.
    ARTEFACTS = "artefacts"
    #: The exception to that rule, where the other strand has too few reads to tell.
    ONE_STRAND = "one_strand"
    #: A list of candidate sites was selected for its alternative reads.
    CANDIDATES = "candidates"
    #: A variant must be larger than the noise of its background.
    GAP = "gap"
    #: A variant must be large enough to give a few reads.
    MINIMUM_READS = "minimum_reads"
    #: An allele's prior is fitted to the other alleles.
    LEAVE_ONE_OUT = "leave_one_out"


Parts = frozenset[Part]


def all_but(without: Collection[str]) -> Parts:
    """The parts that remain."""
    names = [without] if isinstance(without, str) else without
    if unknown := [name for name in names if name not in list(Part)]:
        raise InputError(f"The caller has no part '{unknown[0]}'. Its parts are {', '.join(Part)}.")
    return frozenset(part for part in Part if part not in names)
