"""A chapter for reading outside the site, where MyST's citations and folded boxes mean nothing."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

from nbformat import NotebookNode

from calibayes.book import sources

_BOX = re.compile(
    r"^(?P<fence>`{3,})\{(?P<kind>\w+)\} *(?P<title>[^\n]*)\n"
    r"(?P<options>(:[^\n]*\n)*)(?P<body>.*?)^(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)
_CITATION = re.compile(r"\{cite:(?P<style>[tp])\}`(?P<keys>[^`]+)`")
_LINK_TO_A_PAGE = re.compile(r"\[([^\[\]]+)\]\([\w./-]+\.(?:md|ipynb)(?:#[\w-]+)?\)")


@cache
def _references(root: Path) -> dict[str, tuple[str, str]]:
    """The authors and year of each key."""
    from pybtex.database import parse_string
    from pybtex.richtext import Text

    references = {}
    for key, entry in parse_string(sources.bibliography(), "bibtex").entries.items():
        names = [str(Text.from_latex(" ".join(person.last_names))) for person in entry.persons["author"]]
        references[key] = (
            " and ".join(names) if len(names) < 3 else f"{names[0]} et al.",
            entry.fields["year"],
        )
    return references


def _citation(found: re.Match[str]) -> str:
    # An unknown key is for the renderer to report.
    works = [_references(sources.root()).get(key.strip(), (key, "?")) for key in found["keys"].split(",")]
    if found["style"] == "t":
        return ", ".join(f"{authors} ({year})" for authors, year in works)
    return f"({'; '.join(f'{authors}, {year}' for authors, year in works)})"


def _box(found: re.Match[str]) -> str:
    state = "" if "dropdown" in found["options"] else " open"
    title = found["title"] or found["kind"].capitalize()
    return f"<details{state}><summary>{title}</summary>\n\n{found['body']}\n</details>"


def portable(notebook: NotebookNode) -> NotebookNode:
    """The notebook with its prose in the Markdown that Jupyter knows."""

    def plain(text: str) -> str:
        return _LINK_TO_A_PAGE.sub(r"\1", _CITATION.sub(_citation, _BOX.sub(_box, text)))

    cells = [
        NotebookNode(cell, source=plain(cell.source)) if cell.cell_type == "markdown" else cell
        for cell in notebook.cells
    ]
    return NotebookNode(notebook, cells=cells)
