"""From a column of scores or p-values to a list of discoveries, with a check of the null."""

from __future__ import annotations

import logging
import re
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibayes import fdr
from calibayes.analysis.fdr.wording import DESCRIPTIONS, findings
from calibayes.analysis.findings import Findings
from calibayes.analysis.source import TableOptions, sole
from calibayes.data import tables
from calibayes.errors import CalibrationWarning, InputError
from calibayes.fdr.rates import not_probabilities
from calibayes.results import Floats

# In order of preference, when a file has several.
_USUAL_NAMES = {
    "z": ("z", "z score", "z value", "z stat", "z statistic"),
    "p": ("p", "p value", "p val", "raw p"),
    "t": ("t", "t score", "t value", "t stat", "t statistic"),
}
_KIND_OF_NAME = {name.replace(" ", ""): kind for kind, names in _USUAL_NAMES.items() for name in names}
_ADJUSTED = ("padj", "adjp", "adjpval", "adjustedp", "q", "qval", "qvalue", "fdr", "lfdr")
_EXPECTED = [
    name.replace(" ", joint) for names in _USUAL_NAMES.values() for name in names for joint in ("", *" _-.")
]
# A row takes about 210 bytes, with its label.
MOST_ROWS = 50_000_000

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request(TableOptions):
    """The options of ``calibayes fdr``."""

    file: str
    column: str | None = None
    kind: str | None = None
    df: float | None = None
    null: str | None = None
    threshold: float = 0.2
    label: str | None = None


@dataclass(frozen=True, eq=False)
class Analysis:
    """The fit, and what it shows."""

    result: fdr.Result
    findings: Findings


def run(request: Request) -> Analysis:
    """Read the file, fit the false discovery rates and say how far to trust them."""
    _check(request)
    named = [name for name in (request.column, request.label) if name]
    table = request.read(request.file, [*named, *_EXPECTED])
    if len(table) > MOST_ROWS:
        raise InputError(f"{table.name} has {len(table):,} rows, and the limit is {MOST_ROWS:,}.")
    column = table.require(request.column) if request.column else _choose_column(table, request)
    values = table.numbers(column, allow_blank=True, allow_infinite=True)
    kind = _kind(column, values, request)
    _log.info("%s: reading the column %r as %s", table.name, column, DESCRIPTIONS[kind])
    # The same words reach the reader among the remarks.
    with warnings.catch_warnings(action="ignore", category=CalibrationWarning):
        result = _fit(table, column, values, kind, request)
    tests = pd.DataFrame(
        {"test": _labels(table, column, request), kind: values}
        | ({"z": result.scores} if kind == "t" else {})
        | {"lfdr": result.lfdr, "qvalue": result.qvalue, "called": result.lfdr < request.threshold},
        copy=False,
    )
    return Analysis(result, findings(result, tests, kind, request.threshold))


def _check(request: Request) -> None:
    if not 0 < request.threshold < 1:
        raise InputError(f"--threshold must lie between 0 and 1, not {request.threshold}.")
    if request.kind not in (None, *_USUAL_NAMES):
        raise InputError(f"--kind is z, t or p, not {request.kind!r}.")
    if request.null not in (None, "empirical", "theoretical"):
        raise InputError(f"--null is empirical or theoretical, not {request.null!r}.")
    if request.df is not None and request.kind not in (None, "t"):
        raise InputError(f"--df is for t statistics, but --kind is {request.kind}.")


def _bare(column: str) -> str:
    """A column's name without case, punctuation or a plural ending."""
    return re.sub(r"[\W_]", "", column.casefold()).removesuffix("s")


def _choose_column(table: tables.Table, request: Request) -> str:
    wanted = "t" if request.df is not None else request.kind
    for kind in [wanted] if wanted else _USUAL_NAMES:
        candidates = [column for column in table.columns if _KIND_OF_NAME.get(_bare(column)) == kind]
        if candidates:
            break
    else:
        label = request.label and table.require(request.label)
        candidates = [column for column in table.columns if column != label and table.is_numeric(column)]
    return sole(table, candidates)


def _kind(column: str, values: Floats, request: Request) -> str:
    named = _KIND_OF_NAME.get(_bare(column))
    if request.kind:
        return request.kind
    if _bare(column) in _ADJUSTED:
        raise InputError(
            f"The column {column!r} looks adjusted already. Use the raw p-values, or give --kind."
        )
    if request.df is not None and named in ("z", "p"):
        raise InputError(
            f"--df is for t statistics, but the column {column!r} looks like {DESCRIPTIONS[named]}."
        )
    if request.df is not None or named:
        return named or "t"
    # A few strays among p-values are mistakes to report, not a sign that the column holds scores.
    return "p" if not_probabilities(values).sum() < 0.1 * np.sum(~np.isnan(values)) else "z"


def _fit(table: tables.Table, column: str, values: Floats, kind: str, request: Request) -> fdr.Result:
    if kind == "p":
        if request.null == "empirical":
            raise InputError("An empirical null needs signed scores, and p-values have lost their signs.")
        if (strays := np.flatnonzero(not_probabilities(values))).size:
            raise InputError(
                f"{table.where(strays[0])}, column {column!r}: {values[strays[0]]} is not a p-value, which "
                f"lies between 0 and 1 ({strays.size:,} such in all). If these are scores, give --kind z."
            )
        return fdr.fit_pvalues(values)
    if kind == "t":
        if request.df is None:
            raise InputError(
                f"The t statistics in {column!r} need their degrees of freedom: give --df. "
                "If those are in the hundreds, --kind z will do."
            )
        values = fdr.z_from_t(values, request.df)
    return fdr.fit(values, "theoretical" if request.null == "theoretical" else "empirical")


def _labels(table: tables.Table, column: str, request: Request) -> np.ndarray:
    """The tests' names, or their numbers from 1 if the file has no column of text."""
    text = (name for name in table.columns if name != column and not table.is_numeric(name))
    label = request.label or next(text, None)
    return table.labels(label, allow_blank=True, exact=True) if label else np.arange(1, len(table) + 1)
