"""The blocks of a plain-text summary."""

from __future__ import annotations

import textwrap
import unicodedata
from collections.abc import Mapping
from typing import TYPE_CHECKING

from calibayes.display.columns import cells
from calibayes.display.values import printable, readable

if TYPE_CHECKING:
    import pandas as pd

_ROWS = 25
_WIDTH = 100


def paragraph(text: str, first: str = "") -> str:
    return textwrap.fill(
        printable(text), _WIDTH, initial_indent=first, subsequent_indent=first[:2], break_on_hyphens=False
    )


def caution(text: str) -> str:
    """A paragraph with a mark down its left side."""
    return paragraph(text, "! Caution: ")


def facts(values: Mapping[str, str]) -> str:
    width = max(map(_width, values), default=0)
    return "\n".join(f"  {_padded(name, width, right=False)}  {text}" for name, text in values.items())


def table(frame: pd.DataFrame, labels: Mapping[str, str]) -> str:
    """The first rows of a table. If it is too wide, its headers take several lines."""
    if frame.empty:
        return "  none"
    names, columns = zip(*cells(frame.head(_ROWS), given=True), strict=True)
    heads = [[labels.get(name) or readable(name).replace("_", " ")] for name in names]
    widths = [max(map(_width, texts)) for texts in columns]
    if sum(2 + max(width, _width(head[0])) for width, head in zip(widths, heads, strict=True)) > _WIDTH:
        heads = [
            textwrap.wrap(head[0], max(width, *map(len, head[0].split()), 1))
            for width, head in zip(widths, heads, strict=True)
        ]
    depth = max(map(len, heads))
    numeric = {name for name, column in frame.items() if column.dtype.kind in "iuf"}
    padded = []
    for name, head, texts in zip(names, heads, columns, strict=True):
        column = [*[""] * (depth - len(head)), *map(printable, head), *texts]
        width = max(map(_width, column))
        padded.append([_padded(text, width, right=name in numeric) for text in column])
    lines = ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
    if len(frame) > _ROWS:
        lines.append(f"... and {len(frame) - _ROWS:,} more rows (see --json or --report)")
    return textwrap.indent("\n".join(lines), "  ")


def _width(text: str) -> int:
    """The cells that a text takes in a terminal."""
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)


def _padded(text: str, width: int, right: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if right else text + padding
