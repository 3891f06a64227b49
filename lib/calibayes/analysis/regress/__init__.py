"""From a table to a regression, with its diagnostics.

Readers get rows as a spreadsheet numbers them. Programs also get ``row``, which counts the data from 1.
"""

from __future__ import annotations

import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from calibayes import regression
from calibayes.analysis.findings import Findings
from calibayes.analysis.regress import figures, wording
from calibayes.analysis.source import TableOptions
from calibayes.arguments import tails
from calibayes.data import tables
from calibayes.errors import CalibrationWarning, InputError, listing
from calibayes.regression.model import specify

EXPORTS = ("coefficients", "rows", "curves", "predictions")
OUTLIERS_SHOWN = 5
_LOOSE_DATE = r"\d{1,4}[-/. ](?:\d\d?|[A-Za-z]{3,9})[-/. ]\d{2,4}|[A-Za-z]{3,9} \d\d?, \d{4}"


@dataclass(frozen=True)
class Request(TableOptions):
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
    formula: str | None = None


@dataclass(frozen=True, eq=False)
class Analysis:
    """The fit, and what it shows."""

    fit: regression.Fit
    findings: Findings


def run(request: Request) -> Analysis:
    """Read the file, fit the model and say how far to trust it."""
    tails(request.level)
    frame, model = _read(request)
    with warnings.catch_warnings(action="ignore", category=CalibrationWarning):
        fit = regression.fit(frame, **model, groups=request.group)
    every, frame, level = frame.index, frame.loc[fit.used], request.level
    export = _chosen_export(request, fit)

    found, remarks = _tables(fit, every, level), list(fit.notes)
    if request.validate or request.group:
        # Groups bring a validation with them, but only where one is possible.
        with suppress(*() if request.validate else (InputError,)):
            found["validation"] = regression.cross_validate(frame, **model, group=request.group)
            remarks.append(wording.on_validation(found["validation"], len(frame)))
    if request.predict:
        new = _read_new(request.predict, request, frame[fit.inputs])
        found["predictions"] = _predictions(fit, new, level)
        remarks += fit.prediction_notes(new)
    if any(re.search(r"\brows? \d", remark) for remark in remarks):
        remarks.append("Rows are numbered as a spreadsheet shows them, so the header counts.")

    unshown = {"rows": lambda: _numbered(_rows(fit, frame), every), "curves": lambda: _curves(fit, level)}
    facts = _facts(fit, frame, request)
    findings = Findings(
        title=f"Regression of {', '.join(map(str, fit.responses))}",
        facts=facts,
        tables=found,
        remarks=remarks,
        export=found[export] if export in found else unshown[export](),
        answer=wording.answer(fit, found, level, facts.get("baseline_levels", {})),
        plots=figures.plots(fit, frame, level),
        definitions=wording.definitions(fit, found),
        labels=wording.labels(fit, found, level),
        shown=wording.shown(fit, found),
    )
    return Analysis(fit, findings)


def _read(request: Request) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The model's columns, and the arguments that describe it to the library."""
    given = [request.responses, request.linear, request.smooth, request.categorical]
    expect = [part for names in given for name in names for part in {name, *name.split(",")}]
    expect += _names_in(request.formula or "")
    table = request.read(request.file, expect)
    responses, linear, smooth, categorical = (_split(table, names) for names in given)
    group = [request.group] if request.group else []
    if request.formula is None:
        if not responses:
            raise InputError(
                "Name a column to explain with --response, or give a --formula. The columns are "
                f"{listing(table.columns, 20)}."
            )
        linear += [name for name in categorical if name not in linear]
        names, terms = [*responses, *linear, *smooth], linear
        _refuse_repeats(table, names)
    else:
        usable = [name for name in table.columns if name not in map(table.require, group)]
        names = [str(name) for name in specify(usable, responses, linear, smooth, request.formula).columns]
        terms = [name for name in names if name not in _names_in(request.formula.partition("~")[0])]

    categories = {table.require(name) for name in categorical}
    columns: dict[str, Any] = {name: table.labels(name, allow_blank=True) for name in group}
    for name in names:
        if table.require(name) in categories:
            columns[name] = _categories(table, name)
        elif table.is_date(name):
            columns[name] = table.dates(name, allow_blank=True)
        elif name in responses + smooth or table.is_numeric(name):
            try:
                columns[name] = table.numbers(name, allow_blank=True)
            except InputError as error:
                if name not in terms:
                    raise
                raise InputError(f"{error} If the column holds labels, name it with --categorical.") from None
        else:
            columns[name] = _categories(table, name)
            levels = columns[name].categories.astype(str)
            if len(levels) and levels.str.fullmatch(_LOOSE_DATE).all():
                raise InputError(
                    f"Column {name!r} holds dates such as {levels[0]!r}. Write them as 2024-03-01 to count "
                    "them as time, or name the column with --categorical."
                )
    model = {"responses": responses, "linear": linear, "smooth": smooth, "formula": request.formula}
    return pd.DataFrame(columns, table.lines), model | {"errors": request.errors.strip().lower()}


def _names_in(formula: str) -> list[str]:
    return [name.strip("`") for name in re.findall(r"`[^`]*`|[^\W\d][\w.]*(?![\w.(])", formula)]


