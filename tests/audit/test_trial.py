import pkgutil

import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

from calibayes import trial
from calibayes.book import ClaimFailure


def cells(*achieved, measure="coverage", nominal=0.95, count=200, **columns):
    shares = pd.Series(achieved, dtype=float)
    usual = {"task": "a task", "departure": "none", "routine": "a routine", "ours": True, "measure": measure}
    errors = {"achieved_se": (shares * (1 - shares) / count) ** 0.5, "sharpness": 1.0, "sharpness_se": 0.1}
    return pd.DataFrame(
        usual | errors | {"nominal": nominal, "achieved": shares, "replications": count} | columns
    )


def test_verdicts_follow_wilsons_bounds():
    table = trial.judged(cells(1, 0.95, 0.92, 0.85, 0))
    assert table["verdict"].tolist() == ["holds", "holds", "undecided", "fails", "fails"]
    lower, upper = proportion_confint([0, 10, 16, 30, 200], 200, method="wilson")
    assert [*table["lower"], *table["upper"]] == pytest.approx([*lower, *upper], abs=5e-4)


def test_an_error_rate_is_judged_by_its_own_standard_error():
    rates = {"measure": "error rate", "nominal": 0.1, "count": 20}
    table = trial.judged(cells(0.16, 0.16, 0.1, 0, achieved_se=[0.005, 0.05, 0.01, 0], **rates))
    assert table["verdict"].tolist() == ["fails", "undecided", "holds", "holds"]
    assert trial.judged(cells(1, count=5))["verdict"][0] == "undecided"


@pytest.fixture
def answer_with(run_chapter, monkeypatch):
    def run(without_departure, with_departure):
        ours = cells(without_departure, with_departure, departure=["none", "outliers"])
        table = trial.judged(pd.concat([ours, ours.assign(ours=False, routine="a peer")], ignore_index=True))
        peer = ours.assign(routine="χ² interval", sharpness=0.4)
        answers = []
        monkeypatch.setattr(trial, "judged", lambda rows: table)
        for module in pkgutil.iter_modules(trial.__path__):
            monkeypatch.setattr(f"calibayes.trial.{module.name}.rows", lambda *arguments: peer)
        monkeypatch.setattr("calibayes.book.Chapter.answer", lambda self, text: answers.append(text))
        run_chapter("audit/trial")
        return answers[0]

    return run


@pytest.mark.parametrize(
    ("coverage", "words"),
    [(0.96, "Ours do"), (0.92, "None of ours is shown to fail"), (0.7, "“outliers”: it is wrong 30%")],
)
def test_the_answer_follows_the_result(answer_with, coverage, words):
    assert words in answer_with(0.96, coverage)


def test_a_method_that_fails_on_its_own_model_stops_the_build(answer_with):
    with pytest.raises(ClaimFailure, match="no-departure"):
        answer_with(0.8, 0.95)


def test_the_tutorial_notices_bounds_that_ignore_the_repeated_looks(run_chapter, monkeypatch):
    monkeypatch.setattr("calibayes.audit.bounds.RISK", 0.17)
    with pytest.raises(ClaimFailure, match="audit-stopping"):
        run_chapter("audit/tutorial", sizes=[20], chances=[0.02], fits=20)
