"""Calls measured against a known truth."""

from __future__ import annotations

from typing import NamedTuple

import pandas as pd

_KEY = ["chrom", "pos", "alt"]


class Score(NamedTuple):
    """The numbers of true calls, false calls and missed variants."""

    true: int
    false: int
    missed: int

    @property
    def errors(self) -> int:
        """False calls plus misses."""
        return self.false + self.missed


def score_calls(calls: pd.DataFrame, truth: pd.DataFrame) -> Score:
    """Compare the called rows with a list of variants, matching on ``chrom``, ``pos`` and ``alt``.

    Examples
    --------
    >>> calls = pd.DataFrame({"chrom": "1", "pos": [5, 6, 7], "alt": "T", "called": [True, True, False]})
    >>> score_calls(calls, truth=calls[1:])
    Score(true=1, false=1, missed=1)
    """
    called, real = (
        set(rows[_KEY].itertuples(index=False, name=None)) for rows in (calls[calls["called"]], truth)
    )
    return Score(len(called & real), len(called - real), len(real - called))
