"""The HTML of a chapter's outputs, the same in Jupyter, on the site and in a report. All text is escaped."""

from __future__ import annotations

import base64
import io
import json
from collections.abc import Mapping, Sequence
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING, Any

from calibayes.analysis.findings import readable
from calibayes.book.ledger import BASES, Claim

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

#: Where a page puts the link to a table's CSV file.
DOWNLOAD_SLOT = "<!--download-->"

_DOTS_PER_INCH = 160
_PAGE_PIXELS_PER_INCH = 106
_OPEN_ROWS = 14
_SHOWN_ROWS = 500
_SHOW_FRAME = (
    "const inputs = [...this.querySelectorAll('input')], key = inputs.map(input => input.value).join();"
    "for (const frame of this.querySelectorAll('[data-frame]')) frame.hidden = frame.dataset.frame !== key;"
    "for (const input of inputs) { const text = JSON.parse(input.dataset.choices)[input.value];"
    "input.nextElementSibling.textContent = text; input.setAttribute('aria-valuetext', text); }"
)


def badge(verdict: str) -> str:
    return f'<span class="verdict {verdict}">{verdict}</span>'


def basis(checked: Claim) -> str:
    return f'<span class="basis {checked.basis}">rests on {BASES[checked.basis]}</span>'


def claim(checked: Claim, link: str | None = None) -> str:
    more = f' <a href="{link}">See the check.</a>' if link else ""
    words = f'<p class="words">The source says: “{escape(checked.words)}”</p>' if checked.words else ""
    return (
        f'<div class="claim {checked.verdict}" id="{checked.id}"><p>{badge(checked.verdict)} '
        f"<strong>{escape(checked.where)}.</strong> {escape(checked.claim)} {basis(checked)}</p>{words}"
        f'<p class="evidence">{escape(checked.evidence)}{more}</p></div>'
    )


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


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


def _slider(label: str, values: Sequence[Any]) -> str:
    choices = [readable(value) for value in values]
    return (
        f'<label><span>{escape(label)}</span> <input type="range" min="0" max="{len(choices) - 1}" value="0" '
        f'autocomplete="off" data-choices="{escape(json.dumps(choices))}"> '
        f"<output>{escape(choices[0])}</output></label>"
    )


def explorer(
    frames: Mapping[tuple[int, ...], str], controls: Mapping[str, Sequence[Any]], caption: str
) -> str:
    """Sliders that choose among pictures drawn beforehand, so they need no kernel and no network."""
    sliders = "".join(_slider(label, values) for label, values in controls.items())
    pictures = "".join(
        f'<div data-frame="{",".join(map(str, place))}"{" hidden" if any(place) else ""}>{picture}</div>'
        for place, picture in frames.items()
    )
    return (
        f'<figure class="plot explorer" oninput="{escape(_SHOW_FRAME)}"><div class="controls">{sliders}</div>'
        f"{pictures}<figcaption>{escape(caption)}</figcaption></figure>"
    )


def table(
    frame: pd.DataFrame,
    caption: str,
    digits: int = 4,
    labels: Mapping[str, str] | None = None,
    folded: bool | None = None,
) -> str:
    shown = frame.head(_SHOWN_ROWS)
    errors = {f"{name}_se" for name in shown.columns}
    names, kinds, columns = [], [], []
    for name, column in shown.items():
        if name in errors:
            continue
        texts = [readable(value, digits) for value in column]
        if f"{name}_se" in shown.columns:
            pairs = zip(texts, shown[f"{name}_se"], strict=True)
            texts = [f"{text} ± {readable(error, 2)}" if error > 0 else text for text, error in pairs]
        names.append(name if isinstance(name, tuple) else ((labels or {}).get(name) or _in_words(name),))
        kinds.append(' class="number"' if column.dtype.kind in "iuf" else "")
        columns.append(texts)

    def row(values: Any, tag: str) -> str:
        cells = (f"<{tag}{kind}>{escape(text)}</{tag}>" for kind, text in zip(kinds, values, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    head = "".join(
        _spanning_row([name[:level] for name in names]) for level in range(1, shown.columns.nlevels)
    )
    head += row([readable(name[-1]) for name in names], "th")
    body = "".join(row(values, "td") for values in zip(*columns, strict=True))
    grid = f'<div class="scroll" tabindex="0"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'
    if len(frame) > _OPEN_ROWS if folded is None else folded:
        which = f"the first {_SHOWN_ROWS} of" if len(frame) > _SHOWN_ROWS else "all"
        grid = f"<details><summary>Show {which} {len(frame):,} rows</summary>{grid}</details>"
    return (
        f'<div class="data-table"><p class="table-caption">{escape(caption)} {DOWNLOAD_SLOT}</p>{grid}</div>'
    )


def _in_words(name: Any) -> str:
    return readable(name).replace("_", " ")


def _spanning_row(names: Sequence[tuple[Any, ...]]) -> str:
    cells = (
        f'<th class="span" colspan="{len(list(alike))}">{escape(readable(name[-1]))}</th>'
        for name, alike in groupby(names)
    )
    return f"<tr>{''.join(cells)}</tr>"


def facts(values: Mapping[str, str]) -> str:
    items = "".join(f"<dt>{escape(name)}</dt><dd>{escape(value)}</dd>" for name, value in values.items())
    return f'<dl class="facts">{items}</dl>'
