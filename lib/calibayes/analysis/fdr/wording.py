"""A false discovery analysis as findings: its answer, tables, figures and definitions."""

from __future__ import annotations

import numpy as np
import pandas as pd

from calibayes import fdr
from calibayes.analysis.findings import Findings, Plot, drawing, few
from calibayes.display import exact
from calibayes.fdr.diagnostics import HeavyTails, UnlikeZScores

DESCRIPTIONS = {"z": "scores", "t": "t statistics", "p": "p-values"}

_FEWEST_LEADING = 10
_Q_VALUE = 0.05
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
    "threshold": "Threshold of the local fdr",
    "missing": "Tests without a value",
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
    leading = _leading(result, tests)
    heading = "The calls" if leading.called.all() else "The strongest tests"
    shown = {
        "calls_by_threshold": _in_words(table[table.calls > 0]),
        "leading_tests": leading if leading.called.nunique() > 1 else leading.drop(columns="called"),
        "missing": missing or None,
        "expected_false_calls": few(chosen.expected_false) if chosen.calls else None,
    }
    return Findings(
        f"False discovery rates from {DESCRIPTIONS[kind]}",
        facts,
        {"calls_by_threshold": table, "leading_tests": leading},
        result.notes,
        tests,
        answer=_answer(result, chosen, len(tests) - missing),
        plots=_plots(result, threshold),
        definitions=_definitions(result),
        labels=_LABELS | {"leading_tests": heading},
        shown=shown,
    )


def _share(share: float) -> str:
    return "below 0.1%" if 0 < share < 0.001 else f"{share:.1%}".replace(".0%", "%")


def _interval(row: pd.Series) -> str:
    """Rounded outwards, so that it holds the share."""
    lower, upper = np.round([1000 * row.fdr_lower, 1000 * row.fdr_upper], 6)
    return f"{np.floor(lower) / 10:g}% to {np.ceil(upper) / 10:g}%"


def _in_words(table: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "local fdr below": table.threshold,
        "calls": table.calls,
        "expected false": table.expected_false.map(few),
        "share false": table.fdr.map(_share),
        "95% interval of the share": [_interval(row) for _, row in table.iterrows()],
    }
    return pd.DataFrame(columns)


def _answer(result: fdr.Result, row: pd.Series, count: int) -> str:
    against = f"a local fdr below {exact(row.threshold)}, against {_NULLS[result.null][0]}."
    if row.calls:
        answer = (
            f"{row.calls:,.0f} of {count:,} tests {'has' if row.calls == 1 else 'have'} {against} "
            f"The expected number of false calls among them is {few(row.expected_false)}, and their share is "
            f"{_share(row.fdr)} (95% interval {_interval(row)})."
        )
    else:
        answer = (
            f"Of {count:,} {'test' if count == 1 else 'tests'}, none has {against} "
            "This does not show that there are no effects, only that none stands out."
        )
    if any(isinstance(note, HeavyTails) for note in result.notes):
        return f"Heavy-tailed noise explains these scores as well as signal does. If it is signal: {answer}"
    if (listed := np.count_nonzero(result.qvalue <= _Q_VALUE)) not in (0, row.calls):
        answer += f" A q-value of at most {_Q_VALUE} would call {listed:,} instead."
    elif any(isinstance(note, UnlikeZScores) for note in result.notes):
        answer += " That null is not N(0, 1), and a remark below gives the calls against both."
    return answer


def _leading(result: fdr.Result, tests: pd.DataFrame) -> pd.DataFrame:
    """All the calls, or the few strongest tests. Among equal rates, the furthest from the null is first."""
    count = max(int(tests.called.sum()), _FEWEST_LEADING)
    lfdr = tests.lfdr.dropna()
    rows = lfdr.index[lfdr <= lfdr.nsmallest(count).max()].to_numpy()
    scores = result.scores[rows]
    weakness = scores if result.null == "uniform" else -np.abs(scores - result.null_centre)
    return tests.iloc[rows[np.lexsort((weakness, result.lfdr[rows]))[:count]]]


def _plots(result: fdr.Result, threshold: float) -> list[Plot]:
    fit = Plot(
        drawing("fdr", "overview", result, threshold),
        "Above, the histogram and the fit: what stands over the dashed curve is signal. Below, the local "
        "fdr: tests under the dotted line are called. The most extreme values may lie outside the picture.",
        "A histogram of the tests with the fitted density and the nulls' part of it, above the local fdr.",
    )
    growth = Plot(
        drawing("fdr", "discoveries", result, threshold),
        "What another threshold would give. Raise it if a missed effect costs more than a wasted follow-up.",
        "The number of calls and the expected number of false calls against the threshold on the local fdr.",
    )
    return [fit, growth] if np.any(result.lfdr < max(0.5, threshold)) else [fit]


def _definitions(result: fdr.Result) -> dict[str, str]:
    return {
        "Local fdr": "The probability that a test is null (has no effect behind it), given its value. "
        "A test is called if this is below the threshold.",
        "q-value": "The share of false calls to expect in the shortest list that includes the test.",
        f"{result.null.capitalize()} null": _NULLS[result.null][1],
        "Null proportion": "The share of the tests that are null, or too close to null to tell.",
    }
