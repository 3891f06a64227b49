"""Staging the executed book, rendering it with Jupyter Book, and putting it in place of the last one."""

from __future__ import annotations

import logging
import shutil
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from calibayes.book import delivery, exports, ledger, links, pages, scoreboard, sources
from calibayes.book.execution import environment_digest
from calibayes.book.record import Record, fill
from calibayes.book.sources import BuildError
from calibayes.display.html import STYLESHEET
from calibayes.files import digest, digest_of_files, files_under, writing

_log = logging.getLogger(__name__)


def publish(records: Sequence[Record], work: Path, out: Path, jobs: int) -> None:
    """Write the site, the tables and the lists of claims and parameters under ``out``, once all are ready."""
    staged, scratch, ready, stamp = work / "staged", work / "sphinx", work / "ready", work / "rendered"
    for folder in (staged, scratch, ready):
        shutil.rmtree(folder, ignore_errors=True)
    stage(records, staged)
    shutil.copytree(staged / "_files" / "tables", ready / "tables")
    for name in ("claims.csv", "run.json"):
        shutil.copy(staged / "_files" / name, ready)

    inputs = digest([environment_digest(), digest_of_files(staged, files_under(staged))])

    def state() -> str:
        return digest([inputs, digest_of_files(out, delivery.written(out, "site"))])

    if stamp.exists() and stamp.read_bytes() == state().encode():
        _log.info("the site is up to date")
        return
    _log.info("rendering %d pages", len(sources.pages()) + 1)
    with writing(out / "html"):
        _render(staged, scratch / "html", scratch / "doctrees", jobs)
        (scratch / "html").rename(ready / "html")
    delivery.deliver(ready, out, "site")
    exports.write(stamp, state())


def stage(records: Sequence[Record], folder: Path) -> None:
    """Lay out everything that Jupyter Book reads."""
    # A reader's own book gets our styles, unless it has files of the same names.
    for root, name in ((sources.shipped(), "book/_static"), (sources.root(), "book")):
        for file in files_under(root / name):
            exports.write(folder / file.relative_to(root), file.read_bytes())
    exports.write(folder / "_toc.yml", (sources.root() / "_toc.yml").read_bytes())
    exports.write(folder / "_config.yml", yaml.safe_dump(sources.config()))
    exports.write(folder / "references.bib", sources.bibliography())
    exports.write(folder / "book" / "_static" / "mathjax.js", sources.mathjax().read_bytes())
    exports.write(folder / "book" / "_static" / STYLESHEET.name, STYLESHEET.read_bytes())
    exports.write_results(records, folder / "_files")
    for record in records:
        exports.write_notebook(folder / "notebooks" / f"{record.name}.ipynb", pages.page(record))
        download = folder / "_files" / "downloads" / f"{record.stem}.ipynb"
        exports.write_notebook(download, links.relinked(record.notebook, links.alone))
        # A page opened from a file may not download its neighbours, but may run them.
        exports.write(download.with_suffix(".js"), f"saveNotebook({download.read_text(encoding='utf-8')});")

    claims = [claim for record in records for claim in record.claims]
    for page in sources.pages():
        if page.endswith("/differences"):
            exports.write(folder / f"{page}.md", scoreboard.differences(page.split("/")[1], claims))
    verdicts = Counter[str](claim.verdict for claim in claims if claim.paper != ledger.OWN)
    quotes = {
        **{
            f"{record.name}.{name}": links.relink(text, links.alone)
            for record in records
            for name, text in record.quotes.items()
        },
        **{f"claims.{verdict}": str(verdicts[verdict]) for verdict in ledger.VERDICTS},
        "claims.total": str(verdicts.total()),
        "scoreboard.counts": scoreboard.counts(claims),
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
    from jupyter_book.config import get_final_config
    from sphinx.application import Sphinx
    from sphinx.errors import SphinxError
    from sphinx.util.console import nocolor
    from sphinx.util.docutils import docutils_namespace, patch_docutils

    nocolor()
    ours = {"external_toc_path": "_toc.yml", "latex_individualpages": False, "nitpicky": True}
    config, _ = get_final_config(user_yaml=staged / "_config.yml", cli_config=ours, sourcedir=staged)
    strict: dict[str, Any] = {"freshenv": True, "warningiserror": True, "keep_going": True}
    # Jupyter Book's own wrapper would answer Ctrl-C or a full disk with a traceback.
    try:
        with patch_docutils(None), docutils_namespace():
            app = Sphinx(
                staged, None, html, doctrees, "html", config, None, sys.stderr, parallel=jobs, **strict
            )
            app.build(force_all=True)
    except SphinxError as error:
        raise BuildError(f"Jupyter Book could not render {html}: {error}") from error
    if app.statuscode != 0:
        raise BuildError("Jupyter Book could not render the site without the warnings above.")
