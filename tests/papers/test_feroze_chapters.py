"""The chapters notice a fault in the library, and word their findings by the result."""

from dataclasses import replace
from itertools import cycle
from math import lgamma, log

import numpy as np
import pytest

from calibayes import errorfn
from calibayes.book import ClaimFailure
from calibayes.errorfn import censored, diagnostics, losses, mixture, priors, sampling, study

PRIORS = ["uniform", "jeffreys", "maxwell", "rayleigh", "chi", "half_normal"]


@pytest.fixture
def failing_claim(run_chapter):
    def run(chapter, **parameters):
        with pytest.raises(ClaimFailure, match="evidence disagrees") as failure:
            run_chapter(f"errorfn/{chapter}", **parameters)
        return failure.value.claim_id

    return run


def scale(monkeypatch, owner, name, factor):
    sound = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments, **options: sound(*arguments, **options) * factor)


@pytest.mark.parametrize("method", ["estimate", "risk"])
@pytest.mark.parametrize(("chapter", "faulty_loss"), list(zip(PRIORS, cycle(errorfn.LOSSES))))
def test_one_part_in_a_million_in_any_estimator_or_risk(
    monkeypatch, failing_claim, chapter, faulty_loss, method
):
    sound = getattr(errorfn.Posterior, method)

    def faulty(post, loss="entropy"):
        aimed = loss == faulty_loss and post.prior.name.lower().startswith(chapter.replace("_", "-"))
        return sound(post, loss) * (1 + 1e-6 * aimed)

    monkeypatch.setattr(errorfn.Posterior, method, faulty)
    assert failing_claim(chapter).startswith(f"errorfn-{chapter.replace('_', '-')}-")


@pytest.mark.parametrize("loss", errorfn.LOSSES)
def test_a_wrong_condition_of_existence(monkeypatch, failing_claim, loss):
    rule = losses.RULES[loss]
    monkeypatch.setitem(losses.RULES, loss, replace(rule, order=rule.order + 1))
    assert failing_claim("model") == "errorfn-existence"


def test_risks_that_lose_digits_in_large_samples(monkeypatch, failing_claim):
    monkeypatch.setattr(losses, "_shortfall", lambda a: log(a) / 2 + lgamma(a) - lgamma(a + 0.5))
    assert failing_claim("model") == "errorfn-large-samples"


def test_a_wrongly_scaled_prior(monkeypatch, failing_claim):
    monkeypatch.setattr(priors, "_scaled", lambda name, c, width: errorfn.Prior(c, 1 / width**2, name))
    assert failing_claim("maxwell") == "errorfn-maxwell-posterior"


def test_wrong_limits(monkeypatch, failing_claim):
    scale(monkeypatch, errorfn.Posterior, "ppf", 1 + 1e-6)
    assert failing_claim("intervals") == "errorfn-uniform-interval"


def test_wrong_coverage(monkeypatch, failing_claim):
    scale(monkeypatch, errorfn, "coverage", 0.98)
    assert failing_claim("intervals") == "errorfn-exact-coverage"


def test_a_wrong_sampling_risk(monkeypatch, failing_claim):
    scale(monkeypatch, errorfn, "sampling_risk", 1.001)
    assert failing_claim("simulation") == "errorfn-exact-risk"


def test_a_wrong_average_over_samples(monkeypatch, failing_claim):
    sound = sampling.all_samples
    monkeypatch.setattr(study, "all_samples", lambda size, omega, prior: sound(size, 1.005 * omega, prior))
    assert failing_claim("simulation") == "errorfn-table-1"


def test_a_wrong_simulated_risk(monkeypatch, failing_claim):
    scale(monkeypatch, study, "_loss_slopes", 1.05)
    assert failing_claim("simulation") == "errorfn-table-1"


@pytest.mark.parametrize("method", ["estimate", "risk"])
def test_a_wrong_censored_estimator_or_risk(monkeypatch, failing_claim, method):
    scale(monkeypatch, errorfn.CensoredPosterior, method, 1 + 1e-6)
    assert failing_claim("extensions", replications=2) == "errorfn-censored-rules"


def test_calibration_catches_a_wrong_censoring_limit(monkeypatch, failing_claim):
    sound = censored.CensoredPosterior.__init__

    def faulty(post, observed, limits, prior):
        sound(post, observed, limits / np.sqrt(2), prior)

    monkeypatch.setattr(censored.CensoredPosterior, "__init__", faulty)
    assert failing_claim("extensions", replications=1000) == "errorfn-calibration-censored"


def test_calibration_catches_a_sampler_that_forgets_the_weights(monkeypatch, failing_claim):
    sound = mixture._draw_labels
    monkeypatch.setattr(
        mixture, "_draw_labels", lambda x, masses, *rest: sound(x, np.ones_like(masses), *rest)
    )
    assert failing_claim("extensions", replications=1000) == "errorfn-calibration-mixture"


def test_a_wrong_allowance_for_heavy_tails(monkeypatch, failing_claim):
    scale(monkeypatch, diagnostics, "_likelihood_power", 0.99)
    assert failing_claim("intervals") == "errorfn-robust-coverage"


@pytest.mark.parametrize("name", ["_correlation_pvalue", "_anderson_darling"])
def test_a_wrong_p_value(monkeypatch, failing_claim, name):
    scale(monkeypatch, diagnostics, name, 0.9)
    assert failing_claim("in_practice") == "errorfn-cavendish"


def test_the_finding_follows_the_settings(run_chapter):
    def finding(omegas):
        return run_chapter("errorfn/simulation", sizes=[20], omegas=omegas, replications=2)["finding"]

    assert ", and the multiple that it really incurs is 0.69 at ω = 4." in finding([4])
    assert ", but the multiple that it really incurs runs from 0.69" in finding([4, 6])
