"""Staging the executed book, rendering it with Jupyter Book, and putting it in place of the last one."""

from __future__ import annotations

import logging
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from calibayes.book import exports, ledger, links, pages, scoreboard, sources
from calibayes.book.execution import environment_digest
from calibayes.book.record import Record, fill
from calibayes.book.sources import BuildError
from calibayes.display.html import STYLESHEET
from calibayes.files import digest, digest_of_files, files_under

_log = logging.getLogger(__name__)


def publish(records: Sequence[Record], work: Path, out: Path, jobs: int) -> None:
    """Write ``html/``, ``tables/`` and ``claims.csv`` under ``out``, once all of them are ready."""
    staged, ready, stamp = work / "staged", work / "ready", work / "rendered"
    for folder in (staged, ready):
        shutil.rmtree(folder, ignore_errors=True)
    stage(records, staged)
    shutil.copytree(staged / "_files" / "tables", ready / "tables")
    shutil.copy(staged / "_files" / "claims.csv", ready)

    inputs = digest([environment_digest(), digest_of_files(staged, files_under(staged))])

    def state(html: Path) -> str:
        return digest([inputs, digest_of_files(html, files_under(html))])

    if stamp.exists() and stamp.read_text() == state(out / "html"):
        _log.info("the site is up to date")
    else:
        _log.info("rendering %d pages", len(sources.pages()) + 1)
        _render(staged, ready / "html", work / "doctrees", jobs)
        stamp.write_text(state(ready / "html"))

    replaced = work / "replaced"
    shutil.rmtree(replaced, ignore_errors=True)
    replaced.mkdir()
    for result in list(ready.iterdir()):
        if (out / result.name).exists():
            (out / result.name).rename(replaced / result.name)
        result.rename(out / result.name)
    shutil.rmtree(replaced)


def stage(records: Sequence[Record], folder: Path) -> None:
    """Lay out everything that Jupyter Book reads."""
    root = sources.root()
    for file in [root / "_config.yml", root / "_toc.yml", *files_under(root / "book")]:
        exports.write(folder / file.relative_to(root), file.read_bytes())
    exports.write(folder / "references.bib", sources.bibliography())
    exports.write(folder / "book" / "_static" / "mathjax.js", sources.mathjax().read_bytes())
    exports.write(folder / "book" / "_static" / STYLESHEET.name, STYLESHEET.read_bytes())
    exports.write_results(records, folder / "_files")
    for record in records:
        exports.write_notebook(folder / "notebooks" / f"{record.name}.ipynb", pages.page(record))
        exports.write_notebook(
            folder / "_files" / "downloads" / f"{record.stem}.ipynb",
            links.relinked(record.notebook, links.alone),
        )

    claims = [claim for record in records for claim in record.claims]
    for page in sources.pages():
        if page.endswith("/differences"):
            exports.write(folder / f"{page}.md", scoreboard.differences(page.split("/")[1], claims))
    verdicts = Counter[str](claim.verdict for claim in claims if claim.paper != ledger.OWN)
    quotes = {
        **{f"{record.name}.{name}": text for record in records for name, text in record.quotes.items()},
        **{f"claims.{verdict}": str(verdicts[verdict]) for verdict in ledger.VERDICTS},
        "claims.total": str(verdicts.total()),
        "scoreboard.summary": scoreboard.summary(claims),
        "scoreboard.meanings": scoreboard.meanings(),
        "scoreboard.table": scoreboard.table(claims),
    }
    for prose in [*folder.glob("book/*.md"), *folder.glob("book/parts/*.md")]:
        exports.write(
            prose, fill(prose.read_text(encoding="utf-8"), quotes, prose.relative_to(folder).as_posix())
        )
    (folder / "book" / "index.md").rename(folder / "index.md")


def _render(staged: Path, html: Path, doctrees: Path, jobs: int) -> None:
    from jupyter_book.sphinx import build_sphinx
    from sphinx.util.console import nocolor

    nocolor()
    status = build_sphinx(
        staged,
        html,
        noconfig=True,
        path_config=staged / "_config.yml",
        confoverrides={"external_toc_path": "_toc.yml", "latex_individualpages": False, "nitpicky": True},
        doctreedir=doctrees,
        force_all=True,
        freshenv=True,
        quiet=True,
        warningiserror=True,
        keep_going=True,
        jobs=jobs,
    )
    if status != 0:
        raise BuildError("Jupyter Book could not render the site without the warnings above.")
