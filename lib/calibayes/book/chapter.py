"""What a notebook calls to record its verdicts, numbers, tables and figures."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import count, product
from typing import TYPE_CHECKING, Any

import numpy as np

from calibayes.analysis import report
from calibayes.analysis.findings import Findings
from calibayes.book import fragments, ledger
from calibayes.book.ledger import ClaimFailure
from calibayes.book.sources import BuildError
from calibayes.display import html

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

#: The key, in an output's metadata, of what the build harvests from it.
RECORD = "calibayes"

Truth = bool | np.bool_


class Chapter:
    """One notebook's link to the ledger and to the page.

    Everything is recorded in the notebook's own outputs, so the notebook writes no file and runs anywhere.

    Parameters
    ----------
    name
        The part and the notebook, such as ``"pareto/coverage"``.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self._claims = ledger.of_chapter(name)
        self._figure_numbers = count(1)
        notices = logging.getLogger("calibayes.simulate")
        notices.setLevel(logging.INFO)
        notices.handlers = [logging.StreamHandler()]
        # Jupyter has none of the site's styles.
        _display({"text/html": f"<style>{html.STYLESHEET.read_text(encoding='utf-8')}</style>"}, style=True)

    def reserve_answer(self) -> None:
        """Keep this cell's output for the chapter's answer, which a later cell gives."""
        _display(_markdown("*The answer appears here when every cell has run.*"), self.name, answer="")

    def answer(self, markdown: str) -> None:
        """Put the answer in the place reserved for it. Other pages can quote it as ``answer``."""
        _display(_markdown(f"**Answer.** {markdown}"), self.name, update=True, answer=markdown)

    def write(self, markdown: str) -> None:
        """Show computed prose. It is Markdown, with mathematics and links as in a text cell."""
        _display(_markdown(markdown))

    def confirm(self, claim_id: str, shown: Truth, evidence: str, *, decidable: Truth = True) -> None:
        """Record that a claim is true as stated.

        Parameters
        ----------
        claim_id
            Its name in the ledger.
        shown
            Whether the computation establishes the verdict. If not, :class:`ClaimFailure` is raised.
        evidence
            What was computed, in a sentence or two.
        decidable
            False when the reader's parameters cannot decide the claim, which is then inconclusive.
        """
        self._judge(claim_id, "confirmed", shown, evidence, decidable)

    def rederive(self, claim_id: str, shown: Truth, evidence: str, *, decidable: Truth = True) -> None:
        """Record, as :meth:`confirm` does, that our own version of a lost formula holds."""
        self._judge(claim_id, "rederived", shown, evidence, decidable)

    def erratum(self, claim_id: str, shown: Truth, evidence: str, *, decidable: Truth = True) -> None:
        """Record, as :meth:`confirm` does, that the source has a slip that changes no result."""
        self._judge(claim_id, "erratum", shown, evidence, decidable)

    def correct(self, claim_id: str, shown: Truth, evidence: str, *, decidable: Truth = True) -> None:
        """Record, as :meth:`confirm` does, that a claim is wrong as stated and that our version holds."""
        self._judge(claim_id, "corrected", shown, evidence, decidable)

    def refute(self, claim_id: str, shown: Truth, evidence: str, *, decidable: Truth = True) -> None:
        """Record, as :meth:`confirm` does, that a claim is false."""
        self._judge(claim_id, "refuted", shown, evidence, decidable)

    def unverifiable(self, claim_id: str, missing: str) -> None:
        """Record that a claim cannot be checked, and what is missing."""
        self._judge(claim_id, "unverifiable", True, missing, True)

    def _judge(self, claim_id: str, verdict: str, shown: Truth, evidence: str, decidable: Truth) -> None:
        if claim_id not in self._claims:
            raise ClaimFailure(claim_id, f"is not in the ledger of {self.name}")
        listed = self._claims[claim_id]
        if listed.verdict != verdict:
            raise ClaimFailure(claim_id, f"is {listed.verdict} in the ledger, but is checked as {verdict}")
        if not decidable:
            verdict, evidence = "inconclusive", f"The parameters of this run cannot decide this. {evidence}"
        # A number or a list would pass for true whatever it held.
        elif not isinstance(shown, Truth):
            raise ClaimFailure(claim_id, f"was given {shown!r} where True or False is needed")
        elif not shown:
            raise ClaimFailure(claim_id, f"is listed as {verdict}, but the evidence disagrees: {evidence}")
        checked = listed.model_copy(update={"verdict": verdict, "evidence": evidence})
        _show(fragments.claim(checked), f"{verdict}: {evidence}", claim=checked.model_dump())

    def quote(self, **texts: object) -> None:
        """Give the text that a build puts for ``{{ PART/CHAPTER.name }}``, or here for ``{{ name }}``."""
        _display({"text/plain": ""}, quotes={name: str(text) for name, text in texts.items()})

    def say(self, text: str) -> None:
        """Show computed sentences, as plain text."""
        _show(html.paragraph(text), text)

    def math(self, *terms: object) -> None:
        """Show a formula made of TeX strings and SymPy expressions."""
        from sympy import latex

        tex = " ".join(term if isinstance(term, str) else latex(term) for term in terms)
        _display({"text/latex": f"$${tex}$$", "text/plain": tex})

    def table(
        self,
        frame: pd.DataFrame,
        caption: str,
        *,
        name: str | None = None,
        digits: int | None = None,
        labels: Mapping[str, str] | None = None,
        noisy: Sequence[str] = (),
        folded: bool | None = None,
    ) -> None:
        """Show a table. A column ``X_se`` is the standard error of ``X``, and is shown beside it after ±.

        Parameters
        ----------
        frame
            Its columns may have two levels.
        caption
            What the table shows.
        name
            The build also writes the table as ``tables/NAME.csv``, which ``calibayes compare`` reads.
        digits
            The significant digits on the page. By default four, and for an interval those that it needs.
        labels
            The header of each column on the page, if not its name with spaces for underscores.
        noisy
            The columns that change with the seed and have no standard error, so cannot be compared.
        folded
            Whether the rows are hidden until the reader asks. By default a long table's are.
        """
        if any(frame.index.names) or frame.index.dtype.kind not in "iu":
            frame = frame.reset_index(names=[level or "" for level in frame.index.names])
        if unknown := {*noisy, *(labels or ())} - set(frame.columns):
            raise BuildError(f"The table {caption!r} has no column {', '.join(sorted(unknown))}.")
        record = {}
        if name:
            flat = [
                " ".join(map(str, key)).strip() if isinstance(key, tuple) else key for key in frame.columns
            ]
            csv = frame.set_axis(flat, axis=1).to_csv(index=False, lineterminator="\n")
            record["table"] = {"name": _file_name(name), "csv": csv, "noisy": list(noisy)}
        _show(html.table(frame, caption, digits, labels, folded), caption, **record)

    def findings(self, findings: Findings) -> None:
        """Show an analysis as its report does, without the figures and the definitions."""
        _show(report.opening(findings) + report.details(findings), findings.answer or findings.title)

    def figure(self, figure: Figure, caption: str, alt: str, *, name: str | None = None) -> None:
        """Show a figure. A ``name`` lets other pages use it as ``figures/NAME.png``."""
        picture = html.image(figure, _file_name(name) if name else self._next_figure(), alt)
        _show(html.figure(picture, caption), caption)

    def explorer(
        self, draw: Callable[..., Figure], controls: Mapping[str, Sequence[Any]], caption: str, alt: str
    ) -> None:
        """Show a figure with a slider for each control. ``draw`` gets each combination of their values."""
        file = self._next_figure()
        frames: dict[tuple[int, ...], str] = {}
        for combination in product(*map(enumerate, controls.values())):
            place, values = zip(*combination, strict=True)
            setting = ", ".join(f"{label} {value}" for label, value in zip(controls, values, strict=True))
            frames[place] = html.image(draw(*values), f"{file}-{len(frames) + 1}", f"{alt} Here: {setting}.")
        _show(fragments.explorer(frames, controls, caption), caption)

    def _next_figure(self) -> str:
        return f"{self.name.replace('/', '-')}-{next(self._figure_numbers)}"


def _file_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]*", name):
        raise BuildError(f"{name!r} cannot name a file: use letters, digits and hyphens.")
    return name


def _show(content: str, text: str, **record: Any) -> None:
    _display(
        {"text/html": f'<div class="calibayes mathjax_ignore">{content}</div>', "text/plain": text}, **record
    )


def _markdown(text: str) -> dict[str, str]:
    return {"text/markdown": text, "text/plain": text}


def _display(bundle: dict[str, str], place: str | None = None, update: bool = False, **record: Any) -> None:
    from IPython.display import display

    display(bundle, raw=True, metadata={RECORD: record}, display_id=place, update=update)
