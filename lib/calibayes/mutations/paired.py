"""Somatic variants, germline sites and allelic imbalance, from a tumour and its matched normal."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, ndtr

from calibayes.fdr import benjamini_hochberg
from calibayes.mutations.alleles import Alleles, Flags, alleles_against, commonest_base, is_germline
from calibayes.mutations.caller import DEFAULT_THRESHOLD, assess, check_threshold
from calibayes.mutations.counts import BASES, UNKNOWN_BASE, Pileup, pile_up
from calibayes.mutations.parts import all_but
from calibayes.mutations.table import Rows, tabulate, words
from calibayes.results import Floats

LABELS = ("none", "somatic", "germline", "imbalance")
# The share of the normal's reads that errors and stray tumour cells may give a somatic allele.
NORMAL_CONTAMINATION = 0.01
# Inherited against somatic alleles, before the table has shown any of either.
GERMLINE_ODDS = 10
# Two libraries of the same DNA differ by about this much in the log ratio of a site's two alleles.
ALLELE_RATIO_NOISE = 0.1
IMBALANCE_FDR = 0.05


def call_paired(
    counts: pd.DataFrame, tumor: str, normal: str, *, threshold: float = DEFAULT_THRESHOLD
) -> pd.DataFrame:
    r"""Find a tumour's somatic substitutions, and label the inherited ones apart.

    An allele with at least 20% of the normal's reads, and at least 3, is germline. All others go through
    the model of :func:`call`, and their fdr also counts the chance that the normal missed an inherited
    allele. A heterozygous site is tested for imbalance by the log odds ratio :math:`d` of its alleles in
    the two samples, pooled over strands with inverse-variance weights :math:`W`:

    .. math:: z = \frac{\sum W d / \sum W}{\sqrt{1 / \sum W + 0.1^2}}.

    Parameters
    ----------
    counts : DataFrame
        A count table, as for :func:`call`.
    tumor, normal : str
        The two samples.
    threshold : float
        An allele is somatic when its local false discovery rate is below this.

    Returns
    -------
    DataFrame
        The columns of :func:`call`, with the tumour as the test, and two more.

        ``label``
            ``somatic`` (the rows that are ``called``), ``germline``, ``imbalance`` or ``none``. Imbalance
            is a germline allele whose share has changed, at a false discovery rate of 5%.
        ``imbalance_q``
            The Benjamini-Hochberg adjusted p-value of a heterozygous allele.

        Germline rows have fdr 1, and their ``fraction`` is the allele's plain share of the tumour's reads.
        ``ref`` is the genome's base wherever the normal carries it. Where it does not, a fourth row gives
        the normal's base as a germline allele.

    Examples
    --------
    >>> counts = pd.DataFrame(
    ...     {"sample": ["normal"] * 3 + ["tumour"] * 3, "chrom": "1", "pos": [10, 500, 900] * 2, "ref": "A"}
    ... ).assign(A=[100, 52, 49, 70, 50, 90], C=[0, 48, 51, 30, 50, 10], G=0, T=0)
    >>> call_paired(counts, tumor="tumour", normal="normal").query("alt == 'C'").label.tolist()
    ['somatic', 'germline', 'imbalance']
    """
    check_threshold(threshold)
    pileup = pile_up(counts, tumor, [normal])
    base, differs = _normal_base(pileup)
    alleles = alleles_against(pileup, base)
    germline = alleles.germline
    imbalance_q = np.full(germline.shape, np.nan)
    imbalance_q[germline & alleles.tested] = benjamini_hochberg(
        _imbalance(alleles, germline & alleles.tested)
    )

    assessment = assess(replace(alleles, tested=alleles.tested & ~germline), all_but(()))
    _allow_for_missed_germline(assessment.fdr, alleles, germline)
    # An inherited allele is not an error, so nothing is taken off its fraction.
    assessment.background.odds[:, germline] = 0
    del alleles

    rows = Rows(base, with_base=differs)
    table = tabulate(pileup, rows, assessment, threshold)
    q = rows.by_allele(imbalance_q, for_base=np.nan)
    label = np.select(
        [q < IMBALANCE_FDR, rows.by_allele(germline, for_base=True), table["called"]],
        [np.int8(LABELS.index(name)) for name in ("imbalance", "germline", "somatic")],
    )
    return table.assign(label=words(LABELS, label), imbalance_q=q)


def _normal_base(pileup: Pileup) -> tuple[NDArray[np.int8], Flags]:
    """The base to compare with, and whether it is an inherited difference from the genome."""
    reads = pileup.control.sum(axis=0)
    carried = is_germline(reads, reads.sum(axis=1, keepdims=True))
    has_genome = (carried & (np.arange(len(BASES)) == pileup.genome[:, None])).any(axis=1)
    base = np.where(has_genome, pileup.genome, commonest_base(pileup))
    return base, carried.any(axis=1) & (base != pileup.genome) & (pileup.genome != UNKNOWN_BASE)


def _imbalance(alleles: Alleles, heterozygous: Flags) -> Floats:
    """Two-sided p-values for a change in the ratio of each allele to the base."""
    site, allele = np.nonzero(heterozygous)
    log_ratios, variance = [], 0.0
    for reads, depth in ((alleles.x, alleles.n), (alleles.y, alleles.m)):
        own, base = reads[:, site, allele] + 0.5, depth[:, site, 0] - reads[:, site].sum(axis=2) + 0.5
        log_ratios.append(np.log(own / base))
        variance = variance + 1 / own + 1 / base
    # A strand that one sample lacks says nothing about a change.
    weight = ((alleles.n[:, site, 0] > 0) & (alleles.m[:, site, 0] > 0)) / variance
    total = np.maximum(weight.sum(axis=0), 1e-12)
    change = (weight * (log_ratios[0] - log_ratios[1])).sum(axis=0) / total
    return 2 * ndtr(-np.abs(change) / np.sqrt(1 / total + ALLELE_RATIO_NOISE**2))


def _allow_for_missed_germline(fdr: Floats, alleles: Alleles, germline: Flags) -> None:
    """Raise the fdr by the chance that an allele is heterozygous although the normal hardly shows it."""
    prior_odds = (germline.sum() + GERMLINE_ODDS) / (np.count_nonzero(fdr < 0.5) + 1)
    site, allele = np.nonzero(fdr < 1)
    y, m = alleles.y[:, site, allele].sum(axis=0), alleles.m[:, site, 0].sum(axis=0)
    log_odds = m * np.log(0.5) - y * np.log(NORMAL_CONTAMINATION) - (m - y) * np.log1p(-NORMAL_CONTAMINATION)
    fdr[site, allele] += (1 - fdr[site, allele]) * expit(np.log(prior_odds) + log_odds)
