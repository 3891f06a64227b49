"""What each command's summary and report say and draw."""

import base64
import io
import json
import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from calibayes.analysis import report
from calibayes.analysis.findings import Plot
from calibayes.errors import InputError
from calibayes.plots.style import subplots

EVERY_TOOL = pytest.mark.parametrize("tool", ["lomax", "errorfn", "regress", "fdr", "call", "audit"])
X, NOISE = np.random.default_rng(1).normal(size=(2, 200))
LINE = {"responses": ["y"], "linear": ["x"]}


def words(findings):
    """The summary on one line."""
    return " ".join(findings.to_text().split())


def tick_labels(axis):
    low, high = sorted(axis.get_view_interval())
    ticks = [tick for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]
    return [tick.label1 for tick in ticks if tick.label1.get_text() and tick.label1.get_visible()]


@EVERY_TOOL
def test_the_answer_is_short_and_nothing_reads_as_code(awkward_findings, tool):
    findings = awkward_findings(tool)
    assert 2 <= len(re.findall(r"\.(?: |$)", findings.answer)) <= 3
    assert not re.findall(r"\b[a-z]+_[a-z]+\b|\^|\bnan\b|\bnone\n", findings.to_text())


@EVERY_TOOL
def test_figures_are_legible(awkward_findings, tool):
    for figure in map(report.drawn, awkward_findings(tool).plots):
        figure.draw_without_rendering()
        names = [text for ax in figure.axes for text in (ax.xaxis.label, ax.yaxis.label, *ax.texts)]
        for part in [*figure.legends, *filter(lambda text: text.get_text(), names)]:
            assert all(
                figure.bbox.padded(1).contains(*corner) for corner in part.get_window_extent().corners()
            )
        for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
            labels = tick_labels(axis)
            assert len({label.get_text() for label in labels}) == len(labels) != 1
            assert not any(a.get_window_extent().overlaps(b.get_window_extent()) for a, b in pairwise(labels))
            assert not axis.get_offset_text().get_text()


@pytest.mark.parametrize(
    ("scale", "limits", "labels"),
    [
        ("log", (5e3, 2e7), "10⁴ 10⁵ 10⁶ 10⁷"),
        ("log", (0.05, 2e3), "0.1 1 10 100 1000"),
        ("linear", (999.985, 1000.015), "999.99 1000 1000.01"),
        ("linear", (-3e-9, 3e-9), "−2×10⁻⁹ 0 2×10⁻⁹"),
    ],
)
def test_an_axis_has_one_notation(scale, limits, labels):
    figure, ax = subplots()
    ax.locator_params(nbins=4)
    ax.set(xlim=limits, **{"xscale": scale} if scale == "log" else {})
    report.drawn(Plot(lambda: figure, "", "")).draw_without_rendering()
    assert " ".join(label.get_text() for label in tick_labels(ax.xaxis)) == labels


def test_lomax_panels_share_an_axis_and_its_labels_are_for_readers(awkward_findings):
    findings = awkward_findings("lomax")
    assert len({(ax.get_xscale(), ax.get_xlim()) for ax in findings.plots[0].draw().axes}) == 1
    assert findings.answer.startswith("The chance of a value above 25,000,000,000 is")
    assert not re.search("25000000000|censored|sigma", findings.to_text())
    content = json.loads("".join(findings.json_pieces()))
    assert (content["risk"][1]["quantity"], content["tail"][0]["parameter"]) == (
        "chance above 25000000000",
        "xi",
    )


def test_a_column_that_never_varies_by_design_is_not_shown(analyse):
    assert "group" not in analyse("lomax", {"value": np.exp(X)}).to_text()
    assert "response" not in analyse("regress", {"y": X + NOISE, "x": X}, **LINE).to_text()


def test_regress_names_a_row_as_a_refusal_does_and_programs_keep_their_numbers(analyse):
    def file(cell):
        rows = [
            f"{cell if place == 9 else y},{x}" for place, (y, x) in enumerate(zip(X + NOISE, X, strict=True))
        ]
        return "\n".join(["A title", "", "y,x", *rows[:4], "", *rows[4:]])

    with pytest.raises(InputError, match="row 14,"):
        analyse("regress", file("oops"), **LINE)
    assert "(row 14)" in words(analyse("regress", file(""), **LINE))
    findings = analyse("regress", file(99), **LINE, export="rows")
    assert re.search(r"\(rows? 14\b", words(findings)) and "spreadsheet row weight 14 " in words(findings)
    assert findings.export["row"].tolist() == list(range(1, 201))
    lightest = json.loads("".join(findings.json_pieces()))["least_weights"][0]
    assert (lightest["row"], lightest["spreadsheet_row"]) == (10, 14)


