"""Somatic variants, germline sites and allelic imbalance, from a tumour and its matched normal."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from calibayes.fdr import benjamini_hochberg
from calibayes.mutations.alleles import (
    MINIMUM_CONTROL_DEPTH,
    Flags,
    alleles_against,
    are_candidates,
    commonest_base,
)
from calibayes.mutations.caller import DEFAULT_THRESHOLD, check_threshold, names_of
from calibayes.mutations.contamination import tumor_share, without_tumor
from calibayes.mutations.counts import BASES, END_COLUMNS, UNKNOWN_BASE, Block, pile_up
from calibayes.mutations.read_ends import reject_read_ends
from calibayes.mutations.result import FILTERS, Calls, Run
from calibayes.mutations.table import Columns, Stretch, assess, by_strand, frame, words
from calibayes.results import Floats, warn_of

LABELS = ("none", "somatic", "germline", "imbalance")
# An allele is germline when it has this share of the normal's reads, and this many.
GERMLINE_SHARE = 0.2
GERMLINE_READS = 3
# The share of the normal's reads that errors may give a somatic allele.
NORMAL_ERRORS = 0.01
# The normal's reads of an allele count as errors only beyond this many standard deviations above those
# expected from the tumour in it.
STRAY_MARGIN = 1.0
# Inherited against somatic alleles, before the table has shown any of either.
GERMLINE_ODDS = 10
# Two libraries of the same DNA differ by about this much in the log ratio of a site's two alleles.
ALLELE_RATIO_NOISE = 0.1
IMBALANCE_FDR = 0.05
_EM_STEPS = 20


def call_paired(
    counts: pd.DataFrame,
    tumor: str | Sequence[str],
    normal: str,
    *,
    panel: Sequence[str] = (),
    threshold: float = DEFAULT_THRESHOLD,
    candidates: bool | None = None,
    seen_only: bool = False,
) -> Calls:
    r"""Find a tumour's somatic substitutions, and label the inherited ones apart.

    The tumour's share of the normal is estimated first, and those reads are taken out of the normal. An
    allele with at least 20% of the rest, and at least 3 reads, is germline. All others go through the model
    of :func:`call`, and their fdr also counts the chance that the normal missed an inherited allele. A
    heterozygous site is tested for imbalance by the log odds ratio :math:`d` of its alleles in the two
    samples, pooled over strands with inverse-variance weights :math:`W`:

    .. math:: z = \frac{\sum W d / \sum W}{\sqrt{1 / \sum W + 0.1^2}}.

    Parameters
    ----------
    counts : DataFrame
        A count table, as for :func:`call`.
    tumor : str or sequence of str
        The tumour, or several libraries of it.
    normal : str
        Its matched normal.
    panel : sequence of str
        Normals of other people. They help to learn the errors, and say nothing of what is inherited.
    threshold, candidates, seen_only
        As for :func:`call`.

    Returns
    -------
    Calls
        The columns of :func:`call`, with the tumour as the test and the normal as the control, and two more.

        ``label``
            ``somatic`` (the rows that are ``called``), ``germline``, ``imbalance`` or ``none``. Imbalance
            is a germline allele whose share has changed, at a false discovery rate of 5%.
        ``imbalance_q``
            The Benjamini-Hochberg adjusted p-value of a heterozygous allele.

        Germline rows have fdr 1, and their ``fraction`` is the allele's plain share of the tumour's reads.
        ``ref`` is the genome's base unless the normal carries only others. Then a fourth row gives
        the normal's base as a germline allele. ``filter`` may also be ``germline`` or ``germline_risk``, and
        ``result.run.tumor_in_normal`` is the tumour's share of the normal.

    Examples
    --------
    >>> counts = pd.DataFrame(
    ...     {"sample": ["normal"] * 3 + ["tumour"] * 3, "chrom": "1", "pos": [10, 500, 900] * 2, "ref": "A"}
    ... ).assign(A=[100, 52, 49, 70, 50, 90], C=[0, 48, 51, 30, 50, 10], G=0, T=0)
    >>> call_paired(counts, tumor="tumour", normal="normal").query("alt == 'C'").label.tolist()
    ['somatic', 'germline', 'imbalance']
    """
    check_threshold(threshold)
    tumors = names_of(tumor)
    pileup = pile_up(counts, tumors, [normal, *names_of(panel)])
    listed = are_candidates(pileup) if candidates is None else candidates
    share = tumor_share(pileup)
    removed = share.estimate if share and share.lower > 0 else 0.0
    stretches = (_stretch(block, len(tumors), listed, removed) for block in pileup.blocks("calling"))
    columns, survey = assess(pileup, stretches, candidates=listed, matched=True, seen_only=seen_only)

    inherited = columns["inherited"]
    _allow_for_missed_germline(columns, removed, threshold)
    columns["filter"][inherited] = FILTERS.index("germline")
    imbalance_q = np.full(len(inherited), np.nan)
    heterozygous = inherited & (columns["depth"] > 0) & columns["beside_base"]
    imbalance_q[heterozygous] = benjamini_hochberg(_imbalance(columns, heterozygous))
    table = frame(pileup, columns, threshold)
    label = np.select(
        [imbalance_q < IMBALANCE_FDR, inherited, columns["called"]],
        [np.int8(LABELS.index(name)) for name in ("imbalance", "germline", "somatic")],
    )
    table = table.assign(label=words(LABELS, label), imbalance_q=imbalance_q)
    calls = Calls.of(table, Run(threshold, listed, len(tumors), survey, share))
    if END_COLUMNS[0] in counts:
        reject_read_ends(calls, counts, tumors)
    warn_of(calls.notes)
    return calls


def _stretch(block: Block, libraries: int, candidates: bool, share: float) -> Stretch:
    """A block's alleles against the genome's base, unless the normal carries only others."""
    tumor, normal = block.reads[:libraries].sum(axis=(0, 1)), block.reads[libraries].sum(axis=0)
    depth = normal.sum(axis=0)
    own, own_depth = without_tumor(normal, depth, tumor, tumor.sum(axis=0), share)
    carried = (normal >= GERMLINE_READS) & (own >= GERMLINE_SHARE * own_depth)
    bases = np.arange(len(BASES))[:, None]
    keeps_genome = (block.genome != UNKNOWN_BASE) & (
        (carried & (bases == block.genome)).any(axis=0) | ~carried.any(axis=0)
    )
    base = np.where(keeps_genome, block.genome, commonest_base(block, slice(libraries, libraries + 1)))
    # The base counts as an inherited allele only where it is known to differ from the genome's.
    inherited = carried & (bases != np.where(block.genome == UNKNOWN_BASE, base, block.genome))

    alleles = alleles_against(block, base, libraries, candidates)
    x, n = alleles.x, alleles.n
    x[libraries], n[libraries] = without_tumor(
        x[libraries], n[libraries], x[:libraries].sum(axis=0), n[:libraries].sum(axis=0), share, STRAY_MARGIN
    )
    tested = alleles.tested & (depth >= MINIMUM_CONTROL_DEPTH) & ~np.take_along_axis(carried, alleles.alt, 0)
    return Stretch(block, replace(alleles, tested=tested), inherited)


def _imbalance(columns: Columns, rows: Flags) -> Floats:
    """Two-sided p-values for a change in the ratio of each allele to the base."""
    log_ratios, variance, covered = [], np.zeros(1), np.ones(1, dtype=bool)
    for side in ("", "control_"):
        own, base = (
            by_strand(columns, f"{side}count", rows) + 0.5,
            columns[f"{side}base_reads"][:, rows] + 0.5,
        )
        log_ratios.append(np.log(own / base))
        variance = variance + 1 / own + 1 / base
        # A strand that one sample lacks says nothing about a change.
        covered = covered & (by_strand(columns, f"{side}depth", rows) > 0)
    weight = covered / variance
    total = np.maximum(weight.sum(axis=0), 1e-12)
    change = (weight * (log_ratios[0] - log_ratios[1])).sum(axis=0) / total
    return 2 * ndtr(-np.abs(change) / np.sqrt(1 / total + ALLELE_RATIO_NOISE**2))


def _allow_for_missed_germline(columns: Columns, share: float, threshold: float) -> None:
    """Raise the fdr by the chance that an allele is heterozygous although the normal hardly shows it."""
    fdr, rows = columns["fdr"], np.flatnonzero(columns["fdr"] < 1)
    heterozygous = np.count_nonzero(columns["inherited"] & columns["beside_base"])
    x, n, y, m = (columns[name][rows] for name in ("count", "depth", "control_count", "control_depth"))
    rate = NORMAL_ERRORS + share * x / n
    log_ratio = m * np.log(0.5) - y * np.log(rate) - (m - y) * np.log1p(-rate)
    risk = np.zeros(len(rows))
    for _ in range(_EM_STEPS):
        somatic = (1 - risk) @ (fdr[rows] < 0.5)
        risk = expit(np.log((heterozygous + GERMLINE_ODDS) / (somatic + 1)) + log_ratio)
    columns["filter"][rows[fdr[rows] < threshold]] = FILTERS.index("germline_risk")
    fdr[rows] += (1 - fdr[rows]) * risk
