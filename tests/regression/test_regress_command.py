"""``calibayes regress``: its options, its remarks and its report."""

import json

import numpy as np
import pandas as pd
import pytest

from calibayes import data, regression
from calibayes.analysis.regress import Request, run
from calibayes.errors import InputError

CARS = {"responses": ["cty,hwy"], "linear": ["year", "drv"], "smooth": ["displ"]}
SIMULATED = {"responses": ["y1"], "linear": ["x1", "x2"], "smooth": ["t"]}

pytestmark = pytest.mark.filterwarnings("ignore::calibayes.errors.CalibrationWarning")


@pytest.fixture
def save(tmp_path):
    def write(frame, name="data.csv", **options):
        frame.to_csv(tmp_path / name, index=False, **options)
        return str(tmp_path / name)

    return write


def test_the_command_gives_the_librarys_answer(calibayes, tmp_path):
    options = "--response cty,hwy --linear year,drv --smooth displ --json --out fit.csv"
    answer = json.loads(calibayes("regress", "bundled:mpg", *options.split()).stdout)
    fit = regression.fit(data.load("mpg"), ["cty", "hwy"], ["year", "drv"], ["displ"])
    pd.testing.assert_frame_equal(pd.DataFrame(answer["coefficients"]), fit.summary())
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "fit.csv"), fit.summary())
    assert answer["degrees_of_freedom"] == pytest.approx(fit.tail)


def test_the_answer_says_where_an_interacting_effect_holds():
    findings = run(Request("bundled:chick_weight", formula="weight ~ Time * C(Diet)")).findings
    assert findings.answer.startswith("With Diet = 1, each unit of 'Time'")
    assert "The interaction Time:C(Diet)[3] changes" in findings.answer
    assert findings.facts["baseline_levels"] == {"Diet": "1"}


def test_a_report_keeps_names_as_text_and_leaves_our_example_out(calibayes, save, tmp_path):
    names = {"y1": "<b>cost</b> $_$", "t": "{{ cars }}, $x^$"}
    file = save(regression.simulate_rows(80, rng=1).assign(flat=1).rename(columns=names))
    options = ["--response", names["y1"], "--response", "y2,flat", "--smooth", names["t"]]
    calibayes("regress", file, *options, "--report", "fit.html")
    page = (tmp_path / "fit.html").read_text("utf-8")
    assert "&lt;b&gt;cost" in page and "<b>cost" not in page and page.count("<img") == 2
    assert "is exact" in page and "diesel" not in page


def test_a_european_file_gives_the_same_json(save):
    file = save(data.load("mpg").rename(columns=lambda name: f" {name.upper()}"), sep=";", decimal=",")
    assert "".join(run(Request(file, **CARS)).findings.json_pieces()) == "".join(
        run(Request("bundled:mpg", **CARS)).findings.json_pieces()
    )


def test_codes_become_categories_in_order_of_size(save):
    frame = regression.simulate_rows(90, rng=1).assign(site=[10, 2, 33] * 30)
    findings = run(Request(save(frame), ["y1"], categorical=["site"])).findings
    assert findings.export.term.tolist() == ["Intercept", "site[10]", "site[33]"]
    assert findings.facts["baseline_levels"] == {"site": "2"}


def test_predictions_rows_and_curves_can_be_exported(save):
    new = pd.DataFrame({"displ": [2, 9, None], "drv": "4", "year": 2008})
    analysis = run(Request("bundled:mpg", **CARS, predict=save(new)))
    np.testing.assert_allclose(
        analysis.findings.export.estimate, analysis.fit.predict(new).to_numpy().ravel()
    )
    remarks = " ".join(analysis.findings.remarks)
    assert "Predictions for row 3 extend" in remarks and "no prediction for row 4" in remarks
    rows, curves = (
        run(Request("bundled:mpg", **CARS, export=name)).findings.export for name in ("rows", "curves")
    )
    assert rows.observed[rows.response == "hwy"].tolist() == data.load("mpg").hwy.tolist()
    np.testing.assert_allclose(rows.fitted + rows.residual, rows.observed)
    assert curves.value.agg(["min", "max"]).tolist() == pytest.approx([1.6, 7])


