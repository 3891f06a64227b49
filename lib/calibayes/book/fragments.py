"""The HTML of a chapter's outputs. It is the same in Jupyter, on the site and in a report, and escapes all text."""

from __future__ import annotations

import base64
import io
from collections.abc import Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from calibayes.book.ledger import Claim

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

#: Where a page puts the link to a table's CSV file.
DOWNLOAD_SLOT = "<!--download-->"

_DOTS_PER_INCH = 160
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


def claim(checked: Claim) -> str:
    return (
        f'<div class="claim {checked.verdict}" id="{checked.id}">'
        f"<p>{badge(checked.verdict)} <strong>{escape(checked.where)}.</strong> {escape(checked.claim)}</p>"
        f'<p class="evidence">{escape(checked.evidence)}</p></div>'
    )


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def image(figure: Figure, file: str, alt: str) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=_DOTS_PER_INCH, metadata={"Software": None})
    width, height = (round(inches * _DOTS_PER_INCH * 0.66) for inches in figure.get_size_inches())
    return (
        f'<img data-file="{escape(file)}.png" src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}" '
        f'alt="{escape(alt)}" width="{width}" height="{height}">'
    )


def figure(picture: str, caption: str) -> str:
    return f'<figure class="plot">{picture}<figcaption>{escape(caption)}</figcaption></figure>'


def explorer(frames: Mapping[tuple[int, ...], str], controls: Mapping[str, Sequence[Any]], caption: str) -> str:
    """Sliders that choose among pictures drawn beforehand, so that they work with no kernel and no network."""
    import json

    from calibayes.analysis.findings import readable

    sliders = []
    for label, values in controls.items():
        choices = [readable(value) for value in values]
        sliders.append(
            f'<label><span>{escape(label)}</span> <input type="range" min="0" max="{len(choices) - 1}" value="0" '
            f'autocomplete="off" data-choices="{escape(json.dumps(choices))}"> <output>{escape(choices[0])}</output></label>'
        )
    pictures = [
        f'<div data-frame="{",".join(map(str, place))}"{" hidden" if any(place) else ""}>{picture}</div>'
        for place, picture in frames.items()
    ]
    return (
        f'<figure class="plot explorer" oninput="{escape(_SHOW_FRAME)}"><div class="controls">{"".join(sliders)}</div>'
        f"{''.join(pictures)}<figcaption>{escape(caption)}</figcaption></figure>"
    )


def table(frame: pd.DataFrame, caption: str, digits: int = 4) -> str:
    import pandas as pd

    from calibayes.analysis.findings import readable

    kinds = [' class="number"' if pd.api.types.is_numeric_dtype(kind) else "" for kind in frame.dtypes]

    def row(values: Any, tag: str) -> str:
        cells = zip(kinds, values, strict=True)
        return f"<tr>{''.join(f'<{tag}{kind}>{escape(readable(value, digits))}</{tag}>' for kind, value in cells)}</tr>"

    body = "".join(row(values, "td") for values in frame.head(_SHOWN_ROWS).itertuples(index=False))
    grid = f'<div class="scroll" tabindex="0"><table><thead>{row(frame.columns, "th")}</thead><tbody>{body}</tbody></table></div>'
    if len(frame) > _OPEN_ROWS:
        which = f"the first {_SHOWN_ROWS} of" if len(frame) > _SHOWN_ROWS else "all"
        grid = f"<details><summary>Show {which} {len(frame):,} rows</summary>{grid}</details>"
    return f'<div class="data-table"><p class="table-caption">{escape(caption)} {DOWNLOAD_SLOT}</p>{grid}</div>'


def facts(values: Mapping[str, str]) -> str:
    items = "".join(f"<dt>{escape(name)}</dt><dd>{escape(value)}</dd>" for name, value in values.items())
    return f'<dl class="facts">{items}</dl>'
