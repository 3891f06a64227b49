"""What the results of all audits have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd

from calibayes.results import Caution, Result

#: The chance that an audit gives any wrong verdict, over all its rows together.
RISK = 0.01
TOLERANCE = 0.015
CALIBRATED, TOO_NARROW, TOO_WIDE, UNDECIDED = "calibrated", "too narrow", "too wide", "undecided"


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Result):
    """The verdicts of an audit. Printing it gives the answer, the table and the notes."""

    _table: pd.DataFrame
    #: Why the first fit of each method failed, if one did.
    causes: Mapping[str, str]

    def summary(self) -> pd.DataFrame:
        """A row for each method, setting and quantity."""
        return self._table.copy()

    @property
    def passed(self) -> bool:
        """Whether every verdict is "calibrated"."""
        return bool((self._table["verdict"] == CALIBRATED).all())

    @property
    @abstractmethod
    def answer(self) -> str:
        """The verdicts in words, with a sentence for each method."""

    @property
    def cases(self) -> list[str]:
        """The setting and the quantity of each row, in words."""
        keys = self._table.columns[1 : self._table.columns.get_loc("replications")]
        return [described({key: row[key] for key in keys}) for row in self._table.to_dict("records")]

    def _by_method(self) -> Iterator[tuple[Any, pd.DataFrame]]:
        """Each method's rows, with a column ``where`` that can end a clause."""
        where = [f" ({case})" if case else "" for case in self.cases]
        return iter(self._table.assign(where=where).groupby("method", sort=False))

    def _failure_notes(self, consequence: str) -> Iterator[Caution]:
        for method, rows in self._by_method():
            if method in self.causes:
                worst = rows.loc[(rows["failures"] / rows["replications"]).idxmax()]
                among = "At worst, " if len(rows) > 1 else ""
                yield Caution(
                    f"{among}{worst['failures']:,} of {worst['replications']:,} fits of {method} failed"
                    f"{worst['where']}. {consequence} The first cause: {self.causes[method].rstrip('.')}."
                )

    def __repr__(self) -> str:
        table = self._table.to_string(index=False, max_rows=60, float_format="{:.4g}".format)
        return "\n\n".join([self.answer, table, *self.notes])

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.answer)}</p>{super()._repr_html_()}"


def described(setting: Mapping[str, Any]) -> str:
    """A setting in words, without the names that have no value in it.

    >>> described({"n": 20, "p": 1 / 3, "errors": "normal", "df": float("nan")})
    'n = 20, p = 0.333333, errors = normal'
    """
    return ", ".join(
        f"{name} = {value:g}" if isinstance(value, float) else f"{name} = {value}"
        for name, value in setting.items()
        if pd.notna(value)
    )


def counted(verdicts: pd.Series) -> str:
    """How often each verdict was given.

    >>> counted(pd.Series(["too narrow", "calibrated", "too narrow"]))
    'too narrow in 2 of 3 cases and calibrated in 1'
    """
    counts = sorted(verdicts.value_counts(sort=False).items(), key=lambda pair: pair[0] == CALIBRATED)
    first, times = counts[0]
    if len(counts) == 1:
        return {1: first, 2: f"{first} in both cases"}.get(times, f"{first} in all {times:,} cases")
    parts = [f"{first} in {times:,} of {len(verdicts):,} cases", *(f"{v} in {n:,}" for v, n in counts[1:])]
    return f"{', '.join(parts[:-1])} and {parts[-1]}"
