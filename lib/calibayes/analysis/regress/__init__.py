"""From a table to a regression, with its diagnostics. Rows are numbered from 1, below the header."""

from __future__ import annotations

import logging
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from calibayes import regression
from calibayes.analysis.findings import Findings
from calibayes.analysis.regress import remarks as regress_remarks
from calibayes.data import tables
from calibayes.errors import InputError, listing

EXPORTS = ("coefficients", "rows", "curves", "predictions")
OUTLIERS_SHOWN = 5

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """The options of ``calibayes regress``."""

    file: str
    responses: list[str] = field(default_factory=list)
    linear: list[str] = field(default_factory=list)
    smooth: list[str] = field(default_factory=list)
    categorical: list[str] = field(default_factory=list)
    errors: str = "t"
    level: float = 0.95
    validate: bool = False
    group: str | None = None
    predict: str | None = None
    export: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    sep: str | None = None
    header: int | None = None


@dataclass(frozen=True, eq=False)
class Analysis:
    """The model's columns in the rows that were used, the fit and what it shows."""

    frame: pd.DataFrame
    fit: regression.Fit
    level: float
    findings: Findings

    def describe(self) -> pd.DataFrame:
        """A line on each column."""
        numeric = self.frame.select_dtypes("number")
        extent = {"least": numeric.min(), "median": numeric.median(), "greatest": numeric.max()}
        table = pd.DataFrame({"distinct values": self.frame.nunique(), **extent}).loc[self.frame.columns]
        return table.reset_index(names="column")


def run(request: Request) -> Analysis:
    """Read the file, fit the model and say how far to trust it."""
    given = [request.responses, request.linear, request.smooth, request.categorical]
    expect = [part for names in given for name in names for part in {name, *name.split(",")}]
    table = tables.read(request.file, expect, request.sheet, request.decimal, request.sep, request.header)
    responses, linear, smooth, categorical = (_split(table, names) for names in given)
    if not responses:
        raise InputError(
            f"Name a column to explain with --response. The columns are {listing(table.columns, 20)}."
        )
    export = _chosen_export(request, smooth)
    linear += [name for name in categorical if name not in linear]
    _refuse_repeats(table, [*responses, *linear, *smooth])
    labelled = [name for name in linear if name in categorical or not table.is_numeric(name)]
    frame = _frame(table, [*responses, *linear, *smooth], labelled)
    for name in labelled:
        frame[name] = _in_natural_order(frame[name])

    errors = request.errors.strip().lower()
    fit = regression.fit(frame, responses, linear, smooth, errors)
    if len(fit.dropped):
        dropped = listing(table.lines[fit.dropped - 1])
        _log.info("%s: rows dropped, as a spreadsheet numbers them: %s", table.name, dropped)
    shown = {"coefficients": fit.summary(request.level)}
    if smooth:
        shown["smooth_terms"] = pd.concat([fit.flexibility, fit.log_bayes_factor], axis=1).reset_index(
            names="term"
        )
    if errors != "normal":
        lightest = fit.weights[fit.weights < regression.LOW_WEIGHT].round(9).nsmallest(OUTLIERS_SHOWN)
        shown["least_weights"] = lightest.reset_index()

    groups = pd.Series(table.labels(request.group), frame.index) if request.group else None
    if request.validate or request.group:
        # No column of a file is named by a number, so this name cannot clash.
        grouped, group = (
            (frame, None) if groups is None else (pd.concat([frame, groups.rename(0)], axis=1), 0)
        )
        shown["validation"] = regression.cross_validate(
            grouped.loc[fit.used], responses, linear, smooth, errors, group=group
        )

    frame, new = frame.loc[fit.used], None
    if request.predict:
        new = _frame(
            tables.read(request.predict, expect=linear + smooth, decimal=request.decimal, sep=request.sep),
            linear + smooth,
            labelled,
        )
        shown["predictions"] = fit.predict_interval(new, request.level)

    facts = {
        "rows_used": len(fit.used),
        "rows_dropped": len(fit.dropped),
        "errors": errors,
        **({} if errors == "normal" or fit.exact == responses else {_tail_name(errors): fit.tail}),
        "level": request.level,
        **({"baseline_levels": {name: _baseline(frame[name]) for name in labelled}} if labelled else {}),
        **({"exact_fit": fit.exact} if fit.exact else {}),
    }
    remarks = regress_remarks.remarks(fit, frame, groups, shown.get("validation"), new)
    unshown = {"rows": lambda: _rows(fit, frame), "curves": lambda: _curves(fit, request.level)}
    exported = shown[export] if export in shown else unshown[export]()
    title = f"Regression of {', '.join(responses)}"
    return Analysis(frame, fit, request.level, Findings(title, facts, shown, remarks, exported))


def _split(table: tables.Table, names: list[str]) -> list[str]:
    """The names as the user spelt them. A comma separates names, unless it is part of one."""
    return [part.strip() for name in names for part in ([name] if table.find(name) else name.split(","))]


def _refuse_repeats(table: tables.Table, names: list[str]) -> None:
    columns = [table.require(name) for name in names]
    if repeated := sorted({column for column in columns if columns.count(column) > 1}):
        raise InputError(f"Column {listing(repeated)} is named more than once. Give each column one role.")


def _chosen_export(request: Request, smooth: list[str]) -> str:
    export = request.export or ("predictions" if request.predict else "coefficients")
    if export not in EXPORTS:
        raise InputError(f"--export must be one of {listing(EXPORTS)}, not {export!r}.")
    if (export == "curves" and not smooth) or (export == "predictions" and not request.predict):
        raise InputError(f"--export {export} needs {'--smooth' if export == 'curves' else '--predict'}.")
    return export


def _frame(table: tables.Table, names: list[str], labelled: list[str]) -> pd.DataFrame:
    columns = {
        name: table.labels(name, allow_blank=True)
        if name in labelled
        else table.numbers(name, allow_blank=True)
        for name in names
    }
    return pd.DataFrame(columns, pd.RangeIndex(1, len(table) + 1, name="row"))


def _in_natural_order(labels: pd.Series) -> pd.Series:
    """Categories in alphabetical order, except that codes go by size: 2 before 10."""
    levels = sorted(labels.dropna().unique())
    sizes = pd.to_numeric(pd.Series(levels, dtype=object), errors="coerce")
    return labels.astype(
        pd.CategoricalDtype([levels[place] for place in np.argsort(sizes.to_numpy(float), kind="stable")])
    )


def _baseline(labels: pd.Series) -> str:
    return labels.cat.remove_unused_categories().cat.categories[0]


def _tail_name(errors: str) -> str:
    return "degrees_of_freedom" if errors == "t" else "tail_parameter"


def _rows(fit: regression.Fit, frame: pd.DataFrame) -> pd.DataFrame:
    wide = {"observed": frame[fit.responses], "fitted": fit.fitted, "residual": fit.residuals}
    rows = pd.DataFrame({name: values.stack() for name, values in wide.items()}).reset_index(
        names=["row", "response"]
    )
    return rows.join(fit.weights, on="row").join(fit.leverage, on="row")


def _curves(fit: regression.Fit, level: float) -> pd.DataFrame:
    curves = {term: fit.curve(term, level) for term in fit.flexibility.index}
    return pd.concat(curves, names=["term"]).reset_index("term").reset_index(drop=True)
