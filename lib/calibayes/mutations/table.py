"""The caller's one pass over a table: blocks are compared, the mixture is fitted, and rows are filled in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtrc

from calibayes.errors import InputError
from calibayes.mutations.alleles import MINIMUM_CONTROL_DEPTH, Alleles, Flags
from calibayes.mutations.comparison import PLAIN_CONTROL_SHARE, Comparison, compare, picked
from calibayes.mutations.components import Evidence
from calibayes.mutations.counts import BASES, Block, Pileup, slices
from calibayes.mutations.estimates import STRAND_STATUSES, fraction_with_interval, strand_status
from calibayes.mutations.mixture import Null, Sample, judge
from calibayes.mutations.result import FILTERS, Survey

# An allele whose excess has this score is strong: if it is not called, the table says why.
STRONG_SCORE = 5.0
MAX_ALLELES = 50_000_000
_ROWS_AT_ONCE = 2**14
# The blocks' samples are joined when they are this many.
_MOST_SAMPLES = 64

Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Stretch:
    """A block with its alleles. `inherited`, by base and position, marks rows that are no errors."""

    block: Block
    alleles: Alleles
    inherited: Flags | None = None


@dataclass
class _Gathered:
    """What is kept of the blocks, in lists with an item for each."""

    columns: dict[str, list[NDArray[Any]]] = field(default_factory=dict)
    assessed: list[Evidence] = field(default_factory=list)
    test: list[Sample] = field(default_factory=list)
    controls: list[Sample] = field(default_factory=list)
    depths: tuple[Counter[int], Counter[int]] = field(default_factory=lambda: (Counter(), Counter()))


def assess(
    pileup: Pileup, stretches: Iterable[Stretch], *, candidates: bool, matched: bool, seen_only: bool
) -> tuple[Columns, Survey]:
    """Columns with a row for each allele, in which labels are still codes."""
    kept = _Gathered()
    controls = slice(pileup.libraries, pileup.libraries + 1 if matched else None)
    for stretch in stretches:
        comparison = compare(stretch.alleles, pileup.libraries, candidates, matched)
        sides = [
            stretch.block.reads[side].sum(axis=0, dtype=np.int32)
            for side in (slice(controls.start), controls)
        ]
        rows, assessed = _rows(stretch, comparison, sides, seen_only)
        for name, values in rows.items():
            kept.columns.setdefault(name, []).append(values)
        if sum(map(len, kept.columns["pos"])) > MAX_ALLELES:
            raise InputError(f"There are over {MAX_ALLELES:,} alleles to list. Call the genome in parts.")
        kept.assessed.append(assessed)
        kept.test.append(comparison.test_sample)
        kept.controls += comparison.control_samples
        for samples in (kept.test, kept.controls):
            if len(samples) > _MOST_SAMPLES:
                samples[:] = [Sample.join(samples)]
        depths = np.stack([reads.sum(axis=(0, 1), dtype=np.int32) for reads in sides])
        covered = (depths[0] > 0) & (depths[1] >= MINIMUM_CONTROL_DEPTH)
        for tally, own in zip(kept.depths, depths[:, covered], strict=True):
            tally.update(dict(zip(*(v.tolist() for v in np.unique(own, return_counts=True)), strict=True)))
    if not (tested := kept.depths[0].total()):
        raise InputError(
            f"No position can be tested: none has a read in the test and at least {MINIMUM_CONTROL_DEPTH} "
            "in its controls."
        )
    null = Null.fit(Sample.join(kept.controls))
    verdicts = judge(Evidence.join(kept.assessed), Sample.join(kept.test), null, candidates)
    kept.assessed.clear()

    columns = {name: np.concatenate(kept.columns.pop(name), axis=-1) for name in list(kept.columns)}
    judged, plain = columns.pop("assessed"), columns.pop("plain")
    fdr = np.ones(len(judged))
    fdr[judged] = verdicts.fdr
    # The null was learnt without carriers, so it has nothing to say of a plain allele.
    by_chance = bdtrc(columns["count"][plain] - 1, columns["depth"][plain], PLAIN_CONTROL_SHARE)
    fdr[plain] = np.minimum(fdr[plain], by_chance)
    columns |= {"fdr": fdr, **_estimates(columns, null.noise)}
    reason = np.where(
        columns["strand_bias"] == STRAND_STATUSES.index("biased"), *_codes("strand_bias", "noise")
    )
    reason[np.flatnonzero(judged)[verdicts.one_library > verdicts.fdr / 2]] = FILTERS.index("one_library")
    unforeseen = round(verdicts.unforeseen[(columns["strong"] & ~plain)[judged]].sum())
    survey = Survey(
        tested, len(pileup.place) - tested, _median(kept.depths[0]), _median(kept.depths[1]), unforeseen
    )
    return columns | {"filter": reason * columns.pop("strong")}, survey


def frame(pileup: Pileup, columns: Columns, threshold: float) -> pd.DataFrame:
    """The columns that :func:`call` documents, in its order."""
    columns["called"] = columns["fdr"] < threshold
    columns["filter"][columns["called"]] = FILTERS.index("PASS")
    vocabularies: dict[str, Sequence[object]] = {
        **dict.fromkeys(("ref", "alt", "genome_ref"), (*BASES, "N")),
        **{"chrom": pileup.chromosomes, "strand_bias": STRAND_STATUSES, "filter": FILTERS},
    }
    reads = [name for name in columns if name.removesuffix("_rev").endswith(("count", "depth"))]
    order = ["chrom", "pos", "ref", "alt", "fdr", "called", "fraction", "fraction_lower", "fraction_upper"]
    order += ["strand_bias", *reads, "genome_ref", "carriers", "filter"]
    return pd.DataFrame(
        {
            name: words(vocabularies[name], columns[name]) if name in vocabularies else columns[name]
            for name in order
        },
        copy=False,
    )


def words(vocabulary: Sequence[object], codes: NDArray[Any]) -> pd.api.extensions.ExtensionArray:
    return pd.Index(vocabulary).array.take(codes)


def _codes(*filters: str) -> list[np.int8]:
    return [np.int8(FILTERS.index(name)) for name in filters]


def _rows(
    stretch: Stretch, comparison: Comparison, sides: list[NDArray[np.int32]], seen_only: bool
) -> tuple[Columns, Evidence]:
    """One block's rows in genome order, and the evidence of those that are assessed."""
    block, base = stretch.block, stretch.alleles.base
    listed = np.arange(len(BASES))[:, None] != base
    if seen_only:
        listed &= sides[0].any(axis=0)
    inherited = np.zeros_like(listed) if stretch.inherited is None else stretch.inherited
    site, alt = np.nonzero((listed | inherited).T)
    # The base itself has a row only if it is inherited, and then stands against the genome's.
    is_base, inherited = alt == base[site], inherited[alt, site]
    allele = np.minimum(alt - (alt > base[site]), 2)
    columns: Columns = {
        "chrom": block.chromosome[site].astype(np.int32),
        "pos": block.pos[site],
        "ref": np.where(is_base, block.genome[site], base[site]),
        "alt": alt.astype(np.int8),
        "genome_ref": block.genome[site],
        "carriers": comparison.carriers[allele, site] * ~inherited,
        "inherited": inherited,
        "assessed": comparison.assessed[allele, site] & ~inherited,
        "plain": comparison.plain[allele, site] & ~inherited,
    }
    columns["strong"] = columns["assessed"] & (comparison.excess[allele, site] > STRONG_SCORE)
    for prefix, reads in zip(("", "control_"), sides, strict=True):
        strands = {"": reads.sum(axis=0, dtype=np.int32)} | ({"_rev": reads[1]} if len(reads) == 2 else {})
        for suffix, by_base in strands.items():
            columns[f"{prefix}count{suffix}"] = by_base[alt, site]
            columns[f"{prefix}depth{suffix}"] = by_base.sum(axis=0, dtype=np.int32)[site]
    if stretch.inherited is not None:
        columns["beside_base"] = ~is_base
        columns["base_reads"], columns["control_base_reads"] = (r[:, base[site], site] for r in sides)

    evidence = picked(comparison.evidence, allele, site).pooled()
    # Nothing is taken off the fraction of an inherited allele.
    columns["odds"], columns["uncertainty"] = evidence.odds * ~inherited, evidence.uncertainty
    return columns, picked(comparison.evidence, allele[columns["assessed"]], site[columns["assessed"]])


