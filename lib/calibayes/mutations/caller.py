"""Variants of a test sample against its controls."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd

from calibayes.errors import InputError
from calibayes.mutations.alleles import Alleles, alleles_against, commonest_base
from calibayes.mutations.background import control_background
from calibayes.mutations.bias import noise_level, remove_bias
from calibayes.mutations.components import Model
from calibayes.mutations.counts import pile_up
from calibayes.mutations.mixture import local_fdr
from calibayes.mutations.parts import Part, Parts, all_but
from calibayes.mutations.table import Assessment, Rows, tabulate

DEFAULT_THRESHOLD = 0.2


def call(
    counts: pd.DataFrame,
    test: str,
    reference: str | Sequence[str],
    *,
    threshold: float = DEFAULT_THRESHOLD,
    without: Collection[str] = (),
) -> pd.DataFrame:
    r"""Find the substitutions that are commoner in a test sample than its controls' errors explain.

    Each allele is a variant of some fraction or one of several kinds of error. With :math:`L_k` the
    logit-normal binomial likelihood of kind :math:`k`, and weights :math:`w_k` fitted to the other alleles,

    .. math:: \operatorname{fdr} = \sum_{k \in \text{errors}} w_k L_k \Big/ \sum_k w_k L_k.

    No random numbers are used, and the order of the rows does not matter.

    Parameters
    ----------
    counts : DataFrame
        One row for each sample and position: ``sample, chrom, pos`` and the reads ``A, C, G, T`` on both
        strands together. Optional are ``ref``, the genome's base, and ``A_rev, C_rev, G_rev, T_rev``, the
        reverse strand's part of the reads. Other columns are ignored. The table may hold every position,
        or candidate sites only.
    test : str
        The sample to search.
    reference : str or sequence of str
        The control samples. Their reads are added up.
    threshold : float
        An allele is called when its local false discovery rate is below this.
    without : collection of str
        Members of :class:`Part` to leave out. This is for ablation studies only.

    Returns
    -------
    DataFrame
        Three rows for each position, in genome order.

        ``chrom, pos, ref, alt``
            ``ref`` is the control's commonest base.
        ``fdr, called``
            The probability that the allele is an error. It is 1 where the test has no reads or the control
            fewer than 3, and for unremarkable alleles in tables of more than 10,000 positions.
        ``fraction, fraction_lower, fraction_upper``
            The share of the test's molecules that carry the allele, net of errors, with a 95% interval.
        ``strand_bias``
            ``balanced``, ``biased``, or ``untestable`` when strands are unknown or only one is covered.
        ``count, depth, control_count, control_depth``
            Reads of the allele and of all four bases. Stranded input adds each again with ``_rev``.
        ``genome_ref``
            The input's ``ref``, or ``N``.

    Examples
    --------
    >>> from calibayes.mutations import simulate_counts
    >>> experiment = simulate_counts(positions=300, variants=3, rng=1)
    >>> calls = call(experiment.counts, test="test", reference="control")
    >>> calls.loc[calls.called, "pos"].tolist() == experiment.truth.pos.tolist()
    True
    """
    check_threshold(threshold)
    parts = all_but(without)
    pileup = pile_up(counts, test, list(pd.Series(reference, dtype=object)))
    assessment = assess(alleles_against(pileup, commonest_base(pileup)), parts)
    return tabulate(pileup, Rows(assessment.base), assessment, threshold)


def assess(alleles: Alleles, parts: Parts) -> Assessment:
    """Fit the model to the tested alleles."""
    candidates = Part.CANDIDATES in parts and alleles.are_candidates()
    if candidates:
        # The zeros of the alleles that were not listed are not observations.
        alleles = replace(alleles, tested=alleles.tested & alleles.seen)
    background = remove_bias(alleles, control_background(alleles, parts), candidates, parts)
    model = Model(noise_level(alleles, background), candidates, parts)
    # Variants elsewhere say nothing of how often germline alleles change, so each group has its own weights.
    germline = alleles.germline
    fdr = local_fdr(replace(alleles, tested=alleles.tested & ~germline), background, model)
    fdr *= local_fdr(replace(alleles, tested=alleles.tested & germline), background, model)
    return Assessment(alleles.base, fdr, background, model.noise)


def check_threshold(threshold: float) -> None:
    if not 0 < threshold < 1:
        raise InputError(f"The threshold is a local false discovery rate between 0 and 1; got {threshold}.")
