"""Variants of a test sample against its controls."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from calibayes.errors import InputError
from calibayes.mutations.alleles import alleles_against, are_candidates, commonest_base
from calibayes.mutations.counts import END_COLUMNS, pile_up
from calibayes.mutations.read_ends import reject_read_ends
from calibayes.mutations.result import Calls, Run
from calibayes.mutations.table import Stretch, assess, frame
from calibayes.results import warn_of

DEFAULT_THRESHOLD = 0.2


def call(
    counts: pd.DataFrame,
    test: str | Sequence[str],
    reference: str | Sequence[str],
    *,
    threshold: float = DEFAULT_THRESHOLD,
    candidates: bool | None = None,
    seen_only: bool = False,
) -> Calls:
    r"""Find the substitutions that are commoner in a test sample than its controls' errors explain.

    Each control is first called against the other samples. What it shows there is error, and gives the null
    density :math:`f_0`. The test's alleles are then a mixture of that null, errors :math:`g` of the test's
    own that its strands or its libraries give away, and variants :math:`h` of any fraction:

    .. math:: \operatorname{fdr} = \frac{w_0 f_0 + \sum_j u_j g_j}{w_0 f_0 + \sum_j u_j g_j + \sum_k v_k h_k}.

    An allele is always called if it has 15% of at least 100 reads, no strand or library lacks it, and the
    controls have under 1%. No random numbers are used, and the order of the rows does not matter.

    Parameters
    ----------
    counts : DataFrame
        One row for each sample and position: ``sample, chrom, pos`` and the reads ``A, C, G, T`` on both
        strands together. Optional are ``ref``, the genome's base; ``A_rev`` to ``T_rev``, the reverse
        strand's part of the reads; and ``A_end`` to ``T_end``, the part that lies near the end of a read.
        Other columns are ignored.
    test : str or sequence of str
        The sample to search, or several libraries of it. An allele that only one of them has is not called.
    reference : str or sequence of str
        The control samples. One that carries an allele is left out there, if another lacks it.
    threshold : float
        An allele is called when its local false discovery rate is below this.
    candidates : bool, optional
        Whether the table lists only sites that were chosen for their alternative reads, as most VCF files
        do. By default this is told from the table, and ``result.run.candidates`` has the answer.
    seen_only : bool
        Leave out the rows of alleles that have no read in the test, which saves most of the memory.

    Returns
    -------
    Calls
        A frame with three rows for each position, in genome order.

        ``chrom, pos, ref, alt``
            ``ref`` is the controls' commonest base.
        ``fdr, called``
            The probability that the allele is an error. It is 1 where the test has no reads, the controls
            have fewer than 3, or the excess is under two standard deviations.
        ``fraction, fraction_lower, fraction_upper``
            The share of the test's molecules that carry the allele, net of errors, with a 95% interval.
        ``strand_bias``
            ``balanced``, ``biased``, or ``untestable`` when strands are unknown or only one is covered.
        ``count, depth, control_count, control_depth``
            Reads of the allele and of all four bases. Stranded input adds each again with ``_rev``.
        ``genome_ref``
            The input's ``ref``, or ``N``.
        ``carriers``
            The number of controls that were left out because they carry the allele.
        ``filter``
            ``PASS`` for a call, and ``weak`` for an excess under five standard deviations. Stronger alleles
            are rejected for ``noise``, ``strand_bias``, ``one_library`` or ``read_ends``.

    Examples
    --------
    >>> from calibayes.mutations import simulate_counts
    >>> experiment = simulate_counts(positions=300, variants=3, rng=1)
    >>> calls = call(experiment.counts, test="test", reference="control")
    >>> calls.loc[calls.called, "pos"].tolist() == experiment.truth.pos.tolist()
    True
    """
    check_threshold(threshold)
    tests = names_of(test)
    pileup = pile_up(counts, tests, names_of(reference))
    listed = are_candidates(pileup) if candidates is None else candidates
    controls = slice(len(tests), None)
    stretches = (
        Stretch(block, alleles_against(block, commonest_base(block, controls), len(tests), listed))
        for block in pileup.blocks("calling")
    )
    columns, survey = assess(pileup, stretches, candidates=listed, matched=False, seen_only=seen_only)
    calls = Calls.of(frame(pileup, columns, threshold), Run(threshold, listed, len(tests), survey))
    if END_COLUMNS[0] in counts:
        reject_read_ends(calls, counts, tests)
    warn_of(calls.notes)
    return calls


def names_of(samples: str | Sequence[str]) -> list[str]:
    """One sample's name, or several, as a list whose order does not depend on theirs."""
    return sorted(pd.Series(samples, dtype=object), key=str)


def check_threshold(threshold: float) -> None:
    if not 0 < threshold < 1:
        raise InputError(f"The threshold is a local false discovery rate between 0 and 1; got {threshold}.")
