"""The working model's chapters notice faults planted in the library, and survive odd parameters."""

from dataclasses import replace

import numpy as np
import pytest

from calibayes.book import ClaimFailure
from calibayes.regression import estimate, evidence, remote, tails


def scale_variances(monkeypatch, inflation):
    assess = estimate.assess

    def altered(problem, solution):
        found = assess(problem, solution)
        return replace(found, inflation=inflation(found))

    monkeypatch.setattr(estimate, "assess", altered)


def weights_taken_as_known(monkeypatch):
    scale_variances(monkeypatch, lambda found: found.widening)


def overconfident(monkeypatch):
    scale_variances(monkeypatch, lambda found: found.inflation / 2)


def wrong_prior(monkeypatch):
    monkeypatch.setattr(evidence, "_log_prior", lambda u: -np.log(np.pi * np.cosh(u)))


def no_guard(monkeypatch):
    monkeypatch.setattr(remote, "REMOTE", 1e9)


def equal_weights(monkeypatch):
    monkeypatch.setattr(tails.Student, "weights", lambda self, distance, *_: np.ones_like(distance))


@pytest.mark.parametrize(
    ("plant", "chapter", "claim"),
    [
        (weights_taken_as_known, "working_model", "regression-fit-matches-gibbs"),
        (wrong_prior, "working_model", "regression-curvature-factor"),
        (no_guard, "working_model", "regression-resists-outliers"),
        (overconfident, "study", "regression-study-coverage"),
        (equal_weights, "study", "regression-study-efficiency"),
    ],
)
def test_a_planted_fault_fails_its_claim(run_chapter, monkeypatch, plant, chapter, claim):
    plant(monkeypatch)
    with pytest.raises(ClaimFailure) as failure:
        run_chapter(f"regression/{chapter}", "quick")
    assert failure.value.claim_id == claim


def test_tiny_runs_finish_undecided(run_chapter):
    assert not run_chapter("regression/study", replications=1, rows=20, noises=["cauchy"], errors="nig")[
        "decidable"
    ]
    assert (
        len(run_chapter("regression/working_model", replications=1, rows=30, outliers=[30])["draws"].tail)
        == 1
    )
