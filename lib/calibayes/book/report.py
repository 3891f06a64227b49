"""A part's "in practice" notebook, run on the user's data."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from calibayes.book import kernel, parameters, provenance, sources, standalone
from calibayes.book.execution import code_of
from calibayes.book.record import Record
from calibayes.simulate import Settings

_log = logging.getLogger(__name__)


def make_report(chapter: str, request: Mapping[str, Any]) -> str:
    """One self-contained HTML page, from the notebook's cells that are not tagged ``example``."""
    _log.info("writing the report")
    request = json.loads(json.dumps(request, default=os.fspath))
    notebook = sources.read(chapter, as_report=True)
    values = parameters.resolve({chapter: notebook}, "paper", [{"request": request}])[chapter]
    executed = kernel.execute(chapter, code_of(notebook), values, Settings(jobs=1))
    # ``counted`` is how the call command hands over its read counts, and no choice of the user's.
    chosen = {name: value for name, value in request.items() if value not in (None, []) and name != "counted"}
    options = {name: _without_folders(value) for name, value in chosen.items()}
    return standalone.page(
        Record.of(chapter, notebook, executed, values), provenance.facts(options), show_code=False
    )


def _without_folders(value: Any) -> Any:
    """Reports are passed on to others, who need a file's name but not the folders above it."""
    if isinstance(value, list):
        return [_without_folders(item) for item in value]
    return Path(value).name if isinstance(value, str) and os.path.isfile(value) else value  # noqa: PTH113
