"""The files that executed chapters yield: figures, tables, notebooks and the list of claims."""

from __future__ import annotations

import base64
import csv
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from nbformat import NotebookNode

from calibayes.book.record import Record
from calibayes.book.sources import BuildError

#: An image as ``display.html.image`` writes it.
IMAGE = re.compile(
    r'<img data-file="(?P<file>[^"]+)" src="data:image/png;base64,(?P<png>[^"]+)"(?P<rest>[^>]*)>'
)

_CLAIM_COLUMNS = ("id", "paper", "claim", "verdict", "evidence", "page", "where", "basis")


def write(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def write_notebook(path: Path, notebook: NotebookNode) -> None:
    write(path, json.dumps(notebook, ensure_ascii=False, indent=1) + "\n")


def write_results(records: Sequence[Record], folder: Path) -> None:
    """Write ``figures/``, ``tables/`` and ``claims.csv``."""
    owners: dict[str, str] = {}
    for record in records:
        for name, content in _files(record):
            if owners.setdefault(name, record.name) != record.name:
                raise BuildError(f"{owners[name]} and {record.name} both write {name}.")
            write(folder / name, content)
    (folder / "tables").mkdir(parents=True, exist_ok=True)
    with (folder / "claims.csv").open("w", encoding="utf-8", newline="") as stream:
        rows = (
            [getattr(claim, column) for column in _CLAIM_COLUMNS]
            for record in records
            for claim in record.claims
        )
        csv.writer(stream, lineterminator="\n").writerows([_CLAIM_COLUMNS, *rows])


def _files(record: Record) -> Iterable[tuple[str, str | bytes]]:
    for name, text in record.tables.items():
        yield f"tables/{name}.csv", text
    for cell in record.notebook.cells:
        for output in cell.get("outputs", ()):
            for image in IMAGE.finditer(output.get("data", {}).get("text/html", "")):
                yield f"figures/{image['file']}", base64.b64decode(image["png"])
