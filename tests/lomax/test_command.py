import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from calibayes import data, lomax
from calibayes.analysis.lomax import Request, run
from calibayes.cli import app
from calibayes.errors import InputError

DANISH = data.load("danish_excess5")


def invoke(*arguments):
    return CliRunner().invoke(app, ["lomax", *map(str, arguments)], catch_exceptions=False).stdout


def answer(*arguments):
    return json.loads(invoke(*arguments, "--json"))


@pytest.fixture
def save(tmp_path):
    def write(content, **options):
        path = tmp_path / "data.csv"
        if isinstance(content, str):
            path.write_text(content)
        else:
            content.to_csv(path, index=False, **options)
        return path

    return write


def test_the_command_reports_the_librarys_posterior():
    result = answer("bundled:danish_excess5", "--level", 0.9, "--exceed", 50, "--layer", "10:30")
    posterior = lomax.fit({name: rows["value"] for name, rows in DANISH.groupby("group")})
    rows = {(row["quantity"], row["group"]): row for row in result["rows"]}
    assert rows["scale", ""]["upper"] == pytest.approx(posterior.scale.ppf(0.95))
    assert rows["chance above 50", "contents"]["predictive"] == pytest.approx(
        posterior.predictive["contents"].sf(50)
    )
    assert rows["cost of 10 to 30", "building"]["lower"] == pytest.approx(
        posterior.layer_cost(10, 30)["building"].ppf(0.05)
    )


def test_layout_names_and_order_do_not_matter(save):
    clean = answer("bundled:danish_excess5")
    wide = DANISH.assign(row=DANISH.groupby("group").cumcount()).pivot(
        index="row", columns="group", values="value"
    )
    assert answer(save(wide), "--wide") == clean
    assert answer(save(wide), "--value", "contents", "--value", "Building") == clean
    renamed = DANISH.sample(frac=1, random_state=1).set_axis(["Cover", "Loss"], axis=1)
    assert answer(save(renamed, sep=";", decimal=","), "--group", "cover") == clean


def test_a_threshold_gives_the_fit_of_the_excesses_and_counts_the_rest():
    result = answer(
        "bundled:danish_raw_with_zeros", "--threshold", 5, "--only", "building", "--only", "contents"
    )
    expected = answer("bundled:danish_excess5")
    assert [row["median"] for row in result["estimates"]] == pytest.approx(
        [row["median"] for row in expected["estimates"]], rel=1e-5
    )
    assert [row["values"] + row["left_out"] for row in result["groups"]] == [2167, 2167]


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_the_scale_follows_the_unit_and_nothing_else_does(save, unit):
    plain, scaled = (
        answer("bundled:danish_excess5"),
        answer(save(DANISH.assign(value=DANISH["value"] * unit))),
    )
    ratios = [
        new["median"] / old["median"]
        for new, old in zip(scaled["estimates"], plain["estimates"], strict=True)
    ]
    assert ratios == pytest.approx([1 / unit, unit, 1, 1], rel=1e-7)
    assert scaled["remarks"] == plain["remarks"]


def test_a_light_tail_is_fitted_and_said_to_be_light(save):
    result = answer(save("value\n1\n2\n3\n4\n5\n"))
    assert all(0 < row["lower"] < row["upper"] for row in result["estimates"])
    assert "show no heavy tail" in result["remarks"][-1]
    assert "show no heavy tail" in " ".join(answer("bundled:aircondit")["remarks"])
    assert "show no heavy tail" not in invoke("bundled:danish_excess5")


def test_a_bound_beyond_the_float_range_is_null_and_explained(save):
    result = answer(save("value\n1\n5\n"))
    assert result["estimates"][0]["upper"] is None
    assert "beyond the range" in result["remarks"][-1]


def test_a_censored_fit_counts_its_events_in_either_coding(save):
    result = answer("bundled:lossalae")
    assert [(row["events"], row["censored"]) for row in result["groups"]] == [(1500, 0), (1466, 34)]
    claims = data.load("lossalae")
    assert answer(save(claims.assign(closed=1 - claims.pop("censored"))), "--observed", "closed") == result


def test_misfits_are_put_into_words(save):
    generator = np.random.default_rng(1)
    frame = pd.DataFrame({"a": generator.pareto(1, 500), "b": 100 * generator.lognormal(0, 1, 500)})
    remarks = " ".join(answer(save(frame), "--wide")["remarks"])
    assert "strong evidence that the groups do not share a scale" in remarks
    assert "does not describe 'b'" in remarks


def test_many_tiny_groups_get_a_note(save):
    frame = pd.DataFrame(np.random.default_rng(1).pareto(2, (3, 30))).add_prefix("group ")
    remarks = " ".join(answer(save(frame), "--wide")["remarks"])
    assert "small for their number" in remarks


def test_coverage_tests_the_figures_that_were_asked_for():
    options = "--value", "wave", "--threshold", 6.08, "--quantile", 0.999, "--exceed", 9, "--coverage"
    own = answer("bundled:wavesurge", *options, "--replications", 60)
    shared = answer("bundled:wavesurge", *options, "--replications", 20, "--risk", "shared")
    assert [row["quantity"] for row in own["coverage"][::3]] == ["99.9% quantile", "chance above 9", "rate"]
    assert own["cautions"] == []
    assert "99.9% quantile fails more often than it claims" in shared["cautions"][-1]


