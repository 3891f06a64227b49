import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from calibayes import data, errorfn
from calibayes.cli import app
from calibayes.errors import InputError

DENSITY = data.load("cavendish").density.to_numpy()
CAVENDISH = ["bundled:cavendish", "--centre", "5.514"]


def invoke(*arguments):
    return CliRunner().invoke(app, ["errorfn", *map(str, arguments)], catch_exceptions=False)


def answer(*arguments):
    return json.loads(invoke(*arguments, "--json").stdout)


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "data.csv").write_bytes(text.encode())
        return tmp_path / "data.csv"

    return save


def test_cavendish(tmp_path):
    found = answer(*CAVENDISH, "--out", tmp_path / "out.csv")
    assert found["omega"] == pytest.approx(3.0345, abs=5e-5)
    assert errorfn.sigma(found["normal_sigma_interval"]) == pytest.approx([3.9125, 2.3179], abs=5e-5)
    (low, high), (lower, upper) = found["sigma_interval"], found["normal_sigma_interval"]
    assert low < lower < found["sigma"] < upper < high
    assert errorfn.sigma(found["omega_interval"]) == pytest.approx([high, low])
    assert found["model_fits"] is True
    assert pd.read_csv(tmp_path / "out.csv").set_index("loss").estimate["entropy"] == pytest.approx(
        found["omega"]
    )


@pytest.mark.parametrize(
    ("options", "prior"),
    [
        (["--prior", "Half-Normal", "--hyper", 2], errorfn.half_normal(2)),
        (["--elicit", 1, 5], errorfn.elicit(1, 5)),
    ],
)
def test_options_reach_the_library(options, prior):
    found = answer(
        "bundled:cavendish", "--unknown-centre", "--loss", "squared-error", "--level", 0.8, *options
    )
    post = errorfn.fit(DENSITY, prior, centre=None)
    assert [found["omega"], *found["omega_interval"]] == [
        post.estimate("squared_error"),
        *post.robust_interval(0.8),
    ]


def test_a_file_as_people_save_it(saved):
    rows = [f"run {number};{value}".replace(".", ",") for number, value in enumerate(DENSITY)]
    text = "\r\n".join(["\ufeffTorsion balance", "", "Run; density ", *rows[:9], "", *rows[9:]])
    assert answer(saved(text), "--centre", 5.514) == answer(*CAVENDISH)


def test_a_censored_column_is_used(saved):
    found = answer(saved("gap,Censored\n0.1,no\n-0.3,no\n0.2,no\n-0.5,yes\n"))
    assert found["censored"] == 1
    assert found["omega"] == errorfn.fit([0.1, -0.3, 0.2, -0.5], censored=[0, 0, 0, 1]).estimate()


def test_a_mean_far_from_zero_is_reported():
    assert answer("bundled:cavendish")["model_fits"] is False
    text = " ".join(invoke("bundled:cavendish").stdout.split())
    assert "! Caution: The mean error" in text
    assert f"σ = {DENSITY.std(ddof=1):.4g}" in text


def test_autocorrelation_means_that_the_model_does_not_fit():
    found = answer("bundled:morley", "--column", "Speed", "--unknown-centre")
    assert found["model_fits"] is False
    assert "not independent" in found["answer"]
    assert "correlation of 0.54 with the next" in found["cautions"][0]


def test_the_command_says_what_the_library_says():
    assert answer(*CAVENDISH)["remarks"] == list(errorfn.fit(DENSITY, centre=5.514).notes)


def test_a_centre_is_shown_unrounded(saved):
    file = saved("\n".join(["value", *map(str, 1000.025 + errorfn.draw(2000, 30, rng=1))]))
    assert invoke(file, "--centre", 1000.025).stdout.count("1000.025") == 2
    assert re.search(r"Centre +1000\.02[45]\d", invoke(file, "--unknown-centre").stdout)


def test_heavy_tails_and_an_unsuitable_prior_are_reported(saved):
    file = saved("\n".join(["value", *map(str, np.random.default_rng(1).laplace(0, 0.001, 500))]))
    assert "not normal in shape" in answer(file)["remarks"][0]
    file = saved("\n".join(["value", *map(str, (DENSITY - 5.514) / 1000)]))
    remarks = " ".join(answer(file, "--prior", "chi", "--hyper", 2)["remarks"])
    assert "covers it in 0.0% of samples. That is too few" in remarks


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("value\n0\n0\n0\n", [], "all zero"),
        ("value\n0.3\n", ["--loss", "quadratic"], r"quadratic loss does not exist: it needs n \+ c > 2"),
        ("x\n0.3\noops\n0.1\n", [], "row 3.*'oops'"),
        ("x\n0.3\ninf\n0.1\n", [], "row 3"),
        ("a,b\n1,2\n3,4\n", [], "'a', 'b'.*--column"),
        ("value,censored\n1,1\n2,1\n", [], "improper"),
        ("value\n1\n2\n", ["--centre", 1, "--unknown-centre"], "not both"),
        ("value\n1\n2\n", ["--centre", "nan"], "centre must be finite"),
        ("value\n1\n2\n", ["--elicit", 1, 2, "--prior", "chi"], "cannot go with"),
        ("value\n1\n2\n", ["--prior", "gamma"], "unknown prior"),
    ],
)
def test_a_refusal_names_the_cause_and_writes_nothing(saved, tmp_path, text, options, cause):
    with pytest.raises(InputError, match=cause):
        invoke(saved(text), *options, "--out", tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


def test_a_refusal_has_no_traceback(saved):
    command = [sys.executable, "-m", "calibayes", "errorfn", saved("value\n0\n0\n")]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "improper" in result.stderr
    assert "Traceback" not in result.stderr


def test_the_report_speaks_only_of_the_users_data(saved, tmp_path):
    values = [f"{value},{int(value >= 3)}" for value in (2.9, 3, 2.7, 2.8, 2.6, 3, 2.95)]
    file, report = saved("\n".join(["<b>gap</b>,censored", *values])), tmp_path / "report.html"
    found = answer(file, "--column", "<b>gap</b>", "--report", report)
    page = report.read_text(encoding="utf-8")
    assert f"ω = {found['omega']:.3g}" in page
    assert "is far from zero" in page
    assert page.count("data:image/png") == 2
    assert "Cavendish" not in page
    assert "<b>gap" not in page
