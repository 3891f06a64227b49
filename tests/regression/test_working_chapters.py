"""The working model's chapters notice faults planted in the library, and survive odd parameters."""

import numpy as np
import pytest

from calibayes.book import ClaimFailure
from calibayes.regression import estimate, evidence, noise, sandwich, start, tails


def weights_taken_as_known(monkeypatch):
    curvature = sandwich._curvature
    monkeypatch.setattr(sandwich, "_curvature", lambda *arguments: (1.0, *curvature(*arguments)[1:]))


def overconfident(monkeypatch):
    margin = sandwich.margin
    monkeypatch.setattr(sandwich, "margin", lambda *arguments: margin(*arguments) / 1.5)


def wrong_prior(monkeypatch):
    monkeypatch.setattr(evidence, "_log_prior", lambda u: -np.log(np.pi * np.cosh(u)))


def no_refitting(monkeypatch):
    monkeypatch.setattr(evidence, "_gain_from_refitting", lambda *arguments: 0)


def no_suspects(monkeypatch):
    monkeypatch.setattr(start, "HIGH_LEVERAGE", 1e9)


def constant_noise(monkeypatch):
    monkeypatch.setattr(noise, "ENTRY", np.inf)


def always_weighted(monkeypatch):
    monkeypatch.setattr(estimate, "missed_curves", lambda *arguments: [])
    monkeypatch.setattr(estimate, "_disagree", lambda *arguments: False)


def equal_weights(monkeypatch):
    monkeypatch.setattr(tails.Student, "weights", lambda self, distance, *_: np.ones_like(distance))


@pytest.mark.parametrize(
    ("plant", "chapter", "claim"),
    [
        (equal_weights, "working_model", "regression-tail-optimum"),
        (constant_noise, "working_model", "regression-learns-noise"),
        (weights_taken_as_known, "working_model", "regression-sandwich"),
        (wrong_prior, "working_model", "regression-curvature-factor"),
        (no_refitting, "working_model", "regression-evidence-bound"),
        (overconfident, "study", "regression-study-changing-noise"),
        (constant_noise, "in_practice", "regression-crash-band"),
        (always_weighted, "in_practice", "regression-chick-diets"),
        (no_suspects, "in_practice", "regression-masked-outliers"),
    ],
)
def test_a_planted_fault_fails_its_claim(run_chapter, monkeypatch, plant, chapter, claim):
    plant(monkeypatch)
    with pytest.raises(ClaimFailure) as failure:
        run_chapter(f"regression/{chapter}", "quick")
    assert failure.value.claim_id == claim


def test_the_studys_finding_follows_its_result(run_chapter, monkeypatch):
    assert "narrower" in run_chapter("regression/study", replications=3)["finding"]
    margin = sandwich.margin
    monkeypatch.setattr(sandwich, "margin", lambda *arguments: 10 * margin(*arguments))
    assert "wider" in run_chapter("regression/study", replications=3)["finding"]
