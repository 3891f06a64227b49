"""What an analysis found, as a summary for people and as JSON for programs."""

from __future__ import annotations

import json
import math
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUMMARY_ROWS = 25


class Span(NamedTuple):
    """The ends of an interval, which a summary joins with "to"."""

    lower: float
    upper: float


class Plot(NamedTuple):
    """A figure that is drawn, and Matplotlib imported, only if a page asks for it."""

    draw: Callable[[], Figure]
    caption: str
    alt: str


@dataclass(frozen=True)
class Findings:
    """The answer of one command.

    Attributes
    ----------
    title
        What was done, in a line.
    facts
        Single values, under snake_case keys.
    tables
        Tidy frames, under snake_case keys.
    remarks
        What the diagnostics mean for these data, in plain sentences. A ``Caution`` among them is set apart.
    export
        The full result, which ``--out`` writes.
    answer
        The answer for these data, in two or three sentences.
    plots
        The figures of a report, the main one first.
    definitions
        The meaning of each term that these findings use.
    """

    title: str
    facts: Mapping[str, Any]
    tables: Mapping[str, pd.DataFrame]
    remarks: Sequence[str]
    export: pd.DataFrame
    answer: str = ""
    plots: Sequence[Plot] = ()
    definitions: Mapping[str, str] = field(default_factory=dict)

    def to_json(self) -> str:
        """Everything, as strict JSON: a value that is missing or infinite becomes null."""
        content = {
            "title": self.title,
            **self.facts,
            **self.tables,
            "remarks": self.remarks,
            "rows": self.export,
        }
        return json.dumps(_plain(content), allow_nan=False)

    def to_text(self) -> str:
        """A short summary for a terminal."""
        width = max((len(heading(key)) for key in self.facts), default=0)
        facts = [f"  {heading(key):<{width}}  {readable(value)}" for key, value in self.facts.items()]
        blocks = ["\n".join([printable(self.title), *facts])]
        blocks += [f"{heading(key)}\n{_table_text(frame)}" for key, frame in self.tables.items()]
        blocks += [textwrap.fill(printable(remark), 100) for remark in self.remarks]
        return "\n\n".join(blocks)


def heading(key: str) -> str:
    """A snake_case key in words."""
    words = re.sub(r"^p (.+)", r"\1 (p-value)", printable(key).replace("_", " "))
    return words[:1].upper() + words[1:]


def printable(text: str) -> str:
    """Text in which control characters are spelt out, so that a label cannot drive a terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def readable(value: Any, digits: int = 4) -> str:
    """One value as a reader wants it: a few significant digits, and no exponent at everyday sizes."""
    if isinstance(value, Mapping):
        return ", ".join(f"{readable(key)}: {readable(item, digits)}" for key, item in value.items())
    if isinstance(value, list | tuple | np.ndarray):
        return (" to " if isinstance(value, Span) else ", ").join(readable(item, digits) for item in value)
    if pd.isna(value):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return f"{value:,.0f}" if 10**digits - 0.5 <= abs(float(value)) < 1e12 else f"{value:.{digits}g}"
    return printable(str(value))


def _table_text(frame: pd.DataFrame) -> str:
    if frame.empty:
        return "  none"
    shown = (
        frame.head(_SUMMARY_ROWS).astype(object).map(readable).rename(columns=readable).to_string(index=False)
    )
    if len(frame) > _SUMMARY_ROWS:
        shown += f"\n... and {len(frame) - _SUMMARY_ROWS:,} more rows (see --json)"
    return textwrap.indent(shown, "  ")


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, pd.DataFrame):
        known = value.notna() & ~value.isin([np.inf, -np.inf])
        columns = [
            column.astype(object).where(known.iloc[:, place], None).tolist()
            for place, (_, column) in enumerate(value.items())
        ]
        names = [str(name) for name in value.columns]
        return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value
