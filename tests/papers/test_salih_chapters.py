"""The chapters on the Bessel paper must notice a wrong library, and survive any valid parameters."""

import numpy as np
import pytest

from calibayes.book import ClaimFailure
from calibayes.papers.salih2021 import kernels, paper, paper_study, smoothers
from calibayes.regression import bessel


def distort(monkeypatch, owner, name, change):
    original = getattr(owner, name)
    if isinstance(original, property):
        monkeypatch.setattr(owner, name, property(lambda self: change(original.fget(self))))
    else:
        monkeypatch.setattr(owner, name, lambda *given, **named: change(original(*given, **named)))


@pytest.mark.parametrize(
    ("chapter", "owner", "name", "change", "claim"),
    [
        ("model", bessel, "_debye_expansion", lambda value: value + 1e-3, "bessel-function"),
        ("model", paper, "log_density", lambda value: value + 1e-4, "bessel-density"),
        ("model", bessel, "sample_gig", lambda z: 1.5 * z, "sampler"),
        ("kernels", kernels.Kernel, "roughness", lambda value: 1.001 * value, "kernel-definition"),
        ("bandwidth", kernels.Kernel, "thumb_constant", lambda value: 1.01 * value, "rule-of-thumb"),
        ("bandwidth", kernels, "leave_one_out", lambda value: 0.99 * value, "cross-validation"),
        ("posterior", paper.Posterior, "df", lambda df: df + 1, "theta-posterior"),
        ("posterior", paper.Posterior, "sigma_mean", lambda mean: 1.01 * mean, "sigma-estimate"),
        ("posterior", paper.Posterior, "interval", lambda ends: np.array(ends) + 0.1, "interval-coverage"),
        ("bayes_factor", paper.Posterior, "log_evidence", lambda log: log + 0.01, "bayes-factor-denominator"),
        ("bayes_factor", paper.Posterior, "log_bayes_factor", np.negative, "bayes-factor-formula"),
        ("prediction", paper.Posterior, "log_predictive", lambda value: value * np.nan, "predictive"),
        ("conclusions", paper_study, "sigma_risk", lambda risk: 1.001 * risk, "theta-error"),
        ("conclusions", paper.Posterior, "sigma_estimate", lambda matrix: 1.01 * matrix, "other-losses"),
        ("model", smoothers, "gasser_muller", lambda weights: 1.001 * weights, "other-weights"),
    ],
)
def test_a_planted_fault_fails_its_claim(monkeypatch, run_chapter, chapter, owner, name, change, claim):
    distort(monkeypatch, owner, name, change)
    with pytest.raises(ClaimFailure) as failure:
        run_chapter(f"regression/{chapter}", profile="quick")
    assert failure.value.claim_id == f"regression-{claim}"


def test_a_sampler_with_one_z_for_each_row_is_noticed(monkeypatch, run_chapter):
    def by_row(count, rows, sigma, law, rng):
        return shared(count * rows, 1, sigma, law, rng).reshape(count, rows, -1)

    shared = paper.sample_errors
    monkeypatch.setattr(paper, "sample_errors", by_row)
    with pytest.raises(ClaimFailure, match="regression-suits-heavy-tails"):
        run_chapter("regression/introduction", replications=2000)


def test_a_wrong_formula_for_the_error_is_noticed(monkeypatch, run_chapter):
    distort(monkeypatch, paper_study, "theta_risk", lambda risk: 1.05 * risk)
    with pytest.raises(ClaimFailure, match="regression-exact-mse"):
        run_chapter("regression/simulation", nus=[2.0], lambdas=[4.0], rows=30)


def test_the_simulation_runs_on_the_smallest_settings(run_chapter):
    found = run_chapter("regression/simulation", replications=2, nus=[-3.0], lambdas=[1e-6], rows=10)
    assert np.isfinite(found["errors"].to_numpy()).all()


def test_the_simulation_follows_its_dimensions_and_its_kernel(run_chapter):
    settings = {"responses": 3, "linear_covariates": 1, "smooth_covariates": 4, "kernel": "uniform"}
    found = run_chapter("regression/simulation", replications=20, bandwidth=0.5, **settings)
    assert found["fit"].theta.shape == (6, 3)
    assert np.unique(found["design"][:, 2:]).tolist() == [0, 1]
