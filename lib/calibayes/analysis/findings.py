"""What an analysis found, as a summary for people and as JSON for programs."""

from __future__ import annotations

import json
import math
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from calibayes.display import Span, heading, printable, readable
from calibayes.display.columns import as_given, cells
from calibayes.results import Caution

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Findings", "Plot", "Span", "readable"]

_JSON_ROWS = 20_000
_SUMMARY_ROWS = 25
_SUMMARY_WIDTH = 100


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
    labels
        What a reader sees for a fact's key, a table's key or a column's name, if not the key in words.
    """

    title: str
    facts: Mapping[str, Any]
    tables: Mapping[str, pd.DataFrame]
    remarks: Sequence[str]
    export: pd.DataFrame
    answer: str = ""
    plots: Sequence[Plot] = ()
    definitions: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)

    @property
    def cautions(self) -> list[str]:
        """The remarks that undermine the answer."""
        return [remark for remark in self.remarks if isinstance(remark, Caution)]

    @property
    def other_remarks(self) -> list[str]:
        return [remark for remark in self.remarks if not isinstance(remark, Caution)]

    def heading(self, key: str) -> str:
        """What a reader sees for the key of a fact or a table."""
        return self.labels.get(key) or heading(key)

    def readable_facts(self) -> dict[str, str]:
        return {self.heading(key): as_given(value) for key, value in self.facts.items()}

    def to_json(self) -> str:
        """Everything, as strict JSON: a value that is missing or infinite becomes null."""
        return "".join(self.json_pieces())

    def json_pieces(self) -> Iterator[str]:
        """The text of :meth:`to_json` in pieces, so that a long table is never held as text."""
        content = {
            "title": self.title,
            "answer": self.answer,
            "cautions": self.cautions,
            **self.facts,
            **self.tables,
            "remarks": self.remarks,
            "rows": self.export,
        }
        for place, (key, value) in enumerate(content.items()):
            yield f"{', ' if place else '{'}{_json(key)}: "
            if isinstance(value, pd.DataFrame):
                yield "["
                for start in range(0, len(value), _JSON_ROWS):
                    yield (", " if start else "") + _json(value.iloc[start : start + _JSON_ROWS])[1:-1]
                yield "]"
            else:
                yield _json(value)
        yield "}"

    def to_text(self) -> str:
        """A short summary for a terminal."""
        facts = self.readable_facts()
        width = max(map(len, facts), default=0)
        blocks = [
            printable(self.title),
            _wrapped(self.answer),
            *(_wrapped(caution, "! Caution: ") for caution in self.cautions),
            "\n".join(f"  {name:<{width}}  {text}" for name, text in facts.items()),
            *(f"{self.heading(key)}\n{_table_text(rows, self.labels)}" for key, rows in self.tables.items()),
            *map(_wrapped, self.other_remarks),
        ]
        return "\n\n".join(filter(None, blocks))


def _wrapped(text: str, first: str = "") -> str:
    return textwrap.fill(printable(text), _SUMMARY_WIDTH, initial_indent=first, subsequent_indent=first[:2])


def _table_text(frame: pd.DataFrame, labels: Mapping[str, str]) -> str:
    if frame.empty:
        return "  none"
    columns = [
        [readable(labels.get(name, name)), *texts]
        for name, texts in cells(frame.head(_SUMMARY_ROWS), given=True)
    ]
    padded = [[text.rjust(max(map(len, column))) for text in column] for column in columns]
    lines = ["  ".join(row) for row in zip(*padded, strict=True)]
    if len(frame) > _SUMMARY_ROWS:
        lines.append(f"... and {len(frame) - _SUMMARY_ROWS:,} more rows (see --json)")
    return textwrap.indent("\n".join(lines), "  ")


def _json(value: Any) -> str:
    return json.dumps(_plain(value), allow_nan=False, default=readable)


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
