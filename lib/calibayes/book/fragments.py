"""The HTML of claims and explorers, the same in Jupyter and on the site. All text is escaped."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from calibayes.book.ledger import BASES, Claim
from calibayes.display import readable

_SHOW_FRAME = (
    "const inputs = [...this.querySelectorAll('input')], key = inputs.map(input => input.value).join();"
    "for (const frame of this.querySelectorAll('[data-frame]')) frame.hidden = frame.dataset.frame !== key;"
    "for (const input of inputs) { const text = JSON.parse(input.dataset.choices)[input.value];"
    "input.nextElementSibling.textContent = text; input.setAttribute('aria-valuetext', text); }"
)


def badge(verdict: str) -> str:
    return f'<span class="verdict {verdict}">{verdict}</span>'


def basis(checked: Claim) -> str:
    return f'<span class="basis {checked.basis}">(rests on {BASES[checked.basis]})</span>'


def claim(checked: Claim, link: str | None = None) -> str:
    more = f' <a href="{link}">See the check.</a>' if link else ""
    words = f'<p class="words">The source says: “{escape(checked.words)}”</p>' if checked.words else ""
    return (
        f'<div class="claim {checked.verdict}" id="{checked.id}"><p>{badge(checked.verdict)} '
        f"<strong>{escape(checked.where)}.</strong> {escape(checked.claim)} {basis(checked)}</p>{words}"
        f'<p class="evidence">{escape(checked.evidence)}{more}</p></div>'
    )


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
