"""The chapters on Klaus's slides must notice a wrong library, and survive any valid parameters."""

from dataclasses import replace

import numpy as np
import pytest

from calibayes import fdr
from calibayes.book import ClaimFailure
from calibayes.papers.klaus2012 import slides, slides_fit, slides_null
from calibayes.papers.klaus2012.slides_null import LogitNormal

# Each fault takes the right function, followed by its arguments.
FAULTS = {
    "four-scores": (
        "microarrays",
        fdr,
        "moderated_t",
        lambda right, *groups: replace(right(*groups), prior_df=5.0),
    ),
    "randomized-mixed-depths": (
        "discrete",
        slides_null,
        "randomize",
        lambda _, above, at, rng: above + at / 2,
    ),
    "discrete-not-uniform": (
        "discrete",
        LogitNormal,
        "above",
        lambda right, law, x, n: right(law, x, n) * 0.9,
    ),
    "letters": ("designs", slides, "expected_change", lambda right, *given: -right(*given)),
    "position-variation": ("variation", slides_fit, "baseline", lambda right, x, n: right(x[:1], n[:1])),
    "virus-model": (
        "models",
        slides_fit,
        "fit_noise",
        lambda right, *given: right(*given)._replace(spread=0.13),
    ),
    "tumour-model": (
        "models",
        LogitNormal,
        "given",
        lambda right, law, x, n: replace(right(law, x, n), variance=0.0, third_cumulant=0.0),
    ),
    "effect-size": (
        "results",
        slides,
        "expected_change",
        lambda right, lfdr, *rates: right(1 - lfdr, *rates),
    ),
    "continuous-methods": (
        "conclusions",
        slides_null,
        "randomize",
        lambda _, above, at, rng: np.minimum(above + at, 1),
    ),
}
SETTINGS = {"results": {"replications": 2, "pairs": 2}}


@pytest.mark.parametrize("claim", FAULTS)
def test_a_planted_fault_fails_its_claim(monkeypatch, run_chapter, claim):
    chapter, owner, name, fault = FAULTS[claim]
    right = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: fault(right, *given))
    with pytest.raises(ClaimFailure) as failure:
        run_chapter(f"mutations/{chapter}", profile="quick", **SETTINGS.get(chapter, {}))
    assert failure.value.claim_id == f"mutations-{claim}"


@pytest.mark.parametrize("chapter", ["designs", "discrete", "variation", "models", "conclusions"])
def test_one_replication_fails_no_claim(run_chapter, chapter):
    assert run_chapter(f"mutations/{chapter}", replications=1)["replications"] == 1


def test_the_study_runs_on_the_smallest_settings(run_chapter):
    found = run_chapter("mutations/results", replications=1, pairs=1, noises=[0.0], depth=1, fraction=0.999)
    assert found["study"].fdr.between(0, 1).all()
