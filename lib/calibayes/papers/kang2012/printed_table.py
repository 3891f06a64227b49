"""The paper's Table 4.1: its figures in tidy form, and a regenerated table in its layout."""

from __future__ import annotations

from itertools import product
from typing import Any

import pandas as pd

from calibayes import data

PRIORS = ("jeffreys", "matching")
LEVELS = (0.05, 0.95)
REPLICATIONS = 10_000
#: The columns that name a row of the table, and those that name a figure within a row.
SETTING, FIGURE = ["alpha", "beta", "rate", "n", "m"], ["prior", "probability"]

_HEADINGS = {"jeffreys": "Jeffreys", "matching": "Matching"}


def tidy() -> pd.DataFrame:
    """The printed figures, one to a row."""
    rows = data.load("pareto_table_printed")
    figures = (
        rows[SETTING].assign(prior=prior, probability=level, printed=rows[f"{prior}_{100 * level:02.0f}"])
        for prior, level in product(PRIORS, LEVELS)
    )
    return pd.concat(figures, ignore_index=True)


def variance(share: Any) -> Any:
    """The variance of a printed figure, from the paper's simulation and from rounding to three places."""
    return share * (1 - share) / REPLICATIONS + 0.001**2 / 12


def in_its_layout(table: pd.DataFrame) -> pd.DataFrame:
    """Text for a table of ``coverage`` and ``printed`` figures, arranged as the paper arranges them.

    A cell has the first level's figure and then the others' in brackets. Repeated labels are left out.
    """
    rows = table[SETTING].drop_duplicates(ignore_index=True)
    new_shapes = rows[["alpha", "beta"]].diff().ne(0).any(axis=1)
    new_rate = new_shapes | rows.rate.diff().ne(0)
    columns = {
        ("", "α, β"): (rows.alpha.map(_decimal) + ", " + rows.beta.map(_decimal)).where(new_shapes, ""),
        ("", "λ"): rows.rate.map(_decimal).where(new_rate, ""),
        ("", "(n, m)"): rows.n.astype(str) + "," + rows.m.astype(str),
    }
    for prior, own in table.groupby("prior", sort=False):
        for heading, name in (("printed", "printed"), ("ours", "coverage")):
            if own[name].notna().any():
                cells = own.groupby(SETTING, sort=False)[name].agg(_cell)
                columns[_HEADINGS.get(str(prior), f"Prior {prior}"), heading] = cells.reset_index(drop=True)
    return pd.DataFrame(columns)


def _decimal(value: float) -> str:
    return str(float(value))


def _cell(figures: pd.Series) -> str:
    if figures.isna().all():
        return "–"
    first, *others = ("–" if pd.isna(figure) else f"{figure:.3f}" for figure in figures)
    return f"{first} ({', '.join(others)})" if others else first
