"""An executed chapter as a page of the site."""

from __future__ import annotations

import re

from nbformat import NotebookNode

from calibayes.book import exports, links, provenance, sources
from calibayes.book.record import Record, recorded
from calibayes.display.html import DOWNLOAD_SLOT, facts

_TOP = "../.."


def _linked_image(image: re.Match[str]) -> str:
    address = f"{_TOP}/figures/{image['file']}"
    return f'<a href="{address}"><img src="{address}"{image["rest"]}></a>'


def _markdown(name: str, text: str) -> NotebookNode:
    return NotebookNode(cell_type="markdown", id=name, metadata={}, source=text)


def _rerun_section(record: Record) -> str:
    download = f"{_TOP}/downloads/{record.stem}.ipynb"
    return (
        "## Rerun this chapter\n\n"
        f'<p><a download href="{download}">Download the notebook</a> '
        "and open it in Jupyter, or run this command.</p>\n\n"
        f"```bash\n{provenance.command(record.name, record.parameters)}\n```\n\n"
        f'<div class="calibayes">{facts(provenance.facts(record.parameters))}</div>\n'
    )


def page(record: Record) -> NotebookNode:
    """The notebook with its pictures and tables linked as files, and with how to rerun it."""
    notebook = links.relinked(record.notebook, links.on_site)
    for cell in notebook.cells:
        if "parameters" in sources.tags(cell):
            cell.metadata.tags.append("hide-input")
            cell.metadata.mystnb = {
                "code_prompt_show": "Show the parameters",
                "code_prompt_hide": "Hide them",
            }
        for output in cell.get("outputs", ()):
            if html := output.get("data", {}).get("text/html"):
                if table := recorded(output, "table"):
                    link = f'<a download href="{_TOP}/tables/{table["name"]}.csv">Download CSV</a>'
                    html = html.replace(DOWNLOAD_SLOT, link)
                output.data["text/html"] = exports.IMAGE.sub(_linked_image, html)
                output.metadata = {}
    notebook.cells.append(_markdown("rerun", _rerun_section(record)))
    return notebook
