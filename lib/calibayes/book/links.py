"""A chapter's links name source files, so they work in Jupyter. The site and a lone file need others."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable

from nbformat import NotebookNode

_LINK = re.compile(
    r"\[(?P<text>[^\[\]]+)\]\((?P<file>[\w./-]+)\.(?P<kind>md|py|ipynb|bib)(?P<anchor>#[\w:-]+|)\)"
)


def on_site(link: re.Match[str]) -> str:
    if link["kind"] == "bib":
        return f'<a class="citation" href="../../book/bibliography.html{link["anchor"]}">{link["text"]}</a>'
    return link[0].replace(f"{link['file']}.py", f"{link['file']}.ipynb")


def alone(link: re.Match[str]) -> str:
    return link["text"]


def relink(markdown: str, target: Callable[[re.Match[str]], str]) -> str:
    return _LINK.sub(target, markdown)


def relinked(notebook: NotebookNode, target: Callable[[re.Match[str]], str]) -> NotebookNode:
    """A copy of the notebook with each link of its fixed and computed prose rewritten."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = relink(cell.source, target)
        for output in cell.get("outputs", ()):
            if text := output.get("data", {}).get("text/markdown"):
                output.data["text/markdown"] = relink(text, target)
    return notebook
