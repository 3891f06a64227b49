import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from typer.testing import CliRunner

from calibayes import data, fdr
from calibayes.analysis.fdr import Request, run
from calibayes.cli import app
from calibayes.errors import InputError
from calibayes.plots import fdr as plots

Z = fdr.Scenario(0.05).draw(2000, np.random.default_rng(1))[0].round(4)
EVEN = stats.norm.ppf(np.linspace(0.00025, 0.99975, 2000))


@pytest.fixture
def analyse(tmp_path):
    def analyse(columns, **options):
        pd.DataFrame(columns).to_csv(tmp_path / "tests.csv", index=False)
        return run(Request(str(tmp_path / "tests.csv"), **options))

    return analyse


def command(*arguments):
    result = CliRunner().invoke(app, ["fdr", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_the_bundled_scores_equal_a_recomputation():
    golub, bundled = data.load("golub"), data.load("golub_scores")
    test = stats.ttest_ind(golub.filter(like="ALL_"), golub.filter(like="AML_"), axis=1)
    z = np.sign(test.statistic) * stats.norm.isf(test.pvalue / 2)
    assert list(bundled.gene) == list(golub.accession)
    np.testing.assert_allclose(bundled[["t", "z", "p"]].T, [test.statistic, z, test.pvalue], rtol=1e-6)


def test_the_command_gives_the_library_result(tmp_path):
    genes = data.load("golub_scores")
    printed = json.loads(
        command("bundled:golub_scores", "--column", "P", "--json", "--out", tmp_path / "o.csv")
    )
    written, result = pd.read_csv(tmp_path / "o.csv"), fdr.fit_pvalues(genes.p)
    assert list(written.test) == list(genes.gene)
    np.testing.assert_allclose(written[["lfdr", "qvalue"]].T, [result.lfdr, result.qvalue])
    assert printed["calls"] == written.called.sum() == np.sum(result.lfdr < 0.2)
    assert printed["leading_tests"][0]["test"] == genes.gene[genes.p.idxmin()]


def test_t_statistics_give_the_calls_of_their_z_scores():
    from_t = run(Request("bundled:golub_scores", df=36, null="theoretical"))
    from_z = run(Request("bundled:golub_scores", null="theoretical"))
    np.testing.assert_allclose(from_t.result.lfdr, from_z.result.lfdr, atol=1e-4)


def test_a_spreadsheet_dialect_gives_the_same_json(tmp_path):
    frame = pd.DataFrame({"gene": [f"g{number}" for number in range(Z.size)], "z": Z})
    frame.to_csv(tmp_path / "clean.csv", index=False)
    saved = frame.to_csv(index=False, sep=";", decimal=",", header=["Gene", " Z "], lineterminator="\r\n")
    (tmp_path / "saved.csv").write_bytes(f"\ufeffOur screen;\r\n\r\n{saved}".encode())
    assert command(tmp_path / "saved.csv", "--json") == command(tmp_path / "clean.csv", "--json")


@pytest.mark.parametrize(
    ("columns", "null"),
    [
        ({"logFC": Z, "t": Z, "P.Value": stats.norm.sf(Z), "adj.P.Val": 1}, "uniform"),
        ({"id": np.arange(Z.size), "Z-scores": Z}, "empirical"),
        ({"result": stats.norm.sf(Z)}, "uniform"),
        ({"result": Z}, "empirical"),
    ],
)
def test_the_column_and_its_kind_are_recognised(analyse, columns, null):
    assert analyse(columns).result.null == null


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        ({"p": [0.1, 1.2]}, {}, r"row 3, column 'p': 1\.2"),
        ({"result": [*np.linspace(0, 1, 99), 1.2]}, {}, "row 101"),
        ({"a": Z, "b": Z}, {}, "'a', 'b'.*--column"),
        ({"t": Z}, {}, "--df"),
        ({"z": Z}, {"df": 5}, "--df is for t"),
        ({"padj": [0.1, 0.2]}, {}, "adjusted"),
        ({"p": [0.1, 0.2]}, {"null": "empirical"}, "signs"),
        ({"z": Z}, {"threshold": 20}, "--threshold"),
        ({"z": Z}, {"kind": "f"}, "--kind"),
        ({"z": Z}, {"null": "flat"}, "--null"),
    ],
)
def test_refusals_name_the_cause(analyse, columns, options, cause):
    with pytest.raises(InputError, match=cause):
        analyse(columns, **options)


def test_blanks_are_counted_and_keep_their_rows(analyse):
    findings = analyse({"name": list("abcd"), "p": [0.01, None, 0.04, 0.5]}).findings
    assert (findings.facts["tests"], findings.facts["missing"]) == (3, 1)
    np.testing.assert_allclose(findings.export.qvalue, [0.03, np.nan, 0.06, 0.5])


@pytest.mark.parametrize(
    ("columns", "remark"),
    [
        ({"z": 1.5 * Z}, "Against N(0, 1)"),
        ({"z": Z.repeat(5)}, "repeated rows"),
        ({"z": np.r_[EVEN - 1.7, EVEN + 1.7, 30]}, "departs from the fit"),
        ({"z": np.append(Z + 5, Z[:100])}, "taken as signal"),
        ({"p": stats.norm.sf(Z) ** 0.5}, "pile up towards 1"),
        ({"p": stats.norm.sf(Z) ** 3}, "depart from the assumed null"),
        ({"p": [0.03]}, "Benjamini–Hochberg"),
    ],
)
def test_remarks_and_figures_suit_the_data(analyse, columns, remark):
    analysis = analyse(columns)
    assert remark in " ".join(analysis.findings.remarks)
    for ax in plots.overview(analysis.result).axes:
        assert np.isfinite(ax.lines[0].get_ydata()).all()


def test_the_answer_counts_the_calls_and_the_leading_tests_hold_them_all(analyse):
    findings = analyse({"z": np.append(Z[100:], np.linspace(4, 5, 100))}).findings
    calls = findings.export[findings.export.called]
    assert findings.answer.startswith(f"{len(calls)} of 2,000 tests")
    assert list(findings.tables["leading_tests"].lfdr) == sorted(calls.lfdr)
    assert "none has" in analyse({"z": stats.norm.ppf(np.linspace(0.001, 0.999, 500))}).findings.answer


def test_heavy_tails_are_the_first_thing_said(analyse):
    findings = analyse({"z": np.random.default_rng(1).standard_t(4, 3000)}).findings
    assert findings.answer.startswith("Heavy-tailed noise")
    assert "t law" in findings.cautions[0]


def test_the_report_is_about_the_users_data(tmp_path):
    z = np.append([np.inf, np.nan], Z)
    pd.DataFrame({"name": ["<b>first</b>", *range(z.size - 1)], "z": z}).to_csv(
        tmp_path / "z.csv", index=False
    )
    command(tmp_path / "z.csv", "--label", "name", "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;first" in page
    assert page.count("data:image/") >= 2
    assert "leukaemia" not in page
    assert "golub" not in page.lower()


def test_too_many_rows_are_refused(analyse, monkeypatch):
    monkeypatch.setattr("calibayes.analysis.fdr.MOST_ROWS", 1999)
    with pytest.raises(InputError, match="2,000 rows, and the limit"):
        analyse({"z": Z})