def test_regress_counts_the_rows_that_have_weight_and_defines_weight_only_then(analyse):
    clean = analyse("regress", {"y": 2 * X + NOISE, "x": X}, **LINE)
    assert "rests on 200 rows." in clean.answer
    assert "weight" not in (clean.to_text() + str(clean.definitions)).lower()
    spoilt = analyse(
        "regress", {"y": np.r_[(2 * X + NOISE)[:199], np.nan], "x": np.r_[[12] * 8, X[8:]]}, **LINE
    )
    assert "rests on 191 of the 200 rows" in spoilt.answer and "Weight" in spoilt.definitions


def test_regress_tells_where_a_curve_turns_and_how_sure_it_is(analyse):
    findings = analyse("regress", {"y": (X - 0.5) ** 2 + NOISE / 10, "x": X}, responses=["y"], smooth=["x"])
    assert float(re.search(r"near (\S+) give the lowest", findings.answer)[1]) == pytest.approx(0.5, abs=0.15)
    assert "log Bayes factor" in words(findings) and "over 1000 to 1" in words(findings)


def test_a_prediction_is_shown_once_beside_the_users_own_names(analyse, tmp_path):
    (new := tmp_path / "new.csv").write_text("x,part_no,part_no_se\n1,a,b\n")
    findings = analyse("regress", {"y": X + NOISE, "x": X}, **LINE, predict=str(new))
    assert "row estimate lower 95% upper 95% mean x part_no part_no_se 2 " in words(findings)
    assert findings.export[["row", "typical"]].to_numpy().tolist() == [[1, findings.export["estimate"][0]]]


@pytest.mark.parametrize("model", [{"responses": ["y"], "linear": ["ward"]}, {"formula": "y ~ C(ward)"}])
def test_labels_that_are_mostly_digits_get_a_hint_that_works(analyse, model):
    columns = {"y": NOISE, "ward": ["1", "2", "3", "3b"] * 50}
    with pytest.raises(InputError, match=r"'3b' is not a number.*--categorical"):
        analyse("regress", columns, **model)
    assert len(analyse("regress", columns, **model, categorical=["ward"]).export) == 4
    with pytest.raises(InputError, match=r"like this\.$"):
        analyse("regress", columns, formula="ward ~ y")


def test_errorfn_names_a_loss_in_words_and_draws_the_fault_first(analyse):
    findings = analyse("errorfn", {"value": NOISE / 2 + np.sign(X) * 3}, loss="squared-error")
    assert "squared_error" not in findings.to_text() and findings.facts["loss"] == "squared_error"
    assert "histogram" in findings.plots[0].alt
    assert "too few" in analyse("errorfn", {"value": NOISE[:3]}).answer


def test_fdr_without_calls_has_no_table_of_zeros(analyse):
    findings = analyse("fdr", {"z": NOISE})
    assert list(findings.readable_tables()) == ["leading_tests"]
    assert "q-value" not in findings.answer and "called" not in findings.to_text()
    assert len(json.loads("".join(findings.json_pieces()))["calls_by_threshold"]) == 4


def test_fdr_gives_one_interval_in_the_answer_and_the_table_and_every_call_in_the_page(analyse):
    rng = np.random.default_rng(0)
    findings = analyse("fdr", {"z": np.r_[rng.normal(size=100_000), rng.normal(5, size=25_000)]})
    interval = re.search(r"95% interval (.+?)\)", findings.answer)[1]
    assert "95% interval of the share" in words(findings) and f"{interval} The calls" in words(findings)
    link = BeautifulSoup(report.page(findings, {}), "html.parser").select("a[download]")[1]["href"]
    saved = pd.read_csv(io.BytesIO(base64.b64decode(link.split(",")[1])))
    assert len(saved) == findings.export["called"].sum() > 20_000


def test_an_audit_of_many_methods_opens_with_the_count_and_keeps_each_verdict(awkward_findings):
    findings = awkward_findings("audit")
    assert "of 10 cases" in findings.answer
    assert findings.remarks[0].count("Commercial property") == 5
