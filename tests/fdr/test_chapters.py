"""The chapters' checks fail when the method is broken, and their wording follows their results."""

import pytest

from calibayes import fdr
from calibayes.book import Chapter, ClaimFailure
from calibayes.fdr import model

SMALL = {"replications": 1, "noise_replications": 1, "splits": 1, "sizes": [200], "thresholds": [0.2]}


@pytest.fixture
def failed_claim(run_chapter):
    def run(chapter, **parameters):
        with pytest.raises(ClaimFailure) as failure:
            run_chapter(f"mutations/{chapter}", **parameters)
        return failure.value.claim_id

    return run


@pytest.mark.parametrize(
    ("chapter", "parameters", "claim"),
    [
        ("fdr_in_practice", {}, "mutations-fdr-golub-tail-areas"),
        ("safe_fdr", SMALL, "mutations-fdr-recovery"),
    ],
)
def test_local_rates_that_are_too_low(failed_claim, monkeypatch, chapter, parameters, claim):
    sound = model.Model.lfdr
    monkeypatch.setattr(model.Model, "lfdr", lambda self, scores: 0.8 * sound(self, scores))
    assert failed_claim(chapter, **parameters) == claim


def test_pvalues_that_make_bursts(failed_claim, monkeypatch):
    sound = fdr.fit_pvalues
    monkeypatch.setattr(fdr, "fit_pvalues", lambda p: sound(p**2))
    assert failed_claim("safe_fdr", **SMALL | {"splits": 100}) == "mutations-fdr-real-noise"


@pytest.mark.parametrize(("replications", "words"), [(3, "cannot rule out"), (100, "not chance")])
def test_few_shuffles_decide_nothing(run_chapter, monkeypatch, replications, words):
    written = []
    monkeypatch.setattr(Chapter, "write", lambda self, text: written.append(text))
    run_chapter("mutations/microarrays", replications=replications)
    assert words in written[-1]


def test_a_run_that_falls_short_says_so(run_chapter, monkeypatch):
    answers = []
    monkeypatch.setattr(Chapter, "answer", lambda self, text: answers.append(text))
    run_chapter("mutations/safe_fdr", **SMALL | {"size": 200})
    assert answers[0].startswith("Not on every count")
