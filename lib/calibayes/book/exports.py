"""The files that executed chapters yield: figures, tables, notebooks and the list of claims."""

from __future__ import annotations

import base64
import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from calibayes.book.record import Record
from calibayes.book.sources import BuildError
from calibayes.files import writing

#: An image as ``display.html.image`` writes it.
IMAGE = re.compile(
    r'<img data-file="(?P<file>[^"]+)" src="data:image/png;base64,(?P<png>[^"]+)"(?P<rest>[^>]*)>'
)

_CLAIM_COLUMNS = ("id", "paper", "claim", "verdict", "evidence", "page", "where", "basis")


def write(path: Path, content: str | bytes) -> None:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def write_notebook(path: Path, notebook: NotebookNode) -> None:
    write(path, json.dumps(notebook, ensure_ascii=False, indent=1) + "\n")


def write_results(records: Sequence[Record], folder: Path, beside: Path | None = None) -> None:
    """Write ``figures/``, ``tables/``, ``claims.csv`` and ``run.json``.

    The last two also keep what the folder ``beside`` holds on other chapters.
    """
    owners: dict[str, str] = {}
    for record in records:
        for name, content in _files(record):
            if owners.setdefault(name, record.name) != record.name:
                raise BuildError(f"{owners[name]} and {record.name} both write {name}.")
            write(folder / name, content)
    (folder / "tables").mkdir(parents=True, exist_ok=True)
    claims, chapters = _earlier_results(beside) if beside else ([], {})
    for record in records:
        claims = [row for row in claims if not row["page"].startswith(f"notebooks/{record.name}.html")]
        claims += [{name: getattr(claim, name) for name in _CLAIM_COLUMNS} for claim in record.claims]
        chapters[record.name] = {
            "parameters": record.parameters,
            "claims": [claim.id for claim in record.claims],
            "tables": {name: table["noisy"] for name, table in record.tables.items()},
        }
    text = io.StringIO()
    writer = csv.DictWriter(text, _CLAIM_COLUMNS, lineterminator="\n", extrasaction="ignore")
    writer.writeheader()
    writer.writerows(claims)
    write(folder / "claims.csv", text.getvalue())
    write(folder / "run.json", json.dumps(chapters, ensure_ascii=False) + "\n")


def _earlier_results(folder: Path) -> tuple[list[dict[str, str]], dict[str, Any]]:
    claims, chapters = [], {}
    with suppress(FileNotFoundError), (folder / "claims.csv").open(encoding="utf-8", newline="") as stream:
        claims = [row for row in csv.DictReader(stream) if row.get("page")]
    with suppress(FileNotFoundError, ValueError):
        chapters = json.loads((folder / "run.json").read_bytes())
    return claims, chapters


def _files(record: Record) -> Iterable[tuple[str, str | bytes]]:
    for name, table in record.tables.items():
        yield f"tables/{name}.csv", table["csv"]
    for cell in record.notebook.cells:
        for output in cell.get("outputs", ()):
            for image in IMAGE.finditer(output.get("data", {}).get("text/html", "")):
                yield f"figures/{image['file']}", base64.b64decode(image["png"])
