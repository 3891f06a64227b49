"""What an analysis found, as a summary for people and as JSON for programs."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from calibayes.display import Span, in_words, percent, printable, readable, terminal
from calibayes.display.columns import as_given
from calibayes.display.values import rounded
from calibayes.results import Caution

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_JSON_ROWS = 20_000
# Further out, the approximations behind a p-value do not hold.
_LEAST_P_VALUE = 0.0001


class Plot(NamedTuple):
    """A figure that is drawn, and Matplotlib imported, only if a page asks for it."""

    draw: Callable[[], Figure]
    caption: str
    alt: str


def drawing(module: str, function: str, *arguments: Any) -> Callable[[], Figure]:
    """A call of a function in ``calibayes.plots``, to be made later."""
    return lambda: getattr(import_module(f"calibayes.plots.{module}"), function)(*arguments)


def limits(level: float, prefix: str = "") -> dict[str, str]:
    """The labels of the columns that hold an interval's ends."""
    return {f"{prefix}{end}": f"{end} {percent(level)}" for end in ("lower", "upper")}


def few(number: float) -> str:
    """An expected number of false calls."""
    return "below 0.1" if 0 < number < 0.1 else f"{number:,.1f}".removesuffix(".0")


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
    shown
        What a reader sees in place of a fact or a table. JSON and downloads keep the original.
        A reader is not shown an empty table, or a fact that is missing or None.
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
    shown: Mapping[str, Any] = field(default_factory=dict)

    @property
    def cautions(self) -> list[str]:
        """The remarks that undermine the answer."""
        return [remark for remark in self.remarks if isinstance(remark, Caution)]

    @property
    def other_remarks(self) -> list[str]:
        return [remark for remark in self.remarks if not isinstance(remark, Caution)]

    def heading(self, key: str) -> str:
        """What a reader sees for the key of a fact or a table."""
        words = re.sub(r"^p (.+)", r"\1 (p-value)", in_words("interval_level" if key == "level" else key))
        return printable(self.labels.get(key) or words[:1].upper() + words[1:])

    def readable_tables(self) -> dict[str, pd.DataFrame]:
        tables = {key: self.shown.get(key, rows) for key, rows in self.tables.items()}
        return {key: rows for key, rows in tables.items() if not rows.empty}

    def readable_facts(self) -> dict[str, str]:
        """The facts in words. One called ``X`` is rounded as the `Span` called ``X_interval`` is."""
        facts = {key: self.shown.get(key, value) for key, value in self.facts.items()}
        return {
            self.heading(key): self._in_words(key, value)
            for key, value in facts.items()
            if pd.isna(value) is not True
        }

    def _in_words(self, key: str, value: Any) -> str:
        if isinstance(span := self.facts.get(f"{key}_interval"), Span):
            return rounded([value], *span)[0]
        if key.startswith("p_"):
            return f"below {_LEAST_P_VALUE}" if value < _LEAST_P_VALUE else f"{value:.2g}"
        if key == "level":
            return percent(value)
        return f"{value:,}" if type(value) is int else as_given(value)

    def json_pieces(self) -> Iterator[str]:
        """Strict JSON, with null for what is missing or infinite. A long table comes in pieces."""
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
        blocks = [
            printable(self.title),
            terminal.paragraph(self.answer),
            *map(terminal.caution, self.cautions),
            *(
                f"{self.heading(key)}\n{terminal.table(rows, self.labels)}"
                for key, rows in self.readable_tables().items()
            ),
            *map(terminal.paragraph, self.other_remarks),
            terminal.facts(self.readable_facts()),
        ]
        return "\n\n".join(filter(None, blocks))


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
