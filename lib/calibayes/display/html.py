"""The HTML that reports and chapters share. All text is escaped."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from calibayes.display.columns import cells
from calibayes.display.values import in_words, readable

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

STYLESHEET = Path(__file__).with_name("outputs.css")
#: Where a page puts the link to a table's CSV file.
DOWNLOAD_SLOT = "<!--download-->"

_DOTS_PER_INCH = 160
_PAGE_PIXELS_PER_INCH = 106
_OPEN_ROWS = 14
_UNSCROLLED_ROWS = 30
_SHOWN_ROWS = 500
_LONG_LABEL = 20
_PADDING = 2
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><link rel="icon" href="data:,"><style>{style}</style></head>
<body class="standalone"><main>{body}
<footer class="calibayes mathjax_ignore"><h2>How this page was made</h2>{made_with}</footer></main>
{scripts}</body></html>
"""


def page(title: str, body: str, made_with: Mapping[str, str], scripts: str = "") -> str:
    """A page that needs no other file, ending with facts about how it was made."""
    style = STYLESHEET.read_text(encoding="utf-8")
    return _PAGE.format(
        title=escape(title), style=style, body=body, made_with=facts(made_with), scripts=scripts
    )


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def answer(text: str) -> str:
    return f'<p class="answer">{escape(text)}</p>' if text else ""


def cautions(texts: Iterable[str]) -> str:
    items = "".join(map(paragraph, texts))
    return f'<div class="cautions" role="note"><strong>Caution</strong>{items}</div>' if items else ""


def facts(values: Mapping[str, str], kind: str = "facts") -> str:
    items = "".join(f"<dt>{escape(name)}</dt><dd>{escape(value)}</dd>" for name, value in values.items())
    return f'<dl class="{kind}">{items}</dl>' if items else ""


def download(name: str, csv: str, words: str = "CSV") -> str:
    """A link that holds its own file."""
    address = f"data:text/csv;base64,{base64.b64encode(csv.encode()).decode()}"
    return f'<a download="{escape(name)}.csv" href="{address}">{words}</a>'


def image(figure: Figure, file: str, alt: str) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=_DOTS_PER_INCH, metadata={"Software": None})
    width, height = (round(inches * _PAGE_PIXELS_PER_INCH) for inches in figure.get_size_inches())
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    return (
        f'<img data-file="{file}.png" src="{source}" alt="{escape(alt)}" width="{width}" height="{height}">'
    )


def figure(picture: str, caption: str) -> str:
    return f'<figure class="plot">{picture}<figcaption>{escape(caption)}</figcaption></figure>'


def table(
    frame: pd.DataFrame,
    caption: str,
    digits: int | None = None,
    labels: Mapping[str, str] | None = None,
    folded: bool | None = None,
    given: bool = False,
) -> str:
    """A table, with ``digits`` and ``given`` as in `columns.cells`."""
    shown = frame.head(_SHOWN_ROWS)
    keys, columns = zip(*cells(shown, digits, given), strict=True)
    names = [key if isinstance(key, tuple) else ((labels or {}).get(key) or in_words(key),) for key in keys]
    numeric = {key for key, column in shown.items() if column.dtype.kind in "iuf"}
    kinds = [' class="number"' if key in numeric else "" for key in keys]

    def row(values: Any, tag: str) -> str:
        items = (f"<{tag}{kind}>{escape(text)}</{tag}>" for kind, text in zip(kinds, values, strict=True))
        return f"<tr>{''.join(items)}</tr>"

    head = "".join(
        _spanning_row([name[:level] for name in names]) for level in range(1, shown.columns.nlevels)
    )
    head += row([readable(name[-1]) for name in names], "th")
    body = "".join(row(values, "td") for values in zip(*columns, strict=True))
    # The stylesheet of a report sizes the type so that this many characters fit across the page.
    across = sum(
        _PADDING + max(min(max(map(len, texts), default=0), _LONG_LABEL), *map(len, f"{name[-1]} -".split()))
        for name, texts in zip(names, columns, strict=True)
    )
    grid = (
        f'<div class="scroll" tabindex="0"><table style="--characters:{across}">'
        f"<thead>{head}</thead><tbody>{body}</tbody></table></div>"
    )
    which = f"{f'the first {_SHOWN_ROWS} of' if len(frame) > _SHOWN_ROWS else 'all'} {len(frame):,} rows"
    if len(frame) > _OPEN_ROWS if folded is None else folded:
        grid = f"<details><summary>Show {which}</summary>{grid}</details>"
    elif len(frame) > (_UNSCROLLED_ROWS if given else _SHOWN_ROWS):
        grid += f'<p class="table-caption">The table holds {which}.</p>'
    return (
        f'<div class="data-table"><p class="table-caption">{escape(caption)} {DOWNLOAD_SLOT}</p>{grid}</div>'
    )


def _spanning_row(names: Sequence[tuple[Any, ...]]) -> str:
    items = (
        f'<th class="span" colspan="{len(list(alike))}">{escape(readable(name[-1]))}</th>'
        for name, alike in groupby(names)
    )
    return f"<tr>{''.join(items)}</tr>"
