"""From a column of measurements to their precision, with a check of the model."""

from __future__ import annotations

import logging
import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from calibayes import errorfn
from calibayes.analysis.errorfn.findings import describe
from calibayes.analysis.findings import Findings
from calibayes.analysis.source import TableOptions, sole
from calibayes.data import tables
from calibayes.errors import CalibrationWarning, InputError
from calibayes.results import Floats

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request(TableOptions):
    """The options of ``calibayes errorfn``."""

    file: str
    column: str | None = None
    centre: float | None = None
    unknown_centre: bool = False
    censored: str | None = None
    prior: str | None = None
    hyper: float | None = None
    elicit: list[float] | None = None
    loss: str = "entropy"
    level: float = 0.95


@dataclass(frozen=True, eq=False)
class Analysis:
    """The posterior, and what it shows."""

    posterior: errorfn.OmegaPosterior
    findings: Findings


def run(request: Request) -> Analysis:
    """Read the file, fit the error function law and say how far to trust the result."""
    if request.unknown_centre and request.centre is not None:
        raise InputError("Give either --centre or --unknown-centre, not both.")
    prior, loss = _prior(request), request.loss.strip().lower().replace("-", "_")
    column, values, censored = _read(request)
    known = None if request.unknown_centre else request.centre or 0.0
    # The findings carry each warning as a caution.
    with warnings.catch_warnings(action="ignore", category=CalibrationWarning):
        post = errorfn.fit(values, prior, centre=known, censored=censored)
    return Analysis(post, describe(post, column, values, censored, known, loss, request.level))


def _prior(request: Request) -> errorfn.Prior:
    if request.elicit is None:
        return errorfn.named_prior(request.prior or "jeffreys", request.hyper)
    if request.prior is not None or request.hyper is not None:
        raise InputError("--elicit chooses the prior, so it cannot go with --prior or --hyper.")
    low, high = request.elicit
    return errorfn.elicit(low, high)


def _read(request: Request) -> tuple[str, Floats, NDArray[np.bool_]]:
    expect = [request.column or "value", request.censored or "censored"]
    table = request.read(request.file, expect)
    flags = request.censored or table.find("censored")
    column = request.column or table.find("value") or _only_numeric(table, besides=flags)
    values = table.numbers(column)
    _log.info("%s: reading the column %r", table.name, column)
    return column, values, table.flags(flags) if flags else np.zeros(values.size, dtype=bool)


def _only_numeric(table: tables.Table, besides: str | None) -> str:
    others = [name for name in table.columns if not besides or name != table.find(besides)]
    # A lone column is taken as it is, so that a bad cell in it is reported by line.
    return sole(table, others if len(others) == 1 else [name for name in others if table.is_numeric(name)])
