"""From a user's study to findings, and to the exit status that they earn."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from calibayes.analysis.audit.script import audits_of
from calibayes.analysis.findings import Findings, Plot, drawing
from calibayes.audit import RISK, Audit, CoverageAudit, WorstCase
from calibayes.audit.result import CALIBRATED, UNDECIDED, counted
from calibayes.errors import listing
from calibayes.simulate import configure

#: Exit statuses. The command line uses 1 for an error and 2 for wrong options.
PASSED, FAILED, OPEN = 0, 3, 4
_MOST_DOTS, _MOST_PANELS, _MOST_METHODS = 40, 8, 3


@dataclass(frozen=True)
class Request:
    """The options of ``calibayes audit``."""

    file: str
    allow: tuple[str, ...] = ()
    jobs: int | None = None
    scheduler: str | None = None
    checkpoints: str | None = None


def run(request: Request) -> Findings:
    with configure(jobs=request.jobs, scheduler=request.scheduler, checkpoints=request.checkpoints):
        audits = audits_of(request.file)
    return findings_of(audits, f"Audit of {Path(request.file).name}", request.allow)


def findings_of(audits: Mapping[str, Audit], title: str, allow: Collection[str] = ()) -> Findings:
    """The findings of one or several audits. A verdict in ``allow`` does not count against ``passed``."""
    summaries = {name: audit.summary() for name, audit in audits.items()}
    export = pd.concat(summaries.values(), ignore_index=True)
    prefixes = {name: f"In {name!r}: " if len(audits) > 1 else "" for name in audits}
    if len(audits) > 1:
        names = [name for name, summary in summaries.items() for _ in range(len(summary))]
        export.insert(0, "audit", names)
    against = set(export["verdict"]) - {CALIBRATED, *allow}
    status = FAILED if against - {UNDECIDED} else OPEN if against else PASSED
    keys = {name: f"verdicts_of_{name}" if len(audits) > 1 else "verdicts" for name in audits}
    tables = {keys[name]: _for_reading(summary) for name, summary in summaries.items()}
    answers = [prefixes[name] + audit.answer for name, audit in audits.items()]
    notes = [type(note)(prefixes[name] + note) for name, audit in audits.items() for note in audit.notes]
    brief = len(audits) == 1 and export["method"].nunique() <= _MOST_METHODS
    labels, shown = {}, {}
    for name, key in keys.items():
        methods, idle = tables[key]["method"].unique(), ["failures"] * (not tables[key]["failures"].any())
        labels[key] = prefixes[name] + "Verdicts" + f" on {listing(methods)}" * (len(methods) == 1)
        shown[key] = tables[key].drop(columns=idle + ["method"] * (len(methods) == 1))
    return Findings(
        title=title,
        answer=answers[0] if brief else _overview(export),
        facts={"passed": status == PASSED, "exit_status": status},
        tables=tables,
        remarks=notes if brief else answers + notes,
        export=export,
        plots=[_plot(audit, prefixes[name]) for name, audit in audits.items()],
        definitions=_definitions(audits.values()),
        labels=labels,
        shown=shown,
    )


def _overview(rows: pd.DataFrame) -> str:
    """The answer, when a sentence for each audit and method would be too many."""
    wrong = rows.loc[~rows["verdict"].isin([CALIBRATED, UNDECIDED]), "method"].unique()
    faults = f"The faults are in {listing(wrong, _MOST_METHODS)}" if len(wrong) else "No fault was found"
    return f"The verdict is {counted(rows['verdict'])}. {faults}."


def _for_reading(summary: pd.DataFrame) -> pd.DataFrame:
    """The verdict stands beside the case, where a narrow screen still shows it."""
    table = summary.drop(columns=["verdict", "coverage_se", "width_se"], errors="ignore")
    table.insert(table.columns.get_loc("replications"), "verdict", summary["verdict"])
    return table


def _plot(audit: Audit, prefix: str) -> Plot:
    if isinstance(audit, WorstCase):
        return Plot(
            drawing("audit", "search", audit),
            f"{prefix}The settings that were tried, with larger dots for more fits, and the coverage at the "
            f"worst on fresh draws. The band is {audit.accepted}.",
            "Coverage against each setting, with the confirmed worst case marked.",
        )
    rows, most = len(audit.summary()), _MOST_DOTS if isinstance(audit, CoverageAudit) else _MOST_PANELS
    selection = f" These are the {most} worst of {rows:,} rows." if rows > most else ""
    if isinstance(audit, CoverageAudit):
        return Plot(
            drawing("audit", "coverage", audit, most),
            f"{prefix}Coverage with its bounds. The band is {audit.accepted}.{selection}",
            "A dot and a line for each method and setting, beside the band of coverages that count as right.",
        )
    return Plot(
        drawing("audit", "ranks", audit, most),
        f"{prefix}The share of ranks below each point, less the share expected. A right posterior stays in "
        f"the band. A hump or a trough means bias, and a wave means the wrong width.{selection}",
        "A curve and an oval band for each method and quantity.",
    )


def _definitions(audits: Collection[Audit]) -> dict[str, str]:
    intervals = [audit for audit in audits if isinstance(audit, CoverageAudit)]
    terms: dict[str, str] = {}
    if intervals:
        accepted = " or ".join(dict.fromkeys(audit.accepted for audit in intervals))
        terms |= {
            "Coverage": "The share of simulated data sets whose interval held the truth. Its bounds hold "
            f"for all rows of an audit at once, with probability {1 - RISK:.0%}, even if some stopped early.",
            "Verdict on coverage": f"Calibrated if the bounds lie within {accepted}, too narrow if they lie "
            "below, too wide if they lie above, and otherwise undecided.",
            "Below, above": "The shares in which the truth lay below and above the interval.",
            "Width": "The mean width of the intervals.",
        }
    if len(intervals) < len(audits):
        terms |= {
            "Verdict on ranks": "Calibrated if the truth's ranks among the posterior draws stay in their "
            f"band, as right posteriors all do with probability {1 - RISK:.0%}. If not, the clearest fault.",
            "Draws": "How many draws of a fit were kept after thinning, on average.",
            "Bias": "About how many of its standard deviations the posterior lies above the truth.",
            "Spread": "About how wide the posterior is, as a multiple of the right width.",
        }
    return terms