def _read_new(file: str, request: Request, known: pd.DataFrame) -> pd.DataFrame:
    """The rows to predict: the terms read as in the fit, and every other column as text."""
    table = tables.read(file, expect=list(known.columns), decimal=request.decimal, sep=request.sep)
    spelling = {table.require(name): name for name in known.columns}
    readers: dict[str, Any] = {"f": table.numbers, "M": table.dates, "O": partial(table.labels, exact=True)}
    columns: dict[str, Any] = {}
    for column in filter(lambda name: table.columns.count(name) == 1, table.columns):
        kind = known[spelling[column]].dtype.kind if column in spelling else "O"
        columns[spelling.get(column, column)] = readers[kind](column, allow_blank=True)
    return pd.DataFrame(columns, table.lines)


def _numbered(rows: pd.DataFrame, every: pd.Index) -> pd.DataFrame:
    """``row`` becomes the place among ``every`` row of data, and the spreadsheet's number goes last."""
    return rows.assign(row=every.get_indexer(pd.Index(rows["row"])) + 1, spreadsheet_row=rows["row"])


def _split(table: tables.Table, names: list[str]) -> list[str]:
    """The names as the user spelt them. A comma separates names, unless it is part of one."""
    return [part.strip() for name in names for part in ([name] if table.find(name) else name.split(","))]


def _refuse_repeats(table: tables.Table, names: list[str]) -> None:
    columns = [table.require(name) for name in names]
    if repeated := sorted({column for column in columns if columns.count(column) > 1}):
        raise InputError(f"Column {listing(repeated)} is named more than once. Give each column one role.")


def _chosen_export(request: Request, fit: regression.Fit) -> str:
    export = request.export or ("predictions" if request.predict else "coefficients")
    if export not in EXPORTS:
        raise InputError(f"--export must be one of {listing(EXPORTS)}, not {export!r}.")
    if (export == "curves" and fit.knots.empty) or (export == "predictions" and not request.predict):
        raise InputError(f"--export {export} needs {'a smooth term' if export == 'curves' else '--predict'}.")
    return export


def _categories(table: tables.Table, name: str) -> pd.Categorical:
    """Labels in alphabetical order, except that codes go by size: 2 before 10."""
    labels = pd.Categorical(table.labels(name, allow_blank=True))
    sizes = pd.to_numeric(pd.Series(labels.categories, dtype=object), errors="coerce").to_numpy(float)
    return labels.reorder_categories(labels.categories[np.argsort(sizes, kind="stable")])


def _facts(fit: regression.Fit, frame: pd.DataFrame, request: Request) -> dict[str, Any]:
    facts: dict[str, Any] = {"formula": request.formula} if request.formula else {}
    facts |= {"rows_used": len(fit.used), "rows_dropped": len(fit.dropped)}
    if request.group:
        facts["groups"] = frame[request.group].nunique()
    facts["errors"] = fit.errors
    if fit.errors != "normal" and fit.exact != fit.responses:
        facts["degrees_of_freedom" if fit.errors == "t" else "tail_parameter"] = fit.tail
    facts["level"] = request.level
    optional = {
        "baseline_levels": _baselines(fit, frame),
        "noise_changes_with": fit.noise_terms,
        "exact_fit": fit.exact,
    }
    return facts | {key: value for key, value in optional.items() if value}


def _baselines(fit: regression.Fit, frame: pd.DataFrame) -> dict[Any, Any]:
    """The first level of each category whose other levels are compared with it."""
    terms, found = set(fit.coefficients.index), {}
    for name, values in frame[fit.inputs].items():
        lowest = values.drop_duplicates().sort_values().head(2)
        levels = [f"{level:.15g}" if isinstance(level, float) else level for level in lowest]
        if terms & {f"{name}[{levels[-1]}]", f"C({name})[{levels[-1]}]"}:
            found[name] = levels[0]
    return found


def _tables(fit: regression.Fit, every: pd.Index, level: float) -> dict[str, pd.DataFrame]:
    found = {"coefficients": fit.summary(level)}
    if fit.skewed:
        found["mean_coefficients"] = fit.summary(level, target="mean")
    if not fit.knots.empty:
        found["smooth_terms"] = pd.concat([fit.flexibility, fit.log_bayes_factor], axis=1).reset_index(
            names="term"
        )
    if fit.errors != "normal":
        lightest = fit.weights[fit.weights < regression.LOW_WEIGHT].round(9).nsmallest(OUTLIERS_SHOWN)
        found["least_weights"] = _numbered(
            fit.weights[lightest.index].rename_axis("row").reset_index(), every
        )
    return found


def _predictions(fit: regression.Fit, new: pd.DataFrame, level: float) -> pd.DataFrame:
    """Each prediction beside its row's own columns, which are renamed if they clash with ours."""
    predictions = _numbered(fit.predict_interval(new, level), new.index)
    own = new.rename(columns=lambda name: f"{name} (input)" if name in predictions else name)
    return predictions.join(own, on="spreadsheet_row")


def _rows(fit: regression.Fit, frame: pd.DataFrame) -> pd.DataFrame:
    wide = {"observed": fit.observed, "fitted": fit.fitted, "residual": fit.residuals}
    wide["fitted_mean"] = fit.predict(frame, target="mean")
    rows = pd.DataFrame({name: values.stack() for name, values in wide.items()})
    by_row = pd.concat([fit.weights, fit.leverage, fit.noise], axis=1)
    rows = rows.reset_index(names=["row", "response"]).join(by_row, on="row")
    return rows[[*rows.columns.drop("fitted_mean"), "fitted_mean"]]


def _curves(fit: regression.Fit, level: float) -> pd.DataFrame:
    curves = {term: fit.curve(term, level) for term in fit.flexibility.index}
    return pd.concat(curves, names=["term"]).reset_index("term").reset_index(drop=True)
