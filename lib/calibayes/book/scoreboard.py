"""The pages that are generated from the checked claims."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape

from calibayes.book import fragments, sources
from calibayes.book.ledger import OWN, VERDICTS, Claim


def _raw(html: str) -> str:
    return f"````````{{raw}} html\n{html}\n````````"


def _papers(claims: Iterable[Claim]) -> list[str]:
    return sorted(dict.fromkeys(claim.paper for claim in claims), key=lambda paper: paper == OWN)


def summary(claims: Sequence[Claim]) -> str:
    """One bar for each source, divided by verdict."""
    claims = [claim for claim in claims if claim.paper != OWN]
    rows = []
    for paper in _papers(claims):
        counts = Counter[str](claim.verdict for claim in claims if claim.paper == paper)
        shares = {verdict: counts[verdict] for verdict in VERDICTS if counts[verdict]}
        bar = "".join(
            f'<span class="{verdict}" style="flex: {count}"></span>' for verdict, count in shares.items()
        )
        words = ", ".join(f"{count} {verdict}" for verdict, count in shares.items())
        rows.append(
            f"<div><p><strong>{escape(paper)}</strong> <span>{words}</span></p>"
            f'<div class="bar">{bar}</div></div>'
        )
    key = " ".join(
        fragments.badge(verdict) for verdict in VERDICTS if any(c.verdict == verdict for c in claims)
    )
    return _raw(f'<div class="tally">{"".join(rows)}<p>{key}</p></div>')


def meanings() -> str:
    items = "".join(
        f"<dt>{fragments.badge(verdict)}</dt><dd>{meaning}</dd>" for verdict, meaning in VERDICTS.items()
    )
    return _raw(f'<dl class="facts">{items}</dl>')


def table(claims: Sequence[Claim]) -> str:
    """Every claim, with the controls that ``scoreboard.js`` uses to filter them."""

    def menu(label: str, name: str, choices: Iterable[str]) -> str:
        options = "".join(f"<option>{escape(choice)}</option>" for choice in choices)
        return f'<label>{label} <select name="{name}"><option value="">all</option>{options}</select></label>'

    rows = "".join(
        f'<tr data-paper="{escape(claim.paper)}" data-verdict="{claim.verdict}">'
        f"<td>{fragments.badge(claim.verdict)}</td>"
        f'<td><a href="../{claim.page}">{escape(claim.claim)}</a>'
        f"<small>{escape(claim.paper)}, {escape(claim.where)}</small></td></tr>"
        for claim in claims
    )
    return _raw(
        f'<div id="claims"><form autocomplete="off">{menu("Source", "paper", _papers(claims))}'
        f"{menu('Verdict', 'verdict', VERDICTS)}"
        '<label>Words <input name="words" type="search"></label></form>'
        f'<p role="status">{len(claims)} claims</p>'
        "<table><thead><tr><th>Verdict</th><th>Claim, linked to its evidence</th></tr></thead>"
        f"<tbody>{rows}</tbody></table></div>"
    )


def differences(part: str, claims: Sequence[Claim]) -> str:
    """The page that closes a part: each of its source's claims that we could not confirm."""
    theirs = [claim for claim in claims if sources.part_of(claim.chapter) == part and claim.paper != OWN]
    confirmed = sum(claim.verdict == "confirmed" for claim in theirs)
    blocks = [
        "# Where we differ from the paper",
        f"We listed {len(theirs)} claims of {' and '.join(_papers(theirs))}, and confirmed {confirmed}. "
        "The others are below, each with the evidence that this build computed. "
        "The [scoreboard](../../book/scoreboard.md) has them all.",
    ]
    for verdict, meaning in VERDICTS.items():
        if verdict != "confirmed" and (group := [claim for claim in theirs if claim.verdict == verdict]):
            boxes = (fragments.claim(claim, link=f"../../{claim.page}") for claim in group)
            blocks += [f"## {verdict.capitalize()}", f"{meaning.capitalize()}.", _raw("".join(boxes))]
    return "\n\n".join(blocks) + "\n"
