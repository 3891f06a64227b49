"""Finding the groups, values and censoring flags in a long or a wide table."""

from __future__ import annotations

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from calibayes.data.tables import Table, counts_up
from calibayes.errors import InputError, listing

UNGROUPED = "all"
_SHORTEST_COUNTER = 6

_log = logging.getLogger(__name__)


def long_form(
    table: Table,
    values: Sequence[str],
    wide: bool,
    group: str | None,
    censored: str | None,
    observed: str | None,
    deductible: str | None,
) -> pd.DataFrame:
    """For each value: ``group``, ``value``, ``censored``, its ``row`` in the table and any ``deductible``."""
    if censored and observed:
        raise InputError("Give --censored or --observed, not both.")
    group = table.require(group) if group else table.find("group")
    flag = table.require(named) if (named := censored or observed) else table.find("censored")
    floor = table.require(deductible) if deductible else table.find("deductible")
    columns = [table.require(name) for name in values] or _value_columns(table, wide, (group, flag, floor))
    if len({*columns, group or 0, flag or 1, floor or 2}) < len(columns) + 3:
        raise InputError("One column is named for two purposes.")
    if unused := [name for name in table.columns if name not in (*columns, group, flag, floor)]:
        _log.info("%s: columns not used: %s", table.name, listing(unused, 20))

    if wide or len(columns) > 1:
        if group or flag or floor:
            raise InputError(
                f"{table.name} has the column {group or flag or floor!r}, which cannot go with a wide "
                "layout. Use one row for each value, with the columns group, value and censored."
            )
        return _stacked(table, columns)
    return pd.DataFrame(
        {
            "group": table.labels(group) if group else UNGROUPED,
            "value": table.numbers(columns[0]),
            "censored": table.flags(flag) != bool(observed) if flag else False,
            "row": np.arange(len(table)),
        }
        | ({"deductible": table.numbers(floor)} if floor else {})
    )


def select(rows: pd.DataFrame, names: Sequence[str], file: str) -> pd.DataFrame:
    """The rows of the named groups."""
    present = rows["group"].unique().tolist()
    if unknown := [name for name in names if name not in present]:
        raise InputError(f"{file} has no group {unknown[0]!r}. It has {listing(present, 20)}.")
    chosen = rows["group"].isin(names)
    _log.info("%s: values of other groups left out: %d", file, (~chosen).sum())
    return rows[chosen]


def _value_columns(table: Table, wide: bool, taken: Sequence[str | None]) -> list[str]:
    if not wide and (column := table.find("value")):
        return [column]
    others = [name for name in table.columns if name not in taken]
    numeric = [name for name in others if table.is_numeric(name)]
    labels = [name for name in others if name not in numeric]
    if wide and (counters := [name for name in numeric if _is_a_counter(table, name)]):
        raise InputError(
            f"{table.name}: the column {counters[0]!r} counts up in ones, like row numbers or years. "
            "Name each group's column with --value, in place of --wide."
        )
    # Without a group column, a column of labels may or may not name the groups.
    if numeric and (wide or len(others) == 1 or (len(numeric) == 1 and taken[0])):
        return numeric
    if not numeric:
        advice = "None of them holds numbers."
    elif len(numeric) == 1:
        advice = f"Give --value {numeric[0]!r}, and --group {labels[0]!r} if that column names the groups."
    else:
        advice = (
            f"If each of {listing(numeric)} is a group, give --wide. "
            "Otherwise name the values with --value, and any group labels with --group."
        )
    raise InputError(f"{table.name} has no column 'value'; it has {listing(table.columns, 20)}. {advice}")


def _is_a_counter(table: Table, column: str) -> bool:
    values = table.numbers(column, allow_blank=True)
    return len(values) >= _SHORTEST_COUNTER and counts_up(values - values[0])


def _stacked(table: Table, columns: Sequence[str]) -> pd.DataFrame:
    frames = []
    for column in columns:
        values = table.numbers(column, allow_blank=True)
        rows = np.flatnonzero(~np.isnan(values))
        if not len(rows):
            raise InputError(f"{table.name}: the column {column!r} has no values.")
        if len(rows) < len(values):
            _log.info("%s: blank cells in %r: %d", table.name, column, len(values) - len(rows))
        frames.append(pd.DataFrame({"group": column, "value": values[rows], "censored": False, "row": rows}))
    return pd.concat(frames, ignore_index=True)
