"""An executed notebook as one HTML file that needs nothing else."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode

from calibayes.book import links, sources
from calibayes.book.record import Record, recorded
from calibayes.display import html

_ONLY_MARKED_MATH = (
    "MathJax = {options: {enableMenu: false, ignoreHtmlClass: 'standalone', processHtmlClass: 'math'}}"
)


def _tex(formula: str, options: Mapping[str, Any]) -> str:
    return rf"\[{escape(formula)}\]" if options["display_mode"] else rf"\({escape(formula)}\)"


_markdown = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin, renderer=_tex, double_inline=True)


def _output(output: NotebookNode) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        link = ""
        if table := recorded(output, "table"):
            link = html.download(table["name"], table["csv"])
        return f'<div class="scroll">{data["text/html"].replace(html.DOWNLOAD_SLOT, link)}</div>'
    if "text/markdown" in data:
        return _markdown.render(data["text/markdown"])
    if "text/latex" in data:
        return f'<div class="math block">{_tex(data["text/latex"].strip("$"), {"display_mode": True})}</div>'
    return f"<pre>{escape(output.get('text') or data.get('text/plain', ''))}</pre>"


def _cell(cell: NotebookNode) -> str:
    tags = set(sources.tags(cell))
    if "remove-cell" in tags:
        return ""
    if cell.cell_type != "code":
        return _markdown.render(cell.source)
    code = f"<pre>{escape(cell.source)}</pre>" if not tags & {"hide-input", "remove-input"} else ""
    return code + "".join(map(_output, cell.outputs))


def page(record: Record, facts: Mapping[str, str]) -> str:
    """The page, ending with ``facts`` about how it was made."""
    body = "\n".join(_cell(cell) for cell in links.relinked(record.notebook, links.alone).cells)
    scripts = ""
    if 'class="math ' in body:
        mathjax = sources.mathjax().read_text(encoding="utf-8")
        scripts = f"<script>{_ONLY_MARKED_MATH}</script><script>{mathjax}</script>"
    return html.page(record.title, body, facts, scripts)