@pytest.mark.parametrize(
    ("change", "options", "remark"),
    [
        ({"y1": lambda f: f.y1.mask(f.index == 4)}, {}, "keeps 1 of the 300 rows out of the fit (row 6)"),
        ({"y1": lambda f: f.x1.mask(f.index == 4, 50)}, {}, "'y1' is exact, apart from row 6"),
        ({"x1": lambda f: f.x1.mask(f.index < 3, 12)}, {}, "No weight was given to rows 2, 3, 4"),
        ({"y1": lambda f: f.y1.mask(f.index == 4, 50)}, {"errors": "normal"}, "cannot explain row 6"),
        ({"y1": lambda f: f.y1.mask(f.index % 10 == 0, 50)}, {}, "skewed, with a long upper tail"),
        ({"y1": lambda f: np.exp(f.y1 / 3)}, {}, "The noise changes with"),
        ({"y1": lambda f: (f.y1 > 0) * 1}, {}, "values of 'y1' are the same"),
        ({"y1": lambda f: f.y1 + 100 * np.sign(f.t)}, {"errors": "normal"}, "nearly all of its"),
        ({"x2": lambda f: (f.index == 7) * 1}, {}, "Leverage is high in row 9"),
        ({"y1": lambda f: f.y1 + f.site % 3}, {}, "not independent"),
    ],
)
def test_a_remark_appears_only_when_its_fault_does(save, change, options, remark):
    clean = regression.simulate_rows(300, "normal", rng=1).assign(site=lambda f: f.index // 10)
    for frame, expected in ((clean, False), (clean.assign(**change), True)):
        remarks = run(Request(save(frame), **SIMULATED, **options)).findings.remarks
        assert (remark in " ".join(remarks)) == expected, remarks


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"responses": []}, "--response"),
        ({"responses": ["hwyy"]}, "Did you mean 'hwy'"),
        ({"responses": ["drv"], "linear": []}, "row 2, column 'drv'"),
        ({"linear": ["CTY"]}, "more than once"),
        ({"categorical": ["displ"]}, "more than once"),
        ({"export": "predictions"}, "needs --predict"),
        ({"level": 95}, "between 0 and 1"),
        ({"formula": "hwy ~ displ"}, "not both"),
        ({"responses": [], "linear": [], "smooth": [], "formula": "hwy ~ displl"}, "Did you mean 'displ'"),
        ({"group": "year"}, "three groups"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        run(Request("bundled:mpg", **CARS | options))


def test_a_formula_gives_what_the_lists_do(calibayes):
    answer = calibayes("regress", "bundled:mpg", "--formula", "cty + hwy ~ year + drv + s(displ)", "--json")
    listed = run(Request("bundled:mpg", **CARS)).findings.export
    pd.testing.assert_frame_equal(pd.DataFrame(json.loads(answer.stdout)["coefficients"]), listed)


def test_groups_widen_the_intervals():
    options = {"responses": ["weight"], "linear": ["Time"], "categorical": ["Diet"]}
    alone, grouped = (
        run(Request("bundled:chick_weight", **options, group=g)).findings for g in (None, "Chick")
    )
    widths = [(found.export.upper - found.export.lower)[2] for found in (alone, grouped)]
    assert widths[1] > 2 * widths[0] and grouped.facts["groups"] == 50 and "validation" in grouped.tables


def test_predictions_keep_the_inputs_columns(save):
    new = pd.DataFrame({"id": ["007", "b"], "displ": [2, 3], "drv": "f", "year": 2008, "mean": "x"})
    export = run(Request("bundled:mpg", **CARS, predict=save(new))).findings.export
    assert export["id"].tolist() == ["007", "007", "b", "b"] and export.displ.tolist() == [2, 2, 3, 3]
    assert (export["mean (input)"] == "x").all() and export["mean"].dtype == float


@pytest.mark.parametrize("model", [{"responses": ["y"], "smooth": ["day"]}, {"formula": "y ~ s(day)"}])
def test_dates_are_time_in_days(save, model):
    days = pd.date_range("2024-01-01", periods=90)
    frame = pd.DataFrame({"day": days, "y": np.random.default_rng(0).normal(2 * np.arange(90))})
    findings = run(Request(save(frame), **model, predict=save(frame.tail(1), "new.csv"))).findings
    assert findings.tables["coefficients"].estimate[1] == pytest.approx(2, abs=0.02)
    assert findings.export.estimate[0] == pytest.approx(178, abs=1) and "Each day of 'day'" in findings.answer
    assert "2024-03-30" in "".join(findings.json_pieces()) and all(
        plot.draw().axes for plot in findings.plots
    )


def test_a_drift_is_drawn_and_dropped_rows_have_one_number(save, caplog):
    frame = regression.simulate_rows(200, "normal", rng=1)
    frame["y1"] = (frame.y1 + frame.index / 50).mask(frame.index == 6)
    findings = run(Request(save(frame), **SIMULATED)).findings
    assert "drift" in findings.cautions[0] and findings.plots[-1].draw().axes[0].get_xlabel() == "Row"
    assert "(row 8)" in " ".join(findings.remarks) and "spreadsheet" not in caplog.text


def test_the_typical_payment_is_not_passed_off_as_the_mean(external_data):
    file = str(external_data / "auto_claims.csv")
    findings = run(Request(file, ["PAID"], ["AGE", "GENDER"], predict=file)).findings
    rows = findings.export
    assert rows["mean"].mean() == pytest.approx(1853, rel=0.05) and rows["typical"].mean() < 1100
    assert rows.lower.quantile(0.01) > -100
    assert "typical" in findings.answer and "for the mean" in findings.answer


def test_dates_in_another_form_are_not_taken_for_categories(save):
    file = save(regression.simulate_rows(60, rng=1).assign(day=["01/02/2024", "03/02/2024"] * 30))
    with pytest.raises(InputError, match="Write them as 2024-03-01"):
        run(Request(file, ["y1"], ["day"]))
    assert len(run(Request(file, ["y1"], categorical=["day"])).findings.export) == 2
