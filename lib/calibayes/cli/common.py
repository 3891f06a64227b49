"""The options and the output that the five data commands share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from calibayes import data
from calibayes.errors import InputError
from calibayes.files import replacing

if TYPE_CHECKING:
    from calibayes.analysis.findings import Findings

TABLE_ENDINGS = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".xlsx")


def ending_in(*endings: str) -> Callable[[Path | None], Path | None]:
    """A check of an output's name, made before the work and not after it."""

    def check(path: Path | None) -> Path | None:
        if path and not path.name.lower().endswith(endings):
            raise InputError(f"Cannot tell the format of {path}: end its name in {', '.join(endings)}.")
        if path and not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
        return path

    return check


File = Annotated[
    str,
    typer.Argument(
        metavar="FILE", help="A CSV, TSV (gzipped too) or xlsx file, bundled:NAME, or - for a pipe."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON in place of the summary.")]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        callback=ending_in(*TABLE_ENDINGS, ".json"),
        help="Write the full result as .csv, .tsv, .xlsx or .json.",
    ),
]
Report = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE.html", callback=ending_in(".html", ".htm"), help="Write a self-contained report."
    ),
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The worksheet, if a workbook has several.")]
Decimal = Annotated[
    str | None, typer.Option(metavar="MARK", help="The decimal mark, '.' or ',', if the file leaves it open.")
]
Sep = Annotated[
    str | None,
    typer.Option(metavar="MARK", help="What separates the cells, if unclear: one character, tab or space."),
]
Header = Annotated[
    int | None,
    typer.Option(
        metavar="ROW", min=0, help="The row that names the columns, if unclear; 0 if there is none."
    ),
]


def deliver(
    findings: Findings,
    *,
    json: bool,
    out: Path | None,
    report: Path | None,
    request: Any,
    inputs: Sequence[str | Path],
    write: Callable[[Path], None] | None = None,
) -> None:
    """Write the files that were asked for, all or none, and then print the findings.

    ``request`` is the dataclass of options, which a report lists.
    ``write`` takes over the writing of ``out``, for a format that is not a table.
    """
    targets = [path for path in (out, report) if path]
    sources = [source for source in map(data.locate, inputs) if source.exists()]
    for target in targets:
        if target.exists() and any(map(target.samefile, sources)):
            raise InputError(f"{target} is an input file. Choose another name for the output.")
    if len({target.resolve() for target in targets}) < len(targets):
        raise InputError("--out and --report name the same file.")

    with ExitStack() as stack:
        if out:
            scratch = stack.enter_context(replacing(out))
            if write:
                write(scratch)
            elif out.suffix.lower() == ".json":
                with scratch.open("w", encoding="utf-8") as stream:
                    stream.writelines(chain(findings.json_pieces(), "\n"))
            else:
                from calibayes.data.output import write_table

                write_table(findings.export, scratch)
        if report:
            from calibayes.analysis.report import page

            scratch = stack.enter_context(replacing(report))
            scratch.write_text(page(findings, asdict(request)), encoding="utf-8", errors="replace")
    for piece in findings.json_pieces() if json else [findings.to_text()]:
        typer.echo(piece, nl=False)
    typer.echo()
