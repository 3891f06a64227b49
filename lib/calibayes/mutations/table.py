"""The caller's result as a frame, with one row for each allele."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibayes.mutations.alleles import Flags, blocks
from calibayes.mutations.background import Background
from calibayes.mutations.components import Evidence
from calibayes.mutations.counts import BASES, Pileup
from calibayes.mutations.estimates import STRAND_STATUSES, fraction_with_interval, strand_status
from calibayes.results import Floats

_BLOCK = 2**14


@dataclass(frozen=True)
class Assessment:
    """What the model says of each position's three alleles other than `base`."""

    base: NDArray[np.int8]
    fdr: Floats
    background: Background
    noise: float


class Rows:
    """The three alternative alleles of each position, and the base itself where `with_base` is set."""

    def __init__(self, base: NDArray[np.int8], with_base: Flags | bool = False) -> None:
        is_alternative = np.arange(len(BASES)) != base[:, None]
        self.kept = is_alternative | np.reshape(with_base, (-1, 1))
        self.is_alternative = is_alternative[self.kept]
        self._lengths = self.kept.sum(axis=1)

    def by_position(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(values, self._lengths, axis=-1)

    def by_allele(self, values: NDArray[Any], for_base: float) -> NDArray[Any]:
        column = np.full(len(self.is_alternative), for_base, dtype=values.dtype)
        column[self.is_alternative] = values.ravel()
        return column


def words(vocabulary: Sequence[object], codes: NDArray[Any]) -> pd.api.extensions.ExtensionArray:
    return pd.Index(vocabulary).array.take(codes)


def tabulate(pileup: Pileup, rows: Rows, assessment: Assessment, threshold: float) -> pd.DataFrame:
    """The columns that :func:`call` documents."""
    reads = _reads(pileup, rows)
    fractions, status = _estimates(reads, rows, assessment)
    genome = rows.by_position(pileup.genome)
    fdr = rows.by_allele(assessment.fdr, for_base=1)
    columns = {
        "chrom": words(pileup.chromosomes, rows.by_position(pileup.chromosome)),
        "pos": rows.by_position(pileup.pos),
        "ref": words(BASES, np.where(rows.is_alternative, rows.by_position(assessment.base), genome)),
        "alt": words(
            BASES, np.broadcast_to(np.arange(len(BASES), dtype=np.int8), rows.kept.shape)[rows.kept]
        ),
        "fdr": fdr,
        "called": fdr < threshold,
        **dict(zip(("fraction", "fraction_lower", "fraction_upper"), fractions, strict=True)),
        "strand_bias": words(STRAND_STATUSES, status),
        **reads,
        "genome_ref": words([*BASES, "N"], genome),
    }
    return pd.DataFrame(columns, copy=False)


def _reads(pileup: Pileup, rows: Rows) -> dict[str, NDArray[np.int32]]:
    columns = {}
    for prefix, sample in (("", pileup.test), ("control_", pileup.control)):
        strands = {"": sample.sum(axis=0, dtype=np.int32)} | ({"_rev": sample[1]} if len(sample) == 2 else {})
        for suffix, reads in strands.items():
            columns[f"{prefix}count{suffix}"] = reads[rows.kept]
            columns[f"{prefix}depth{suffix}"] = rows.by_position(np.einsum("pb->p", reads))
    return columns


def _estimates(
    reads: dict[str, NDArray[np.int32]], rows: Rows, assessment: Assessment
) -> tuple[Floats, NDArray[np.int8]]:
    def by_strand(name: str, block: slice) -> Floats:
        both = reads[name][block].astype(float)
        if f"{name}_rev" not in reads:
            return both[None]
        return np.stack([both - reads[f"{name}_rev"][block], reads[f"{name}_rev"][block]])

    rate, uncertainty = (
        np.stack([rows.by_allele(strand, for_base=0) for strand in values])
        for values in (assessment.background.rate, assessment.background.uncertainty)
    )
    total = len(rows.is_alternative)
    fractions, status = np.empty((3, total)), np.empty(total, dtype=np.int8)
    for block in blocks(total, _BLOCK):
        x, n = by_strand("count", block), by_strand("depth", block)
        evidence = Evidence(x, n, rate[:, block].astype(float), uncertainty[:, block].astype(float))
        fractions[:, block] = fraction_with_interval(evidence, assessment.noise)
        status[block] = strand_status(evidence, assessment.noise)
    return fractions, status
