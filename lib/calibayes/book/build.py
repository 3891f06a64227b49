"""The two things a reader asks for: the whole site, or one chapter."""

from __future__ import annotations

import logging
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from calibayes.book import delivery, execution, exports, ledger, links, parameters, provenance, sources
from calibayes.book.record import Record
from calibayes.book.sources import BuildError
from calibayes.files import writing

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """With which parameters and where notebooks run. ``layers`` hold settings by ``[NOTEBOOK.]name``."""

    out: Path
    profile: str = "paper"
    layers: Sequence[Mapping[str, Any]] = ()
    jobs: int | None = None
    scheduler: str | None = None


def build_book(plan: Plan) -> Path:
    """Execute and render everything, and return the front page. A failure leaves the last site as it was."""
    from calibayes.book import site

    chapters = sources.chapters()
    for claim in ledger.load():
        if claim.chapter not in chapters:
            raise BuildError(
                f"{claim.chapter}: claim {claim.id} is never checked, for no such chapter is in _toc.yml."
            )
    with _executed(chapters, plan) as (records, work):
        site.publish(records, work, plan.out, _cores(plan))
    return plan.out / "html" / "index.html"


def run_chapter(name: str, plan: Plan) -> Path:
    """Execute one notebook, and write it with its page, tables, figures and claims. Return the page."""
    from calibayes.book import standalone

    chapter = sources.resolve(name, sources.chapters())
    # One chapter's results must not replace those that belong to a site.
    out = plan.out / "run" if (plan.out / "html").exists() else plan.out
    with _executed([chapter], plan) as ((record,), work):
        staged = work / "chapter"
        shutil.rmtree(staged, ignore_errors=True)
        exports.write_results([record], staged, beside=out)
        exports.write_notebook(staged / f"{record.stem}.ipynb", links.relinked(record.notebook, links.alone))
        page = standalone.page(record, provenance.facts(record.parameters))
        exports.write(staged / f"{record.stem}.html", page)
        (out / delivery.WORK).mkdir(parents=True, exist_ok=True)
        delivery.deliver(staged, out, chapter)
    return out / f"{record.stem}.html"


def _cores(plan: Plan) -> int:
    from joblib import cpu_count

    return plan.jobs or cpu_count()


@contextmanager
def _executed(chapters: Sequence[str], plan: Plan) -> Iterator[tuple[list[Record], Path]]:
    """Check everything, execute the chapters, and hold the output folder while the caller writes to it."""
    notebooks = {chapter: sources.read(chapter) for chapter in chapters}
    values = parameters.resolve(notebooks, plan.profile, plan.layers)
    work = plan.out.resolve() / delivery.WORK
    delivery.require_ours(plan.out)
    if plan.scheduler:
        from calibayes.simulate.cluster import connected

        with connected(plan.scheduler):
            _log.info("simulations will run at %s", plan.scheduler)
    with writing(plan.out):
        work.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work / "lock").acquire(timeout=0)
    except Timeout as error:
        raise BuildError(f"Another build is writing to {plan.out}.") from error
    with lock:
        records = execution.execute_all(notebooks, values, work, _cores(plan), plan.scheduler)
        verdicts = Counter(claim.verdict for record in records for claim in record.claims)
        _log.info(
            "claims: %s", ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()) or "none"
        )
        yield records, work