def by_strand(columns: Columns, name: str, rows: Any) -> NDArray[np.float64]:
    """A column of reads at some rows, with the strands on a new first axis."""
    both = columns[name][rows].astype(float)
    if f"{name}_rev" not in columns:
        return both[None]
    return np.stack([both - columns[f"{name}_rev"][rows], columns[f"{name}_rev"][rows]])


def _estimates(columns: Columns, noise: float) -> Columns:
    odds, uncertainty = columns.pop("odds"), columns.pop("uncertainty")
    total = odds.shape[-1]
    fractions, status = np.empty((3, total)), np.empty(total, dtype=np.int8)
    for rows in slices(total, _ROWS_AT_ONCE):
        x, n = (by_strand(columns, name, rows) for name in ("count", "depth"))
        evidence = Evidence(x, n, odds[:, rows].astype(float), uncertainty[:, rows].astype(float))
        fractions[:, rows] = fraction_with_interval(evidence, noise)
        status[rows] = strand_status(evidence, noise)
    names = "fraction", "fraction_lower", "fraction_upper"
    return {**dict(zip(names, fractions, strict=True)), "strand_bias": status}


def _median(tally: Counter[int]) -> float:
    values, times = np.transpose(sorted(tally.items()))
    middle = (tally.total() + np.array([1, 2])) // 2
    return float(values[np.searchsorted(times.cumsum(), middle)].mean())
