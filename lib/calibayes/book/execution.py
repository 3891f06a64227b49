"""Running chapters in parallel, each only when something that it depends on has changed."""

from __future__ import annotations

import json
import logging
import shutil
import sys
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from calibayes.book import ledger, sources
from calibayes.book.record import Record
from calibayes.files import digest, library_digest, replacing
from calibayes.progress import Progress
from calibayes.simulate import Settings

# How many plain chapters one with a simulation is worth, for the estimate of the time left.
_SIMULATION_COST = 3
_log = logging.getLogger(__name__)


@cache
def environment_digest() -> str:
    """A hash of the library, its data, Python's version and every installed package's version."""
    packages = sorted({f"{item.name}=={item.version}" for item in distributions()})
    return digest([library_digest(), sys.version, *packages])


def execute_all(
    notebooks: Mapping[str, NotebookNode],
    parameters: Mapping[str, Mapping[str, Any]],
    work: Path,
    jobs: int,
    scheduler: str | None,
) -> list[Record]:
    """The records of the notebooks, in their given order. The first failure stops the rest."""
    cached = {
        name: work / "executed" / name / f"{_key(name, notebooks[name], parameters[name])}.json"
        for name in notebooks
    }
    executed = {name: found for name, file in cached.items() if (found := _from_cache(file))}
    pending = [name for name in notebooks if name not in executed]
    # Simulations go first, so that no core is left idle behind a long one at the end.
    pending.sort(key=lambda name: "seed" not in parameters[name])
    _log.info("executing %d of %d notebooks; the rest are cached", len(pending), len(notebooks))

    def record(name: str) -> Record:
        return Record.of(name, notebooks[name], executed[name], parameters[name])

    def run(name: str) -> float:
        from calibayes.book import kernel

        started = time.monotonic()
        checkpoints = work / "checkpoints" / name
        settings = Settings(max(1, jobs // len(pending)), scheduler, str(checkpoints))
        executed[name] = kernel.execute(name, code_of(notebooks[name]), parameters[name], settings)
        record(name).require_all_claims()
        cached[name].parent.mkdir(parents=True, exist_ok=True)
        with replacing(cached[name]) as scratch:
            scratch.write_text(json.dumps(executed[name]), encoding="utf-8")
        _forget_old_runs(cached[name].parent)
        shutil.rmtree(checkpoints, ignore_errors=True)
        return time.monotonic() - started

    if pending:
        from calibayes.book import kernel

        costs = {name: _SIMULATION_COST if "seed" in parameters[name] else 1 for name in pending}
        with ThreadPoolExecutor(jobs) as pool, Progress("executing", sum(costs.values())) as progress:
            futures = {pool.submit(run, name): name for name in pending}
            try:
                for done, future in enumerate(as_completed(futures), 1):
                    progress.write(f"[{done}/{len(pending)}] {futures[future]} ({future.result():.1f} s)")
                    progress.advance(costs[futures[future]])
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                kernel.stop_all()
                raise
    return [record(name) for name in notebooks]


def _from_cache(file: Path) -> NotebookNode | None:
    try:
        return nbformat.from_dict(json.loads(file.read_bytes()))
    except (FileNotFoundError, ValueError):
        return None


def code_of(notebook: NotebookNode) -> NotebookNode:
    """The notebook without its prose, which can then change without a rerun."""
    return NotebookNode(notebook, cells=[cell for cell in notebook.cells if cell.cell_type == "code"])


def _key(name: str, notebook: NotebookNode, parameters: Mapping[str, Any]) -> str:
    cells = [(cell.source, sources.tags(cell)) for cell in code_of(notebook).cells]
    claims = [claim.model_dump() for claim in ledger.of_chapter(name).values()]
    return digest([json.dumps([cells, parameters, claims]), environment_digest()])


def _forget_old_runs(folder: Path, keep: int = 3) -> None:
    for file in sorted(folder.glob("*.json"), key=lambda file: file.stat().st_mtime)[:-keep]:
        file.unlink()