def test_heavy_censoring_gives_wide_intervals_that_hold_the_truth(save):
    values = np.random.default_rng(3).pareto(1.5, 200)
    result = answer(save(pd.DataFrame({"value": values.clip(max=0.073), "censored": values > 0.073})))
    rows = {row["quantity"]: row for row in result["rows"]}
    for quantity, truth in {"rate": 1, "shape": 1.5, "99% quantile": 100 ** (1 / 1.5) - 1}.items():
        assert rows[quantity]["lower"] < truth < rows[quantity]["upper"]
    assert "rest largely on the prior" in result["remarks"][0]


def test_rainfalls_return_level_needs_no_arithmetic():
    options = "bundled:rain", "--threshold", 30, "--return-period", 100, "--layer", "50:100"
    result = answer(*options, "--per-year", 365)
    assert result == answer(*options, "--years", 17_531 / 365)
    assert result["answer"].startswith(
        "The 100-year level is 110 (95% interval 82.6 to 197). The tail is heavy"
    )
    rows = {row["quantity"]: row["predictive"] for row in result["risk"]}
    assert rows["values a year"] == pytest.approx(152.5 * 365 / 17_531)
    assert rows["cost of 50 to 100 a year"] == pytest.approx(
        rows["cost of 50 to 100"] * rows["values a year"]
    )
    chance = answer("bundled:rain", "--threshold", 30, "--exceed", rows["100-year level"])["risk"][1]
    assert chance["predictive"] * rows["values a year"] == pytest.approx(0.01, rel=1e-4)


def test_deductibles_recover_the_whole_law(save):
    generator = np.random.default_rng(2)
    losses = pd.DataFrame({"value": generator.pareto(2, 8000), "excess": generator.choice([0, 0.5, 2], 8000)})
    seen = save(losses[losses["value"] > losses["excess"]])
    aware, unaware = (
        answer(seen, "--quantile", 0.9, *more)["risk"][0] for more in (["--deductible", "excess"], [])
    )
    assert aware["lower"] < 10**0.5 - 1 < aware["upper"] < unaware["lower"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("value\n3\n0\n-2\n7\n0\n", [], "row 3.*2 zero and 1 negative.*--threshold"),
        ("value\n1\n2\n3\n90\n", ["--threshold", 50], "1 value.*threshold 50.*at least 2"),
        ("value,censored\n1,1\n2,2\n3,1\n", [], "row 3.*'2' should be 1 or 0"),
        ("value,censored\n1,0\n2,\n3,0\n", [], "row 3.*should be 1 or 0"),
        ("value,censored\n1,true\n2,true\n3,true\n", [], "all censored"),
        ("group,value\na,1\na,\na,3\n", [], "row 3.*blank"),
        ("cover,loss\na,1\na,2\n", [], "--value 'loss', and --group 'cover'"),
        ("north,south\n1,2\n5,3\n", [], "each of 'north', 'south' is a group, give --wide"),
        ("year,loss\n" + "".join(f"{2000 + n},{3**n}\n" for n in range(9)), ["--wide"], "'year' counts up"),
        ("a,b\n1,2\n3,4\n", [], "--wide"),
        ("a,b,censored\n1,2,0\n3,4,1\n", ["--wide"], "wide layout"),
        ("a,b\n1,2\n3,4\n", ["--value", "a", "--group", "a"], "two purposes"),
        ("value\n1\n2\n9\n", ["--only", "b"], "no group 'b'"),
        ("value\n1\n2\n9\n", ["--prior", "reference"], "improper"),
        ("value\n1\n2\n9\n", ["--level", 95], "such as 0.95"),
        ("value\n1\n2\n9\n", ["--quantile", 99], "between 0 and 1"),
        ("value,deductible\n5,1\n2,3\n9,1\n", [], "row 3.*value 2 is below its deductible, 3"),
        ("value\n1\n2\n9\n", ["--return-period", 10], "--years"),
        ("value\n1\n2\n9\n", ["--years", 30, "--return-period", 5], "spacing.*once in 10 years"),
        ("value\n1\n2\n9\n", ["--years", -3], "positive number of years"),
        ("value\n1\n2\n9\n", ["--years", 3, "--per-year", 2], "either --years or --per-year"),
        ("value\n1\n2\n9\n", ["--risk", "paper"], "'own' or 'shared'"),
        ("value\n1\n2\n9\n", ["--layer", "5"], "colon"),
        ("value\n1\n2\n9\n", ["--layer", "5:inf"], "finite ends"),
        ("value\n1\n2\n9\n", ["--threshold", 1, "--exceed", 0.5], "above 1"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(save, tmp_path, content, options, message):
    with pytest.raises(InputError, match=message):
        invoke(save(content), *options, "--out", tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("more", [{}, {"years": 10, "return_periods": [100]}, {"risk": "shared"}])
def test_the_figures_take_many_groups_and_odd_labels(save, more):
    generator = np.random.default_rng(1)
    sizes = [2, 3, 9, 12, 15, 20, 80]
    frame = pd.concat(
        pd.DataFrame(
            {
                "group": f"_$\\x {'long ' * 20}{n}$",
                "value": 1e9 * generator.pareto(1, n) * np.geomspace(1, 1e3, n),
            }
        )
        for n in sizes
    )
    figures = [plot.draw() for plot in run(Request(str(save(frame)), **more)).plots]
    for figure in figures:
        figure.draw_without_rendering()
    assert len({ax.get_title("left") for ax in figures[0].axes}) == 6
    assert figures[1].axes[0].get_xlabel() == "place among the fitted values"
    assert figures[2].axes[0].get_xlabel() == "threshold"


def test_the_answer_says_when_it_is_conditional_on_the_threshold():
    rain = "bundled:rain", "--threshold", 30
    assert answer(*rain)["answer"].startswith("Among values above 30, the 99% quantile is")
    assert answer(*rain, "--years", 48, "--return-period", 100)["answer"].startswith("The 100-year level is")
