"""The pages that are generated from the checked claims."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from urllib.parse import urlencode

from calibayes.book import fragments, sources
from calibayes.book.ledger import BASES, OWN, VERDICTS, Claim


def _raw(html: str) -> str:
    return f"````````{{raw}} html\n{html}\n````````"


def _papers(claims: Iterable[Claim]) -> list[str]:
    return sorted(dict.fromkeys(claim.paper for claim in claims), key=lambda paper: paper == OWN)


def _link(text: str, **chosen: str) -> str:
    """A link from the front page to the scoreboard, filtered."""
    return f'<a href="book/scoreboard.html?{escape(urlencode(chosen))}">{text}</a>'


def _tally(claims: Iterable[Claim]) -> dict[str, int]:
    found = Counter[str](claim.verdict for claim in claims)
    return {verdict: found[verdict] for verdict in VERDICTS if found[verdict]}


def _by_basis(claims: Iterable[Claim]) -> dict[str, dict[str, int]]:
    claims = [claim for claim in claims if claim.paper != OWN]
    tallies = {basis: _tally(claim for claim in claims if claim.basis == basis) for basis in BASES}
    return {basis: tally for basis, tally in tallies.items() if tally}


def _in_words(tally: dict[str, int], **chosen: str) -> str:
    return ", ".join(
        _link(
            f"{count}&nbsp;{'errata' if verdict == 'erratum' and count > 1 else verdict}",
            **chosen,
            verdict=verdict,
        )
        for verdict, count in tally.items()
    )


def counts(claims: Sequence[Claim]) -> str:
    """The sources' verdicts in words, with those on printed text apart from those on our reconstruction."""
    return "\n".join(
        f"- **{sum(tally.values())} rest on {BASES[basis]}:** {_in_words(tally, basis=basis)}."
        for basis, tally in _by_basis(claims).items()
    )


def summary(claims: Sequence[Claim]) -> str:
    """For each source, a bar divided by verdict for each basis. All bars have one scale."""
    papers = {
        paper: _by_basis(claim for claim in claims if claim.paper == paper)
        for paper in _papers(claims)
        if paper != OWN
    }
    longest = max((sum(tally.values()) for bases in papers.values() for tally in bases.values()), default=1)
    rows = []
    for paper, bases in papers.items():
        rows.append(f"<p><strong>{escape(paper)}</strong></p>")
        for basis, tally in bases.items():
            bar = "".join(
                f'<span class="{verdict}" style="width: {count / longest:.1%}"></span>'
                for verdict, count in tally.items()
            )
            words = _in_words(tally, paper=paper, basis=basis)
            rows.append(f'<div class="bar">{bar}</div><p class="counts">On {BASES[basis]}: {words}</p>')
    key = " ".join(map(fragments.badge, _tally(claim for claim in claims if claim.paper != OWN)))
    return _raw(f'<div class="tally"><p>{key}</p>{"".join(rows)}</div>')


def meanings() -> str:
    items = "".join(
        f"<dt>{fragments.badge(verdict)}</dt><dd>{meaning}</dd>" for verdict, meaning in VERDICTS.items()
    )
    return _raw(f'<dl class="facts">{items}</dl>')


def table(claims: Sequence[Claim]) -> str:
    """Every claim, with the controls that ``scoreboard.js`` uses to filter them."""

    def menu(label: str, name: str, choices: dict[str, str]) -> str:
        options = "".join(
            f'<option value="{escape(value)}">{escape(text)}</option>' for value, text in choices.items()
        )
        return f'<label>{label} <select name="{name}"><option value="">all</option>{options}</select></label>'

    boxes = "".join(
        f'<label><input type="checkbox" name="verdict" value="{verdict}"> {fragments.badge(verdict)}</label>'
        for verdict in _tally(claims)
    )
    rows = "".join(
        f'<tr data-paper="{escape(claim.paper)}" data-verdict="{claim.verdict}" data-basis="{claim.basis}">'
        f"<td>{fragments.badge(claim.verdict)}</td>"
        f'<td><a href="../{claim.page}">{escape(claim.claim)}</a>'
        + (f"<small>“{escape(claim.words)}”</small>" if claim.words else "")
        + f"<small>{escape(claim.paper)}, {escape(claim.where)} {fragments.basis(claim)}</small></td></tr>"
        for claim in claims
    )
    return _raw(
        '<div id="claims"><form autocomplete="off">'
        f"{menu('Source', 'paper', {paper: paper for paper in _papers(claims)})}"
        f'{menu("Rests on", "basis", BASES)}<label>Words <input name="words" type="search"></label>'
        f"<fieldset><legend>Verdicts</legend>{boxes}</fieldset></form>"
        f'<p role="status">{len(claims)} claims</p>'
        "<table><thead><tr><th>Verdict</th><th>Claim, linked to its evidence</th></tr></thead>"
        f"<tbody>{rows}</tbody></table></div>"
    )


def differences(part: str, claims: Sequence[Claim]) -> str:
    """The page that closes a part: each of its source's claims that we could not confirm or rederive."""
    theirs = [claim for claim in claims if sources.part_of(claim.chapter) == part and claim.paper != OWN]
    tally = _tally(theirs)
    rederived = f", and rederived {tally['rederived']} that our copy has lost" if "rederived" in tally else ""
    blocks = [
        "# Where we differ from the paper",
        f"We listed {len(theirs)} claims of {' and '.join(_papers(theirs))}. "
        f"We confirmed {tally.get('confirmed', 0)}{rederived}. "
        "Any others are below, each with the evidence that this build computed. "
        "The [scoreboard](../../book/scoreboard.md) has them all.",
    ]
    for verdict in tally:
        if verdict not in ("confirmed", "rederived"):
            boxes = (fragments.claim(c, link=f"../../{c.page}") for c in theirs if c.verdict == verdict)
            blocks += [
                f"## {verdict.capitalize()}",
                f"{VERDICTS[verdict].capitalize()}.",
                _raw("".join(boxes)),
            ]
    return "\n\n".join(blocks) + "\n"
