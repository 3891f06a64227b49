"""Findings as one HTML page that needs nothing else."""

from __future__ import annotations

import os
import platform
import warnings
from collections.abc import Iterable, Mapping
from html import escape
from importlib.metadata import version
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from calibayes.analysis.findings import Findings, Plot
from calibayes.data.output import as_csv
from calibayes.display import html, in_words
from calibayes.display.columns import as_given

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PACKAGES = ("calibayes", "numpy", "scipy", "pandas", "matplotlib")
# At this width the numbers in a figure are about 10 pixels high on a phone.
_FIGURE_INCHES = 5.6


def page(findings: Findings, options: Mapping[str, Any]) -> str:
    """The answer, what undermines it and the main figure; then the details, definitions and ``options``."""
    parts = [
        f"<h1>{escape(findings.title)}</h1>",
        opening(findings),
        _figures(findings.plots[:1]),
        _section("Results", _tables(findings)),
        _section("Remarks", _remarks(findings)),
        _section("Further figures", _figures(findings.plots[1:])),
        _section("Details", html.facts(findings.readable_facts())),
        _section("Definitions", html.facts(findings.definitions, "definitions")),
    ]
    return html.page(
        findings.title, f'<article class="report">{"".join(parts)}</article>', _made_with(options)
    )


def opening(findings: Findings) -> str:
    """The answer, and the cautions set apart."""
    return html.answer(findings.answer) + html.cautions(findings.cautions)


def details(findings: Findings) -> str:
    """The tables, the other remarks and the facts."""
    return _tables(findings, folded=None) + _remarks(findings) + html.facts(findings.readable_facts())


def _section(title: str, content: str) -> str:
    return f"<h2>{title}</h2>{content}\n" if content else ""


def _tables(findings: Findings, folded: bool | None = False) -> str:
    """Each table, with all its rows in a download."""
    parts = []
    for key, frame in findings.readable_tables().items():
        table = html.table(frame, findings.heading(key), labels=findings.labels, folded=folded, given=True)
        link = html.download(key, as_csv(findings.tables[key]), "Download CSV")
        parts.append(table.replace(html.DOWNLOAD_SLOT, link))
    return "".join(parts)


def _remarks(findings: Findings) -> str:
    return "".join(map(html.paragraph, findings.other_remarks))


def drawn(plot: Plot) -> Figure:
    """A figure as a report has it: narrow, and with ticks that suit any unit."""
    from calibayes.plots.style import plain_ticks

    figure = plain_ticks(plot.draw())
    figure.set_figwidth(_FIGURE_INCHES)
    return figure


def _figures(plots: Iterable[Plot]) -> str:
    with warnings.catch_warnings():
        # Matplotlib would warn of each letter that no installed font has.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        pictures = [(html.image(drawn(plot), "figure", plot.alt), plot.caption) for plot in plots]
    return "".join(starmap(html.figure, pictures))


def _made_with(options: Mapping[str, Any]) -> dict[str, str]:
    chosen = {
        in_words(name): as_given(_without_folders(value))
        for name, value in options.items()
        if value is not False and value not in (None, [], ())
    }
    versions = [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in _PACKAGES)]
    return chosen | {"versions": ", ".join(versions)}


def _without_folders(value: Any) -> Any:
    """Reports are passed on to others, who need a file's name but not the folders above it."""
    if isinstance(value, list | tuple):
        return [_without_folders(item) for item in value]
    return Path(value).name if isinstance(value, str | Path) and os.path.isfile(value) else value  # noqa: PTH113
