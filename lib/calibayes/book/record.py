"""An executed chapter: its prose joined with its outputs, and what the build harvests from them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode

from calibayes.book import ledger, sources
from calibayes.book.chapter import RECORD
from calibayes.book.ledger import Claim
from calibayes.book.sources import BuildError

_PLACEHOLDER = re.compile(r"\{\{ ([\w/.]+) \}\}")


def fill(text: str, quotes: Mapping[str, str], page: str) -> str:
    """Put computed text in place of each ``{{ name }}``."""
    if missing := sorted(set(_PLACEHOLDER.findall(text)) - set(quotes)):
        raise BuildError(f"{page}: the prose quotes {', '.join(missing)}, which nothing computes.")
    return _PLACEHOLDER.sub(lambda found: quotes[found[1]], text)


def recorded(output: NotebookNode, kind: str) -> Any:
    """What :class:`Chapter` recorded of this kind in an output, if anything."""
    return output.get("metadata", {}).get(RECORD, {}).get(kind)


def _harvest(notebook: NotebookNode, kind: str) -> Iterator[Any]:
    for cell in notebook.cells:
        yield from filter(None, (recorded(output, kind) for output in cell.get("outputs", ())))


@dataclass(frozen=True)
class Record:
    name: str
    notebook: NotebookNode
    parameters: Mapping[str, Any]
    claims: list[Claim]
    tables: dict[str, dict[str, Any]]
    quotes: dict[str, str]

    @classmethod
    def of(
        cls, name: str, source: NotebookNode, executed: NotebookNode, parameters: Mapping[str, Any]
    ) -> Record:
        """Join the source's prose with the code cells that papermill executed."""
        quotes = {key: text for found in _harvest(executed, "quotes") for key, text in found.items()}
        for cell in executed.cells:
            for output in cell.outputs:
                if (answer := recorded(output, "answer")) == "":
                    raise BuildError(f"{name}: a place is reserved for the answer, and no cell gives it.")
                quotes |= {"answer": answer} if answer else {}
        # The values that papermill injected replace the defaults, so that a reader finds one cell to edit.
        injected = [cell for cell in executed.cells if "injected-parameters" in sources.tags(cell)]
        code = (cell for cell in executed.cells if cell not in injected)
        cells = []
        for number, original in enumerate(source.cells):
            cell = NotebookNode(original, id=f"cell-{number}")
            if cell.cell_type == "code":
                ran = next(code)
                cell.execution_count = ran.execution_count
                cell.outputs = [output for output in ran.outputs if _is_shown(output)]
                if injected and "parameters" in sources.tags(cell):
                    cell.source = _with_values(cell.source, parameters)
            else:
                cell.source = fill(cell.source, quotes, name)
            cells.append(cell)
        return cls(
            name,
            NotebookNode(source, cells=cells),
            parameters,
            [Claim(**claim) for claim in _harvest(executed, "claim")],
            {table["name"]: table for table in _harvest(executed, "table")},
            quotes,
        )

    @property
    def stem(self) -> str:
        """The chapter's name as a file name."""
        return self.name.replace("/", "-")

    @property
    def title(self) -> str:
        prose = "\n".join(cell.source for cell in self.notebook.cells if cell.cell_type == "markdown")
        found = re.search(r"^# (.+)", prose, re.MULTILINE)
        return found[1] if found else self.name

    def require_all_claims(self) -> None:
        checked = [claim.id for claim in self.claims]
        for claim_id in ledger.of_chapter(self.name):
            if checked.count(claim_id) != 1:
                how = "more than once" if claim_id in checked else "never"
                raise BuildError(f"{self.name}: claim {claim_id} is in the ledger, and is checked {how}.")


def _is_shown(output: NotebookNode) -> bool:
    return output.get("name") != "stderr" and not (recorded(output, "quotes") or recorded(output, "style"))


def _with_values(code: str, parameters: Mapping[str, Any]) -> str:
    """A parameters cell with the values of this run, and its annotations and comments kept."""
    for line in reversed(ast.parse(code).body):
        assert isinstance(line, ast.AnnAssign) and line.value
        value = parameters[ast.unparse(line.target)]
        if eval(ast.unparse(line.value), {}) != value:
            old = ast.get_source_segment(code, line) or ""
            code = code.replace(
                old, f"{ast.unparse(line.target)}: {ast.unparse(line.annotation)} = {value!r}", 1
            )
    return code
