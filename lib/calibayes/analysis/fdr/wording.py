"""A false discovery analysis as findings: its answer, tables, figures and definitions."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from calibayes import fdr
from calibayes.analysis.findings import Findings, Plot
from calibayes.display import exact
from calibayes.fdr.diagnostics import HeavyTails

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DESCRIPTIONS = {"z": "scores", "t": "t statistics", "p": "p-values"}

# The leading tests are all the calls, within these bounds.
_FEWEST_LEADING, _MOST_LEADING = 10, 20_000
_NULLS = {
    "empirical": (
        "a null fitted to the scores",
        "The law of a score that has no effect behind it, as fitted.",
    ),
    "theoretical": ("the theoretical null", "A score with no effect behind it is taken to be N(0, 1)."),
    "centred": ("a null put at 0", "A normal law at 0, as wide as the main peak, which was taken as signal."),
    "uniform": ("uniform null p-values", "A p-value with no effect behind it is taken to be uniform."),
}
_LABELS = {
    "calls_by_threshold": "Calls at each threshold of the local fdr",
    "expected_false": "expected false",
    "fdr": "share false",
    "fdr_lower": "95% from",
    "fdr_upper": "to",
    "lfdr": "local fdr",
    "qvalue": "q-value",
}


def findings(result: fdr.Result, tests: pd.DataFrame, kind: str, threshold: float) -> Findings:
    """`tests` has a row for each test, with its name, input, local fdr, q-value and whether it is called."""
    table = result.summary(sorted({0.01, 0.05, 0.1, 0.2, threshold}))
    table = table.drop(columns="estimate").rename(columns={"lower": "fdr_lower", "upper": "fdr_upper"})
    chosen = table[table.threshold == threshold].iloc[0]
    missing = int(np.isnan(result.scores).sum())
    facts: dict[str, object] = {"tests": len(tests) - missing, "missing": missing, "null": result.null}
    if kind != "p":
        facts |= {"null_centre": result.null_centre, "null_width": result.null_width}
    if result.null == "empirical":
        facts["null_skewness"] = result.null_skewness
    facts |= {
        "null_proportion": result.null_proportion,
        "threshold": threshold,
        "calls": int(chosen.calls),
        "expected_false_calls": chosen.expected_false,
    }
    return Findings(
        f"False discovery rates from {DESCRIPTIONS[kind]}",
        facts,
        {"calls_by_threshold": table, "leading_tests": _leading(result, tests)},
        result.notes,
        tests,
        answer=_answer(result, chosen, len(tests) - missing),
        plots=_plots(result, threshold),
        definitions=_definitions(result),
        labels=_LABELS,
    )


def _answer(result: fdr.Result, row: pd.Series, count: int) -> str:
    against = f"a local fdr below {exact(row.threshold)}, against {_NULLS[result.null][0]}."
    if row.calls:
        answer = (
            f"{row.calls:,.0f} of {count:,} tests {'has' if row.calls == 1 else 'have'} {against} "
            f"Expect about {row.expected_false:,.1f} of these calls to be false: {row.fdr:.1%} "
            f"(95% interval {row.fdr_lower:.1%} to {row.fdr_upper:.1%})."
        )
    else:
        answer = (
            f"Of {count:,} {'test' if count == 1 else 'tests'}, none has {against} "
            "This does not show that there are no effects, only that none stands out."
        )
    if any(isinstance(note, HeavyTails) for note in result.notes):
        return f"Heavy-tailed noise explains these scores as well as signal does. If it is signal: {answer}"
    return f"{answer} Tests with a q-value of at most 0.05: {np.count_nonzero(result.qvalue <= 0.05):,}."


def _leading(result: fdr.Result, tests: pd.DataFrame) -> pd.DataFrame:
    """The tests with the least local fdr, and among equals those furthest from the null."""
    count = int(np.clip(tests.called.sum(), _FEWEST_LEADING, _MOST_LEADING))
    lfdr = tests.lfdr.dropna()
    rows = lfdr.index[lfdr <= lfdr.nsmallest(count).max()].to_numpy()
    scores = result.scores[rows]
    weakness = scores if result.null == "uniform" else -np.abs(scores - result.null_centre)
    return tests.iloc[rows[np.lexsort((weakness, result.lfdr[rows]))[:count]]]


def _plots(result: fdr.Result, threshold: float) -> list[Plot]:
    def overview() -> Figure:
        from calibayes.plots import fdr as plots

        return plots.overview(result, threshold)

    def discoveries() -> Figure:
        from calibayes.plots import fdr as plots

        return plots.discoveries(result, threshold)

    fit = Plot(
        overview,
        "Above, the histogram and the fit: what stands over the dashed curve is signal. Below, the local "
        "fdr: tests under the dotted line are called. The most extreme values may lie outside the picture.",
        "A histogram of the tests with the fitted density and the nulls' part of it, above the local fdr.",
    )
    growth = Plot(
        discoveries,
        "What another threshold would give. Raise it if a missed effect costs more than a wasted follow-up.",
        "The number of calls and the expected number of false calls against the threshold on the local fdr.",
    )
    return [fit, growth] if np.any(result.lfdr < max(0.5, threshold)) else [fit]


def _definitions(result: fdr.Result) -> dict[str, str]:
    return {
        "Local fdr": "The probability that a test is null, given its value.",
        "q-value": "The share of false calls to expect in the shortest list that includes the test.",
        f"{result.null.capitalize()} null": _NULLS[result.null][1],
        "Null proportion": "The share of the tests that are null, or too close to null to tell.",
    }
