"""Reject alleles whose evidence comes from the ends of reads."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import bdtr

from calibayes.mutations.counts import BASES, END_COLUMNS, MAX_DEPTH, whole_numbers
from calibayes.mutations.result import Calls

# The middles of reads must show the allele at less than this share of its overall rate, and a real allele
# would have so few reads there with less than this probability.
MIDDLE_SHARE = 0.25
CHANCE = 0.01


def reject_read_ends(calls: Calls, counts: pd.DataFrame, tests: Sequence[str]) -> None:
    """Withdraw, in place, the calls that the middles of reads should have shown too, and do not.

    `counts` has ``A_end`` to ``T_end``: the part of each base's reads in which it lies near an end. At the
    edge of an amplicon every read is near its end, so there the middles contradict nothing.
    """
    ends = [whole_numbers(counts, name, MAX_DEPTH) for name in END_COLUMNS]
    rows = np.flatnonzero(ends[0] | ends[1] | ends[2] | ends[3])
    rows = rows[counts["sample"].iloc[rows].isin(tests)]
    by_site = pd.DataFrame(np.column_stack([reads[rows] for reads in ends]).astype(np.int64))
    by_site = by_site.groupby([np.asarray(counts[name].iloc[rows]) for name in ("chrom", "pos")]).sum()
    called = calls[calls["called"]]
    near = by_site.reindex(pd.MultiIndex.from_frame(called[["chrom", "pos"]]), fill_value=0).to_numpy()
    count, depth = called["count"].to_numpy(), called["depth"].to_numpy()
    middle = np.maximum(count - near[np.arange(len(called)), pd.Index(BASES).get_indexer(called["alt"])], 0)
    share = np.maximum(1 - near.sum(axis=1) / depth, 0)
    rejected = called.index[(middle < MIDDLE_SHARE * share * count) & (bdtr(middle, count, share) < CHANCE)]
    changes = {"called": False, "fdr": 1.0, "filter": "read_ends", "label": "none"}
    for name in changes.keys() & set(calls.columns):
        calls.loc[rejected, name] = changes[name]
