"""The chapters on Klaus's slides must notice a wrong library, and word their answers by their results."""

from dataclasses import replace

import numpy as np
import pytest

from calibayes import fdr
from calibayes.book import ClaimFailure
from calibayes.papers.klaus2012 import slides, slides_fit, slides_null, slides_simulation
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
    "simulators": ("designs", slides_simulation, "_jitter", lambda right, *given: 1.2 * right(*given)),
    "position-variation": ("variation", slides_fit, "baseline", lambda right, x, n: right(x[:1], n[:1])),
    "fit-is-maximum": (
        "models",
        slides_fit,
        "fit_noise",
        lambda right, *given: right(*given)._replace(spread=0.13),
    ),
    "conditional-null": (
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


def test_the_verdict_on_the_virus_follows_its_false_calls(answer_of, monkeypatch):
    small = {"noises": [0.1], "pairs": 1, "pair_positions": 500}
    assert "is honest: at most" in answer_of("mutations/results", replications=25, **small)
    assert "cannot tell" in answer_of("mutations/results", replications=2, **small)
    scan = slides.scan_virus

    def rash(*reads, threshold, rng):
        return scan(*reads, threshold=2, rng=rng)

    monkeypatch.setattr(slides, "scan_virus", rash)
    assert "is not honest" in answer_of("mutations/results", replications=10, **small)


def test_the_comparison_is_praised_only_where_it_helps(answer_of):
    assert "finds what a high rate alone would miss" in answer_of("mutations/designs", replications=20)
    assert "does no better" in answer_of("mutations/designs", replications=20, fraction=0.2)


def test_the_thresholds_reach_the_calls(run_chapter):
    small = {"replications": 3, "pairs": 1, "noises": [0.2], "pair_positions": 500}
    usual = run_chapter("mutations/results", **small)
    strict = run_chapter("mutations/results", **small, threshold=1e-6, least_change=0.5)
    assert strict["study"].power[0] < usual["study"].power[0]
    assert strict["pair_study"].power[1] < usual["pair_study"].power[1]
