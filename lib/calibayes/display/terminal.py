"""The blocks of a plain-text summary."""

from __future__ import annotations

import math
import textwrap
import unicodedata
from collections.abc import Mapping
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING

from calibayes.display.columns import cells
from calibayes.display.values import in_words, printable

if TYPE_CHECKING:
    import pandas as pd

_ROWS = 25
_WIDTH = 100
_NARROWEST_LABEL = 20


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
    """The first rows of a table. If it is too wide, its headers and then its labels take several lines."""
    names, columns = zip(*cells(frame.head(_ROWS), given=True), strict=True)
    heads = [printable(labels.get(name) or in_words(name)) for name in names]
    for longest in (math.inf, *range(_WIDTH, _NARROWEST_LABEL - 1, -4)):
        grid = [_folded(head, texts, longest) for head, texts in zip(heads, columns, strict=True)]
        widths = [max(_width(line) for cell in column for line in cell) for column in grid]
        if sum(widths) + 2 * len(widths) <= _WIDTH:
            break
    right = [frame[[name]].dtypes.iloc[0].kind in "iuf" for name in names]
    head, *rows = zip(*grid, strict=True)
    # Headers end on one line, and rows begin on one.
    parts = [*zip_longest(*map(reversed, head), fillvalue="")][::-1]
    parts += [part for row in rows for part in zip_longest(*row, fillvalue="")]
    lines = ["  ".join(map(_padded, part, widths, right)).rstrip() for part in parts]
    if len(frame) > _ROWS:
        lines.append(f"... and {len(frame) - _ROWS:,} more rows (see --json or --report)")
    return textwrap.indent("\n".join(lines), "  ")


def _folded(head: str, texts: list[str], longest: float) -> list[list[str]]:
    """The lines of a column's header and of each of its cells."""
    if longest == math.inf:
        return [[text] for text in (head, *texts)]
    wrap = partial(textwrap.wrap, break_long_words=False, break_on_hyphens=False)
    width = max(1, min(int(longest), max(map(len, texts))), *map(len, head.split()))
    return [wrap(text, width) or [""] for text in (head, *texts)]


def _width(text: str) -> int:
    """The cells that a text takes in a terminal."""
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)


def _padded(text: str, width: int, right: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if right else text + padding
